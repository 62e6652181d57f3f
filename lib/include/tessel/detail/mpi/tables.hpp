// Sums the tables of a histogram over the ranks. Each rank fills a table in its workspace, so that the output is
// written only once all have agreed.
#pragma once

#include <tessel/detail/histogram/dispatch.hpp>
#include <tessel/detail/mpi/device_on.hpp>
#include <tessel/detail/mpi/jobs.hpp>
#include <tessel/detail/mpi/store_counts.hpp>
#include <vector>

namespace tessel::detail::mpi {

/// One rank's counts or exact sums, and its counts of outliers.
template <class Exec>
class RankTables {
 public:
  RankTables(Collective& call, Workspace<Exec>& workspace, Summand kind, const histogram::Table& outliers = {},
             bool accumulate = false)
      : call_(call),
        workspace_(workspace),
        device_(workspace),
        kind_(kind),
        outliers_(outliers),
        accumulate_(accumulate) {
    call.take_faults(workspace);
  }

  /// Takes the memory, and counts the outliers. It belongs in an attempt.
  void prepare(const histogram::Points& points, i64 size) {
    size_ = size;
    require_same_bins(call_, device_, points);
    call_.require_same("the size of the output, and whether there are outliers,",
                       Digest().add(size, outliers_.rank > 0));
    device_.hold((outlier_words + size * (kind_ == Summand::exact_sum ? histogram::ExactTable::sum_words : 1)) *
                 sizeof(u64));
    words_ = reinterpret_cast<u64*>(device_.held());
    reserve_sum(call_.network(), device_, kind_, size + outlier_words);
    if (outliers_.rank > 0) {
      histogram::Points outside = points;
      outside.outliers = true;
      histogram::run_histogram(workspace_, histogram::PointsJob{outside, {table_at(words_, outlier_kinds)}, false});
    }
  }

  [[nodiscard]] histogram::Table counts() const { return table_at(words_ + outlier_words, size_); }
  [[nodiscard]] histogram::ExactTable sums() const { return {words_ + outlier_words, size_}; }

  /// Collective, after an `agree`. The table becomes the sum of all ranks', and the caller gets the outliers. So does
  /// `output`, if the table holds counts.
  void sum(const histogram::Table& output = {}) {
    sum_across(call_.network(), device_, kind_, words_ + outlier_words, size_);
    std::vector<StoreCounts> stores;
    if (outliers_.rank > 0) {
      sum_across(call_.network(), device_, Summand::count, words_, outlier_kinds);
      stores.push_back({words_, outliers_, accumulate_});
    }
    if (kind_ == Summand::count) {
      stores.push_back({words_ + outlier_words, output, accumulate_});
    }
    if (accumulate_) {
      call_.attempt([&] {
        for (const StoreCounts& store : stores) {
          check_counts(workspace_, store);
        }
      });
      call_.take_faults(workspace_);
      call_.agree();
    }
    for (const StoreCounts& store : stores) {
      store_counts(workspace_, store);
    }
  }

 private:
  static constexpr i64 outlier_kinds = 3;
  static constexpr i64 outlier_words = 16;  // a cache line, so that the table starts on one

  static histogram::Table table_at(void* words, i64 size) {
    histogram::Table table{words, sizeof(u64)};
    table.prepend(size, 1);
    return table;
  }

  Collective& call_;
  Workspace<Exec>& workspace_;
  DeviceOn<Exec> device_;
  Summand kind_;
  histogram::Table outliers_;  // of rank 0 if there are none
  bool accumulate_;
  u64* words_ = nullptr;
  i64 size_ = 0;
};

/// Leaves the exact sums of all ranks' weights in `tables`. make_job() checks the arguments, and gives the job.
template <class Exec, class MakeJob>
void weigh_across(Collective& call, Workspace<Exec>& workspace, RankTables<Exec>& tables, i64 size,
                  const MakeJob& make_job) {
  call.attempt([&] {
    histogram::WeightedJob job = make_job();
    tables.prepare(job.points, size);
    job.sums = tables.sums();
    histogram::clear_sums(workspace, job.sums);
    histogram::add_weights(workspace, job);
  });
  call.agree();
  tables.sum();
}

}  // namespace tessel::detail::mpi
