// A vector of real or complex entries, with the arithmetic of backend/scalars.hpp in each lane.

template <class Real>
struct VectorOf {
  // NOLINTBEGIN(modernize-use-using): GCC ignores these attributes on an alias of a dependent type
  typedef Real Type __attribute__((vector_size(vector_bytes)));
  typedef Real Unaligned __attribute__((vector_size(vector_bytes), aligned(sizeof(Real)), may_alias));
  typedef std::make_signed_t<BitsOf<Real>> Mask __attribute__((vector_size(vector_bytes)));
  // NOLINTEND(modernize-use-using)
};
template <class T>
using Vector = typename VectorOf<RealOf<T>>::Type;
template <class T>
using Mask = typename VectorOf<RealOf<T>>::Mask;

template <class T>
constexpr int lanes = vector_bytes / sizeof(RealOf<T>);
template <class T>
using EachLane = std::make_integer_sequence<int, lanes<T>>;
template <class T>
constexpr int entries_in_vector = vector_bytes / sizeof(T);
template <class T>
constexpr int entries_in_line = 64 / sizeof(T);
/// Shuffles are cheapest within blocks of 16 bytes.
template <class T>
constexpr int block_lanes = 16 / sizeof(RealOf<T>);

/// Of each block of two vectors, `lower` and `upper` interleave one half, and `even` and `odd` undo that. The next two
/// take every other block. `across` exchanges the lanes of one vector that are `distance` apart.
enum class Shuffle { lower, upper, even, odd, even_blocks, odd_blocks, across };

template <class T>
constexpr int source_lane(Shuffle shuffle, int lane, int distance = 0) {
  constexpr int half = block_lanes<T> / 2;
  const int within = lane % block_lanes<T>;
  if (shuffle == Shuffle::lower || shuffle == Shuffle::upper) {
    return within % 2 * lanes<T> + lane - within + within / 2 + (shuffle == Shuffle::upper ? half : 0);
  }
  if (shuffle == Shuffle::even || shuffle == Shuffle::odd) {
    return within / half * lanes<T> + lane - within + within % half * 2 + (shuffle == Shuffle::odd ? 1 : 0);
  }
  if (shuffle == Shuffle::even_blocks || shuffle == Shuffle::odd_blocks) {
    return 2 * (lane - within) + within + (shuffle == Shuffle::odd_blocks ? block_lanes<T> : 0);
  }
  return lane ^ distance;
}

template <class T, Shuffle How, int Distance = 0, class V, int... Lane>
TESSEL_INLINE V shuffled(V a, V b, std::integer_sequence<int, Lane...> /*lanes*/) {
#ifdef __clang__
  return __builtin_shufflevector(a, b, source_lane<T>(How, Lane, Distance)...);
#else
  constexpr Mask<T> sources{source_lane<T>(How, Lane, Distance)...};
  return __builtin_shuffle(a, b, sources);
#endif
}

template <class T, Shuffle How>
TESSEL_INLINE Vector<T> shuffled(Vector<T> a, Vector<T> b) {
  return shuffled<T, How>(a, b, EachLane<T>());
}

/// Gives every lane the largest of all.
template <class T, int Distance = lanes<T> / 2, class V>
TESSEL_INLINE V largest_lane(V v) {
  const V other = shuffled<T, Shuffle::across, Distance>(v, v, EachLane<T>());
  v = other > v ? other : v;
  if constexpr (Distance > 1) {
    v = largest_lane<T, Distance / 2>(v);
  }
  return v;
}

template <class T, int Distance = lanes<T> / 2>
TESSEL_INLINE bool in_all_lanes(Mask<T> mask) {
  if constexpr (Distance > 0) {
    return in_all_lanes<T, Distance / 2>(mask & shuffled<T, Shuffle::across, Distance>(mask, mask, EachLane<T>()));
  } else {
    return mask[0] != 0;
  }
}

template <class T, int... Lane>
TESSEL_INLINE Vector<T> filled(RealOf<T> x, std::integer_sequence<int, Lane...> /*lanes*/) {
  return Vector<T>{(static_cast<void>(Lane), x)...};
}

template <class T>
TESSEL_INLINE Vector<T> filled(RealOf<T> x) {
  return filled<T>(x, EachLane<T>());
}

