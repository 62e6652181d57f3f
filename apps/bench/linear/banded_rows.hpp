// The rows for banded systems.
#pragma once

#include <algorithm>
#include <cmath>
#include <tessel/banded.hpp>

#include "bench/linear/systems.hpp"

namespace tessel::bench {

/// `both` is a factorisation and a solve in turn, and `fused` the call that does the two.
enum class BandCall { factor, solve, transposed, both, fused };

struct BandShape {
  int count;
  int n;
  int width;  // on each side
  BandCall call;
  Order order = Order::columns;
  int sides = 1;

  [[nodiscard]] std::size_t entries() const { return std::size_t{1} * count * n * (2 * width + 1); }
};

/// An entry is a function of its place, so a solution can be tested after a baseline has overwritten the matrix.
template <class T, class Exec>
struct RandomBands {
  struct Fill {};
  struct FillDiagonals {};

  BandShape shape;
  Batch<T, Exec> band;
  Batch<T, Exec> b;
  std::uint64_t seed;

  /// In [-1, 1), by a hash that costs a CPU less than the solve does.
  KOKKOS_INLINE_FUNCTION RealOf<T> noise(std::uint64_t place) const {
    std::uint64_t word = (place + (seed << 48)) * 0x9e3779b97f4a7c15;
    word = (word ^ word >> 31) * 0xbf58476d1ce4e5b9;
    word = (word ^ word >> 29) * 0x94d049bb133111eb;
    return static_cast<RealOf<T>>(static_cast<double>(static_cast<std::int64_t>(word)) * 0x1p-63);
  }

  /// Row i has slots for its diagonals, and then for its sides.
  KOKKOS_INLINE_FUNCTION T value(std::int64_t system, int i, int slot) const {
    const std::int64_t place = 2 * ((system * shape.n + i) * (2 * shape.width + 1 + shape.sides) + slot);
    if constexpr (detail::is_real<T>) {
      return noise(place);
    } else {
      return {noise(place), noise(place + 1)};
    }
  }

  /// Among millions of random rows, some would be too ill-conditioned to test. So unless it is one wide band, each row
  /// has a large entry, at a distance that differs between blocks of rows. Most steps still swap.
  KOKKOS_INLINE_FUNCTION T entry(std::int64_t system, int i, int j) const {
    if (min(i, j) < 0 || max(i, j) >= shape.n || max(i - j, j - i) > shape.width) {
      return T{};
    }
    const int top = i - i % (shape.width + 1);
    const int block = min(shape.width + 1, shape.n - top);
    const auto turn = static_cast<int>((noise(~(system * shape.n + top)) + 1) * static_cast<RealOf<T>>(block));
    const bool large = (shape.count > 1 || shape.width < 32) && j == top + (i + turn) % block;
    return value(system, i, j - i + shape.width) + T(static_cast<RealOf<T>>(large ? 3 * shape.width : 0));
  }

  KOKKOS_INLINE_FUNCTION T side(std::int64_t system, int i, int j) const {
    return value(system, i, 2 * shape.width + 1 + j);
  }

  KOKKOS_INLINE_FUNCTION void fill_sides(std::int64_t system, int i) const {
    for (int j = 0; j < shape.sides; ++j) {
      b(system, i, j) = side(system, i, j);
    }
  }

  KOKKOS_INLINE_FUNCTION void operator()(Fill /*tag*/, std::int64_t index) const {
    const std::int64_t system = system_of(index);
    const int j = row_of(index);
    for (int d = -shape.width; d <= shape.width; ++d) {
      band(system, 2 * shape.width + d, j) = entry(system, j + d, j);
    }
    fill_sides(system, j);
  }

  /// As cuSPARSE takes them: each diagonal is interleaved, by its rows.
  KOKKOS_INLINE_FUNCTION void operator()(FillDiagonals /*tag*/, std::int64_t index) const {
    const std::int64_t system = system_of(index);
    const int i = row_of(index);
    for (int d = -shape.width; d <= shape.width; ++d) {
      diagonal(shape.width + d)[index] = entry(system, i, i + d);
    }
    fill_sides(system, i);
  }

