// Integer helpers, and the bits of floating-point numbers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <tessel/detail/core/compiler.hpp>
#include <type_traits>

namespace tessel::detail {

using i64 = std::int64_t;
using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

/// The unsigned integer as wide as T.
template <class T>
using BitsOf =
    std::conditional_t<sizeof(T) == 1, u8,
                       std::conditional_t<sizeof(T) == 2, u16, std::conditional_t<sizeof(T) == 4, u32, u64>>>;

template <class T>
inline constexpr bool is_real = std::is_same_v<T, float> || std::is_same_v<T, double>;
template <class T>
inline constexpr bool is_integer = std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8;
template <class T>
inline constexpr bool is_number = is_real<T> || is_integer<T>;

/// The integer type of an enum; any other type as it is.
template <class T>
using NumberOf = typename std::conditional_t<std::is_enum_v<T>, std::underlying_type<T>, std::enable_if<true, T>>::type;

/// One name for each representation, so that `long` and `long long`, say, share their kernels.
template <class T>
using Canonical = std::conditional_t<is_real<T>, T,
                                     std::conditional_t<std::is_signed_v<T>, std::make_signed_t<BitsOf<T>>, BitsOf<T>>>;

template <class To, class From>
TESSEL_FUNCTION To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
#if defined(__NO_SIGNED_ZEROS__) && TESSEL_HOST_PASS
  if constexpr (is_real<To> && is_integer<From>) {
    From hidden = from;  // or GCC, which may know the bits on each of two paths, takes 0 and -0 for one number
    asm("" : "+r"(hidden));
    __builtin_memcpy(&to, &hidden, sizeof(To));
    return to;
  }
#endif
  if constexpr (std::is_arithmetic_v<From>) {
    const From loaded = from;  // or nvcc reads memory a byte at a time
    __builtin_memcpy(&to, &loaded, sizeof(To));
  } else {
    __builtin_memcpy(&to, &from, sizeof(To));
  }
  return to;
}

/// With &&, a GPU would branch.
template <class... Flags>
TESSEL_FUNCTION bool all_hold(Flags... flags) {
  return (... & static_cast<int>(flags)) != 0;
}

/// Room for a trivially copyable T, which need have no default constructor. It starts as zeros: a register that is set
/// on some paths only would otherwise stay in use all around the enclosing loop.
template <class T>
union Blank {
  T value;

  TESSEL_FUNCTION Blank() { __builtin_memset(static_cast<void*>(this), 0, sizeof(T)); }
};

template <class T>
TESSEL_FUNCTION constexpr T min(T a, T b) {
  return b < a ? b : a;
}

template <class T>
TESSEL_FUNCTION constexpr T max(T a, T b) {
  return a < b ? b : a;
}

/// For a >= 0 and b > 0; does not overflow.
TESSEL_FUNCTION constexpr i64 ceil_div(i64 a, i64 b) { return a == 0 ? 0 : (a - 1) / b + 1; }

template <class T>
TESSEL_FUNCTION void swap_values(T& a, T& b) {
  const T kept = a;
  a = b;
  b = kept;
}

/// The least d for which 2^d >= n.
TESSEL_FUNCTION constexpr int ceil_log2(i64 n) {
  int d = 0;
  while ((i64{1} << d) < n) {
    ++d;
  }
  return d;
}

/// The IEEE 754 format whose width is that of Bits.
template <class Bits>
struct FloatFormat {
  static constexpr Bits sign = Bits{1} << (8 * sizeof(Bits) - 1);
  static constexpr Bits infinity = static_cast<Bits>(sizeof(Bits) == 4 ? 0x7f800000 : 0x7ff0000000000000);
};

/// An integer that grows with |x|. NaNs are above infinity.
template <class Real>
TESSEL_FUNCTION BitsOf<Real> magnitude_bits(Real x) {
  if constexpr (assumes_finite_numbers) {
    x = opaque(x);  // or Clang sees a test for NaN in the bits too, and drops it
  }
  return bit_cast<BitsOf<Real>>(x) & ~FloatFormat<BitsOf<Real>>::sign;
}

template <class Real>
TESSEL_FUNCTION bool has_minus_sign(Real x) {
  return bit_cast<BitsOf<Real>>(x) >= FloatFormat<BitsOf<Real>>::sign;
}

// These read the bits, because a compiler told that all numbers are finite drops `x != x`.
template <class T>
TESSEL_FUNCTION bool is_nan([[maybe_unused]] T x) {
  if constexpr (is_real<T>) {
    return magnitude_bits(x) > FloatFormat<BitsOf<T>>::infinity;
  } else {
    return false;
  }
}

template <class T>
TESSEL_FUNCTION bool is_subnormal([[maybe_unused]] T x) {
  if constexpr (is_real<T>) {
    return magnitude_bits(x) - 1 < (BitsOf<T>{1} << (sizeof(T) == 4 ? 23 : 52)) - 1;
  } else {
    return false;
  }
}

template <class Real>
TESSEL_FUNCTION bool is_finite(Real x) {
  return magnitude_bits(x) < FloatFormat<BitsOf<Real>>::infinity;
}

}  // namespace tessel::detail
