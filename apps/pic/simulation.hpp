// The time step. `Ranks` is OneProcess or ManyRanks.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <tessel/scatter.hpp>
#include <tessel/sort.hpp>
#include <utility>

#include "pic/particle.hpp"
#include "pic/poisson.hpp"

namespace pic {

/// Of the electric field, in the plasma's units.
struct FieldMeasures {
  /// For each particle.
  double energy;
  /// The amplitude of the wave, with its sign.
  double wave;
};

template <class Ranks>
class Simulation {
 public:
  using Exec = typename Ranks::execution_space;
  using Sums = tessel::ScatterSums<2, Exec>;

  /// It bins the particles at every `bin_interval`-th step, which changes no result.
  Simulation(Ranks& ranks, const Plasma& plasma, int bin_interval)
      : ranks_(ranks),
        plasma_(plasma),
        slab_(ranks.slab()),
        loading_(plasma, slab_),
        bin_interval_(bin_interval),
        particles_(loading_.room),
        spare_(loading_.room),
        strips_("strips", loading_.room),
        owners_("owners", loading_.room),
        offsets_("offsets", slab_.rows * strips_in_row(slab_) + 1),
        density_("density", slab_.stored_rows(), slab_.cells),
        kicks_("kicks", slab_.stored_rows(), slab_.cells),
        sums_(ranks.context(), density_, /*bound=*/1),
        poisson_(slab_) {
    load();
    migrate();
  }

  void step() {
    bin();
    push_and_deposit();
    migrate();
    solve();
  }

  void load() {
    const Particles<Exec> p = particles_;
    const Loader loader(plasma_);
    const Slab slab = slab_;
    const auto owner = owners_;
    const std::int64_t first = loading_.first;
    count_ = loading_.count;
    Kokkos::parallel_for(
        "pic::load", each_particle(), KOKKOS_LAMBDA(std::int64_t n) {
          const Particle particle = loader(first + n);
          p.place(n) = particle.place;
          p.velocity(n) = particle.velocity;
          p.id(n) = static_cast<std::uint32_t>(first + n);
          owner(n) = static_cast<std::int16_t>(slab.owner_of(static_cast<int>(particle.place.y())));
        });
  }

  void bin() {
    if (steps_ % bin_interval_ != 0) {
      return;
    }
    const auto place = particles_.place;
    const auto strip = strips_;
    const Slab slab = slab_;
    Kokkos::parallel_for(
        "pic::strips", each_particle(), KOKKOS_LAMBDA(std::int64_t n) { strip(n) = strip_of(slab, place(n)); });
    tessel::bin_by_key(ranks_.context(), first_rows(strips_, count_), offsets_, live(particles_), all(spare_));
    std::swap(particles_, spare_);
  }

  /// One pass over the particles. The charge of one that leaves the slab lands on ghost rows.
  void push_and_deposit() {
    const auto place = particles_.place;
    const auto velocity = particles_.velocity;
    const auto owner = owners_;
    const auto kicks = kicks_;
    const Slab slab = slab_;
    tessel::parallel_deposit(
        ranks_.context(), "pic::push", count_,
        KOKKOS_LAMBDA(std::int64_t n, typename Sums::Accumulator & grid_of) {
          const Vector moved = push(slab, kicks, place(n), velocity(n));
          if (const int row = static_cast<int>(moved.y()); !slab.owns(row)) {
            owner(n) = static_cast<std::int16_t>(slab.owner_of(row));
          }
          Cloud(slab, moved).deposit(grid_of);
        },
        sums_);
    ranks_.add_ghosts(sums_);
    sums_.drain(ranks_.context(), density_);
    ++steps_;
  }

  /// The owners travel too, so that they are all this rank again.
  void migrate() { count_ = ranks_.migrate(first_rows(owners_, count_), all(particles_).add(owners_)); }

