// The functions of detail/math/compiled.hpp, and their variants under the names of x86-64's vector ABI. A vector with
// an argument that is not ordinary is taken lane by lane.
#include <tessel/detail/math/log_exp.hpp>

#ifdef TESSEL_HAS_VECTOR_VARIANTS

namespace tessel::detail::math {
namespace {

/// Vectors are passed by reference, so that no function's convention depends on the instruction set.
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

template <class Real>
[[gnu::noinline]] void take_singly(Real (*function)(Real), void* vector, int lanes) {
  for (int lane = 0; lane < lanes; ++lane) {
    static_cast<Real*>(vector)[lane] = function(static_cast<Real*>(vector)[lane]);
  }
}

/// These two return false, having done nothing, unless all lanes are ordinary.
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

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): types and names
#define TESSEL_VARIANT(name, function, Real, letter, lanes, sets)                                               \
  using name##_##letter##_vector = Real __attribute__((vector_size(lanes * sizeof(Real))));                     \
  __attribute__((target(sets), flatten))                                                                        \
  name##_##letter##_vector name##_##letter(name##_##letter##_vector) asm("_ZGV" #letter "N" #lanes "v_" #name); \
  __attribute__((target(sets))) name##_##letter##_vector name##_##letter(name##_##letter##_vector x) {          \
    if (take_##function<Real>(x)) {                                                                             \
      return x;                                                                                                 \
    }                                                                                                           \
    auto results = x;                                                                                           \
    take_singly<Real>(name, &results, lanes);                                                                   \
    return results;                                                                                             \
  }

#define TESSEL_WITH_VARIANTS(name, function, Real, narrow, wide, widest)                    \
  extern "C" [[gnu::flatten]] Real name(Real x) noexcept { return portable_##function(x); } \
  TESSEL_VARIANT(name, function, Real, b, narrow, "sse2")                                   \
  TESSEL_VARIANT(name, function, Real, c, wide, "avx")                                      \
  TESSEL_VARIANT(name, function, Real, d, wide, "avx2")                                     \
  TESSEL_VARIANT(name, function, Real, e, widest, "avx512f")
// NOLINTEND(bugprone-macro-parentheses)

TESSEL_WITH_VARIANTS(tessel_logf, log, float, 4, 8, 16)
TESSEL_WITH_VARIANTS(tessel_log, log, double, 2, 4, 8)
TESSEL_WITH_VARIANTS(tessel_expf, exp, float, 4, 8, 16)
TESSEL_WITH_VARIANTS(tessel_exp, exp, double, 2, 4, 8)

}  // namespace tessel::detail::math

#endif
