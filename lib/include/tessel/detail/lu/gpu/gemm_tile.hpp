// One tile of the GEMM c -= l u, by one team: the usual main loop, with a pipeline of stages in scratch.
//
// While one stage of l and u is multiplied (gemm_fragments.hpp), later ones are on their way. Each step's operands are
// read during the step before. Unlike in a BLAS, the accumulators start from c, and k is never split.
#pragma once

#include <tessel/detail/backend/async_copy.hpp>
#include <tessel/detail/backend/device.hpp>
#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/core/strided.hpp>
#include <tessel/detail/lu/gpu/gemm_fragments.hpp>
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
  if constexpr (wants_tensor_cores && std::is_same_v<RealOf<T>, double> && DeviceTraits<Exec>::built_for.fp64_mma) {
    if (device_of(exec).fp64_mma) {
      return launch(std::true_type{});
    }
  }
  return launch(std::false_type{});
}

/// Brings an operand of `Size` rows to scratch, `Depth` columns at a time, with lanes on neighbouring addresses. Past
/// its ends come zeros: the negated product of +0 and +0 leaves even a zero's sign as it is.
template <class T, int Size, int Depth, int Threads, bool ByRows>
class OperandLoader {
  static constexpr int columns_at_once = min(Threads / 32, Depth);
  static constexpr int rows_at_once = Threads / columns_at_once;
  static constexpr int down = Size / rows_at_once;

 public:
  using Staged = StagedOperand<T, Size, Depth, ByRows>;
  static constexpr int copies = down * Depth / columns_at_once;
  static_assert(Depth % columns_at_once == 0 && Size % rows_at_once == 0);

  template <class PlaceOfRow>
  TESSEL_FUNCTION OperandLoader(const Matrix<const T>& from, u32 rank, const PlaceOfRow& place_of_row)
      : k_(from.column_major() ? rank / rows_at_once : rank % columns_at_once),
        row_step_(rows_at_once * from.row_stride),
        column_step_(columns_at_once * from.col_stride) {
    const int row = from.column_major() ? rank % rows_at_once : rank / columns_at_once;
    place_ = k_ * Staged::stride + place_of_row(row) * Staged::row_step;
    rows_left_ = from.rows - row;
    next_ = from.data + row * from.row_stride + k_ * from.col_stride;
    optimisation_barrier(place_);
    optimisation_barrier(rows_left_);
    optimisation_barrier(k_);
  }

  /// Starts part `part` of a stage's copies. The parts must come in order.
  TESSEL_FUNCTION void start(Staged& staged, int columns_left, int part = 0, int parts = 1) {
    TESSEL_UNROLL
    for (int i = 0; i < copies; ++i) {
      if (i * parts / copies == part) {
        copies_.start(i, place(staged, i), next_ + i % down * row_step_,
                      i % down * rows_at_once < rows_left_ && k_ < columns_left - i / down * columns_at_once);
        next_ += i % down == down - 1 ? column_step_ : 0;
      }
    }
  }

  TESSEL_FUNCTION void finish(Staged& staged) const {
    TESSEL_UNROLL
    for (int i = 0; i < copies; ++i) {
      copies_.finish(i, place(staged, i));
    }
  }

 private:
  TESSEL_FUNCTION T* place(Staged& staged, int i) const {
    return staged.data() + place_ + i % down * rows_at_once * Staged::row_step +
           i / down * columns_at_once * Staged::stride;
  }

  int k_;
  i64 row_step_;
  i64 column_step_;
  int place_;
  int rows_left_;
  const T* next_;
  AsyncCopies<T, copies> copies_;
};

/// `Shape` is one of tuning.hpp's.
template <class T, bool Mma, class Shape>
struct GemmTile {
  static constexpr int rows = Shape::rows;
  static constexpr int cols = Shape::cols;
  static constexpr int threads = rows / Shape::warp_rows * (cols / Shape::warp_cols) * 32;

  struct Stage {
    StagedOperand<T, rows, Shape::depth> l;
    StagedOperand<T, cols, Shape::depth, Mma> u;
  };
  struct Scratch {
    Stage stages[Shape::stages];
  };

  /// c is at most rows x cols. The team must pass a barrier before it uses the scratch again.
  template <class Team>
  TESSEL_FUNCTION static void subtract_product(const Team& team, Scratch& scratch, const Matrix<T>& c,
                                               const Matrix<const T>& l, const Matrix<const T>& u) {
    OperandLoader<T, rows, depth, threads, false> l_loader(l, team.rank(),
                                                           [](int i) { return Fragment::place_of_row(i); });
    OperandLoader<T, cols, depth, threads, Mma> u_loader(u.transposed(), team.rank(), [](int j) { return j; });
    const auto start = [&](Stage& stage, int columns_left, int part, int parts) {
      l_loader.start(stage.l, columns_left, part, parts);
      u_loader.start(stage.u, columns_left, part, parts);
    };
    const auto finish = [&](Stage& stage) {
      l_loader.finish(stage.l);
      u_loader.finish(stage.u);
      end_copy_batch();
    };
    TESSEL_UNROLL_BY(1)
    for (int stage = 0; stage < ahead; ++stage) {
      start(scratch.stages[stage], l.cols - stage * depth, 0, 1);
      finish(scratch.stages[stage]);
    }
    Fragment fragment = fragment_of(team.rank());
    load_fragment(fragment, c);
    await_copy_batches<ahead - 1>();
    team.barrier();  // the first stage is complete before it is read

    auto operands = fragment.read(scratch.stages[0], 0, l.cols);
    TESSEL_UNROLL_BY(1)
    for (int left = l.cols, now = 0, free = ahead; left > 0; left -= depth) {
      TESSEL_UNROLL
      for (int step = 1; step < steps; ++step) {
        const auto next = fragment.read(scratch.stages[now], step * Fragment::step, left);
        start(scratch.stages[free], left - ahead * depth, step - 1, ahead > 1 ? steps - 1 : 1);
        fragment.multiply(operands);
        operands = next;
      }
      finish(scratch.stages[free]);
      await_copy_batches<ahead - 1>();
      team.barrier();  // the next stage is complete, and this one is free
      free = now;
      now = now == ahead ? 0 : now + 1;
      const auto next = fragment.read(scratch.stages[now], 0, left - depth);
      fragment.multiply(operands);
      operands = next;
    }
    await_copy_batches<0>();

    u32 rank = team.rank();
    optimisation_barrier(rank);  // or the addresses are kept from the loads, and spill
    for_entries(c, fragment_of(rank), [&](bool there, T* entry, int a, int b) {
      if (there) {
        *entry = fragment.entry(a, b);
      }
    });
  }

 private:
  using Fragment = FragmentOf<T, Mma, Shape::warp_rows, Shape::warp_cols>;
  static constexpr int depth = Shape::depth;
  static constexpr int steps = depth / Fragment::step;
  static constexpr int ahead = Shape::stages - 1;

  TESSEL_FUNCTION static Fragment fragment_of(u32 rank) {
    constexpr int warps_down = rows / Shape::warp_rows;
    return Fragment(rank / 32 % warps_down * Shape::warp_rows, rank / 32 / warps_down * Shape::warp_cols, rank % 32);
  }
};

}  // namespace tessel::detail::lu
