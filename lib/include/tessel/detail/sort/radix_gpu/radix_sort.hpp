// Onesweep, a least-significant-digit radix sort (Adinets and Merrill, 2022), as in CUB's DeviceRadixSort. A digit is a
// byte of the key, and its 256 values are the bins.
//
//   1. digit_histogram.hpp  Tests whether the keys are sorted. If not, counts the bins of all digits in one read.
//   2. plan_passes.hpp      Scans those counts, and decides which digits need a pass.
//   3. onesweep_pass.hpp    For each digit, one launch ranks and scatters the keys, with decoupled look-back.
//   4. tie_fixup.hpp        Orders keys that tie on the sorted digits, or copies back from the alternate buffer.
//      bucket_finish.hpp    The same for 32-bit integers, which tie in whole buckets.
//
// Where it departs from the paper: a digit on which all keys agree gets no pass; keys of 32 or 64 bits may be sorted by
// their leading digits alone, which is why there is a step 4; and rows that fit one team's registers take
// single_team.hpp. The plan is made on the device, so the host never waits. It queues every kernel that could be
// needed, and those that the plan leaves out return at once.
#pragma once

#include <tessel/detail/backend/launch_roomy.hpp>
#include <tessel/detail/core/block_layout.hpp>
#include <tessel/detail/core/workspace.hpp>
#include <tessel/detail/sort/job.hpp>
#include <tessel/detail/sort/radix_gpu/bucket_finish.hpp>
#include <tessel/detail/sort/radix_gpu/digit_histogram.hpp>
#include <tessel/detail/sort/radix_gpu/onesweep_pass.hpp>
#include <tessel/detail/sort/radix_gpu/plan_passes.hpp>
#include <tessel/detail/sort/radix_gpu/single_team.hpp>
#include <tessel/detail/sort/radix_gpu/tie_fixup.hpp>
#include <tessel/detail/team/for_each.hpp>

namespace tessel::detail::sort {

template <class Exec, class Order, class Value, tuning::Tiles Size = tuning::Tiles::long_tiles>
class GpuRadixSort {
  using Key = typename Order::Bits;
  using Pass = OnesweepPass<Order, Value, Size>;
  using BinLookBack = typename Pass::BinLookBack;
  using Job = RadixJob<Order, Value>;
  static constexpr int digits = sizeof(Key);
  static constexpr int radix = tuning::radix;

 public:
  /// Look-back counts have 30 bits, so a pass over more rows than that takes several launches.
  static constexpr i64 max_launch_tiles = BinLookBack::max_total / Pass::tile_size;

  /// If it `may_skip_low_digits`, long keys can be sorted by their leading digits, and the ties fixed up afterwards.
  /// Rows with keys of 32 bits must then be contiguous.
  GpuRadixSort(Workspace<Exec>& workspace, const SortJob<Order, Value>& job, bool may_skip_low_digits,
               i64 launch_tiles = max_launch_tiles)
      : exec_(workspace.exec()),
        job_{job.order, job.n, {job.rows.keys, job.argsort ? Strided<Value>{} : job.rows.values}, {}, job.argsort, {}},
        launch_rows_(launch_tiles * Pass::tile_size),
        launches_(ceil_div(job.n, launch_rows_)),
        table_words_(BinLookBack::table_words(ceil_div(min(job.n, launch_rows_), Pass::tile_size))),
        presort_check_teams_(striding_teams<FindDisorder<Order>>(exec_, job.n, tuning::count_least_keys_per_thread)),
        most_ranges_(Job::may_skip_digits && may_skip_low_digits ? Job::most_ranges(job.n) : 0),
        probe_{Job::may_leave_buckets && may_skip_low_digits ? SpreadProbe::samples_for(job.n) : 0} {
    BlockLayout layout;
    const auto totals = layout.add<u64>(digits * radix);
    const auto tickets = layout.add<u32>(launches_ * digits);
    const auto table = layout.add<u32>(table_words_);
    const auto probed = layout.add<u32>(SpreadProbe::words_for(probe_.samples));
    counter_words_ = static_cast<i64>(layout.bytes() / sizeof(u64));
    const auto starts = layout.add<u64>((launches_ + 1) * digits * radix);
    const auto disorder = layout.add<u32>(presort_check_teams_);
    const auto plan = layout.add<RadixPlan<Key, Value>>(1);
    const auto ranges = layout.add<RowRange>(2 * most_ranges_);
    const auto keys = layout.add<Key>(job.n);
    const auto more_keys = layout.add<Key>(job.argsort && digits > 2 ? job.n : 0);
    const auto values = layout.add<Value>(has_values<Value> ? job.n : 0);

    void* const block = workspace.acquire(layout.bytes());
    totals_ = totals.in(block);
    tickets_ = tickets.in(block);
    table_ = table.in(block);
    probe_.words = probed.in(block);
    starts_ = starts.in(block);
    disorder_ = disorder.in(block);
    ranges_ = ranges.in(block);
    job_.plan = plan.in(block);
    job_.buffers = {{job.argsort ? Strided<Key>{more_keys.in(block)} : job.rows.keys, job.rows.values},
                    {{keys.in(block)}, {values.in(block)}}};
  }

