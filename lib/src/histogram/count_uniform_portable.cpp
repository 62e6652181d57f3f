// count_uniform in a build without Highway.
#include "histogram/count_uniform.hpp"
#include "histogram/count_uniform_scalar.hpp"

namespace tessel::detail::histogram {

void count_uniform(const UniformRule& rule, const float* samples, i64 size, const SlotTable& table) {
  plain_count_uniform(rule, samples, size, table);
}

void count_uniform(const UniformRule& rule, const double* samples, i64 size, const SlotTable& table) {
  plain_count_uniform(rule, samples, size, table);
}

}  // namespace tessel::detail::histogram
