#include <tessel/check.hpp>  // before the examples' nested loops

#include "trials/make_trials.hpp"

namespace tessel::app {

#ifdef TESSEL_TEST_OPENMP_ONLY
template std::vector<Trial> make_trials(Context<Kokkos::OpenMP>&);
#else
template std::vector<Trial> make_trials(Context<Kokkos::Serial>&);
#if defined(KOKKOS_ENABLE_OPENMP) && defined(KOKKOS_ENABLE_SERIAL)
template std::vector<Trial> make_trials(Context<Kokkos::OpenMP>&);
#endif
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
template std::vector<Trial> make_trials(Context<Kokkos::DefaultExecutionSpace>&);
#endif
template std::vector<Trial> make_trials(Context<Reference>&);
#endif

}  // namespace tessel::app
