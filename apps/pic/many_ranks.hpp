// What the simulation asks of its ranks, over MPI. Each has a slab of the grid, and the particles in it.
#pragma once

#include <cstdint>
#include <tessel/mpi.hpp>
#include <utility>

#include "pic/particle.hpp"

namespace pic {

template <class Exec>
class ManyRanks {
 public:
  using execution_space = Exec;

  ManyRanks(const Exec& exec, const Plasma& plasma)
      : ctx_(exec),
        comm_(MPI_COMM_WORLD),
        slab_(plasma.cells, comm_.rank(), comm_.size(), Slab::reach(plasma)),
        nearest_(halo_of_depth(1)),
        all_(halo_of_depth(slab_.ghosts)) {}

  [[nodiscard]] const Exec& space() const { return ctx_.space(); }
  [[nodiscard]] const tessel::Context<Exec>& context() const { return ctx_; }
  [[nodiscard]] const Slab& slab() const { return slab_; }

  /// The nearest row on each side, which is all that a stencil or a particle reads.
  template <class Rows>
  void update_ghosts(const Rows& rows) const {
    nearest_.update(ctx_, rows);
  }

  template <class Sums>
  void add_ghosts(const Sums& sums) const {
    all_.add(ctx_, sums);
  }

  /// No result depends on the particles' order, so those that stay need not move.
  template <class Owners>
  std::int64_t migrate(const Owners& owners, const tessel::Bundle& rows) {
    return tessel::mpi::migrate_unordered(ctx_, comm_, owners, rows);
  }

  template <class... Arguments>
  void parallel_sum(Arguments&&... arguments) {
    tessel::mpi::parallel_sum(ctx_, comm_, std::forward<Arguments>(arguments)...);
  }

  template <class... Arguments>
  void histogram(const Arguments&... arguments) {
    tessel::mpi::histogram(ctx_, comm_, arguments...);
  }

  /// This rank's even share of all.
  std::pair<Particles<Exec>, std::int64_t> sorted_by_id(const Particles<Exec>& p, std::int64_t count) {
    const Particles<Exec> sorted(tessel::mpi::even_share(comm_, count).count);
    tessel::mpi::sort_by_key(ctx_, comm_, first_rows(p.id, count),
                             tessel::views(first_rows(p.place, count), first_rows(p.velocity, count)), sorted.id,
                             tessel::views(sorted.place, sorted.velocity));
    return {sorted, sorted.id.size()};
  }

  [[nodiscard]] std::uint64_t digest(const tessel::Bundle& rows) { return tessel::mpi::digest(ctx_, comm_, rows); }

 private:
  /// Each ghost is a whole row of nodes.
  tessel::mpi::Halo<Exec> halo_of_depth(int depth) {
    const Kokkos::View<int*, Kokkos::HostSpace> ghosts("ghosts", 2 * depth);
    const Kokkos::View<int*, Kokkos::HostSpace> owners("owners", 2 * depth);
    const Kokkos::View<int*, Kokkos::HostSpace> indices("indices", 2 * depth);
    for (int g = 0; g < 2 * depth; ++g) {
      const int offset = g < depth ? g - depth : slab_.rows + g - depth;
      const int row = wrapped(slab_.first + offset, slab_.cells);
      ghosts(g) = slab_.ghosts + offset;
      owners(g) = slab_.owner_of(row);
      indices(g) = slab_.ghosts + row - slab_.first_row_of(owners(g));
    }
    return tessel::mpi::Halo(ctx_, comm_, ghosts, owners, indices);
  }

  tessel::Context<Exec> ctx_;
  tessel::mpi::Communicator comm_;
  Slab slab_;
  tessel::mpi::Halo<Exec> nearest_;
  tessel::mpi::Halo<Exec> all_;
};

}  // namespace pic
