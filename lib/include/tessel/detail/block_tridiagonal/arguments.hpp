// Checks the Views of a block-tridiagonal system, and reduces them to a job.
#pragma once

#include <tessel/detail/block_tridiagonal/job.hpp>
#include <tessel/detail/lu/arguments.hpp>

namespace tessel::detail::block_tridiagonal {

/// The checks of one call. Each throws std::invalid_argument. `Factors` says whether the call writes the factors.
template <class T, int Batched, bool Factors>
class Arguments {
  template <class Element>
  using Factor = std::conditional_t<Factors, Element, const Element>;

 public:
  template <class Lower, class Diagonal, class Upper, class Pivots>
  Arguments(const char* function, const Lower& lower, const Diagonal& diagonal, const Upper& upper,
            const Pivots& pivots)
      : function_(function),
        views_(function, "diagonal", diagonal),
        n_(length(diagonal, Batched)),
        m_(length(diagonal, Batched + 1)) {
    if (const i64 cols = length(diagonal, Batched + 2); cols != m_) {
      throw_invalid(function, "diagonal's blocks are ", m_, " x ", cols, " but must be square");
    }
    job_.diagonal = take<Factor<T>, T>(views_, "diagonal", diagonal, m_);
    if (constexpr i64 largest = i64{1} << 30; n_ * m_ > largest) {
      throw_invalid(function, "a system has ", n_ * m_, " rows, but may have at most ", largest);
    }
    job_.lower = take<const T, const T>(views_, "lower", lower, m_);
    job_.upper = take<Factor<T>, T>(views_, "upper", upper, m_);
    job_.pivots = take<Factor<int>, int>(views_, "pivots", pivots, 1);
    job_.count = views_.count();
    job_.n = static_cast<int>(n_);
    views_.require_disjoint();
  }

  [[nodiscard]] const Job<T>& job() const { return job_; }

  template <class B>
  void take_sides(const B& b) {
    lu::SystemArguments<Batched> with_factors = views_;
    job_.b = take<T, T>(with_factors, "b", b, cols_of(b));
    with_factors.require_disjoint();
    sides_ = footprint(b);
  }

  /// After the sides, if there are any.
  template <class Status>
  void take_status(const Status& status, bool pivoting) {
    job_.status = views_.template take_each<int>("status", status);
    job_.pivoting = pivoting;
    views_.require_disjoint();
    if (sides_.overlaps(footprint(status))) {
      throw_invalid(function_, "b and status overlap");
    }
  }

 private:
  template <class View>
  static i64 cols_of(const View& view) {
    return ViewTraits<View>::rank == Batched + 3 ? length(view, Batched + 2) : 1;
  }

  /// A View of n blocks of m x cols, which the call uses as `Used` and a job holds as `Held`.
  template <class Used, class Held, class View>
  Blocks<Held> take(const lu::SystemArguments<Batched>& among, const char* name, const View& view, i64 cols) const {
    const Matrices<Used> outer = among.template take<Used>(name, view);
    if (outer.rows != n_) {
      throw_invalid(function_, name, " has ", outer.rows, " blocks but diagonal has ", n_);
    }
    if (const i64 rows = length(view, Batched + 1); rows != m_ || cols_of(view) != cols) {
      throw_invalid(function_, name, " has blocks of ", rows, " x ", cols_of(view), " but needs ", m_, " x ", cols);
    }
    const auto row_stride = static_cast<i64>(view.stride(Batched + 1));
    const i64 col_stride =
        ViewTraits<View>::rank == Batched + 3 ? static_cast<i64>(view.stride(Batched + 2)) : m_ * row_stride;
    return {{{const_cast<Held*>(outer.data), static_cast<int>(m_), static_cast<int>(cols), row_stride, col_stride},
             outer.stride},
            outer.row_stride};
  }

  const char* function_;
  lu::SystemArguments<Batched> views_;
  i64 n_;
  i64 m_;
  Job<T> job_ = {};
  Footprint sides_;
};

struct PivotIsRowOfBlock {
  Blocks<int> pivots;
  int n;
  bool contiguous;

  TESSEL_FUNCTION bool operator()(i64 number) const {
    const int m = pivots.first.rows;
    const int row = contiguous
                        ? pivots.first.data[number]
                        : pivots[static_cast<int>(number / m % n)][number / m / n](static_cast<int>(number % m), 0);
    return row >= 0 && row < m;
  }
};

}  // namespace tessel::detail::block_tridiagonal