  void solve() {
    const Slab slab = slab_;
    const double nodes = static_cast<double>(slab.cells) * slab.cells;
    iterations_ += poisson_.solve(ranks_, density_, nodes / static_cast<double>(plasma_.particles));
    const auto u = poisson_.potential;
    const auto kicks = kicks_;
    Kokkos::parallel_for(
        "pic::kicks", slab.flat_nodes(ranks_.space()),
        KOKKOS_LAMBDA(int node) { kicks.data()[node] = kick_at(slab, u, node / slab.cells, node % slab.cells); });
    ranks_.update_ghosts(kicks);
  }

  [[nodiscard]] FieldMeasures measure_field() const {
    const auto kicks = kicks_;
    const double phase_step = 2 * pi / plasma_.cells_per_wave();
    double squares = 0;
    double wave = 0;
    ranks_.parallel_sum(
        "pic::field energy", slab_.box(ranks_.space(), slab_.cells),
        KOKKOS_LAMBDA(int j, int i, tessel::Sum& square_sum, tessel::Sum& wave_sum) {
          const Vector kick = kicks(j, i);
          square_sum += kick.square();
          wave_sum += kick.x() * tessel::sincos(phase_step * i).sin;
        },
        squares, wave);
    const double unit = plasma_.unit_speed() * time_step;
    const double nodes = static_cast<double>(slab_.cells) * slab_.cells;
    return {squares / (2 * nodes * unit * unit), 2 * wave / (nodes * unit)};
  }

  /// For each particle, at the time of the field: half a kick after its velocity.
  [[nodiscard]] double kinetic_energy() const {
    const Particles<Exec> p = particles_;
    const auto kicks = kicks_;
    const Slab slab = slab_;
    double squares = 0;
    ranks_.parallel_sum(
        "pic::kinetic energy", count_,
        KOKKOS_LAMBDA(std::int64_t n, tessel::Sum & sum) {
          sum += (p.velocity(n) + Cloud(slab, p.place(n)).gather(kicks) * 0.5).square();
        },
        squares);
    return squares / (2 * static_cast<double>(plasma_.particles) * plasma_.unit_speed() * plasma_.unit_speed());
  }

  /// Of the particles, in order of their global numbers, and of the potentials that the next step starts from.
  [[nodiscard]] std::uint64_t digest() const {
    const auto [sorted, count] = ranks_.sorted_by_id(particles_, count_);
    const std::pair own(slab_.ghosts, slab_.ghosts + slab_.rows);
    return ranks_.digest(rows_of(sorted, count)
                             .add(Kokkos::subview(poisson_.potential, own, Kokkos::ALL()))
                             .add(Kokkos::subview(poisson_.last_potential, own, Kokkos::ALL())));
  }

  [[nodiscard]] const Particles<Exec>& particles() const { return particles_; }
  [[nodiscard]] std::int64_t count() const { return count_; }
  /// Of conjugate gradients, so far.
  [[nodiscard]] std::int64_t iterations() const { return iterations_; }

 private:
  template <class T>
  using Column = Kokkos::View<T*, typename Exec::memory_space>;

  [[nodiscard]] auto each_particle() const {
    return Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>(ranks_.space(), 0, count_);
  }
  [[nodiscard]] tessel::Bundle live(const Particles<Exec>& p) const { return rows_of(p, count_); }
  [[nodiscard]] tessel::Bundle all(const Particles<Exec>& p) const { return rows_of(p, loading_.room); }

  Ranks& ranks_;
  Plasma plasma_;
  Slab slab_;
  Loading loading_;
  int bin_interval_;
  Particles<Exec> particles_;
  Particles<Exec> spare_;
  Column<int> strips_;
  Column<std::int16_t> owners_;
  Column<std::int64_t> offsets_;
  Field<double, Exec> density_;
  Field<Vector, Exec> kicks_;
  Sums sums_;
  Poisson<Ranks> poisson_;
  std::int64_t count_ = 0;
  std::int64_t steps_ = 0;
  std::int64_t iterations_ = 0;
};

}  // namespace pic
