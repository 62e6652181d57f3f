// The CPU's weighted histogram. Sums that are only to be rounded get a few words each, at exponents that a sample of
// the weights suggests. If some weight does not fit, they get as many as the range of all weights needs.
#include <atomic>
#include <new>
#include <tessel/detail/histogram/job.hpp>
#include <tessel/detail/histogram/tuning.hpp>

#include "histogram/limb_planes.hpp"

namespace tessel::detail::histogram {
namespace {

WeightRange sampled_range(const WeightedJob& job) {
  WeightRange range;
  constexpr int count = tuning::cpu::sampled_weights;
  for (i64 column = 0; job.points.n > 0 && column < min<i64>(job.columns, count); ++column) {
    double weights[count];
    job.weights.shifted(column * job.column_bytes).read({0, job.points.n / count | 1, job.points.n - 1}, weights);
    std::for_each(weights, weights + count, [&](double weight) { range.widen(weight); });
  }
  return range;
}

class Weighing {
 public:
  Weighing(const CpuTeams& teams, const WeightedJob& job)
      : teams_(teams),
        job_(job),
        sampled_(sampled_range(job)),
        sharing_(teams.teams_for(job.points.n * job.columns, tuning::cpu::least_samples_per_team)) {
    if (job.sums.size / tuning::cpu::max_sums_per_weight <= job.points.n * job.columns / sharing_) {
      planes_ = static_cast<int>(min<i64>(LimbPlanes::most_planes,
                                          tuning::cpu::max_private_sum_bytes / LimbPlanes::plane_bytes(job.sums.size)));
    }
  }

  [[nodiscard]] const WeightRange& sampled() const { return sampled_; }

  /// Returns whether the table's limbs held all weights.
  [[nodiscard]] bool add_to(const SpanTable& table) const {
    constexpr std::size_t header_bytes = (sizeof(LimbPlanes) + 63) / 64 * 64;
    std::atomic<LimbPlanes*> left{nullptr};
    bool held = true;
    teams_.run("tessel::histogram::add_weights", sharing_, header_bytes + planes_ * LimbPlanes::plane_bytes(table.size),
               [&](int team, void* scratch) {
                 LimbPlanes& planes = *new (scratch) LimbPlanes(table, LimbSpan::usual_position(sampled_),
                                                                static_cast<char*>(scratch) + header_bytes, planes_);
                 for_each_batch(job_.points, Share(job_.points.n, team, sharing_),
                                [&](const RowBatch& rows, const i64(&bins)[points_batch]) {
                                  for_each_column(rows, [&](i64 column, const Batch& weights) {
                                    planes.add(job_.columns, column, bins, weights);
                                  });
                                });
                 if (gathers_all(planes, left)) {
                   held = planes.finish();
                 }
               });
    return held;
  }

  [[nodiscard]] WeightRange whole_range() const {
    WeightRange range;
    teams_.run("tessel::histogram::weight_range", sharing_, 0, [&](int team, void* /*scratch*/) {
      const Share share(job_.points.n, team, sharing_);
      WeightRange own;
      for (i64 first = share.begin; first < share.begin + share.size; first += points_batch) {
        for_each_column({first, 1, share.begin + share.size - 1}, [&](i64 /*column*/, const Batch& weights) {
          std::for_each(weights, weights + points_batch, [&](double weight) { own.widen(weight); });
        });
      }
      own.merge_into(range);
    });
    return range;
  }

 private:
  /// A thread absorbs the planes that another has `left`, or else leaves its own, which stay in its scratch until the
  /// launch ends. One of them so gathers all, and none has waited.
  bool gathers_all(LimbPlanes& planes, std::atomic<LimbPlanes*>& left) const {
    while (planes.threads() < sharing_) {
      LimbPlanes* other = left.exchange(nullptr);
      if (other != nullptr) {
        planes.absorb(*other);
      } else if (left.compare_exchange_strong(other, &planes)) {
        return false;
      }
    }
    return true;
  }

  template <class Visit>
  void for_each_column(const RowBatch& rows, const Visit& visit) const {
    alignas(64) Batch spare;
    for (i64 column = 0; column < job_.columns; ++column) {
      const AnyNumbers weights = job_.weights.shifted(column * job_.column_bytes);
      prefetch_ahead(weights, rows, column == 0);
      visit(column, read_batch(weights, rows, spare));
    }
  }

  const CpuTeams& teams_;
  const WeightedJob& job_;
  WeightRange sampled_;
  int sharing_;
  int planes_ = 0;
};

SpanTable empty_table(CpuTeams& teams, i64 size, const LimbSpan& span) {
  const i64 count = size * span.words();
  auto* const words = static_cast<u64*>(teams.workspace(count * sizeof(u64)));
  const int sharing = teams.teams_for(count, tuning::cpu::least_cleared_per_team);
  teams.run("tessel::sums::clear", sharing, 0, [&](int team, void* /*scratch*/) {
    const Share share(count, team, sharing);
    std::fill_n(words + share.begin, share.size, 0);
  });
  return SpanTable::by_pairs(words, size, span);
}

}  // namespace

void cpu_weighted_histogram(CpuTeams& teams, const WeightedJob& job) {
  static_cast<void>(Weighing(teams, job).add_to(job.sums.as_span()));  // whole sums hold any weights
}

void cpu_weighted_histogram(CpuTeams& teams, const WeightedJob& job, const RoundedOutput& output) {
  const i64 size = job.sums.size;
  const Weighing weighing(teams, job);
  SpanTable table = empty_table(teams, size, LimbSpan::guessed(weighing.sampled(), tuning::least_sum_words));
  if (weighing.sampled().bottom() < table.span.base || !weighing.add_to(table)) {
    table = empty_table(teams, size, LimbSpan::holding(weighing.whole_range(), 0));
    static_cast<void>(weighing.add_to(table));
  }
  const int sharing = teams.teams_for(size, tuning::cpu::least_rounded_per_team);
  teams.run("tessel::sums::round", sharing, 0, [&](int team, void* /*scratch*/) {
    const Share share(size, team, sharing);
    for (i64 sum = share.begin; sum < share.begin + share.size; ++sum) {
      output.store(sum, table.at<false>(sum));
    }
  });
}

}  // namespace tessel::detail::histogram
