// Kokkos 3 reads this last, once it has declared how a backend registers.
#pragma once
#pragma GCC system_header

#include_next <KokkosCore_Config_PostInclude.hpp>
#include <tessel/detail/check/simulated_gpu/registration.hpp>
