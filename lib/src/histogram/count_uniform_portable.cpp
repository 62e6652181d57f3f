// count_uniform in a build without Highway.
#include "histogram/count_uniform.hpp"
#include "histogram/count_uniform_scalar.hpp"

namespace tessel::detail::histogram {

void count_uniform(const UniformPoints<float>& points, i64 size, const SlotTable& table) {
  plain_count_uniform(points, 0, size, table);
}

void count_uniform(const UniformPoints<double>& points, i64 size, const SlotTable& table) {
  plain_count_uniform(points, 0, size, table);
}

bool count_uniform_has_vectors() { return false; }

}  // namespace tessel::detail::histogram
