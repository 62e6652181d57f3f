// The snippet of docs/sparse.md. This is compiled, and not linked or run.
#include <tessel/sparse.hpp>

#include "common/crs.hpp"

namespace manual {

using Matrix = tessel::app::Crs<double, Kokkos::DefaultExecutionSpace>;
using Vector = Kokkos::View<double*>;

bool sparse(tessel::Context<>& on, const Matrix& a, const Vector& r, const Vector& z, const Vector& x,
            const Vector& b) {
  tessel::sort_rows(on, a);
  const tessel::BlockJacobi blocks(on, a, /*block_size=*/32);
  blocks.apply(on, r, z);
  const double error = tessel::backward_error(on, a, x, b);
  const tessel::Refinement result = tessel::refine(on, a, x, b, [&](const auto& v) { blocks.apply(on, v, v); });
  return result.backward_error < error;
}

}  // namespace manual
