// Orders rows by cell on a GPU. After a step of a simulation most rows still lie beside others of their cell, so it
// sorts runs of equal keys, which are several times fewer than the rows, and at worst as many.
//
//   1. runs.hpp         Finds the runs, checks their keys, and counts their digits.
//   2. runs.hpp         A Onesweep pass for each byte that the number of cells needs.
//   3. expand_runs.hpp  Scans the runs' lengths, and writes each row's number and each cell's offset.
//
// Only the device knows how many runs there are. The host queues teams for all rows, and the spare ones return at once.
#pragma once

#include <tessel/detail/core/block_layout.hpp>
#include <tessel/detail/sort/bin/expand_runs.hpp>

namespace tessel::detail::sort {

template <class Exec>
class GpuRunSort {
  static constexpr i64 radix = tuning::radix;
  using TinyPass = SortRuns<tuning::Tiles::tiny_tiles>;
  using LongPass = SortRuns<tuning::Tiles::long_tiles>;
  using Chain = TileChain<u32, true>;

 public:
  /// Look-back counts have 30 bits, so a pass over more runs than that takes several launches.
  static constexpr i64 max_launch_rows = LongPass::Pass::BinLookBack::max_total;

  GpuRunSort(const Exec& exec, i64 n, u32 cells, i64 launch_rows = max_launch_rows)
      : exec_(exec),
        n_(n),
        order_{min(tuning::run_length_bits, 32 - ceil_log2(i64{cells} + 1))},
        digits_(max(1, (ceil_log2(i64{cells} + 1) + 7) / 8)),
        tiny_tiles_(n <= tuning::rows_per_run * resident_teams<TinyPass>(exec) * TinyPass::Pass::tile_size),
        tile_size_(tiny_tiles_ ? +TinyPass::Pass::tile_size : +LongPass::Pass::tile_size),
        launch_rows_(launch_rows / tile_size_ * tile_size_),
        launches_(ceil_div(n, launch_rows_)),
        table_words_(TinyPass::Pass::BinLookBack::table_words(ceil_div(min(n, launch_rows_), tile_size_))),
        encode_tiles_(max<i64>(2, ceil_div(n, TileList::size))),  // its teams always need a ticket
        rounds_(static_cast<int>(min<i64>(tuning::most_runs_per_thread,
                                          1 + n / (tuning::rows_per_run * resident_teams<ExpandRuns>(exec) * radix)))),
        expand_tiles_(ceil_div(n + 1, i64{ExpandRuns::threads} * rounds_)) {
    BlockLayout kept;
    rows_ = kept.add<u32>(n);
    plan_ = kept.add<RunPlan>(1);
    tickets_ = kept.add<u32>(launches_ * digits_);
    encode_chain_ = kept.add<u64>(Chain::words(encode_tiles_));
    expand_chain_ = kept.add<u64>(Chain::words(expand_tiles_));
    table_ = kept.add<u32>(table_words_);
    kept_bytes_ = kept.bytes();
    BlockLayout passing;
    starts_ = passing.add<u64>((launches_ + 1) * RunPlan::most_digits * radix);
    for (auto& array : arrays_) {
      array = passing.add<u32>(n);
    }
    passing_bytes_ = passing.bytes();
  }

  /// It takes two blocks: one that holds its results, and one that is free again when it has run.
  [[nodiscard]] std::size_t kept_bytes() const { return kept_bytes_; }
  [[nodiscard]] std::size_t passing_bytes() const { return passing_bytes_; }
  [[nodiscard]] const u32* order_in(void* kept) const { return rows_.in(kept); }
  [[nodiscard]] const RunPlan* plan_in(void* kept) const { return plan_.in(kept); }

  template <class Bits>
  void run(const CellKeys<Bits>& keys, const AnyIntegers& offsets, FaultRecord* faults, void* kept,
           void* passing) const {
    RunPlan* const plan = plan_.in(kept);
    const Rows<u32, u32> sorted{{arrays_[0].in(passing)}, {arrays_[1].in(passing)}};
    const Rows<u32, u32> spare{{arrays_[2].in(passing)}, {rows_.in(kept)}};
    const auto buffers =
        digits_ % 2 == 0 ? DoubleBuffer<u32, u32>{sorted, spare} : DoubleBuffer<u32, u32>{spare, sorted};
    gpu_for_each(exec_, "tessel::bin::clear", (kept_bytes_ - plan_.offset) / sizeof(u64),
                 Zero<u64>{{reinterpret_cast<u64*>(plan)}});
    using Encode = EncodeRuns<Bits>;
    launch_gpu(exec_, "tessel::bin::encode", striding_teams<Encode>(exec_, n_, TileList::items),
               Encode{keys, order_, digits_, buffers, Chain(encode_chain_.in(kept), encode_tiles_), plan,
                      starts_.in(passing), faults});
    for (int digit = 0; digit < digits_; ++digit) {
      tiny_tiles_ ? sort_by<TinyPass>(digit, kept, passing) : sort_by<LongPass>(digit, kept, passing);
    }
    launch_gpu(exec_, "tessel::bin::expand", expand_tiles_,
               ExpandRuns{order_, sorted, keys.cells, rounds_, Chain(expand_chain_.in(kept), expand_tiles_), plan,
                          offsets, rows_.in(kept)});
  }

 private:
  template <class Kernel>
  void sort_by(int digit, void* kept, void* passing) const {
    const RunPlan* const plan = plan_.in(kept);
    for (i64 launch = 0; launch < launches_; ++launch) {
      if (launches_ > 1) {  // a look-back table is left ready only for the next pass over the same tiles
        gpu_for_each(exec_, "tessel::bin::clear", table_words_ / 2,
                     Zero<u64>{{reinterpret_cast<u64*>(table_.in(kept))}});
      }
      const i64 first = launch * launch_rows_;
      const i64 rows = min(launch_rows_, n_ - first);
      launch_gpu(exec_, "tessel::bin::onesweep", ceil_div(rows, tile_size_),
                 Kernel{{order_, &plan->descriptors[digit], digit, first, static_cast<u32>(rows),
                         starts_.in(passing) + launch * RunPlan::most_digits * radix,
                         tickets_.in(kept) + launch * digits_ + digit, table_.in(kept)},
                        plan});
    }
  }

  const Exec& exec_;
  i64 n_;
  RunOrder order_;
  int digits_;
  bool tiny_tiles_;
  i64 tile_size_;
  i64 launch_rows_;
  i64 launches_;  // for each pass
  i64 table_words_;
  i64 encode_tiles_;
  int rounds_;
  i64 expand_tiles_;
  std::size_t kept_bytes_ = 0;
  std::size_t passing_bytes_ = 0;
  BlockLayout::Slot<u32> rows_{};
  BlockLayout::Slot<RunPlan> plan_{};  // it and all that follows start as zeros
  BlockLayout::Slot<u32> tickets_{};
  BlockLayout::Slot<u64> encode_chain_{};
  BlockLayout::Slot<u64> expand_chain_{};
  BlockLayout::Slot<u32> table_{};
  BlockLayout::Slot<u64> starts_{};
  BlockLayout::Slot<u32> arrays_[3] = {};
};

}  // namespace tessel::detail::sort
