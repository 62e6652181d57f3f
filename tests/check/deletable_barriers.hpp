// Turns each `team.barrier();` and `team.sync_lanes();` in the headers included after this into one that a test can
// delete at run time.
#pragma once

#include <tessel/check.hpp>
#include <tessel/tile/alone.hpp>
#include <tessel/tile/member_team.hpp>
#include <tessel/tile/wide_team.hpp>

#include "check/barrier_sites.hpp"

namespace tessel::own {

TESSEL_FUNCTION bool keeps([[maybe_unused]] const char* file, [[maybe_unused]] int line) {
  bool kept = true;
  TESSEL_HOST_ONLY(kept = stands(file, line));
  return kept;
}

}  // namespace tessel::own

#ifndef __clang_analyzer__  // the linter reads all tests as one file
#define barrier() index(), tessel::own::keeps(__FILE__, __LINE__) ? team.barrier() : void()
#define sync_lanes() index(), tessel::own::keeps(__FILE__, __LINE__) ? team.sync_lanes() : void()

// The crews declare a barrier, and include a header that calls one.
#include <tessel/tile/best.hpp>
#pragma push_macro("barrier")
#undef barrier
#include <tessel/tile/crew.hpp>
#pragma pop_macro("barrier")
#endif
