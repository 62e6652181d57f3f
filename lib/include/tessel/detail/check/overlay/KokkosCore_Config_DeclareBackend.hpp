// Declares the simulated GPU among Kokkos's backends, before the templates whose qualified calls must see it.
#pragma once
#pragma GCC system_header

#include <tessel/detail/check/simulated_gpu/memory.hpp>
#include <tessel/detail/check/simulated_gpu/space.hpp>
// clang-format off
#include_next <KokkosCore_Config_DeclareBackend.hpp>
// clang-format on

#include <Kokkos_Atomic.hpp>
#include <Kokkos_UniqueToken.hpp>
#include <tessel/detail/check/simulated_gpu/backend.hpp>
#if KOKKOS_VERSION >= 30700
#include <impl/Kokkos_ExecSpaceManager.hpp>
#include <tessel/detail/check/simulated_gpu/registration.hpp>
#endif
