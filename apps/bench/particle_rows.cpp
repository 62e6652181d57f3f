// The steps that a particle code takes: binning, gathering, and deposition.
#include <Kokkos_ScatterView.hpp>
#include <Kokkos_Sort.hpp>
#include <cmath>
#include <tessel/scatter.hpp>
#include <tessel/sort.hpp>

#include "bench/baselines.hpp"
#include "bench/spaces.hpp"

namespace tessel::bench {

/// Particles lie in cell order, but for a share that has moved to a neighbouring cell. With a share of 1 they are in
/// none.
struct Placing {
  std::int64_t n;
  int side;
  double moved;

  KOKKOS_INLINE_FUNCTION int cells() const { return side * side * side; }

  KOKKOS_INLINE_FUNCTION int cell(std::int64_t i, Random& random) const {
    if (moved == 1) {
      return static_cast<int>(random.below(cells()));
    }
    const auto home = static_cast<int>(i * cells() / n);
    const auto axis = random.below(3);
    const int step = (axis == 0 ? 1 : axis == 1 ? side : side * side) * (random.below(2) == 0 ? 1 : -1);
    return random.uniform<double>() < moved ? (home + step + cells()) % cells() : home;
  }
};

/// Rows of 7 doubles, each in a View of its own. Element k of row i is 8 i + k.
template <class Exec>
class BinningWork {
  static constexpr int columns = 7;
  using Columns = Kokkos::Array<app::Vector<double, Exec>, columns>;

 public:
  BinningWork(const Placing& placing, bool only_gather, double target)
      : placing_(placing),
        cell_("cell", placing.n),
        sorted_cell_("sorted_cell", placing.n),
        rows_("rows", placing.n),
        order_("order", placing.n),
        offsets_("offsets", placing.cells() + 1),
        only_gather_(only_gather),
        target_(target) {
    for (int k = 0; k < columns; ++k) {
      sources_.add(from_[k] = app::Vector<double, Exec>("from", placing.n));
      targets_.add(to_[k] = app::Vector<double, Exec>("to", placing.n));
    }
  }

  void prepare(std::uint64_t seed) const {
    const Placing placing = placing_;
    const auto cell = cell_;
    const auto rows = rows_;
    const Columns from = from_;
    const Columns to = to_;
    Kokkos::parallel_for(
        "particles", Range<Exec>(0, placing.n), KOKKOS_LAMBDA(std::int64_t i) {
          Random random(seed, i);
          cell(i) = placing.cell(i, random);
          rows(i) = static_cast<int>(i);
          for (int k = 0; k < columns; ++k) {
            from[k](i) = static_cast<double>(8 * i + k);
            to[k](i) = -1;
          }
        });
    if (only_gather_) {
      argsort(context_, cell_, order_);
    }
  }

  /// Each row is whole, and they ascend by cell. Kokkos's BinSort is not stable, so the others alone are held to that.
  [[nodiscard]] bool verify() const {
    const auto cell = cell_;
    const Columns to = to_;
    const bool stable = stable_;
    return holds_for_all<Exec>(
        placing_.n, KOKKOS_LAMBDA(std::int64_t i) {
          const auto row = static_cast<std::int64_t>(to[0](i)) / 8;
          const auto previous = static_cast<std::int64_t>(to[0](i > 0 ? i - 1 : 0)) / 8;
          bool right = i == 0 || cell(previous) < cell(row) ||
                       (cell(previous) == cell(row) && (stable ? previous < row : previous != row));
          for (int k = 0; k < columns; ++k) {
            right = right && to[k](i) == static_cast<double>(8 * row + k);
          }
          return right;
        });
  }

  void plain_gather() const {
    const auto order = order_;
    const Columns from = from_;
    const Columns to = to_;
    Kokkos::parallel_for(
        "gather", Kokkos::RangePolicy<Exec>(0, placing_.n), KOKKOS_LAMBDA(int i) {
          const int row = order(i);
          for (int k = 0; k < columns; ++k) {
            to[k](i) = from[k](row);
          }
        });
  }

  struct OwnCell {
    int cells;

    template <class Keys>
    KOKKOS_INLINE_FUNCTION int bin(const Keys& keys, int i) const {
      return keys(i);
    }
    KOKKOS_INLINE_FUNCTION int max_bins() const { return cells; }
    template <class Keys, class First, class Second>
    KOKKOS_INLINE_FUNCTION bool operator()(const Keys& keys, First a, Second b) const {
      return keys(a) < keys(b);
    }
  };

  /// It works in place.
  void bin_sort() const {
    Kokkos::BinSort<Kokkos::View<int*, Exec>, OwnCell> sorter(cell_, OwnCell{placing_.cells()});
    sorter.create_permute_vector();
    for (int k = 0; k < columns; ++k) {
      sorter.sort(Kokkos::View<double*, Exec>(to_[k]));
    }
  }

