#include <algorithm>
#include <limits>
#include <tessel/detail/mpi/destinations.hpp>
#include <tessel/detail/mpi/tuning.hpp>
#include <tessel/detail/team/list_chunk.hpp>

namespace tessel::detail::mpi {
namespace {

constexpr i64 block_rows = 32;

/// A block of rows that all stay, as most do, costs a few instructions. It moves `begin` past the whole blocks.
template <class Word, class Visit>
void visit_unlike(const Destinations& destinations, i64& begin, i64 end, const Visit& visit) {
  const Word* const ranks = static_cast<const Word*>(destinations.ranks.data);
  const auto own = static_cast<Word>(destinations.own);
  if (destinations.own > std::numeric_limits<Word>::max() / 2) {
    return;  // a negative rank may have its bits
  }
  for (; begin + block_rows <= end; begin += block_rows) {
    Word differs = 0;
    for (i64 k = 0; k < block_rows; ++k) {
      differs |= ranks[begin + k] ^ own;
    }
    if (differs != 0) {
      std::uint8_t leavers[block_rows];
      int count = 0;
      for (int k = 0; k < block_rows; ++k) {
        leavers[count] = static_cast<std::uint8_t>(k);
        count += ranks[begin + k] != own ? 1 : 0;
      }
      std::for_each(leavers, leavers + count, [&](int k) { visit(begin + k); });
    }
  }
}

/// Calls visit(row) for each that leaves.
template <class Visit>
void for_each_leaver(const Destinations destinations, i64 begin, i64 end, const Visit& visit) {
  switch (destinations.ranks.stride == 1 ? destinations.ranks.bytes : 0) {
    case 1:
      visit_unlike<std::uint8_t>(destinations, begin, end, visit);
      break;
    case 2:
      visit_unlike<std::uint16_t>(destinations, begin, end, visit);
      break;
    case 4:
      visit_unlike<u32>(destinations, begin, end, visit);
      break;
    case 8:
      visit_unlike<u64>(destinations, begin, end, visit);
      break;
    default:
      break;
  }
  for (; begin < end; ++begin) {
    if (destinations[begin] != destinations.own) {
      visit(begin);
    }
  }
}

}  // namespace

void cpu_count_leavers(const CpuTeams& teams, const Destinations& destinations, i64 n, u64* counts) {
  const int sharing = teams.teams_for(n, tuning::least_scanned_rows_per_team);
  teams.run("tessel::mpi::count", sharing, destinations.keys() * sizeof(u64), [&](int team, void* scratch) {
    const Destinations own = destinations;  // which no store can alias
    const Share share(n, team, sharing);
    auto* const table = static_cast<u64*>(scratch);
    std::fill_n(table, own.keys(), 0);
    for_each_leaver(own, share.begin, share.begin + share.size, [&](i64 row) { ++table[own[row]]; });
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
  for_each_leaver(test.destinations, begin, end, [&](i64 row) { list[count++] = row; });
  return count;
}

}  // namespace tessel::detail::mpi
