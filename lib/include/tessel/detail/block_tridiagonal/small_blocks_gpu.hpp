// Block-tridiagonal systems with small blocks on a GPU, in one launch.
//
// A team takes several systems through their block rows together. It stages each row in scratch,
// with coalesced loads in any layout, and a group of lanes does each system's arithmetic (lane_group.hpp). The forward
// substitution uses the factors while they are there.
#pragma once

#include <tessel/detail/backend/async_copy.hpp>
#include <tessel/detail/backend/launch_gpu.hpp>
#include <tessel/detail/block_tridiagonal/job.hpp>
#include <tessel/detail/block_tridiagonal/lane_group.hpp>

namespace tessel::detail::block_tridiagonal {

/// Moves a block of each of a team's systems to scratch or back. A thread has one row or column of one system, chosen
/// so that lanes are on neighbouring addresses. It is the same in every block, so a thread may replace what it has
/// stored with no barrier between.
template <class T, int Order, int Systems>
class BlockMover {
 public:
  using Staged = StagedBlock<T, Order>[Systems];

  TESSEL_FUNCTION BlockMover(const Matrices<T>& like, i64 first_system, i64 count, u32 rank)
      : is_row_(like.column_major()),
        slot_(static_cast<int>(like.interleaved() ? rank % Systems : rank / Order)),
        line_(static_cast<int>(like.interleaved() ? rank / Systems : rank % Order)),
        system_(first_system + slot_),
        size_(system_ < count && line_ < like.rows ? like.rows : 0) {}

  /// The blocks are there after await_copy_batches and a barrier.
  template <class Element>
  TESSEL_FUNCTION void start_load(const Matrices<Element>& from, Staged& to) const {
    AsyncCopies<T, Order> copies;
    compiler_barrier();
    along_line(from, to, [&](int i, Element* given, T* staged, bool there) { copies.start(i, staged, given, there); });
    along_line(from, to, [&](int i, Element* /*given*/, T* staged, bool /*there*/) { copies.finish(i, staged); });
    end_copy_batch();
  }

  TESSEL_FUNCTION void store(Staged& from, const Matrices<T>& to) const {
    along_line(to, from, [](int /*i*/, T* given, const T* staged, bool there) {
      if (there) {
        *given = *staged;
      }
    });
  }

 private:
  template <class Element, class Visit>
  TESSEL_FUNCTION void along_line(const Matrices<Element>& blocks, Staged& staged, const Visit& visit) const {
    int line = line_;
    int size = size_;
    int step = is_row_ ? 1 : +StagedBlock<T, Order>::row_stride;
    optimisation_barrier(line);  // or every address and test is kept in a register from one block row to the next
    optimisation_barrier(size);
    optimisation_barrier(step);
    Element* given = blocks[system_].data + line * (is_row_ ? blocks.row_stride : blocks.col_stride);
    T* const first = &staged[slot_](is_row_ ? line : 0, is_row_ ? 0 : line);
    unrolled<Order>([&](int i) {
      visit(i, given, first + i * step, i < size);
      given += is_row_ ? blocks.col_stride : blocks.row_stride;
    });
  }

  bool is_row_;
  int slot_;
  int line_;
  i64 system_;
  int size_;
};

template <class T, int Order>
struct SmallBlocks {
  static constexpr int threads = Order * sizeof(T) > 128 ? 64 : 128;
  static constexpr int systems = threads / Order;
  static constexpr int teams_per_sm = Order * sizeof(T) <= 32 ? 8 : Order * sizeof(T) <= 64 ? 6 : 4;

  /// Going forward, the diagonal blocks; and the lower ones, then the upper. Going back, upper blocks in turn.
  struct Scratch {
    StagedBlock<T, Order> blocks[2][systems];
  };

  Job<T> job;

  /// One thread's part. It keeps its entries of the first right-hand side in registers, and of others in b.
  template <class Team>
  class Sweeps {
   public:
    TESSEL_FUNCTION Sweeps(const Team& team, const Job<T>& job, Scratch& scratch)
        : team_(team),
          job_(job),
          scratch_(scratch),
          slot_(team.rank() / Order),
          system_(i64{team.index()} * systems + slot_),
          mover_(job.diagonal.first, system_ - slot_, job.count, team.rank()),
          group_(team, job.m(), system_ < job.count) {}

    TESSEL_FUNCTION void forward(int i) {
      const Team& team = team_;
      auto& diagonals = scratch_.blocks[0];
      auto& others = scratch_.blocks[1];
      mover_.start_load(job_.diagonal[i], diagonals);
      if (i > 0) {
        mover_.start_load(job_.lower[i], others);
      }
      T x = side(i, 0);
      int pivot = group_.works() && !job_.factors() ? job_.pivots[i][system_](group_.lane(), 0) : 0;
      await_copy_batches<0>();
      team.barrier();  // the blocks are staged before they are used

      if (i > 0) {
        subtract_from_sides(i, x, others[slot_], i - 1);
      }
      if (job_.factors()) {
        factor(i, pivot);
      }
      const int origin = group_.origin(pivot);
      const bool has_upper = job_.factors() && i + 1 < job_.n;
      if (has_upper) {
        group_.solve_for_upper(diagonals[slot_], origin, others[slot_]);
      }
      TESSEL_UNROLL_BY(1)
      for (int j = 0; j < job_.sides(); ++j) {
        const T solved = group_.solve(diagonals[slot_], origin, j == 0 ? x : side(i, j));
        last_ = j == 0 ? solved : last_;
        set_side(i, j, solved);
      }
      team.barrier();  // the blocks are final, and no longer read, before they are stored or replaced

      if (job_.factors()) {
        mover_.store(diagonals, job_.diagonal[i]);
      }
      if (has_upper) {
        mover_.store(others, job_.upper[i]);
      }
    }

