// A rank's part of the grid: some whole rows of nodes, with ghost rows on both sides.
#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cmath>
#include <cstdint>

#include "pic/plasma.hpp"

namespace pic {

template <class T, class Exec>
using Field = Kokkos::View<T**, Kokkos::LayoutRight, typename Exec::memory_space>;

template <class Exec>
inline constexpr bool on_gpu = !Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible;

/// Periodic, for an x that is less than a period outside [0, period).
template <class Number>
KOKKOS_INLINE_FUNCTION Number wrapped(Number x, Number period) {
  x = x < 0 ? x + period : x;
  return x < period ? x : x - period;
}

struct Slab {
  int cells;
  int rank;
  int ranks;
  /// The global number of its first own row, and how many it owns.
  int first;
  int rows;
  /// On each side. One process needs none, since its rows wrap around.
  int ghosts;

  Slab(int cells_on_side, int own_rank, int all_ranks, int ghost_rows)
      : cells(cells_on_side),
        rank(own_rank),
        ranks(all_ranks),
        first(first_row_of(rank)),
        rows(first_row_of(rank + 1) - first),
        ghosts(ghost_rows) {}

  /// How far a particle's charge can land from where it starts a step: 9 thermal speeds, once the noise of few
  /// particles has heated them.
  static int reach(const Plasma& plasma) {
    const double side = plasma.cells * plasma.cell_size();
    const double temperature = 1 + side * side / static_cast<double>(plasma.particles);
    const double steps = std::ceil(9 * std::sqrt(temperature) * plasma.unit_speed());
    return 1 + std::min(static_cast<int>(steps), plasma.cells / 2);
  }

  KOKKOS_INLINE_FUNCTION int first_row_of(int owner) const { return (owner * cells + ranks - 1) / ranks; }
  KOKKOS_INLINE_FUNCTION int owner_of(int row) const { return row * ranks / cells; }
  KOKKOS_INLINE_FUNCTION bool owns(int row) const { return row >= first && row < first + rows; }

  KOKKOS_INLINE_FUNCTION int stored_rows() const { return rows + 2 * ghosts; }
  /// Where the global row of a particle is stored. A ghost row that holds one has another above it.
  /// A row that is out of reach gets no valid index, which the deposit reports.
  KOKKOS_INLINE_FUNCTION int local(int row) const {
    int j = row - first + ghosts;
    j = j < 0 ? j + cells : j;
    return j < stored_rows() - (ghosts > 0 ? 1 : 0) ? j : j - cells;
  }

  KOKKOS_INLINE_FUNCTION int above(int j) const { return j + 1 < stored_rows() ? j + 1 : 0; }
  KOKKOS_INLINE_FUNCTION int below(int j) const { return (j > 0 ? j : stored_rows()) - 1; }
  KOKKOS_INLINE_FUNCTION int right(int i) const { return i + 1 < cells ? i + 1 : 0; }
  KOKKOS_INLINE_FUNCTION int left(int i) const { return (i > 0 ? i : cells) - 1; }

  /// Its own rows, and `columns` in each.
  template <class Exec>
  auto box(const Exec& exec, int columns) const {
    using Rows = Kokkos::Rank<2, Kokkos::Iterate::Right, Kokkos::Iterate::Right>;
    return Kokkos::MDRangePolicy<Exec, Rows, Kokkos::IndexType<int>>(exec, {ghosts, 0}, {ghosts + rows, columns});
  }

  /// Its own nodes, as places in a Field's data.
  [[nodiscard]] int first_node() const { return ghosts * cells; }
  template <class Exec>
  auto flat_nodes(const Exec& exec) const {
    return Kokkos::RangePolicy<Exec, Kokkos::IndexType<int>>(exec, first_node(), first_node() + rows * cells);
  }

  /// Minus the five-point Laplacian.
  template <class Values>
  KOKKOS_INLINE_FUNCTION double stencil(const Values& u, int j, int i) const {
    return 4 * u(j, i) - ((u(j, left(i)) + u(j, right(i))) + (u(below(j), i) + u(above(j), i)));
  }
};

}  // namespace pic
