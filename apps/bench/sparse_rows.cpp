// The calls on sparse matrices, beside what a user would write with Kokkos Kernels' matrix and its product.
#include "bench/spaces.hpp"

#if TESSEL_BENCH_SPARSE
#include <cmath>
#include <tessel/sparse.hpp>

#include "common/crs.hpp"

namespace tessel::bench {

enum class SparseCall { sort, error, refinement, factors };

/// A periodic, diagonally dominant stencil of seven points, with its columns in no order. The solution is all ones.
template <class Exec>
class SparseWork {
  using Numbers = app::Vector<double, Exec>;
  static constexpr int points = 7;
  static constexpr int block = 8;

 public:
  SparseWork(std::size_t n, SparseCall call)
      : n_(static_cast<int>(n)),
        call_(call),
        a_(stencil(n_)),
        jacobi_(context_, a_, block),
        x_("x", n),
        b_("b", n),
        r_("r", n) {}

  static app::Crs<double, Exec> stencil(int n) {
    const auto side = static_cast<int>(std::cbrt(n));
    app::RowEntries<double> rows(n);
    for (int i = 0; i < n; ++i) {
      for (const int step : {0, -1, 1, -side, side, -side * side, side * side}) {
        rows[i].emplace_back((i + step + n) % n, step == 0 ? 60.0 : -1.0);
      }
    }
    return app::make_crs<Exec>(rows, n);
  }

  void prepare(std::uint64_t /*seed*/) {
    if (call_ == SparseCall::sort) {
      a_ = stencil(n_);
    }
    Kokkos::deep_copy(x_, call_ == SparseCall::error ? 1.5 : 0);
    Kokkos::deep_copy(b_, 54);
    error_ = -1;
  }

  [[nodiscard]] bool verify() const {
    const auto a = a_;
    const auto x = x_;
    if (call_ == SparseCall::error) {
      return std::abs(error_ - 27 / (66 * 1.5 + 54)) < 1e-14;
    }
    if (call_ == SparseCall::sort) {
      return holds_for_all<Exec>(
          a.nnz(),
          KOKKOS_LAMBDA(std::int64_t k) { return k % points == 0 || a.graph.entries(k - 1) <= a.graph.entries(k); });
    }
    const double tolerance = call_ == SparseCall::factors ? 0.11 : 1e-13;
    return holds_for_all<Exec>(
        x.size(), KOKKOS_LAMBDA(std::int64_t i) { return std::abs(x(i) - 1) < tolerance; });
  }

  void sort_by_insertion() const {
    const auto a = a_;
    Kokkos::parallel_for(
        "insertion", Range<Exec>(0, n_), KOKKOS_LAMBDA(std::int64_t row) {
          for (int first = a.graph.row_map(row), k = first + 1; k < a.graph.row_map(row + 1); ++k) {
            const int column = a.graph.entries(k);
            const double value = a.values(k);
            int place = k;
            for (; place > first && a.graph.entries(place - 1) > column; --place) {
              a.graph.entries(place) = a.graph.entries(place - 1);
              a.values(place) = a.values(place - 1);
            }
            a.graph.entries(place) = column;
            a.values(place) = value;
          }
        });
  }

  template <class Size>
  [[nodiscard]] double largest(const Size& size) const {
    double most = 0;
    Kokkos::parallel_reduce(
        "norm", Range<Exec>(0, n_), KOKKOS_LAMBDA(std::int64_t i, double& own) { own = fmax(own, fabs(size(i))); },
        Kokkos::Max<double>(most));
    return most;
  }

  [[nodiscard]] double residual() const {
    Kokkos::deep_copy(Exec(), r_, b_);
    KokkosSparse::spmv("N", -1.0, a_, x_, 1.0, r_);
    return largest(r_);
  }

  void find_error_plainly() {
    const auto a = a_;
    const double norm = largest(KOKKOS_LAMBDA(std::int64_t row) {
      double sum = 0;
      for (int k = a.graph.row_map(row); k < a.graph.row_map(row + 1); ++k) {
        sum += fabs(a.values(k));
      }
      return sum;
    });
    error_ = residual() / (norm * largest(x_) + largest(b_));
  }

  void refine_plainly() const {
    while (residual() > 1e-13) {
      jacobi_.apply(context_, r_, r_);
      KokkosBlas::axpy(1.0, r_, x_);
    }
  }

  /// Kokkos Kernels has no block-Jacobi preconditioner.
  std::vector<Contender> contenders() {
    const auto precondition = [this](const auto& r) { jacobi_.apply(context_, r, r); };
    switch (call_) {
      case SparseCall::sort:
        return {{"Tessel", [this] { sort_rows(context_, a_); }}, {"a thread each", [this] { sort_by_insertion(); }}};
      case SparseCall::error:
        return {{"Tessel", [this] { error_ = backward_error(context_, a_, x_, b_); }},
                {"spmv and norms", [this] { find_error_plainly(); }}};
      case SparseCall::refinement:
        return {{"Tessel",
                 [this, precondition] {
                   refine(context_, a_, x_, b_, precondition, {30, 1e-15});
                 }},
                {"spmv and norms", [this] { refine_plainly(); }}};
      default:
        return {{"Tessel", [this] { jacobi_.refactor(context_, a_), jacobi_.apply(context_, b_, x_); }}};
    }
  }

 private:
  int n_;
  SparseCall call_;
  Context<Exec> context_;
  app::Crs<double, Exec> a_;
  BlockJacobi<double, Exec> jacobi_;
  Numbers x_;
  Numbers b_;
  Numbers r_;
  double error_ = 0;
};

void add_sparse_rows(Plan& plan) {
  for_each_timed_space([&](auto exec) {
    using Exec = decltype(exec);
    const FamilyRows<Exec> rows{plan, "sparse"};
    const std::size_t n = std::max<std::size_t>(27, plan.scaled(is_gpu<Exec> ? 21 : 18));
    const std::string of = " of " + Plan::describe(n) + " rows of 7";
    rows.template add<SparseWork<Exec>>("sort_rows" + of, 7 * n, n, SparseCall::sort);
    rows.template add<SparseWork<Exec>>("backward_error" + of, 7 * n, n, SparseCall::error);
    rows.template add<SparseWork<Exec>>("refine" + of, 7 * n, n, SparseCall::refinement);
    rows.template add<SparseWork<Exec>>("BlockJacobi, refactor and apply" + of, 7 * n, n, SparseCall::factors);
  });
}

}  // namespace tessel::bench
#else
void tessel::bench::add_sparse_rows(Plan& /*plan*/) {}
#endif
