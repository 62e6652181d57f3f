// Rounds an exact sum into a histogram's output.
#pragma once

#include <tessel/detail/histogram/exact_table.hpp>
#include <tessel/detail/histogram/table.hpp>

namespace tessel::detail::histogram {

/// Rounds the sum with one more weight, which its limbs may not hold.
template <class Limbs>
TESSEL_OUTLINED void round_with(ExactSum<false, Limbs> sum, double weight, void* target, bool is_float) {
  if (sum.has_room_for(weight)) {
    sum.add(weight);
    sum.round_to(target, is_float);
  } else {
    u64 words[ExactTable::sum_words] = {};
    const ExactSum<false> whole(words);
    sum.add_to(whole);
    whole.add(weight);
    whole.round_to(target, is_float);
  }
}

/// If it is to `accumulate`, what the output holds first becomes one more weight of its sum.
struct RoundedOutput {
  Table table;
  bool accumulate = false;

  template <class Limbs>
  TESSEL_FUNCTION void store(i64 bin, const ExactSum<false, Limbs>& sum) const {
    const bool is_float = table.element_bytes == sizeof(float);
    void* const target = table.address(bin);
    if (accumulate) {
      round_with(sum, is_float ? *static_cast<float*>(target) : *static_cast<double*>(target), target, is_float);
    } else {
      sum.round_to(target, is_float);
    }
  }
};

}  // namespace tessel::detail::histogram