  std::vector<Contender> contenders() {
    if (only_gather_) {
      return {{"Tessel", [this] { gather(context_, order_, sources_, targets_); }},
              {"a plain kernel", [this] { plain_gather(); }, target_}};
    }
    const Contender ours{"Tessel", [this] { bin_by_key(context_, cell_, offsets_, sources_, targets_); }, 0,
                         [this] { stable_ = true; }};
    if constexpr (has_cub && is_gpu<Exec>) {
      const ReadyCall sort = cub_order(cell_.data(), sorted_cell_.data(), rows_.data(), order_.data(), placing_.n,
                                       detail::ceil_log2(placing_.cells()));
      return {ours, {"CUB and a gather", [this, sort] { sort(), plain_gather(); }, target_}};
    } else {
      const auto copy_rows = [this] {
        stable_ = false;
        for (int k = 0; k < columns; ++k) {
          Kokkos::deep_copy(to_[k], from_[k]);
        }
      };
      return {ours, {"Kokkos::BinSort", [this] { bin_sort(); }, target_, copy_rows}};
    }
  }

 private:
  Context<Exec> context_;
  Placing placing_;
  app::Vector<int, Exec> cell_;
  app::Vector<int, Exec> sorted_cell_;
  app::Vector<int, Exec> rows_;
  app::Vector<int, Exec> order_;
  app::Vector<int, Exec> offsets_;
  Columns from_;
  Columns to_;
  Bundle sources_;
  Bundle targets_;
  bool only_gather_;
  bool stable_ = true;
  double target_;
};

/// How Tessel deposits: by `access()` or by parallel_deposit, and then a drain; or by `access()` between a reset and a
/// contribution.
enum class Depositing { by_access, in_own_loop, contributing };

/// Cloud-in-cell on a periodic grid, with any clearing before it and contribution after.
template <class Exec>
class DepositWork {
  using Grid = Kokkos::View<double***, Kokkos::LayoutRight, Exec>;
  using Scatter = decltype(Kokkos::Experimental::create_scatter_view(std::declval<Grid>()));

 public:
  /// Each particle has a place and a charge.
  struct Particles {
    Kokkos::View<double* [4], Kokkos::LayoutLeft, Exec> rows;
    int side;

    /// Calls add(x, y, z, weight) for the 8 corners of particle i's cell.
    template <class Add>
    KOKKOS_INLINE_FUNCTION void spread(std::int64_t i, const Add& add) const {
      int nodes[3][2];
      double shares[3][2];
      for (int d = 0; d < 3; ++d) {
        nodes[d][0] = static_cast<int>(rows(i, d));
        nodes[d][1] = nodes[d][0] + 1 < side ? nodes[d][0] + 1 : 0;
        shares[d][1] = rows(i, d) - nodes[d][0];
        shares[d][0] = 1 - shares[d][1];
      }
      const double charge = rows(i, 3);
      for (int a = 0; a < 2; ++a) {
        for (int b = 0; b < 2; ++b) {
          for (int c = 0; c < 2; ++c) {
            add(nodes[0][a], nodes[1][b], nodes[2][c], charge * shares[0][a] * shares[1][b] * shares[2][c]);
          }
        }
      }
    }
  };

  DepositWork(const Placing& placing, double target, Depositing how)
      : placing_(placing),
        particles_{decltype(Particles::rows)("particles", placing.n), placing.side},
        grid_("grid", placing.side, placing.side, placing.side),
        expected_("expected", placing.side, placing.side, placing.side),
        sums_(context_, grid_, 1),
        scatter_(grid_),
        target_(target),
        how_(how) {}

  void prepare(std::uint64_t seed) const {
    const Placing placing = placing_;
    const auto rows = particles_.rows;
    Kokkos::parallel_for(
        "particles", Range<Exec>(0, placing.n), KOKKOS_LAMBDA(std::int64_t i) {
          Random random(seed, i);
          for (int d = 2, cell = placing.cell(i, random); d >= 0; --d, cell /= placing.side) {
            rows(i, d) = cell % placing.side + 0.999 * random.uniform<double>();
          }
          rows(i, 3) = 2 * random.uniform<double>() - 1;
        });
    Kokkos::deep_copy(grid_, 1);
  }

  [[nodiscard]] bool verify() const {
    add_atomically(expected_);
    const double* const found = grid_.data();
    const double* const expected = expected_.data();
    return holds_for_all<Exec>(
        grid_.size(),
        KOKKOS_LAMBDA(std::int64_t i) { return (found[i] - expected[i]) * (found[i] - expected[i]) < 1e-20; });
  }

  void add_atomically(const Grid& grid) const {
    const Particles particles = particles_;
    Kokkos::deep_copy(Exec(), grid, 0);
    Kokkos::parallel_for(
        "atomic_add", Range<Exec>(0, placing_.n), KOKKOS_LAMBDA(std::int64_t i) {
          particles.spread(i, [&](int x, int y, int z, double weight) { Kokkos::atomic_add(&grid(x, y, z), weight); });
        });
  }

