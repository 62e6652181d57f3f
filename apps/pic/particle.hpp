// One particle: how it starts, how it moves, and where its charge goes.
#pragma once

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>
#include <tessel/bundle.hpp>
#include <tessel/math.hpp>
#include <utility>

#include "pic/slab.hpp"
#include "pic/vector.hpp"

namespace pic {

/// Cloud-in-cell: a particle is shared among the four nodes around it.
class Cloud {
 public:
  KOKKOS_INLINE_FUNCTION Cloud(const Slab& slab, const Vector& place)
      : left_(static_cast<int>(place.x())),
        right_(slab.right(left_)),
        below_(slab.local(static_cast<int>(place.y()))),
        above_(slab.above(below_)),
        x_(place.x() - left_),
        y_(place.y() - static_cast<int>(place.y())) {}

  template <class Vectors>
  KOKKOS_INLINE_FUNCTION Vector gather(const Vectors& field) const {
    return between(between(field(below_, left_), field(below_, right_), x_),
                   between(field(above_, left_), field(above_, right_), x_), y_);
  }

  template <class GridOf>
  KOKKOS_INLINE_FUNCTION void deposit(GridOf& grid_of) const {
    grid_of(below_, left_) += (1 - y_) * (1 - x_);
    grid_of(below_, right_) += (1 - y_) * x_;
    grid_of(above_, left_) += y_ * (1 - x_);
    grid_of(above_, right_) += y_ * x_;
  }

 private:
  KOKKOS_INLINE_FUNCTION static Vector between(const Vector& a, const Vector& b, double share) {
    return a + (b - a) * share;
  }

  int left_;
  int right_;
  int below_;
  int above_;
  double x_;
  double y_;
};

/// What the potential `u` adds to an electron's velocity in one step.
template <class Values>
KOKKOS_INLINE_FUNCTION Vector kick_at(const Slab& slab, const Values& u, int j, int i) {
  constexpr double factor = time_step * time_step / 2;
  return Vector::of(u(j, slab.left(i)) - u(j, slab.right(i)), u(slab.below(j), i) - u(slab.above(j), i)) * factor;
}

KOKKOS_INLINE_FUNCTION Vector wrapped_place(const Vector& place, double side) {
  return Vector::of(wrapped(place.x(), side), wrapped(place.y(), side));
}

/// A leapfrog step, which returns the new place too.
template <class Vectors>
KOKKOS_INLINE_FUNCTION Vector push(const Slab& slab, const Vectors& kicks, Vector& place, Vector& velocity) {
  const Vector from = place;
  const Vector after = velocity + Cloud(slab, from).gather(kicks);
  const Vector to = wrapped_place(from + after, slab.cells);
  velocity = after;
  place = to;
  return to;
}

/// Particles are binned in strips of a row. That keeps the nodes of neighbours in memory close together, and leaves few
/// of them on the very same node.
inline constexpr int strip_cells = 32;
KOKKOS_INLINE_FUNCTION int strips_in_row(const Slab& slab) { return (slab.cells - 1) / strip_cells + 1; }
KOKKOS_INLINE_FUNCTION int strip_of(const Slab& slab, const Vector& place) {
  return (static_cast<int>(place.y()) - slab.first) * strips_in_row(slab) + static_cast<int>(place.x()) / strip_cells;
}

struct Particle {
  Vector place;
  Vector velocity;
};

/// A quiet start, which depends on a particle's global number alone. Places and velocities lie on a lattice. Each point
/// is taken twice, half a wave apart and with one velocity, so that the noise in the wave cancels.
class Loader {
 public:
  explicit Loader(const Plasma& plasma)
      : is_thermal_(plasma.kind == Case::landau),
        side_(plasma.cells),
        wave_(plasma.cells_per_wave()),
        speed_(plasma.unit_speed() * (is_thermal_ ? 1 : beam_speed)),
        ripple_(plasma.ripple()) {}

  KOKKOS_INLINE_FUNCTION Particle operator()(std::uint64_t id) const {
    const std::uint64_t pair = id / 2;
    // The lattice's steps are 2^64 over the plastic number and its square.
    const double x = side_ * fraction(pair * 0xC13FA9A902A6328FU) + (id % 2 == 0 ? 0 : wave_ / 2);
    const double y = side_ * fraction(pair * 0x91E10DA5C79E7B1DU);
    const double shift = ripple_ * wave_ / (2 * pi) * tessel::sincos(2 * pi * x / wave_).sin;
    const Vector place = wrapped_place(Vector::of(x + shift, y), side_);
    if (!is_thermal_) {
      return {place, Vector::of(pair % 2 == 0 ? speed_ : -speed_, 0)};
    }
    // Box and Muller's transform, of two more coordinates whose steps come from the roots of 2 and 3.
    const double radius = std::sqrt(-2 * tessel::log(1 - fraction(pair * 0x6A09E667F3BCC909U)));
    const auto direction = tessel::sincos(2 * pi * fraction(pair * 0xBB67AE8584CAA73BU));
    return {place, Vector::of(direction.cos, direction.sin) * (speed_ * radius)};
  }

 private:
  KOKKOS_INLINE_FUNCTION static double fraction(std::uint64_t bits) {
    return static_cast<double>(bits >> 11) * 0x1p-53;
  }

  bool is_thermal_;
  double side_;
  double wave_;
  double speed_;
  double ripple_;
};

/// Room for the particles of a rank.
template <class Exec>
struct Particles {
  template <class T>
  using Column = Kokkos::View<T*, typename Exec::memory_space>;

  explicit Particles(std::int64_t room) : place("place", room), velocity("velocity", room), id("id", room) {}

  Column<Vector> place;
  Column<Vector> velocity;
  Column<std::uint32_t> id;
};

template <class View>
View first_rows(const View& view, std::int64_t count) {
  return Kokkos::subview(view, std::pair<std::int64_t, std::int64_t>(0, count));
}

template <class Exec>
tessel::Bundle rows_of(const Particles<Exec>& p, std::int64_t count) {
  return tessel::views(first_rows(p.place, count), first_rows(p.velocity, count), first_rows(p.id, count));
}

/// A slab starts with the particles [first, first + count), in proportion to its rows.
struct Loading {
  std::int64_t first;
  std::int64_t count;
  std::int64_t room;

  Loading(const Plasma& plasma, const Slab& slab)
      : first(plasma.particles * slab.first / slab.cells),
        count(plasma.particles * (slab.first + slab.rows) / slab.cells - first),
        room(slab.ranks == 1 ? count : count + count / 4 + 1000) {}
};

}  // namespace pic
