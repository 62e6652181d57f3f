// A CPU thread's exact sum: a buffer of terms in front of a superaccumulator.
#pragma once

#include <tessel/detail/reduce/superaccumulator.hpp>
#include <tessel/detail/reduce/tuning.hpp>

namespace tessel::detail::reduce {

struct TermBatch {
  static constexpr int capacity = tuning::cpu::batch_terms;

  alignas(64) double terms[capacity];
  u64 words[ExactSum<false>::words] = {};

  /// Adds the first `count` terms to the words, and spoils the buffer. Compiled in lib/src.
  void flush(int count);
};

}  // namespace tessel::detail::reduce
