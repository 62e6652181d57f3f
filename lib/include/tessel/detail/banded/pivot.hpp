// lu::multiplier and lu::unknown_of, for the chains of dependent steps that decide a band's time on a GPU. A CPU's own
// division is the quicker.
#pragma once

#include <tessel/detail/backend/quick_divisor.hpp>
#include <tessel/detail/lu/job.hpp>

namespace tessel::detail::banded {

/// lu::status_after for step `place` - 1, in a form that needs no branch.
template <class T>
TESSEL_FUNCTION int first_failure(int status, int place, const T& pivot) {
  using Bits = BitsOf<RealOf<T>>;
  const bool usable = largest_part_bits(pivot) - 1 < Bits{FloatFormat<Bits>::infinity} - 1;
  return status | (usable ? 0 : place) * (status == 0 ? 1 : 0);
}

/// A quotient is never `proved` if the divisor is zero or not finite.
template <class T>
struct Prediction {
  T value;
  bool proved;
};

template <class T>
class Pivot {
 public:
  TESSEL_FUNCTION explicit Pivot(const T& value) : value_(value), divisor_(value) {}

  /// One that is not `wanted` may be wrong.
  TESSEL_FUNCTION T multiplier(const T& entry, bool wanted = true) const {
    if (!TESSEL_PTX_PASS) {
      return wanted ? lu::multiplier(entry, value_) : entry;
    }
    const Prediction<T> l = predict(entry);
    return l.proved || !wanted ? l.value : plain_multiplier(entry, value_);
  }

  TESSEL_FUNCTION T unknown(const T& side, bool wanted = true) const {
    if (!TESSEL_PTX_PASS) {
      return wanted ? lu::unknown_of(side, value_) : side;
    }
    const Prediction<T> x = predict(side);
    return x.proved || !wanted ? x.value : plain_unknown(side, value_);
  }

  TESSEL_FUNCTION Prediction<T> predict(const T& side) const {
    bool certain = !TESSEL_LOOSE_MATH;
    const T value = divisor_.divide(side, certain);
    return {value, certain};
  }

 private:
  TESSEL_OUTLINED static T plain_multiplier(T entry, T pivot) { return lu::multiplier(entry, pivot); }
  TESSEL_OUTLINED static T plain_unknown(T side, T pivot) { return lu::unknown_of(side, pivot); }

  T value_;
  QuickDivisor<T> divisor_;
};

}  // namespace tessel::detail::banded
