// The course of a check: the runs on Reference, then those on the real spaces.
#include <algorithm>
#include <chrono>
#include <cstring>
#include <exception>
#include <optional>
#include <tessel/detail/check/driver.hpp>
#include <tessel/detail/core/error.hpp>

#include "check/compare.hpp"
#include "check/environment.hpp"
#include "check/ledger.hpp"
#include "check/seeds.hpp"
#include "check/session.hpp"

namespace tessel::detail::check {
namespace {

void require_valid(const CheckOptions& options) {
  reference::find_device("check", options.device);
  if (options.seeds < 1) {
    throw_invalid("check", "seeds is ", options.seeds, " but must be at least 1");
  }
  if (!(options.timeout_seconds > 0)) {
    throw_invalid("check", "timeout_seconds is ", options.timeout_seconds, " but must be above 0");
  }
  const auto is_bad = [](int size) { return size < 1 || size > reference::fibers::max_team_fibers; };
  if (options.team_sizes.empty() || std::any_of(options.team_sizes.begin(), options.team_sizes.end(), is_bad)) {
    throw_invalid("check", "team_sizes must hold at least one size, each from 1 to ",
                  reference::fibers::max_team_fibers);
  }
}

Ledger ledger_for(const CheckOptions& options) {
  Suppressions suppressions = Suppressions::in_file(text_variable("TESSEL_CHECK_SUPPRESSIONS"));
  for (const std::string& line : options.suppressions) {
    suppressions.add(line, "the suppression '" + line + "'");
  }
  return {options.strict || flag_variable("TESSEL_CHECK_STRICT", false), suppressions};
}

Finding finding_of(Fault fault, const std::string& space, const Difference& difference,
                   const std::string& explanation) {
  return {fault, difference.writer, space, difference.output, difference.index, {}, explanation};
}

class Check {
 public:
  explicit Check(const Plan& plan)
      : plan_(plan),
        first_seed_(number_variable("TESSEL_CHECK_SEED", plan.options.seed)),
        ledger_(ledger_for(plan.options)),
        session_(plan, ledger_) {
    report_.name = plan.name;
  }

  Report run() {
    if (plan_.blind_spot != nullptr) {
      add({Fault::unchecked, "", "Reference", "", "", {}, plan_.blind_spot});
    } else {
      run_reference();
    }
    if (report_.ok() && plan_.options.real_spaces) {
      std::for_each(plan_.real_spaces.begin(), plan_.real_spaces.end(), [this](const auto& space) { run_real(space); });
    }
    report_.kernels = session_.kernels();
    return report_;
  }

 private:
  void add(Finding finding) {
    finding.seed = first_seed_;
    ledger_.add({std::move(finding)});
  }

  ReferenceRun run_seed(u64 seed) {
    const ReferenceOptions options = options_of_seed(plan_.options, seed);
    const auto start = std::chrono::steady_clock::now();
    ReferenceRun run = session_.run_on_reference(options, seed);
    slowest_seconds_ =
        max(slowest_seconds_, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    // Data that the host wrote can equal the poison by chance, but not another poison as well.
    const auto is_unwritten = [](const Weighed& entry) { return entry.finding.fault == Fault::uninitialised; };
    if (std::any_of(run.findings.begin(), run.findings.end(), is_unwritten) && session_.may_be_chance()) {
      run = session_.run_on_reference(options, ~seed);
    }
    for (const Weighed& entry : run.findings) {
      ledger_.add(entry);
    }
    return run;
  }

  void run_reference() {
    const ReferenceRun first = run_seed(first_seed_);
    if (report_.ok() && session_.kernels().empty()) {
      add({Fault::unchecked,
           "",
           "Reference",
           "",
           "",
           {},
           "No kernel ran on Reference. Give each policy the body's execution space."});
      return;
    }
    expected_ = first.outputs.value_or(expected_);
    // The first seed is repeated for its outputs alone, which mean little once there is a fault.
    for (int i = report_.ok() ? 0 : 1; i < plan_.options.seeds; ++i) {
      const ReferenceRun run = run_seed(first_seed_ + i);
      if (report_.ok()) {
        compare_runs(first, run, first_seed_ + i);
      }
    }
  }

  void compare_runs(const ReferenceRun& first, const ReferenceRun& run, u64 seed) {
    std::optional<Difference> difference = compare(*run.outputs, expected_);
    if (!difference) {
      return;
    }
    std::string text = "It is " + difference->expected;
    text += seed == first_seed_ ? ", and then " + difference->actual + " in the same run again."
                                : " with " + describe_seed(plan_.options, first_seed_) + ", but " + difference->actual +
                                      " with " + describe_seed(plan_.options, seed) + ".";
    text += difference->extent;
    if (const auto i = first_difference(first.launches, run.launches, [](const LaunchOutput&) { return true; })) {
      difference->writer = first.launches[*i].kernel;
      text += "\n  This kernel is the first whose output differs, in " + first.launches[*i].view + ".";
    }
    text += seed == first_seed_
                ? " An earlier call has left state behind."
                : "\n  It depends on the order of threads, the team size or memory that was never written. "
                  "If only rounding differs, give out.add a tolerance.";
    add(finding_of(Fault::unrepeatable, "Reference", *difference, text));
  }

  /// Kokkos 5 throws this where earlier releases abort.
  static bool rejects_team_on_host(const RealSpace& space, const std::exception& error) {
    return (space.name == "Serial" || space.name == "OpenMP") &&
           std::strstr(error.what(), "Requested too large team size") != nullptr;
  }

  void run_real(const RealSpace& space) {
    std::vector<Output> outputs;
    try {
      outputs = session_.run_on(space, plan_.options.timeout_seconds + 10 * slowest_seconds_);
    } catch (const TeamTooLarge&) {
      report_.skipped.push_back(space.name);
      return;
    } catch (const std::exception& error) {
      if (rejects_team_on_host(space, error)) {
        report_.skipped.push_back(space.name);
        return;
      }
      add({Fault::backend_mismatch,
           session_.kernel(),
           space.name,
           "",
           "",
           {},
           std::string("Reference was clean, but here the body threw: ") + error.what()});
      return;
    }
    report_.compared.push_back(space.name);
    if (const auto difference = compare(outputs, expected_)) {
      add(finding_of(Fault::backend_mismatch, space.name, *difference,
                     "It is " + difference->actual + " here, but " + difference->expected + " on " + expected_from_ +
                         "." + difference->extent +
                         "\n  Reference was clean. Suspect this space's compiler or driver, "
                         "or a sum that needs a tolerance."));
    } else if (space.name == "Serial") {
      for (std::size_t i = 0; i < outputs.size(); ++i) {
        expected_[i].bytes = std::move(outputs[i].bytes);
      }
      expected_from_ = space.name;
    }
  }

  const Plan& plan_;
  u64 first_seed_;
  Ledger ledger_;
  Report& report_ = ledger_.report();
  Session session_;
  std::vector<Output> expected_;
  std::string expected_from_ = "Reference";
  double slowest_seconds_ = 0;
};

}  // namespace

Report run(const Plan& plan) {
  require_valid(plan.options);
  return Check(plan).run();
}

}  // namespace tessel::detail::check
