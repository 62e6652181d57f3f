// Sizes for the histogram. None of them changes a result. The wide ones were measured on an H100, the narrow on Zen 3.
#pragma once

#include <tessel/core/bits.hpp>

namespace tessel::detail::histogram_tuning {

/// One large team on each multiprocessor: there are few tables to clear and to add to the output.
inline constexpr int threads = 1024;
inline constexpr int teams_per_core = 1;
/// 16-byte loads that a thread keeps under way, in half of its 64 registers. With fewer, memory is not kept busy.
inline constexpr int loads_in_flight = 8;
/// Counters in a team's scratch: nearly all of the 48 KiB that Kokkos gives.
inline constexpr int table_words = 12160;
/// With a copy of the table for each bank of scratch, no two lanes can conflict.
inline constexpr int max_copies = 32;
/// Below this, clearing and summing a team's table costs more than the samples it would count.
inline constexpr int least_samples_per_thread = 16;

namespace narrow {

/// Samples that are converted together for the SIMD loop, if they are strided or integers; they stay in the L1 cache.
inline constexpr int batch = 1024;
/// How far ahead the SIMD loop asks for its input. The hardware stops at each page, and this loop is too busy to run
/// ahead.
inline constexpr int prefetch_samples = 512;
/// A table is replicated only while the copies about fit the L1 cache.
inline constexpr i64 max_copied_words = 8256;
/// The largest table that a team keeps in scratch: 16 MiB, within Kokkos's limit.
inline constexpr i64 max_private_bins = i64{1} << 22;
/// A private table pays only if a team has a sample for every few of its bins.
inline constexpr i64 max_bins_per_sample = 8;
/// A team is worth waking for this many samples.
inline constexpr i64 least_samples_per_team = 16384;

}  // namespace narrow
}  // namespace tessel::detail::histogram_tuning
