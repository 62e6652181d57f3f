// Compiles the banded kernels for each instruction set, and picks one at run time.
#include "banded/kernels.hpp"

#include "lu/each_scalar.hpp"

// Within lu, whose vectors and steps they use.
#define TESSEL_KERNEL_NAMESPACE tessel::detail::lu::for_bands
#define TESSEL_KERNEL_TABLE "banded/simd/table.hpp"
#include "lu/cpu/each_instruction_set.hpp"

namespace tessel::detail::banded {

template <class T>
const Kernels<T>& kernels() {
  return lu::for_bands::best_table<T>();
}

#define TESSEL_INSTANTIATE(T) template const Kernels<T>& kernels();
TESSEL_FOR_EACH_SCALAR(TESSEL_INSTANTIATE)
#undef TESSEL_INSTANTIATE

}  // namespace tessel::detail::banded
