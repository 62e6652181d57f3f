// The rows for block-tridiagonal systems. Their baselines loop over cuBLAS's or LAPACK's calls, or take a band.
#pragma once

#include <algorithm>
#include <tessel/block_tridiagonal.hpp>

#include "bench/linear/block_thomas_cublas.hpp"
#include "bench/linear/systems.hpp"

namespace tessel::bench {

struct BlockShape {
  int count;
  int n;
  int m;
  Order order;
  /// Whether the solve from factors is timed, and not the call that does both.
  bool from_factors;
  /// Whether the factorisation is timed as a call of its own, where both are.
  bool with_factors = false;

  [[nodiscard]] std::size_t entries() const { return std::size_t{1} * count * n * 3 * m * m; }

  /// Of the band that holds the matrix.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION int width() const { return 2 * m - 1; }
  [[nodiscard]] std::size_t rows() const { return std::size_t{1} * count * n * m; }
};

/// Views of the systems, with steps for each of their rows.
template <class T, class Exec>
struct BlockViews {
  using Blocks = Kokkos::View<T****, Kokkos::LayoutStride, typename Exec::memory_space>;

  Blocks lower;
  Blocks diagonal;
  Blocks upper;
  Blocks b;

  struct Place {
    std::int64_t system;
    int i;
    int row;
  };

  KOKKOS_INLINE_FUNCTION int n() const { return b.extent_int(1); }
  KOKKOS_INLINE_FUNCTION int m() const { return b.extent_int(2); }
  KOKKOS_INLINE_FUNCTION Place place_of(std::int64_t index) const {
    return {index / m() / n(), static_cast<int>(index / m() % n()), static_cast<int>(index % m())};
  }

  /// Calls visit(entry, block column, column within it) along a row.
  template <class Visit>
  KOKKOS_INLINE_FUNCTION void along(const Place& at, const Visit& visit) const {
    for (int other = at.i > 0 ? at.i - 1 : 0; other <= at.i + 1 && other < n(); ++other) {
      const Blocks& blocks = other < at.i ? lower : other > at.i ? upper : diagonal;
      for (int j = 0; j < m(); ++j) {
        visit(blocks(at.system, at.i, at.row, j), other, j);
      }
    }
  }
};

/// Gives each row an entry that outweighs the rest. It is beside the diagonal, so that rows are swapped.
template <class T, class Exec>
struct MakeDominant {
  BlockViews<T, Exec> a;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t index) const {
    const auto at = a.place_of(index);
    a.diagonal(at.system, at.i, at.row, (at.row + 1) % a.m()) += static_cast<RealOf<T>>(5 * a.m());
  }
};

template <class T, class Exec>
struct SolvesBlocks {
  BlockViews<T, Exec> given;
  typename BlockViews<T, Exec>::Blocks x;

  KOKKOS_INLINE_FUNCTION bool operator()(std::int64_t index) const {
    const auto at = given.place_of(index);
    Residual<T> residual(given.b(at.system, at.i, at.row, 0));
    given.along(at, [&](const T& entry, int i, int j) { residual.take(entry, x(at.system, i, j, 0)); });
    return residual.is_rounding();
  }
};

/// Copies the systems to band storage, or their solutions back.
template <class T, class Exec>
struct CopyAsBand {
  BlockViews<T, Exec> a;
  Batch<T, Exec> band;
  Batch<T, Exec> x;
  int width;
  bool back;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t index) const {
    const auto at = a.place_of(index);
    const int row = at.i * a.m() + at.row;
    if (back) {
      a.b(at.system, at.i, at.row, 0) = x(at.system, row, 0);
      return;
    }
    x(at.system, row, 0) = a.b(at.system, at.i, at.row, 0);
    for (int col = row > width ? row - width : 0; col <= row + width && col < x.extent_int(1); ++col) {
      band(at.system, 2 * width + row - col, col) = T{};
    }
    a.along(at, [&](const T& entry, int i, int j) {
      const int col = i * a.m() + j;
      band(at.system, 2 * width + row - col, col) = entry;
    });
  }
};

template <class T, class Exec>
class BlockWork {
  using Views = BlockViews<T, Exec>;

 public:
  explicit BlockWork(const BlockShape& shape) : shape_(shape), order_(shape.order) {}

