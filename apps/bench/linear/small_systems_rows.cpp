// Rows on a batch of small tridiagonal systems, which are stored as dense matrices, as bands and as diagonals: the
// calls within a kernel, those that keep factors, and those that report on them.
#include <cmath>
#include <tessel/banded.hpp>
#include <tessel/tridiagonal.hpp>

#include "bench/linear/systems.hpp"

namespace tessel::bench {

enum class Solver { dense, dense_in_two, band, band_in_two, tridiagonal };

/// Each solution is all ones.
template <class Exec>
struct SmallSystems {
  using Matrices = Kokkos::View<double***, Exec>;
  using Rows = Kokkos::View<double**, Exec>;
  using Member = typename Kokkos::TeamPolicy<Exec>::member_type;
  static constexpr int n = 16;

  std::size_t count;
  Matrices a{"a", count, n, n};
  Matrices band{"band", count, 4, n};
  Rows lower{"lower", count, n};
  Rows diagonal{"diagonal", count, n};
  Rows upper{"upper", count, n};
  Rows b{"b", count, n};
  /// Each system's row is contiguous, as a workspace must be.
  Kokkos::View<double**, Kokkos::LayoutRight, Exec> work{"work", count,
                                                         static_cast<std::size_t>(tridiagonal_workspace<double>(n))};
  Kokkos::View<int**, Exec> pivots{"pivots", count, n};
  Kokkos::View<int*, Exec> status{"status", count};

  void draw(std::uint64_t seed) const {
    const SmallSystems s = *this;
    Kokkos::deep_copy(a, 0);
    Kokkos::parallel_for(
        "systems", Range<Exec>(0, count * n), KOKKOS_LAMBDA(std::int64_t place) {
          const std::int64_t k = place / n;
          const auto i = static_cast<int>(place % n);
          Random random(seed, place);
          s.lower(k, i) = i > 0 ? random.uniform<double>() : 0;
          s.diagonal(k, i) = 2 + random.uniform<double>();
          s.upper(k, i) = i + 1 < n ? random.uniform<double>() : 0;
          s.b(k, i) = s.lower(k, i) + s.diagonal(k, i) + s.upper(k, i);
          for (int j = i > 0 ? i - 1 : 0; j <= i + 1 && j < n; ++j) {
            s.a(k, i, j) = s.band(k, 2 + i - j, j) = (j < i ? s.lower : (j == i ? s.diagonal : s.upper))(k, i);
          }
        });
  }

  [[nodiscard]] bool are_solved() const {
    const double* const x = b.data();
    return holds_for_all<Exec>(
        b.size(), KOKKOS_LAMBDA(std::int64_t i) { return std::abs(x[i] - 1) < 1e-13; });
  }

  void solve_batch(const Context<Exec>& on, Solver solver) const {
    if (solver == Solver::dense) {
      solve(on, a, b, status);
    } else if (solver == Solver::dense_in_two) {
      lu_factor(on, a, pivots, status);
      lu_solve(on, a, pivots, b);
    } else if (solver == Solver::band) {
      banded_factor_and_solve(on, band, 1, 1, pivots, b, status);
    } else if (solver == Solver::band_in_two) {
      banded_factor(on, band, 1, 1, pivots, status);
      banded_solve(on, band, 1, 1, pivots, b);
    } else {
      tridiagonal_solve(on, lower, diagonal, upper, b, status);
    }
  }

  template <class View>
  KOKKOS_INLINE_FUNCTION static auto row(const View& view, std::int64_t k) {
    return Kokkos::subview(view, k, Kokkos::ALL);
  }
  KOKKOS_INLINE_FUNCTION static auto matrix(const Matrices& view, std::int64_t k) {
    return Kokkos::subview(view, k, Kokkos::ALL, Kokkos::ALL);
  }

  template <Solver How>
  KOKKOS_INLINE_FUNCTION void solve_by_thread(std::int64_t k) const {
    if constexpr (How == Solver::dense_in_two) {
      status(k) = thread::lu_factor(matrix(a, k), row(pivots, k));
      thread::lu_solve(matrix(a, k), row(pivots, k), row(b, k));
    } else if constexpr (How == Solver::band) {
      status(k) = thread::banded_factor_and_solve(matrix(band, k), 1, 1, row(pivots, k), row(b, k));
    } else if constexpr (How == Solver::band_in_two) {
      status(k) = thread::banded_factor(matrix(band, k), 1, 1, row(pivots, k));
      thread::banded_solve(matrix(band, k), 1, 1, row(pivots, k), row(b, k));
    } else {
      status(k) = thread::tridiagonal_solve(row(lower, k), row(diagonal, k), row(upper, k), row(b, k), row(work, k));
    }
  }

