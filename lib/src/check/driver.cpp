// The course of a check: the runs on Reference, then those on the real spaces.
#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <optional>
#include <tessel/detail/check/driver.hpp>
#include <tessel/detail/core/error.hpp>
#include <tessel/detail/reference/devices.hpp>

#include "check/compare.hpp"
#include "check/session.hpp"

namespace tessel::detail::check {
namespace {

void require_valid(const CheckOptions& options) {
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

u64 first_seed(const CheckOptions& options) {
  const char* const text = std::getenv("TESSEL_CHECK_SEED");  // NOLINT(concurrency-mt-unsafe): nothing here sets any
  if (text == nullptr || *text == '\0') {
    return options.seed;
  }
  u64 seed = 0;
  const char* const end = text + std::strlen(text);
  if (const auto read = std::from_chars(text, end, seed); read.ec != std::errc() || read.ptr != end) {
    throw_invalid("check", "TESSEL_CHECK_SEED is \"", text, "\" but must be a whole number");
  }
  return seed;
}

Finding finding_of(Fault fault, const std::string& space, const Difference& difference,
                   const std::string& explanation) {
  return {fault, difference.writer, space, difference.output, difference.index, {}, explanation};
}

class Check {
 public:
  explicit Check(const Plan& plan)
      : plan_(plan),
        device_(reference::find_device("check", plan.options.device)),
        first_seed_(first_seed(plan.options)),
        session_(plan) {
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
    report_.findings.push_back(std::move(finding));
  }

  [[nodiscard]] ReferenceOptions options_for(u64 seed) const {
    const std::vector<int>& sizes = plan_.options.team_sizes;
    const int own_lanes = seed % 2 == 1 ? 32 : 64;
    return {device_ != nullptr ? device_->lanes : own_lanes, seed, sizes[(seed - 1) % sizes.size()],
            plan_.options.device};
  }

  [[nodiscard]] std::string describe(u64 seed) const {
    const ReferenceOptions options = options_for(seed);
    return "seed " + std::to_string(seed) + " (" + std::to_string(options.lanes) + " lanes, AUTO is " +
           std::to_string(options.auto_team_size) + ")";
  }

  std::vector<Output> run_seed(u64 seed) {
    const auto start = std::chrono::steady_clock::now();
    ReferenceRun run = session_.run_on_reference(options_for(seed), seed);
    slowest_seconds_ =
        max(slowest_seconds_, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    // Data that the host wrote can equal the poison by chance, but not another poison as well.
    const auto is_unwritten = [](const Finding& finding) { return finding.fault == Fault::uninitialised; };
    if (!run.findings.empty() && std::all_of(run.findings.begin(), run.findings.end(), is_unwritten) &&
        session_.may_be_chance()) {
      run = session_.run_on_reference(options_for(seed), ~seed);
    }
    report_.findings = std::move(run.findings);
    return std::move(run.outputs);
  }

  void run_reference() {
    expected_ = run_seed(first_seed_);
    if (report_.ok() && session_.kernels().empty()) {
      add({Fault::unchecked,
           "",
           "Reference",
           "",
           "",
           {},
           "No kernel ran on Reference. Give each policy the body's execution space."});
    }
    for (int i = 0; i < plan_.options.seeds && report_.ok(); ++i) {
      const u64 seed = first_seed_ + i;
      const std::vector<Output> outputs = run_seed(seed);
      const auto difference = report_.ok() ? compare(outputs, expected_) : std::nullopt;
      if (difference && i == 0) {
        add(finding_of(Fault::unrepeatable, "Reference", *difference,
                       "It is " + difference->expected + ", and then " + difference->actual +
                           " in the same run again." + difference->extent + " An earlier call has left state behind."));
      } else if (difference) {
        add(finding_of(Fault::unrepeatable, "Reference", *difference,
                       "It is " + difference->expected + " with " + describe(first_seed_) + ", but " +
                           difference->actual + " with " + describe(seed) + "." + difference->extent +
                           "\n  It depends on the order of threads, the team size or memory that was never written. If "
                           "only rounding differs, give out.add a tolerance."));
      }
    }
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
  const Device* device_;
  u64 first_seed_;
  Session session_;
  Report report_;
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
