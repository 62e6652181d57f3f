// Sizes for the tile queue. None of them changes a result.
#pragma once

namespace tessel::detail::queue_tuning {

/// The default team on a wide space has a thread for each cell of a tile, up to this. Larger teams wait longer for
/// their slowest thread.
inline constexpr int max_default_threads = 256;

}  // namespace tessel::detail::queue_tuning
