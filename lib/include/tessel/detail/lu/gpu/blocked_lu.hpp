// Right-looking blocked LU with partial pivoting, as LAPACK's getrf, with two levels of blocking and look-ahead.
//
// For each panel of a block of columns, up to the end of that block:
//   1. panel.hpp            Factors the panel (getf2).
//   2. trsm.hpp             Applies its row swaps (laswp), and solves for its rows of U (trsm).
//   3. trailing_update.hpp  Subtracts L U from the rows below (gemm).
// Then the columns to the right get steps 2 and 3 for the whole block at once.
//
// Look-ahead: if the next block's panels take cooperative launches, only that block's part of the update is launched at
// once. The spare teams of those launches do the rest, and the row swaps on the left, so one stream is enough. While
// that rest is large, one launch takes all the block's panels with their steps 2 and 3 (tall_panels.hpp).
//
// Unlike in LAPACK, each entry takes its updates one fma at a time, in ascending k. So the result has the bits of
// unblocked elimination, whatever the block sizes.
#pragma once

#include <tessel/detail/backend/launch_cooperative.hpp>
#include <tessel/detail/lu/gpu/tall_panels.hpp>
#include <tessel/detail/lu/gpu/transpose.hpp>
#include <tessel/detail/team/for_each.hpp>

namespace tessel::detail::lu {

/// TRSM with rows and columns [first, end) of a lower triangle, in the same rows of b. `start` is the first launch,
/// with the row swaps that come before.
template <class Exec, class T>
void trsm_block(const Exec& exec, TrsmJob<T> start, const Matrices<const T>& a, int first, int end) {
  const int first_col = start.triangle.first_col;
  const Matrices<T> b = start.b.block(0, first_col, start.b.rows, start.b.cols - first_col);
  for (int top = first; top < end; top += tuning::trsm_rows<T>) {
    const int size = min(tuning::trsm_rows<T>, end - top);
    start.triangle.l = a.block(top, top, size, size);
    start.triangle.top = top;
    launch_block_trsm(exec, start);
    launch_update(exec, update_below(start.count, a, b, top, top + size, end), start.error_flag);
    start.b = b;
    start.swaps = {};
    start.triangle.first_col = 0;
  }
}

template <class Exec, class T>
class BlockedLu {
  template <class Mma>
  using Tall = FactorTallPanels<T, Mma::value>;
  static constexpr int panel = tuning::panel<T>;
  static constexpr const char* panel_label = "tessel::lu::panel";

 public:
  BlockedLu(const Exec& exec, const FactorJob<T>& job, const tuning::Blocking& blocking)
      : exec_(exec),
        job_(job),
        blocking_(blocking),
        most_teams_(job.a.rows > tuning::panel_rows ? tall_teams_held(exec) : 0) {}

  /// The words that `run` needs: a ticket for each panel, and the PivotExchange.
  [[nodiscard]] i64 words() const {
    return most_teams_ == 0 ? 0 : tickets() + i64{most_teams_} * PivotExchange<T>::slots_per_team;
  }

  /// For matrices of the shape that the constructor was given.
  void run(const FactorJob<T>& job, u64* memory) {
    job_ = job;
    memory_ = memory;
    rounds_ = 0;
    clear(memory, words());
    const bool by_rows =
        job_.a.column_major() && job_.a.rows == job_.a.cols && job_.a.rows >= blocking_.least_order_to_transpose;
    transpose_if(by_rows);
    for (int first = 0, end = 0; first < job_.steps(); first = end) {
      const int cols_end = block_end(first);
      end = min(cols_end, job_.steps());
      factor_block({job_, first, end, cols_end});
      finish_block(first, end, cols_end);
    }
    transpose_if(by_rows);
  }

 private:
  /// Panels that need more teams than this take ordinary launches.
  static int tall_teams_held(const Exec& exec) {
    return with_tensor_cores<T>(exec, [&](auto mma) {
      return co_resident_teams(exec, "tessel::lu::probe",
                               min(CooperativeLaunch<Exec>::most_teams(exec), int{PivotExchange<T>::most_teams}),
                               Tall<decltype(mma)>{});
    });
  }

  [[nodiscard]] i64 tickets() const { return ceil_div(ceil_div(job_.steps(), panel), 16) * 16; }  // whole lines
  [[nodiscard]] int teams_for(int first) const {
    return static_cast<int>(ceil_div(job_.a.rows - first, tuning::panel_rows));
  }
  [[nodiscard]] bool is_tall(int first) const { return teams_for(first) > 1 && teams_for(first) <= most_teams_; }
  [[nodiscard]] Matrices<T> columns(int begin, int end) const {
    return job_.a.block(0, begin, job_.a.rows, end - begin);
  }

  void clear(u64* words, i64 count) const { gpu_for_each(exec_, "tessel::lu::clear", count, Zero<u64>{{words}}); }

  void transpose_if(bool wanted) {
    for (i64 system = 0; wanted && system < job_.count; ++system) {
      transpose_in_place(exec_, job_.a[system]);
    }
    job_.a = wanted ? job_.a.transposed() : job_.a;
  }

