// Sizes for the tridiagonal solvers.
#pragma once

#include <tessel/detail/core/compiler.hpp>

namespace tessel::detail::tridiagonal::tuning {

// These three define the result.

/// A longer system is partitioned.
inline constexpr int longest_in_order = 1024;
/// Rows in a part, and parts that are joined at a time. A thread holds their pivot rows in its registers.
inline constexpr int part_rows = 8;
inline constexpr int parts_joined = 4;

// These three define the status of a partitioned system; see sensitivity.hpp.

/// The diagonal's relative change, in epsilons; a power of two. It must exceed the rounding errors of the entries and
/// of the elimination, which average out less in a short system. With 2, (-1, 2, -1) passes up to 4,096 rows in float.
TESSEL_FUNCTION constexpr int perturbation(int n) { return n <= 64 ? 8 : 2; }
/// The lower diagonal's, as a share of that. It finds a singular ring whose diagonal is zero. It is no simple fraction,
/// lest the two changes cancel for some common stencil.
inline constexpr double lower_perturbation = -0.618;
/// A diagonal entry dominates if it is this many times the rest of its row. A null vector then decays within about two
/// parts, so the rows that are perturbed hold much of it.
inline constexpr double dominance = 1 + 0x1p-8;

/// Rows that a thread loads together. Elimination in order keeps its state once for so many, and does them again on the
/// way back, which moves a third less memory than storing U.
template <class T>
inline constexpr int chunk_rows = sizeof(T) <= 8 ? 8 : 4;

/// Threads in a team. One that partitions has a thread for each part of 1,024 rows.
inline constexpr int team_threads = 128;
/// For a few systems that are longer, and would otherwise take six launches: as many as have links in 48 KiB. A device
/// that has the scratch takes twice as many.
template <class T>
inline constexpr int most_joining_threads = sizeof(T) <= 8 ? 256 : team_threads;

/// The warps of a relay take turns if it has not forgotten its start after so many rows.
inline constexpr int rows_before_turns = 64;

/// With a thread for each system. Three teams leave it 168 registers.
inline constexpr int in_order_teams_per_sm = 3;
/// With several lanes for each. A relay is a tenth slower if it spills.
inline constexpr int relay_teams_per_sm = 2;
/// For the phases of a partitioned system. With three, complex double would spill up to 850 bytes.
template <class T>
inline constexpr int teams_per_sm = sizeof(T) <= 8 ? 3 : 2;
/// Most of a team waits while it joins links, so one more is worth a few spills.
template <class T>
inline constexpr int joining_teams_per_sm = sizeof(T) <= 8 ? 4 : 2;

/// In a batch of more teams than the device holds, a level with more links than this gets launches of its own, which
/// keep all threads busy. The bottom one does only if its joins are slow, or if a team would have too few of an
/// interleaved batch's systems to fill a sector: it must then load its rows twice.
template <class T>
constexpr int most_links_in_a_crowd(bool bottom, bool interleaved) {
  return !bottom ? 8 : sizeof(T) > 8 ? 15 : interleaved ? 32 : team_threads;
}

/// With more lanes for each system than this, a warp has too few systems to fill a sector of interleaved factors.
inline constexpr int widest_on_interleaved_factors = 8;

}  // namespace tessel::detail::tridiagonal::tuning