    TESSEL_FUNCTION void backward() {
      const Team& team = team_;
      const auto fetch = [&](int i) {
        mover_.start_load(job_.upper[i], scratch_.blocks[i & 1]);
        return side(i, 0);
      };
      T next = fetch(job_.n - 2);
      TESSEL_UNROLL_BY(1)
      for (int i = job_.n - 2; i >= 0; --i) {
        T x = next;
        await_copy_batches<0>();
        team.barrier();  // these blocks are staged, and the last ones are read before the next replace them
        if (i > 0) {
          next = fetch(i - 1);
        }
        subtract_from_sides(i, x, scratch_.blocks[i & 1][slot_], i + 1);
        last_ = x;
        set_side(i, 0, x);
      }
    }

    TESSEL_FUNCTION void report() const {
      const u32 fault = team_.template reduce_max<Order>(fault_);
      if (group_.works() && group_.lane() == 0) {
        job_.status[system_] = static_cast<int>(fault == 0 ? 0 : ~fault);
      }
    }

   private:
    TESSEL_FUNCTION void note_unless(bool good, int status) {
      fault_ = good || !group_.works() ? fault_ : max(fault_, ~static_cast<u32>(status));
    }

    TESSEL_FUNCTION T side(int i, int j) const {
      return group_.works() && j < job_.sides() ? job_.b[i][system_](group_.lane(), j) : T{};
    }

    /// An entry that is not finite at any step stays so.
    TESSEL_FUNCTION void set_side(int i, int j, const T& entry) {
      if (group_.works()) {
        job_.b[i][system_](group_.lane(), j) = entry;
        note_unless(all_finite(entry), job_.n * job_.m() + 1);
      }
    }

    /// b(i) -= block b(neighbour), where x stands for the first side.
    TESSEL_FUNCTION void subtract_from_sides(int i, T& x, const StagedBlock<T, Order>& block, int neighbour) {
      TESSEL_UNROLL_BY(1)
      for (int j = 0; j < job_.sides(); ++j) {
        const T entry = group_.minus_block_product(j == 0 ? x : side(i, j), block, j == 0 ? last_ : side(neighbour, j));
        if (j == 0) {
          x = entry;
        } else {
          set_side(i, j, entry);
        }
      }
    }

    /// The upper blocks arrive meanwhile.
    TESSEL_FUNCTION void factor(int i, int& pivot) {
      const Team& team = team_;
      StagedBlock<T, Order>& diagonal = scratch_.blocks[0][slot_];
      if (i > 0) {
        group_.update_diagonal(diagonal, scratch_.blocks[1][slot_]);
      }
      team.barrier();  // columns are updated before rows are taken, and lower blocks are read before they are replaced

      if (i + 1 < job_.n) {
        mover_.start_load(job_.upper[i], scratch_.blocks[1]);
      }
      group_.factor(diagonal, job_.pivoting, pivot);
      if (group_.works()) {
        job_.pivots[i][system_](group_.lane(), 0) = pivot;
      }
      await_copy_batches<0>();
      team.barrier();  // the factors and the upper blocks are in scratch before they are used

      note_unless(lu::is_usable_pivot(diagonal(group_.lane(), group_.lane())), i * job_.m() + group_.lane() + 1);
    }

    const Team& team_;
    const Job<T>& job_;
    Scratch& scratch_;
    int slot_;
    i64 system_;
    BlockMover<T, Order, systems> mover_;
    LaneGroup<T, Order, Team> group_;
    T last_ = {};    // the first side's entry in the block row that was taken last
    u32 fault_ = 0;  // the complement of a status, so that the least is the largest
  };

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    if (job.failed()) {
      return;
    }
    Sweeps<Team> sweeps(team, job, scratch);
    TESSEL_UNROLL_BY(1)
    for (int i = 0; i < job.n; ++i) {
      sweeps.forward(i);
    }
    if (job.sides() > 0 && job.n > 1) {
      sweeps.backward();
    }
    if (job.factors()) {
      sweeps.report();
    }
  }
};

template <int Order = tuning::least_lanes, class Exec, class T>
void launch_small_blocks(const Exec& exec, const Job<T>& job) {
  if constexpr (Order < tuning::register_order<T>) {
    if (job.m() > Order) {
      launch_small_blocks<2 * Order>(exec, job);
      return;
    }
  }
  using Kernel = SmallBlocks<T, Order>;
  launch_gpu(exec, "tessel::block_tridiagonal::small", ceil_div(job.count, Kernel::systems), Kernel{job});
}

}  // namespace tessel::detail::block_tridiagonal