  void prepare(std::uint64_t seed) {
    seed *= 4;
    for (const Input<T, Exec>* const input : {&lower_, &diagonal_, &upper_, &b_}) {
      input->draw(seed++);
    }
  }

  [[nodiscard]] bool verify() const {
    return holds_for_all<Exec>(shape_.rows(), SolvesBlocks<T, Exec>{views(&Input<T, Exec>::original), views().b});
  }

  std::vector<Contender> contenders() {
    std::vector<Contender> all{tessel()};
#if TESSEL_BENCH_CUSOLVER
    if constexpr (is_gpu<Exec>) {
      const CublasBlockThomas<scalar_of<T>> loop(shape_.count, shape_.n, shape_.m, lower_.working.data(),
                                                 diagonal_.working.data(), upper_.working.data(), b_.working.data());
      all.push_back(baseline(
          "cuBLAS batched", [] {}, [loop] { loop.factor(); }, [loop] { loop.solve(); }));
    }
#endif
    if constexpr (!is_gpu<Exec> && has_lapack) {
      const RawBlocks raw{shape_.count,
                          shape_.n,
                          {scalar_of<T>, shape_.count * shape_.n, shape_.m, 1, diagonal_.working.data(), pivots_.data(),
                           b_.working.data(), status_.data()},
                          lower_.working.data(),
                          upper_.working.data()};
      all.push_back(baseline(
          "LAPACK on each block", [] {}, for_each_system<Exec>(lapack_block_factor, raw),
          for_each_system<Exec>(lapack_block_solve, raw)));
      if (shape_.m <= 16) {
        all.push_back(as_band());
      }
    }
    return all;
  }

 private:
  template <class Element>
  [[nodiscard]] auto blocks_at(Element* data, std::size_t cols) const {
    const std::size_t count = shape_.count;
    const std::size_t n = shape_.n;
    const std::size_t m = shape_.m;
    using Strides = Kokkos::LayoutStride;
    return Kokkos::View<Element****, Strides, typename Exec::memory_space>(
        data, order_ == Order::layout_left ? Strides(count, 1, n, count, m, count * n, cols, count * n * m)
              : order_ == Order::columns   ? Strides(count, n * m * cols, n, m * cols, m, 1, cols, m)
                                           : Strides(count, n * m * cols, n, m * cols, m, cols, cols, 1));
  }

  [[nodiscard]] Views views(app::Vector<T, Exec> Input<T, Exec>::*copy = &Input<T, Exec>::working) const {
    return {blocks_at((lower_.*copy).data(), shape_.m), blocks_at((diagonal_.*copy).data(), shape_.m),
            blocks_at((upper_.*copy).data(), shape_.m), blocks_at((b_.*copy).data(), 1)};
  }

  template <class Step>
  void for_each_row(const Step& step) const {
    Kokkos::parallel_for("block rows", Range<Exec>(0, shape_.rows()), step);
  }

  void start(Order order) {
    order_ = order;
    for_each_row(MakeDominant<T, Exec>{views(&Input<T, Exec>::original)});
    diagonal_.restore();
  }

  Contender tessel() {
    order_ = shape_.order;
    const Views a = views();
    const auto pivots = Kokkos::subview(blocks_at(pivots_.data(), 1), Kokkos::ALL, Kokkos::ALL, Kokkos::ALL, 0);
    const auto status = Kokkos::subview(status_, std::pair(0, shape_.count));
    const auto run = [this, a, pivots, status] {
      if (shape_.with_factors) {
        block_tridiagonal_factor(context_, a.lower, a.diagonal, a.upper, pivots, status);
      }
      shape_.from_factors || shape_.with_factors
          ? block_tridiagonal_solve(context_, a.lower, a.diagonal, a.upper, pivots, a.b)
          : block_tridiagonal_factor_and_solve(context_, a.lower, a.diagonal, a.upper, pivots, a.b, status);
    };
    return {"Tessel", run, 0, [this, a, pivots, status] {
              start(shape_.order);
              if (shape_.from_factors) {
                block_tridiagonal_factor(context_, a.lower, a.diagonal, a.upper, pivots, status);
              }
            }};
  }

