// Particles drift in a periodic box. Each step sorts them by cell, so that a cell's particles lie together, moves all
// ten of their arrays, and makes the cell list. After the first step nothing is allocated.
#include <Kokkos_Core.hpp>
#include <cstdint>
#include <cstdio>
#include <tessel/tessel.hpp>

namespace drifting {

using Space = Kokkos::DefaultExecutionSpace;
template <class Data>
using View = Kokkos::View<Data, Space::memory_space>;

constexpr int count = 200000;
constexpr int side = 64;  // cells

struct Particles {
  View<double*> x{"x", count};
  View<double*> y{"y", count};
  View<double*> vx{"vx", count};
  View<double*> vy{"vy", count};
  View<float*> mass{"mass", count};
  View<float*> charge{"charge", count};
  View<float* [2][2]> stress { "stress", count };
  View<std::int64_t*> id{"id", count};
  View<std::int32_t*> neighbours{"neighbours", count};
  View<std::uint8_t*> species{"species", count};
};

void scatter(const Space& exec, const Particles& p) {
  Kokkos::parallel_for(
      "scatter", Kokkos::RangePolicy<Space>(exec, 0, count), KOKKOS_LAMBDA(int i) {
        tessel::Random random(/*seed=*/1, /*stream=*/i);
        p.x(i) = random.uniform<double>() * side;
        p.y(i) = random.uniform<double>() * side;
        p.vx(i) = random.uniform<double>() - 0.5;
        p.vy(i) = random.uniform<double>() - 0.5;
        p.mass(i) = p.charge(i) = p.stress(i, 1, 0) = 1;
        p.id(i) = i;
        p.species(i) = i % 3;
      });
}

KOKKOS_INLINE_FUNCTION double wrapped(double x) {
  x += x < 0 ? side : 0;
  return x < side ? x : x - side;
}

void drift(const Space& exec, const Particles& p, const View<int*>& cells) {
  Kokkos::parallel_for(
      "drift", Kokkos::RangePolicy<Space>(exec, 0, count), KOKKOS_LAMBDA(int i) {
        p.x(i) = wrapped(p.x(i) + p.vx(i));
        p.y(i) = wrapped(p.y(i) + p.vy(i));
        cells(i) = static_cast<int>(p.y(i)) * side + static_cast<int>(p.x(i));
      });
}

void count_neighbours(const Space& exec, const Particles& p, const View<int*>& starts) {
  Kokkos::parallel_for(
      "neighbours", Kokkos::RangePolicy<Space>(exec, 0, side * side), KOKKOS_LAMBDA(int cell) {
        for (int i = starts(cell); i < starts(cell + 1); ++i) {
          p.neighbours(i) += starts(cell + 1) - starts(cell) - 1;
        }
      });
}

/// Counts allocations, through Kokkos's tool interface.
int allocations = 0;

void run() {
  tessel::Context ctx{Space()};
  const Particles p;
  const View<int*> cells("cells", count);
  const View<int*> starts("starts", side * side + 1);
  const tessel::Bundle all =
      tessel::views(cells, p.x, p.y, p.vx, p.vy, p.mass, p.charge, p.stress, p.id, p.neighbours, p.species);

  scatter(ctx.space(), p);
  for (int step = 0; step < 20; ++step) {
    drift(ctx.space(), p, cells);
    tessel::bin_by_key(ctx, cells, starts, all);
    count_neighbours(ctx.space(), p, starts);
    if (step == 0) {
      Kokkos::Tools::Experimental::set_allocate_data_callback(
          [](Kokkos::Tools::SpaceHandle, const char*, const void*, std::uint64_t bytes) {
            allocations += bytes > 0 ? 1 : 0;
          });
    }
  }
  ctx.wait();
  Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr);

  std::int64_t id = 0;
  std::int32_t neighbours = 0;
  Kokkos::deep_copy(id, Kokkos::subview(p.id, count / 2));
  Kokkos::deep_copy(neighbours, Kokkos::subview(p.neighbours, count / 2));
  std::printf("the middle particle is %lld, and has met %d others\n", static_cast<long long>(id), neighbours);
  std::printf("allocations after the first step: %d\n", allocations);
}

}  // namespace drifting

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  drifting::run();
  return 0;
}