  /// Tests a row, in one of its sides.
  KOKKOS_INLINE_FUNCTION bool operator()(std::int64_t index) const {
    const std::int64_t system = system_of(index);
    const int i = row_of(index);
    Residual<T> residual(side(system, i, i % shape.sides));
    for (int j = max(0, i - shape.width); j <= min(shape.n - 1, i + shape.width); ++j) {
      residual.take(shape.call == BandCall::transposed ? entry(system, j, i) : entry(system, i, j),
                    b(system, j, i % shape.sides));
    }
    return residual.is_rounding();
  }

  KOKKOS_INLINE_FUNCTION T* diagonal(int which) const { return band.data() + which * unknowns(); }
  KOKKOS_INLINE_FUNCTION std::int64_t unknowns() const { return std::int64_t{shape.count} * shape.n; }
  KOKKOS_INLINE_FUNCTION std::int64_t system_of(std::int64_t index) const {
    return shape.order == Order::layout_left ? index % shape.count : index / shape.n;
  }
  KOKKOS_INLINE_FUNCTION int row_of(std::int64_t index) const {
    return static_cast<int>(shape.order == Order::layout_left ? index / shape.count : index % shape.n);
  }
  KOKKOS_INLINE_FUNCTION static int min(int x, int y) { return detail::min(x, y); }
  KOKKOS_INLINE_FUNCTION static int max(int x, int y) { return detail::max(x, y); }

  template <class Tag>
  void fill() const {
    Kokkos::parallel_for("fill", Kokkos::RangePolicy<Exec, Tag, Kokkos::IndexType<std::int64_t>>(0, unknowns()), *this);
  }
};

/// The baseline where a vendor has none: plain elimination by a thread for each system, in the same layout.
template <class T, class Exec>
struct ThreadForEachBand {
  Batch<T, Exec> band;
  Batch<int, Exec> pivots;
  Batch<T, Exec> b;
  int width;
  bool factors;
  Transpose transpose;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t system) const {
    const auto own = Kokkos::subview(band, system, Kokkos::ALL, Kokkos::ALL);
    const auto rows = Kokkos::subview(pivots, system, Kokkos::ALL, 0);
    if (factors) {
      thread::banded_factor(own, width, width, rows);
    }
    thread::banded_solve(own, width, width, rows, Kokkos::subview(b, system, Kokkos::ALL, Kokkos::ALL), {transpose});
  }
};

template <class T, class Exec>
class BandedWork {
 public:
  BandedWork(const BandShape& shape, double target)
      : shape_(shape),
        target_(target),
        band_("band", std::size_t{1} * shape.count * shape.n * (3 * shape.width + 1)),
        b_("b", std::size_t{1} * shape.count * shape.n * shape.sides),
        pivots_("pivots", std::size_t{1} * shape.count * shape.n),
        status_("status", shape.count) {}

  void prepare(std::uint64_t seed) { seed_ = seed; }

  /// Factors are tested by a solve with them.
  [[nodiscard]] bool verify() {
    if (dense_ran_last_) {
      return dense_.verify();
    }
    if (shape_.call == BandCall::factor) {
      substitute();
    }
    return holds_for_all<Exec>(pivots_.size(), bands());
  }

  std::vector<Contender> contenders() {
    std::vector<Contender> all{{"Tessel", [this] { run(); }, 0, [this, order = shape_.order] { start(order); }}};
    if constexpr (!is_gpu<Exec>) {
      add_lapack(all);
    } else if (shape_.count == 1) {
      add_dense(all);
    } else if (shape_.width == 2 && times_factor()) {
      add_cusparse(all);
    } else {
      all.push_back({"A thread for each", [this] { run_plainly(); }, target_, all[0].before});
    }
    return all;
  }

