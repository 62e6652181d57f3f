// A number from each of several systems, in SIMD vectors. It has the arithmetic of backend/scalars.hpp, with the same
// bits in each lane, so the eliminations that are written for one system serve for a pack of them.
#pragma once

#include <limits>
#include <tessel/detail/tridiagonal/job.hpp>



namespace tessel::detail::tridiagonal {

/// A cache line of real numbers. Two vectors keep a core busy while each waits for its division.
template <class Real>
struct Halves {
  static constexpr int lanes = 64 / sizeof(Real);
  static constexpr int half = lanes / 2;
  using Word = std::make_signed_t<BitsOf<Real>>;
  typedef Real Reals __attribute__((vector_size(32)));  // NOLINT(modernize-use-using): GCC would drop the attribute
  typedef Word Words __attribute__((vector_size(32)));  // NOLINT(modernize-use-using)
};

/// A bool for each lane, as its sign bit.
template <class Real>
struct Mask {
  typename Halves<Real>::Words low = {};
  typename Halves<Real>::Words high = {};

  friend Mask operator&&(const Mask& a, const Mask& b) { return {a.low & b.low, a.high & b.high}; }
  friend Mask operator||(const Mask& a, const Mask& b) { return {a.low | b.low, a.high | b.high}; }
  friend Mask operator!(const Mask& a) { return {~a.low, ~a.high}; }

  friend bool lane(const Mask& mask, int s) { return (s < half ? mask.low[s] : mask.high[s - half]) < 0; }
  friend void set_lane(Mask& mask, int s, bool value) { (s < half ? mask.low : mask.high)[s % half] = value ? -1 : 0; }
  friend bool all_lanes(const Mask& mask) {
    const auto both = mask.low & mask.high;
    u64 words[4];
    __builtin_memcpy(words, &both, sizeof(words));
    return (words[0] & words[1] & words[2] & words[3]) == ~u64{0};
  }

 private:
  static constexpr int half = Halves<Real>::half;
};

template <class T, bool = is_real<T>>
struct Pack {
  using value_type = T;
  using Reals = typename Halves<T>::Reals;
  using Words = typename Halves<T>::Words;

  Reals low;
  Reals high;

  static Pack of(T x) { return {x - Reals{}, x - Reals{}}; }
  friend T lane(const Pack& x, int s) { return reinterpret_cast<const T*>(&x)[s]; }
  friend void set_lane(Pack& x, int s, T value) { reinterpret_cast<T*>(&x)[s] = value; }

  friend Pack operator-(const Pack& x) { return {-x.low, -x.high}; }
  friend Mask<T> operator<(const Pack& a, const Pack& b) { return {a.low < b.low, a.high < b.high}; }
  friend Mask<T> operator<=(const Pack& a, const Pack& b) { return {a.low <= b.low, a.high <= b.high}; }
  friend Pack plus(const Pack& a, const Pack& b) { return {a.low + b.low, a.high + b.high}; }
  friend Pack scaled(const Pack& x, T factor) { return {x.low * factor, x.high * factor}; }
  friend Pack quotient(const Pack& a, const Pack& b) { return {a.low / b.low, a.high / b.high}; }
  friend Pack either(const Mask<T>& first, const Pack& a, const Pack& b) {
    return {first.low < 0 ? a.low : b.low, first.high < 0 ? a.high : b.high};
  }

  friend Pack minus_product(const Pack& c, const Pack& l, const Pack& u) {
    Pack result;
    subtract_product(c.low, l.low, u.low, result.low);
    subtract_product(c.high, l.high, u.high, result.high);
    return result;
  }

  friend Pack sum_of_parts(const Pack& x) {
    constexpr auto rest = static_cast<typename Halves<T>::Word>(~FloatFormat<BitsOf<T>>::sign);
    return {reinterpret_cast<Reals>(reinterpret_cast<Words>(x.low) & rest),
            reinterpret_cast<Reals>(reinterpret_cast<Words>(x.high) & rest)};
  }
  friend Mask<T> is_zero(const Pack& x) { return {x.low == 0, x.high == 0}; }
  friend Mask<T> all_finite(const Pack& x) { return sum_of_parts(x) < of(infinite<T>()); }
  friend Mask<T> is_usable_pivot(const Pack& x) { return !is_zero(x) && all_finite(x); }
  friend Mask<T> outweighs(const Pack& a, const Pack& b) {
    return !(sum_of_parts(a) <= sum_of_parts(b)) && sum_of_parts(b) <= of(infinite<T>());
  }
  friend Pack multiplier(const Pack& entry, const Pack& pivot) {
    return quotient(entry, either(is_zero(pivot), of(1), pivot));
  }

