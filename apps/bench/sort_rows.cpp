#include <Kokkos_Sort.hpp>
#include <algorithm>
#include <tessel/sort.hpp>

#include "bench/baselines.hpp"
#include "bench/sort_data.hpp"

namespace tessel::bench {

enum class SortKind { keys, pairs, comparator, segments };

struct SortCase {
  std::size_t n;
  std::string what;
  /// Against CUB, or the first baseline on the host.
  double target;
  Keys pattern = Keys::random;
  /// For segments: their length, or 0 for 4 / U with U uniform, at most 2^22.
  int length = 0;
  bool core = false;
};

struct LessThan {
  KOKKOS_INLINE_FUNCTION bool operator()(std::uint64_t a, std::uint64_t b) const { return a < b; }
};

inline std::vector<int> segment_offsets(SortKind kind, const SortCase& work) {
  std::vector<int> offsets{0};
  for (Random random(1, 0); static_cast<std::size_t>(offsets.back()) < work.n;) {
    const double drawn = work.length > 0 ? work.length : std::min(4 / (1 - random.uniform<double>()), 0x1p22);
    const std::size_t length = kind == SortKind::segments ? static_cast<std::size_t>(drawn) : work.n;
    offsets.push_back(static_cast<int>(std::min(offsets.back() + length, work.n)));
  }
  return offsets;
}

template <class Exec, class Key, SortKind Kind>
class SortWork {
  static constexpr bool pairs = Kind == SortKind::pairs || Kind == SortKind::segments;

 public:
  explicit SortWork(const SortCase& work) : case_(work), data_(segment_offsets(Kind, work), pairs, work.pattern) {}

  void prepare(std::uint64_t seed) {
    data_.prepare(seed);
    stable_ = true;
  }

  [[nodiscard]] bool verify() const { return data_.verify(stable_); }

  std::vector<Contender> contenders() {
    std::vector<Contender> all{{"Tessel", [this] { run_tessel(); }}};
    if constexpr (is_gpu<Exec> && has_cub) {
      all.push_back(cub());
    } else if constexpr (!is_gpu<Exec>) {
      add_host_baseline(all);
    }
    if constexpr (Kind == SortKind::keys && sizeof(Key) == 4) {
      if (case_.core) {
        all.push_back({"Kokkos::sort", [this] { Kokkos::sort(data_.keys); }, is_gpu<Exec> ? 0.0 : 15.0});
      }
    }
#if KOKKOS_VERSION >= 40300
    if constexpr (Kind == SortKind::pairs && !is_gpu<Exec>) {
      all.push_back({"Kokkos's sort_by_key",
                     [this] { Kokkos::Experimental::sort_by_key(Exec(), data_.keys, data_.values); }, 25,
                     [this] { stable_ = false; }});
    }
#endif
    return all;
  }

 private:
  void run_tessel() {
    if constexpr (Kind == SortKind::keys) {
      tessel::sort(context_, data_.keys);
    } else if constexpr (Kind == SortKind::pairs) {
      tessel::sort_by_key(context_, data_.keys, data_.values);
    } else if constexpr (Kind == SortKind::comparator) {
      tessel::sort(context_, data_.keys, LessThan());
    } else {
      segmented_sort_by_key(context_, data_.offsets, data_.keys, data_.values);
    }
  }

  Contender cub() {
    const RawRows<Key> rows{data_.keys.data(), pairs ? data_.values.data() : nullptr, case_.n};
    if constexpr (Kind == SortKind::comparator) {
      return {"CUB merge sort", cub_merge_sort(rows.keys, rows.n), case_.target};
    } else if constexpr (Kind == SortKind::segments) {
      const BufferedSort call = cub_segmented_sort(rows, data_.offsets.data(), data_.offsets.size() - 1);
      return {"CUB segmented sort", call.sort, case_.target, {}, call.bring_home};
    } else {
      const BufferedSort call = cub_sort(rows);
      return {"CUB radix sort", call.sort, case_.target, {}, call.bring_home};
    }
  }

