// Turns evidence into findings: names the source lines, and drops what is no fault.
#pragma once

#include <string>
#include <tessel/check/report.hpp>
#include <vector>

#include "check/evidence.hpp"

namespace tessel::detail::check {

/// Notes come last. Several may have the same lines.
std::vector<Weighed> findings_in(const Notebook& notebook, u64 seed);

/// The calls at a site that are in the user's own code, innermost first.
std::vector<CallSite> users_calls(const Sites& sites, u32 site);

/// Looks up the lines of many sites at once, which is quicker.
void prepare_calls(const Sites& sites, const std::vector<u32>& wanted);

/// Whether the call stack of a site has a function with this in its name.
bool is_within(const Sites& sites, u32 site, const char* function);

/// Kokkos names a kernel that has no label by its functor's type, which this demangles.
std::string readable(const char* label);

}  // namespace tessel::detail::check