 private:
  static void subtract_product(const Reals& c, const Reals& l, const Reals& u, Reals& result) {
    Reals made = {};
    for (int s = 0; s < Halves<T>::half; ++s) {
      made[s] = fused(-l[s], u[s], c[s]);
    }
    result = made;
  }
};

/// At the ends of the range, where complex arithmetic has rules of its own, the lanes take them one by one.
template <class T>
struct Pack<T, false> {
  using Real = RealOf<T>;
  using Reals = Pack<Real>;
  using value_type = Real;

  Reals re;
  Reals im;

  friend T lane(const Pack& x, int s) { return {lane(x.re, s), lane(x.im, s)}; }
  friend void set_lane(Pack& x, int s, const T& value) {
    set_lane(x.re, s, value.real());
    set_lane(x.im, s, value.imag());
  }

  friend Pack plus(const Pack& a, const Pack& b) { return {plus(a.re, b.re), plus(a.im, b.im)}; }
  friend Pack scaled(const Pack& x, Real factor) { return {scaled(x.re, factor), scaled(x.im, factor)}; }
  friend Pack either(const Mask<Real>& first, const Pack& a, const Pack& b) {
    return {either(first, a.re, b.re), either(first, a.im, b.im)};
  }
  friend Pack minus_product(const Pack& c, const Pack& l, const Pack& u) {
    return {minus_product(minus_product(c.re, l.re, u.re), -l.im, u.im),
            minus_product(minus_product(c.im, l.re, u.im), l.im, u.re)};
  }

  friend Reals sum_of_parts(const Pack& x) { return plus(sum_of_parts(x.re), sum_of_parts(x.im)); }
  friend Mask<Real> is_zero(const Pack& x) { return is_zero(x.re) && is_zero(x.im); }
  friend Mask<Real> all_finite(const Pack& x) { return all_finite(x.re) && all_finite(x.im); }
  friend Mask<Real> is_usable_pivot(const Pack& x) { return !is_zero(x) && all_finite(x); }

  friend Mask<Real> outweighs(const Pack& a, const Pack& b) {
    const bool moderate = all_lanes(all_finite(plus(sum_of_parts(a), sum_of_parts(b))));
    return moderate ? sum_of_parts(b) < sum_of_parts(a) : outweighs_by_lanes(a, b);
  }

  /// Scaling would not change a dividend of zero, which is common.
  friend Pack quotient(const Pack& a, const Pack& b) {
    const Mask<Real> flat = sum_of_parts(b.im) <= sum_of_parts(b.re);
    const Reals major = either(flat, b.re, b.im);
    const Reals minor = either(flat, b.im, b.re);
    const Reals ratio = quotient(minor, major);
    const Reals divisor = minus_product(major, -minor, ratio);
    const Pack terms{minus_product(either(flat, a.re, a.im), -either(flat, a.im, a.re), ratio),
                     minus_product(either(flat, a.im, -a.re), either(flat, a.re, -a.im), ratio)};
    const Reals least = Reals::of(2 * std::numeric_limits<Real>::min());
    const bool moderate = all_lanes(all_finite(plus(sum_of_parts(terms), sum_of_parts(divisor))) &&
                                    least <= sum_of_parts(divisor) && (least <= sum_of_parts(terms) || is_zero(a)));
    return moderate ? Pack{quotient(terms.re, divisor), quotient(terms.im, divisor)} : quotient_by_lanes(a, b);
  }

  friend Pack multiplier(const Pack& entry, const Pack& pivot) {
    return either(is_zero(pivot), entry, quotient(entry, pivot));
  }

 private:
  // These take copies, so that the caller's packs can stay in registers.
  TESSEL_OUTLINED static Mask<Real> outweighs_by_lanes(Pack a, Pack b) {
    Mask<Real> result;
    for (int s = 0; s < Halves<Real>::lanes; ++s) {
      set_lane(result, s, outweighs(lane(a, s), lane(b, s)));
    }
    return result;
  }

  TESSEL_OUTLINED static Pack quotient_by_lanes(Pack a, Pack b) {
    for (int s = 0; s < Halves<Real>::lanes; ++s) {
      set_lane(a, s, quotient(lane(a, s), lane(b, s)));
    }
    return a;
  }
};

/// A plain number serves as a pack of one lane.
template <class Number>
inline constexpr int lanes_of = 1;
template <class T>
inline constexpr int lanes_of<Pack<T>> = Halves<RealOf<T>>::lanes;

template <class T>
T lane(const T& x, int /*s*/) {
  return x;
}

inline bool all_lanes(bool flag) { return flag; }

template <class T>
void set_lane(T& x, int /*s*/, const T& value) {
  x = value;
}

}  // namespace tessel::detail::tridiagonal
