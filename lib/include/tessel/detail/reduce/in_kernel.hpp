// Sums and scans by a team of a user's kernel, in the tree of pairwise.hpp, so that the team's shape cannot show.
//
// For a sum, each warp takes a subtree. The scan is Sklansky's (1960): at level k, an element whose index has bit k set
// adds the last of the block before it, which makes each result the tree of the terms up to it.
#pragma once

#include <tessel/detail/backend/report_fault.hpp>
#include <tessel/detail/backend/users_warps.hpp>
#include <tessel/detail/core/kernel_scope.hpp>
#include <tessel/detail/core/views.hpp>
#include <tessel/detail/reduce/pairwise.hpp>
#include <tessel/detail/reduce/tuning.hpp>
#include <tessel/detail/team/plus.hpp>

namespace tessel::detail::reduce {

template <class Term>
using TermOf = std::decay_t<std::invoke_result_t<const Term&, i64>>;

/// A user's term, as a T. If it is for the host alone, it runs only there.
template <class T, class Term>
struct UsersTerm {
  const Term& term;

  TESSEL_MAY_CALL_HOST
  TESSEL_FUNCTION T operator()(i64 i) const { return detached(static_cast<T>(term(i))); }
};

TESSEL_FUNCTION int log2_above(i64 n) { return n <= 1 ? 0 : 64 - leading_zeros(n - 1); }

/// The tree of `count` terms from `first` on, for the warp's first lane. A lane takes up to `Items` neighbours at a
/// time.
template <int Items, class T, class Warps, class Term>
TESSEL_FUNCTION T warp_sum(const Warps& team, i64 first, i64 count, int items, const Term& term) {
  const int row_terms = team.lanes() * items;
  PairwiseStack<T> stack;
  for (;; first += row_terms, count -= row_terms) {
    const int own = team.lane() * items;
    const int left = static_cast<int>(min<i64>(count, row_terms));
    const int end = min(left - own, items);
    T sum{};
    if (end == Items) {
      sum = fold_exactly<Items>(
          0, [&](int item) { return term(first + own + item); }, Plus());
    } else if (end > 0 && Items > tuning::lane_items) {  // a CPU, on which a branch saves work
      sum = fold_up_to<Items>(
          0, end, [&](int item) { return term(first + own + item); }, Plus());
    } else if (end > 0) {
      T terms[Items] = {};
      TESSEL_UNROLL
      for (int item = 0; item < Items - 1; ++item) {
        terms[item] = item < end ? term(first + own + item) : T{};
      }
      sum = fold_exactly<Items>(
          0, [&](int item) { return terms[item]; }, Plus());
    }
    sum = fold_lanes(team, team.lanes(), team.lanes(), sum, Plus());
    if (count <= row_terms) {
      return stack.finish(sum, Plus());
    }
    stack.push(sum, Plus());
  }
}

/// Zeros stand for the terms past the end. They could change only the sign of a zero, which the identity does anyway.
template <class Member, class Term>
TESSEL_FUNCTION TermOf<Term> team_sum(const Member& member, i64 n, const Term& term) {
  using T = TermOf<Term>;
  static_assert(is_scalar<T> || is_integer<T>,
                "tessel::team::sum: a term must be an integer, float, double or Kokkos::complex");
  return with_subnormals([&] {
    using Warps = UsersWarps<Member>;
    const Warps team{member};
    constexpr int most_items = max(+Warps::items, +tuning::lane_items);
    if constexpr (!Warps::gpu) {
      if (team.warps() == 1 && n > 0) {  // it has nothing to share out
        return Plus()(T{}, warp_sum<most_items, T>(team, 0, n, most_items, UsersTerm<T, Term>{term}));
      }
    }
    const int shift = max(log2_above(n) - log2_above(team.warps() + 1) + 1, log2_above(team.lanes()));
    const int items = static_cast<int>(min<i64>(most_items, i64{1} << (shift - log2_above(team.lanes()))));
    const i64 first = i64{team.warp()} << shift;
    T own{};
    if (first < n) {
      own = warp_sum<most_items, T>(team, first, min(n - first, i64{1} << shift), items, UsersTerm<T, Term>{term});
    }
    const int working = n > 0 ? static_cast<int>((n - 1) >> shift) + 1 : 1;
    return Plus()(T{}, team.share(own, [&](const auto& of) { return fold_up_to<most_warps>(0, working, of, Plus()); }));
  });
}

template <int N, class T>
__attribute__((always_inline)) TESSEL_FUNCTION void scan_in_registers(T* sums) {
  if constexpr (N > 1) {
    scan_in_registers<N / 2>(sums);
    scan_in_registers<N / 2>(sums + N / 2);
    for (int i = N / 2; i < N; ++i) {
      sums[i] = Plus()(sums[N / 2 - 1], sums[i]);
    }
  }
}

/// Calls visit(item) for a lane's items, of which there are `left` or all. All of them make a loop of known length.
template <int Items, class Visit>
TESSEL_FUNCTION void for_items(i64 left, const Visit& visit) {
  for (int item = 0; left >= Items && item < Items; ++item) {
    visit(item);
  }
  for (int item = 0; Items > 1 && left < Items && item < left; ++item) {
    visit(item);
  }
}

/// The scan of a lane's items, of which there are `left` or all. The identity goes before the first, which is enough to
/// give any zero among the results its sign.
template <int Items, class T, class Term>
TESSEL_FUNCTION void scan_items(i64 first, i64 left, const Term& term, T (&sums)[Items]) {
  for_items<Items>(left, [&](int item) { sums[item] = term(first + item); });
  sums[0] = Plus()(T{}, sums[0]);
  scan_in_registers<Items>(sums);
}

/// One CPU thread needs one pass: it keeps the totals that each level would read.
template <int Items, class T, class Term>
TESSEL_FUNCTION void scan_alone(i64 n, const Term& term, T* out) {
  PairwiseStack<T> stack;
  const auto scan_piece = [&](i64 first, i64 left) {
    T sums[Items] = {};
    scan_items(first, left, term, sums);
    const T total = sums[Items - 1];
    stack.each_waiting(
        [&](T before) { for_items<Items>(Items, [&](int item) { sums[item] = Plus()(before, sums[item]); }); });
    for_items<Items>(left, [&](int item) { out[first + item] = sums[item]; });
    stack.push(total, Plus());
  };
  i64 first = 0;
  for (; first + Items <= n; first += Items) {
    scan_piece(first, Items);
  }
  if (first < n) {
    scan_piece(first, n - first);
  }
}

/// Each warp scans pieces of as many elements as its lanes hold. Then each level joins blocks that are twice as long.
template <class Warps, class Term, class T>
TESSEL_FUNCTION void scan_by_levels(const Warps& team, i64 n, const Term& term, Strided<T> out) {
  constexpr int items = Warps::items;
  const i64 piece = team.lanes() * items;
  const i64 first_piece = team.warp() < team.warps() ? team.warp() * piece : n;
  const i64 step = team.warps() * piece;
  for (i64 first = first_piece; first < n; first += step) {
    const i64 own = first + team.lane() * items;
    T sums[items] = {};
    scan_items(own, n - own, term, sums);
    for (int half = 1; items == 1 && half < team.lanes(); half *= 2) {
      const T left = team.shuffle(sums[0], (team.lane() & ~half) | (half - 1));
      sums[0] = (team.lane() & half) != 0 ? Plus()(left, sums[0]) : sums[0];
    }
    for_items<items>(n - own, [&](int item) { out[own + item] = sums[item]; });
  }
  for (i64 half = piece; half < n; half *= 2) {
    team.barrier();  // the level below is complete
    for (i64 k = first_piece;; k += step) {
      const i64 right = (k & ~(half - 1)) * 2 + half;
      const i64 own = right + (k & (half - 1)) + team.lane() * items;
      if (own >= n) {
        break;
      }
      const T left = out[right - 1];
      for_items<items>(n - own, [&](int item) { out[own + item] = Plus()(left, out[own + item]); });
    }
  }
}

TESSEL_MAY_CALL_HOST
template <class Member, class Term, class Out>
TESSEL_FUNCTION ElementOf<Out> team_scan(const Member& member, i64 n, const Term& term, const Out& view) {
  using T = ElementOf<Out>;
  static_assert(
      is_output<Out, 1> && (is_scalar<T> || is_integer<T>),
      "tessel::team::inclusive_scan: out must be a writable rank-1 View of integers, real or complex numbers");
  if (n > static_cast<i64>(view.extent(0))) {
    fail_in_kernel("team::inclusive_scan", "out has fewer than n elements");
  }
  const Strided<T> out{view.data(), static_cast<i64>(view.stride(0))};
  return with_subnormals([&] {
    const UsersWarps<Member> team{member};
    const UsersTerm<T, Term> typed{term};
    constexpr int items = UsersWarps<Member>::items;
    if (items > 1 && team.warps() == 1 && out.stride == 1) {
      scan_alone<items>(n, typed, out.data);
    } else {
      scan_by_levels(team, n, typed, out);
    }
    team.barrier();  // the last level is complete
    const T total = n > 0 ? out[n - 1] : T{};
    team.barrier();  // all have the total before any may change it
    return total;
  });
}

}  // namespace tessel::detail::reduce
