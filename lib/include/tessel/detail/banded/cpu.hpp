// Banded systems on a CPU. These are compiled in lib/src for float, double and their std::complex.
#pragma once

#include <tessel/detail/lu/job.hpp>

namespace tessel::detail::banded {

/// Factors, and solves for b if that has columns.
template <class T>
void cpu_banded_factor_and_solve(CpuTeams& teams, const lu::FactorJob<T>& job, const Matrices<T>& b);

/// If `conjugated`, so is b before and after.
template <class T>
void cpu_banded_substitute(CpuTeams& teams, const lu::SubstituteJob<T>& job, bool conjugated);

}  // namespace tessel::detail::banded
