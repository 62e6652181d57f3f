// tessel-bench: times Tessel and its baselines in turn on the same input, and ends with a table of ratios.
#include <benchmark/benchmark.h>
#include <strings.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <optional>
#include <set>

#include "bench/row.hpp"

namespace tessel::bench {
namespace {

/// A row's contest while it runs, and its times afterwards.
class Measurement {
 public:
  Measurement(Row row, int rounds, bool tessel_only) : row_(std::move(row)), rounds_(rounds), alone_(tessel_only) {}

  /// One of Google Benchmark's repetitions: a round in which each contender runs once. Tessel's time is the
  /// benchmark's, and the baselines' are its counters.
  void run_round(benchmark::State& state) {
    if (!contest_) {
      start();
    }
    for ([[maybe_unused]] auto iteration : state) {
      ++rounds_done_;
      for (std::size_t i = 0; i < results_.size(); ++i) {
        results_[i].ms.push_back(time_ms(contest_->contenders[i]));
        if (const auto& stages = contest_->contenders[i].stages) {
          results_[i].stages.push_back(stages());
        }
        results_[i].right = contest_->verify() && results_[i].right;
        if (i > 0) {
          state.counters[results_[i].name + " ms"] = results_[i].ms.back();
        }
      }
      state.SetIterationTime(results_[0].ms.back() / 1e3);
    }
    if (rounds_done_ == rounds_) {
      contest_.reset();
    }
  }

  [[nodiscard]] std::string name() const { return row_.family + "/" + row_.space + "/" + row_.work; }
  [[nodiscard]] bool all_right() const {
    return std::all_of(results_.begin(), results_.end(), [](const Result& result) { return result.right; });
  }

  static void print_heading() {
    std::cout << "\nMedian times. The ratio is the baseline's time over Tessel's.\n";
    print_cells("work", "space", "Tessel ms", "baseline", "its ms", "ratio", "target", "");
  }

  void print() const {
    if (results_.size() == 1) {
      print_cells(row_.work, row_.space, fixed(median(results_[0]), 3), alone_ ? "" : "none found", "", "", "",
                  all_right() ? "" : "WRONG OUTPUT");
    }
    for (std::size_t i = 1; i < results_.size(); ++i) {
      const Result& baseline = results_[i];
      const double ratio = median(baseline) / median(results_[0]);
      const char* const remark =
          !baseline.right || !results_[0].right ? "WRONG OUTPUT" : (ratio < baseline.target ? "short" : "");
      print_cells(row_.work, row_.space, fixed(median(results_[0]), 3), baseline.name, fixed(median(baseline), 3),
                  fixed(ratio, 2), baseline.target > 0 ? fixed(baseline.target, 2) : "", remark);
      print_stages(baseline);
    }
  }

 private:
  struct Result {
    std::string name;
    double target;
    std::vector<double> ms = {};
    bool right = true;
    /// Those of each round.
    std::vector<std::vector<Stage>> stages = {};
  };

  void print_stages(const Result& baseline) const {
    for (std::size_t stage = 0; !baseline.stages.empty() && stage < baseline.stages[0].size(); ++stage) {
      const auto median_of = [stage](const Result& result) {
        std::vector<double> ms;
        for (const std::vector<Stage>& round : result.stages) {
          ms.push_back(round[stage].ms);
        }
        return median(ms);
      };
      print_cells("  " + baseline.stages[0][stage].name, "", fixed(median_of(results_[0]), 3), "",
                  fixed(median_of(baseline), 3), "", "", "");
    }
  }

  /// Allocates the work, and runs everyone once so that workspaces and code are warm.
  void start() {
    contest_ = row_.make();
    while (alone_ && contest_->contenders.size() > 1) {
      contest_->contenders.pop_back();
    }
    results_.clear();
    for (const Contender& contender : contest_->contenders) {
      time_ms(contender);
      results_.push_back({contender.name, contender.target});
    }
  }

  double time_ms(const Contender& contender) {
    contest_->prepare(rounds_done_);
    if (contender.before) {
      contender.before();
    }
    flush_cache(row_.space);
    fence();
    const auto start = std::chrono::steady_clock::now();
    contender.run();
    fence();
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    if (contender.after) {
      contender.after();
    }
    return time.count();
  }

  static double median(std::vector<double> ms) {
    std::sort(ms.begin(), ms.end());
    return (ms[(ms.size() - 1) / 2] + ms[ms.size() / 2]) / 2;
  }
  static double median(const Result& result) { return median(result.ms); }

  static std::string fixed(double value, int decimals) {
    std::ostringstream text;
    text << std::fixed << std::setprecision(decimals) << value;
    return text.str();
  }

