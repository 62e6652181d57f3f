// The tree of the reductions, as the manual defines it.
#pragma once

#include <cstddef>
#include <vector>

namespace tessel::test {

template <class T>
T plain_tree(std::vector<T> level) {
  for (; level.size() > 1; level.resize((level.size() + 1) / 2)) {
    for (std::size_t i = 0; i < level.size(); i += 2) {
      level[i / 2] = i + 1 < level.size() ? level[i] + level[i + 1] : level[i];
    }
  }
  return level.empty() ? T{} : T{} + level[0];
}

}  // namespace tessel::test
