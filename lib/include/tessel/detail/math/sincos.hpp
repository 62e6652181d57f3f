// The portable sine and cosine. Results depend on the order of every step here for ever.
#pragma once

#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/math/series.hpp>

namespace tessel::detail::math {

template <class Real>
struct SineAndCosine {
  Real sin;
  Real cos;
};

/// (sin(r) - r) / r^3, in powers of r^2.
struct SineSeries {
  TESSEL_FUNCTION static constexpr double coefficient(int k) { return (k % 2 == 0 ? -1 : 1) / factorial(2 * k + 3); }
};

/// (cos(r) - 1 + r^2 / 2) / r^4, in powers of r^2.
struct CosineSeries {
  TESSEL_FUNCTION static constexpr double coefficient(int k) { return (k % 2 == 0 ? 1 : -1) / factorial(2 * k + 4); }
};

/// The angle quarters * pi / 2 + head + tail, where |head| is at most pi / 4 and the tail lies in its last places.
template <class Real>
struct ReducedAngle {
  int quarters;
  Real head;
  Real tail;
};

template <class Real>
TESSEL_FUNCTION SineAndCosine<Real> sincos_of(const ReducedAngle<Real>& angle) {
  constexpr int terms = sizeof(Real) == 4 ? 4 : 8;
  using Number = Rounded<Real>;
  const Number r = angle.head;
  const Number z = r * r;
  const Number rough_cos = exact_product_plus<Real>(z, -0.5, 1);
  const Number lost = exact_product_plus(z, -0.5, 1 - rough_cos);  // exact
  const Number sine_rest = z * r * sum_series<SineSeries, terms>(z);
  const Number cosine_rest = z * z * sum_series<CosineSeries, terms>(z);
  const Number sine = r + (sine_rest + angle.tail * rough_cos);
  const Number cosine = rough_cos + (lost + (cosine_rest - angle.tail * sine));

  // An odd quarter swaps the two. A mask does that, since a CPU would mispredict a branch.
  using Bits = BitsOf<Real>;
  const Bits swap =
      (bit_cast<Bits>(sine.value) ^ bit_cast<Bits>(cosine.value)) & (0 - static_cast<Bits>(angle.quarters & 1));
  return {negated_if((angle.quarters & 2) != 0, bit_cast<Real>(bit_cast<Bits>(sine.value) ^ swap)),
          negated_if(((angle.quarters + 1) & 2) != 0, bit_cast<Real>(bit_cast<Bits>(cosine.value) ^ swap))};
}

/// The angle that is (high, low) / 2^128 of a whole turn.
template <class Real>
TESSEL_FUNCTION ReducedAngle<Real> angle_of_turn(u64 high, u64 low) {
  auto top = static_cast<u32>(high >> 32);
  optimisation_barrier(top);  // or nvcc takes the next steps in 64 bits
  const auto quarters = static_cast<int>((top + (1U << 29)) >> 30);
  // The distance from that quarter, in units of 2^-128 quarters. A complement is near enough to a negation.
  const bool behind = static_cast<int>(top << 2) < 0;
  const auto flip = static_cast<u64>(i64{static_cast<int>(top << 2) >> 31});
  const u64 upper = high << 2 | low >> 62;
  const int zeros = leading_zeros((upper ^ flip) | 1);

  constexpr u64 quarter_of_pi = 0xC90FDAA22168C235;  // times 2^64
  const u64 radians = multiply_high((upper << zeros | low << 2 >> 1 >> (63 - zeros)) ^ flip, quarter_of_pi);
  constexpr int spare_bits = 63 - RealFormat<Real>::fraction_bits;
  using Short = std::conditional_t<sizeof(Real) == 4, int, i64>;
  const auto head = static_cast<Real>(static_cast<Short>(radians >> spare_bits));
  const u64 spare = radians & ((u64{1} << spare_bits) - 1);
  const auto tail =
      sizeof(Real) == 4 ? static_cast<Real>(static_cast<i64>(spare)) : static_cast<Real>(static_cast<int>(spare));
  return {quarters, rounded_product(head, negated_if(behind, power_of_two<Real>(spare_bits - 63 - zeros))),
          rounded_product(tail, negated_if(behind, power_of_two<Real>(-63 - zeros)))};
}

/// 64 bits of 2 / pi, from the one of weight 2^(63 - place) on.
TESSEL_FUNCTION u64 bits_of_two_over_pi(u32 place) {
  static constexpr u64 words[] = {0x0000000000000000, 0xA2F9836E4E441529, 0xFC2757D1F534DDC0, 0xDB6295993C439041,
                                  0xFE5163ABDEBBC561, 0xB7246E3A424DD2E0, 0x06492EEA09D1921C, 0xFE1DEB1CB129A73E,
                                  0xE88235F52EBB4484, 0xE99C7026B45F7E41, 0x3991D639835339F4, 0x9C845F8BBDF9283B,
                                  0x1FF897FFDE05980F, 0xEF2F118B5A0A6D1F, 0x6D367ECF27CB09B7, 0x4F463F669E5FEA2D,
                                  0x7527BAC7EBE5F17B, 0x3D0739F78A5292EA, 0x6BFB5FB11F8D5D08, 0x56033046FC7B6BAB};
  return words[place / 64] << place % 64 | words[place / 64 + 1] >> 1 >> (63 - place % 64);
}

struct Window {
  u64 high;
  u64 middle;
  u64 low;
};

TESSEL_FUNCTION Window window_at(u32 place) {
  return {bits_of_two_over_pi(place), bits_of_two_over_pi(place + 64), bits_of_two_over_pi(place + 128)};
}

/// For a finite x above 1/2, in integers (Payne and Hanek, 1983): x's significand times just those bits of 2 / pi that
/// do not make whole turns. No double is within 2^-62 quarters of a multiple of pi / 2, so 64 good bits remain.
template <class Real>
TESSEL_FUNCTION ReducedAngle<Real> reduced_angle(Real x) {
  using Format = RealFormat<Real>;
  const auto bits = bit_cast<BitsOf<Real>>(x);
  const u64 significand = (bits & (Format::implied_bit - 1)) | Format::implied_bit;
  const int place = static_cast<int>(bits >> Format::fraction_bits) - Format::bias - Format::fraction_bits + 62;
  // Told that the first words are wanted, a compiler loads none.
  const Window window = sizeof(Real) == 8 && place < 64 ? window_at(place & 63) : window_at(place);
  const u64 middle = window.middle;
  const u64 carried = multiply_high(significand, window.low);
  const u64 low = significand * middle + carried;
  const u64 high = significand * window.high + multiply_high(significand, middle) + (low < carried ? 1 : 0);
  return angle_of_turn<Real>(high, low);
}

/// Whether a float's magnitude suits reduced_moderate_angle. Just below pi / 4, reduced_angle's own errors decide a
/// head.
TESSEL_FUNCTION bool is_moderate_angle(u32 bits) {
  const auto is_between = [bits](float low, float high) {
    return bits - bit_cast<u32>(low) < bit_cast<u32>(high) - bit_cast<u32>(low);
  };
  return all_hold(is_between(0x1p-126F, 8192), !is_between(0.785F, 0.7854F));
}

/// reduced_angle in a third of the steps, or x itself if that is below 0.785. The tail may differ in its last place,
/// but for no float does the result: a test tries them all.
TESSEL_FUNCTION ReducedAngle<float> reduced_moderate_angle(float x) {
  using Number = Rounded<double>;
  constexpr double to_whole = 0x1.8p52;
  const Number wide = static_cast<double>(x);
  const Number rough = wide * 0x1.45f306dp-1;  // 2 / pi is in three parts, and the first two make exact products
  const Number whole = wide * 0x1.45f306dc9c883p-1 + to_whole;
  const Number fraction =
      exact_product_plus(wide, 0x1.93910540p-30, rough - (whole - to_whole)) + wide * 0x1.4fe13abe8fa9ap-59;
  const Number radians = fraction * 0x1.921fb54442d18p0;
  // The head is cut off towards zero, at the 24th bit of twice the fraction's binade.
  const u64 sign_and_exponent = bit_cast<u64>(fraction.value) & ~(RealFormat<double>::implied_bit - 1);
  const bool is_short = ((bit_cast<u64>(radians.value) ^ sign_and_exponent) >> 52) == 0;
  const Number head = bit_cast<double>(bit_cast<u64>(radians.value) & (~u64{0} << (is_short ? 30 : 29)));
  const u32 is_small = x <= 0.785F ? ~0U : 0;
  return {static_cast<int>(bit_cast<u64>(whole.value)),
          bit_cast<float>((bit_cast<u32>(static_cast<float>(head.value)) & ~is_small) | (bit_cast<u32>(x) & is_small)),
          bit_cast<float>(bit_cast<u32>(static_cast<float>((radians - head).value)) & ~is_small)};
}

template <class Real>
TESSEL_FUNCTION SineAndCosine<Real> portable_sincos(Real x) {
  const auto size = bit_cast<Real>(magnitude_bits(x));
  const auto with_sign = [x](const ReducedAngle<Real>& angle) -> SineAndCosine<Real> {
    const SineAndCosine<Real> result = sincos_of(angle);
    return {negated_if(has_minus_sign(x), result.sin), result.cos};
  };
  if constexpr (sizeof(Real) == 4) {
    if (__builtin_expect(is_moderate_angle(magnitude_bits(x)), 1)) {
      return with_sign(reduced_moderate_angle(size));
    }
  }
  if (!is_finite(x)) {
    return {not_a_number<Real>(), not_a_number<Real>()};
  }
  if (magnitude_bits(x) < RealFormat<Real>::implied_bit) {
    return {x, 1};  // the calling thread may flush a subnormal number to zero
  }
  return with_sign(size <= static_cast<Real>(0.785) ? ReducedAngle<Real>{0, size, 0} : reduced_angle(size));
}

}  // namespace tessel::detail::math
