// Reductions of segments: by offsets, by keys, and by the teams of a user's kernel.
#include <tessel/reduce.hpp>

#include "bench/baselines.hpp"
#include "bench/spaces.hpp"

namespace tessel::bench {

enum class Lengths { equal, uniform, heavy_tailed };
enum class Reduced { by_offsets, by_key, in_teams, scanned_in_teams };

/// Uniform lengths are from 0 to twice `mean`. Heavy-tailed ones are `mean` / U for uniform U, up to n / 64.
inline std::vector<int> draw_offsets(std::size_t n, int mean, Lengths lengths) {
  std::vector<int> offsets{0};
  for (Random random(1, 0); static_cast<std::size_t>(offsets.back()) < n;) {
    const double u = lengths == Lengths::equal ? 1 : 1 - random.uniform<double>();
    const double length = lengths == Lengths::uniform ? u * (2 * mean + 1) : std::min(mean / u, mean + n / 64.0);
    offsets.push_back(static_cast<int>(std::min<double>(offsets.back() + length, n)));
  }
  return offsets;
}

/// Values are small whole numbers, so every order gives the same sums.
template <class Exec>
class SegmentWork {
  using Member = typename Kokkos::TeamPolicy<Exec>::member_type;

 public:
  SegmentWork(std::size_t n, int mean, Lengths lengths, Reduced how, double target)
      : offsets_(app::upload<Exec>(draw_offsets(n, mean, lengths))),
        segments_(offsets_.size() - 1),
        values_("values", n),
        sums_("sums", segments_),
        prefixes_("prefixes", how == Reduced::scanned_in_teams ? n : 0),
        keys_("keys", how == Reduced::by_key ? n : 0),
        unique_keys_("unique_keys", segments_),
        count_("count"),
        mean_(mean),
        how_(how),
        target_(target) {}

  void prepare(std::uint64_t seed) const {
    const auto values = values_;
    const auto keys = keys_;
    const int mean = mean_;
    Kokkos::parallel_for(
        "values", Range<Exec>(0, values.size()), KOKKOS_LAMBDA(std::int64_t i) {
          values(i) = static_cast<double>(random_word(seed, i) % 1000);
          if (keys.size() > 0) {
            keys(i) = static_cast<int>(i / mean);
          }
        });
    Kokkos::deep_copy(sums_, -1);
    Kokkos::deep_copy(prefixes_, -1);
  }

  struct SumOfSegment {
    app::Vector<int, Exec> offsets;
    app::Vector<double, Exec> values;

    KOKKOS_INLINE_FUNCTION double operator()(std::int64_t s) const {
      double sum = 0;
      for (int i = offsets(s), end = offsets(s + 1); i < end; ++i) {
        sum += values(i);
      }
      return sum;
    }
  };

  [[nodiscard]] bool verify() const {
    const SumOfSegment sum_of{offsets_, values_};
    const auto sums = sums_;
    const auto prefixes = prefixes_;
    if (how_ == Reduced::scanned_in_teams) {
      const int mean = mean_;
      return holds_for_all<Exec>(
          prefixes.size(), KOKKOS_LAMBDA(std::int64_t i) {
            return prefixes(i) == sum_of.values(i) + (i % mean > 0 ? prefixes(i - 1) : 0);
          });
    }
    return holds_for_all<Exec>(
        segments_, KOKKOS_LAMBDA(std::int64_t s) { return sums(s) == sum_of(s); });
  }

  void sum_by_threads() const {
    const SumOfSegment sum_of{offsets_, values_};
    const auto sums = sums_;
    Kokkos::parallel_for(
        "a thread each", Range<Exec>(0, segments_), KOKKOS_LAMBDA(std::int64_t s) { sums(s) = sum_of(s); });
  }

  /// Each row that starts a run adds it up, and a scan gives its place.
  void sum_runs_by_scan() const {
    const auto keys = keys_;
    const auto values = values_;
    const auto unique_keys = unique_keys_;
    const auto sums = sums_;
    const auto n = static_cast<std::int64_t>(keys.size());
    Kokkos::parallel_scan(
        "runs", Range<Exec>(0, n), KOKKOS_LAMBDA(std::int64_t i, int& place, bool is_final) {
          if (i > 0 && keys(i) == keys(i - 1)) {
            return;
          }
          if (is_final) {
            double sum = 0;
            for (std::int64_t j = i; j < n && keys(j) == keys(i); ++j) {
              sum += values(j);
            }
            unique_keys(place) = keys(i);
            sums(place) = sum;
          }
          ++place;
        });
  }

  template <bool Ours, bool Scans>
  struct InTeams {
    app::Vector<int, Exec> offsets;
    app::Vector<double, Exec> values;
    app::Vector<double, Exec> results;

