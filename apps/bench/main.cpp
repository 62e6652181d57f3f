// tessel-bench: times Tessel and its baselines in turn on the same input, and ends with a table of ratios.
#include <benchmark/benchmark.h>
#include <strings.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cerrno>
#include <cmath>
#include <fstream>
#include <iostream>
#include <set>
#include <system_error>

#include "bench/measurement.hpp"

namespace tessel::bench {
namespace {

/// A sweep's rows have at least this many elements.
constexpr std::size_t least_swept_size = 100;

/// Each row at all scales in turn. Where two scales give the same work, it is there once.
std::vector<Row> rows_at(const std::vector<double>& scales, std::size_t least_size) {
  std::vector<Plan> plans;
  for (const double scale : scales) {
    Plan& plan = plans.emplace_back(Plan{scale, {}});
    for (const auto add_rows : {add_sort_rows,
                                add_histogram_rows,
                                add_weighted_rows,
                                add_sum_rows,
                                add_scan_rows,
                                add_segment_rows,
                                add_particle_rows,
                                add_permute_rows,
                                add_pic_rows,
                                add_dense_rows,
                                add_banded_rows,
                                add_tridiagonal_rows,
                                add_block_tridiagonal_rows,
                                add_in_kernel_rows,
                                add_small_systems_rows,
                                add_sparse_rows,
                                add_random_rows,
                                add_select_rows,
                                add_math_rows,
                                add_queue_rows}) {
      add_rows(plan);
    }
  }
  std::vector<Row> rows;
  std::set<std::string> seen;
  for (std::size_t i = 0; i < plans[0].rows.size(); ++i) {
    for (const Plan& plan : plans) {
      if (const Row& row = plan.rows.at(i); row.size >= least_size && seen.insert(row.space + row.work).second) {
        rows.push_back(row);
        rows.back().series = plans[0].rows[i].work;
        rows.back().scale = plan.scale;
      }
    }
  }
  return rows;
}

/// Each of Google Benchmark's repetitions is a round. Tessel's time is the benchmark's, and the baselines' are its
/// counters. A row goes to `csv`, if that is open, as soon as it has been measured.
void run_all(std::vector<Measurement>& measurements, int rounds, std::ofstream& csv) {
  for (Measurement& measurement : measurements) {
    const auto round = [&measurement, rounds, &csv](benchmark::State& state) {
      for ([[maybe_unused]] auto iteration : state) {
        const std::vector<Measurement::Result>& results = measurement.run_round();
        state.SetIterationTime(results[0].ms.back() / 1e3);
        for (std::size_t i = 1; i < results.size(); ++i) {
          state.counters[results[i].name + " ms"] = results[i].ms.back();
        }
        if (csv.is_open() && results[0].ms.size() == static_cast<std::size_t>(rounds)) {
          measurement.write_csv(csv);
          csv.flush();
        }
      }
    };
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): Google Benchmark keeps what is registered
    benchmark::RegisterBenchmark(measurement.name().c_str(), round)
        ->UseManualTime()
        ->Iterations(1)
        ->Repetitions(rounds)
        ->DisplayAggregatesOnly()
        ->Unit(benchmark::kMillisecond);
  }
  benchmark::RunSpecifiedBenchmarks();
}

/// A line for each public call that Tessel's side of a row makes while it is timed.
void print_calls(const Row& row) {
  const Contest contest = row.make();
  const Contender& ours = contest.contenders[0];
  contest.prepare(0);
  if (ours.before) {
    ours.before();
  }
  for (const std::string& call : calls_made_by(ours.run)) {
    std::cout << call << '\t' << row.family << '\t' << row.space << '\t' << row.work << '\n';
  }
}

/// Those of the family and the space, where these are not empty.
std::vector<Row> chosen(const std::vector<Row>& rows, const std::string& family, const std::string& space) {
  std::vector<Row> kept;
  std::set<std::string> families{"core"};
  for (const Row& row : rows) {
    families.insert(row.family);
    if ((family.empty() || family == row.family || (family == "core" && row.core)) &&
        (space.empty() || strcasecmp(space.c_str(), row.space.c_str()) == 0)) {
      kept.push_back(row);
    }
  }
  if (!family.empty() && families.count(family) == 0) {
    throw std::invalid_argument("--family: " + CLI::IsMember(families)(family));
  }
  if (kept.empty()) {
    throw std::invalid_argument("this build times nothing on '" + space + "'");
  }
  return kept;
}

void require_written(std::ofstream& file, const std::string& path) {
  if (!file.flush()) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + path);
  }
}

int run(int argc, char** argv) {
  std::vector<double> scales{1};
  bool sweep = false;
  bool tessel_only = false;
  bool list_calls = false;
  std::string csv_path;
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
  app.add_flag("--sweep", sweep, "Scale by each power of a third, down to 100 elements")->excludes(scale);
  app.add_flag("--no-rivals", tessel_only, "Time Tessel alone, with no baseline");
  app.add_option("--csv", csv_path, "Also write each row, with its quickest baseline, to this file");
  app.add_flag("--calls", list_calls, "List the public calls that each row times, and time nothing");
  CLI11_PARSE(app, argc, argv);

  while (sweep && std::ldexp(scales.back(), 30) >= least_swept_size) {
    scales.push_back(scales.back() / 3);
  }
  const std::vector<Row> rows = chosen(rows_at(scales, sweep ? least_swept_size : 0), family, space);
  if (list_calls) {
    std::for_each(rows.begin(), rows.end(), print_calls);
    return 0;
  }
  std::ofstream csv;
  if (!csv_path.empty()) {
    csv.open(csv_path);
    Measurement::write_csv_heading(csv);
    require_written(csv, csv_path);
  }
  std::vector<Measurement> measurements;
  measurements.reserve(rows.size());
  for (const Row& row : rows) {
    measurements.emplace_back(row, rounds, tessel_only);
  }
  run_all(measurements, rounds, csv);

  Measurement::print_heading();
  std::for_each(measurements.begin(), measurements.end(), std::mem_fn(&Measurement::print));
  if (csv.is_open()) {
    require_written(csv, csv_path);
  }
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
