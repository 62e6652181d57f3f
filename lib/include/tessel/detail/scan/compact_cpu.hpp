// Stable selection on a CPU, in a single pass. A thread lists the rows of a chunk that pass, gets their place from the
// thread before, and copies them while they are in its cache.
#pragma once

#include <tessel/detail/backend/cpu_chain.hpp>
#include <tessel/detail/permute/slabs.hpp>
#include <tessel/detail/scan/tuning.hpp>
#include <tessel/detail/team/list_chunk.hpp>
#include <tessel/detail/team/tally.hpp>

namespace tessel::detail::scan {

template <class Test>
void cpu_copy_selected(const CpuTeams& teams, i64 n, const Test& test, const Tally& tally, const AnyIntegers& indices,
                       const permute::Slabs& slabs) {
  constexpr i64 chunk_rows = tuning::cpu::chunk_rows;
  CpuChain<i64> chain(0);
  teams.share("tessel::compact::copy", ceil_div(n, chunk_rows), chunk_rows * sizeof(i64),
              [&](i64 chunk, void* scratch) {
                auto* const list = static_cast<i64*>(scratch);
                const int count = list_chunk(chunk * chunk_rows, min(n, (chunk + 1) * chunk_rows), test, list);
                const i64 before = chain.pass(chunk, [count](i64 rows) { return rows + count; });
                const int written = tally.room(before, count);
                const AnyIntegers own = indices;
                for (int k = 0; own.data != nullptr && k < written; ++k) {
                  own.set(before + k, list[k]);
                }
                permute::cpu_move_rows(slabs.data(), slabs.size(), list, written, before);
              });
  tally.finish(chain.total());
}

/// Moves the rows whose flag is set to the front, and returns how many they are. Compiled in lib/src.
i64 cpu_keep_flagged(const CpuTeams& teams, const u8* flags, i64 n, const permute::Slabs& slabs);

template <class Test>
void cpu_keep_in_place(CpuTeams& teams, i64 n, const Test& test, const AnyIntegers& count,
                       const permute::Slabs& slabs) {
  auto* const flags = static_cast<u8*>(teams.workspace(n));
  const int sharing = teams.teams_for(n, tuning::cpu::chunk_rows);
  teams.run("tessel::compact::test", sharing, 0, [&](int team, void* /*scratch*/) {
    const Share share(n, team, sharing);
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): no store can alias a copy
    const Test own = test;
    u8* const own_flags = flags;
    for (i64 i = share.begin, end = share.begin + share.size; i < end; ++i) {
      own_flags[i] = own(i) ? 1 : 0;
    }
  });
  count.set(0, cpu_keep_flagged(teams, flags, n, slabs));
}

}  // namespace tessel::detail::scan
