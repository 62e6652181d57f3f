#include "bench/measurement.hpp"

#include <algorithm>
#include <chrono>
#include <iomanip>
#include <iostream>
#include <sstream>

namespace tessel::bench {
namespace {

/// The least ratio of a row that is little but launches.
constexpr double brief_floor_ratio = 0.8;
constexpr double brief_ms = 0.05;
/// A row keeps a higher target down to this scale.
constexpr double nearby_scale = 0.5;
/// A smaller problem's whole step fits a GPU's cache, with its code, so a simulation finds both there.
constexpr std::size_t least_flushed_size = 1 << 18;

double median(std::vector<double> ms) {
  std::sort(ms.begin(), ms.end());
  return (ms[(ms.size() - 1) / 2] + ms[ms.size() / 2]) / 2;
}

std::string fixed(double value, int decimals) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value;
  return text.str();
}

void print_cells(const std::string& work, const std::string& space, const std::string& ours,
                 const std::string& baseline, const std::string& theirs, const std::string& ratio,
                 const std::string& target, const char* remark) {
  std::cout << std::left << std::setw(72) << work << std::setw(7) << space << std::right << std::setw(10) << ours
            << "  " << std::left << std::setw(21) << baseline << std::right << std::setw(9) << theirs << std::setw(7)
            << ratio << std::setw(7) << target << ' ' << remark << '\n';
}

}  // namespace

Measurement::Measurement(Row row, int rounds, bool tessel_only)
    : row_(std::move(row)), rounds_(rounds), alone_(tessel_only) {}

const std::vector<Measurement::Result>& Measurement::run_round() {
  if (!contest_) {
    start();
  }
  ++rounds_done_;
  for (std::size_t i = 0; i < results_.size(); ++i) {
    results_[i].ms.push_back(time_ms(contest_->contenders[i]));
    if (const auto& stages = contest_->contenders[i].stages) {
      results_[i].stages.push_back(stages());
    }
    results_[i].right = contest_->verify() && results_[i].right;
  }
  if (rounds_done_ == rounds_) {
    contest_.reset();
  }
  return results_;
}

std::string Measurement::name() const { return row_.family + "/" + row_.space + "/" + row_.work; }

bool Measurement::all_right() const {
  return std::all_of(results_.begin(), results_.end(), [](const Result& result) { return result.right; });
}

void Measurement::print_heading() {
  std::cout << "\nMedian times. The ratio is the baseline's time over Tessel's.\n";
  print_cells("work", "space", "Tessel ms", "baseline", "its ms", "ratio", "target", "");
}

void Measurement::print() const {
  if (results_.size() == 1) {
    print_cells(row_.work, row_.space, fixed(median(results_[0].ms), 4), alone_ ? "" : "none found", "", "", "",
                all_right() ? "" : "WRONG OUTPUT");
  }
  for (std::size_t i = 1; i < results_.size(); ++i) {
    const Result& baseline = results_[i];
    const double ours = median(results_[0].ms);
    const double ratio = median(baseline.ms) / ours;
    const char* const verdict = ratio < target_of(baseline) ? "short" : "";
    print_cells(row_.work, row_.space, fixed(ours, 4), baseline.name, fixed(median(baseline.ms), 4), fixed(ratio, 2),
                fixed(target_of(baseline), 2), baseline.right && results_[0].right ? verdict : "WRONG OUTPUT");
    print_stages(baseline);
  }
}

void Measurement::write_csv_heading(std::ostream& out) {
  out << "family,space,series,work,size,ms,baseline,baseline_ms,target\n";
}

void Measurement::write_csv(std::ostream& out) const {
  if (results_.size() < 2) {
    return;
  }
  const Result& best = *std::min_element(results_.begin() + 1, results_.end(),
                                         [](const Result& a, const Result& b) { return median(a.ms) < median(b.ms); });
  const auto field = [](const std::string& text) { return std::quoted(text, '"', '"'); };
  out << row_.family << ',' << row_.space << ',' << field(row_.series) << ',' << field(row_.work) << ',' << row_.size
      << ',' << median(results_[0].ms) << ',' << field(best.name) << ',' << median(best.ms) << ',' << target_of(best)
      << '\n';
}

/// Allocates the work, and runs everyone once so that workspaces and code are warm.
void Measurement::start() {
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

double Measurement::time_ms(const Contender& contender) {
  contest_->prepare(rounds_done_);
  if (contender.before) {
    contender.before();
  }
  if (row_.size >= least_flushed_size) {
    flush_cache(row_.space);
  }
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

double Measurement::target_of(const Result& baseline) const {
  const double least = median(baseline.ms) < brief_ms ? brief_floor_ratio : floor_ratio;
  if (baseline.target == 0 || baseline.target == floor_ratio) {
    return least;
  }
  return row_.scale >= nearby_scale ? baseline.target : std::min(baseline.target, least);
}

void Measurement::print_stages(const Result& baseline) const {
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

}  // namespace tessel::bench
