// gemm.hpp in a build without Highway.
#include "lu/cpu/gemm.hpp"

namespace tessel::detail::lu::gemm {

Products<float> best_products(float /*tag*/) { return plain_products<float>; }
Products<double> best_products(double /*tag*/) { return plain_products<double>; }

}  // namespace tessel::detail::lu::gemm
