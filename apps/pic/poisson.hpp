// Solves for the potential by conjugate gradients, in the form of Chronopoulos and Gear (1989), whose two sums in an
// iteration take one collective step. They are exact, so every run takes the same iterations.
#pragma once

#include <Kokkos_Core.hpp>
#include <stdexcept>
#include <tessel/sums.hpp>

#include "pic/stencil_row.hpp"

namespace pic {

template <class Ranks>
class Poisson {
  using Exec = typename Ranks::execution_space;
  using Values = Field<double, Exec>;

 public:
  explicit Poisson(const Slab& slab)
      : potential("potential", slab.stored_rows() + 1, slab.cells),
        last_potential("last potential", potential.layout()),
        residual_("residual", potential.layout()),
        residual_product_("residual product", potential.layout()),
        direction_("direction", slab.rows + 1, slab.cells),
        direction_product_("direction product", direction_.layout()) {}

  /// For a charge of `density` times `scale`, less 1. It returns the iterations.
  int solve(Ranks& ranks, const Values& density, double scale) const {
    const Slab slab = ranks.slab();
    const Values r = residual_;
    const Values w = residual_product_;
    const double goal = tolerance * tolerance * start(ranks, density, scale);
    // A GPU's thread takes one run, and a CPU's a whole row.
    const int piece_nodes = on_gpu<Exec> ? run_nodes : slab.cells;
    const auto pieces = slab.box(ranks.space(), (slab.cells - 1) / piece_nodes + 1);
    double alpha = 1;
    double last_rr = 0;
    for (int iteration = 0; iteration < 100 * slab.cells; ++iteration) {
      double rr = 0;
      double rw = 0;
      ranks.update_ghosts(r);
      ranks.parallel_sum(
          "pic::product", pieces,
          KOKKOS_LAMBDA(int j, int piece, tessel::Sum& rr_sum, tessel::Sum& rw_sum) {
            const StencilRow row(slab, r, w, j);
            for (int i = piece * piece_nodes; i < slab.cells && i < (piece + 1) * piece_nodes; i += run_nodes) {
              const Vector dots = row.multiply_run(i);
              rr_sum += dots.x();
              rw_sum += dots.y();
            }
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

  /// Two nodes at a time. An odd number takes one more, which is a ghost or lies in the spare row.
  void descend(Ranks& ranks, double alpha, double beta) const {
    const Slab slab = ranks.slab();
    double* const u = &potential.data()[slab.first_node()];
    double* const r = &residual_.data()[slab.first_node()];
    double* const p = direction_.data();
    double* const s = direction_product_.data();
    const double* const w = &residual_product_.data()[slab.first_node()];
    Kokkos::parallel_for(
        "pic::descend", Kokkos::RangePolicy<Exec>(ranks.space(), 0, (slab.rows * slab.cells + 1) / 2),
        KOKKOS_LAMBDA(std::int64_t pair) {
          const std::int64_t n = 2 * pair;
          const Vector before = Vector::at(u + n);
          const Vector residual = Vector::at(r + n);
          const Vector direction = residual + Vector::at(p + n) * beta;
          const Vector product = Vector::at(w + n) + Vector::at(s + n) * beta;
          (before + direction * alpha).store(u + n);
          (residual - product * alpha).store(r + n);
          direction.store(p + n);
          product.store(s + n);
        });
  }

  /// With the nearest ghost rows.
  Values potential;
  Values last_potential;

 private:
  Values residual_;
  Values residual_product_;
  Values direction_;
  Values direction_product_;
};

}  // namespace pic
