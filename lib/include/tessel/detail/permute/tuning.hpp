// Sizes for moving rows. None of them changes a result. They were measured on an H100, and those in `cpu` on Zen 3.
#pragma once

#include <tessel/detail/core/bits.hpp>

namespace tessel::detail::permute::tuning {

/// Words that a thread has under way at once.
inline constexpr int words_in_flight = 4;
/// With fewer rows than this, a team's threads share the columns too.
inline constexpr int least_rows_by_column = 128;
/// Columns are shared among teams until there are this many for each that is resident.
inline constexpr int waves = 2;
/// So few are moved sooner than more teams could start.
inline constexpr int few_columns = 8;
/// `permute` takes up to this much workspace to move more Views in one launch.
inline constexpr i64 spare_bytes = i64{64} << 20;

/// In bin_offsets, a key writes the offsets of up to this many cells sooner than they can search for it.
inline constexpr int most_marked_cells = 32;

/// Narrower rows than this waste most of each read when they are gathered from far apart.
inline constexpr int sector_bytes = 32;
/// A record is what one access to memory fetches.
inline constexpr int record_bytes = 64;
/// With fewer words than this, records save less than they cost.
inline constexpr int least_record_slots = 3;

namespace cpu {

inline constexpr i64 batch_rows = 1024;
/// Twice this many streams are as many as a prefetcher follows.
inline constexpr int columns_together = 8;
/// Fewer do not pay for waking a thread.
inline constexpr i64 least_words_per_team = 4096;

}  // namespace cpu
}  // namespace tessel::detail::permute::tuning
