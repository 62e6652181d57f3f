// An angle, less its nearest multiple of pi / 2. Results depend on the order of every step here for ever.
#pragma once

#include <tessel/detail/backend/arithmetic.hpp>
#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/core/real_format.hpp>

namespace tessel::detail::math {

/// The angle quarters * pi / 2 + head + tail, where |head| is at most pi / 4 and the tail lies in its last places.
template <class Real>
struct ReducedAngle {
  int quarters;
  Real head;
  Real tail;
};

/// The angle that is `distance`, which has 64 bits, from a whole number of quarters. unit(k) gives 2^k of twice the
/// distance's last place, with its sign.
template <class Real, class Unit>
TESSEL_FUNCTION ReducedAngle<Real> angle_of_distance(int quarters, u64 distance, const Unit& unit) {
  constexpr u64 quarter_of_pi = 0xC90FDAA22168C235;  // times 2^64
  const u64 radians = multiply_high(distance, quarter_of_pi);
  constexpr int spare_bits = 63 - RealFormat<Real>::fraction_bits;
  using Short = std::conditional_t<sizeof(Real) == 4, int, i64>;
  const auto head = static_cast<Real>(static_cast<Short>(radians >> spare_bits));
  const u64 spare = radians & ((u64{1} << spare_bits) - 1);
  const auto tail =
      sizeof(Real) == 4 ? static_cast<Real>(static_cast<i64>(spare)) : static_cast<Real>(static_cast<int>(spare));
  return {quarters, rounded_product(head, unit(spare_bits)), rounded_product(tail, unit(0))};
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
  return angle_of_distance<Real>(quarters, (upper << zeros | low << 2 >> 1 >> (63 - zeros)) ^ flip,
                                 [=](int k) { return negated_if(behind, power_of_two<Real>(k - 63 - zeros)); });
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

/// reduced_angle of a double that is not negative in a third of the steps, or x itself if that is at most 0.785. It is
/// for processors that have FMA. Returns false if the bits might differ, which below 2^17 is rare.
TESSEL_FUNCTION bool reduce_by_fma(double x, ReducedAngle<double>& angle) {
  using Number = Rounded<double>;
  constexpr double two_over_pi = 0x1.45f306dc9c883p-1;
  constexpr double to_whole = 0x1.8p52;
  const auto upper_word = [](double y) { return static_cast<u32>(bit_cast<u64>(y) >> 32); };
  // The distance in quarters is head + rest, to within 2^-104 of x.
  const Number product = Number(x) * two_over_pi;
  const Number whole = product + to_whole;
  const Number rough = product - (whole - to_whole);
  const Number error = fused(x, -0x1.6b01ec5417056p-55, fused(x, two_over_pi, -product.value));
  const Number head = rough + error;
  const Number rest = (rough - head) + error;

  const u32 upper = upper_word(head.value);
  const auto binade_times = [upper](int power, u32 fraction = 0) {
    return bit_cast<double>(u64{(upper & 0xfff00000) + (static_cast<u32>(power) << 20) + fraction} << 32);
  };
  // The 64 bits that are wanted, and 20 more. If the head is at least 2^-27 of x, those are off by less than `doubt`.
  const auto further = static_cast<int>(bit_cast<u64>((rest + binade_times(-31, 1 << 19)).value));
  const u64 distance = (bit_cast<u64>(head.value) << 11 | u64{1} << 63) + static_cast<u64>(i64{further >> 20});
  constexpr int doubt = 128;
  const u32 size = upper & 0x7fffffff;
  const bool certain = ((static_cast<u32>(further) + doubt) & (0x100000 - 2 * doubt)) != 0 &&
                       static_cast<i64>(distance) < 0 && size < upper_word(0.5) && size + (27 << 20) > upper_word(x);
  angle = angle_of_distance<double>(static_cast<int>(bit_cast<u64>(whole.value)), distance,
                                    [&](int k) { return binade_times(k - 62); });
  const bool is_small = bit_cast<u64>(x) <= bit_cast<u64>(0.785);
  angle = {is_small ? 0 : angle.quarters, is_small ? x : angle.head, is_small ? 0 : angle.tail};
  return certain || is_small;
}

}  // namespace tessel::detail::math
