// Solves for the potential by conjugate gradients, in the form of Chronopoulos and Gear (1989), whose two sums in an
// iteration take one collective step. They are exact, so every run takes the same iterations.
#pragma once

#include <Kokkos_Core.hpp>
#include <stdexcept>
#include <tessel/sums.hpp>

#include "pic/slab.hpp"
#include "pic/vector.hpp"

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
        residual_product_("residual product", slab.stored_rows(), slab.cells),
        directions_("directions", slab.stored_rows(), slab.cells) {}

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
          "pic::product", slab.box(ranks.space(), slab.runs()),
          KOKKOS_LAMBDA(int j, int run, tessel::Sum& rr_sum, tessel::Sum& rw_sum) {
            double rr_run = 0;
            double rw_run = 0;
            for (int i = run * Slab::run_nodes; i < slab.end_of(run); ++i) {
              const double own = r(j, i);
              const double product = slab.stencil(r, j, i);
              w(j, i) = product;
              rr_run += own * own;
              rw_run += own * product;
            }
            rr_sum += rr_run;
            rw_sum += rw_run;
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
        "pic::residual", slab.box(ranks.space(), slab.cells),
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
    Vector* const directions = directions_.data();
    const double* const w = residual_product_.data();
    Kokkos::parallel_for(
        "pic::descend", ranks.slab().flat_nodes(ranks.space()), KOKKOS_LAMBDA(int node) {
          const Vector direction = Vector::of(r[node], w[node]) + directions[node] * beta;
          const Vector change = direction * alpha;
          directions[node] = direction;
          u[node] += change.x();
          r[node] -= change.y();
        });
  }

  /// With the nearest ghost rows.
  Values potential;
  Values last_potential;

 private:
  Values residual_;
  Values residual_product_;
  /// The direction of descent, and the stencil of that.
  Field<Vector, Exec> directions_;
};

}  // namespace pic
