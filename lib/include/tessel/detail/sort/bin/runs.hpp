// The runs of equal keys that a GPU sorts in place of the rows, and the kernel that finds them.
#pragma once

#include <tessel/detail/backend/report_fault.hpp>
#include <tessel/detail/sort/bin/job.hpp>
#include <tessel/detail/sort/radix_gpu/onesweep_pass.hpp>
#include <tessel/detail/team/last_team.hpp>
#include <tessel/detail/team/tile_chain.hpp>
#include <tessel/detail/team/tile_list.hpp>

namespace tessel::detail::sort {

/// A run's key holds its bin, and below that its length, which the sort ignores. Its value is its first row.
struct RunOrder {
  using Bits = u32;
  int length_bits;

  TESSEL_FUNCTION u32 key_of(u32 bin, int length) const { return bin << length_bits | (length - 1); }
  TESSEL_FUNCTION u32 bin_of(u32 key) const { return key >> length_bits; }
  TESSEL_FUNCTION u32 length_of(u32 key) const { return (key & ((1U << length_bits) - 1)) + 1; }

  TESSEL_FUNCTION static u32 last_key() { return ~0U; }
  /// The shift extends the sign, which keeps the order, and puts last_key in the last bucket.
  TESSEL_FUNCTION u32 bucket(u32 key, int digit) const {
    return static_cast<u32>(static_cast<int>(key) >> (length_bits + 8 * digit)) & 0xff;
  }
  TESSEL_FUNCTION static u32 bucket_flip(int /*digit*/) { return 0; }
};

/// What the kernels of one binning tell each other. It starts as zeros.
struct RunPlan {
  static constexpr int most_digits = 4;

  u64 finished_teams;
  u32 runs;
  u32 far_rows;
  /// Error flags: for all later kernels; for a plain gather; and for one through records.
  int bad;
  int bad_or_far;
  int bad_or_near;
  PassDescriptor<u32, u32> descriptors[most_digits];
  u32 counts[most_digits][tuning::radix];
};

TESSEL_FUNCTION bool are_far_apart(u32 bin, u32 other, u32 cells) {
  return max(bin, other) - min(bin, other) > cells / tuning::far_fraction && max(bin, other) < cells;
}

/// Teams take tiles until none is left, and count the digits of the runs that they write. The last plans the passes.
template <class Bits>
struct EncodeRuns {
  static constexpr int threads = TileList::threads;
  static constexpr int teams_per_sm = 6;
  static_assert(threads == tuning::radix);
  using Chain = TileChain<u32, true>;

  struct Scratch {
    TileList heads;
    Chain::Scratch chain;
    u32 counts[RunPlan::most_digits][tuning::radix];
    ScanScratch<u32, threads> scans[RunPlan::most_digits];
    bool is_last;
  };

  CellKeys<Bits> keys;
  RunOrder order;
  int digits;
  DoubleBuffer<u32, u32> buffers;
  Chain chain;
  RunPlan* plan;
  u64* starts;
  FaultRecord* faults;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    for (int digit = 0; digit < digits; ++digit) {
      scratch.counts[digit][team.rank()] = 0;
    }
    u32 far_rows = 0;
    for (i64 tile = 0; (tile = chain.take_ticket(team, scratch.chain)) * TileList::size < keys.n;) {
      far_rows += encode(team, scratch, tile);
    }
    for (int digit = 0; digit < digits; ++digit) {
      if (const u32 count = scratch.counts[digit][team.rank()]; count != 0) {
        add_unread_relaxed(&plan->counts[digit][team.rank()], count);
      }
    }
    if (far_rows = warp_total(team, far_rows, Plus()); team.lane() == 0 && far_rows != 0) {
      add_unread_relaxed(&plan->far_rows, far_rows);
    }
    if (is_last_team(team, &plan->finished_teams, scratch.is_last)) {
      make_plan(team, scratch);
    }
  }

  /// Returns how many of this thread's runs are far from the row before them.
  template <class Team>
  TESSEL_FUNCTION u32 encode(const Team& team, Scratch& scratch, i64 tile) const {
    const i64 first = tile * TileList::size;
    const int valid = TileList::valid(tile, keys.n);
    const Strided<const Bits> own = keys.keys.from(first);
    const int within_run = (1 << order.length_bits) - 1;
    const u32 flags = TileList::flags_of(
        team, valid, [&](int i) { return (own[i] != own[max(i - 1, 0)]) | ((i & within_run) == 0); });
    const int count = scratch.heads.fill(team, flags, [&](int runs) { chain.publish(tile, runs); });
    const u32 before = chain.prefix(team, scratch.chain, tile, 0, count, Plus());
    if (team.rank() == 0 && first + valid == keys.n) {
      plan->runs = before + count;
    }
    u32 far_rows = 0;
    bool bad = false;
    for (int k = team.rank(); k < count; k += threads) {
      const int head = scratch.heads[k];
      const Bits key = own[head];
      bad = bad || keys.is_bad(key);
      far_rows += are_far_apart(keys.bin(key), keys.bin(own[max(head - 1, 0)]), keys.cells) ? 1 : 0;
      const u32 run = order.key_of(keys.bin(key), (k + 1 < count ? scratch.heads[k + 1] : valid) - head);
      buffers.primary.keys.data[before + k] = run;
      buffers.primary.values.data[before + k] = static_cast<u32>(first + head);
      TESSEL_UNROLL
      for (int digit = 0; digit < RunPlan::most_digits; ++digit) {
        if (digit < digits) {
          add_relaxed(&scratch.counts[digit][order.bucket(run, digit)], 1U);
        }
      }
    }
    if (bad) {
      report_fault(faults, DataFault::bad_cell);
      store_relaxed(&plan->bad, 1);
    }
    return far_rows;
  }

  template <class Team>
  TESSEL_FUNCTION void make_plan(const Team& team, Scratch& scratch) const {
    u32 counts[RunPlan::most_digits];
    TESSEL_UNROLL
    for (int digit = 0; digit < RunPlan::most_digits; ++digit) {
      counts[digit] = plan->counts[digit][team.rank()];
    }
    TESSEL_UNROLL
    for (int digit = 0; digit < RunPlan::most_digits; ++digit) {
      if (digit < digits) {
        starts[digit * threads + team.rank()] = team_exclusive_sum(team, counts[digit], scratch.scans[digit]);
      }
    }
    if (team.rank() < digits) {
      plan->descriptors[team.rank()] = {team.rank(), 0, buffers[team.rank()], buffers[team.rank() + 1]};
    } else if (team.rank() == threads - 1) {
      const bool far = plan->far_rows > keys.n / tuning::far_rows_fraction;
      plan->bad_or_far = plan->bad != 0 || far ? 1 : 0;
      plan->bad_or_near = plan->bad != 0 || !far ? 1 : 0;
    }
  }
};

/// A Onesweep pass over as many of its rows as there are runs.
template <tuning::Tiles Size>
struct SortRuns {
  using Pass = OnesweepPass<RunOrder, u32, Size>;
  static constexpr int threads = Pass::threads;
  static constexpr int teams_per_sm = Pass::teams_per_sm;
  using Scratch = typename Pass::Scratch;

  Pass pass;
  const RunPlan* plan;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const i64 runs = min<i64>(plan->runs - pass.first, pass.count);
    if (i64{team.index()} * Pass::tile_size < runs) {
      Pass shorter = pass;
      shorter.count = static_cast<u32>(runs);
      shorter(team, scratch);
    }
  }
};

}  // namespace tessel::detail::sort
