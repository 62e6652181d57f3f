// A single-pass scan with decoupled look-back (Merrill and Garland, 2016), as in CUB's DeviceScan.
//
// A team takes a tile from a ticket, stages it in scratch, totals its runs and blocks, looks back for its prefix
// (team/tile_chain.hpp), scans the runs, and writes the tile out. Unlike in CUB, the order of every addition is that of
// tree.hpp, and the tile waits in scratch rather than in registers, so that more teams can wait at once.
#pragma once

#include <tessel/detail/backend/cache_hints.hpp>
#include <tessel/detail/scan/tree.hpp>
#include <tessel/detail/team/tile_chain.hpp>

namespace tessel::detail::scan {

/// Lives in scratch. Padding after each 128 bytes, or each run, puts the runs of neighbouring threads in other banks.
template <class T>
class StagedTile {
 public:
  TESSEL_FUNCTION T& operator[](u32 i) { return terms_[i + i / group * padding]; }
  TESSEL_FUNCTION T* run(u32 index) { return &(*this)[index * run_terms]; }
  /// Element rank + item * 256, at a constant distance from element `rank`.
  TESSEL_FUNCTION T& striped(u32 rank, int item) {
    return (&(*this)[rank])[item * (block_terms + block_terms / group * padding)];
  }

 private:
  static constexpr u32 group = 128 >> min(3, ceil_log2(sizeof(T)));
  static constexpr u32 padding = ceil_div(4, sizeof(T));

  T terms_[tile_terms<T> + tile_terms<T> / group * padding];
};

template <class In, class T, class Op>
struct ScanOnGpu {
  using Job = ScanJob<In, T, Op>;
  static constexpr bool counts = is_counting<T, Op>;
  using Chain = TileChain<T, counts>;
  static constexpr int threads = Chain::threads;
  static constexpr int teams_per_sm = sizeof(T) <= 8 ? 5 : sizeof(T) <= 16 ? 4 : 1;
  static constexpr int blocks = tile_blocks<T>;
  static constexpr int runs = blocks * block_runs;
  static constexpr int tile_size = tile_terms<T>;
  static_assert(threads == block_terms);

  struct Scratch {
    StagedTile<T> tile;
    /// Totals, and then inclusive prefixes. A block's row is padded, for the banks.
    T of_runs[blocks][block_runs + 1];
    T of_blocks[blocks];
    T of_warps[threads / min_lanes];
    typename Chain::Scratch chain;
  };

  Job job;
  Chain chain;
  /// A team prefetches the tile this far after its own, so that memory stays busy while it looks back.
  int tiles_ahead;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const i64 tile = chain.take_ticket(team, scratch.chain);
    const i64 first = tile * tile_size;
    bool overflow = false;
    T aggregate = job.identity;
    load(team, scratch.tile, first, aggregate, overflow);
    prefetch(team, job.in, first + i64{tiles_ahead} * tile_size, tile_size, job.terms());
    if constexpr (counts) {
      if (aggregate = warp_total(team, aggregate, job.op); team.lane() == 0) {
        scratch.of_warps[team.warp()] = aggregate;
      }
    }
    team.barrier();                    // the tile is staged before its runs are read
    if (counts && team.rank() == 0) {  // integers need not wait for the tree
      for (int warp = 1; warp < team.warps(); ++warp) {
        aggregate = job.op(aggregate, scratch.of_warps[warp]);
      }
      chain.publish(tile, aggregate);
    }
    for (int run = team.rank(); run < runs; run += threads) {
      const T* const own = scratch.tile.run(run);
      scratch.of_runs[run / block_runs][run % block_runs] = fold_left<run_terms>([&](int i) { return own[i]; }, job.op);
    }
    team.barrier();  // all runs have their totals
    if (team.warp() == 0) {
      if (team.lane() < blocks) {
        scratch.of_blocks[team.lane()] = scan_in_place<block_runs>(scratch.of_runs[team.lane()]);
      }
      team.sync_lanes();  // all blocks have their totals
      if (team.lane() == 0) {
        aggregate = scan_in_place<blocks>(scratch.of_blocks);
        if constexpr (!counts) {
          chain.publish(tile, aggregate);
        }
      }
    }
    const T before = chain.prefix(team, scratch.chain, tile, job.identity, aggregate, job.op);
    TESSEL_UNROLL_BY(1)
    for (int run = team.rank(); run < runs; run += threads) {
      scan_run(scratch, run, before, overflow);
    }
    team.barrier();  // the results are complete before they are written out
    store(team, scratch.tile, first);
    if (overflow) {
      report_fault(job.faults, DataFault::integer_overflow);
    }
  }

