// One tile of c -= l u, by a wide team, which passes l and u through scratch a stage at a time.
#pragma once

#include <tessel/tile/device.hpp>
#include <tessel/tile/patch.hpp>
#include <type_traits>

namespace tessel::detail {

#ifdef TESSEL_NO_TENSOR_CORES
inline constexpr bool wants_tensor_cores = false;
#else
inline constexpr bool wants_tensor_cores = true;
#endif

/// Returns launch(mma), where `mma` is std::true_type if matrix steps on T should use the instance's tensor cores. A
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
struct MatrixStep {
  using Stage = ProductStage<T>;
  static constexpr int threads = 512;
  static constexpr int rows = Stage::rows;
  static constexpr int cols = Stage::cols;
  static constexpr int depth = Stage::depth;

  struct Scratch {
    Stage stages[2];
  };

  /// c is at most rows x cols. The team must meet at a barrier before it uses the scratch again.
  template <bool Mma, class Team>
  TESSEL_FUNCTION static void subtract_product(const Team& team, Scratch& scratch, const Matrix<T>& c,
                                               const Matrix<const T>& l, const Matrix<const T>& u) {
    // Past the operands' ends come +0 and +0, whose negated product leaves even a zero's sign as it is.
    Feed<rows> l_feed(l, team.rank());
    Feed<cols> u_feed(u.transposed(), team.rank());
    const auto fetch = [&](int columns_left) {
      l_feed.fetch(columns_left);
      u_feed.fetch(columns_left);
    };
    const auto fill = [&](Stage& stage) {
      l_feed.store(stage.l);
      u_feed.store(stage.u);
    };
    fetch(l.cols);
    Patch<T, Mma> patch(c, team.rank());
    fill(scratch.stages[0]);
    fetch(l.cols - depth);
    team.barrier();  // the first stage is complete before it is read
    patch.start(scratch.stages[0]);
    TESSEL_UNROLL_BY(1)
    for (int left = l.cols, turn = 0; left > 0; left -= depth, turn ^= 1) {
      patch.take(scratch.stages[turn], left);
      fill(scratch.stages[turn ^ 1]);
      fetch(left - 2 * depth);
      team.barrier();  // the next stage is complete, and this one is free
      patch.move_on(scratch.stages[turn ^ 1]);
    }
    patch.store(c, team.rank());
  }

 private:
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
};

}  // namespace tessel::detail
