// A search for the ordinal at each boundary between ranks, a few bits at a time. No keys are sampled, so the cuts are
// exact for any input, and a rank's memory grows only with the number of ranks.
#include "mpi/cuts.hpp"

#include <algorithm>

namespace tessel::detail::mpi {
namespace {

/// The keys whose ordinals start with the bits found so far lie at [begin, end) in sorted order.
struct KeyRange {
  i64 begin;
  i64 end;

  /// To the keys with this next digit. counts[d] is how many keys come before digit d + 1.
  void cpu(const i64* counts, int digit) {
    begin = digit > 0 ? counts[digit - 1] : begin;
    end = digit < probes_per_cut ? counts[digit] : end;
  }
};

struct Boundary {
  /// How many of all ranks' keys go before it.
  i64 target;
  u64 prefix;
  KeyRange global;
  KeyRange local;

  [[nodiscard]] bool is_open() const { return global.begin < target && target < global.end; }
};

/// Finds the digit at `shift` of each open boundary. Returns whether there was one, which is the same on all ranks.
bool refine(const Network& network, std::vector<Boundary>& boundaries, int shift, const AskLocalKeys& ask) {
  std::vector<Boundary*> open;
  std::vector<Probe> probes;
  for (Boundary& boundary : boundaries) {
    if (boundary.is_open()) {
      open.push_back(&boundary);
      for (u64 digit = 1; digit <= probes_per_cut; ++digit) {
        probes.push_back({boundary.prefix + (digit << shift) - 1, boundary.local.begin, boundary.local.end});
      }
    }
  }
  if (open.empty()) {
    return false;
  }
  const std::vector<i64> local = ask(probes);
  std::vector<i64> global = local;
  network.add(global);
  for (std::size_t i = 0; i < open.size(); ++i) {
    const i64* const counts = &global[i * probes_per_cut];
    const auto digit = static_cast<int>(std::lower_bound(counts, counts + probes_per_cut, open[i]->target) - counts);
    open[i]->prefix += static_cast<u64>(digit) << shift;
    open[i]->global.cpu(counts, digit);
    open[i]->local.cpu(&local[i * probes_per_cut], digit);
  }
  return true;
}

}  // namespace

std::vector<i64> find_cuts(const Network& network, int key_bits, i64 rows, i64 total, const AskLocalKeys& ask) {
  std::vector<Boundary> boundaries;
  for (int r = 0; r <= network.size(); ++r) {
    boundaries.push_back(
        {r < network.size() ? Share(total, r, network.size()).begin : total, 0, {0, total}, {0, rows}});
  }
  int shift = key_bits - tuning::bits_per_round;
  while (shift >= 0 && refine(network, boundaries, shift, ask)) {
    shift -= tuning::bits_per_round;
  }

  // A boundary that is still open falls among equal keys. Stability sends those of the lower ranks first.
  std::vector<i64> tied(boundaries.size());
  std::transform(boundaries.begin(), boundaries.end(), tied.begin(),
                 [](const Boundary& boundary) { return boundary.local.end - boundary.local.begin; });
  const std::vector<i64> tied_below = network.add_below(tied);
  std::vector<i64> cuts(boundaries.size());
  for (std::size_t r = 0; r < cuts.size(); ++r) {
    const Boundary& boundary = boundaries[r];
    cuts[r] =
        boundary.local.begin + std::clamp<i64>(boundary.target - boundary.global.begin - tied_below[r], 0, tied[r]);
  }
  return cuts;
}

}  // namespace tessel::detail::mpi