    KOKKOS_INLINE_FUNCTION void operator()(const Member& member) const {
      const int begin = offsets(member.league_rank());
      const int n = offsets(member.league_rank() + 1) - begin;
      const auto term = [&](std::int64_t i) { return values(begin + i); };
      if constexpr (Ours && Scans) {
        using Part = Kokkos::View<double*, typename Exec::memory_space, Kokkos::MemoryUnmanaged>;
        team::inclusive_scan(member, n, term, Part(&results(begin), n));
      } else if constexpr (Scans) {
        Kokkos::parallel_scan(Kokkos::TeamThreadRange(member, n), [&](int i, double& sum, bool is_final) {
          sum += term(i);
          if (is_final) {
            results(begin + i) = sum;
          }
        });
      } else {
        double sum = 0;
        if constexpr (Ours) {
          sum = team::sum(member, n, term);
        } else {
          Kokkos::parallel_reduce(
              Kokkos::TeamThreadRange(member, n), [&](int i, double& partial) { partial += term(i); }, sum);
        }
        Kokkos::single(Kokkos::PerTeam(member), [&] { results(member.league_rank()) = sum; });
      }
    }
  };

  template <bool Ours, bool Scans>
  std::function<void()> in_teams() const {
    return [this] {
      Kokkos::parallel_for("teams", Kokkos::TeamPolicy<Exec>(static_cast<int>(segments_), is_gpu<Exec> ? 128 : 1),
                           InTeams<Ours, Scans>{offsets_, values_, Scans ? prefixes_ : sums_});
    };
  }

  std::vector<Contender> contenders() {
    if (how_ == Reduced::in_teams) {
      return {{"Tessel", in_teams<true, false>()}, {"nested reduce", in_teams<false, false>(), target_}};
    }
    if (how_ == Reduced::scanned_in_teams) {
      return {{"Tessel", in_teams<true, true>()}, {"nested scan", in_teams<false, true>(), target_}};
    }
    if (how_ == Reduced::by_key) {
      const Contender ours{"Tessel", [this] { reduce_by_key(context_, keys_, values_, unique_keys_, sums_, count_); }};
      if constexpr (has_cub && is_gpu<Exec>) {
        return {ours,
                {"CUB ReduceByKey",
                 cub_reduce_by_key(keys_.data(), values_.data(), keys_.size(), unique_keys_.data(), sums_.data(),
                                   count_.data()),
                 target_}};
      } else {
        return {ours, {"parallel_scan", [this] { sum_runs_by_scan(); }, target_}};
      }
    }
    std::vector<Contender> all{{"Tessel", [this] { segmented_reduce(context_, offsets_, values_, sums_); }},
                               {"a thread each", [this] { sum_by_threads(); }, target_}};
    if constexpr (has_cub && is_gpu<Exec>) {
      all.push_back(
          {"CUB segmented", cub_segmented_sum(values_.data(), offsets_.data(), segments_, sums_.data()), target_});
    }
    return all;
  }

 private:
  Context<Exec> context_;
  app::Vector<int, Exec> offsets_;
  std::size_t segments_;
  app::Vector<double, Exec> values_;
  app::Vector<double, Exec> sums_;
  app::Vector<double, Exec> prefixes_;
  app::Vector<int, Exec> keys_;
  app::Vector<int, Exec> unique_keys_;
  Kokkos::View<int, typename Exec::memory_space> count_;
  int mean_;
  Reduced how_;
  double target_;
};

void add_segment_rows(Plan& plan) {
  for_each_timed_space([&](auto exec) {
    using Exec = decltype(exec);
    const FamilyRows<Exec> rows{plan, "sum"};
    const auto add = [&](const std::string& call, int log2_n, const std::string& shape, int mean, Lengths lengths,
                         Reduced how, double gpu_target) {
      const std::size_t n = plan.scaled(is_gpu<Exec> ? log2_n : 22);
      rows.template add<SegmentWork<Exec>>(call + " of " + Plan::describe(n) + " doubles in " + shape, n, n, mean,
                                           lengths, how, is_gpu<Exec> ? gpu_target : 0.9);
    };
    add("Sums", 28, "segments of 16", 16, Lengths::equal, Reduced::by_offsets, 1.1);
    add("Sums", 28, "segments of 1,000", 1000, Lengths::equal, Reduced::by_offsets, 1.0);
    add("Sums", 26, "segments of 0 to 8", 4, Lengths::uniform, Reduced::by_offsets, 0.9);
    add("Sums", 26, "segments of 0 to 200", 100, Lengths::uniform, Reduced::by_offsets, 0.9);
    add("Sums", 26, "segments of 4/U", 4, Lengths::heavy_tailed, Reduced::by_offsets, 0.9);
    add("reduce_by_key", 28, "runs of 16", 16, Lengths::equal, Reduced::by_key, 0.9);
    add("team::sum", 26, "teams of 1,000", 1000, Lengths::equal, Reduced::in_teams, 0.9);
    add("team::sum", 26, "teams of 100", 100, Lengths::equal, Reduced::in_teams, 0.9);
    add("team::inclusive_scan", 26, "teams of 1,000", 1000, Lengths::equal, Reduced::scanned_in_teams, 0.9);
  });
}

}  // namespace tessel::bench