  void add_host_baseline([[maybe_unused]] std::vector<Contender>& all) {
    if constexpr (Kind == SortKind::keys && has_vqsort) {
      all.push_back({"vqsort, one thread", vqsort(data_.keys.data(), case_.n), case_.target});
    } else if constexpr (Kind == SortKind::comparator && has_gnu_parallel) {
      all.push_back({"parallel stable_sort", gnu_parallel_stable_sort(data_.keys.data(), case_.n), case_.target});
    } else if constexpr (Kind == SortKind::pairs && has_ips4o) {
      packed_.resize(case_.n);
      const auto pack = [this] {
        stable_ = false;
        for (std::size_t i = 0; i < case_.n; ++i) {
          packed_[i] = std::uint64_t{data_.keys(i)} << 32 | data_.values(i);
        }
      };
      const auto unpack = [this] {
        for (std::size_t i = 0; i < case_.n; ++i) {
          data_.keys(i) = static_cast<Key>(packed_[i] >> 32);
          data_.values(i) = static_cast<std::uint32_t>(packed_[i]);
        }
      };
      all.push_back({"IPS4o, parallel", ips4o_sort_pairs(packed_.data(), case_.n), case_.target, pack, unpack});
    }
  }

  SortCase case_;
  Context<Exec> context_;
  SortData<Exec, Key> data_;
  std::vector<std::uint64_t> packed_;
  bool stable_ = true;  // whether the contender that ran last must be
};

namespace {

template <class Exec, class Key, SortKind Kind>
void add_sort_cases(Plan& plan, const std::vector<SortCase>& cases) {
  for (const SortCase& work : cases) {
    plan.rows.push_back({"sort", work.core, Exec::name(), "sort " + Plan::describe(work.n) + " " + work.what,
                         [work] { return contest_of<SortWork<Exec, Key, Kind>>(work); }});
  }
}

template <class Exec>
void add_gpu_sort_rows(Plan& plan) {
  using std::uint32_t;
  using std::uint64_t;
  const std::size_t n = plan.scaled(28);
  const auto few = static_cast<std::size_t>(std::max(2.0, 18000 * plan.scale));
  add_sort_cases<Exec, uint32_t, SortKind::keys>(plan, {{n, "random u32", 1.3, Keys::random, 0, true},
                                                        {few, "random u32", 1.0},
                                                        {plan.scaled(22), "random u32", 1.0},
                                                        {n, "u32, already sorted", 6, Keys::sorted},
                                                        {n, "skewed u32", 0.9, Keys::skewed}});
  add_sort_cases<Exec, uint32_t, SortKind::pairs>(plan, {{n, "random u32 with u32 values", 1.1, Keys::random, 0, true},
                                                         {n, "pairs whose keys use 16 bits", 1.5, Keys::sixteen_bits},
                                                         {n, "skewed pairs", 0.9, Keys::skewed}});
  add_sort_cases<Exec, uint64_t, SortKind::keys>(
      plan,
      {{n, "random u64", 1.6}, {n, "skewed u64", 0.9, Keys::skewed}, {n, "u64 with a cluster", 0.9, Keys::clustered}});
  add_sort_cases<Exec, double, SortKind::keys>(plan, {{n, "doubles in [0, 1)", 1.3}});
  add_sort_cases<Exec, uint64_t, SortKind::comparator>(plan, {{plan.scaled(26), "u64 with a comparator", 1.1}});
  add_sort_cases<Exec, uint32_t, SortKind::segments>(
      plan, {{plan.scaled(26), "u32 pairs in segments of 32", 1.5, Keys::random, 32},
             {plan.scaled(26), "u32 pairs in segments of 1,000", 2.5, Keys::random, 1000},
             {plan.scaled(26), "u32 pairs in segments of 4/U", 5}});
}

template <class Exec>
void add_host_sort_rows(Plan& plan) {
  const std::size_t n = plan.scaled(24);
  add_sort_cases<Exec, std::uint32_t, SortKind::keys>(plan, {{n, "random u32", 1.5, Keys::random, 0, true}});
  add_sort_cases<Exec, std::uint32_t, SortKind::pairs>(plan, {{n, "random u32 with u32 values", 1.5}});
  add_sort_cases<Exec, std::uint64_t, SortKind::comparator>(plan, {{n, "u64 with a comparator", 1.5}});
}

}  // namespace

void add_sort_rows(Plan& plan) {
  for_each_timed_space([&](auto exec) {
    using Exec = decltype(exec);
    if constexpr (is_gpu<Exec>) {
      add_gpu_sort_rows<Exec>(plan);
    } else {
      add_host_sort_rows<Exec>(plan);
    }
  });
}

}  // namespace tessel::bench
