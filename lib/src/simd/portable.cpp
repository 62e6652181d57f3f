// kernels.hpp and products.hpp in a build without Highway.
#include "simd/kernels.hpp"
#include "simd/plain.hpp"
#include "simd/products.hpp"

namespace tessel::detail::simd {

void count_uniform(const UniformRule& rule, const float* samples, i64 size, const SlotTable& table) {
  plain_count_uniform(rule, samples, size, table);
}

void count_uniform(const UniformRule& rule, const double* samples, i64 size, const SlotTable& table) {
  plain_count_uniform(rule, samples, size, table);
}

Products<float> best_products(float /*tag*/) { return plain_products<float>; }
Products<double> best_products(double /*tag*/) { return plain_products<double>; }

}  // namespace tessel::detail::simd
