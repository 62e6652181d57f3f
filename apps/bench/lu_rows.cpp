#include <algorithm>
#include <cmath>
#include <tessel/lu.hpp>

#include "bench/baselines.hpp"
#include "bench/spaces.hpp"

namespace tessel::bench {

/// The baselines take column-major matrices alone.
enum class Order { columns, layout_left, layout_right };

/// Tests that P A times ones is L U times ones, to rounding. An index is a row of one matrix.
template <class Exec>
struct LuResidual {
  struct SumRows {};
  struct SumUpper {};
  struct Permute {};

  Kokkos::View<double***, Kokkos::LayoutStride, typename Exec::memory_space> a;
  app::Grid<int, Exec, Kokkos::LayoutRight> pivots;
  app::Vector<int, Exec> status;
  app::Grid<double, Exec, Kokkos::LayoutRight> left;
  app::Grid<double, Exec, Kokkos::LayoutRight> upper;
  int pivot_base = 0;

  KOKKOS_INLINE_FUNCTION double row_sum(std::int64_t index, bool whole) const {
    const int n = a.extent_int(1);
    double sum = 0;
    for (int j = whole ? 0 : static_cast<int>(index % n); j < n; ++j) {
      sum += a(index / n, index % n, j);
    }
    return sum;
  }
  KOKKOS_INLINE_FUNCTION void operator()(SumRows /*tag*/, std::int64_t index) const {
    left.data()[index] = row_sum(index, true);
  }
  KOKKOS_INLINE_FUNCTION void operator()(SumUpper /*tag*/, std::int64_t index) const {
    upper.data()[index] = row_sum(index, false);
  }
  KOKKOS_INLINE_FUNCTION void operator()(Permute /*tag*/, std::int64_t system) const {
    for (int k = 0; k < a.extent_int(1); ++k) {
      detail::swap_values(left(system, k), left(system, pivots(system, k) - pivot_base));
    }
  }
  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t index, std::int64_t& wrong) const {
    const int n = a.extent_int(1);
    const std::int64_t system = index / n;
    double residual = left.data()[index] - upper.data()[index];
    for (int j = 0; j < index % n; ++j) {
      residual -= a(system, index % n, j) * upper(system, j);
    }
    wrong += status(system) == 0 && std::fabs(residual) <= 1e-14 * n * n ? 0 : 1;
  }

  template <class Tag>
  void run(std::size_t count) const {
    Kokkos::parallel_for("verify", Kokkos::RangePolicy<Exec, Tag, Kokkos::IndexType<std::int64_t>>(0, count), *this);
  }
};

template <class Exec>
class LuWork {
  using Residual = LuResidual<Exec>;

 public:
  LuWork(std::size_t n, std::size_t count, Order order, double target)
      : n_(n), count_(count), order_(order), target_(target), entries_("a", count * n * n) {
    using Strides = Kokkos::LayoutStride;
    system_.a =
        decltype(system_.a)(entries_.data(), order == Order::layout_left ? Strides(count, 1, n, count, n, count * n)
                                             : order == Order::columns   ? Strides(count, n * n, n, 1, n, n)
                                                                         : Strides(count, n * n, n, n, n, 1));
    system_.pivots = decltype(system_.pivots)("pivots", count, n);
    system_.status = decltype(system_.status)("status", count);
    system_.left = decltype(system_.left)("left", count, n);
    system_.upper = decltype(system_.upper)("upper", count, n);
  }

  void prepare(std::uint64_t seed) {
    FillUniform<Exec, double>{entries_, seed, false}.run();
    system_.template run<typename Residual::SumRows>(count_ * n_);
  }

  [[nodiscard]] bool verify() const {
    system_.template run<typename Residual::SumUpper>(count_ * n_);
    system_.template run<typename Residual::Permute>(count_);
    std::int64_t wrong = 0;
    Kokkos::parallel_reduce("verify", Range<Exec>(0, count_ * n_), system_, wrong);
    return wrong == 0;
  }

