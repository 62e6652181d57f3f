// The definition of a scan's result, which every backend shares.
//
// Terms lie in runs of 16, runs in blocks of 16, and blocks in tiles. Each level is joined from left to right, and a
// result is  tiles_before + (blocks_before + (runs_before + terms_so_far)),  less the parts that are empty. The
// identity starts the first. So the last result of a run, block or tile is the prefix of the next, and sums never
// descend.
#pragma once

#include <tessel/detail/backend/report_fault.hpp>
#include <tessel/detail/core/strided.hpp>
#include <tessel/detail/team/plus.hpp>

namespace tessel::detail::scan {

/// These three fix the bits of a result, so they cannot be tuned.
inline constexpr int run_terms = 16;
inline constexpr int block_runs = 16;
template <class T>
inline constexpr int tile_blocks = 32 >> ceil_log2(ceil_div(sizeof(T), 4));

inline constexpr int block_terms = run_terms * block_runs;
template <class T>
inline constexpr int tile_terms = tile_blocks<T>* block_terms;

/// A sum of integers, whose order cannot show, and which is checked for overflow.
template <class T, class Op>
inline constexpr bool is_counting = std::is_integral_v<T>&& std::is_same_v<Op, Plus>;

template <class In, class T, class Op>
struct ScanJob {
  Strided<const In> in;
  Strided<T> out;
  /// Results. An exclusive scan reads one term fewer.
  i64 n;
  bool exclusive;
  T identity;
  Op op;
  FaultRecord* faults;

  TESSEL_FUNCTION i64 terms() const { return exclusive ? n - 1 : n; }

  /// Sets `overflow` if a sum's type does not hold the term.
  TESSEL_FUNCTION static T converted(const In& term, [[maybe_unused]] bool& overflow) {
    if constexpr (is_counting<T, Op> && !std::is_same_v<In, T>) {
      overflow = overflow || !Wide::of(term).fits(sizeof(T), std::is_signed_v<T>);
    }
    return static_cast<T>(term);
  }
};

/// Adds a term to a count, which may be an exclusive scan's, and returns that term's result. The top bit of `overflow`
/// is set if the sum wraps; the first that does so starts from a right value.
template <class T>
TESSEL_FUNCTION T count_on(T& sum, T term, bool exclusive, T& overflow) {
  const T before = sum;
  sum = Plus()(before, term);
  overflow |= std::is_signed_v<T> ? (before ^ sum) & (term ^ sum) : (before & term) | ((before | term) & ~sum);
  return exclusive ? before : sum;
}

template <class T>
TESSEL_FUNCTION bool has_overflowed(T overflow) {
  return static_cast<BitsOf<T>>(overflow) >> (8 * sizeof(T) - 1) != 0;
}

/// What comes before a run. The first block of a tile has no `blocks`, and the first run of a block no `runs`.
template <class T>
struct RunPrefix {
  T tiles;
  T blocks;
  T runs;
  bool has_blocks;
  bool has_runs;

  /// Calls store(i, result) for the run's first `count` terms, each after term(i), and returns their total.
  TESSEL_MAY_CALL_HOST
  template <class Term, class Store, class Op>
  TESSEL_FUNCTION T scan(int count, bool exclusive, const Term& term, const Store& store, const Op& op) const {
    T so_far = term(0);
    T previous = has_runs ? in_tile(runs, op) : has_blocks ? op(tiles, blocks) : tiles;
    TESSEL_UNROLL_BY(sizeof(T) <= 16 ? run_terms : 1)
    for (int i = 0; i < count; ++i) {
      if (i > 0) {
        so_far = op(so_far, term(i));
      }
      const T result = in_tile(has_runs ? op(runs, so_far) : so_far, op);
      store(i, exclusive ? previous : result);
      previous = result;
    }
    return so_far;
  }

 private:
  template <class Op>
  TESSEL_FUNCTION T in_tile(const T& in_block, const Op& op) const {
    return op(tiles, has_blocks ? op(blocks, in_block) : in_block);
  }
};

/// value(0) to value(count - 1), joined from left to right.
TESSEL_MAY_CALL_HOST
template <int Count, class Value, class Op>
TESSEL_FUNCTION auto fold_left(const Value& value, const Op& op) {
  auto total = value(0);
  TESSEL_UNROLL
  for (int i = 1; i < Count; ++i) {
    total = op(total, value(i));
  }
  return total;
}

}  // namespace tessel::detail::scan
