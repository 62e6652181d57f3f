#include <algorithm>
#include <cmath>
#include <tessel/tridiagonal.hpp>

#include "bench/linear/systems.hpp"

namespace tessel::bench {

/// Diagonally dominant systems, which a baseline that does not pivot can solve too. An entry is a function of its
/// place, so the solution can be tested after a baseline has overwritten the matrix.
template <class Exec>
struct Tridiagonals {
  struct Fill {};

  app::Vector<double, Exec> arrays[4];  // lower, diagonal, upper, b
  std::int64_t n;
  std::int64_t count;
  bool interleaved;
  std::uint64_t seed = 0;

  KOKKOS_INLINE_FUNCTION std::int64_t row_of(std::int64_t place) const {
    return interleaved ? place / count : place % n;
  }

  KOKKOS_INLINE_FUNCTION double entry(int array, std::int64_t place) const {
    const bool corner = (array == 0 && row_of(place) == 0) || (array == 2 && row_of(place) == n - 1);
    return corner ? 0 : Random(seed, place, array).uniform<double>() + (array == 1 ? 2 : 0);
  }

  KOKKOS_INLINE_FUNCTION void operator()(Fill /*tag*/, std::int64_t place) const {
    for (int array = 0; array < 4; ++array) {
      arrays[array](place) = entry(array, place);
    }
  }

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t place, std::int64_t& wrong) const {
    double residual = entry(3, place);
    for (int step = -1; step <= 1; ++step) {
      const std::int64_t row = row_of(place) + step;
      residual -=
          row >= 0 && row < n ? entry(1 + step, place) * arrays[3](place + step * (interleaved ? count : 1)) : 0;
    }
    wrong += std::fabs(residual) < 1e-12 ? 0 : 1;
  }
};

template <class Exec>
class TridiagonalWork {
 public:
  TridiagonalWork(std::int64_t n, std::int64_t count, bool interleaved, double target)
      : systems_{{}, n, count, interleaved}, status_("status", count), target_(target) {
    for (auto& array : systems_.arrays) {
      array = app::Vector<double, Exec>("tridiagonal", n * count);
    }
  }

  void prepare(std::uint64_t seed) {
    systems_.seed = seed;
    using Policy = Kokkos::RangePolicy<Exec, typename Tridiagonals<Exec>::Fill, Kokkos::IndexType<std::int64_t>>;
    Kokkos::parallel_for("fill", Policy(0, systems_.n * systems_.count), systems_);
  }

  [[nodiscard]] bool verify() const {
    std::int64_t wrong = 0;
    Kokkos::parallel_reduce("verify", Range<Exec>(0, systems_.n * systems_.count), systems_, wrong);
    return wrong == 0;
  }

  std::vector<Contender> contenders() {
    std::vector<Contender> all{
        {"Tessel", [this] { tridiagonal_solve(context_, view(0), view(1), view(2), view(3), status_); }}};
    if constexpr (is_gpu<Exec> && has_cuda_solvers) {
      const RawDiagonals raw{Scalar::d,
                             static_cast<int>(systems_.count),
                             static_cast<int>(systems_.n),
                             {view(0).data(), view(1).data(), view(2).data()},
                             view(3).data()};
      if (raw.count == 1) {
        all.push_back({"cuSPARSE gtsv2", cusparse_gtsv2(raw), target_});
      } else if (systems_.interleaved) {
        all.push_back({"cuSPARSE, no pivots", cusparse_interleaved(raw, false), target_});
        all.push_back({"cuSPARSE, pivoted", cusparse_interleaved(raw, true), target_});
      }
    }
    return all;
  }

 private:
  [[nodiscard]] app::Grid<double, Exec, Kokkos::LayoutStride> view(int array) const {
    const std::int64_t n = systems_.n;
    const std::int64_t count = systems_.count;
    return app::Grid<double, Exec, Kokkos::LayoutStride>(
        systems_.arrays[array].data(),
        systems_.interleaved ? Kokkos::LayoutStride(count, 1, n, count) : Kokkos::LayoutStride(count, n, n, 1));
  }

  Tridiagonals<Exec> systems_;
  Context<Exec> context_;
  app::Vector<int, Exec> status_;
  double target_;
};

void add_tridiagonal_rows(Plan& plan) {
  for_each_timed_space([&](auto exec) {
    using Exec = decltype(exec);
    const auto unknowns = static_cast<std::int64_t>(plan.scaled(is_gpu<Exec> ? 24 : 22));
    const auto add = [&](const std::string& shape, std::int64_t n, bool interleaved, double target) {
      const std::int64_t count = std::max<std::int64_t>(1, unknowns / n);
      plan.rows.push_back({"lu", false, Exec::name(),
                           "Tridiagonal, " + Plan::describe(unknowns) + " unknowns, " + shape,
                           [=] { return contest_of<TridiagonalWork<Exec>>(n, count, interleaved, target); }});
    };
    for (const int n : {40, 512}) {
      add("n = " + std::to_string(n) + ", LayoutLeft", n, true, 1.3);
      add("n = " + std::to_string(n) + ", LayoutRight", n, false, 0);
    }
    add("one system", unknowns, false, 2);
  });
}

}  // namespace tessel::bench
