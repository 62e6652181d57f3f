// A vector in the plane.
#pragma once

#include <Kokkos_Core.hpp>

namespace pic {

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)

struct alignas(16) Pair {
  double parts[2];

  KOKKOS_INLINE_FUNCTION double operator[](int axis) const { return parts[axis]; }
  KOKKOS_INLINE_FUNCTION Pair operator+(const Pair& b) const { return {{parts[0] + b[0], parts[1] + b[1]}}; }
  KOKKOS_INLINE_FUNCTION Pair operator-(const Pair& b) const { return {{parts[0] - b[0], parts[1] - b[1]}}; }
  KOKKOS_INLINE_FUNCTION Pair operator*(double factor) const { return {{parts[0] * factor, parts[1] * factor}}; }
};

#else

/// A CPU takes both parts in one instruction. Under Tessel::strict_fp, GCC 12 does that only if told.
using Pair = double __attribute__((vector_size(16)));

#endif

struct Vector {
  Pair xy;

  KOKKOS_INLINE_FUNCTION static Vector of(double x, double y) { return {Pair{x, y}}; }
  KOKKOS_INLINE_FUNCTION double x() const { return xy[0]; }
  KOKKOS_INLINE_FUNCTION double y() const { return xy[1]; }
  KOKKOS_INLINE_FUNCTION double square() const { return x() * x() + y() * y(); }

  KOKKOS_INLINE_FUNCTION Vector operator+(const Vector& b) const { return {xy + b.xy}; }
  KOKKOS_INLINE_FUNCTION Vector operator-(const Vector& b) const { return {xy - b.xy}; }
  KOKKOS_INLINE_FUNCTION Vector operator*(double factor) const { return {xy * factor}; }
};

}  // namespace pic
