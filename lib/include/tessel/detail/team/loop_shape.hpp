// How the element-wise loop of for_each.hpp is launched on a GPU.
#pragma once

namespace tessel::detail {

/// With `GridStride`, as many teams as are resident stride over the indices. Without it each index has a thread of its
/// own, which suits long steps: the loop takes no registers, and the device evens out the load.
template <int Threads, int TeamsPerSm, bool GridStride>
struct LoopShape {
  static constexpr int threads = Threads;
  static constexpr int teams_per_sm = TeamsPerSm;
  static constexpr bool grid_stride = GridStride;
};

/// For steps that do little but move memory. It leaves a thread 40 registers.
using LightLoop = LoopShape<256, 6, true>;

}  // namespace tessel::detail