  void run() const {
    make_plan();
    for (int pass = 0; pass < digits; ++pass) {
      scatter(pass);
    }
    using Finish = FinishPasses<Order, Value>;
    launch_gpu(exec_, "tessel::sort::finish_passes", striding_teams<Finish>(exec_, job_.n, reads_in_flight),
               Finish{job_, ranges_});
    if constexpr (Job::may_skip_digits) {
      using FixUp = std::conditional_t<Job::may_leave_ties, FixUpTies<Order, Value>, FinishBuckets<Order, Value>>;
      RowRange* const ranges_to_merge = ranges_ + most_ranges_;
      launch_gpu_over(exec_, "tessel::sort::tie_fixup", most_ranges_, FixUp{job_, ranges_, ranges_to_merge});
      launch_gpu_over(
          exec_, "tessel::sort::finish", most_ranges_,
          SortRanges<Order, Value>{job_.order, job_.buffers, ranges_to_merge, &job_.plan->ranges_to_merge, 0});
    }
  }

  /// In the device's memory.
  [[nodiscard]] const RadixPlan<Key, Value>* plan() const { return job_.plan; }

 private:
  void make_plan() const {
    const Strided<const Key> keys = job_.input.keys.read_only();
    launch_gpu(exec_, "tessel::sort::check_order", presort_check_teams_,
               FindDisorder<Order>{job_.order, keys, job_.n, disorder_, totals_, counter_words_});
    launch_gpu(exec_, "tessel::sort::count", max(presort_check_teams_, teams_for_32_bit_counts(job_.n)),
               DigitHistogram<Order>{job_.order, keys, job_.n, totals_, disorder_,
                                     static_cast<int>(presort_check_teams_), probe_});
    launch_gpu(exec_, "tessel::sort::plan", digits + 1,
               PlanPasses<Order, Value>{job_, totals_, starts_, most_ranges_ > 0, probe_});
  }

  void scatter(int pass) const {
    for (i64 launch = 0; launch < launches_; ++launch) {
      if (launches_ > 1) {  // a look-back table is left ready only for the next pass over the same tiles
        gpu_for_each(exec_, "tessel::sort::clear", table_words_ / 2, Zero<u64>{{reinterpret_cast<u64*>(table_)}});
      }
      const i64 first = launch * launch_rows_;
      const i64 rows = min(launch_rows_, job_.n - first);
      const Pass kernel{job_.order,
                        &job_.plan->descriptors[pass],
                        pass,
                        first,
                        static_cast<u32>(rows),
                        starts_ + launch * digits * radix,
                        tickets_ + launch * digits + pass,
                        table_};
      if constexpr (Size == tuning::Tiles::roomy_tiles) {
        launch_roomy(exec_, "tessel::sort::onesweep", ceil_div(rows, Pass::tile_size), kernel);
      } else {
        launch_gpu(exec_, "tessel::sort::onesweep", ceil_div(rows, Pass::tile_size), kernel);
      }
    }
  }

