// Sizes for the sums and reductions. None of them changes a result. They were measured on an H100, and those in `cpu`
// on Zen 3.
#pragma once

#include <tessel/detail/core/bits.hpp>

namespace tessel::detail::reduce::tuning {

/// Iterations whose loads a thread of an exact sum has under way together. With more sums there are more loads in each.
constexpr int iterations_in_flight(int sums) { return sums == 1 ? 4 : sums <= 3 ? 2 : 1; }
/// A user's body decides how many teams fit an SM, and most such numbers divide this one.
inline constexpr int most_teams_per_sm = 12;
/// A team that would get fewer batches than this spends too long on its end, so only as many start as a light body
/// fits.
inline constexpr int least_batches_per_team = 32;
inline constexpr int resident_teams_per_sm = 4;
/// One team takes this many batches sooner than several can join their sums.
inline constexpr int most_batches_alone = 3;

/// A lane joins this many neighbours itself, which for doubles is a sector of memory.
inline constexpr int lane_items = 4;
/// Rows of those that it loads before it joins any.
inline constexpr int lane_rows = 2;
/// If most segments fit those rows, each lane takes its own, of up to this many times as many terms.
inline constexpr int lone_rounds = 4;
/// A warp takes more segments at once if there would be more warps than this for each SM.
inline constexpr int most_warps_per_sm = 512;
/// A segment longer than a chunk is shared among warps. Chunks are short enough to give an SM this many.
inline constexpr int chunks_per_sm = 32;
inline constexpr int least_chunk = 1024;
/// A team that could take chunks asks so often whether all are listed.
inline constexpr int most_helper_polls = 32;

namespace cpu {

/// Terms that are buffered and then summed in vectors. Eight such buffers stay near the L1 cache.
inline constexpr int batch_terms = 512;
/// A team is worth waking for this many terms.
inline constexpr i64 least_terms_per_team = 4096;
/// Teams take about this many rows at a time, and share a segment that is longer.
inline constexpr int chunk_rows = 32768;
/// Segments whose offsets it reads at a time. Each column of theirs then finds the rows in the cache.
inline constexpr int batch_segments = 256;
/// A short segment prefetches the terms this far after its own.
inline constexpr int terms_ahead = 256;
/// Keys whose runs a thread lists at a time.
inline constexpr int key_rows = 8192;
/// It prefetches the keys this far on.
inline constexpr int keys_ahead = 512;

}  // namespace cpu
}  // namespace tessel::detail::reduce::tuning
