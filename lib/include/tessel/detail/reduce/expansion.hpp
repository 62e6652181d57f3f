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

  /// It tests for an error after `Quick` parts, which is enough for most terms. One that is not finite, or that makes a
  /// part overflow, leaves an error that is not finite, and goes to memory whole.
  template <int Quick = 2>
  TESSEL_FUNCTION void add(double term) {
    double grown[size];
    double error = term;
    TESSEL_UNROLL
    for (int k = 0; k < Quick; ++k) {
      error = add_to(parts_[k], error, grown[k]);
    }
    if (magnitude_bits(error) == 0) {
      keep<Quick>(grown);
      return;
    }
    TESSEL_UNROLL
    for (int k = Quick; k < size; ++k) {
      error = add_to(parts_[k], error, grown[k]);
    }
    const bool is_held = is_finite(error);
    if (is_held) {
      keep<size>(grown);
    }
    if (magnitude_bits(error) != 0) {
      spill_term(words_, is_held ? error : term);
    }
  }

  /// Moves the parts to the superaccumulator.
  TESSEL_FUNCTION void finish() const {
    TESSEL_UNROLL
    for (const double part : parts_) {
      if (magnitude_bits(part) != 0) {
        spill_term(words_, part);
      }
    }
  }

 private:
  static constexpr int size = 4;

  /// Knuth's TwoSum. Returns the rounding error.
  TESSEL_FUNCTION static double add_to(Rounded<double> part, Rounded<double> term, double& sum) {
    const Rounded<double> rounded = part + term;
    const Rounded<double> taken = rounded - part;
    sum = rounded.value;
    return ((part - (rounded - taken)) + (term - taken)).value;
  }

  template <int Count>
  TESSEL_FUNCTION void keep(const double (&grown)[size]) {
    TESSEL_UNROLL
    for (int k = 0; k < Count; ++k) {
      parts_[k] = grown[k];
    }
  }

  double parts_[size] = {};
  u64* words_ = nullptr;
};

}  // namespace tessel::detail::reduce
