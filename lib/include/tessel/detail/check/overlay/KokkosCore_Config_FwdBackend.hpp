// tessel-check-c++ puts this folder first on the include path, so that Kokkos reads the simulated GPU where it reads
// its own backends. This file comes just before Kokkos names its default spaces.
#pragma once
#pragma GCC system_header

#include_next <KokkosCore_Config_FwdBackend.hpp>
#include <tessel/detail/backend/host_only.hpp>

#define TESSEL_CHECKS_PROGRAM 1

#include <tessel/detail/check/kokkos_kernels.hpp>
#include <tessel/detail/check/program.hpp>

namespace Kokkos {

using DefaultExecutionSpace = tessel::detail::check::SimulatedGpu;
#if KOKKOS_VERSION >= 40000
using SharedSpace = tessel::detail::check::SimulatedSpace<tessel::detail::check::Memory::shared>;
using SharedHostPinnedSpace = tessel::detail::check::SimulatedSpace<tessel::detail::check::Memory::pinned>;
#endif

}  // namespace Kokkos

// Kokkos's own definition is the next use of each name. A macro renames that one use, and removes itself.
#pragma push_macro("DefaultExecutionSpace")
#define DefaultExecutionSpace _Pragma("pop_macro(\"DefaultExecutionSpace\")") ReplacedDefaultExecutionSpace
#if KOKKOS_VERSION >= 40000
#pragma push_macro("SharedSpace")
#define SharedSpace _Pragma("pop_macro(\"SharedSpace\")") ReplacedSharedSpace
#pragma push_macro("SharedHostPinnedSpace")
#define SharedHostPinnedSpace _Pragma("pop_macro(\"SharedHostPinnedSpace\")") ReplacedSharedHostPinnedSpace
#endif
