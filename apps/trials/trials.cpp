#include <tessel/check.hpp>  // before the examples' nested loops

#include "common/spaces.hpp"
#include "trials/make_trials.hpp"

namespace tessel::app {

template std::vector<Trial> make_trials(Context<Kokkos::Serial>&);
#if defined(KOKKOS_ENABLE_OPENMP) && defined(KOKKOS_ENABLE_SERIAL)
template std::vector<Trial> make_trials(Context<Kokkos::OpenMP>&);
#endif
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
template std::vector<Trial> make_trials(Context<Kokkos::DefaultExecutionSpace>&);
#endif
template std::vector<Trial> make_trials(Context<Reference>&);

void with_trials(const std::string& space, const std::string& device,
                 const std::function<void(const std::vector<Trial>&)>& use) {
  on_space<bool>(space, [&](auto exec) {
    if constexpr (std::is_same_v<decltype(exec), Reference>) {
      ReferenceOptions options = exec.options();
      options.device = device;
      exec = Reference(options);
    }
    Context context(exec);
    use(make_trials(context));
    return true;
  });
}

}  // namespace tessel::app
