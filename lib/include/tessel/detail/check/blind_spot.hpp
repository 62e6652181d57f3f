// The builds of Kokkos that cannot be checked.
#pragma once

#include <Kokkos_Core.hpp>

namespace tessel::detail::check {

/// Why the compiler cannot instrument this Kokkos's atomics, or null if it can.
constexpr const char* atomics_blind_spot() {
#if KOKKOS_VERSION < 30700 && defined(KOKKOS_ENABLE_ASM) && defined(KOKKOS_ENABLE_ISA_X86_64) && \
    !defined(KOKKOS_ENABLE_IMPL_DESUL_ATOMICS)
  return "This Kokkos was built for a named x86 architecture, and has its atomics in assembly. Check with one built "
         "with no Kokkos_ARCH for the CPU, or with Kokkos 4.";
#elif defined(KOKKOS_ENABLE_SERIAL_ATOMICS) || defined(KOKKOS_ENABLE_ATOMICS_BYPASS)
  return "This Kokkos has plain loads and stores for atomics. Check with one built with OpenMP, and without "
         "Kokkos_ENABLE_ATOMICS_BYPASS.";
#else
  return nullptr;
#endif
}

}  // namespace tessel::detail::check