 private:
  [[nodiscard]] bool times_factor() const {
    return shape_.call != BandCall::solve && shape_.call != BandCall::transposed;
  }
  [[nodiscard]] Transpose transpose() const {
    return shape_.call == BandCall::transposed ? Transpose::transpose : Transpose::none;
  }
  [[nodiscard]] RandomBands<T, Exec> bands() const {
    return {shape_, batch_at<Exec>(band_.data(), shape_.count, 3 * shape_.width + 1, shape_.n, shape_.order),
            batch_at<Exec>(b_.data(), shape_.count, shape_.n, shape_.sides, shape_.order), seed_};
  }
  [[nodiscard]] Batch<int, Exec> pivot_columns() const {
    return batch_at<Exec>(pivots_.data(), shape_.count, shape_.n, 1, shape_.order);
  }
  [[nodiscard]] auto pivots() const { return Kokkos::subview(pivot_columns(), Kokkos::ALL, Kokkos::ALL, 0); }

  void factor() { banded_factor(context_, bands().band, shape_.width, shape_.width, pivots(), status_); }
  void substitute() {
    banded_solve(context_, bands().band, shape_.width, shape_.width, pivots(), bands().b, {transpose()});
  }

  void start(Order order) {
    shape_.order = order;
    dense_ran_last_ = false;
    bands().template fill<typename RandomBands<T, Exec>::Fill>();
    if (!times_factor()) {
      factor();
    }
  }

  void run() {
    if (shape_.call == BandCall::fused) {
      banded_factor_and_solve(context_, bands().band, shape_.width, shape_.width, pivots(), bands().b, status_);
      return;
    }
    if (times_factor()) {
      factor();
    }
    if (shape_.call != BandCall::factor) {
      substitute();
    }
  }

  void run_plainly() const {
    Kokkos::parallel_for("plain", Range<Exec>(0, shape_.count),
                         ThreadForEachBand<T, Exec>{bands().band, pivot_columns(), bands().b, shape_.width,
                                                    times_factor(), transpose()});
  }

  void add_lapack(std::vector<Contender>& all) {
    if constexpr (has_lapack) {
      const RawSystems raw{scalar_of<T>, shape_.count,   shape_.n,
                           shape_.sides, band_.data(),   pivots_.data(),
                           b_.data(),    status_.data(), transpose() != Transpose::none,
                           shape_.width, shape_.width};
      const auto both = [](const RawSystems& systems, std::int64_t system) {
        lapack_gbtrf(systems, system);
        lapack_gbtrs(systems, system);
      };
      const bool factor_only = shape_.call == BandCall::factor;
      const auto shift = [this](int by) { shift_pivots<Exec>(pivots_.data(), pivots_.data(), pivots_.size(), by); };
      all.push_back({factor_only      ? "LAPACK gbtrf"
                     : times_factor() ? "LAPACK gbtrf, gbtrs"
                                      : "LAPACK gbtrs",
                     for_each_system<Exec>(factor_only      ? lapack_gbtrf
                                           : times_factor() ? +both
                                                            : lapack_gbtrs,
                                           raw),
                     target_,
                     [this, shift] {
                       start(Order::columns);
                       shift(1);
                     },
                     [shift] { shift(-1); }});
    }
  }

  void add_cusparse(std::vector<Contender>& all) {
    if constexpr (has_cuda_solvers) {
      RawDiagonals raw{scalar_of<T>, shape_.count, shape_.n, {}, b_.data()};
      for (int which = 0; which < 5; ++which) {
        raw.diagonals[which] = bands().diagonal(which);
      }
      all.push_back({"cuSPARSE gpsv", cusparse_gpsv(raw), target_, [this] {
                       shape_.order = Order::layout_left;
                       bands().template fill<typename RandomBands<T, Exec>::FillDiagonals>();
                     }});
    }
  }

  void add_dense(std::vector<Contender>& all) {
    dense_ = dense_contest(Exec::name(), scalar_of<T>, shape_.n, times_factor() ? 0 : shape_.sides,
                           transpose() != Transpose::none);
    all.push_back({"Tessel, dense", dense_.contenders[0].run, target_, [this] {
                     dense_ran_last_ = true;
                     dense_.prepare(seed_);
                     dense_.contenders[0].before();
                   }});
  }

  BandShape shape_;
  double target_;
  std::uint64_t seed_ = 0;
  app::Vector<T, Exec> band_;
  app::Vector<T, Exec> b_;
  app::Vector<int, Exec> pivots_;
  app::Vector<int, Exec> status_;
  Context<Exec> context_;
  Contest dense_;
  bool dense_ran_last_ = false;
};

