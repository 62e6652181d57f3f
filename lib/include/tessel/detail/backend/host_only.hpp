// A program that tessel-check-c++ builds has no real GPU.
#pragma once

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL) || \
    defined(KOKKOS_ENABLE_OPENACC) || defined(KOKKOS_ENABLE_OPENMPTARGET)
#error "tessel-check-c++ needs a Kokkos that has only host backends, such as Serial and OpenMP"
#endif

namespace tessel::detail {

/// How its report ends.
inline constexpr const char* not_seen =
    "Code under #ifdef KOKKOS_ENABLE_CUDA, or its like for another GPU, or in KOKKOS_IF_ON_DEVICE, was not seen.\n";

}  // namespace tessel::detail