  Contender baseline(const std::string& name, const ReadyCall& convert, const ReadyCall& factor,
                     const ReadyCall& solve) {
    const auto factor_if = [factor](bool wanted) { wanted ? factor() : void(); };
    const auto run = [this, factor_if, solve] {
      factor_if(!shape_.from_factors);
      solve();
    };
    return {name, run, floor_ratio, [this, convert, factor_if] {
              start(Order::columns);
              convert();
              factor_if(shape_.from_factors);
            }};
  }

  Contender as_band() {
    const int width = shape_.width();
    const int rows = shape_.n * shape_.m;
    band_ = app::Vector<T, Exec>("band", shape_.rows() * (3 * width + 1));
    const auto band = batch_at<Exec>(band_.data(), shape_.count, 3 * width + 1, rows, Order::columns);
    const auto x = batch_at<Exec>(x_.data(), shape_.count, rows, 1, Order::columns);
    const auto copy = [this, band, x, width](bool back) -> ReadyCall {
      return [this, band, x, width, back] { for_each_row(CopyAsBand<T, Exec>{views(), band, x, width, back}); };
    };
    const RawSystems raw{scalar_of<T>, shape_.count,   rows,  1,     band.data(), pivots_.data(),
                         x.data(),     status_.data(), false, width, width};
    Contender made = baseline(shape_.from_factors ? "LAPACK gbtrs" : "LAPACK gbtrf and gbtrs", copy(false),
                              for_each_system<Exec>(lapack_gbtrf, raw), for_each_system<Exec>(lapack_gbtrs, raw));
    made.after = copy(true);
    return made;
  }

  BlockShape shape_;
  Order order_;  // in which the arrays are now read
  Input<T, Exec> lower_{shape_.rows() * shape_.m};
  Input<T, Exec> diagonal_{shape_.rows() * shape_.m};
  Input<T, Exec> upper_{shape_.rows() * shape_.m};
  Input<T, Exec> b_{shape_.rows()};
  app::Vector<T, Exec> band_;
  app::Vector<T, Exec> x_{"x", shape_.rows()};
  app::Vector<int, Exec> pivots_{"pivots", shape_.rows()};
  app::Vector<int, Exec> status_{"status", shape_.rows() / shape_.m};
  Context<Exec> context_ = Context<Exec>();
};

template <class T, class Exec>
void add_block_tridiagonal_rows_of(Plan& plan) {
  const auto add = [&](int count, int n, int m, Order order) {
    for (const bool from_factors : {false, true}) {
      add_linear_row<BlockWork<T, Exec>, Exec>(
          plan,
          std::string(from_factors ? "block-tridiagonal solve, " : "block-tridiagonal factor and solve, ") +
              std::to_string(count) + " of " + std::to_string(n) + ", " + plural<T>() + ", m = " + std::to_string(m) +
              remark_on(order),
          BlockShape{count, n, m, order, from_factors});
    }
    if (is_double<T> && m == 8) {
      add_linear_row<BlockWork<T, Exec>, Exec>(plan,
                                               "block-tridiagonal factor, then solve, " + std::to_string(count) +
                                                   " of " + std::to_string(n) + ", doubles, m = 8" + remark_on(order),
                                               BlockShape{count, n, m, order, false, true});
    }
  };
  const auto batch = [&](int m, Order order) {
    constexpr int n = 32;
    add(std::max(2, static_cast<int>(plan.scaled(is_gpu<Exec> ? 25 : 21) / n / m / m)), n, m, order);
  };
  for (const int m : {3, 5, 8, 16}) {
    batch(m, Order::layout_left);
    batch(m, Order::layout_right);
  }
  batch(32, Order::columns);
  batch(100, Order::columns);
  if (is_double<T>) {
    batch(5, Order::columns);
    batch(12, Order::columns);
    batch(20, Order::columns);
    batch(53, Order::columns);
    batch(53, Order::layout_left);
    batch(53, Order::layout_right);
    const int n = std::max(2, static_cast<int>(plan.scaled(is_gpu<Exec> ? 8 : 12)));
    add(is_gpu<Exec> ? 1024 : 1, n, 5, Order::columns);
    add(is_gpu<Exec> ? 64 : 1, n, 16, Order::columns);
  }
}

}  // namespace tessel::bench
