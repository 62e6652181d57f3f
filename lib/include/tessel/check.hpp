// tessel::Reference, an execution space that runs GPU-shaped teams on one CPU thread. Link Tessel::check.
//
// Include this before any template that runs a nested loop on Reference: a qualified call such as
// Kokkos::TeamThreadRange(...) sees only the overloads declared above it.
#pragma once

#include <tessel/check/lanes.hpp>
#include <tessel/check/nested.hpp>
#include <tessel/check/parallel_for.hpp>
#include <tessel/check/space.hpp>
