// The quotient of backend/scalars.hpp in each lane, by a divisor that is prepared once.

template <class T, bool IsReal = is_real<T>>
class Divisor {
 public:
  TESSEL_INLINE explicit Divisor(const Pack<T>& b) : b_(b.re) {}

  [[nodiscard]] TESSEL_INLINE Pack<T> divide(const Pack<T>& a) const { return {a.re / b_, Vector<T>{}}; }

 private:
  Vector<T> b_;
};

/// Smith's rule; see SmithTerms.
template <class T>
class Divisor<T, false> {
  using Real = RealOf<T>;
  using V = Vector<T>;

 public:
  TESSEL_INLINE explicit Divisor(const Pack<T>& b)
      : flat_(magnitude(b.re) >= magnitude(b.im)),
        major_(flat_ != 0 ? b.re : b.im),
        minor_(flat_ != 0 ? b.im : b.re),
        ratio_(minor_ / major_),
        divisor_(add_product(major_, minor_, ratio_)) {}

  [[nodiscard]] TESSEL_INLINE Pack<T> divide(const Pack<T>& a) const {
    Pack<T> terms = terms_of(a);
    V divisor = divisor_;
    // Scaling would not change the quotient of a zero, with which vectors are padded.
    const V size = sum_of_parts(terms);
    if (!in_all_lanes<T>((is_ordinary(size) | ((a.re == 0) & (a.im == 0))) & is_ordinary(absolute<T>(divisor)))) {
      const V factor = rescaling(terms.re, terms.im, divisor);
      terms = terms_of({a.re * factor, a.im * factor});
      divisor = add_product(major_ * factor, minor_ * factor, ratio_);
    }
    return {terms.re / divisor, terms.im / divisor};
  }

 private:
  static constexpr Real least = std::numeric_limits<Real>::min();
  static constexpr Real most = std::numeric_limits<Real>::max();

  TESSEL_INLINE static Mask<T> magnitude(V v) { return reinterpret_cast<Mask<T>>(absolute<T>(v)); }
  TESSEL_INLINE static Mask<T> is_ordinary(V size) { return (size >= 2 * least) & (size <= most); }

  /// 1 where none is needed.
  TESSEL_INLINE static V rescaling(V re, V im, V divisor) {
    re = absolute<T>(re);
    im = absolute<T>(im);
    divisor = absolute<T>(divisor);
    const Mask<T> finite = (re <= most) & (im <= most) & (divisor <= most);
    const Mask<T> underflowed =
        (((re < least) & (im < least)) | (divisor < least)) & (re < 4) & (im < 4) & (divisor < 4);
    return finite == 0 ? filled<T>(0.5) : underflowed != 0 ? filled<T>(0x1p64) : filled<T>(1);
  }

  [[nodiscard]] TESSEL_INLINE Pack<T> terms_of(const Pack<T>& a) const {
    const V first = flat_ != 0 ? a.re : a.im;
    const V second = flat_ != 0 ? a.im : a.re;
    const V sign = flat_ != 0 ? filled<T>(1) : filled<T>(-1);
    return {add_product(first, second, ratio_), take_product(second * sign, first * sign, ratio_)};
  }

  Mask<T> flat_;
  V major_;
  V minor_;
  V ratio_;
  V divisor_;
};

/// For a step of substitution; see unknown_of.
template <class T>
TESSEL_INLINE Divisor<T> pivot_divisor(const Pack<T>& pivot) {
  constexpr RealOf<T> most = std::numeric_limits<RealOf<T>>::max();
  return Divisor<T>(
      select<T>((absolute<T>(pivot.re) <= most) & (absolute<T>(pivot.im) <= most), pivot, broadcast(nan_of<T>())));
}
