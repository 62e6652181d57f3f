// One side of the benchmark of tessel-pic's step. The two sides are compiled apart, since only Tessel's links
// strict_fp.
#pragma once

#include <Kokkos_Core.hpp>
#include <array>
#include <memory>
#include <vector>

#include "bench/row.hpp"
#include "pic/plasma.hpp"

namespace tessel::bench {

class Stepper {
 public:
  /// A timed run. Every interval between sorts divides it.
  static constexpr int steps_in_run = 64;

  Stepper() = default;
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;
  virtual ~Stepper() = default;

  /// Takes the steps of a run, and returns what each stage took in all of them.
  std::vector<Stage> run() {
    std::vector<Stage> stages{{"bin", 0}, {"push and deposit", 0}, {"migrate", 0}, {"solve", 0}};
    constexpr std::array actions{&Stepper::bin, &Stepper::push_and_deposit, &Stepper::migrate, &Stepper::solve};
    for (int step = 0; step < steps_in_run; ++step) {
      for (std::size_t i = 0; i < actions.size(); ++i) {
        const Kokkos::Timer timer;
        (this->*actions[i])();
        Kokkos::fence();
        stages[i].ms += 1e3 * timer.seconds();
      }
    }
    return stages;
  }

  /// Two sides that have taken the same steps nearly agree in it.
  [[nodiscard]] virtual double field_energy() = 0;

 private:
  virtual void bin() = 0;
  virtual void push_and_deposit() = 0;
  virtual void migrate() = 0;
  virtual void solve() = 0;
};

/// How often the plain step sorts. One of these suits it best on each machine and grid that was tried.
struct PlainSorting {
  const char* name;
  int interval;
};
inline constexpr std::array<PlainSorting, 3> plain_sortings{
    {{"Kokkos, unsorted", 0}, {"Kokkos, BinSort/32", 32}, {"Kokkos, BinSort/64", 64}}};

/// They differ by their roundings, and so by an iteration here and there.
inline bool energies_agree(double ours, double theirs) { return theirs > 0.95 * ours && theirs < 1.05 * ours; }

/// In one process, on the default space or the default host space. An interval of 0 never sorts.
std::unique_ptr<Stepper> tessel_stepper(bool on_host, const pic::Plasma& plasma, int bin_interval);
std::unique_ptr<Stepper> plain_stepper(bool on_host, const pic::Plasma& plasma, int bin_interval);

/// On Serial, across all ranks of the job.
std::unique_ptr<Stepper> tessel_stepper_on_ranks(const pic::Plasma& plasma, int bin_interval);
std::unique_ptr<Stepper> plain_stepper_on_ranks(const pic::Plasma& plasma, int bin_interval);

}  // namespace tessel::bench
