#pragma once

#include <tessel/context.hpp>
#include <vector>

#include "golden/golden_case.hpp"

namespace tessel::app {

/// Golden cases of every kernel, on a Context that must outlive them. golden_cases.cpp compiles this once for each
/// space.
template <class Exec>
std::vector<GoldenCase> make_golden_cases(Context<Exec>& context);

}  // namespace tessel::app
