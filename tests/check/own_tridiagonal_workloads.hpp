// The workloads of own_workloads.hpp for tridiagonal systems.
#pragma once

#include <tessel/tridiagonal.hpp>

#include "check/own_matrices.hpp"

namespace tessel::own::lu {

inline void tridiagonal(const Reference& exec, Outputs& out) {
  const auto a = matrices<double>(3, 70, 3);
  const auto b = matrices<double>(3, 70, 2);
  const auto status = one_each<int>(3);
  for (int i = 0; i < 48; ++i) {
    a(0, i, 1) += 2;  // these parts are dominant, and leave their links' changes unwritten
  }
  for (const bool periodic : {false, true}) {
    TridiagonalFactors<double, Reference> factors;
    tridiagonal_solve(exec, column(a, 0), column(a, 1), column(a, 2), b, status, {periodic});
    tridiagonal_factor(exec, column(a, 0), column(a, 1), column(a, 2), factors, status, {periodic});
    tridiagonal_solve(exec, factors, b);
  }
  out.add("b", b);
  out.add("status", status);
}

template <int Rows>
void long_tridiagonal(const Reference& exec, Outputs& out) {
  const auto a = matrices<double>(1, Rows, 3);
  const auto b = matrices<double>(1, Rows);
  const auto status = one_each<int>(1);
  for (int i = 0; i < Rows - 130; ++i) {
    a(0, i, 1) += 2;
  }
  tridiagonal_solve(exec, column(a, 0), column(a, 1), column(a, 2), b, status);
  out.add("b", b);
  out.add("status", status);
}

inline std::vector<Workload> tridiagonal_workloads() {
  return {{"tridiagonal", tridiagonal},
          {"tridiagonal in order by a team", long_tridiagonal<600>},
          {"tridiagonal in a large team", long_tridiagonal<1030>},
          {"tridiagonal by levels", long_tridiagonal<2060>}};
}

}  // namespace tessel::own::lu
