// A whole step of tessel-pic, beside the same step in plain Kokkos.
#include <cmath>
#include <functional>

#include "bench/pic/stepper.hpp"
#include "bench/spaces.hpp"

namespace tessel::bench {
namespace {

/// Each run goes on from the last, so its input is fresh. The sides drift apart, as chaos has it, so now and then all
/// start again.
class PicWork {
 public:
  PicWork(bool on_host, const pic::Plasma& plasma, double target) : target_(target) {
    sides_.push_back({"Tessel", [=] { return tessel_stepper(on_host, plasma, pic::usual_bin_interval(!on_host)); }});
    for (const PlainSorting& sorting : plain_sortings) {
      sides_.push_back({sorting.name, [=] { return plain_stepper(on_host, plasma, sorting.interval); }});
    }
  }

  static void prepare(std::uint64_t /*seed*/) {}

  /// Tessel's side has just taken the same steps.
  [[nodiscard]] bool verify() const {
    return energies_agree(sides_[0].stepper->field_energy(), last_->stepper->field_energy());
  }

  std::vector<Contender> contenders() {
    std::vector<Contender> all;
    for (Side& side : sides_) {
      all.push_back(
          {side.name, [this, &side] { (last_ = &side)->stages = side.stepper->run(); }, all.empty() ? 0 : target_});
      all.back().before = [&side] { side.start_if_due(); };
      all.back().stages = [&side] { return side.stages; };
    }
    return all;
  }

 private:
  struct Side {
    const char* name;
    std::function<std::unique_ptr<Stepper>()> make;
    std::unique_ptr<Stepper> stepper = {};
    std::vector<Stage> stages = {};
    int runs = 0;

    void start_if_due() {
      constexpr int most_runs = 16;
      if (runs++ % most_runs == 0) {
        stepper.reset();
        stepper = make();
      }
    }
  };

  std::vector<Side> sides_;
  Side* last_ = nullptr;
  double target_;
};

}  // namespace

void add_pic_rows(Plan& plan) {
  for_each_timed_space([&](auto exec) {
    using Exec = decltype(exec);
    const auto add = [&](int log2_particles, int cells) {
      // The cells are scaled too, so that each keeps its number of particles.
      const pic::Plasma plasma{pic::Case::landau, std::max<std::int64_t>(64, plan.scaled(log2_particles)),
                               std::max(8, static_cast<int>(std::lround(cells * std::sqrt(plan.scale))))};
      FamilyRows<Exec>{plan, "pic"}.template add<PicWork>(
          std::to_string(Stepper::steps_in_run) + " steps of " + Plan::describe(plasma.particles) + " particles on " +
              std::to_string(plasma.cells) + "^2",
          plasma.particles, !is_gpu<Exec>, plasma, is_gpu<Exec> ? 1.5 : 0.9);
    };
    for (const int cells : {64, 128, 256}) {
      is_gpu<Exec> ? add(25, 2 * cells) : add(20, cells);
    }
  });
}

}  // namespace tessel::bench
