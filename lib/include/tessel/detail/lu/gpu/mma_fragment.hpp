// One thread's fragment of a GEMM tile's accumulators, and its products with a stage of l and u in scratch: on the FP64
// tensor cores, or by fma. Either way each entry takes minus_product for k ascending, as in unblocked elimination.
#pragma once

#include <tessel/detail/backend/cuda/mma.hpp>
#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/backend/scalars.hpp>
#include <tessel/detail/core/strided.hpp>

namespace tessel::detail::lu {

/// A few columns of a tile's part of l, and as many rows of its part of u.
template <class T>
struct GemmStage {
  static constexpr int rows = 128;
  static constexpr int cols = sizeof(T) <= 8 ? 128 : 64;
  static constexpr int depth = sizeof(T) <= 8 ? 8 : 4;

  T l[depth * (rows + 4)];  // with this padding, the reads of 16 lanes fall in different banks
  T u[depth * (cols + 4)];

  TESSEL_FUNCTION const T& l_at(int k, int i) const { return l[k * (rows + 4) + i]; }
  TESSEL_FUNCTION const T& u_at(int k, int j) const { return u[k * (cols + 4) + j]; }
};

/// Each 32 of the 512 threads take one warp tile of c, and hold its entries as the tensor cores want them: thread 4 g +
/// t has rows g + 8 a, and columns 8 b + 2 t and the next.
///
/// A team calls `start` on the first stage. For each stage it then calls `take`, passes a barrier after which the
/// next stage is complete, and calls `move_on` with that one.
template <class T, bool Mma>
class MmaFragment {
  static constexpr bool on_tensor_cores = Mma && compiles_fp64_mma;

 public:
  using Stage = GemmStage<T>;

  TESSEL_FUNCTION MmaFragment(const Matrix<T>& c, u32 rank)
      : place_(rank), busy_(place_.row - place_.g < c.rows && place_.col < c.cols) {
    for_entries(c, place_, [](bool there, const T* entry, T& sum) { sum = there ? *entry : T{}; });
  }

  TESSEL_FUNCTION void store(const Matrix<T>& c, u32 rank) {
    optimisation_barrier(rank);  // or the addresses are kept from the loads, and spill
    for_entries(c, Place(rank), [](bool there, T* entry, const T& sum) {
      if (there) {
        *entry = sum;
      }
    });
  }

  TESSEL_FUNCTION void start([[maybe_unused]] const Stage& first) {
    if constexpr (on_tensor_cores) {
      read_l(first, 0);
      TESSEL_UNROLL
      for (int b = 0; b < cols; b += 2) {
        read_u(first, b);
      }
    }
  }

  /// Tensor cores do the upper half of the warp tile here, and take the whole depth.
  TESSEL_FUNCTION void take(const Stage& stage, [[maybe_unused]] int columns_left) {
    if constexpr (on_tensor_cores) {
      read_l(stage, 1);
      TESSEL_UNROLL
      for (int b = 0; b < cols; b += 2) {
        subtract_16_by_8(0, b);
      }
    } else if (busy_) {
      TESSEL_UNROLL_BY(2)
      for (int k = 0; k < min(columns_left, int{Stage::depth}); ++k) {
        TESSEL_UNROLL
        for (int b = 0; b < cols; ++b) {
          const T u = stage.u_at(k, place_.col + b / 2 * 8 + 2 * place_.t + b % 2);
          TESSEL_UNROLL
          for (int a = 0; a < rows; ++a) {
            sums_[a][b] = minus_product(sums_[a][b], stage.l_at(k, place_.row + 8 * a), u);
          }
        }
      }
    }
  }

  /// Tensor cores do the lower half here. Each operand is replaced by the next stage's as soon as it is used, so that
  /// they never wait for scratch.
  TESSEL_FUNCTION void move_on([[maybe_unused]] const Stage& next) {
    if constexpr (on_tensor_cores) {
      read_l(next, 0);
      TESSEL_UNROLL
      for (int b = 0; b < cols; b += 2) {
        subtract_16_by_8(1, b);
        read_u(next, b);
      }
    }
  }

 private:
  static constexpr int rows = 4;
  static constexpr int cols = Stage::cols / 16;

  struct Place {
    int g;
    int t;
    int row;  // this thread's first
    int col;  // the warp tile's first

    TESSEL_FUNCTION explicit Place(u32 rank)
        : g(rank % 32 / 4), t(rank % 4), row(rank / 32 % 4 * 32 + g), col(rank / 128 * (Stage::cols / 4)) {}
  };

  /// Calls visit(there, entry, sum) for each entry of the thread, of which some may be past the edge of c.
  template <class Visit>
  TESSEL_FUNCTION void for_entries(const Matrix<T>& c, const Place& place, const Visit& visit) {
    const int first = place.col + 2 * place.t;
    const int rows_left = c.rows - place.row;
    const int cols_left = c.cols - first;
    T* top = c.data + place.row * c.row_stride + first * c.col_stride;
    TESSEL_UNROLL
    for (int b = 0; b < cols; ++b) {
      T* entry = top;
      TESSEL_UNROLL
      for (int a = 0; a < rows; ++a, entry += 8 * c.row_stride) {
        visit(8 * a < rows_left && b / 2 * 8 + b % 2 < cols_left, entry, sums_[a][b]);
      }
      top += (b % 2 == 0 ? 1 : 7) * c.col_stride;
    }
  }

  TESSEL_FUNCTION void read_l(const Stage& stage, int half) {
    TESSEL_UNROLL
    for (int i = 0; i < 4; ++i) {
      l_[half][i] = stage.l_at(place_.t + i / 2 * 4, place_.row + 16 * half + i % 2 * 8);
    }
  }

  TESSEL_FUNCTION void read_u(const Stage& stage, int b) {
    u_[b] = stage.u_at(place_.t, place_.col + 4 * b + place_.g);
    u_[b + 1] = stage.u_at(place_.t + 4, place_.col + 4 * b + place_.g);
  }

  TESSEL_FUNCTION void subtract_16_by_8(int half, int b) {
    subtract_mma_16x8x8(&sums_[2 * half][b], &sums_[2 * half + 1][b], l_[half], &u_[b]);
  }

  Place place_;
  bool busy_;
  T sums_[rows][cols];
  T l_[2][4];  // the tensor cores' operands
  T u_[cols];
};

}  // namespace tessel::detail::lu
