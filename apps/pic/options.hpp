// What the command line asks for.
#pragma once

#include <string>

#include "pic/plasma.hpp"

namespace pic {

struct Options {
  Plasma plasma{Case::landau, 1 << 20, 32};
  int steps = 400;
  /// 0 leaves it to the space.
  int bin_interval = 0;
  std::string space;
  std::string picture;
};

}  // namespace pic