/// Adds rows of one type on one space.
template <class T, class Exec>
struct BandedRows {
  Plan& plan;

  void add(BandShape shape, double target) const {
    int& scaled = shape.count > 1 ? shape.count : shape.n;
    scaled = std::max(shape.count > 1 ? 2 : 8, static_cast<int>(std::ceil(scaled * plan.scale)));
    const char* const calls[] = {"banded_factor", "banded_solve", "banded_solve, transposed", "Band, factor then solve",
                                 "banded_factor_and_solve"};
    add_linear_row<BandedWork<T, Exec>, Exec>(
        plan,
        calls[static_cast<int>(shape.call)] + (", " + plural<T>()) + ", " +
            (shape.count > 1 ? std::to_string(shape.count) + " of " : "n = ") + std::to_string(shape.n) + ", widths " +
            std::to_string(shape.width) + (shape.sides > 1 ? ", " + std::to_string(shape.sides) + " sides" : "") +
            remark_on(shape.order),
        shape, target);
  }

  void add_gpu_rows() const {
    // A pivoted LU stores more than cuSPARSE's QR does, so the large batch's target is below the floor.
    for (const auto& [count, n, target] : {std::tuple{512, 512, 1.2}, {8192, 256, floor_ratio}, {65536, 256, 0.7}}) {
      const double own = is_double<T> ? target : std::min(target, floor_ratio);
      add({count, n, 2, BandCall::both, Order::layout_left}, own);
      for (const Order order : {Order::layout_left, Order::layout_right, Order::columns}) {
        add({count, n, 2, BandCall::fused, order}, order == Order::layout_left ? own : std::min(target, floor_ratio));
      }
    }
    add({65536, 256, 2, BandCall::transposed, Order::layout_left}, floor_ratio);
    for (const auto& [count, width] : {std::pair{65536, 3}, {16384, 8}, {1024, 24}, {256, 48}}) {
      for (const Order order : {Order::layout_left, Order::layout_right}) {
        add({count, 128, width, BandCall::fused, order}, floor_ratio);
      }
      add({count, 128, width, BandCall::transposed, Order::layout_left}, floor_ratio);
    }
    const int n = is_double<T> ? 16384 : 8192;
    for (const Order order : {Order::columns, Order::layout_right}) {
      add({1, n, 128, BandCall::factor, order}, is_double<T> && order == Order::columns ? 4 : floor_ratio);
    }
    add({1, n, 16, BandCall::factor}, floor_ratio);
    add({1, n, 400, BandCall::factor}, floor_ratio);
    add({1, n, 1024, BandCall::factor}, floor_ratio);
    add({1, n, 128, BandCall::solve}, floor_ratio);
    add({1, n, 128, BandCall::transposed}, floor_ratio);
    add({1, n, 128, BandCall::solve, Order::columns, 256}, floor_ratio);
  }

  void add_cpu_rows() const {
    const double target = is_double<T> ? 1 : floor_ratio;
    for (const auto& [n, width] :
         {std::pair{65536, 2}, {32768, 5}, {32768, 16}, {16384, 32}, {8192, 128}, {4096, 512}}) {
      for (const BandCall call : {BandCall::factor, BandCall::solve, BandCall::transposed}) {
        add({1, n, width, call}, call == BandCall::transposed ? floor_ratio : target);
      }
    }
    add({1, 8192, 128, BandCall::solve, Order::columns, 32}, target);
    add({1, 8192, 128, BandCall::fused, Order::layout_right}, floor_ratio);
    for (const auto& [count, width] : {std::pair{2048, 2}, {256, 12}}) {
      for (const Order order : {Order::columns, Order::layout_left, Order::layout_right}) {
        add({count, 256, width, BandCall::both, order}, order == Order::columns ? target : floor_ratio);
      }
    }
  }
};

template <class T, class Exec>
void add_banded_rows_of(Plan& plan) {
  const BandedRows<T, Exec> rows{plan};
  is_gpu<Exec> ? rows.add_gpu_rows() : rows.add_cpu_rows();
}

}  // namespace tessel::bench
