// Compiles the dense kernels for each instruction set, and picks one at run time.
#include "lu/cpu/kernels.hpp"

#include "lu/each_scalar.hpp"

#define TESSEL_KERNEL_NAMESPACE tessel::detail::lu
#define TESSEL_KERNEL_TABLE "lu/cpu/simd/table.hpp"
#include "lu/cpu/each_instruction_set.hpp"

namespace tessel::detail::lu {

namespace {
int most_vector_bytes = 64;
}  // namespace

void limit_cpu_vectors(int bytes) { most_vector_bytes = bytes; }

int cpu_vector_bytes() {
#ifdef __x86_64__
  if (most_vector_bytes >= 64 && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
    return 64;
  }
  if (most_vector_bytes >= 32 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return 32;
  }
#endif
  return 16;
}

template <class T>
const Kernels<T>& kernels() {
  return best_table<T>();
}

#define TESSEL_INSTANTIATE(T) template const Kernels<T>& kernels();
TESSEL_FOR_EACH_SCALAR(TESSEL_INSTANTIATE)
#undef TESSEL_INSTANTIATE

}  // namespace tessel::detail::lu
