// The step of tessel-pic itself.
#pragma once

#include "bench/pic/stepper.hpp"
#include "pic/simulation.hpp"

namespace tessel::bench {

template <class Ranks>
class TesselStep final : public Stepper {
 public:
  TesselStep(const pic::Plasma& plasma, int bin_interval)
      : ranks_(typename Ranks::execution_space(), plasma), simulation_(ranks_, plasma, bin_interval) {}

  double field_energy() override { return simulation_.measure_field().energy; }

 private:
  void bin() override { simulation_.bin(); }
  void push_and_deposit() override { simulation_.push_and_deposit(); }
  void migrate() override { simulation_.migrate(); }
  void solve() override { simulation_.solve(); }

  Ranks ranks_;
  pic::Simulation<Ranks> simulation_;
};

}  // namespace tessel::bench
