// Faults as a launch meets them, before their sites are turned into source lines.
#pragma once

#include <cstddef>
#include <memory>
#include <set>
#include <string>
#include <tessel/check/report.hpp>
#include <tuple>
#include <utility>
#include <vector>

#include "check/ledger.hpp"
#include "check/regions.hpp"
#include "check/shadow.hpp"
#include "check/sites.hpp"

namespace tessel::detail::check {

struct Suspect {
  std::string thread;
  const char* action;
  u32 site;  // 0 if it has none
  Access access = Access::read;
  /// The line, where the compiler has given two of them one site.
  int line = 0;
};

struct Evidence {
  Fault fault;
  std::vector<Suspect> suspects;
  std::string explanation;
  /// The memory, if any is involved: `region` is null if the check knows nothing of it.
  Address address = 0;
  std::size_t bytes = 0;
  std::shared_ptr<Region> region = nullptr;
  /// Two waits that may be copies which the compiler made of one barrier.
  bool only_if_lines_differ = false;
  Weight weight = Weight::fault;
  std::string kernel = {};
  /// The site that launched the kernel.
  u32 launch = 0;
};

/// What the launches of one check share.
struct Notebook {
  Sites sites;
  Regions regions;
  /// Sites of plain loads that a compare-and-swap of the same word follows. Those are part of an atomic update.
  std::set<u32> swap_openers;
  /// Sites of a load, and of its repetition under what may be an atomic's lock. Source lines tell if that is a swap.
  std::set<std::pair<u32, u32>> reloads;

  // Of the current run.
  Poison poison;
  std::string kernel;
  u32 launch = 0;
  std::vector<Evidence> evidence;
  std::set<std::tuple<Fault, Weight, u32, u32>> noted;

  /// Whether this is the first such fault from these sites.
  bool is_new(Fault fault, u32 site, u32 other_site = 0, Weight weight = Weight::fault) {
    return noted.emplace(fault, weight, min(site, other_site), max(site, other_site)).second;
  }

  [[nodiscard]] Evidence in_kernel(Evidence more) const {
    more.kernel = kernel;
    more.launch = launch;
    return more;
  }

  void add(Evidence more) { evidence.push_back(in_kernel(std::move(more))); }
};

}  // namespace tessel::detail::check
