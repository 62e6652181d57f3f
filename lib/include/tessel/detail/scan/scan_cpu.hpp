// A scan on a CPU, which reads its input from memory once. A thread takes a chunk, totals it, gets its prefix from the
// thread before, and scans it from its cache. One thread alone needs no totals.
#pragma once

#include <tessel/detail/backend/cpu_chain.hpp>
#include <tessel/detail/backend/cpu_prefetch.hpp>
#include <tessel/detail/backend/cpu_teams.hpp>
#include <tessel/detail/scan/tree.hpp>
#include <tessel/detail/scan/tuning.hpp>

namespace tessel::detail::scan {

/// If it is `Contiguous`, both strides are 1, which lets the compiler use vectors.
template <class In, class T, class Op, bool Contiguous>
class CpuScan {
  using Job = ScanJob<In, T, Op>;
  static constexpr i64 tile_size = tile_terms<T>;
  static constexpr int chunk_tiles = tuning::cpu::chunk_tiles;

 public:
  explicit CpuScan(const Job& job) : job_(job) {}

  void run(const CpuTeams& teams) {
    const i64 tiles = ceil_div(job_.n, tile_size);
    const i64 chunks = ceil_div(tiles, chunk_tiles);
    if (teams.teams_for(chunks, 2) == 1) {
      teams.run("tessel::scan::tiles", 1, 0,
                [&](int /*team*/, void* /*scratch*/) { scan_tiles(0, tiles, job_.identity); });
      return;
    }
    ahead_ = teams.teams_for(chunks, 1) * chunk_tiles * tile_size;
    CpuChain<T> chain(job_.identity);
    teams.share("tessel::scan::tiles", chunks, 0, [&](i64 chunk, void* /*scratch*/) {
      const i64 first = chunk * chunk_tiles;
      const int needed = chunk + 1 < chunks ? chunk_tiles : 0;
      Blank<T> totals[chunk_tiles];
      for (int tile = 0; tile < needed; ++tile) {
        totals[tile].value = total_of((first + tile) * tile_size);
      }
      const T before = chain.pass(chunk, [&](T sum) {
        for (int tile = 0; tile < needed; ++tile) {
          sum = job_.op(sum, totals[tile].value);
        }
        return sum;
      });
      scan_tiles(first, min(tiles, first + chunk_tiles), before);
    });
  }

 private:
  static const In& input(const Job& job, i64 i) { return Contiguous ? job.in.data[i] : job.in[i]; }
  static T& output(const Job& job, i64 i) { return Contiguous ? job.out.data[i] : job.out[i]; }

  /// Of a whole tile.
  [[nodiscard]] T total_of(i64 first) const {
    const auto run_total = [&](i64 start) {
      return fold_left<run_terms>([&](int i) { return static_cast<T>(input(job_, start + i)); }, job_.op);
    };
    const auto block_total = [&](i64 start) {
      return fold_left<block_runs>([&](int run) { return run_total(start + run * run_terms); }, job_.op);
    };
    if constexpr (is_counting<T, Op>) {
      return fold_left<tile_size>([&](int i) { return static_cast<T>(input(job_, first + i)); }, job_.op);
    } else {
      return fold_left<tile_blocks<T>>([&](int block) { return block_total(first + block * block_terms); }, job_.op);
    }
  }

  void scan_tiles(i64 begin, i64 end, T before) const {
    const Job job = job_;  // which no store can alias
    if constexpr (is_counting<T, Op>) {
      job.exclusive ? count<true>(job, begin * tile_size, min(job.n, end * tile_size), before)
                    : count<false>(job, begin * tile_size, min(job.n, end * tile_size), before);
    } else {
      for (i64 tile = begin; tile < end; ++tile) {
        before = job.op(before, scan_tile(job, tile * tile_size, before));
      }
    }
  }

  template <bool Exclusive>
  void count(const Job& job, i64 begin, i64 end, T sum) const {
    bool overflow = false;
    const i64 last_term = min(end, job.terms());
    const auto count_one = [&](i64 i) {
      const T before = sum;
      const T term = Job::converted(input(job, i), overflow);
      overflow |= __builtin_add_overflow(before, term, &sum);
      output(job, i) = Exclusive ? before : sum;
    };
    i64 next = begin;
    for (; Contiguous && next + run_terms <= last_term; next += run_terms) {
      prefetch_ahead<run_terms>(job.in.data, next + ahead_);
      for (int i = 0; i < run_terms; ++i) {
        count_one(next + i);
      }
    }
    for (; next < last_term; ++next) {
      count_one(next);
    }
    if (last_term < end) {
      output(job, last_term) = sum;
    }
    if (overflow) {
      report_fault(job.faults, DataFault::integer_overflow);
    }
  }

  /// Returns the tile's total.
  [[nodiscard]] T scan_tile(const Job& job, i64 first, const T& before) const {
    RunPrefix<T> prefix{before, before, before, false, false};
    for (i64 start = first, run = 0; start < min(job.n, first + tile_size); start += run_terms) {
      if constexpr (Contiguous) {
        prefetch_ahead<run_terms>(job.in.data, start + ahead_);
      }
      const T total = scan_run(job, prefix, start);
      prefix.runs = prefix.has_runs ? job.op(prefix.runs, total) : total;
      prefix.has_runs = ++run % block_runs != 0;
      if (!prefix.has_runs) {
        prefix.blocks = prefix.has_blocks ? job.op(prefix.blocks, prefix.runs) : prefix.runs;
        prefix.has_blocks = true;
      }
    }
    return prefix.blocks;
  }

  static T scan_run(const Job& job, const RunPrefix<T>& prefix, i64 start) {
    const auto store = [&](int i, const T& result) { output(job, start + i) = result; };
    if (start + run_terms <= job.terms() && prefix.has_runs && prefix.has_blocks) {  // as for most runs
      const RunPrefix<T> whole{prefix.tiles, prefix.blocks, prefix.runs, true, true};
      const auto term = [&](int i) { return static_cast<T>(input(job, start + i)); };
      return job.exclusive ? whole.scan(run_terms, true, term, store, job.op)
                           : whole.scan(run_terms, false, term, store, job.op);
    }
    const auto term = [&](int i) {
      return start + i < job.terms() ? static_cast<T>(input(job, start + i)) : job.identity;
    };
    return prefix.scan(static_cast<int>(min<i64>(run_terms, job.n - start)), job.exclusive, term, store, job.op);
  }

  const Job& job_;
  /// To the chunk that a thread is likely to take next. It prefetches that while it writes this one.
  i64 ahead_ = 0;
};

template <class In, class T, class Op>
void cpu_scan(const CpuTeams& teams, const ScanJob<In, T, Op>& job) {
  job.in.stride == 1 && job.out.stride == 1 ? CpuScan<In, T, Op, true>(job).run(teams)
                                            : CpuScan<In, T, Op, false>(job).run(teams);
}

}  // namespace tessel::detail::scan
