// The rows for dense systems.
#pragma once

#include <algorithm>
#include <cmath>

#include "bench/linear/systems.hpp"

namespace tessel::bench {

struct DenseShape {
  int count;
  int n;
  Order order = Order::columns;
  /// With none, the factorisation is timed. Otherwise the solve from factors is.
  int sides = 0;
  bool transposed = false;

  [[nodiscard]] std::size_t entries() const { return std::size_t{1} * count * n * n; }
};

/// Tests each row of each system, in one of its right-hand sides.
template <class T, class Exec>
struct SolvesDense {
  Batch<T, Exec> a;
  Batch<T, Exec> b;
  Batch<T, Exec> factors;
  Batch<T, Exec> x;
  bool transposed;

  KOKKOS_INLINE_FUNCTION bool operator()(std::int64_t index) const {
    const int n = a.extent_int(1);
    const std::int64_t system = index / n;
    const auto i = static_cast<int>(index % n);
    const int side = i % b.extent_int(2);
    Residual<T> residual(b(system, i, side));
    for (int j = 0; j < n; ++j) {
      residual.take(transposed ? a(system, j, i) : a(system, i, j), x(system, j, side));
    }
    return residual.is_rounding() ||
           factors(system, n - 1, n - 1) == T{};  // of a million in floats, one may be singular
  }
};

/// Random systems, and their factors and solutions.
template <class T, class Exec>
struct DenseSystems {
  DenseShape shape;
  Input<T, Exec> a{std::size_t{1} * shape.count * shape.n * shape.n};
  Input<T, Exec> b{std::size_t{1} * shape.count * shape.n * std::max(shape.sides, 1)};
  app::Grid<int, Exec, Kokkos::LayoutRight> pivots{"pivots", static_cast<std::size_t>(shape.count),
                                                   static_cast<std::size_t>(shape.n)};
  app::Vector<int, Exec> status{"status", static_cast<std::size_t>(shape.count)};
  Context<Exec> context = Context<Exec>();

  [[nodiscard]] Batch<T, Exec> view_of(const app::Vector<T, Exec>& array) const {
    return batch_at<Exec>(array.data(), shape.count, shape.n, array.size() / shape.count / shape.n, shape.order);
  }

  void draw(std::uint64_t seed) const {
    a.draw(2 * seed);
    b.draw(2 * seed + 1);
  }
  void factor() { lu_factor(context, view_of(a.working), pivots, status); }
  void substitute() {
    lu_solve(context, view_of(a.working), pivots, view_of(b.working),
             {shape.transposed ? Transpose::transpose : Transpose::none});
  }

  [[nodiscard]] bool are_solved() const {
    return holds_for_all<Exec>(pivots.size(),
                               SolvesDense<T, Exec>{view_of(a.original), view_of(b.original), view_of(a.working),
                                                    view_of(b.working), shape.transposed});
  }
};

template <class T, class Exec>
class DenseWork {
 public:
  DenseWork(const DenseShape& shape, double target)
      : systems_{shape}, order_(shape.order), target_(target), wide_pivots_("pivots", shape.n) {}

  void prepare(std::uint64_t seed) { systems_.draw(seed); }

  /// Factors are tested by a solve with them.
  [[nodiscard]] bool verify() {
    if (times_factor()) {
      systems_.substitute();
    }
    return systems_.are_solved();
  }

  std::vector<Contender> contenders() {
    std::vector<Contender> all{{"Tessel", [this] { times_factor() ? systems_.factor() : systems_.substitute(); }, 0,
                                [this] { start(order_); }}};
    if constexpr (is_gpu<Exec> ? has_cuda_solvers : has_lapack) {
      all.push_back(baseline());
      all.back().target = target_;
      all.back().before = [this] {
        start(Order::columns);
        shift_pivots<Exec>(pivots(), pivots(), systems_.pivots.size(), 1);
        shift_pivots<Exec>(pivots(), wide_pivots_.data(), wide_pivots_.size(), 0);
      };
      all.back().after = [this] {
        shift_pivots<Exec>(pivots(), pivots(), systems_.pivots.size(), -1);
        shift_pivots<Exec>(wide_pivots_.data(), pivots(), is_gpu<Exec> && is_single() ? wide_pivots_.size() : 0, -1);
      };
    }
    return all;
  }

 private:
  [[nodiscard]] bool times_factor() const { return systems_.shape.sides == 0; }
  [[nodiscard]] bool is_single() const { return systems_.shape.count == 1; }
  [[nodiscard]] int* pivots() const { return systems_.pivots.data(); }

  void start(Order order) {
    systems_.shape.order = order;
    if (!times_factor()) {
      systems_.factor();
    }
  }

  [[nodiscard]] Contender baseline() const {
    const DenseShape& shape = systems_.shape;
    const RawSystems raw{scalar_of<T>,
                         shape.count,
                         shape.n,
                         shape.sides,
                         systems_.a.working.data(),
                         pivots(),
                         systems_.b.working.data(),
                         systems_.status.data(),
                         shape.transposed};
    const std::string call = times_factor() ? "getrf" : "getrs";
    if constexpr (!is_gpu<Exec>) {
      return {"LAPACK " + call, for_each_system<Exec>(times_factor() ? lapack_getrf : lapack_getrs, raw)};
    } else if (is_single()) {
      return {"cuSOLVER X" + call,
              times_factor() ? cusolver_getrf(raw, wide_pivots_.data()) : cusolver_getrs(raw, wide_pivots_.data())};
    } else {
      return {"cuBLAS " + call + "Batched", times_factor() ? cublas_getrf_batched(raw) : cublas_getrs_batched(raw)};
    }
  }

