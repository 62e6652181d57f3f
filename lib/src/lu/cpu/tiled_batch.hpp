// Solves for a group of matrices that are one entry apart, with vectors along the sides. The factors are copied apart a
// tile at a time, which serves all systems of the group, so each cache line is read once.
#pragma once

#include "lu/cpu/staging.hpp"
#include "lu/cpu/strip.hpp"

namespace tessel::detail::lu {

template <class T>
class TiledSubstitution {
 public:
  /// For at most so many systems and sides.
  static std::size_t scratch_bytes(int order, int systems, int sides) {
    return sizeof(T) * systems * (tile_stride(order) + sides_stride(order, sides));
  }

  TiledSubstitution(const SubstituteJob<T>& job, void* scratch)
      : simd_(kernels<T>()),
        job_(job),
        count_(static_cast<int>(job.count)),
        tiles_(static_cast<T*>(scratch)),
        x_{{tiles_ + count_ * tile_stride(job.a.rows), job.b.rows, simd_.padded(job.b.cols), simd_.padded(job.b.cols),
            1},
           sides_stride(job.b.rows, job.b.cols)} {}

  void solve() const {
    const Matrices<T> sides = x_.block(0, 0, x_.rows, job_.b.cols);
    if (sides.cols < x_.cols) {
      __builtin_memset(static_cast<void*>(x_.data), 0, sizeof(T) * x_.stride * count_);
    }
    copy_matrices(job_.b.read_only(), sides, count_);
    if (!job_.transposed) {
      swap_rows();
    }
    solve_lower(job_.a, x_, !job_.transposed);
    solve_lower(job_.a.rotated(), x_.upside_down(), job_.transposed);
    if (job_.transposed) {
      swap_rows();
    }
    copy_matrices(sides.read_only(), job_.b, count_);
  }

 private:
  static constexpr int tile = tuning::cpu::staged_tile;

  static i64 tile_stride(int order) { return spread_stride<T>(min(order, tile) * min(order, tile)); }
  static i64 sides_stride(int order, int sides) { return i64{order} * kernels<T>().padded(sides) + 64 / sizeof(T); }

  void swap_rows() const {
    for (int system = 0; system < count_; ++system) {
      swap_in_block(x_[system], job_.pivots[system].column(0), {0, x_.rows}, job_.transposed);
    }
  }

  [[nodiscard]] Matrices<const T> staged(const Matrices<const T>& part) const {
    const Matrices<T> held = compact_at(tiles_, part, tile_stride(x_.rows));
    const bool rotated = part.row_stride < 0;
    copy_matrices(rotated ? part.rotated() : part, held, count_);
    return (rotated ? held.rotated() : held).read_only();
  }

  /// Left-looking.
  void solve_lower(const Matrices<const T>& l, const Matrices<T>& x, bool unit) const {
    for (int top = 0; top < l.rows; top += tile) {
      const int rows = min(tile, l.rows - top);
      const Matrices<T> c = x.block(top, 0, rows, x.cols).transposed();
      for (int first = 0; first < top; first += tile) {
        const Matrices<const T> multipliers = staged(l.block(top, first, rows, tile));
        for (int system = 0; system < count_; ++system) {
          simd_.subtract_transposed(c[system], {&x[system](first, 0), x.row_stride, simd_.band_rows},
                                    multipliers[system].transposed());
        }
      }
      const Matrices<const T> triangles = staged(l.block(top, top, rows, rows));
      for (int system = 0; system < count_; ++system) {
        for (int side = 0; side < c.rows; side += simd_.band_rows) {
          simd_.solve_band(triangles[system], c[system].block(side, 0, min(simd_.band_rows, c.rows - side), rows), unit,
                           {});
        }
      }
    }
  }

  const Kernels<T>& simd_;
  SubstituteJob<T> job_;
  int count_;
  T* tiles_;
  Matrices<T> x_;  // the sides, in rows that are padded to whole vectors
};

}  // namespace tessel::detail::lu
