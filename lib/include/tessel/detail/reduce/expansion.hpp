// A thread's exact sum in four registers: a floating-point expansion in front of a superaccumulator, as in ExBLAS
// (Collange, Defour, Graillat and Iakymchuk, 2015). Each addition passes its rounding error on to the next part, and
// only what none can hold goes to memory.
#pragma once

#include <tessel/detail/backend/arithmetic.hpp>
#include <tessel/detail/reduce/superaccumulator.hpp>

namespace tessel::detail::reduce {

TESSEL_OUTLINED void spill_term(u64* words, double term) { ExactSum<true>(words).add(term); }

class Expansion {
 public:
  /// `words` are those of an ExactSum, which other threads may share.
  TESSEL_FUNCTION void start(u64* words) { words_ = words; }

  TESSEL_FUNCTION void add(double term) {
    if (magnitude_bits(term) < least_huge) {
      term = add_to(parts_[1], add_to(parts_[0], term));
      if (term == 0) {
        return;
      }
      term = add_to(parts_[3], add_to(parts_[2], term));
      if (term == 0) {
        return;
      }
    }
    spill_term(words_, term);
  }

  /// Moves the parts to the superaccumulator.
  TESSEL_FUNCTION void finish() const {
    TESSEL_UNROLL
    for (const double part : parts_) {
      if (part != 0) {
        spill_term(words_, part);
      }
    }
  }

 private:
  /// The bits of 2^960. No count of smaller terms makes a part overflow.
  static constexpr u64 least_huge = u64{1023 + 960} << 52;

  /// Knuth's TwoSum. Returns the rounding error.
  TESSEL_FUNCTION static double add_to(double& part, Rounded<double> term) {
    const Rounded<double> before = part;
    const Rounded<double> sum = before + term;
    const Rounded<double> taken = sum - before;
    part = sum.value;
    return ((before - (sum - taken)) + (term - taken)).value;
  }

  double parts_[4] = {};
  u64* words_ = nullptr;
};

}  // namespace tessel::detail::reduce