  template <Solver How>
  KOKKOS_INLINE_FUNCTION void solve_by_team(const Member& member) const {
    const std::int64_t k = member.league_rank();
    if constexpr (How == Solver::dense_in_two) {
      team::lu_factor(member, matrix(a, k), row(pivots, k));
      team::lu_solve(member, matrix(a, k), row(pivots, k), row(b, k));
    } else if constexpr (How == Solver::band) {
      team::banded_factor_and_solve(member, matrix(band, k), 1, 1, row(pivots, k), row(b, k));
    } else if constexpr (How == Solver::band_in_two) {
      team::banded_factor(member, matrix(band, k), 1, 1, row(pivots, k));
      team::banded_solve(member, matrix(band, k), 1, 1, row(pivots, k), row(b, k));
    } else {
      team::tridiagonal_solve(member, row(lower, k), row(diagonal, k), row(upper, k), row(b, k), row(work, k));
    }
  }
};

template <class Exec>
struct SmallSystemsWork {
  SmallSystems<Exec> systems;
  Context<Exec> context;

  explicit SmallSystemsWork(std::size_t count) : systems{count} {}
  void prepare(std::uint64_t seed) const { systems.draw(seed); }
  [[nodiscard]] bool verify() const { return systems.are_solved(); }
};

/// A user's kernel solves each system where it lies. The baseline is the call on the whole batch.
template <class Exec, Solver How>
struct OwnKernelWork : SmallSystemsWork<Exec> {
  using Member = typename SmallSystems<Exec>::Member;
  bool by_teams;

  OwnKernelWork(std::size_t count, bool teams) : SmallSystemsWork<Exec>(count), by_teams(teams) {}

  void run() const {
    const SmallSystems<Exec> s = this->systems;
    if (by_teams) {
      Kokkos::parallel_for(
          "teams", Kokkos::TeamPolicy<Exec>(static_cast<int>(s.count), is_gpu<Exec> ? 32 : 1),
          KOKKOS_LAMBDA(const Member& member) { s.template solve_by_team<How>(member); });
    } else {
      Kokkos::parallel_for(
          "threads", Range<Exec>(0, s.count), KOKKOS_LAMBDA(std::int64_t k) { s.template solve_by_thread<How>(k); });
    }
  }

  std::vector<Contender> contenders() {
    return {
        {"Tessel", [this] { run(); }},
        {"Tessel, of the batch", [this] { this->systems.solve_batch(this->context, How); }, is_gpu<Exec> ? 0.6 : 0.5}};
  }
};

/// One call beside two, of which the first keeps the factors. The rows of the baseline show how it fares against a
/// vendor.
template <class Exec>
struct OneOrTwoCallsWork : SmallSystemsWork<Exec> {
  bool tridiagonal;
  TridiagonalFactors<double, Exec> factors;

  OneOrTwoCallsWork(std::size_t count, bool diagonals) : SmallSystemsWork<Exec>(count), tridiagonal(diagonals) {}

  std::vector<Contender> contenders() {
    const auto batch = [this](Solver solver) {
      return [this, solver] { this->systems.solve_batch(this->context, solver); };
    };
    if (!tridiagonal) {
      return {{"Tessel", batch(Solver::dense)}, {"Tessel, in two calls", batch(Solver::dense_in_two)}};
    }
    const auto in_two = [this, &s = this->systems] {
      tridiagonal_factor(this->context, s.lower, s.diagonal, s.upper, factors, s.status);
      tridiagonal_solve(this->context, factors, s.b);
    };
    return {{"Tessel", in_two}, {"Tessel, as a band", batch(Solver::band_in_two)}};
  }
};

enum class Report { norm, determinant, unpacked, condition };

/// The baseline is a thread for each matrix. A condition number has none.
template <class Exec>
struct ReportWork {
  static constexpr int n = SmallSystems<Exec>::n;
  using Numbers = app::Vector<double, Exec>;

  SmallSystems<Exec> systems;
  Report report;
  Context<Exec> context;
  Numbers found{"found", systems.count};
  Numbers other{"other", systems.count};
  typename SmallSystems<Exec>::Matrices l{"l", report == Report::unpacked ? systems.count : 0, n, n};
  typename SmallSystems<Exec>::Matrices u{"u", l.extent(0), n, n};

  ReportWork(std::size_t count, Report what) : systems{count}, report(what) {}

  void prepare(std::uint64_t seed) const {
    systems.draw(seed);
    one_norm(context, systems.a, other);
    lu_factor(context, systems.a, systems.pivots, systems.status);
    Kokkos::deep_copy(found, -1);
    Kokkos::deep_copy(l, -1);
    Kokkos::deep_copy(u, -1);
  }

