// The Thomas algorithm of tridiagonal/in_order.hpp on an interleaved batch: one thread solves several systems at once,
// each in one SIMD lane. It copies them to scratch, sweeps forward and backward with no branch, and copies the
// solutions out. So, unlike in cuSPARSE's gtsvInterleavedBatch, the caller's layout matters only to the copies.
#pragma once

#include <cstring>
#include <tessel/detail/tridiagonal/in_order.hpp>

#include "backend/vector_loop.hpp"

namespace tessel::detail::tridiagonal {

template <class T>
class InterleavedSystems {
 public:
  static constexpr int lanes = 64 / sizeof(T);
  static constexpr std::size_t scratch_bytes(int n) { return sizeof(Row) * n; }

  /// Takes `lanes` of the job's items, from `first` on.
  InterleavedSystems(const TridiagonalJob<T>& job, i64 first, void* scratch)
      : job_(job), first_(first), n_(job.n()), rows_(static_cast<Row*>(scratch)) {}

  /// What SolveInOrder does.
  void solve() {
    eliminate(job_.b.cols > 0);
    if (job_.b.cols > 0) {
      solve_backward();
    }
    for (int s = 0; s < lanes; ++s) {
      job_.conclude(first_ + s, static_cast<int>(status_[s]));
    }
  }

  /// What FactorInOrder does.
  void factor(const StoredFactors<T>& factors) {
    eliminate(false);
    for (int s = 0; s < lanes; ++s) {
      rows_[0].at[0][s] = status_[s] == 0 ? rows_[0].at[0][s] : nan_of<T>();
    }
    for (int j = 0; j < StoredFactors<T>::planes; ++j) {
      copy_out(j < 3 ? j : multipliers, j == 0 ? 0 : 1, [&](i64 item) { return factors.entries[item].column(j); });
    }
    for (int s = 0; s < lanes; ++s) {
      const Strided<u8> moved = factors.moved[first_ + s].column(0);
      for (int i = 1; i < n_; ++i) {
        moved[i] = static_cast<u8>(rows_[i].moved[s]);
      }
      job_.status_of(first_ + s) = static_cast<int>(status_[s]);
    }
  }

  /// What SolveWithFactors does.
  void substitute(const StoredFactors<T>& factors) {
    for (int j = 0; j < StoredFactors<T>::planes; ++j) {
      copy_in(j < 3 ? j : multipliers, j == 0 ? 0 : 1, n_,
              [&](i64 item) { return factors.entries[job_.system_of(item)].column(j); });
    }
    for (int s = 0; s < lanes; ++s) {
      const Strided<u8> moved = factors.moved[job_.system_of(first_ + s)].column(0);
      for (int i = 1; i < n_; ++i) {
        rows_[i].moved[s] = moved[i];
      }
    }
    copy_in(sides, 0, n_, [&](i64 item) { return job_.side_of(item); });
    Row& __restrict waiting = rows_[0];
    for (int i = 1; i < n_; ++i) {
      Row& __restrict row = rows_[i];
      TESSEL_VECTOR_LOOP
      for (int s = 0; s < lanes; ++s) {
        row.at[sides][s] =
            step_forward(waiting.at[sides][s], row.at[sides][s], row.at[multipliers][s], row.moved[s] != 0);
      }
    }
    solve_backward();
  }

 private:
  using Word = std::make_signed_t<BitsOf<T>>;  // as wide as a lane
  static constexpr int sides = 3;
  static constexpr int multipliers = 4;

  /// A row of each system. After elimination it is as in StoredFactors, and row 0 has the last right-hand side too.
  struct alignas(64) Row {
    T at[5][lanes];
    Word moved[lanes];
  };

  /// Calls copy(place here, place there, count) for rows [begin, end) of each item's column, a cache line at a time if
  /// they are interleaved. The loops are tight, so that many misses are under way together.
  template <class ColumnOf, class Copy>
  void each_place(int j, int begin, int end, const ColumnOf& column_of, const Copy& copy) {
    decltype(column_of(0)) columns[lanes];
    bool adjacent = true;
    for (int s = 0; s < lanes; ++s) {
      columns[s] = column_of(first_ + s);
      adjacent = adjacent && columns[s].data == columns[0].data + s;
    }
    Row* const rows = rows_;
    for (int s = 0; s < (adjacent ? 1 : lanes); ++s) {
      const auto column = columns[s];
      for (int i = begin; i < end && adjacent; ++i) {
        copy(rows[i].at[j], &column[i], lanes);
      }
      for (int i = begin; i < end && !adjacent; ++i) {
        copy(&rows[i].at[j][s], &column[i], 1);
      }
    }
  }

  template <class ColumnOf>
  void copy_in(int j, int begin, int end, const ColumnOf& column_of) {
    each_place(j, begin, end, column_of,
               [](T* here, const T* there, int count) { std::memcpy(here, there, count * sizeof(T)); });
  }