template <class T>
TESSEL_INLINE Vector<T> absolute(Vector<T> v) {
  const auto sign = reinterpret_cast<Mask<T>>(filled<T>(-RealOf<T>{0}));
  return reinterpret_cast<Vector<T>>(reinterpret_cast<Mask<T>>(v) & ~sign);
}

template <class T>
TESSEL_INLINE Vector<T> load_reals(const T* from, int vector = 0) {
  return reinterpret_cast<const typename VectorOf<RealOf<T>>::Unaligned*>(from)[vector];
}

template <class T>
TESSEL_INLINE void store_reals(Vector<T> v, T* to, int vector = 0) {
  reinterpret_cast<typename VectorOf<RealOf<T>>::Unaligned*>(to)[vector] = v;
}

/// Optimisation barriers. Without them GCC keeps a variable for each offset from a pointer, more than there are
/// registers, and loads a vector again for each use.
template <class T>
TESSEL_INLINE T* pinned(T* pointer) {
  asm("" : "+r"(pointer));
  return pointer;
}

template <class T>
TESSEL_INLINE Vector<T> load_once(const T* from) {
  Vector<T> v = load_reals(from);
#ifdef __x86_64__
  asm("" : "+v"(v));
#endif
  return v;
}

/// Real entries leave `im` at zero, which costs no register.
template <class T>
struct Pack {
  Vector<T> re;
  Vector<T> im;
};

/// Which of a pack's consecutive entries a lane holds.
template <class T>
constexpr int place_of(int lane) {
  return is_real<T> ? lane : source_lane<T>(Shuffle::even, lane) / 2;
}

template <class T, int... Lane>
TESSEL_INLINE Mask<T> places(std::integer_sequence<int, Lane...> /*lanes*/) {
  constexpr Mask<T> all{place_of<T>(Lane)...};
  return all;
}

template <class T>
TESSEL_INLINE Pack<T> load(const T* from) {
  if constexpr (is_real<T>) {
    return {load_reals(from), Vector<T>{}};
  } else {
    const Vector<T> first = load_reals(from);
    const Vector<T> second = load_reals(from, 1);
    return {shuffled<T, Shuffle::even>(first, second), shuffled<T, Shuffle::odd>(first, second)};
  }
}

/// Reads only `count` entries. The other lanes are zero.
template <class T>
TESSEL_INLINE Pack<T> load_first(const T* from, int count) {
  constexpr int vector_words = vector_bytes / 4;
  const int words = count * static_cast<int>(sizeof(T) / 4);
  const auto first = load_words<Vector<T>>(from, min(words, vector_words));
  if constexpr (is_real<T>) {
    return {first, Vector<T>{}};
  } else {
    const auto second = load_words<Vector<T>>(from + min(count, entries_in_vector<T>), max(words - vector_words, 0));
    return {shuffled<T, Shuffle::even>(first, second), shuffled<T, Shuffle::odd>(first, second)};
  }
}

template <class T>
TESSEL_INLINE void store(const Pack<T>& x, T* to) {
  if constexpr (is_real<T>) {
    store_reals(x.re, to);
  } else {
    store_reals(shuffled<T, Shuffle::lower>(x.re, x.im), to);
    store_reals(shuffled<T, Shuffle::upper>(x.re, x.im), to, 1);
  }
}

template <class T>
TESSEL_INLINE Pack<T> broadcast(const T& x) {
  if constexpr (is_real<T>) {
    return {filled<T>(x), Vector<T>{}};
  } else {
    return {filled<T>(x.real()), filled<T>(x.imag())};
  }
}

template <class T>
TESSEL_INLINE Pack<T> select(Mask<T> mask, const Pack<T>& yes, const Pack<T>& no) {
  return {mask != 0 ? yes.re : no.re, is_real<T> ? Vector<T>{} : mask != 0 ? yes.im : no.im};
}

/// |re| + |im|
template <class T>
TESSEL_INLINE Vector<T> sum_of_parts(const Pack<T>& x) {
  return is_real<T> ? absolute<T>(x.re) : absolute<T>(x.re) + absolute<T>(x.im);
}

/// c = minus_product(c, l, u)
template <class T>
TESSEL_INLINE void subtract(Pack<T>& c, const Pack<T>& l, const Pack<T>& u) {
  c.re = take_product(c.re, l.re, u.re);
  if constexpr (!is_real<T>) {
    c.im = take_product(c.im, l.re, u.im);
    c.re = add_product(c.re, l.im, u.im);
    c.im = take_product(c.im, l.im, u.re);
  }
}