  /// Nothing hides the first block, so it is never deep.
  [[nodiscard]] int block_end(int first) const {
    const i64 entries = job_.count * (job_.a.rows - first) * (job_.a.cols - first);
    const int depth = first == 0 ? 0 : (job_.steps() - first) / blocking_.least_order_for_deep_blocks;
    const int block = depth == 0 ? blocking_.block : min(depth, 2) * blocking_.deep_block;
    return entries <= blocking_.cached_entries ? job_.a.cols : min(first + block, job_.a.cols);
  }

  void factor_block(const BlockOfPanels<T>& block) {
    const bool at_once = hides_whole(block);
    if (at_once) {
      launch_tall(block, block.first, true);
    }
    for (int top = block.first; top < block.end && !at_once; top += panel) {
      factor_panel(block, top);
      launch_trsm<PanelTrsm<T>>(exec_, block.trsm(top));
      launch_update(exec_, block.update(top));
    }
    deferred_ = {};
  }

  /// Whether the deferred update takes so long that the panels' teams have time for all of a block's steps.
  [[nodiscard]] bool hides_whole(const BlockOfPanels<T>& block) const {
    const TrailingUpdate<T>& update = deferred_.update;
    const int width = block.end - block.first;
    return update.count == 1 && width > panel &&
           (is_real<T> ? 1 : i64{3}) * update.c.rows * update.c.cols >= blocking_.least_entries_to_hide_a_block;
  }

  void factor_panel(const BlockOfPanels<T>& block, int top) {
    const Panels<T> panels = block.panels(top);
    if (is_tall(top)) {
      launch_tall(block, top, false);
    } else if (panels.rows() > tuning::panel_rows) {
      launch_gpu(exec_, panel_label, job_.count, FactorPanelsInPlace<T>{panels});
    } else if (panels.rows() > tuning::short_panel_rows) {
      launch_gpu(exec_, panel_label, job_.count, FactorPanels<T, tuning::panel_rows>{panels});
    } else if (panels.rows() > tuning::short_panel_rows / 2) {
      launch_gpu(exec_, panel_label, job_.count, FactorPanels<T, tuning::short_panel_rows>{panels});
    } else {
      launch_gpu(exec_, panel_label, job_.count, FactorPanels<T, tuning::short_panel_rows / 2>{panels});
    }
  }

  void launch_tall(BlockOfPanels<T> block, int top, bool whole_block) {
    const int teams = teams_for(top);
    const auto rounds = static_cast<u32>((whole_block ? block.end : block.after(top)) - top);
    const int launches = whole_block ? 1 : static_cast<int>(ceil_div(block.end - top, panel));
    for (i64 done = 0, taken = 0; done < job_.count; done += taken) {
      taken = min<i64>(job_.count - done, most_teams_ / teams);
      block.job = job_.part(done, taken);
      if (rounds_ > ~0U - rounds) {
        clear(memory_ + tickets(), words() - tickets());
        rounds_ = 0;
      }
      with_tensor_cores<T>(exec_, [&](auto mma) {
        using Kernel = Tall<decltype(mma)>;
        const auto busy = static_cast<int>(taken * teams);
        deferred_.template take_next<typename Kernel::Tile>(done == 0 ? launches : 0, most_teams_, busy);
        const Kernel kernel{
            block, top, whole_block, {memory_ + tickets(), teams, rounds_}, deferred_, memory_ + top / panel};
        const i64 useful_teams = i64{busy} + deferred_.items();
        launch_cooperative(exec_, panel_label, static_cast<int>(min<i64>(most_teams_, useful_teams)), kernel);
      });
      rounds_ += rounds;
    }
  }

  /// Gives the columns outside a block its row swaps, and those on the right their rows of U and their update.
  void finish_block(int first, int end, int cols_end) {
    const Matrices<const T> a = job_.a.read_only();
    const RowSwaps swaps{job_.pivots.read_only(), first, end};
    if (cols_end == a.cols) {
      launch_block_trsm(exec_, TrsmJob<T>{job_.count, columns(0, first), swaps});
      return;
    }
    const int next_end = block_end(end);
    const bool hidden = end < job_.steps() && is_tall(end) && is_tall(min(next_end, job_.steps()) - 1);
    const int urgent_begin = hidden ? first : 0;
    const int urgent_end = hidden ? next_end : a.cols;
    TrsmJob<T> rows{job_.count, columns(urgent_begin, a.cols), swaps, {{}, 0, cols_end - urgent_begin}};
    rows.swaps.skip_begin = first - urgent_begin;
    rows.swaps.skip_end = cols_end - urgent_begin;
    trsm_block(exec_, rows, a, first, end);
    launch_update(exec_, update_below(job_.count, a, columns(cols_end, urgent_end), first, end, a.rows));
    deferred_ = {{job_.count, columns(0, urgent_begin), swaps},
                 update_below(job_.count, a, columns(urgent_end, a.cols), first, end, a.rows)};
  }

  const Exec& exec_;
  FactorJob<T> job_;
  tuning::Blocking blocking_;
  int most_teams_;
  u64* memory_ = nullptr;
  u32 rounds_ = 0;
  DeferredUpdate<T> deferred_;
};

}  // namespace tessel::detail::lu
