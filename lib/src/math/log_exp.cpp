// The logarithms and exponentials of detail/math/compiled.hpp.
#include <tessel/detail/math/log_exp.hpp>

#ifdef TESSEL_HAS_VECTOR_VARIANTS

#include "math/variants.hpp"

namespace tessel::detail::math {
namespace {

template <int Bytes>
struct Vectors {
  template <class Real>
  struct Number {
    static constexpr int lanes = Bytes / sizeof(Real);
    // NOLINTBEGIN(modernize-use-using): GCC drops the attribute from a dependent alias
    typedef Real Reals __attribute__((vector_size(Bytes)));
    typedef BitsOf<Real> Words __attribute__((vector_size(Bytes)));
    typedef int Ints __attribute__((vector_size(lanes * sizeof(int))));
    // NOLINTEND(modernize-use-using)
    Reals value;

    // NOLINTNEXTLINE(google-explicit-constructor,hicpp-explicit-conversions): formulas mix these with constants
    Number(Real x) : value(x - Reals{}) {}
    static Number of(const Reals& x) {
      Number number(0);
      number.value = x;
      return number;
    }

    friend Number operator+(const Number& a, const Number& b) { return of(a.value + b.value); }
    friend Number operator-(const Number& a, const Number& b) { return of(a.value - b.value); }
    friend Number operator*(const Number& a, const Number& b) { return of(a.value * b.value); }
    friend Number exact_product_plus(const Number& a, Real b, const Number& c) { return a * b + c; }

    static bool any_top_bit(const Words& words) {
      u64 parts[Bytes / sizeof(u64)];
      __builtin_memcpy(parts, &words, Bytes);
      u64 any = 0;
      for (const u64 part : parts) {
        any |= part;
      }
      return (any & (sizeof(Real) == 4 ? 0x8000000080000000 : 0x8000000000000000)) != 0;
    }
  };
};

template <class Real, class Reals>
bool take_log(Reals& x) {
  using Number = typename Vectors<sizeof(Reals)>::template Number<Real>;
  using Words = typename Number::Words;
  using Format = RealFormat<Real>;
  const auto bits = Words(x);
  if (Number::any_top_bit((bits - Format::implied_bit) | (bits + Format::implied_bit))) {
    return false;
  }
  const auto root_of_half = bit_cast<BitsOf<Real>>(LogOfTwo<Real>::root_of_half);
  const Words shifted = bits + (bit_cast<BitsOf<Real>>(Real{1}) - root_of_half);
  constexpr auto integers = static_cast<Real>(Format::implied_bit);  // from here on, the last bit is a unit
  const Number k = Number::of(Reals(shifted >> Format::fraction_bits | bit_cast<BitsOf<Real>>(integers))) -
                   (integers + Format::bias);
  const Number f = Number::of(Reals((shifted & (Format::implied_bit - 1)) + root_of_half)) - 1;
  x = reduced_log(k, f, Number::of(f.value / (2 + f).value)).value;
  return true;
}

template <class Real, class Reals>
bool take_exp(Reals& x) {
  using Number = typename Vectors<sizeof(Reals)>::template Number<Real>;
  using Words = typename Number::Words;
  using Format = RealFormat<Real>;
  constexpr auto sign = FloatFormat<BitsOf<Real>>::sign;
  if (Number::any_top_bit(magnitude_bits(Real{normal_exp_limit<Real>}) - 1 - (Words(x) & ~sign))) {
    return false;
  }
  const Reals turns = x * LogOfTwo<Real>::reciprocal + Reals((Words(x) & sign) | bit_cast<BitsOf<Real>>(Real{0.5}));
  const Reals k = __builtin_convertvector(__builtin_convertvector(turns, typename Number::Ints), Reals);
  const auto power = Reals(Words(k + static_cast<Real>(Format::implied_bit + Format::bias)) << Format::fraction_bits);
  x = reduced_exp(Number::of(x), Number::of(k)).value * power;
  return true;
}

template <class Real>
struct Log {
  static constexpr bool takes_two = false;
  static Real singly(Real x, Real /*y*/) { return portable_log(x); }
  template <class Reals>
  static bool in_lanes(Reals& x, const Reals& /*y*/) {
    return take_log<Real>(x);
  }
};

template <class Real>
struct Exp {
  static constexpr bool takes_two = false;
  static Real singly(Real x, Real /*y*/) { return portable_exp(x); }
  template <class Reals>
  static bool in_lanes(Reals& x, const Reals& /*y*/) {
    return take_exp<Real>(x);
  }
};

}  // namespace

TESSEL_OF_FLOATS(tessel_logf, v, Log<float>)
TESSEL_OF_DOUBLES(tessel_log, v, Log<double>)
TESSEL_OF_FLOATS(tessel_expf, v, Exp<float>)
TESSEL_OF_DOUBLES(tessel_exp, v, Exp<double>)

}  // namespace tessel::detail::math

#endif
