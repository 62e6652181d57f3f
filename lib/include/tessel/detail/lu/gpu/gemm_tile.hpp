// One tile of the GEMM c -= l u, by one team: the usual main loop, double-buffered in scratch.
//
// While a stage of l and u is multiplied from scratch (mma_fragment.hpp), the next is stored to the other buffer, and
// the one after is loaded into registers. Unlike in a BLAS, the accumulators start from c, and k is never split.
#pragma once

#include <tessel/detail/backend/device.hpp>
#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/lu/gpu/mma_fragment.hpp>
#include <type_traits>

namespace tessel::detail::lu {

#ifdef TESSEL_NO_TENSOR_CORES
inline constexpr bool wants_tensor_cores = false;
#else
inline constexpr bool wants_tensor_cores = true;
#endif

/// Returns launch(mma), where `mma` is std::true_type if GEMM tiles of T should use the instance's tensor cores. A
/// program that is built for a device that has them may run on one where they are slow.
template <class T, class Exec, class Launch>
auto with_tensor_cores([[maybe_unused]] const Exec& exec, const Launch& launch) {
  if constexpr (wants_tensor_cores && std::is_same_v<T, double> && DeviceTraits<Exec>::built_for.fp64_mma) {
    if (device_of(exec).fp64_mma) {
      return launch(std::true_type{});
    }
  }
  return launch(std::false_type{});
}

template <class T>
struct GemmTile {
  using Stage = GemmStage<T>;
  static constexpr int threads = 512;
  static constexpr int rows = Stage::rows;
  static constexpr int cols = Stage::cols;
  static constexpr int depth = Stage::depth;

  struct Scratch {
    Stage stages[2];
  };

  /// c is at most rows x cols. The team must pass a barrier before it uses the scratch again.
  template <bool Mma, class Team>
  TESSEL_FUNCTION static void subtract_product(const Team& team, Scratch& scratch, const Matrix<T>& c,
                                               const Matrix<const T>& l, const Matrix<const T>& u) {
    // Past the operands' ends come +0 and +0, whose negated product leaves even a zero's sign as it is.
    OperandLoader<rows> l_loader(l, team.rank());
    OperandLoader<cols> u_loader(u.transposed(), team.rank());
    const auto fetch = [&](int columns_left) {
      l_loader.fetch(columns_left);
      u_loader.fetch(columns_left);
    };
    const auto fill = [&](Stage& stage) {
      l_loader.store(stage.l);
      u_loader.store(stage.u);
    };
    fetch(l.cols);
    MmaFragment<T, Mma> fragment(c, team.rank());
    fill(scratch.stages[0]);
    fetch(l.cols - depth);
    team.barrier();  // the first stage is complete before it is read
    fragment.start(scratch.stages[0]);
    TESSEL_UNROLL_BY(1)
    for (int left = l.cols, turn = 0; left > 0; left -= depth, turn ^= 1) {
      fragment.take(scratch.stages[turn], left);
      fill(scratch.stages[turn ^ 1]);
      fetch(left - 2 * depth);
      team.barrier();  // the next stage is complete, and this one is free
      fragment.move_on(scratch.stages[turn ^ 1]);
    }
    fragment.store(c, team.rank());
  }

 private:
  /// Brings an operand of `Size` rows to scratch, `depth` columns at a time, with lanes on neighbouring addresses. Rows
  /// past its end repeat the first, and their sums are not stored.
  template <int Size>
  class OperandLoader {
   public:
    TESSEL_FUNCTION OperandLoader(const Matrix<const T>& from, u32 rank)
        : k_(from.column_major() ? rank / Size % columns_at_once : rank % columns_at_once),
          step_(columns_at_once * from.col_stride) {
      const int row = from.column_major() ? rank % Size : rank / columns_at_once % Size;
      place_ = k_ * (Size + 4) + row;
      next_ = from.data + (row < from.rows ? row : 0) * from.row_stride + k_ * from.col_stride;
      k_ = rank < Size * columns_at_once ? k_ : idle;
      optimisation_barrier(place_);
      optimisation_barrier(k_);
    }

    TESSEL_FUNCTION void fetch(int columns_left) {
      TESSEL_UNROLL
      for (int i = 0; i < depth / columns_at_once; ++i, next_ += step_) {
        held_[i] = k_ < columns_left - i * columns_at_once ? *next_ : T{};
      }
    }

    TESSEL_FUNCTION void store(T (&stage)[depth * (Size + 4)]) const {
      TESSEL_UNROLL
      for (int i = 0; i < depth / columns_at_once; ++i) {
        if (Size * columns_at_once == threads || k_ != idle) {
          stage[place_ + i * columns_at_once * (Size + 4)] = held_[i];
        }
      }
    }

   private:
    static constexpr int columns_at_once = 4;
    static constexpr int idle = INT32_MAX;
    int k_;
    i64 step_;
    int place_;
    const T* next_;
    T held_[depth / columns_at_once];
  };
};

}  // namespace tessel::detail::lu
