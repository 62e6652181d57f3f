#include <algorithm>
#include <tessel/detail/mpi/destinations.hpp>
#include <tessel/detail/mpi/tuning.hpp>
#include <tessel/detail/team/list_chunk.hpp>

namespace tessel::detail::mpi {
namespace {

constexpr i64 block_rows = 32;

template <class Word>
bool block_stays(const Destinations& destinations, i64 first) {
  const Word* const ranks = static_cast<const Word*>(destinations.ranks.data) + first;
  Word differs = 0;
  for (i64 k = 0; k < block_rows; ++k) {
    differs |= ranks[k] ^ destinations.own;
  }
  return differs == 0;
}

/// Calls visit(begin, end) for each block of rows from which some may leave.
template <class Visit>
void for_each_block_with_leavers(const Destinations destinations, i64 begin, i64 end, const Visit& visit) {
  const int bytes = destinations.ranks.stride == 1 ? destinations.ranks.bytes : 0;
  for (; begin + block_rows <= end; begin += block_rows) {
    if (!(bytes == 4 ? block_stays<u32>(destinations, begin) : bytes == 8 && block_stays<u64>(destinations, begin))) {
      visit(begin, begin + block_rows);
    }
  }
  visit(begin, end);
}

}  // namespace

void cpu_count_leavers(const CpuTeams& teams, const Destinations& destinations, i64 n, u64* counts) {
  const int sharing = teams.teams_for(n, tuning::least_scanned_rows_per_team);
  teams.run("tessel::mpi::count", sharing, destinations.keys() * sizeof(u64), [&](int team, void* scratch) {
    const Destinations own = destinations;  // which no store can alias
    const Share share(n, team, sharing);
    auto* const table = static_cast<u64*>(scratch);
    std::fill_n(table, own.keys(), 0);
    for_each_block_with_leavers(own, share.begin, share.begin + share.size, [&](i64 begin, i64 end) {
      for (i64 i = begin; i < end; ++i) {
        if (const u32 key = own[i]; key != own.own) {
          ++table[key];
        }
      }
    });
    for (u32 key = 0; key < own.keys(); ++key) {
      if (table[key] != 0) {
        add_relaxed(counts + key, table[key]);
      }
    }
  });
}

int list_chunk(i64 begin, i64 end, const KeyTest& test, i64* list) {
  if (test.is_equal || test.key != test.destinations.own || test.first != 0) {
    return detail::list_chunk(begin, end, test, list);
  }
  int count = 0;
  for_each_block_with_leavers(test.destinations, begin, end,
                              [&](i64 from, i64 to) { count += detail::list_chunk(from, to, test, list + count); });
  return count;
}

}  // namespace tessel::detail::mpi
