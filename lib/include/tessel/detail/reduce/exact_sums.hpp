// Exact sums in one launch.
//
// On a GPU, a thread adds into registers (expansion.hpp), a team into superaccumulators in scratch, and the teams into
// the workspace's zeroed words. The last team to finish rounds those, and leaves them as zeros. On a CPU, a thread
// buffers its terms and adds them in vectors (lib/src/reduce/term_batch.cpp).
#pragma once

#include <algorithm>
#include <tessel/detail/backend/launch_cpu.hpp>
#include <tessel/detail/backend/launch_gpu.hpp>
#include <tessel/detail/backend/report_fault.hpp>
#include <tessel/detail/core/any_numbers.hpp>
#include <tessel/detail/reduce/terms.hpp>
#include <tessel/detail/team/last_team.hpp>

namespace tessel::detail::reduce {

/// Where a sum goes, and as what.
struct Total {
  void* target;
  int bytes;
  NumberClass kind;

  template <class Number>
  static Total at(Number* target) {
    return {target, sizeof(Number), number_class<Number>()};
  }
};

struct Totals {
  Total each[max_results];
  /// Needed for integers alone.
  FaultRecord* faults;
  /// If not null, the sums' words go here instead, with no rounding.
  u64* unrounded = nullptr;

  TESSEL_FUNCTION void store(int k, const ExactSum<false>& sum) const {
    const Total total = each[k];
    if (total.kind == NumberClass::real) {
      sum.round_to(total.target, total.bytes == 4);
    } else if (const Wide value = sum.integer(); value.fits(total.bytes, total.kind == NumberClass::signed_integer)) {
      AnyIntegers{total.target, 1, total.bytes}.set(0, static_cast<i64>(value.low));
    } else {
      report_fault(faults, DataFault::integer_overflow);
    }
  }
};

inline constexpr int sum_words = ExactSum<true>::words;
static_assert(max_results == ExactWords::most_sums && max_results * sum_words < WorkspaceWords::most_zeroed);

template <class Terms>
struct SumOnGpu {
  static constexpr int threads = 256;
  static constexpr int teams_per_sm = 2;  // a user's body may need the registers
  static constexpr int sums = Terms::sums;
  /// Lanes add to copies of their own, in different banks, as far as scratch allows.
  static constexpr int copies = min_lanes >> ceil_log2(sums);
  static constexpr int stride = sum_words + 1;
  /// In a lone team, so many threads share the copies of a word. Among many, each would queue for global memory.
  static constexpr int joiners = sums == 1 ? 4 : sums == 2 ? 2 : 1;

  struct Scratch {
    u64 words[sums * copies * stride];
    /// Those of all teams.
    u64 joined[sums * sum_words + 1];
    bool is_last;
  };

  Terms terms;
  Totals totals;
  /// The sums, and then how many teams have finished.
  u64* zeroed;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    for (int i = team.rank(); i < sums * copies * stride; i += threads) {
      scratch.words[i] = 0;
    }
    for (int i = team.rank(); i < sums * sum_words; i += threads) {
      scratch.joined[i] = 0;
    }
    team.barrier();  // the copies are zero before they are added to
    terms.add_on_gpu(team, scratch.words + team.lane() % copies * stride, copies * stride);
    team.barrier();                           // the copies are complete before they are joined
    const bool is_alone = team.count() == 1;  // it then has no need of global memory
    is_alone ? join_copies<joiners>(team.rank(), scratch, scratch.joined)
             : join_copies<1>(team.rank(), scratch, zeroed);
    if (!is_alone) {
      if (!is_last_team(team, zeroed + sums * sum_words, scratch.is_last)) {
        return;
      }
      for (int i = team.rank(); i <= sums * sum_words; i += threads) {
        scratch.joined[i] = exchange_relaxed(zeroed + i, 0);
      }
    }
    team.barrier();  // the sums are complete before they are rounded
    for (int i = team.rank(); totals.unrounded != nullptr && i < sums * sum_words; i += threads) {
      totals.unrounded[i] = scratch.joined[i];
    }
    if (team.rank() < sums && totals.unrounded == nullptr) {
      totals.store(team.rank(), ExactSum<false>(scratch.joined + team.rank() * sum_words));
    }
  }

  template <int Joiners>
  // NOLINTNEXTLINE(readability-non-const-parameter): the sums write it
  TESSEL_FUNCTION static void join_copies(int rank, const Scratch& scratch, u64* joined) {
    constexpr int each = copies / Joiners;
    for (int i = rank; i < sums * Joiners * sum_words; i += threads) {
      const int part = i / sum_words;
      ExactSum<true>(joined + part / Joiners * sum_words)
          .add_words(i % sum_words, scratch.words + part * each * stride, each, stride);
    }
  }
};

/// A user's body may be long, and its data may lie in the caches of the threads that ran the kernel before. So its
/// iterations are spread over all of the device.
template <class Exec, class Terms>
void run_sums(Workspace<Exec>& workspace, const char* label, const Terms& terms, const Totals& totals,
              bool has_body = false) {
  if constexpr (is_gpu<Exec>) {
    using Kernel = SumOnGpu<Terms>;
    const Exec& exec = workspace.exec();
    const i64 sms = device_of(exec).sms;
    const i64 spread = has_body ? min(sms, ceil_div(terms.n, Kernel::threads)) : 0;
    const i64 batches = max(max<i64>(1, spread), ceil_div(terms.n, Kernel::threads * Terms::in_flight));
    const bool is_long = batches >= sms * tuning::most_teams_per_sm * tuning::least_batches_per_team;
    const i64 teams = batches <= tuning::most_batches_alone && !has_body
                          ? 1
                          : min(batches, sms * (is_long ? tuning::most_teams_per_sm : tuning::resident_teams_per_sm));
    workspace.with_zeroed_words([&](auto* zeroed) { launch_gpu(exec, label, teams, Kernel{terms, totals, zeroed}); });
  } else {
    const CpuTeamsOn<Exec> teams(workspace);
    const int sharing = teams.teams_for(terms.n, has_body ? 1 : tuning::cpu::least_terms_per_team);
    u64 words[Terms::sums * sum_words] = {};
    teams.run(label, sharing, 0,
              [&](int team, void* /*scratch*/) { terms.add_on_cpu(Share(terms.n, team, sharing), words); });
    if (totals.unrounded != nullptr) {
      std::copy(std::begin(words), std::end(words), totals.unrounded);
      return;
    }
    for (int k = 0; k < Terms::sums; ++k) {
      totals.store(k, ExactSum<false>(words + k * sum_words));
    }
  }
}

}  // namespace tessel::detail::reduce
