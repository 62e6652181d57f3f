// A number from each of several systems, in SIMD vectors. It has the arithmetic of backend/scalars.hpp, with the same
// bits in each lane, so the eliminations that are written for one system serve for a pack of them.
#pragma once

#include <limits>
#include <tessel/detail/tridiagonal/job.hpp>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace tessel::detail::tridiagonal {

/// 32 bytes, which GCC and Clang split where the processor has no vector so wide.
template <class Lane>
struct Vector {
  static constexpr int lanes = 32 / sizeof(Lane);
  typedef Lane Raw __attribute__((vector_size(32)));  // NOLINT(modernize-use-using): GCC would drop the attribute

  Raw raw;

  Vector() = default;
  // NOLINTBEGIN(modernize-use-equals-default,cert-oop54-cpp): GCC would copy by halves, for which a load must wait
  Vector(const Vector& other) : raw(other.raw) {}
  Vector& operator=(const Vector& other) {
    raw = other.raw;
    return *this;
  }
  // NOLINTEND(modernize-use-equals-default,cert-oop54-cpp)
  Vector(const Raw& from) : raw(from) {}  // NOLINT(google-explicit-constructor,hicpp-explicit-conversions)
};

/// c - l u, rounded once. On x86-64, packs are only for a processor that has these instructions.
#ifdef __x86_64__
__attribute__((target("avx2,fma"))) inline Vector<double> fused_difference(const Vector<double>& c,
                                                                           const Vector<double>& l,
                                                                           const Vector<double>& u) {
  return _mm256_fnmadd_pd(l.raw, u.raw, c.raw);
}

__attribute__((target("avx2,fma"))) inline Vector<float> fused_difference(const Vector<float>& c,
                                                                          const Vector<float>& l,
                                                                          const Vector<float>& u) {
  return _mm256_fnmadd_ps(l.raw, u.raw, c.raw);
}

/// Whether no bit is clear.
__attribute__((target("avx2,fma"))) inline bool all_set(const Vector<u64>& words) {
  return _mm256_testc_si256(reinterpret_cast<__m256i>(words.raw), _mm256_set1_epi8(-1)) != 0;
}

inline bool has_packs() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }

/// All work on packs is done within such a call.
template <class Body>
__attribute__((target("avx2,fma"), flatten, noinline)) void with_packs(const Body& body) {
  body();
}
#else
inline bool all_set(const Vector<u64>& words) {
  return (words.raw[0] & words.raw[1] & words.raw[2] & words.raw[3]) == ~u64{0};
}

inline bool has_packs() { return true; }

template <class Body>
__attribute__((flatten)) void with_packs(const Body& body) {
  body();
}

template <class Real>
Vector<Real> fused_difference(const Vector<Real>& c, const Vector<Real>& l, const Vector<Real>& u) {
  Vector<Real> result = c;
  for (int s = 0; s < Vector<Real>::lanes; ++s) {
    result.raw[s] = fused(-l.raw[s], u.raw[s], c.raw[s]);
  }
  return result;
}
#endif

/// A bool for each lane, as all of its bits.
template <class Real>
struct Mask {
  Vector<std::make_signed_t<BitsOf<Real>>> words;

  friend Mask operator&&(const Mask& a, const Mask& b) { return {a.words.raw & b.words.raw}; }
  friend Mask operator||(const Mask& a, const Mask& b) { return {a.words.raw | b.words.raw}; }
  friend Mask operator!(const Mask& a) { return {~a.words.raw}; }

  friend bool lane(const Mask& mask, int s) { return mask.words.raw[s] != 0; }
  friend void set_lane(Mask& mask, int s, bool value) { mask.words.raw[s] = value ? -1 : 0; }
  friend bool all_lanes(const Mask& mask) { return all_set(reinterpret_cast<Vector<u64>::Raw>(mask.words.raw)); }
};

template <class T, bool = is_real<T>>
struct Pack {
  using value_type = T;
  using Raw = typename Vector<T>::Raw;

  Vector<T> v;

  static Pack of(T x) { return {x - Raw{}}; }
  friend T lane(const Pack& x, int s) { return reinterpret_cast<const T*>(&x)[s]; }
  friend void set_lane(Pack& x, int s, T value) { reinterpret_cast<T*>(&x)[s] = value; }

  friend Pack operator-(const Pack& x) { return {-x.v.raw}; }
  friend Mask<T> operator<(const Pack& a, const Pack& b) { return {a.v.raw < b.v.raw}; }
  friend Mask<T> operator<=(const Pack& a, const Pack& b) { return {a.v.raw <= b.v.raw}; }
  friend Pack plus(const Pack& a, const Pack& b) { return {a.v.raw + b.v.raw}; }
  friend Pack scaled(const Pack& x, T factor) { return {x.v.raw * factor}; }
  friend Pack quotient(const Pack& a, const Pack& b) { return {a.v.raw / b.v.raw}; }
  friend Pack minus_product(const Pack& c, const Pack& l, const Pack& u) { return {fused_difference(c.v, l.v, u.v)}; }
  friend Pack either(const Mask<T>& first, const Pack& a, const Pack& b) {
    return {first.words.raw < 0 ? a.v.raw : b.v.raw};
  }

  friend Pack sum_of_parts(const Pack& x) {
    using Bits = typename Vector<BitsOf<T>>::Raw;
    return {reinterpret_cast<Raw>(reinterpret_cast<Bits>(x.v.raw) & ~FloatFormat<BitsOf<T>>::sign)};
  }
  friend Mask<T> is_zero(const Pack& x) { return {x.v.raw == 0}; }
  friend Mask<T> all_finite(const Pack& x) { return sum_of_parts(x) < of(infinite<T>()); }
  friend Mask<T> is_usable_pivot(const Pack& x) { return !is_zero(x) && all_finite(x); }
  friend Mask<T> outweighs(const Pack& a, const Pack& b) {
    return !(sum_of_parts(a) <= sum_of_parts(b)) && sum_of_parts(b) <= of(infinite<T>());
  }
  friend Pack multiplier(const Pack& entry, const Pack& pivot) {
    return either(is_zero(pivot), entry, quotient(entry, pivot));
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
    Mask<Real> result{};
    for (int s = 0; s < Vector<Real>::lanes; ++s) {
      set_lane(result, s, outweighs(lane(a, s), lane(b, s)));
    }
    return result;
  }

  TESSEL_OUTLINED static Pack quotient_by_lanes(Pack a, Pack b) {
    for (int s = 0; s < Vector<Real>::lanes; ++s) {
      set_lane(a, s, quotient(lane(a, s), lane(b, s)));
    }
    return a;
  }
};

/// A plain number serves as a pack of one lane.
template <class Number>
inline constexpr int lanes_of = 1;
template <class T>
inline constexpr int lanes_of<Pack<T>> = Vector<RealOf<T>>::lanes;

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