  const Exec& exec_;
  Job job_;
  i64 launch_rows_;
  i64 launches_;  // for each pass
  i64 table_words_;
  i64 presort_check_teams_;
  i64 most_ranges_;
  SpreadProbe probe_;
  i64 counter_words_ = 0;  // totals, tickets, table and probe, which lie together
  u64* totals_ = nullptr;
  u32* tickets_ = nullptr;
  u32* table_ = nullptr;
  u64* starts_ = nullptr;  // by launch, digit and bin
  u32* disorder_ = nullptr;
  RowRange* ranges_ = nullptr;
};

template <class Order, class Value, class Exec>
i64 most_rows_in_short_tiles(const Exec& exec) {
  using Pass = OnesweepPass<Order, Value, tuning::Tiles::short_tiles>;
  constexpr std::size_t row_bytes = sizeof(typename Order::Bits) + (has_values<Value> ? sizeof(Value) : 0);
  return resident_teams<Pass>(exec) * Pass::tile_size / tuning::short_tiles_headroom(row_bytes);
}

template <class Exec, class Order, class Value>
void gpu_radix_sort(Workspace<Exec>& workspace, const SortJob<Order, Value>& job) {
  using Few = SingleTeamSort<Order, Value, true>;
  using Small = SingleTeamSort<Order, Value>;
  const auto run = [&](const auto& sort) {
    if (!job.only_reserve) {
      sort.run();
    }
  };
  constexpr bool is_wide = sizeof(typename Order::Bits) == 8;
  constexpr bool are_doubles = std::is_same_v<Order, OrderOf<double>>;
  const i64 rows_per_sm = job.n / device_of(workspace.exec()).sms;
  const bool may_skip_low_digits = is_wide ? rows_per_sm >= tuning::least_rows_per_sm_for_ties
                                           : rows_per_sm >= tuning::least_rows_per_sm_for_buckets &&
                                                 job.rows.keys.stride == 1 && job.rows.values.stride == 1;
  // A program that is built for roomy tiles has no long ones. On a smaller device it takes short ones.
  using Roomy = OnesweepPass<Order, Value, tuning::Tiles::roomy_tiles>;
  constexpr std::size_t roomy_bytes = sizeof(typename Roomy::Scratch);
  constexpr bool is_roomy = sizeof(typename Order::Bits) == 4 && sizeof(Value) <= 4 &&
                            is_built_with_room<Exec>(Roomy::teams_per_sm, roomy_bytes);
  constexpr auto longest = is_roomy ? tuning::Tiles::roomy_tiles : tuning::Tiles::long_tiles;
  if constexpr (is_wide) {
    if (job.n <= tuning::most_merged_wide_keys && !job.argsort) {
      launch_gpu(workspace.exec(), "tessel::sort::finish", job.only_reserve ? 0 : 1,
                 SortRanges<Order, Value>{job.order, {job.rows, {}}, nullptr, nullptr, job.n});
      return;
    }
  }
  if (job.n <= Few::capacity) {
    launch_gpu(workspace.exec(), "tessel::sort::small", job.only_reserve ? 0 : 1,
               Few{job.order, job.rows, static_cast<int>(job.n), job.argsort});
  } else if (job.n <= (are_doubles ? min<i64>(Small::capacity, tuning::most_doubles_in_one_team) : Small::capacity)) {
    launch_gpu(workspace.exec(), "tessel::sort::small", job.only_reserve ? 0 : 1,
               Small{job.order, job.rows, static_cast<int>(job.n), job.argsort});
  } else if (job.n <= most_rows_in_short_tiles<Order, Value>(workspace.exec()) ||
             (is_roomy && most_scratch_words(workspace.exec()) * sizeof(u32) < roomy_bytes)) {
    run(GpuRadixSort<Exec, Order, Value, tuning::Tiles::short_tiles>(workspace, job, may_skip_low_digits));
  } else {
    run(GpuRadixSort<Exec, Order, Value, longest>(workspace, job, may_skip_low_digits));
  }
}

}  // namespace tessel::detail::sort
