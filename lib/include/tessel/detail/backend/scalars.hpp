// The arithmetic of the linear solvers, for real and complex numbers. It fixes the complex product and quotient, which
// compilers and libraries round in different ways. A complex type is one with real(), imag() and a constructor from
// both.
#pragma once

#include <tessel/detail/backend/arithmetic.hpp>
#include <tessel/detail/core/real_format.hpp>

namespace tessel::detail {

template <class T, class = void>
struct Parts {
  using Real = T;
};
template <class T>
struct Parts<T, std::void_t<typename T::value_type>> {
  using Real = typename T::value_type;
};
template <class T>
using RealOf = typename Parts<T>::Real;

template <class T>
TESSEL_FUNCTION T nan_of() {
  const auto part = not_a_number<RealOf<T>>();
  if constexpr (is_real<T>) {
    return part;
  } else {
    return T(part, part);
  }
}

template <class T>
TESSEL_FUNCTION bool is_zero(const T& x) {
  if constexpr (is_real<T>) {
    return magnitude_bits(x) == 0;
  } else {
    return is_zero(x.real()) && is_zero(x.imag());
  }
}

template <class T>
TESSEL_FUNCTION bool all_finite(const T& x) {
  if constexpr (is_real<T>) {
    return is_finite(x);
  } else {
    return is_finite(x.real()) && is_finite(x.imag());
  }
}

/// A user's number, with which a product that made it cannot be fused into a sum.
template <class T>
TESSEL_FUNCTION T detached(const T& x) {
  if constexpr (std::is_integral_v<T>) {
    return x;
  } else if constexpr (is_real<T>) {
    return opaque(x);
  } else {
    return T(opaque(x.real()), opaque(x.imag()));
  }
}

template <class T>
TESSEL_FUNCTION T plus(const T& a, const T& b) {
  if constexpr (is_real<T>) {
    return rounded_sum(a, b);
  } else {
    return T(rounded_sum(a.real(), b.real()), rounded_sum(a.imag(), b.imag()));
  }
}

template <class T>
TESSEL_FUNCTION T scaled(const T& x, RealOf<T> factor) {
  if constexpr (is_real<T>) {
    return rounded_product(x, factor);
  } else {
    return T(rounded_product(x.real(), factor), rounded_product(x.imag(), factor));
  }
}

/// |re| + |im|
template <class T>
TESSEL_FUNCTION RealOf<T> sum_of_parts(const T& x) {
  if constexpr (is_real<T>) {
    return bit_cast<T>(magnitude_bits(x));
  } else {
    return rounded_sum(sum_of_parts(x.real()), sum_of_parts(x.imag()));
  }
}

/// The magnitude_bits of the larger of |re| and |im|.
template <class T>
TESSEL_FUNCTION BitsOf<RealOf<T>> largest_part_bits(const T& x) {
  if constexpr (is_real<T>) {
    return magnitude_bits(x);
  } else {
    return max(magnitude_bits(x.real()), magnitude_bits(x.imag()));
  }
}

/// c - l u. Each part of a complex result takes the term with l's real part first.
template <class T>
TESSEL_FUNCTION T minus_product(const T& c, const T& l, const T& u) {
  TESSEL_STRICT_MATH
  if constexpr (is_real<T>) {
    return fused(-l, u, c);
  } else {
    return T(fused(l.imag(), u.imag(), fused(-l.real(), u.real(), c.real())),
             fused(-l.imag(), u.real(), fused(-l.real(), u.imag(), c.imag())));
  }
}

/// What Smith's rule makes of a / b: (re + i im) / divisor.
template <class Real>
struct SmithTerms {
  Real re;
  Real im;
  Real divisor;

  /// `ratio` is b's smaller part over its larger one, which is the real one if b is `flat`.
  template <class T>
  TESSEL_FUNCTION static SmithTerms of(const T& a, const T& b, bool flat, Real ratio) {
    TESSEL_STRICT_MATH
    return {flat ? fused(a.imag(), ratio, a.real()) : fused(a.real(), ratio, a.imag()),
            flat ? fused(-a.real(), ratio, a.imag()) : fused(a.imag(), ratio, -a.real()),
            fused(flat ? b.imag() : b.real(), ratio, flat ? b.real() : b.imag())};
  }

