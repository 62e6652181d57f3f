// Banded systems on a CPU: a thread for each system, or for each right-hand side.
#include <tessel/detail/banded/unblocked.hpp>

#include "lu/each_scalar.hpp"
#include "lu/share_items.hpp"

namespace tessel::detail::banded {

template <class T>
void cpu_banded_factor(CpuTeams& teams, const lu::FactorJob<T>& job) {
  const i64 width = job.band.lower + job.band.upper + 1;
  lu::share_items(
      teams, "tessel::banded::factor", job.count, job.a.rows * width, 0, [&](i64 system, void* /*scratch*/) {
        job.status[system] =
            eliminate_band(SingleThread(), job.a[system], job.pivots[system].column(0), job.pivoting, job.band);
      });
}

template <class T>
void cpu_banded_substitute(CpuTeams& teams, const lu::SubstituteJob<T>& job) {
  const i64 width = job.band.lower + job.band.upper + 1;
  lu::share_items(teams, "tessel::banded::substitute", job.failed() ? 0 : job.count * job.b.cols, job.a.rows * width, 0,
                  [&](i64 item, void* /*scratch*/) {
                    const i64 system = item / job.b.cols;
                    substitute_band(SingleThread(), job.a[system], job.pivots[system].column(0),
                                    job.b[system].block(0, static_cast<int>(item % job.b.cols), job.b.rows, 1),
                                    job.band);
                  });
}

#define TESSEL_INSTANTIATE(T)                                          \
  template void cpu_banded_factor(CpuTeams&, const lu::FactorJob<T>&); \
  template void cpu_banded_substitute(CpuTeams&, const lu::SubstituteJob<T>&);
TESSEL_FOR_EACH_SCALAR(TESSEL_INSTANTIATE)
#undef TESSEL_INSTANTIATE

}  // namespace tessel::detail::banded