  static void print_cells(const std::string& work, const std::string& space, const std::string& ours,
                          const std::string& baseline, const std::string& theirs, const std::string& ratio,
                          const std::string& target, const char* remark) {
    std::cout << std::left << std::setw(72) << work << std::setw(7) << space << std::right << std::setw(10) << ours
              << "  " << std::left << std::setw(21) << baseline << std::right << std::setw(9) << theirs << std::setw(7)
              << ratio << std::setw(7) << target << ' ' << remark << '\n';
  }

  Row row_;
  int rounds_;
  bool alone_;
  int rounds_done_ = 0;
  std::optional<Contest> contest_;
  std::vector<Result> results_;
};

/// Each row at all scales in turn. Where two scales give the same work, it is there once.
std::vector<Row> rows_at(const std::vector<double>& scales) {
  std::vector<Plan> plans;
  for (const double scale : scales) {
    Plan& plan = plans.emplace_back(Plan{scale, {}});
    for (const auto add_rows :
         {add_sort_rows, add_histogram_rows, add_sum_rows, add_scan_rows, add_segment_rows, add_particle_rows,
          add_pic_rows, add_dense_rows, add_banded_rows, add_tridiagonal_rows, add_block_tridiagonal_rows,
          add_in_kernel_rows, add_select_rows, add_math_rows, add_queue_rows}) {
      add_rows(plan);
    }
  }
  std::vector<Row> rows;
  std::set<std::string> seen;
  for (std::size_t i = 0; i < plans[0].rows.size(); ++i) {
    for (const Plan& plan : plans) {
      if (seen.insert(plan.rows.at(i).space + plan.rows.at(i).work).second) {
        rows.push_back(plan.rows[i]);
      }
    }
  }
  return rows;
}

int run(int argc, char** argv) {
  std::vector<double> scales{1};
  bool sweep = false;
  bool tessel_only = false;
  std::string family;
  std::string space;
  int rounds = 9;
  CLI::App app(
      "Times Tessel beside each baseline that this build found. Also takes --benchmark_* and --kokkos-* flags.",
      "tessel-bench");
  app.add_option("--family", family, "Run one family alone, such as sort or lu; core is the headline rows");
  app.add_option("--space", space, "Run on one space alone");
  app.add_option("--rounds", rounds, "Timed runs of each contender")->check(CLI::Range(5, 1000))->capture_default_str();
  CLI::Option* const scale = app.add_option("--scale", scales, "Multiply the number of elements by each of these")
                                 ->check(CLI::Range(1e-7, 1.9));
  app.add_flag("--sweep", sweep, "Scale by each power of a third, from 2^28 elements down to under 100")
      ->excludes(scale);
  app.add_flag("--no-rivals", tessel_only, "Time Tessel alone, with no baseline");
  CLI11_PARSE(app, argc, argv);

  while (sweep && std::ldexp(scales.back(), 28) >= 100) {
    scales.push_back(scales.back() / 3);
  }
  std::vector<Measurement> measurements;
  std::set<std::string> families{"core"};
  for (const Row& row : rows_at(scales)) {
    families.insert(row.family);
    if ((family.empty() || family == row.family || (family == "core" && row.core)) &&
        (space.empty() || strcasecmp(space.c_str(), row.space.c_str()) == 0)) {
      measurements.emplace_back(row, rounds, tessel_only);
    }
  }
  if (!family.empty() && families.count(family) == 0) {
    throw std::invalid_argument("--family: " + CLI::IsMember(families)(family));
  }
  if (measurements.empty()) {
    throw std::invalid_argument("this build times nothing on '" + space + "'");
  }
  for (Measurement& measurement : measurements) {
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): Google Benchmark keeps what is registered
    benchmark::RegisterBenchmark(measurement.name().c_str(),
                                 [&](benchmark::State& state) { measurement.run_round(state); })
        ->UseManualTime()
        ->Iterations(1)
        ->Repetitions(rounds)
        ->DisplayAggregatesOnly()
        ->Unit(benchmark::kMillisecond);
  }
  benchmark::RunSpecifiedBenchmarks();

  Measurement::print_heading();
  std::for_each(measurements.begin(), measurements.end(), std::mem_fn(&Measurement::print));
  return std::all_of(measurements.begin(), measurements.end(), std::mem_fn(&Measurement::all_right)) ? 0 : 1;
}

}  // namespace
}  // namespace tessel::bench

int main(int argc, char** argv) {
  try {
    // Kokkos and Google Benchmark would each answer --help with their own flags alone.
    if (argc == 2 && std::string(argv[1]) == "--help") {
      return tessel::bench::run(argc, argv);
    }
    return tessel::bench::with_kokkos(argc, argv, [&] {
      benchmark::Initialize(&argc, argv);
      return tessel::bench::run(argc, argv);
    });
  } catch (const std::exception& error) {
    std::cerr << "tessel-bench: " << error.what() << '\n';
    return 2;
  }
}