  /// A power of two by which a and b are to be scaled, if a term has overflowed, or has lost digits to underflow that
  /// the quotient would keep. Otherwise 0.
  TESSEL_FUNCTION Real rescaling() const {
    using Bits = BitsOf<Real>;
    const Bits dividend = max(magnitude_bits(re), magnitude_bits(im));
    const Bits most = max(dividend, magnitude_bits(divisor));
    const bool underflowed =
        min(dividend, magnitude_bits(divisor)) < RealFormat<Real>::implied_bit && most < magnitude_bits(Real{4});
    return most >= FloatFormat<Bits>::infinity ? Real{0.5} : underflowed ? Real{0x1p64} : Real{0};
  }
};

/// a / b. Complex numbers follow Smith's rule, which forms no square that could overflow or vanish. At the very ends of
/// the range, where its sums still could, both are scaled first.
template <class T>
TESSEL_FUNCTION T quotient(const T& a, const T& b) {
  TESSEL_STRICT_MATH
  if constexpr (is_real<T>) {
    return rounded_quotient(a, b);
  } else {
    using Terms = SmithTerms<RealOf<T>>;
    const bool flat = magnitude_bits(b.real()) >= magnitude_bits(b.imag());
    const auto ratio = rounded_quotient(flat ? b.imag() : b.real(), flat ? b.real() : b.imag());
    Terms terms = Terms::of(a, b, flat, ratio);
    if (const auto factor = terms.rescaling(); !is_zero(factor)) {
      terms = Terms::of(scaled(a, factor), scaled(b, factor), flat, ratio);
    }
    return T(rounded_quotient(terms.re, terms.divisor), rounded_quotient(terms.im, terms.divisor));
  }
}

template <class T>
TESSEL_FUNCTION T conjugate(const T& x) {
  if constexpr (is_real<T>) {
    return x;
  } else {
    return T(x.real(), -x.imag());
  }
}

/// |x| in double precision. No square is formed that could overflow or vanish.
template <class T>
TESSEL_FUNCTION double modulus(const T& x) {
  if constexpr (is_real<T>) {
    return std::fabs(x);
  } else {
    const u64 re = magnitude_bits<double>(x.real());
    const u64 im = magnitude_bits<double>(x.imag());
    const auto major = bit_cast<double>(max(re, im));
    if (min(re, im) == 0 || !is_finite(major)) {
      return major;
    }
    const Rounded<double> ratio = rounded_quotient(bit_cast<double>(min(re, im)), major);
    return rounded_product(major, rounded_root((ratio * ratio + 1.0).value));
  }
}

/// A pivot is the first entry for which this is largest. It grows with |re| + |im|, even where that sum overflows, and
/// its top bit is clear. All NaNs tie, because their payloads differ between devices.
template <class T>
TESSEL_FUNCTION BitsOf<RealOf<T>> pivot_magnitude(const T& x) {
  using Real = RealOf<T>;
  using Bits = BitsOf<Real>;
  if constexpr (is_real<T>) {
    return min<Bits>(magnitude_bits(x), FloatFormat<Bits>::infinity + 1);
  } else {
    const Bits sum = magnitude_bits(sum_of_parts(x));
    if (sum < FloatFormat<Bits>::infinity) {
      return sum;
    }
    constexpr Bits top = ~FloatFormat<Bits>::sign;
    const Bits half = magnitude_bits(sum_of_parts(scaled(x, Real{0.5})));
    // Adding the implied bit doubles a number, here into the exponent that the format keeps for infinity.
    return half > FloatFormat<Bits>::infinity    ? top
           : half == FloatFormat<Bits>::infinity ? top - 1
                                                 : min<Bits>(half + RealFormat<Real>::implied_bit, top - 2);
  }
}

/// The first 32 bits of pivot_magnitude, except that a real NaN ties with infinity.
template <class T>
TESSEL_FUNCTION u32 leading_pivot_bits(const T& x) {
  constexpr int shift = 8 * sizeof(RealOf<T>) - 32;
  if constexpr (is_real<T>) {
    return min(static_cast<u32>(magnitude_bits(x) >> shift),
               static_cast<u32>(FloatFormat<BitsOf<T>>::infinity >> shift));
  } else {
    return static_cast<u32>(pivot_magnitude(x) >> shift);
  }
}

/// The double that has this pivot_magnitude. That of NaN is the bits of a signalling one, so this gives a quiet one.
TESSEL_FUNCTION double from_pivot_magnitude(u64 bits) {
  return bits > FloatFormat<u64>::infinity ? not_a_number<double>() : bit_cast<double>(bits);
}

}  // namespace tessel::detail
