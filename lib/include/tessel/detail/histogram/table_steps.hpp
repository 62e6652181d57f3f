// Clears, merges and rounds whole tables of exact sums.
#pragma once

#include <tessel/detail/backend/report_fault.hpp>
#include <tessel/detail/histogram/round_sum.hpp>
#include <tessel/detail/histogram/tuning.hpp>
#include <tessel/detail/team/for_each.hpp>

namespace tessel::detail::histogram {

struct ReportStrayWeights {
  u64* stray_word = nullptr;
  FaultRecord* faults = nullptr;

  TESSEL_FUNCTION void operator()(i64 /*i*/) const {
    if (stray_word != nullptr && load_relaxed(stray_word) != 0) {
      report_fault(faults, DataFault::stray_weight);
      store_relaxed(stray_word, u64{0});
    }
  }
};

/// The first step also reports for both tables, which saves two launches. With no words there is only that one.
struct MergeSums {
  ExactTable from;
  ExactTable to;
  ReportStrayWeights strays[2];

  TESSEL_FUNCTION u64 read(i64 i) const { return to.size > 0 ? from.words[i] : 0; }
  TESSEL_FUNCTION void write(i64 i, u64 word) const {
    if (word != 0) {  // most are zero, and need no division
      to.at(i / ExactTable::sum_words).add_word(static_cast<int>(i % ExactTable::sum_words), word);
    }
    if (i == 0) {
      strays[0](0);
      strays[1](0);
    }
  }
};

/// The same for a table in host memory. It takes what threads hold too, and passes quickly over a sum's many zeros.
struct MergeWholeSums {
  MergeSums merge;

  TESSEL_FUNCTION void operator()(i64 i) const {
    if (i < merge.to.size) {
      merge.from.with_sum(i, [&](const ExactSum<false>& sum) { merge.to.at(i).add_whole(sum); });
    }
    if (i == 0) {
      merge.strays[0](0);
      merge.strays[1](0);
    }
  }
};

/// An index past the sums stands for the stray word, which saves a launch.
struct RoundSums {
  ExactTable sums;
  RoundedOutput output;
  ReportStrayWeights strays;

  TESSEL_FUNCTION void operator()(i64 i) const {
    i == sums.size ? strays(0) : sums.with_sum(i, [&](const ExactSum<false>& sum) { output.store(i, sum); });
  }
};

/// Moves the table's bad data, if it has any, to the workspace's next wait.
template <class Exec>
void report_stray_weights(Workspace<Exec>& workspace, const ExactTable& sums) {
  if (sums.has_stray_word) {
    for_each_index(workspace, "tessel::sums::report", 1,
                   ReportStrayWeights{sums.stray_word(), workspace.fault_record()});
  }
}

template <class Exec>
void clear_sums(Workspace<Exec>& workspace, const ExactTable& sums) {
  for_each_index(workspace, "tessel::sums::clear", sums.cleared_words(), Zero<u64>{{sums.words}});
}

/// If it `reports`, it also does as report_stray_weights for both.
template <class Exec>
void merge_sums(Workspace<Exec>& workspace, const ExactTable& from, const ExactTable& to, bool reports = false) {
  const auto strays_of = [&](const ExactTable& sums) {
    return reports && sums.has_stray_word ? ReportStrayWeights{sums.stray_word(), workspace.fault_record()}
                                          : ReportStrayWeights{};
  };
  const char* const label = "tessel::sums::merge";
  const MergeSums merge{from, to, {strays_of(to), strays_of(from)}};
  if constexpr (!has_own_memory<Exec>) {
    if (!is_gpu<Exec> || from.threads.count > 0) {
      for_each_index(workspace, label, max<i64>(to.size, reports ? 1 : 0), MergeWholeSums{merge},
                     tuning::cpu::least_whole_sums_per_team);
      return;
    }
  }
  if constexpr (is_gpu<Exec>) {
    for_each_index(workspace, label, max<i64>(to.size * ExactTable::sum_words, reports ? 1 : 0), merge);
  }
}

template <class Exec>
void round_sums(Workspace<Exec>& workspace, const ExactTable& sums, const Table& output, bool accumulate) {
  const ReportStrayWeights strays{sums.stray_word(), sums.has_stray_word ? workspace.fault_record() : nullptr};
  for_each_index(workspace, "tessel::sums::round", sums.size + (sums.has_stray_word ? 1 : 0),
                 RoundSums{sums, {output, accumulate}, strays}, tuning::cpu::least_whole_sums_per_team);
}

}  // namespace tessel::detail::histogram
