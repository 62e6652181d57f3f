// Arithmetic for users' kernels that must give the same bits on every space.
#pragma once

#include <tessel/core/arithmetic.hpp>

namespace tessel {

/// a * b for float or double, rounded even if it is then added to something. Compilers otherwise fuse the two steps on
/// some targets and not on others. Where the fused result is wanted, write fma.
template <class Real>
TESSEL_FUNCTION Real rounded_product(Real a, Real b) {
  return detail::rounded_product(a, b);
}

}  // namespace tessel
