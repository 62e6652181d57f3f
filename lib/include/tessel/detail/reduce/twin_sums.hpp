// The sum of a few contiguous terms on a CPU, in the tree of pairwise.hpp. Loads and additions bound it, so the two
// halves of a full subtree go side by side in a vector.
#pragma once

#include <tessel/detail/reduce/pairwise.hpp>
#include <tessel/detail/team/plus.hpp>

namespace tessel::detail::reduce {

/// Fast-math would reorder the additions of vectors.
#if TESSEL_LOOSE_MATH || TESSEL_GPU_COMPILER

template <int N, class Real>
__attribute__((always_inline)) inline Real add_contiguous(const Real* terms) {
  return fold_exactly<N>(
      0, [terms](int i) { return terms[i]; }, Plus());
}

#else

template <int N, class Real>
__attribute__((always_inline)) inline Real add_contiguous(const Real* terms) {
  if constexpr (N < 4) {
    return fold_exactly<N>(
        0, [terms](int i) { return terms[i]; }, Plus());
  } else if constexpr ((N & (N - 1)) != 0) {
    constexpr int half = 1 << (ceil_log2(N) - 1);
    return add_contiguous<half>(terms) + add_contiguous<N - half>(terms + half);
  } else {
    // NOLINTNEXTLINE(modernize-use-using): an alias would drop the attribute of a dependent type
    typedef Real Twins __attribute__((vector_size(2 * sizeof(Real)), aligned(sizeof(Real))));
    const auto pairs = [terms](int i) {
      const Twins left = reinterpret_cast<const Twins*>(terms)[i];
      const Twins right = reinterpret_cast<const Twins*>(terms)[N / 4 + i];
      return Twins{left[0], right[0]} + Twins{left[1], right[1]};
    };
    const Twins halves = fold_exactly<N / 4>(0, pairs, [](Twins a, Twins b) { return a + b; });
    return halves[0] + halves[1];
  }
}

#endif

}  // namespace tessel::detail::reduce
