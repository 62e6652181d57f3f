// Sizes for depositing. None of them changes a result. They were measured on an H100, and those in `cpu` on
// Zen 5.
#pragma once

#include <tessel/detail/core/bits.hpp>

namespace tessel::detail::scatter::tuning {

/// A team's cache takes 32 KiB.
inline constexpr int cache_slots = 2048;
/// A team takes the iterations of this many elements, on average. Their neighbours then fit its cache too.
inline constexpr i64 elements_per_team = 128;
/// Fewer iterations do not pay for clearing the cache, unless SMs would idle; and more would leave the last teams
/// running alone.
inline constexpr i64 least_iterations = 2048;
inline constexpr i64 most_iterations = 8192;
inline constexpr i64 least_teams_per_sm = 8;
/// With fewer waves of teams than this, a last one that is thin would show.
inline constexpr i64 many_waves = 8;
/// A grid that is no larger gets its sums sooner if no thread takes several.
inline constexpr i64 most_elements_with_a_thread_each = 1 << 16;
/// Lanes are added up in runs, and not in the cache, if this many eighths of them follow another.
inline constexpr int followers_in_eighths = 5;

namespace cpu {

/// Before each iteration, there is room for this many weights.
inline constexpr i64 usual_weights = 32;
/// Fewer sums than this stay in a cache, where a prefetch only costs time.
inline constexpr i64 least_prefetched_sums = 1 << 17;

}  // namespace cpu
}  // namespace tessel::detail::scatter::tuning
