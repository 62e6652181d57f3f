// Sizes for block-tridiagonal systems on a CPU. None of them changes a result. They were measured on an AMD EPYC.
#pragma once

#include <tessel/detail/backend/scalars.hpp>

namespace tessel::detail::block_tridiagonal::tuning::cpu {

/// Up to this order, systems are interleaved. Complex quotients are taken lane by lane, so the dense kernels win
/// sooner.
template <class T>
constexpr int interleaved_order(bool factors, bool adjacent) {
  const int real_order = adjacent ? 64 / sizeof(T) : 0;
  return !is_real<T> ? 5 : factors ? 12 : real_order;
}
/// The code for each small order is the quickest for few systems, for those with up to so many entries in their
/// diagonal blocks, and up to this order for all whose blocks are contiguous.
inline constexpr i64 most_cached_entries = 1 << 17;
template <class T>
inline constexpr int uncached_small_order = is_real<T> ? 8 : 6;
/// A thread is worth waking for so many entries of a solve, where each block counts as the second number more.
inline constexpr i64 least_work_per_team = 4096;
inline constexpr i64 work_per_block = 100;
/// Fewer interleaved systems are not worth copying apart, unless their blocks have the second order or more.
inline constexpr int least_staged_systems = 3;
inline constexpr int least_staged_order = 12;
/// A solve copies block rows apart together until their entries make runs of this many bytes.
inline constexpr int staged_run_bytes = 128;
/// Groups that go in step keep this much in the L2 cache.
inline constexpr std::size_t interleaved_bytes = 256 << 10;

}  // namespace tessel::detail::block_tridiagonal::tuning::cpu
