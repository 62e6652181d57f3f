// Packs of columns from a matrix whose rows are contiguous, by a transposition in registers.

template <class T>
constexpr int entries_in_block = 16 / sizeof(T);

/// `Count` is entries_in_vector or entries_in_block.
template <class T, int Count>
class Columns {
 public:
  TESSEL_INLINE Columns(const T* from, i64 row_stride) {
    Row rows[lanes<T>];
    TESSEL_UNROLLED
    for (int i = 0; i < lanes<T>; ++i, from += row_stride) {
      from = pinned(from);
      if constexpr (groups > 1) {
        rows[i] = load_once(from);
      } else {
        rows[i] = reinterpret_cast<const float*>(from);
      }
    }
    TESSEL_UNROLLED
    for (int within = 0; within < block_lanes<T>; ++within) {
      gather_blocks(rows, within);
    }
    TESSEL_UNROLLED
    for (int group = 0; group < groups; ++group) {
      transpose_blocks(v_[group]);
    }
  }

  TESSEL_INLINE Pack<T> operator[](int j) const {
    const Vector<T>* const group = v_[j / entries_in_block<T>];
    j %= entries_in_block<T>;
    return is_real<T> ? Pack<T>{group[j], Vector<T>{}} : Pack<T>{group[2 * j], group[2 * j + 1]};
  }

 private:
  static constexpr int blocks = vector_bytes / 16;
  static constexpr int groups = Count / entries_in_block<T>;
  using Row = std::conditional_t<groups == 1, const float*, Vector<T>>;

  /// Each block of a group's vector gets the group's columns, of the row that ends in that block's lane `within`.
  TESSEL_INLINE void gather_blocks(const Row* rows, int within) {
    Row v[blocks];
    TESSEL_UNROLLED
    for (int block = 0; block < blocks; ++block) {
      v[block] = rows[place_of<T>(block * block_lanes<T> + within)];
    }
    if constexpr (groups == 1) {
      v_[0][within] = load_blocks<Vector<T>>(v);
    } else {
      TESSEL_UNROLLED
      for (int done = 1; done < blocks; done *= 2) {
        deal_blocks(v);
      }
      TESSEL_UNROLLED
      for (int group = 0; group < groups; ++group) {
        v_[group][within] = v[group];
      }
    }
  }

  TESSEL_INLINE static void deal_blocks(Vector<T> (&v)[blocks]) {
    Vector<T> next[blocks];
    TESSEL_UNROLLED
    for (int i = 0; i < blocks / 2; ++i) {
      next[i] = shuffled<T, Shuffle::even_blocks>(v[2 * i], v[2 * i + 1]);
      next[i + blocks / 2] = shuffled<T, Shuffle::odd_blocks>(v[2 * i], v[2 * i + 1]);
    }
    TESSEL_UNROLLED
    for (int i = 0; i < blocks; ++i) {
      v[i] = next[i];
    }
  }

  TESSEL_INLINE static void transpose_blocks(Vector<T> (&v)[block_lanes<T>]) {
    constexpr int half = block_lanes<T> / 2;
    TESSEL_UNROLLED
    for (int round = 0; round < half; ++round) {
      Vector<T> next[block_lanes<T>];
      TESSEL_UNROLLED
      for (int i = 0; i < half; ++i) {
        next[2 * i] = shuffled<T, Shuffle::lower>(v[i], v[i + half]);
        next[2 * i + 1] = shuffled<T, Shuffle::upper>(v[i], v[i + half]);
      }
      TESSEL_UNROLLED
      for (int i = 0; i < block_lanes<T>; ++i) {
        v[i] = next[i];
      }
    }
  }

  Vector<T> v_[groups][block_lanes<T>];
};
