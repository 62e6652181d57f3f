// A histogram with software atomics: a thread signs the count that it stores, and tries again if another's store won.
// That holds only if all threads load, store and look again in step, which no GPU promises today.
#pragma once

#include <Kokkos_Core.hpp>

namespace tessel::examples {

template <class Exec, class Samples>
Kokkos::View<unsigned*, typename Exec::memory_space> count_values(const Exec& exec, const Samples& samples,
                                                                  bool fixed) {
  using Table = Kokkos::View<unsigned*, typename Exec::scratch_memory_space, Kokkos::MemoryUnmanaged>;
  using Member = typename Kokkos::TeamPolicy<Exec>::member_type;
  const int bins = 16;
  Kokkos::View<unsigned*, typename Exec::memory_space> counts("counts", bins);
  Kokkos::TeamPolicy<Exec> policy(exec, 1, Kokkos::AUTO);
  Kokkos::parallel_for(
      "count", policy.set_scratch_size(0, Kokkos::PerTeam(Table::shmem_size(bins))), KOKKOS_LAMBDA(const Member& team) {
        const Table table(team.team_scratch(0), bins);
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, bins), [&](int bin) { table(bin) = 0; });
        team.team_barrier();
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, samples.size()), [&](int i) {
          volatile unsigned& count = table(samples(i) % bins);
          if (fixed) {
            Kokkos::atomic_add(&table(samples(i) % bins), 1U);
            return;
          }
          unsigned signed_count = 0;
          do {
            signed_count = team.team_rank() << 20 | ((count & 0xfffff) + 1);
            count = signed_count;
          } while (count != signed_count);
        });
        team.team_barrier();
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, bins), [&](int bin) { counts(bin) = table(bin) & 0xfffff; });
      });
  return counts;
}

}  // namespace tessel::examples
