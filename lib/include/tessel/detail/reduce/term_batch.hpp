// A CPU thread's exact sum: a buffer of terms in front of a superaccumulator.
#pragma once

#include <tessel/detail/backend/cpu_teams.hpp>
#include <tessel/detail/reduce/superaccumulator.hpp>
#include <tessel/detail/reduce/tuning.hpp>
#include <tessel/detail/team/elements.hpp>

namespace tessel::detail::reduce {

struct TermBatch {
  static constexpr int capacity = tuning::cpu::batch_terms;
  static constexpr int no_guess = 1025;

  alignas(64) double terms[capacity];
  u64 words[ExactSum<false>::words] = {};
  /// The terms of the next batch are likely to be below 2^guess, and to take as many passes.
  int guess = no_guess;
  int guessed_passes = 1;

  /// Adds the first `count` terms to the words, and spoils the buffer. Compiled in lib/src.
  void flush(int count) noexcept;
  /// Unless told that this is cold, GCC keeps a caller's numbers in memory throughout.
  __attribute__((cold, noinline)) void flush_full() noexcept { flush(capacity); }

  /// Adds the words to an ExactSum that other threads share.
  void add_to(u64* shared_words) const {
    for (int word = 0; word < ExactSum<true>::words; ++word) {
      ExactSum<true>(shared_words).add_word(word, words[word]);
    }
  }
};

/// The terms of `sum`, or with `y` of `dot`, where they are real. Most that are contiguous need no buffer.
template <class Real>
struct RealTerms {
  static constexpr int sums = 1;
  const Real* x;
  const Real* y;
  Elements places;
  i64 n;

  /// Compiled in lib/src.
  void add_on_cpu(const Share& share, u64* words) const;
};

}  // namespace tessel::detail::reduce
