#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdlib>
#include <ostream>

#include "cli/kernels/kernels.hpp"
#include "common/spaces.hpp"

namespace tessel::cli {

int with_kokkos(const std::function<int()>& body) {
  // OpenMP has read its settings already. This only stops Kokkos from warning that the variable is unset.
  setenv("OMP_PROC_BIND", "false", /*overwrite=*/0);  // NOLINT(concurrency-mt-unsafe): no other thread exists yet
  const Kokkos::ScopeGuard kokkos;
  return body();
}

std::vector<std::string> space_names() {
  std::vector<std::string> names;
  app::for_each_space([&](const char* name, const auto& /*exec*/) { names.emplace_back(name); });
  return names;
}

void check_space(const std::string& space) {
  app::on_space<bool>(space, [](const auto& /*exec*/) { return true; });
}

std::string default_space() {
  const std::vector<std::string> names = space_names();
  return *(std::find(names.begin(), names.end(), Reference::name()) - 1);
}

void print_kokkos_configuration(std::ostream& out) {
  out << "Kokkos " << KOKKOS_VERSION / 10000 << '.' << KOKKOS_VERSION / 100 % 100 << '.' << KOKKOS_VERSION % 100
      << '\n';
  app::for_each_space([&](const char* name, const auto& exec) {
    out << "space " << name << ": concurrency " << exec.concurrency() << '\n';
  });
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
  Kokkos::DefaultExecutionSpace().print_configuration(out);
#endif
}

}  // namespace tessel::cli
