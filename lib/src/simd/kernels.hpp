// The inner loops of the narrow kernels. highway.cpp defines them with run-time SIMD dispatch; in a build without
// Highway, portable.cpp does. Both give the bits of the loops in plain.hpp.
#pragma once

#include <tessel/core/strided.hpp>
#include <tessel/histogram/bins.hpp>

#include "simd/slot_table.hpp"

namespace tessel::detail::simd {

/// Counts each sample in a table of rule.count + 2 slots. Slot 0 is no bin, and slot b + 1 is bin b. The last bin's
/// samples may also go to the slot after its own.
void count_uniform(const UniformRule& rule, const float* samples, i64 size, const SlotTable& table);
void count_uniform(const UniformRule& rule, const double* samples, i64 size, const SlotTable& table);

/// For k ascending: c(i, j) = fma(-l(i, k), u(k, j), c(i, j)). The columns of c and l must be contiguous.
void subtract_product(const Matrix<float>& c, const Matrix<const float>& l, const Matrix<const float>& u);
void subtract_product(const Matrix<double>& c, const Matrix<const double>& l, const Matrix<const double>& u);

}  // namespace tessel::detail::simd
