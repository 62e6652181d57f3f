// Sizes for the banded LU, measured on an H100. None of them changes a result.
#pragma once

#include <tessel/detail/core/bits.hpp>

namespace tessel::detail::banded::tuning {

/// A banded system is left to one thread if a step has at most this much work; or `many_systems` systems have 16 times
/// that.
inline constexpr int band_work_for_one_thread = 16;
inline constexpr i64 many_systems = 4096;

}  // namespace tessel::detail::banded::tuning
