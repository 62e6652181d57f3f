// Orders rows by cell on a CPU, by a counting sort in which each team has a table of its own.
#include <algorithm>
#include <numeric>
#include <tessel/detail/backend/cpu_chain.hpp>
#include <tessel/detail/sort/bin/job.hpp>
#include <tessel/detail/sort/tuning.hpp>
#include <utility>

namespace tessel::detail::sort {
namespace {

/// The tables take at most 12 bytes a row and 8 a cell.
int counting_teams(const CpuTeams& teams, i64 n, i64 bins) {
  return static_cast<int>(min<i64>(teams.teams_for(n, tuning::cpu::least_rows_per_team), 2 + 3 * n / bins));
}

/// Turns each team's count of a bin into the place of its first row there.
void scan_tables(const CpuTeams& teams, u32* tables, int sharing, i64 bins, const AnyIntegers& offsets) {
  constexpr i64 chunk_bins = tuning::cpu::chunk_bins;
  CpuChain<u32> chain(0);
  teams.share("tessel::bin::scan", ceil_div(bins, chunk_bins), 0, [&](i64 chunk, void* /*scratch*/) {
    const i64 begin = chunk * chunk_bins;
    const i64 end = min(bins, begin + chunk_bins);
    u32 rows = 0;
    for (int team = 0; team < sharing; ++team) {
      rows = std::accumulate(tables + team * bins + begin, tables + team * bins + end, rows);
    }
    u32 place = chain.pass(chunk, [rows](u32 before) { return before + rows; });
    for (i64 bin = begin; bin < end; ++bin) {
      offsets.set(bin, place);
      for (int team = 0; team < sharing; ++team) {
        place += std::exchange(tables[team * bins + bin], place);
      }
    }
  });
}

}  // namespace

std::size_t cpu_bin_bytes(const CpuTeams& teams, i64 n, u32 cells) {
  const i64 bins = i64{cells} + 1;
  return counting_teams(teams, n, bins) * bins * sizeof(u32);
}

template <class Bits>
bool cpu_order_by_cell(CpuTeams& teams, const CellKeys<Bits>& keys, const AnyIntegers& offsets, u32* order) {
  const i64 bins = i64{keys.cells} + 1;
  const int sharing = counting_teams(teams, keys.n, bins);
  auto* const tables = static_cast<u32*>(teams.workspace(cpu_bin_bytes(teams, keys.n, keys.cells)));
  u32 teams_with_bad_keys = 0;
  teams.run("tessel::bin::count", sharing, 0, [&](int team, void* /*scratch*/) {
    const CellKeys<Bits> own = keys;  // which no store can alias
    const Share share(own.n, team, sharing);
    u32* const counts = tables + team * bins;
    std::fill_n(counts, bins, 0);
    bool bad = false;
    for (i64 i = share.begin; i < share.begin + share.size; ++i) {
      const Bits key = own.keys[i];
      bad = bad || own.is_bad(key);
      ++counts[own.bin(key)];
    }
    add_relaxed(&teams_with_bad_keys, bad ? 1U : 0U);
  });
  if (teams_with_bad_keys > 0) {
    return false;
  }
  scan_tables(teams, tables, sharing, bins, offsets);
  teams.run("tessel::bin::place", sharing, 0, [&](int team, void* /*scratch*/) {
    const CellKeys<Bits> own = keys;
    const Share share(own.n, team, sharing);
    u32* const places = tables + team * bins;
    u32* const rows = order;
    for (i64 i = share.begin; i < share.begin + share.size; ++i) {
      rows[places[own.bin(own.keys[i])]++] = static_cast<u32>(i);
    }
  });
  return true;
}

template bool cpu_order_by_cell(CpuTeams&, const CellKeys<u8>&, const AnyIntegers&, u32*);
template bool cpu_order_by_cell(CpuTeams&, const CellKeys<u16>&, const AnyIntegers&, u32*);
template bool cpu_order_by_cell(CpuTeams&, const CellKeys<u32>&, const AnyIntegers&, u32*);
template bool cpu_order_by_cell(CpuTeams&, const CellKeys<u64>&, const AnyIntegers&, u32*);

}  // namespace tessel::detail::sort
