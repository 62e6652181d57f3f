// Tessel's kernels on host arrays and a space's name. Only the files that define these include Kokkos.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

#include "cli/io/array.hpp"
#include "golden/golden_case.hpp"

namespace tessel::cli {

/// Returns body(), with Kokkos initialised meanwhile.
int with_kokkos(const std::function<int()>& body);
/// Serial comes first.
std::vector<std::string> space_names();
/// Throws if this build has no such space.
void check_space(const std::string& space);
/// The fastest kind of space in this build.
std::string default_space();
void print_kokkos_configuration(std::ostream& out);

/// The sorted keys, or with `indices` the permutation.
Elements sort_on(const std::string& space, const Elements& keys, bool descending, bool indices);

/// `count` bins of equal width from `low` to `high`; or with `whole`, one for each integer from `low` on.
struct Binning {
  std::int64_t count;
  double low;
  double high;
  bool whole;
};
std::vector<std::int64_t> histogram_on(const std::string& space, const Elements& samples, const Binning& binning);
std::vector<double> weighted_histogram_on(const std::string& space, const std::vector<double>& samples,
                                          const std::vector<double>& weights, const Binning& binning);

enum class Form { dense, banded, tridiagonal };

/// A square matrix as its solver takes it.
struct StoredMatrix {
  std::size_t n;
  bool complex = false;
  Form form = Form::dense;
  int lower_width = 0;
  int upper_width = 0;
  /// In n columns: the matrix, its band in LAPACK's storage, or its three diagonals. The last index runs fastest, and a
  /// complex number takes two elements.
  std::vector<double> parts = {};

  [[nodiscard]] std::size_t stored_rows() const {
    return form == Form::dense ? n : form == Form::banded ? std::size_t{2} * lower_width + upper_width + 1 : 3;
  }
};
struct Solution {
  int status;
  /// Empty unless the status is 0.
  std::vector<double> x;
};
/// `b` is n x `sides`, laid out as a's parts are.
Solution solve_on(const std::string& space, const StoredMatrix& a, const std::vector<double>& b, std::size_t sides);
/// Estimates of 1 / (|A| |A^-1|) in the 1-norm, where `norm` is |A|. A band has no solve with its transpose.
double dense_condition_on(const std::string& space, const StoredMatrix& a, double norm);
double band_condition_on(const std::string& space, const StoredMatrix& a, const StoredMatrix& transposed, double norm);

struct Selection {
  std::int64_t count = 0;
  int size = 2;
  double greediness = 1;
  std::uint64_t seed = 0;
  bool minimize = false;
  bool distinct = false;
  std::uint32_t generation = 0;
  std::uint64_t first_index = 0;
};
std::vector<std::int64_t> select_on(const std::string& space, const Elements& fitness, const Selection& selection);

struct Picture {
  std::size_t width = 1200;
  std::size_t height = 1000;
  int tile = 16;
  int iterations = 500;
};
/// Escape times, row after row.
std::vector<int> mandelbrot_on(const std::string& space, const Picture& picture);

/// One founding case, run on one space.
struct CaseRun {
  std::string work;
  std::string unit;
  /// Units done each second, counting the time in Tessel's calls only.
  double rate;
  /// A digest of each call's result. Reference stops early, so it has fewer than Serial.
  std::vector<std::uint64_t> digests;
};
inline constexpr std::size_t founding_cases = 5;
CaseRun founding_case_on(const std::string& space, std::size_t number);

/// Calls `use` with the golden cases of a space. They share one Context. Reference takes the limits of `device`, unless
/// that is empty.
void with_golden_cases(const std::string& space, const std::string& device,
                       const std::function<void(const std::vector<app::GoldenCase>&)>& use);

}  // namespace tessel::cli
