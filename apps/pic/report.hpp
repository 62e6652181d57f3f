// What a run prints.
#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

#include "pic/options.hpp"

namespace pic {

/// Every rank has one, and one of them `prints`.
class Report {
 public:
  Report(const Options& options, const char* space, int ranks, bool prints);

  /// Takes the wave's amplitude, and shows the progress on a terminal.
  void add_step(double wave);
  /// They are printed about ten times in a run.
  [[nodiscard]] bool wants_energies() const;
  void print_energies(double kinetic, double field) const;
  void print_rates(std::int64_t iterations) const;
  void print_digest(std::uint64_t digest) const;

 private:
  [[nodiscard]] int steps() const { return static_cast<int>(wave_.size()); }

  const Options& options_;
  bool prints_;
  bool shows_progress_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::vector<double> wave_;
};

}  // namespace pic
