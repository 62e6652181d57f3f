// The barriers that kernels have reached, and the one that is deleted.
#pragma once

#include <set>
#include <string_view>
#include <utility>

namespace tessel::own {

using BarrierSite = std::pair<std::string_view, int>;  // file and line

struct Barriers {
  std::set<BarrierSite> reached;
  BarrierSite deleted;
};

Barriers& barriers();

/// Notes that the barrier was reached. It is compiled plainly, so that a check does not see its bookkeeping.
bool stands(const char* file, int line);

}  // namespace tessel::own
