// The ranks that migrate's rows go to: how many go to each, and which rows leave.
#pragma once

#include <tessel/detail/backend/cpu_teams.hpp>
#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/core/any_integers.hpp>

namespace tessel::detail::mpi {

/// Every signed type holds it, and no slip of one gives it.
inline constexpr int no_rank = -128;

/// A row's key is its rank, or one of two after the ranks.
struct Destinations {
  AnyIntegers ranks;
  u32 size;
  u32 own;

  TESSEL_FUNCTION u32 dropped() const { return size; }
  TESSEL_FUNCTION u32 bad() const { return size + 1; }
  TESSEL_FUNCTION u32 keys() const { return size + 2; }

  TESSEL_FUNCTION u32 operator[](i64 i) const {
    if (const i64 rank = ranks[i]; rank >= 0 && rank < size) {
      return static_cast<u32>(rank);
    }
    return AnyIntegers{ranks.data, ranks.stride, ranks.bytes, true}[i] == no_rank ? dropped() : bad();
  }
};

/// Passes the rows from `first` on, counted from there, that have this key; or those that have not.
struct KeyTest {
  Destinations destinations;
  u32 key;
  bool is_equal;
  i64 first = 0;

  TESSEL_FUNCTION bool operator()(i64 i) const { return (destinations[first + i] == key) == is_equal; }
};

/// A step of team/for_each.hpp.
struct FetchKeys {
  Destinations destinations;
  AnyIntegers rows;
  u32* keys;

  TESSEL_FUNCTION u32 read(i64 i) const { return destinations[rows[i]]; }
  TESSEL_FUNCTION void write(i64 i, u32 key) const { keys[i] = key; }
};

/// Adds to `counts` the rows of each key but the own. The lanes that have one key add together.
struct CountLeavers {
  static constexpr int threads = 256;
  static constexpr int teams_per_sm = 8;
  struct Scratch {};

  Destinations destinations;
  i64 n;
  u64* counts;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& /*scratch*/) const {
    for (i64 i = team.launch_rank(); i - team.lane() < n; i += team.launch_size()) {
      const u32 key = i < n ? destinations[i] : destinations.own;
      for (auto left = team.ballot(key != destinations.own); left != 0;) {
        const int leader = popcount((left & (0 - left)) - 1);
        const auto alike = team.ballot(key == team.shuffle(key, leader));
        if (team.lane() == leader) {
          add_unread_relaxed(counts + key, static_cast<u64>(popcount(alike)));
        }
        left &= ~alike;
      }
    }
  }
};

/// The same on a CPU. These two pass over rows that stay in vectors, and are compiled in lib/src.
void cpu_count_leavers(const CpuTeams& teams, const Destinations& destinations, i64 n, u64* counts);
/// Selection finds it in place of team/list_chunk.hpp's.
int list_chunk(i64 begin, i64 end, const KeyTest& test, i64* list);

}  // namespace tessel::detail::mpi
