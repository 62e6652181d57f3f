// The rows for tridiagonal systems.
#pragma once

#include <algorithm>
#include <cmath>
#include <tessel/tridiagonal.hpp>

#include "bench/linear/systems.hpp"

namespace tessel::bench {

/// `barely_dominant` is near (-1, 2, -1), whose elimination never forgets a row. `field` has two leading indices.
enum class TridiagonalCase { plain, barely_dominant, from_factors, partitioned, periodic, field };

struct TridiagonalShape {
  std::int64_t count;
  std::int64_t n;
  Order order = Order::layout_right;
  TridiagonalCase kind = TridiagonalCase::plain;

  [[nodiscard]] std::size_t entries() const { return std::size_t{1} * count * n * 3; }
};

/// Diagonally dominant systems, which a baseline that does not pivot can solve too. An entry is a function of its
/// place, so the solution can be tested after a baseline has overwritten the matrix.
template <class T, class Exec>
struct Tridiagonals {
  using Real = RealOf<T>;
  struct Fill {};

  TridiagonalShape shape;
  app::Vector<T, Exec> arrays[4] = {};  // lower, diagonal, upper, b
  std::uint64_t seed = 0;

  KOKKOS_INLINE_FUNCTION bool interleaved() const { return shape.order == Order::layout_left; }
  KOKKOS_INLINE_FUNCTION std::int64_t row_of(std::int64_t place) const {
    return interleaved() ? place / shape.count : place % shape.n;
  }

  KOKKOS_INLINE_FUNCTION T entry(int array, std::int64_t place) const {
    const bool corner = (array == 0 && row_of(place) == 0) || (array == 2 && row_of(place) == shape.n - 1);
    if (corner && shape.kind != TridiagonalCase::periodic) {
      return T{};
    }
    Random random(seed, place, array);
    T drawn = random.uniform<Real>();
    if constexpr (!detail::is_real<T>) {
      drawn = T(drawn.real() * 7 / 8, random.uniform<Real>() / 8);
    }
    if (shape.kind == TridiagonalCase::barely_dominant && array < 3) {
      return drawn / Real{4096} + static_cast<Real>(array == 1 ? 2 : -1);
    }
    return drawn + static_cast<Real>(array == 1 ? 2 : 0);
  }

  KOKKOS_INLINE_FUNCTION void operator()(Fill /*tag*/, std::int64_t place) const {
    for (int array = 0; array < 4; ++array) {
      arrays[array](place) = entry(array, place);
    }
  }

  /// Whether the row at this place is solved.
  KOKKOS_INLINE_FUNCTION bool operator()(std::int64_t place) const {
    Residual<T> residual(entry(3, place));
    const std::int64_t row = row_of(place);
    for (int step = -1; step <= 1; ++step) {
      const std::int64_t other = (row + step + shape.n) % shape.n;
      residual.take(entry(1 + step, place), arrays[3](place + (other - row) * (interleaved() ? shape.count : 1)));
    }
    return residual.is_rounding();
  }
};

template <class T, class Exec>
class TridiagonalWork {
 public:
  TridiagonalWork(const TridiagonalShape& shape, double target)
      : systems_{shape}, shape_(shape), status_("status", shape.count), target_(target) {
    for (auto& array : systems_.arrays) {
      array = app::Vector<T, Exec>("tridiagonal", shape.n * shape.count);
    }
  }

  void prepare(std::uint64_t seed) {
    systems_.seed = seed;
    fill(shape_.order);
    if (shape_.kind == TridiagonalCase::from_factors) {
      tridiagonal_factor(context_, batch(0), batch(1), batch(2), factors_, status_);
    }
  }

  [[nodiscard]] bool verify() const { return holds_for_all<Exec>(shape_.n * shape_.count, systems_); }

  /// No baseline takes periodic systems.
  std::vector<Contender> contenders() {
    std::vector<Contender> all{{"Tessel", [this] { solve(); }}};
    if (shape_.kind == TridiagonalCase::periodic) {
      return all;
    }
    const RawDiagonals raw{scalar_of<T>,
                           static_cast<int>(shape_.count),
                           static_cast<int>(shape_.n),
                           {batch(0).data(), batch(1).data(), batch(2).data()},
                           batch(3).data()};
    if constexpr (is_gpu<Exec> && has_cuda_solvers) {
      if (raw.count == 1 && raw.n >= 3) {
        all.push_back({"cuSPARSE gtsv2", cusparse_gtsv2(raw), target_});
      } else if (systems_.interleaved()) {
        all.push_back({"cuSPARSE, no pivots", cusparse_interleaved(raw, false), target_});
        all.push_back({"cuSPARSE, pivoted", cusparse_interleaved(raw, true), target_});
      } else if (raw.n >= 3) {
        all.push_back({"cuSPARSE, strided", cusparse_strided(raw), target_});
      }
    } else if constexpr (!is_gpu<Exec> && has_lapack) {
      all.push_back(
          {"LAPACK gtsv", for_each_system<Exec>(lapack_gtsv, raw), target_, [this] { fill(Order::layout_right); }});
    }
    return all;
  }

 private:
  void fill(Order order) {
    systems_.shape.order = order;
    using Policy = Kokkos::RangePolicy<Exec, typename Tridiagonals<T, Exec>::Fill, Kokkos::IndexType<std::int64_t>>;
    Kokkos::parallel_for("fill", Policy(0, shape_.n * shape_.count), systems_);
  }