  /// No rows are swapped, and every pivot is positive.
  struct Plain {
    typename SmallSystems<Exec>::Matrices a;
    bool norm;

    KOKKOS_INLINE_FUNCTION double operator()(std::int64_t k) const {
      double result = 0;
      for (int j = 0; j < n; ++j) {
        double sum = 0;
        for (int i = 0; norm && i < n; ++i) {
          sum += std::abs(a(k, i, j));
        }
        result = norm ? (sum > result ? sum : result) : result + std::log(a(k, j, j));
      }
      return result;
    }
  };

  [[nodiscard]] bool verify() const {
    const Plain plain{systems.a, report == Report::norm};
    return holds_for_all<Exec>(systems.count, Holds{plain, found, l, u, report});
  }

  struct Holds {
    Plain plain;
    Numbers found;
    typename SmallSystems<Exec>::Matrices l;
    typename SmallSystems<Exec>::Matrices u;
    Report report;

    KOKKOS_INLINE_FUNCTION bool operator()(std::int64_t k) const {
      if (report == Report::unpacked) {
        const auto i = static_cast<int>(k % n);
        const auto j = static_cast<int>(k / n % n);
        return l(k, i, j) + u(k, i, j) == plain.a(k, i, j) + (i == j ? 1 : 0);
      }
      return report == Report::condition ? found(k) > 0.01 && found(k) < 1 : std::abs(found(k) - plain(k)) < 1e-12;
    }
  };

  void run() const {
    if (report == Report::norm) {
      one_norm(context, systems.a, found);
    } else if (report == Report::determinant) {
      lu_log_determinant(context, systems.a, systems.pivots, other, found);
    } else if (report == Report::unpacked) {
      lu_unpack(context, systems.a, l, u);
    } else {
      lu_condition(context, systems.a, other, found);
    }
  }

  void run_plainly() const {
    const Plain plain{systems.a, report == Report::norm};
    const auto results = found;
    const auto lower = l;
    const auto upper = u;
    Kokkos::parallel_for(
        "plain", Range<Exec>(0, systems.count), KOKKOS_LAMBDA(std::int64_t k) {
          if (lower.size() == 0) {
            results(k) = plain(k);
            return;
          }
          for (int i = 0; i < n; ++i) {
            for (int j = 0; j < n; ++j) {
              lower(k, i, j) = j < i ? plain.a(k, i, j) : static_cast<double>(i == j);
              upper(k, i, j) = j < i ? 0 : plain.a(k, i, j);
            }
          }
        });
  }

  std::vector<Contender> contenders() {
    std::vector<Contender> all{{"Tessel", [this] { run(); }}};
    if (report != Report::condition) {
      all.push_back({"a thread each", [this] { run_plainly(); }});
    }
    return all;
  }
};

void add_small_systems_rows(Plan& plan) {
  for_each_timed_space([&](auto exec) {
    using Exec = decltype(exec);
    const FamilyRows<Exec> rows{plan, "lu"};
    const std::size_t count = plan.scaled(is_gpu<Exec> ? 18 : 14);
    const std::size_t size = count * 16 * 16;
    const std::string of = ", " + Plan::describe(count) + " systems of 16";
    for (const bool teams : {false, true}) {
      const auto name = [&](const char* calls) { return std::string(teams ? "team::" : "thread::") + calls + of; };
      rows.template add<OwnKernelWork<Exec, Solver::dense_in_two>>(name("lu_factor and lu_solve"), size, count, teams);
      rows.template add<OwnKernelWork<Exec, Solver::band>>(name("banded_factor_and_solve"), size, count, teams);
      rows.template add<OwnKernelWork<Exec, Solver::band_in_two>>(name("banded_factor and banded_solve"), size, count,
                                                                  teams);
      rows.template add<OwnKernelWork<Exec, Solver::tridiagonal>>(name("tridiagonal_solve"), size, count, teams);
    }
    rows.template add<OneOrTwoCallsWork<Exec>>("solve" + of, size, count, false);
    rows.template add<OneOrTwoCallsWork<Exec>>("tridiagonal_factor and a solve" + of, size, count, true);
    rows.template add<ReportWork<Exec>>("one_norm" + of, size, count, Report::norm);
    rows.template add<ReportWork<Exec>>("lu_log_determinant" + of, size, count, Report::determinant);
    rows.template add<ReportWork<Exec>>("lu_unpack" + of, size, count, Report::unpacked);
    rows.template add<ReportWork<Exec>>("lu_condition" + of, size, count, Report::condition);
  });
}

}  // namespace tessel::bench
