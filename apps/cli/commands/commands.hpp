// The subcommands. Each returns the exit status, and throws for bad input.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/io/read_options.hpp"
#include "cli/kernels/kernels.hpp"

namespace tessel::cli {

inline constexpr int exit_done = 0;
/// A singular matrix, or a result that is not Serial's.
inline constexpr int exit_failed = 1;
inline constexpr int exit_bad_input = 2;

struct Common {
  std::string input;
  /// Empty or "-" for standard output.
  std::string output;
  /// Empty for the default space, or for all spaces in `demo` and `doctor`.
  std::string space;
  bool verify = false;
  ReadOptions reading = {};

  [[nodiscard]] ReadOptions reading_for(Use use) const {
    ReadOptions options = reading;
    options.use = use;
    return options;
  }
};

struct HistogramFlags {
  std::optional<std::int64_t> bins;
  /// Empty, or low and high.
  std::vector<double> range;
  std::optional<std::size_t> channel;
  /// Files, or empty.
  std::string weights;
  std::string plot;
  Layout weights_layout{"--weights-"};
  bool edges = false;
};

struct SolveFlags {
  /// A file, or empty.
  std::string right_hand_sides;
  Layout matrix{"--matrix-"};
};

struct CheckFlags {
  std::vector<std::string> command;
  std::uint64_t seed = 1;
  std::uint64_t seeds = 4;
  std::uint64_t timeout_seconds = 300;
  std::string device;
  bool strict = false;
  bool every_launch = false;
  bool gpu_aware_mpi = true;
  /// Files, or empty.
  std::string suppressions;
  std::string new_suppressions;
  std::string sarif;
};

int run_check(const CheckFlags& flags);
int run_demo(const Common& common, const std::string& folder);
int run_doctor(const Common& common, const std::string& device, int repeats);
int run_sort(const Common& common, bool descending, bool indices);
int run_histogram(const Common& common, const HistogramFlags& flags);
int run_factor_and_solve(const Common& common, const SolveFlags& flags);
int run_select(const Common& common, const Selection& selection);
int run_mandelbrot(const Common& common, const Picture& picture);

}  // namespace tessel::cli