  template <class ColumnOf>
  void copy_out(int j, int begin, const ColumnOf& column_of) {
    each_place(j, begin, n_, column_of,
               [](const T* here, T* there, int count) { std::memcpy(there, here, count * sizeof(T)); });
  }

  void eliminate(bool with_sides) {
    copy_in(0, 1, n_, [&](i64 item) { return job_.lower[job_.index_of(job_.system_of(item))].column(0); });
    copy_in(1, 0, n_, [&](i64 item) { return job_.diagonal[job_.index_of(job_.system_of(item))].column(0); });
    copy_in(2, 0, n_ - 1, [&](i64 item) { return job_.upper[job_.index_of(job_.system_of(item))].column(0); });
    std::memset(rows_[n_ - 1].at[2], 0, sizeof(T) * lanes);
    if (with_sides) {
      copy_in(sides, 0, n_, [&](i64 item) { return job_.side_of(item); });
    }
    for (int i = 0; i < n_ && !with_sides; ++i) {
      std::memset(rows_[i].at[sides], 0, sizeof(T) * lanes);
    }

    Row waiting = rows_[0];
    for (int i = 1; i < n_; ++i) {
      advance(waiting, rows_[i]);
    }
    std::memcpy(rows_[0].at[0], waiting.at[1], sizeof(T) * lanes);
    std::memcpy(rows_[0].at[sides], waiting.at[sides], sizeof(T) * lanes);
    for (int i = n_; i > 0; --i) {
      note(rows_[i == n_ ? 0 : i].at[0], [&](T pivot, Word status) { return is_usable_pivot(pivot) ? status : i; });
    }
  }

  /// WaitingRow::advance, with no branch. The waiting rows' entries are where their diagonal and upper ones were.
  static void advance(Row& __restrict waiting, Row& __restrict row) {
    TESSEL_VECTOR_LOOP
    for (int s = 0; s < lanes; ++s) {
      const T old[3] = {waiting.at[1][s], waiting.at[2][s], waiting.at[sides][s]};
      const T next[4] = {row.at[0][s], row.at[1][s], row.at[2][s], row.at[sides][s]};
      const Word moved =
          static_cast<Word>(pivot_magnitude(next[0])) > static_cast<Word>(pivot_magnitude(old[0])) ? -1 : 0;
      const T pivot = row.at[0][s] = choose(moved, next[0], old[0]);
      const T l = row.at[multipliers][s] =
          choose(moved, old[0], next[0]) / choose(is_zero(pivot) ? -1 : 0, T{1}, pivot);
      const auto eliminate = [&](int j, T of_old) {
        const T u = row.at[j][s] = choose(moved, next[j], of_old);
        return minus_product(choose(moved, of_old, next[j]), l, u);
      };
      waiting.at[1][s] = eliminate(1, old[1]);
      waiting.at[2][s] = eliminate(2, T{});
      waiting.at[sides][s] = eliminate(sides, old[2]);
      row.moved[s] = moved & 1;
    }
  }

  static T choose(Word mask, T if_set, T if_clear) {
    return bit_cast<T>((bit_cast<Word>(if_set) & mask) | (bit_cast<Word>(if_clear) & ~mask));
  }

  void solve_backward() {
    T next[lanes];
    T after_next[lanes] = {};
    for (int s = 0; s < lanes; ++s) {
      next[s] = quotient(rows_[0].at[sides][s], rows_[0].at[0][s]);
    }
    for (int i = n_ - 1; i > 0; --i) {
      Row& row = rows_[i];
      TESSEL_VECTOR_LOOP
      for (int s = 0; s < lanes; ++s) {
        T x[3] = {T{}, next[s], after_next[s]};
        step_back({row.at[0][s], row.at[1][s], row.at[2][s], row.at[3][s]}, x);
        next[s] = x[1];
        row.at[sides][s] = after_next[s] = x[2];
      }
    }
    std::memcpy(rows_[0].at[sides], next, sizeof(next));
    const Word not_finite = n_ + 1;
    for (int i = 0; i < n_; ++i) {
      note(rows_[i].at[sides], [&](T x, Word status) { return status != 0 || all_finite(x) ? status : not_finite; });
    }
    copy_out(sides, 0, [&](i64 item) { return job_.side_of(item); });
  }

  template <class Next>
  void note(const T* __restrict values, const Next& next_status) {
    TESSEL_VECTOR_LOOP
    for (int s = 0; s < lanes; ++s) {
      status_[s] = next_status(values[s], status_[s]);
    }
  }

  const TridiagonalJob<T>& job_;
  i64 first_;
  int n_;
  Row* rows_;
  Word status_[lanes] = {};
};

}  // namespace tessel::detail::tridiagonal
