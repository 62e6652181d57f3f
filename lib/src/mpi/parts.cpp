#include "mpi/parts.hpp"

#include <numeric>
#include <utility>

namespace tessel::detail::mpi {

Parts Parts::packed(std::vector<i64> counts) {
  std::vector<i64> begins(counts.size());
  std::exclusive_scan(counts.begin(), counts.end(), begins.begin(), i64{0});
  return {std::move(begins), std::move(counts)};
}

Parts Parts::between(const std::vector<i64>& cuts) {
  Parts parts;
  for (std::size_t r = 0; r + 1 < cuts.size(); ++r) {
    parts.begins.push_back(cuts[r]);
    parts.counts.push_back(cuts[r + 1] - cuts[r]);
  }
  return parts;
}

i64 Parts::total() const { return std::accumulate(counts.begin(), counts.end(), i64{0}); }

Peers Parts::peers() const {
  Peers found;
  for (std::size_t r = 0; r < counts.size(); ++r) {
    found.add(static_cast<int>(r), begins[r], counts[r]);
  }
  return found;
}

}  // namespace tessel::detail::mpi