  DenseSystems<T, Exec> systems_;
  Order order_;
  double target_;
  app::Vector<std::int64_t, Exec> wide_pivots_;
};

/// Adds rows of one type on one space.
template <class T, class Exec>
struct DenseRows {
  Plan& plan;

  /// As many sides as rows, if `sides` is n.
  void single(int n, double target, int sides = 0, Order order = Order::columns, bool transposed = false) const {
    const auto scaled = static_cast<int>(std::ceil(n * std::sqrt(plan.scale)));
    add(plural<T>(), {1, scaled, order, sides == n ? scaled : sides, transposed}, target);
  }

  void batch(int n, double target, int sides = 0, Order order = Order::columns, bool transposed = false) const {
    const std::size_t entries = plan.scaled(is_gpu<Exec> ? 26 : 24);
    add("a batch of " + Plan::describe(entries) + " " + plural<T>(),
        {std::max(2, static_cast<int>(entries / n / n)), n, order, sides, transposed}, target);
  }

  /// A few large matrices whose entries alternate in memory.
  void few(int count, int n, int sides) const {
    const auto scaled = static_cast<int>(std::ceil(n * std::sqrt(plan.scale)));
    add("a batch of " + std::to_string(count) + " matrices of " + plural<T>(),
        {count, scaled, Order::layout_left, sides, false}, floor_ratio);
  }

  void add(const std::string& what, const DenseShape& shape, double target) const {
    add_linear_row<DenseWork<T, Exec>, Exec>(
        plan,
        (shape.sides == 0 ? "LU of " : "lu_solve of ") + what + ", n = " + std::to_string(shape.n) +
            (shape.sides > 1 ? ", " + std::to_string(shape.sides) + " sides" : "") +
            (shape.transposed ? ", transposed" : "") + remark_on(shape.order),
        shape, target);
  }

  /// A target that is for doubles alone.
  static double for_doubles(double target) { return is_double<T> ? target : floor_ratio; }

  void add_gpu_rows() const {
    const double level = scalar_of<T> == Scalar::z ? 1 : floor_ratio;
    single(40, for_doubles(2));
    single(256, floor_ratio);
    single(1024, level);
    single(4096, is_double<T> ? 1.3 : level);
    single(4096, floor_ratio, 0, Order::layout_right);
    detail::is_real<T> ? single(16384, is_double<T> ? 1.4 : 1.1) : single(8192, level);
    for (const int n : {128, 1024, 4096}) {
      single(n, n < 1024 ? floor_ratio : for_doubles(1.2), 1);
      single(n, n < 1024 ? floor_ratio : for_doubles(1.2), n);
    }
    single(4096, floor_ratio, 16);
    if (is_double<T>) {
      single(32768, 1.2);
      single(16384, 1.2, 1);
      single(4096, floor_ratio, 1, Order::columns, true);
      single(4096, floor_ratio, 4096, Order::columns, true);
      for (const auto& [n, target] : {std::pair{4, 1.3}, {16, 1.3}, {40, 2.5}, {64, 1.5}, {128, 1.5}, {512, 1.5}}) {
        batch(n, target);
      }
    }
    for (const auto& [n, factor, solve] : {std::tuple{8, 1.4, floor_ratio},
                                           {32, 1.75, floor_ratio},
                                           {53, 1.5, 1.5},
                                           {100, 2.2, 1.2},
                                           {256, 1.5, floor_ratio}}) {
      batch(n, for_doubles(factor));
      batch(n, for_doubles(solve), 1);
    }
    batch(100, floor_ratio, 1, Order::columns, true);
    for (const int n : {8, 32, 53, 100}) {
      batch(n, floor_ratio, n);
    }
    add_layouts({8, 32, 100});
  }

  void add_cpu_rows() const {
    for (const int n : {40, 256, 1024, is_double<T> ? 4096 : 2048}) {
      single(n, for_doubles(1));
      single(n, for_doubles(1), 1);
      single(n, for_doubles(1), n);
    }
    single(1024, floor_ratio, 0, Order::layout_right);
    single(1024, floor_ratio, 1, Order::columns, true);
    single(256, floor_ratio, 1, Order::layout_right);
    single(256, floor_ratio, 4);
    single(1024, floor_ratio, 8, Order::layout_right);
    single(1024, floor_ratio, 1024, Order::layout_right, true);
    batch(4, floor_ratio, 4);
    batch(32, floor_ratio, 4, Order::layout_right);
    batch(100, floor_ratio, 16, Order::layout_left);
    batch(256, floor_ratio, 0, Order::layout_left);
    for (const auto& [n, target] : {std::pair{8, 3.0}, {32, 1.3}, {100, floor_ratio}}) {
      batch(n, for_doubles(target));
      batch(n, floor_ratio, 1);
    }
    for (const auto& [count, n] : {std::pair{2, 1024}, {3, 512}, {8, 512}}) {
      for (const int sides : {0, 1, 32}) {
        few(count, n, sides);
      }
    }
    add_layouts({8, 32});
  }

  void add_layouts(std::initializer_list<int> orders) const {
    for (const int n : orders) {
      for (const Order order : {Order::layout_left, Order::layout_right}) {
        batch(n, floor_ratio, 0, order);
        batch(n, floor_ratio, 1, order);
      }
    }
  }
};

template <class T, class Exec>
void add_dense_rows_of(Plan& plan) {
  const DenseRows<T, Exec> rows{plan};
  is_gpu<Exec> ? rows.add_gpu_rows() : rows.add_cpu_rows();
}

}  // namespace tessel::bench
