// The tree of every reduction but the exact sums: neighbours are joined in pairs, then the pairs in pairs, and so on.
// One that has no partner passes up as it is. So the first 2^k terms are a subtree, whoever computes it.
#pragma once

#include <tessel/detail/backend/intrinsics.hpp>
#include <utility>

namespace tessel::detail::reduce {

/// The tree of term(first) to term(first + N - 1).
TESSEL_MAY_CALL_HOST
template <int N, class Term, class Op>
__attribute__((always_inline)) TESSEL_FUNCTION auto fold_exactly(int first, const Term& term, const Op& op) {
  if constexpr (N == 1) {
    return term(first);
  } else {
    constexpr int half = 1 << (ceil_log2(N) - 1);
    const auto left = fold_exactly<half>(first, term, op);
    return op(left, fold_exactly<N - half>(first + half, term, op));
  }
}

/// The tree of those of the same terms that are below `end`, or the first if none is. N is a power of two.
TESSEL_MAY_CALL_HOST
template <int N, class Term, class Op>
TESSEL_FUNCTION auto fold_up_to(int first, int end, const Term& term, const Op& op) {
  if constexpr (N == 1) {
    return term(first);
  } else {
    const auto left = fold_up_to<N / 2>(first, end, term, op);
    return first + N / 2 < end ? op(left, fold_up_to<N / 2>(first + N / 2, end, term, op)) : left;
  }
}

/// Joins the values of the first `count` lanes in an aligned group of `width`. The first of them gets the result.
template <class Lanes, class T, class Op>
TESSEL_FUNCTION T fold_lanes(const Lanes& warp, int width, int count, T value, const Op& op) {
  const int after = min(count, width) - (warp.lane() & (width - 1));
  for (int distance = 1; distance < width; distance *= 2) {
    const T right = warp.shuffle(value, (warp.lane() + distance) & (warp.lanes() - 1));
    if (distance < after) {
      value = op(value, right);
    }
  }
  return value;
}

/// Joins subtrees of one size as they come, as a binary counter carries.
template <class T>
class PairwiseStack {
 public:
  TESSEL_FUNCTION PairwiseStack() {}  // NOLINT(modernize-use-equals-default): that would be deleted

  TESSEL_MAY_CALL_HOST
  template <class Op>
  TESSEL_FUNCTION void push(T subtree, const Op& op) {
    int level = 0;
    for (u64 carries = count_++; carries % 2 == 1; carries /= 2) {
      subtree = op(waiting_[level++], subtree);
    }
    __builtin_memcpy(static_cast<void*>(&waiting_[level]), &subtree, sizeof(T));
  }

  /// Calls visit(subtree) for those that wait, the latest first.
  template <class Visit>
  TESSEL_FUNCTION void each_waiting(const Visit& visit) const {
    for (u64 levels = count_; levels != 0; levels &= levels - 1) {
      visit(waiting_[trailing_zeros(levels)]);
    }
  }

  /// With the last subtree, which may be smaller.
  TESSEL_MAY_CALL_HOST
  template <class Op>
  TESSEL_FUNCTION T finish(T last, const Op& op) const {
    for (u64 levels = count_; levels != 0; levels &= levels - 1) {
      last = op(waiting_[trailing_zeros(levels)], last);
    }
    return last;
  }

 private:
  union {
    T waiting_[48];
  };
  u64 count_ = 0;
};

inline constexpr int leaf_terms = 16;

/// One jump chooses the tree, where a test of each bit of the count would often be mispredicted.
template <class Term, class Op, int... Less>
auto fold_leaf(int count, const Term& term, const Op& op, std::integer_sequence<int, Less...> /*n*/) {
  Blank<decltype(term(0))> total;
  static_cast<void>(((count == Less + 1 && (total.value = fold_exactly<Less + 1>(0, term, op), true)) || ...));
  return total.value;
}

/// The tree of one or more terms, by one CPU thread.
template <class Term, class Op>
auto fold_serially(i64 count, const Term& term, const Op& op) {
  PairwiseStack<decltype(term(0))> stack;
  i64 first = 0;
  const auto in_leaf = [&](int i) { return term(first + i); };
  for (; count - first > leaf_terms; first += leaf_terms) {
    stack.push(fold_exactly<leaf_terms>(0, in_leaf, op), op);
  }
  const auto last =
      fold_leaf(static_cast<int>(count - first), in_leaf, op, std::make_integer_sequence<int, leaf_terms>());
  return stack.finish(last, op);
}

}  // namespace tessel::detail::reduce
