// One tile of c -= l u, by a wide team. Each entry takes minus_product for k ascending, starting from c itself, which
// is what plain elimination does.
#pragma once

#include <tessel/core/scalars.hpp>
#include <tessel/core/strided.hpp>

namespace tessel::detail {

/// Whether this pass of the compiler has tensor cores for T. Their results equal the ascending chain of fma on every
/// device tried, but the maker does not promise it, so `tessel doctor` tests it.
template <class T>
inline constexpr bool has_tensor_cores =
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800 && !defined(TESSEL_NO_TENSOR_CORES)
    std::is_same_v<T, double>;
#else
    false;
#endif

/// Each 32 threads take a patch of the tile, and hold its entries as the tensor cores want them: thread 4 g + t has
/// rows g + 8 a, and columns 8 b + 2 t and the next.
template <class T>
struct MatrixStep {
  static constexpr int threads = 512;
  static constexpr int rows = 128;
  static constexpr int cols = sizeof(T) <= 8 ? 128 : 64;
  static constexpr int depth = sizeof(T) <= 8 ? 8 : 4;  // of a stage

  struct Stage {
    T l[depth * (rows + 4)];  // with this padding, the reads of 16 lanes fall in different banks
    T u[depth * (cols + 4)];

    TESSEL_FUNCTION const T& l_at(int k, int i) const { return l[k * (rows + 4) + i]; }
    TESSEL_FUNCTION const T& u_at(int k, int j) const { return u[k * (cols + 4) + j]; }
  };
  struct Scratch {
    Stage stages[2];
  };

  /// c is at most rows x cols. Ends with a barrier after the last read of scratch.
  template <class Team>
  TESSEL_FUNCTION static void subtract_product(const Team& team, Scratch& scratch, const Matrix<T>& c,
                                               const Matrix<const T>& l, const Matrix<const T>& u) {
    int rank = team.rank();
    // Past the operands' ends come +0 and +0, whose negated product leaves even a zero's sign as it is.
    Feed<rows> l_feed(l, rank);
    Feed<cols> u_feed(u.transposed(), rank);
    l_feed.fetch(l.cols);
    u_feed.fetch(l.cols);
    const Place place(rank);
    Sums sums;
    for_patch(c, place, [&](bool there, i64 entry, int a, int b) { sums[a][b] = there ? c.data[entry] : T{}; });

    const bool busy = place.row - place.g < c.rows && place.col < c.cols;
    l_feed.store(scratch.stages[0].l);
    u_feed.store(scratch.stages[0].u);
    team.barrier();  // the first stage is complete before it is read
    TESSEL_UNROLL_BY(1)
    for (int left = l.cols, turn = 0; left > 0; left -= depth, turn ^= 1) {
      l_feed.fetch(left - depth);
      u_feed.fetch(left - depth);
      if (busy) {
        multiply(scratch.stages[turn], place, left, sums);
      }
      l_feed.store(scratch.stages[turn ^ 1].l);
      u_feed.store(scratch.stages[turn ^ 1].u);
      team.barrier();  // the next stage is complete, and this one is free
    }
    forget_origin(rank);
    for_patch(c, Place(rank), [&](bool there, i64 entry, int a, int b) {
      if (there) {
        c.data[entry] = sums[a][b];
      }
    });
  }

 private:
  static constexpr int patch_rows = 4;
  static constexpr int patch_cols = cols / 16;
  using Sums = T[patch_rows][patch_cols];

  struct Place {
    int g;
    int t;
    int row;  // this thread's first
    int col;  // the patch's first

    TESSEL_FUNCTION explicit Place(u32 rank)
        : g(rank % 32 / 4), t(rank % 4), row(rank / 32 % 4 * 32 + g), col(rank / 128 * (cols / 4)) {}
  };

  /// Brings an operand of `Size` rows to scratch, `depth` columns at a time, with lanes on neighbouring addresses. Rows
  /// past its end repeat the first, and their sums are not stored.
  template <int Size>
  class Feed {
   public:
    TESSEL_FUNCTION Feed(const Matrix<const T>& from, u32 rank)
        : k_(from.column_major() ? rank / Size % abreast : rank % abreast), step_(abreast * from.col_stride) {
      const int row = from.column_major() ? rank % Size : rank / abreast % Size;
      place_ = k_ * (Size + 4) + row;
      next_ = from.data + (row < from.rows ? row : 0) * from.row_stride + k_ * from.col_stride;
      k_ = rank < Size * abreast ? k_ : idle;
      forget_origin(place_);
      forget_origin(k_);
    }