  /// ScatterSums and ScatterView are used alike.
  template <class Sums>
  void add_to(const Sums& sums) const {
    const Particles particles = particles_;
    Kokkos::parallel_for(
        "deposit", Range<Exec>(0, placing_.n), KOKKOS_LAMBDA(std::int64_t i) {
          auto grid_of = sums.access();
          particles.spread(i, [&](int x, int y, int z, double weight) { grid_of(x, y, z) += weight; });
        });
  }

  void add_in_loop() const {
    const Particles particles = particles_;
    parallel_deposit(
        context_, "deposit", placing_.n,
        KOKKOS_LAMBDA(std::int64_t i, typename ScatterSums<3, Exec>::Accumulator & grid_of) {
          particles.spread(i, [&](int x, int y, int z, double weight) { grid_of(x, y, z) += weight; });
        },
        sums_);
  }

  void add_exactly() const {
    if (how_ == Depositing::contributing) {
      sums_.reset(context_);
      add_to(sums_);
      Kokkos::deep_copy(Exec(), grid_, 0);
      sums_.contribute(context_, grid_);
    } else {
      how_ == Depositing::in_own_loop ? add_in_loop() : add_to(sums_);
      sums_.drain(context_, grid_);
    }
  }

  void add_to_copies() {
    Kokkos::deep_copy(Exec(), grid_, 0);
    scatter_.reset();
    add_to(scatter_);
    Kokkos::Experimental::contribute(grid_, scatter_);
  }

  std::vector<Contender> contenders() {
    const Contender ours{"Tessel", [this] { add_exactly(); }};
    if constexpr (is_gpu<Exec>) {
      return {ours, {"atomic_add, inexact", [this] { add_atomically(grid_); }, target_}};
    } else {
      return {ours, {"ScatterView, inexact", [this] { add_to_copies(); }, target_}};
    }
  }

 private:
  Context<Exec> context_;
  Placing placing_;
  Particles particles_;
  Grid grid_;
  Grid expected_;
  ScatterSums<3, Exec> sums_;
  Scatter scatter_;
  double target_;
  Depositing how_;
};

void add_particle_rows(Plan& plan) {
  for_each_timed_space([&](auto exec) {
    using Exec = decltype(exec);
    const FamilyRows<Exec> rows{plan, "particle"};
    // The cells are scaled too, so that each keeps its number of particles.
    const auto placing = [&](int log2_n, int side, double moved) {
      return Placing{static_cast<std::int64_t>(plan.scaled(log2_n)),
                     std::max(2, static_cast<int>(std::lround(side * std::cbrt(plan.scale)))), moved};
    };
    const auto grid_of = [](const Placing& p) { return std::to_string(p.side) + "^3"; };
    const auto bin = [&](const Placing& p, bool only_gather, double target) {
      const std::string moved = p.moved == 1 ? "all" : std::to_string(std::lround(100 * p.moved)) + "%";
      rows.template add<BinningWork<Exec>>((only_gather ? "Gather " : "Bin ") + Plan::describe(p.n) + " rows of 7, " +
                                               grid_of(p) + " cells, " + moved + " moved",
                                           p.n, p, only_gather, target);
    };
    const auto deposit = [&](const Placing& p, double target, Depositing how = Depositing::by_access) {
      rows.template add<DepositWork<Exec>>((how == Depositing::in_own_loop    ? "parallel_deposit of "
                                            : how == Depositing::contributing ? "Deposit and contribute "
                                                                              : "Deposit ") +
                                               Plan::describe(p.n) + " particles on " + grid_of(p) +
                                               (p.moved == 1  ? ", in no order"
                                                : p.moved > 0 ? ", half moved"
                                                              : ", in order"),
                                           p.n, p, target, how);
    };
    if constexpr (is_gpu<Exec>) {
      bin(placing(26, 128, 0.05), false, 1.2);
      bin(placing(26, 128, 1), false, 1.5);
      bin(placing(20, 32, 0.05), false, 1.0);
      bin(placing(16, 16, 0.05), false, 1.0);
      bin(placing(26, 128, 0.05), true, 0.95);
      bin(placing(20, 32, 0.05), true, 0.85);
      bin(placing(16, 16, 0.05), true, 0.6);
      deposit(placing(26, 64, 0), 5);
      deposit(placing(26, 64, 0), 5, Depositing::contributing);
      deposit(placing(26, 256, 0), 1.0);
      deposit(placing(26, 256, 0), 1.0, Depositing::in_own_loop);
      deposit(placing(26, 256, 0.5), 0.7, Depositing::in_own_loop);
      deposit(placing(26, 128, 0.5), 0.7, Depositing::in_own_loop);
      deposit(placing(26, 64, 1), 0.65);
      deposit(placing(26, 256, 1), 0.7);
    } else {
      bin(placing(22, 64, 0.1), false, 1.5);
      bin(placing(22, 64, 0.1), true, 0.9);
      deposit(placing(22, 64, 0), 0.5);
      deposit(placing(22, 64, 0), 0.5, Depositing::contributing);
      deposit(placing(22, 64, 0), 0.5, Depositing::in_own_loop);
      deposit(placing(22, 64, 1), 0.5);
    }
  });
}

}  // namespace tessel::bench
