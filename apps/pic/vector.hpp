// Two numbers: a vector in the plane, or two nodes that lie side by side.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstring>

namespace pic {

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)

struct alignas(16) Pair {
  double parts[2];

  KOKKOS_INLINE_FUNCTION double operator[](int axis) const { return parts[axis]; }
  KOKKOS_INLINE_FUNCTION Pair operator+(const Pair& b) const { return {{parts[0] + b[0], parts[1] + b[1]}}; }
  KOKKOS_INLINE_FUNCTION Pair operator-(const Pair& b) const { return {{parts[0] - b[0], parts[1] - b[1]}}; }
  KOKKOS_INLINE_FUNCTION Pair operator*(double factor) const { return {{parts[0] * factor, parts[1] * factor}}; }
  KOKKOS_INLINE_FUNCTION Pair operator*(const Pair& b) const { return {{parts[0] * b[0], parts[1] * b[1]}}; }
};

KOKKOS_INLINE_FUNCTION Pair load_pair(const double* from) { return {{from[0], from[1]}}; }
KOKKOS_INLINE_FUNCTION void store_pair(double* to, const Pair& pair) {
  to[0] = pair[0];
  to[1] = pair[1];
}

#else

/// A CPU takes both parts in one instruction. Under Tessel::strict_fp, GCC 12 does that only if told.
using Pair = double __attribute__((vector_size(16)));

inline Pair load_pair(const double* from) {
  Pair pair;
  std::memcpy(&pair, from, sizeof pair);
  return pair;
}
inline void store_pair(double* to, const Pair& pair) { std::memcpy(to, &pair, sizeof pair); }

#endif

struct Vector {
  Pair xy;

  KOKKOS_INLINE_FUNCTION static Vector of(double x, double y) { return {Pair{x, y}}; }
  KOKKOS_INLINE_FUNCTION static Vector at(const double* from) { return {load_pair(from)}; }
  KOKKOS_INLINE_FUNCTION void store(double* to) const { store_pair(to, xy); }

  KOKKOS_INLINE_FUNCTION double x() const { return xy[0]; }
  KOKKOS_INLINE_FUNCTION double y() const { return xy[1]; }
  KOKKOS_INLINE_FUNCTION double square() const { return x() * x() + y() * y(); }

  KOKKOS_INLINE_FUNCTION Vector operator+(const Vector& b) const { return {xy + b.xy}; }
  KOKKOS_INLINE_FUNCTION Vector operator-(const Vector& b) const { return {xy - b.xy}; }
  KOKKOS_INLINE_FUNCTION Vector operator*(double factor) const { return {xy * factor}; }
  /// Part by part.
  KOKKOS_INLINE_FUNCTION Vector operator*(const Vector& b) const { return {xy * b.xy}; }
};

}  // namespace pic
