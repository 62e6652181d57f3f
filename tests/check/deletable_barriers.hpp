// Turns each `team.barrier();` and `team.sync_lanes();` in the headers included after this into one that a test can
// delete at run time.
#pragma once

#include <Kokkos_Core.hpp>
#include <tessel/detail/backend/lanes.hpp>
#include <tessel/detail/reference/fibers.hpp>

#include "check/barrier_sites.hpp"

namespace tessel::own {

TESSEL_FUNCTION bool keeps([[maybe_unused]] const char* file, [[maybe_unused]] int line) {
  bool kept = true;
  TESSEL_HOST_ONLY(kept = stands(file, line));
  return kept;
}

}  // namespace tessel::own

// The macros would spoil the headers that declare barriers, so those come first. They include one that calls a barrier.
#ifndef __clang_analyzer__  // the linter reads all tests as one file
#define barrier() index(), tessel::own::keeps(__FILE__, __LINE__) ? team.barrier() : void()
#include <tessel/detail/team/argmax.hpp>
#pragma push_macro("barrier")
#undef barrier
#endif

#include <tessel/check.hpp>
#include <tessel/detail/backend/gpu_team.hpp>
#include <tessel/detail/backend/member_team.hpp>
#include <tessel/detail/backend/users_warps.hpp>
#include <tessel/detail/team/group.hpp>

#ifndef __clang_analyzer__
#pragma pop_macro("barrier")
#define sync_lanes() index(), tessel::own::keeps(__FILE__, __LINE__) ? team.sync_lanes() : void()
#endif
