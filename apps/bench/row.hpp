// One line of the benchmark: a piece of work, and those who compete on it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <vector>

namespace tessel::bench {

/// The least ratio of a row that has no target of its own.
inline constexpr double floor_ratio = 0.9;

/// A part of a run.
struct Stage {
  std::string name;
  double ms;
};

struct Contender {
  std::string name;
  std::function<void()> run;
  /// The least that this baseline's time over Tessel's should be near the row's full size; 0 if that is the floor.
  double target = 0;
  /// If set, these are not timed. They put the input in the form that the contender takes, and its output back.
  std::function<void()> before = {};
  std::function<void()> after = {};
  /// If set, the parts of the last run, which are the same for all contenders.
  std::function<std::vector<Stage>()> stages = {};
};

/// Holds the work's memory for as long as it lives.
struct Contest {
  /// Makes fresh input. It is called before every run, with the same seed for all contenders of a round.
  std::function<void(std::uint64_t seed)> prepare;
  /// Whether the last run's output is right.
  std::function<bool()> verify;
  /// Tessel comes first.
  std::vector<Contender> contenders;
};

struct Row {
  std::string family;
  /// Whether it is also in the family `core`: the rows that the manual's headlines come from.
  bool core;
  std::string space;
  std::string work;
  /// The elements that it works on: keys, terms, particles, or a matrix's entries.
  std::size_t size;
  std::function<Contest()> make;
  /// Its work at the first of the run's scales, and its own scale.
  std::string series = {};
  double scale = 1;
};

/// The rows, as each family adds them.
struct Plan {
  /// Multiplies every element count.
  double scale = 1;
  std::vector<Row> rows;

  [[nodiscard]] std::size_t scaled(int log2_count) const;
  /// "2^28", or the digits of a count that is no power of two.
  static std::string describe(std::size_t count);
};

void add_sort_rows(Plan& plan);
void add_histogram_rows(Plan& plan);
void add_weighted_rows(Plan& plan);
void add_sum_rows(Plan& plan);
void add_scan_rows(Plan& plan);
void add_segment_rows(Plan& plan);
void add_particle_rows(Plan& plan);
void add_permute_rows(Plan& plan);
void add_pic_rows(Plan& plan);
void add_dense_rows(Plan& plan);
void add_banded_rows(Plan& plan);
void add_tridiagonal_rows(Plan& plan);
void add_block_tridiagonal_rows(Plan& plan);
void add_in_kernel_rows(Plan& plan);
void add_small_systems_rows(Plan& plan);
void add_sparse_rows(Plan& plan);
void add_random_rows(Plan& plan);
void add_select_rows(Plan& plan);
void add_math_rows(Plan& plan);
void add_queue_rows(Plan& plan);

/// Waits for all spaces.
void fence();
/// On a GPU, pushes the input out of the cache, so that no run gains or loses by what `prepare` left there.
void flush_cache(const std::string& space);
/// The outermost profiling regions that `run` opens, which are the public calls that it makes.
std::set<std::string> calls_made_by(const std::function<void()>& run);
/// Returns body(), with Kokkos initialised meanwhile. Kokkos takes its own flags from the arguments.
int with_kokkos(int& argc, char** argv, const std::function<int()>& body);

}  // namespace tessel::bench
