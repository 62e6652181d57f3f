// The plain step's MPI, for host memory: each slab talks to the one below and the one above.
#include <mpi.h>

#include <algorithm>
#include <functional>
#include <stdexcept>

#include "bench/pic/plain_step.hpp"

namespace tessel::bench {

class RingNeighbours {
 public:
  static pic::Slab slab(const pic::Plasma& plasma) {
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (plasma.cells / ranks < 2 * pic::Slab::reach(plasma)) {
      throw std::invalid_argument("the slabs are too thin for the plain step's halos");
    }
    return {plasma.cells, rank, ranks, pic::Slab::reach(plasma)};
  }

  static TwoSums sum(TwoSums own) {
    MPI_Allreduce(MPI_IN_PLACE, &own, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return own;
  }

  /// One row on each side.
  template <class T>
  static void update_ghosts(const pic::Slab& slab, T* field) {
    T* const first = field + slab.ghosts * slab.cells;
    T* const end = first + slab.rows * slab.cells;
    exchange<T>(slab, {first, end - slab.cells}, {slab.cells, slab.cells}, {first - slab.cells, end},
                {slab.cells, slab.cells});
  }

  void add_ghosts(const pic::Slab& slab, double* field) {
    const int size = slab.ghosts * slab.cells;
    double* const end = field + size + slab.rows * slab.cells;
    charge_.resize(2 * size);
    exchange<double>(slab, {field, end}, {size, size}, {charge_.data(), charge_.data() + size}, {size, size});
    for (int node = 0; node < size; ++node) {
      field[size + node] += charge_[node];
      end[node - size] += charge_[size + node];
    }
  }

  /// The last particle fills each hole, and arrivals go to the end.
  int migrate(const pic::Slab& slab, pic::Vector* place, pic::Vector* velocity, int count, int* leavers, int* leaving) {
    std::sort(leavers, leavers + *leaving, std::greater<>());
    for (auto& outbox : outboxes_) {
      outbox.clear();
    }
    for (int k = 0; k < *leaving; ++k) {
      const int n = leavers[k];
      outboxes_[slab.local(static_cast<int>(place[n].y())) < slab.ghosts ? 0 : 1].push_back({place[n], velocity[n]});
      place[n] = place[--count];
      velocity[n] = velocity[count];
    }
    *leaving = 0;
    Sides<int> sent{static_cast<int>(outboxes_[0].size()), static_cast<int>(outboxes_[1].size())};
    Sides<int> received{};
    exchange<int>(slab, {sent.data(), sent.data() + 1}, {1, 1}, {received.data(), received.data() + 1}, {1, 1});
    inbox_.resize(received[0] + received[1]);
    exchange<pic::Particle>(slab, {outboxes_[0].data(), outboxes_[1].data()}, sent,
                            {inbox_.data(), inbox_.data() + received[0]}, received);
    for (const pic::Particle& particle : inbox_) {
      place[count] = particle.place;
      velocity[count++] = particle.velocity;
    }
    return count;
  }

 private:
  /// Below, and above.
  template <class T>
  using Sides = std::array<T, 2>;

  template <class T>
  static void exchange(const pic::Slab& slab, Sides<T*> from, Sides<int> sent, Sides<T*> to, Sides<int> received) {
    std::array<MPI_Request, 4> requests{};
    for (int side = 0; side < 2; ++side) {
      const int other = (slab.rank + slab.ranks + 2 * side - 1) % slab.ranks;
      MPI_Irecv(to[side], received[side] * sizeof(T), MPI_BYTE, other, 1 - side, MPI_COMM_WORLD, &requests[side]);
      MPI_Isend(from[side], sent[side] * sizeof(T), MPI_BYTE, other, side, MPI_COMM_WORLD, &requests[2 + side]);
    }
    MPI_Waitall(requests.size(), requests.data(), MPI_STATUSES_IGNORE);
  }

  std::vector<double> charge_;
  Sides<std::vector<pic::Particle>> outboxes_;
  std::vector<pic::Particle> inbox_;
};

std::unique_ptr<Stepper> plain_stepper_on_ranks(const pic::Plasma& plasma, int bin_interval) {
  return std::make_unique<PlainStep<Kokkos::Serial, RingNeighbours>>(plasma, bin_interval);
}

}  // namespace tessel::bench
