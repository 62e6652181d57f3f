// Turns evidence into findings: names the source lines, and drops what is no fault or has been said.
#pragma once

#include <tessel/check/report.hpp>
#include <vector>

#include "check/evidence.hpp"

namespace tessel::detail::check {

std::vector<Finding> findings_in(const Notebook& notebook, u64 seed);

}  // namespace tessel::detail::check
