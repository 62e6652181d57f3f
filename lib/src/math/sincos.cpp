// The sine and cosine of a float, for detail/math/compiled.hpp. The compiler makes vectors of the steps for a moderate
// angle.
#define TESSEL_VECTORISES_PRODUCTS  // no complex ones are here, which GCC 12 would fuse
#include <tessel/detail/math/sincos.hpp>

#ifdef TESSEL_HAS_VECTOR_VARIANTS

#include "math/variants.hpp"

namespace tessel::detail::math {
namespace {

/// A double's bits carry the floats.
struct SinCos {
  static constexpr bool takes_two = false;

  static u64 packed(const SineAndCosine<float>& both) {
    return u64{bit_cast<u32>(both.cos)} << 32 | bit_cast<u32>(both.sin);
  }
  static float angle_in(u64 word) { return bit_cast<float>(static_cast<u32>(word)); }

  static double singly(double x, double /*y*/) {
    return bit_cast<double>(packed(portable_sincos(angle_in(bit_cast<u64>(x)))));
  }

  template <class Reals>
  static bool in_lanes(Reals& x, const Reals& /*y*/) {
    constexpr int lanes = sizeof(Reals) / sizeof(double);
    u64 words[lanes];
    __builtin_memcpy(words, &x, sizeof x);
    u32 odd = 0;
#pragma GCC unroll 1
    for (int lane = 0; lane < lanes; ++lane) {
      const u32 bits = magnitude_bits(angle_in(words[lane]));
      odd |= is_moderate_angle(bits) ? 0 : bits;  // the same steps suit zero
    }
    if (odd != 0) {
      return false;
    }
#pragma GCC unroll 1
    for (int lane = 0; lane < lanes; ++lane) {
      const float angle = angle_in(words[lane]);
      const auto both = sincos_of(reduced_moderate_angle(bit_cast<float>(magnitude_bits(angle))));
      words[lane] = packed({negated_if(has_minus_sign(angle), both.sin), both.cos});
    }
    __builtin_memcpy(&x, words, sizeof x);
    return true;
  }
};

}  // namespace

TESSEL_OF_DOUBLES(tessel_sincosf, v, SinCos)

}  // namespace tessel::detail::math

#endif
