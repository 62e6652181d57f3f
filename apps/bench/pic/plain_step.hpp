// The same step in plain Kokkos: BinSort, a ScatterView, and parallel_reduce. It shares the physics with tessel-pic,
// and carries no particle numbers. `Neighbours` is the MPI part, if there is one.
#pragma once

#include <Kokkos_ScatterView.hpp>
#include <Kokkos_Sort.hpp>

#include "bench/pic/stepper.hpp"
#include "bench/spaces.hpp"
#include "pic/particle.hpp"

namespace tessel::bench {

/// Two sums in one reduction.
using TwoSums = Kokkos::complex<double>;

struct OwnStrip {
  int strips;

  template <class Keys>
  KOKKOS_INLINE_FUNCTION int bin(const Keys& keys, int n) const {
    return keys(n);
  }
  KOKKOS_INLINE_FUNCTION int max_bins() const { return strips; }
  template <class Keys, class First, class Second>
  KOKKOS_INLINE_FUNCTION bool operator()(const Keys& keys, First a, Second b) const {
    return keys(a) < keys(b);
  }
};

template <class Exec, class Neighbours>
class PlainStep final : public Stepper {
  using Values = Kokkos::View<double**, Kokkos::LayoutRight, Exec>;
  using Vectors = Kokkos::View<pic::Vector*, Exec>;
  using Integers = Kokkos::View<int*, Exec>;
  using Range = Kokkos::RangePolicy<Exec, Kokkos::IndexType<int>>;

 public:
  PlainStep(const pic::Plasma& plasma, int bin_interval)
      : plasma_(plasma),
        slab_(Neighbours::slab(plasma)),
        bin_interval_(bin_interval),
        place_("place", pic::Loading(plasma, slab_).room),
        velocity_("velocity", place_.size()),
        spare_("spare", place_.size()),
        keys_("keys", place_.size()),
        leaving_("leaving", 1),
        density_(field("density")),
        u_(field("u")),
        last_(field("last")),
        r_(field("r")),
        p_(field("p")),
        w_(field("w")),
        s_(field("s")),
        kicks_("kicks", slab_.stored_rows(), slab_.cells),
        scatter_(density_) {
    load();
  }

  /// Each rank looks at all the particles, and keeps its own.
  void load() {
    const pic::Loader loader(plasma_);
    const pic::Slab slab = slab_;
    const auto place = place_;
    const auto velocity = velocity_;
    Kokkos::parallel_scan(
        "load", Range(0, plasma_.particles),
        KOKKOS_LAMBDA(int id, int& kept, bool final) {
          const pic::Particle particle = loader(id);
          if (slab.owns(static_cast<int>(particle.place.y()))) {
            if (final) {
              place(kept) = particle.place;
              velocity(kept) = particle.velocity;
            }
            ++kept;
          }
        },
        count_);
  }

  /// BinSort gives the order. Its own `sort` would allocate, and move each row twice.
  void bin() override {
    if (bin_interval_ == 0 || steps_ % bin_interval_ != 0) {
      return;
    }
    const pic::Slab slab = slab_;
    const auto place = place_;
    const auto keys = keys_;
    Kokkos::parallel_for(
        "strips", Range(0, count_), KOKKOS_LAMBDA(int n) { keys(n) = pic::strip_of(slab, place(n)); });
    Kokkos::BinSort<Integers, OwnStrip> sorter(keys, 0, count_, OwnStrip{slab.rows * pic::strips_in_row(slab)});
    sorter.create_permute_vector();
    const auto order = sorter.get_permute_vector();
    for (Vectors* column : {&place_, &velocity_}) {
      const Vectors from = *column;
      const Vectors to = spare_;
      Kokkos::parallel_for(
          "permute", Range(0, count_), KOKKOS_LAMBDA(int n) { to(n) = from(order(n)); });
      std::swap(*column, spare_);
    }
  }

  void push_and_deposit() override {
    const pic::Slab slab = slab_;
    const auto place = place_;
    const auto velocity = velocity_;
    const auto kicks = kicks_;
    const auto scatter = scatter_;
    const auto leavers = keys_;
    const auto leaving = leaving_;
    Kokkos::deep_copy(Exec(), density_, 0);
    scatter_.reset_except(density_);
    Kokkos::parallel_for(
        "push", Range(0, count_), KOKKOS_LAMBDA(int n) {
          const pic::Vector moved = pic::push(slab, kicks, place(n), velocity(n));
          if (slab.ranks > 1 && !slab.owns(static_cast<int>(moved.y()))) {
            leavers(Kokkos::atomic_fetch_add(leaving.data(), 1)) = n;
          }
          auto grid_of = scatter.access();
          pic::Cloud(slab, moved).deposit(grid_of);
        });
    Kokkos::Experimental::contribute(density_, scatter_);
    neighbours_.add_ghosts(slab, density_.data());
    ++steps_;
  }

