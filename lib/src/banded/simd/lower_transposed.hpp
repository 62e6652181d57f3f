// The sweep with the transpose of L, for wide bands. An unknown takes its terms in the order in which they became
// final, so the rows that are within the band are listed by age. A block of steps copies its multipliers out by rows,
// with the later swaps applied as in dense factors. Each lane then sums for one step.

template <class T>
class TransposedBlock {
 public:
  static constexpr int packs = lanes<T> < banded::most_transposed_steps ? 2 : 1;
  static constexpr int depth = packs * lanes<T>;

  TESSEL_INLINE TransposedBlock(const banded::SweepSteps<T>& sweep, const banded::TransposedScratch<T>& scratch,
                                int first)
      : pivots_(sweep.pivots.from(first)),
        tile_(scratch.multipliers),
        sources_(scratch.sources),
        list_(scratch.list),
        first_(first),
        width_(sweep.width),
        steps_(min(+depth, sweep.end - first)),
        rows_(min(steps_ + width_, sweep.b.rows - first)) {}

  TESSEL_INLINE void collect(const Matrix<const T>& l) const {
    const int whole = max(steps_, min(width_ + 1, rows_));  // the end of the rows that every step reaches
    copy(l.block(steps_, 0, whole - steps_, steps_), Matrix<T>{row(steps_), whole - steps_, steps_, depth, 1});
    for (int k = 0; k < steps_; ++k) {
      const int end = min(rows_, k + width_ + 1);
      for (int i = k + 1; i < min(steps_, end); ++i) {
        row(i)[k] = l(i, k);
      }
      for (int i = whole; i < end; ++i) {
        row(i)[k] = l(i, k);
      }
    }
    for (int i = 0; i < rows_; ++i) {
      sources_[i] = i;
    }
    for (int k = 0; k < steps_; ++k) {
      const int other = pivots_[k] - first_;
      swap_values(sources_[k], sources_[other]);
      for (int j = 0; j < k; ++j) {
        swap_values(row(k)[j], row(other)[j]);
      }
    }
  }

  /// b starts at the block's first row.
  TESSEL_INLINE void solve(T* b) const {
    if (rows_ > steps_) {  // so the block is whole
      subtract_waiting(b);
    }
    for (int i = steps_ - 1; i > 0; --i) {
      const T x = b[i];
      for (int k = max(0, sources_[i] - width_); k < i; ++k) {
        b[k] = minus_product(b[k], row(i)[k], x);
      }
    }
    for (int k = steps_ - 1; k >= 0; --k) {
      swap_values(b[k], b[pivots_[k] - first_]);
    }
  }

  TESSEL_INLINE void update_list() const {
    int kept = 0;
    for (int i = 0; i < rows_; ++i) {
      const int source = sources_[i < rows_ - steps_ ? list_[i] + depth : rows_ - 1 - i];
      list_[kept] = source;
      kept += source < width_ ? 1 : 0;
    }
  }

 private:
  [[nodiscard]] TESSEL_INLINE T* row(int i) const { return tile_ + i64{i} * depth; }

  TESSEL_INLINE void subtract_waiting(T* b) const {
    Pack<T> sums[packs];
    TESSEL_UNROLLED
    for (int p = 0; p < packs; ++p) {
      sums[p] = load(b + p * lanes<T>);
    }
    for (int age = 0; age < rows_ - depth; ++age) {
      const int i = list_[age] + depth;
      const Pack<T> x = broadcast(b[i]);
      TESSEL_UNROLLED
      for (int p = 0; p < packs; ++p) {
        Pack<T> less = sums[p];
        subtract(less, load(row(i) + p * lanes<T>), x);
        sums[p] = select(places<T>(EachLane<T>()) + p * lanes<T> >= sources_[i] - width_, less, sums[p]);
      }
    }
    TESSEL_UNROLLED
    for (int p = 0; p < packs; ++p) {
      store(sums[p], b + p * lanes<T>);
    }
  }

  Strided<const int> pivots_;
  T* tile_;
  int* sources_;  // the row that each was before the block's swaps
  int* list_;     // rows, counted from the end of the block
  int first_;
  int width_;
  int steps_;
  int rows_;
};

template <class T>
__attribute__((flatten)) void solve_band_lower_transposed(const banded::SweepSteps<T>& sweep,
                                                          const banded::TransposedScratch<T>& scratch) {
  constexpr int depth = TransposedBlock<T>::depth;
  for (int first = (sweep.end - 1) / depth * depth; first >= sweep.begin; first -= depth) {
    const TransposedBlock<T> block(sweep, scratch, first);
    const Matrix<const T> l = sweep.a.block(first - sweep.begin, first - sweep.begin, 0, 0);
    for (int k = 1; k <= min(depth, first - sweep.begin); ++k) {
      prefetch_column(&l(1 - k, -k), sweep.width);
    }
    block.collect(l);
    for (int side = 0; side < sweep.b.cols; ++side) {
      block.solve(&sweep.b(first, side));
    }
    block.update_list();
  }
}