    TESSEL_FUNCTION void fetch(int columns_left) {
      TESSEL_UNROLL
      for (int i = 0; i < depth / abreast; ++i, next_ += step_) {
        held_[i] = k_ < columns_left - i * abreast ? *next_ : T{};
      }
    }

    TESSEL_FUNCTION void store(T (&stage)[depth * (Size + 4)]) const {
      TESSEL_UNROLL
      for (int i = 0; i < depth / abreast; ++i) {
        if (Size * abreast == threads || k_ != idle) {
          stage[place_ + i * abreast * (Size + 4)] = held_[i];
        }
      }
    }

   private:
    static constexpr int abreast = 4;
    static constexpr int idle = INT32_MAX;
    int k_;
    i64 step_;
    int place_;
    const T* next_;
    T held_[depth / abreast];
  };

  /// Calls visit(there, offset, a, b) for each entry of the thread, of which some may be past the edge of c.
  template <class Visit>
  TESSEL_FUNCTION static void for_patch(const Matrix<T>& c, const Place& place, const Visit& visit) {
    const int first = place.col + 2 * place.t;
    i64 top = place.row * c.row_stride + first * c.col_stride;
    TESSEL_UNROLL
    for (int b = 0; b < patch_cols; ++b) {
      TESSEL_UNROLL
      for (int a = 0; a < patch_rows; ++a) {
        visit(place.row + 8 * a < c.rows && first + b / 2 * 8 + b % 2 < c.cols, top + a * (8 * c.row_stride), a, b);
      }
      top += (b % 2 == 0 ? 1 : 7) * c.col_stride;
    }
  }

  TESSEL_FUNCTION static void multiply(const Stage& stage, const Place& place, int columns_left, Sums& sums) {
    if constexpr (has_tensor_cores<T>) {
      TESSEL_UNROLL
      for (int a = 0; a < patch_rows; a += 2) {
        const T* const near = &stage.l_at(place.t, place.row + 8 * a);
        const T* const far = &stage.l_at(place.t + 4, place.row + 8 * a);
        const T l[4] = {-near[0], -near[8], -far[0], -far[8]};
        TESSEL_UNROLL
        for (int b = 0; b < patch_cols; b += 2) {
          const int j = place.col + 4 * b + place.g;
          add_16_by_8(l, stage.u_at(place.t, j), stage.u_at(place.t + 4, j), &sums[a][b], &sums[a + 1][b]);
        }
      }
    } else {
      TESSEL_UNROLL_BY(2)
      for (int k = 0; k < smaller(columns_left, int{depth}); ++k) {
        TESSEL_UNROLL
        for (int b = 0; b < patch_cols; ++b) {
          const T u = stage.u_at(k, place.col + b / 2 * 8 + 2 * place.t + b % 2);
          TESSEL_UNROLL
          for (int a = 0; a < patch_rows; ++a) {
            sums[a][b] = minus_product(sums[a][b], stage.l_at(k, place.row + 8 * a), u);
          }
        }
      }
    }
  }

  /// A warp adds the product of 16 x 8 and 8 x 8 doubles. Each lane has two sums in each half of the rows.
  TESSEL_FUNCTION static void add_16_by_8([[maybe_unused]] const T (&l)[4], [[maybe_unused]] T near,
                                          [[maybe_unused]] T far, [[maybe_unused]] T* upper,
                                          [[maybe_unused]] T* lower) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    asm volatile(
        "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : "+d"(upper[0]), "+d"(upper[1]), "+d"(lower[0]), "+d"(lower[1])
        : "d"(l[0]), "d"(l[1]), "d"(l[2]), "d"(l[3]), "d"(near), "d"(far));
#elif defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    TESSEL_UNROLL
    for (int i = 0; i < 4; ++i) {
      T* const sums = i % 2 == 0 ? upper : lower;
      asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
                   : "+d"(sums[0]), "+d"(sums[1])
                   : "d"(l[i]), "d"(i < 2 ? near : far));
    }
#endif
  }
};

}  // namespace tessel::detail