  void migrate() override {
    count_ = neighbours_.migrate(slab_, place_.data(), velocity_.data(), count_, keys_.data(), leaving_.data());
  }

  /// The sums that add(j, i, sums) makes at each node. A CPU takes whole rows.
  template <class Add>
  TwoSums sum_nodes(const Add& add) {
    const pic::Slab slab = slab_;
    TwoSums total;
    if constexpr (is_gpu<Exec>) {
      Kokkos::parallel_reduce("nodes", slab.flat_nodes(Exec()), AtNode<Add>{add, slab.cells}, total);
    } else {
      Kokkos::parallel_reduce("rows", Range(slab.ghosts, slab.ghosts + slab.rows), AlongRow<Add>{add, slab.cells},
                              total);
    }
    return neighbours_.sum(total);
  }

  void solve() override {
    const pic::Slab slab = slab_;
    const double scale = static_cast<double>(slab.cells) * slab.cells / static_cast<double>(plasma_.particles);
    const Values density = density_;
    const Values u = u_;
    const Values last = last_;
    const Values r = r_;
    const auto kicks = kicks_;
    Kokkos::parallel_for(
        "guess", Range(0, u.size()), KOKKOS_LAMBDA(int node) {
          const double now = u.data()[node];
          u.data()[node] = 2 * now - last.data()[node];
          last.data()[node] = now;
        });
    const TwoSums norm = sum_nodes(KOKKOS_LAMBDA(int j, int i, TwoSums& sums) {
      const double charge = density(j, i) * scale - 1;
      r(j, i) = charge - slab.stencil(u, j, i);
      sums += charge * charge;
    });
    iterate(pic::tolerance * pic::tolerance * norm.real());
    neighbours_.update_ghosts(slab, u.data());
    Kokkos::parallel_for(
        "kicks", slab.flat_nodes(Exec()),
        KOKKOS_LAMBDA(int node) { kicks.data()[node] = pic::kick_at(slab, u, node / slab.cells, node % slab.cells); });
    neighbours_.update_ghosts(slab, kicks.data());
  }

  void iterate(double goal) {
    const pic::Slab slab = slab_;
    const Values residual = r_;
    double* const u = u_.data();
    double* const r = r_.data();
    double* const p = p_.data();
    double* const s = s_.data();
    double* const w = w_.data();
    double alpha = 1;
    for (double last_rr = 0;;) {
      neighbours_.update_ghosts(slab, r);
      const TwoSums dots = sum_nodes(KOKKOS_LAMBDA(int j, int i, TwoSums& sums) {
        const double own = residual(j, i);
        const double product = slab.stencil(residual, j, i);
        w[j * slab.cells + i] = product;
        sums += TwoSums(own * own, own * product);
      });
      const double rr = dots.real();
      if (!(rr > goal)) {
        return;
      }
      const double beta = last_rr == 0 ? 0 : rr / last_rr;
      alpha = rr / (dots.imag() - beta * rr / alpha);
      last_rr = rr;
      Kokkos::parallel_for(
          "descend", slab.flat_nodes(Exec()), KOKKOS_LAMBDA(int node) {
            const double direction = r[node] + beta * p[node];
            const double product = w[node] + beta * s[node];
            p[node] = direction;
            s[node] = product;
            u[node] += alpha * direction;
            r[node] -= alpha * product;
          });
    }
  }

  double field_energy() override {
    const auto kicks = kicks_;
    const TwoSums squares = sum_nodes(KOKKOS_LAMBDA(int j, int i, TwoSums& sums) { sums += kicks(j, i).square(); });
    const double unit = plasma_.unit_speed() * pic::time_step * slab_.cells;
    return squares.real() / (2 * unit * unit);
  }

  template <class Add>
  struct AtNode {
    Add add;
    int cells;

    KOKKOS_INLINE_FUNCTION void operator()(int node, TwoSums& sums) const { add(node / cells, node % cells, sums); }
  };

  template <class Add>
  struct AlongRow {
    Add add;
    int cells;

    void operator()(int j, TwoSums& sums) const {
      TwoSums row;
      for (int i = 0; i < cells; ++i) {
        add(j, i, row);
      }
      sums += row;
    }
  };

 private:
  [[nodiscard]] Values field(const std::string& label) const { return Values(label, slab_.stored_rows(), slab_.cells); }

  Neighbours neighbours_;
  pic::Plasma plasma_;
  pic::Slab slab_;
  int bin_interval_;
  Vectors place_;
  Vectors velocity_;
  Vectors spare_;
  /// Each particle's strip while it is sorted, and after a push the list of those that leave.
  Integers keys_;
  Integers leaving_;
  Values density_;
  Values u_;
  Values last_;
  Values r_;
  Values p_;
  Values w_;
  Values s_;
  pic::Field<pic::Vector, Exec> kicks_;
  decltype(Kokkos::Experimental::create_scatter_view(std::declval<Values>())) scatter_;
  int count_ = 0;
  int steps_ = 0;
};

}  // namespace tessel::bench
