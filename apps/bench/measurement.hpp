// Times a row's contenders in rounds, and says how they compare.
#pragma once

#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "bench/row.hpp"

namespace tessel::bench {

/// A row's contest while it runs, and its times afterwards.
class Measurement {
 public:
  struct Result {
    std::string name;
    double target;
    std::vector<double> ms = {};
    bool right = true;
    /// Those of each round.
    std::vector<std::vector<Stage>> stages = {};
  };

  Measurement(Row row, int rounds, bool tessel_only);

  /// Runs each contender once. Tessel's result comes first.
  const std::vector<Result>& run_round();

  [[nodiscard]] std::string name() const;
  [[nodiscard]] bool all_right() const;

  /// A line for each baseline.
  static void print_heading();
  void print() const;

  /// One line, with the quickest baseline.
  static void write_csv_heading(std::ostream& out);
  void write_csv(std::ostream& out) const;

 private:
  void start();
  double time_ms(const Contender& contender);
  [[nodiscard]] double target_of(const Result& baseline) const;
  void print_stages(const Result& baseline) const;

  Row row_;
  int rounds_;
  bool alone_;
  int rounds_done_ = 0;
  std::optional<Contest> contest_;
  std::vector<Result> results_;
};

}  // namespace tessel::bench
