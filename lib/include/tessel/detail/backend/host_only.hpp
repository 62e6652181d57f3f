// Stops a build by tessel-check-c++ whose Kokkos has a real GPU.
#pragma once

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL) || \
    defined(KOKKOS_ENABLE_OPENACC) || defined(KOKKOS_ENABLE_OPENMPTARGET)
#error "tessel-check-c++ needs a Kokkos that has only host backends, such as Serial and OpenMP"
#endif
