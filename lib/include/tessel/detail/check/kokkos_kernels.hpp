// Has Kokkos Kernels take its GPU paths on Reference and on the simulated GPU. It decides by templates that it
// specialises for the GPUs that it knows. This is read before or after they are, and needs no Kokkos Kernels.
#pragma once

#include <Kokkos_Macros.hpp>
#include <cstddef>
#include <tessel/detail/check/program.hpp>

namespace Kokkos {
class HostSpace;
}  // namespace Kokkos

namespace tessel {
class Reference;
}  // namespace tessel

// As on NVIDIA's GPUs since Volta, the lanes of a vector loop are not in lockstep. A build for a GPU has its own
// answer.
#if !TESSEL_GPU_COMPILER
#define KOKKOSKERNELS_CUDA_INDEPENDENT_THREADS
#endif

// NOLINTBEGIN(readability-identifier-naming,readability-redundant-declaration,readability-inconsistent-*)
namespace KokkosKernels::Impl {

// nvcc takes a declaration that follows the definition for a second one.
#if !TESSEL_GPU_COMPILER || KOKKOSKERNELS_VERSION < 40500 || \
    !(defined(KOKKOSKERNELS_EXECSPACEUTILS_HPP) || defined(_KOKKOSKERNELSUTILSEXECSPACEUTILS_HPP))
template <class Exec>
extern const bool is_gpu_exec_space_v;
#endif
template <>
inline constexpr bool is_gpu_exec_space_v<tessel::Reference> = true;
template <>
inline constexpr bool is_gpu_exec_space_v<tessel::detail::check::SimulatedGpu> = true;

// Before Kokkos Kernels 4.5.
template <class Exec>
constexpr KOKKOS_INLINE_FUNCTION bool kk_is_gpu_exec_space();
template <>
constexpr KOKKOS_INLINE_FUNCTION bool kk_is_gpu_exec_space<tessel::Reference>() {
  return true;
}
template <>
constexpr KOKKOS_INLINE_FUNCTION bool kk_is_gpu_exec_space<tessel::detail::check::SimulatedGpu>() {
  return true;
}

// The GPU paths size their memory pools by this.
template <class Memory>
inline void kk_get_free_total_memory(std::size_t& free_bytes, std::size_t& total_bytes);
template <>
inline void kk_get_free_total_memory<Kokkos::HostSpace>(std::size_t& free_bytes, std::size_t& total_bytes) {
  free_bytes = total_bytes = std::size_t{1} << 30;
}
template <>
inline void kk_get_free_total_memory<tessel::detail::check::DeviceSpace>(std::size_t& free_bytes,
                                                                         std::size_t& total_bytes) {
  kk_get_free_total_memory<Kokkos::HostSpace>(free_bytes, total_bytes);
}

#define TESSEL_DEFINE_SPACE_TYPES                                                                           \
  template <>                                                                                               \
  KOKKOS_FORCEINLINE_FUNCTION ExecSpaceType kk_get_exec_space_type<tessel::Reference>() {                   \
    return Exec_CUDA;                                                                                       \
  }                                                                                                         \
  template <>                                                                                               \
  KOKKOS_FORCEINLINE_FUNCTION ExecSpaceType kk_get_exec_space_type<tessel::detail::check::SimulatedGpu>() { \
    return Exec_CUDA;                                                                                       \
  }

#if !defined(TESSEL_CHECKS_PROGRAM) && \
    (defined(KOKKOSKERNELS_EXECSPACEUTILS_HPP) || defined(_KOKKOSKERNELSUTILSEXECSPACEUTILS_HPP))
TESSEL_DEFINE_SPACE_TYPES
#else
// That function returns an enumeration which cannot be declared ahead. So this macro waits for the function's
// definition, which is the first use of its name, puts the specialisations before it, and removes itself.
#pragma push_macro("kk_get_exec_space_type")
#define kk_get_exec_space_type                                               \
  _Pragma("pop_macro(\"kk_get_exec_space_type\")") kk_get_exec_space_type(); \
  TESSEL_DEFINE_SPACE_TYPES                                                  \
  template <class ExecutionSpace>                                            \
  KOKKOS_FORCEINLINE_FUNCTION ExecSpaceType kk_get_exec_space_type
#endif

}  // namespace KokkosKernels::Impl
// NOLINTEND(readability-identifier-naming,readability-redundant-declaration,readability-inconsistent-*)