  std::vector<Contender> contenders() {
    const ReadyCall ours = [this] { lu_factor(context_, system_.a, system_.pivots, system_.status); };
    std::vector<Contender> all{{"Tessel", counting_from(0, ours)}};
    if (order_ == Order::columns) {
      add_baseline(all, entries_.data(), static_cast<int>(n_), system_.pivots.data(), system_.status.data());
    }
    return all;
  }

 private:
  void add_baseline([[maybe_unused]] std::vector<Contender>& all, [[maybe_unused]] double* a, [[maybe_unused]] int n,
                    [[maybe_unused]] int* pivots, [[maybe_unused]] int* status) {
    if constexpr (is_gpu<Exec> && has_cuda_solvers) {
      all.push_back(
          {count_ == 1 ? "cuSOLVER getrf" : "cuBLAS getrfBatched",
           counting_from(1, count_ == 1 ? cusolver_getrf(a, n, pivots, status)
                                        : cublas_getrf_batched(a, n, static_cast<int>(count_), pivots, status)),
           target_});
    } else if constexpr (!is_gpu<Exec> && has_lapack) {
      const auto one = [=](std::int64_t system) {
        lapack_getrf(a + system * n * n, n, pivots + system * n, status + system);
      };
      const ReadyCall loop = [one, count = count_] { Kokkos::parallel_for("dgetrf", Range<Exec>(0, count), one); };
      all.push_back({count_ == 1 ? "LAPACK dgetrf" : "dgetrf in a loop",
                     counting_from(1, count_ == 1 ? [one] { one(0); } : loop), target_});
    }
  }

  ReadyCall counting_from(int pivot_base, const ReadyCall& call) {
    return [this, pivot_base, call] {
      system_.pivot_base = pivot_base;
      call();
    };
  }

  std::size_t n_;
  std::size_t count_;
  Order order_;
  double target_;
  Context<Exec> context_;
  app::Vector<double, Exec> entries_;
  Residual system_;
};

void add_lu_rows(Plan& plan) {
  using Targets = std::vector<std::pair<int, double>>;
  for_each_timed_space([&](auto exec) {
    using Exec = decltype(exec);
    const auto add = [&](const std::string& work, std::size_t n, std::size_t count, Order order, double target) {
      plan.rows.push_back(
          {"lu", false, Exec::name(), work, [=] { return contest_of<LuWork<Exec>>(n, count, order, target); }});
    };
    for (const auto& [order, target] : is_gpu<Exec> ? Targets{{40, 2}, {256, 1}, {1024, 1}, {4096, 0.7}, {16384, 0.7}}
                                                    : Targets{{40, 0}, {1024, 0.85}, {4096, 0.85}}) {
      const auto n = static_cast<std::size_t>(std::ceil(order * std::sqrt(plan.scale)));
      add("LU of doubles, n = " + std::to_string(n), n, 1, Order::columns, target);
    }
    const std::size_t entries = plan.scaled(is_gpu<Exec> ? 26 : 24);
    const auto add_batch = [&](std::size_t n, Order order, const char* remark, double target) {
      add("LU of a batch of " + Plan::describe(entries) + " doubles, n = " + std::to_string(n) + remark, n,
          std::max<std::size_t>(2, entries / (n * n)), order, target);
    };
    for (const auto& [n, target] : is_gpu<Exec>
                                       ? Targets{{4, 1.3}, {8, 1.4}, {16, 1.3}, {32, 1}, {40, 2.5}, {64, 1.5}, {128, 1}}
                                       : Targets{{8, 3}, {32, 1.3}}) {
      add_batch(n, Order::columns, "", target);
    }
    for (const int n : {8, 32}) {
      add_batch(n, Order::layout_left, ", LayoutLeft", 0);
      add_batch(n, Order::layout_right, ", LayoutRight", 0);
    }
  });
}

}  // namespace tessel::bench