  /// Places past the last term get the identity. Integers are added to `sum` too.
  template <class Team>
  TESSEL_FUNCTION void load(const Team& team, StagedTile<T>& tile, i64 first, T& sum, bool& overflow) const {
    const auto stage = [&](int item, const T& term) {
      tile.striped(team.rank(), item) = term;
      if (counts) {
        sum = job.op(sum, term);
      }
    };
    const i64 left = job.terms() - first;
    if (left >= tile_size && job.in.stride == 1) {
      constexpr int at_once = min<int>(blocks, 128 / sizeof(In));
      const In* const own = job.in.data + first + team.rank();
      TESSEL_UNROLL
      for (int start = 0; start < blocks; start += at_once) {
        Blank<In> terms[at_once];
        TESSEL_UNROLL
        for (int item = 0; item < at_once; ++item) {
          terms[item].value = own[(start + item) * threads];
        }
        TESSEL_UNROLL
        for (int item = 0; item < at_once; ++item) {
          stage(start + item, Job::converted(terms[item].value, overflow));
        }
      }
      return;
    }
    constexpr int at_once = min(blocks, 4);
    TESSEL_UNROLL_BY(1)
    for (int start = 0; start < blocks; start += at_once) {
      Blank<T> terms[at_once];
      TESSEL_UNROLL
      for (int item = 0; item < at_once; ++item) {
        const int i = team.rank() + (start + item) * threads;
        terms[item].value = i < left ? Job::converted(job.in[first + i], overflow) : job.identity;
      }
      TESSEL_UNROLL
      for (int item = 0; item < at_once; ++item) {
        stage(start + item, terms[item].value);
      }
    }
  }

  template <int Count>
  TESSEL_FUNCTION T scan_in_place(T* values) const {
    T sum = values[0];
    TESSEL_UNROLL
    for (int i = 1; i < Count; ++i) {
      sum = job.op(sum, values[i]);
      values[i] = sum;
    }
    return sum;
  }

  TESSEL_FUNCTION void scan_run(Scratch& scratch, int run, const T& before, [[maybe_unused]] bool& overflow) const {
    const int block = run / block_runs;
    const int place = run % block_runs;
    const RunPrefix<T> prefix{before, scratch.of_blocks[max(block - 1, 0)], scratch.of_runs[block][max(place - 1, 0)],
                              block > 0, place > 0};
    T* const own = scratch.tile.run(run);
    if constexpr (counts) {
      T sum = job.op(before, job.op(prefix.has_blocks ? prefix.blocks : T{}, prefix.has_runs ? prefix.runs : T{}));
      T wraps = 0;
      TESSEL_UNROLL
      for (int i = 0; i < run_terms; ++i) {
        own[i] = count_on(sum, own[i], job.exclusive, wraps);
      }
      overflow = overflow || has_overflowed(wraps);
    } else {
      prefix.scan(
          run_terms, job.exclusive, [&](int i) { return own[i]; }, [&](int i, const T& result) { own[i] = result; },
          job.op);
    }
  }

  template <class Team>
  TESSEL_FUNCTION void store(const Team& team, StagedTile<T>& tile, i64 first) const {
    if (job.n - first >= tile_size && job.out.stride == 1) {
      T* const own = job.out.data + first + team.rank();
      TESSEL_UNROLL
      for (int item = 0; item < blocks; ++item) {
        own[item * threads] = tile.striped(team.rank(), item);
      }
      return;
    }
    TESSEL_UNROLL_BY(2)
    for (int i = team.rank(); i < min<i64>(tile_size, job.n - first); i += threads) {
      job.out[first + i] = tile[i];
    }
  }
};

template <class Exec, class In, class T, class Op>
void gpu_scan(Workspace<Exec>& workspace, const ScanJob<In, T, Op>& job) {
  using Kernel = ScanOnGpu<In, T, Op>;
  const i64 tiles = ceil_div(job.n, Kernel::tile_size);
  auto* const words = static_cast<u64*>(workspace.acquire(Kernel::Chain::words(tiles) * sizeof(u64)));
  const Exec& exec = workspace.exec();
  launch_gpu(exec, "tessel::scan::tiles", tiles, Kernel{job, {exec, words, tiles}, device_of(exec).sms});
}

}  // namespace tessel::detail::scan
