#include <tessel/check.hpp>  // before the examples' nested loops

#include "golden/make_cases.hpp"

namespace tessel::app {

#ifdef TESSEL_TEST_OPENMP_ONLY
template std::vector<GoldenCase> make_golden_cases(Context<Kokkos::OpenMP>&);
#else
template std::vector<GoldenCase> make_golden_cases(Context<Kokkos::Serial>&);
#if defined(KOKKOS_ENABLE_OPENMP) && defined(KOKKOS_ENABLE_SERIAL)
template std::vector<GoldenCase> make_golden_cases(Context<Kokkos::OpenMP>&);
#endif
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
template std::vector<GoldenCase> make_golden_cases(Context<Kokkos::DefaultExecutionSpace>&);
#endif
template std::vector<GoldenCase> make_golden_cases(Context<Reference>&);
#endif

}  // namespace tessel::app
