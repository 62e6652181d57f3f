// The constants of the calls across ranks.
#pragma once

#include <tessel/detail/core/bits.hpp>

namespace tessel::detail::mpi::tuning {

/// A round of the search for the sort's cuts settles this many bits of each. More would save rounds, but at 1,000 ranks
/// a round already sums 120 KB.
inline constexpr int bits_per_round = 4;

/// A rank that owns popular rows serves this part more than the mean in one round, so that even draws need no second.
inline constexpr i64 serving_margin_divisor = 4;
/// Fewer rows than this are not worth a round of their own.
inline constexpr i64 least_rows_served = 4096;

/// Tournaments fetch this many draws at a time: about 20 MB of workspace, and at 1,000 ranks still 2 KB a message.
inline constexpr i64 draws_per_batch = i64{1} << 18;

/// A table is summed over the ranks in pieces of this size, which bounds the memory that Tessel and MPI add.
inline constexpr i64 reduced_bytes = i64{4} << 20;

/// Fewer do not pay for waking a thread.
inline constexpr i64 least_scanned_rows_per_team = i64{1} << 15;
inline constexpr i64 least_copied_bytes_per_team = i64{1} << 18;

}  // namespace tessel::detail::mpi::tuning
