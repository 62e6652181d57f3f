// Solves for the potential by conjugate gradients, in the form of Chronopoulos and Gear (1989), whose two sums in an
// iteration take one collective step. They are exact, so every run takes the same iterations.
#pragma once

#include <Kokkos_Core.hpp>
#include <stdexcept>
#include <tessel/sums.hpp>

#include "pic/slab.hpp"

namespace pic {

template <class Ranks>
class Poisson {
  using Exec = typename Ranks::execution_space;
  using Values = Field<double, Exec>;

 public:
  explicit Poisson(const Slab& slab)
      : potential("potential", slab.stored_rows(), slab.cells),
        last_potential("last potential", slab.stored_rows(), slab.cells),
        residual_("residual", slab.stored_rows(), slab.cells),
        direction_("direction", slab.stored_rows(), slab.cells),
        residual_product_("residual product", slab.stored_rows(), slab.cells),
        direction_product_("direction product", slab.stored_rows(), slab.cells) {}

  /// For a charge of `density` times `scale`, less 1. It returns the iterations.
  int solve(Ranks& ranks, const Values& density, double scale) const {
    const Slab slab = ranks.slab();
    const Values r = residual_;
    const Values w = residual_product_;
    const double goal = tolerance * tolerance * start(ranks, density, scale);
    double alpha = 1;
    double last_rr = 0;
    for (int iteration = 0; iteration < 100 * slab.cells; ++iteration) {
      double rr = 0;
      double rw = 0;
      ranks.update_ghosts(r);
      ranks.parallel_sum(
          "pic::product", slab.nodes(ranks.space()),
          KOKKOS_LAMBDA(int j, int i, tessel::Sum& rr_sum, tessel::Sum& rw_sum) {
            const double own = r(j, i);
            const double product = slab.stencil(r, j, i);
            w(j, i) = product;
            rr_sum += own * own;
            rw_sum += own * product;
          },
          rr, rw);
      if (rr <= goal) {
        ranks.update_ghosts(potential);
        return iteration;
      }
      const double beta = iteration == 0 ? 0 : rr / last_rr;
      alpha = rr / (rw - beta * rr / alpha);
      last_rr = rr;
      descend(ranks, alpha, beta);
    }
    throw std::runtime_error("the field does not converge");
  }

  /// Guesses the potential from the last two, and sets the residual. It returns the square of the charge's norm.
  double start(Ranks& ranks, const Values& density, double scale) const {
    const Slab slab = ranks.slab();
    const Values u = potential;
    const Values last = last_potential;
    const Values r = residual_;
    Kokkos::parallel_for(
        "pic::guess", Kokkos::RangePolicy<Exec>(ranks.space(), 0, u.size()), KOKKOS_LAMBDA(int node) {
          const double now = u.data()[node];
          u.data()[node] = 2 * now - last.data()[node];
          last.data()[node] = now;
        });
    double norm = 0;
    ranks.parallel_sum(
        "pic::residual", slab.nodes(ranks.space()),
        KOKKOS_LAMBDA(int j, int i, tessel::Sum& squares) {
          const double charge = density(j, i) * scale - 1;
          r(j, i) = charge - slab.stencil(u, j, i);
          squares += charge * charge;
        },
        norm);
    return norm;
  }

  void descend(Ranks& ranks, double alpha, double beta) const {
    double* const u = potential.data();
    double* const r = residual_.data();
    double* const p = direction_.data();
    double* const s = direction_product_.data();
    const double* const w = residual_product_.data();
    Kokkos::parallel_for(
        "pic::descend", ranks.slab().flat_nodes(ranks.space()), KOKKOS_LAMBDA(int node) {
          const double direction = r[node] + beta * p[node];
          const double product = w[node] + beta * s[node];
          p[node] = direction;
          s[node] = product;
          u[node] += alpha * direction;
          r[node] -= alpha * product;
        });
  }

  /// With the nearest ghost rows.
  Values potential;
  Values last_potential;

 private:
  Values residual_;
  Values direction_;
  Values residual_product_;
  Values direction_product_;
};

}  // namespace pic
