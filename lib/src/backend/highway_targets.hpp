// The instruction sets that Highway compiles for. Include this before any of its headers.
#pragma once

// SVE's vectors have no size, even on the targets of one width, so they cannot be elements of an array or members.
// Processors with SVE take NEON, which on Grace and Graviton does as much arithmetic in a cycle.
#undef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
