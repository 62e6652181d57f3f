// The stencil along a row of nodes, with the sums that conjugate gradients need of it.
#pragma once

#include <Kokkos_Core.hpp>

#include "pic/slab.hpp"
#include "pic/vector.hpp"

namespace pic {

/// A run of nodes in a row is the same for any number of ranks, so a plain sum along it is too. An exact sum then has
/// fewer terms to take.
inline constexpr int run_nodes = 8;

class StencilRow {
 public:
  template <class Values>
  KOKKOS_INLINE_FUNCTION StencilRow(const Slab& slab, const Values& r, const Values& w, int j)
      : slab_(slab), own_(&r(j, 0)), below_(&r(slab.below(j), 0)), above_(&r(slab.above(j), 0)), product_(&w(j, 0)) {}

  /// Sets w to the stencil of r in the run from `first`, and returns its share of r . r and of r . w.
  KOKKOS_INLINE_FUNCTION Vector multiply_run(int first) const {
    if (first + run_nodes > slab_.cells) {
      return multiply_rest(first);
    }
    Vector rr = Vector::of(0, 0);
    Vector rw = rr;
    Vector products[run_nodes / 2];
    Vector left = Vector::of(own_[slab_.left(first)], own_[first]);
    for (int k = 0; k < run_nodes; k += 2) {
      const int i = first + k;
      const Vector r = Vector::at(own_ + i);
      const Vector right = k + 2 < run_nodes ? Vector::at(own_ + i + 1) : Vector::of(r.y(), own_[slab_.right(i + 1)]);
      const Vector w = r * 4 - ((left + right) + (Vector::at(below_ + i) + Vector::at(above_ + i)));
      products[k / 2] = w;
      rr = rr + r * r;
      rw = rw + r * w;
      left = right;
    }
    // Only now, or each load would wait for the store before it.
    for (int k = 0; k < run_nodes; k += 2) {
      products[k / 2].store(product_ + first + k);
    }
    return Vector::of(rr.x(), rw.x()) + Vector::of(rr.y(), rw.y());
  }

 private:
  KOKKOS_INLINE_FUNCTION Vector multiply_rest(int first) const {
    Vector dots = Vector::of(0, 0);
    for (int i = first; i < slab_.cells; ++i) {
      product_[i] = own_[i] * 4 - ((own_[slab_.left(i)] + own_[slab_.right(i)]) + (below_[i] + above_[i]));
      dots = dots + Vector::of(own_[i], product_[i]) * own_[i];
    }
    return dots;
  }

  Slab slab_;
  const double* own_;
  const double* below_;
  const double* above_;
  double* product_;
};

}  // namespace pic
