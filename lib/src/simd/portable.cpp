// kernels.hpp in a build without Highway.
#include "simd/kernels.hpp"
#include "simd/plain.hpp"

namespace tessel::detail::simd {

void count_uniform(const UniformRule& rule, const float* samples, i64 size, const SlotTable& table) {
  plain_count_uniform(rule, samples, size, table);
}

void count_uniform(const UniformRule& rule, const double* samples, i64 size, const SlotTable& table) {
  plain_count_uniform(rule, samples, size, table);
}

void subtract_product(const Matrix<float>& c, const Matrix<const float>& l, const Matrix<const float>& u) {
  plain_subtract_product(c, l, u);
}

void subtract_product(const Matrix<double>& c, const Matrix<const double>& l, const Matrix<const double>& u) {
  plain_subtract_product(c, l, u);
}

}  // namespace tessel::detail::simd