  void solve() {
    if (shape_.kind == TridiagonalCase::from_factors) {
      tridiagonal_solve(context_, factors_, batch(3));
    } else if (shape_.kind == TridiagonalCase::field) {
      solve_field();
    } else {
      tridiagonal_solve(context_, batch(0), batch(1), batch(2), batch(3), status_,
                        {shape_.kind == TridiagonalCase::periodic, shape_.kind == TridiagonalCase::partitioned});
    }
  }

  /// The count is a square.
  void solve_field() {
    const auto side = static_cast<std::size_t>(std::lround(std::sqrt(shape_.count)));
    const auto field = [&](int array) {
      return batch_at<Exec>(batch(array).data(), side, side, shape_.n, shape_.order);
    };
    const app::Grid<int, Exec, Kokkos::LayoutRight> status(status_.data(), side, side);
    tridiagonal_solve(context_, field(0), field(1), field(2), field(3), status);
  }

  [[nodiscard]] app::Grid<T, Exec, Kokkos::LayoutStride> batch(int array) const {
    const std::int64_t n = shape_.n;
    const std::int64_t count = shape_.count;
    return app::Grid<T, Exec, Kokkos::LayoutStride>(
        systems_.arrays[array].data(), shape_.order == Order::layout_left ? Kokkos::LayoutStride(count, 1, n, count)
                                                                          : Kokkos::LayoutStride(count, n, n, 1));
  }

  Tridiagonals<T, Exec> systems_;
  TridiagonalShape shape_;
  Context<Exec> context_;
  TridiagonalFactors<T, Exec> factors_;
  app::Vector<int, Exec> status_;
  double target_;
};

/// Adds rows of one type on one space.
template <class T, class Exec>
struct TridiagonalRows {
  using Case = TridiagonalCase;

  Plan& plan;

  /// Enough systems to fill the device; or one, if n is 0.
  void many(std::int64_t n, Order order, double target, Case kind = Case::plain) const {
    const auto unknowns = static_cast<std::int64_t>(plan.scaled(is_gpu<Exec> ? 24 : 22));
    const std::int64_t rows = n > 0 ? n : unknowns;
    add(Plan::describe(unknowns) + " unknowns, " +
            (n > 0 ? "n = " + std::to_string(n) + remark_on(order) : "one system"),
        {std::max<std::int64_t>(1, unknowns / rows), rows, order, kind}, target);
  }

  void few(int count, int n, Order order, double target, Case kind = Case::plain) const {
    const auto scaled = static_cast<std::int64_t>(std::ceil(count * plan.scale));
    add(std::to_string(scaled) + " systems of " + std::to_string(n) + remark_on(order), {scaled, n, order, kind},
        target);
  }

  void add(const std::string& what, TridiagonalShape shape, double target) const {
    const char* const remarks[] = {"",           ", barely dominant", ", from factors", ", partitioned",
                                   ", periodic", ", a field"};
    if (shape.kind == Case::field) {
      const auto side = static_cast<std::int64_t>(std::sqrt(shape.count));
      shape.count = side * side;
    }
    add_linear_row<TridiagonalWork<T, Exec>, Exec>(
        plan, "Tridiagonal, " + (is_double<T> ? "" : plural<T>() + ", ") + what + remarks[static_cast<int>(shape.kind)],
        shape, target);
  }

  /// A target that is for doubles on a GPU alone.
  static double for_doubles(double target) { return is_double<T> && is_gpu<Exec> ? target : floor_ratio; }

  void add_many() const {
    for (const int n : {40, 512}) {
      many(n, Order::layout_left, for_doubles(1.3));
      many(n, Order::layout_right, floor_ratio);
    }
    many(4096, Order::layout_right, floor_ratio);
    many(0, Order::layout_right, for_doubles(2));
    if (is_double<T>) {
      for (const Order order : {Order::layout_left, Order::layout_right}) {
        many(64, order, floor_ratio, Case::field);
        many(512, order, floor_ratio, Case::from_factors);
        many(512, order, 0, Case::periodic);
      }
    }
  }

  /// Elimination in order is a chain of n steps, which no number of threads shortens.
  void add_few() const {
    few(5400, 72, Order::layout_right, for_doubles(1.3));
    few(5400, 72, Order::layout_left, floor_ratio);
    few(8192, 256, Order::layout_right, floor_ratio);
    few(256, 2048, Order::layout_right, floor_ratio);
    for (const auto& [n, in_order, partitioned] : {std::tuple{512, 0.4, 1.0}, {1024, 0.7, 1.3}}) {
      few(n, n, Order::layout_right, in_order);
      few(n, n, Order::layout_right, is_double<T> ? in_order : 0, Case::barely_dominant);
      few(n, n, Order::layout_right, in_order, Case::from_factors);
      few(n, n, Order::layout_right, for_doubles(partitioned), Case::partitioned);
      few(n, n, Order::layout_right, 0, Case::periodic);
      few(n, n, Order::layout_left, floor_ratio);
      few(n, n, Order::layout_left, floor_ratio, Case::partitioned);
    }
  }
};

template <class T, class Exec>
void add_tridiagonal_rows_of(Plan& plan) {
  const TridiagonalRows<T, Exec> rows{plan};
  rows.add_many();
  if (is_gpu<Exec>) {
    rows.add_few();
  } else {
    rows.few(1, 1000, Order::layout_right, 0.8);
  }
}

}  // namespace tessel::bench
