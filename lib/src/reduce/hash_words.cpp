// Hashes contiguous words in vectors.
#include <tessel/detail/reduce/hash.hpp>

#include "backend/fma_target.hpp"

namespace tessel::detail::reduce {

template <class Word>
u64 cpu_hash_words(u64 salt, const Word* words, i64 begin, i64 end) {
  u64 total = 0;
  simd::with_widest_vectors([=, &total] {
    const u64 step = salt_at(0, 1);
    u64 salted = salt_at(salt, begin);
    u64 sum = 0;
    for (i64 i = begin; i < end; ++i, salted += step) {
      sum += hash_word(salted, 0, words[i]);
    }
    total = sum;
  });
  return total;
}

template u64 cpu_hash_words(u64, const u32*, i64, i64);
template u64 cpu_hash_words(u64, const u64*, i64, i64);

}  // namespace tessel::detail::reduce
