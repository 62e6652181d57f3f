#include <Kokkos_Sort.hpp>
#include <algorithm>
#include <numeric>
#include <tessel/sort.hpp>

#include "bench/baselines.hpp"
#include "bench/sort_data.hpp"

namespace tessel::bench {

enum class SortKind { keys, pairs, order, comparator, segmented_keys, segmented_pairs };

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

constexpr bool is_segmented(SortKind kind) {
  return kind == SortKind::segmented_keys || kind == SortKind::segmented_pairs;
}

inline std::vector<int> segment_offsets(SortKind kind, const SortCase& work) {
  std::vector<int> offsets{0};
  for (Random random(1, 0); static_cast<std::size_t>(offsets.back()) < work.n;) {
    const double drawn = work.length > 0 ? work.length : std::min(4 / (1 - random.uniform<double>()), 0x1p22);
    const std::size_t length = is_segmented(kind) ? static_cast<std::size_t>(drawn) : work.n;
    offsets.push_back(static_cast<int>(std::min(offsets.back() + length, work.n)));
  }
  return offsets;
}

template <class Exec, class Key, SortKind Kind>
class SortWork {
  static constexpr bool pairs = Kind == SortKind::pairs || Kind == SortKind::order || Kind == SortKind::segmented_pairs;

 public:
  explicit SortWork(const SortCase& work) : case_(work), data_(segment_offsets(Kind, work), pairs, work.pattern) {}

  void prepare(std::uint64_t seed) {
    data_.prepare(seed);
    stable_ = true;
  }

  [[nodiscard]] bool verify() const {
    if constexpr (Kind == SortKind::order) {
      data_.put_keys_in_order_of_values();
    }
    return data_.verify(stable_);
  }

  std::vector<Contender> contenders() {
    std::vector<Contender> all{{"Tessel", [this] { run_tessel(); }}};
    if constexpr (is_gpu<Exec> && has_cub) {
      all.push_back(cub());
    } else if constexpr (!is_gpu<Exec>) {
      add_host_baseline(all);
    }
    if constexpr (Kind == SortKind::keys && std::is_same_v<Key, std::uint32_t>) {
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
    } else if constexpr (Kind == SortKind::order) {
      argsort(context_, data_.keys, data_.values);
    } else if constexpr (Kind == SortKind::segmented_keys) {
      segmented_sort(context_, data_.offsets, data_.keys);
    } else {
      segmented_sort_by_key(context_, data_.offsets, data_.keys, data_.values);
    }
  }

  Contender cub() {
    const RawRows<Key> rows{data_.keys.data(), pairs ? data_.values.data() : nullptr, case_.n};
    if constexpr (Kind == SortKind::comparator) {
      return {"CUB merge sort", cub_merge_sort(rows.keys, rows.n), case_.target};
    } else if constexpr (Kind == SortKind::order) {
      return {"CUB radix sort", cub_argsort(rows), case_.target};
    } else if constexpr (is_segmented(Kind)) {
      const BufferedSort call = cub_segmented_sort(rows, data_.offsets.data(), data_.offsets.size() - 1);
      return {"CUB segmented sort", call.sort, case_.target, {}, call.bring_home};
    } else {
      const BufferedSort call = cub_sort(rows, case_.pattern == Keys::sixteen_bits ? 16 : 8 * sizeof(Key));
      return {"CUB radix sort", call.sort, case_.target, {}, call.bring_home};
    }
  }

  void order_rows() const {
    std::uint32_t* const rows = data_.values.data();
    std::iota(rows, rows + case_.n, 0);
    std::stable_sort(rows, rows + case_.n, [keys = data_.keys.data()](auto a, auto b) { return keys[a] < keys[b]; });
  }

  /// A pair goes as one word. Its value is its first place, so that is stable.
  void sort_each_segment() {
    Kokkos::parallel_for("sort", Range<Exec>(0, data_.offsets.size() - 1), [this](std::int64_t segment) {
      const int begin = data_.offsets(segment);
      const int end = data_.offsets(segment + 1);
      if constexpr (pairs) {
        pack(begin, end);
        std::sort(packed_.begin() + begin, packed_.begin() + end);
        unpack(begin, end);
      } else {
        std::sort(data_.keys.data() + begin, data_.keys.data() + end);
      }
    });
  }

  void pack(std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      packed_[i] = std::uint64_t{data_.keys(i)} << 32 | data_.values(i);
    }
  }

  void unpack(std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      data_.keys(i) = static_cast<Key>(packed_[i] >> 32);
      data_.values(i) = static_cast<std::uint32_t>(packed_[i]);
    }
  }

  void add_host_baseline([[maybe_unused]] std::vector<Contender>& all) {
    if constexpr (Kind == SortKind::keys && has_vqsort) {
      all.push_back({"vqsort, one thread", vqsort(data_.keys.data(), case_.n), case_.target});
    } else if constexpr (Kind == SortKind::comparator && has_gnu_parallel) {
      all.push_back({"parallel stable_sort", gnu_parallel_stable_sort(data_.keys.data(), case_.n), case_.target});
    } else if constexpr (Kind == SortKind::order) {
      all.push_back({"stable_sort of rows", [this] { order_rows(); }, case_.target});
    } else if constexpr (is_segmented(Kind)) {
      packed_.resize(pairs ? case_.n : 0);
      all.push_back({"std::sort of each", [this] { sort_each_segment(); }, case_.target});
    } else if constexpr (Kind == SortKind::pairs && has_ips4o) {
      packed_.resize(case_.n);
      all.push_back({"IPS4o, parallel", ips4o_sort_pairs(packed_.data(), case_.n), case_.target,
                     [this] { stable_ = false, pack(0, case_.n); }, [this] { unpack(0, case_.n); }});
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
    const std::string text =
        (Kind == SortKind::order ? "argsort " : "sort ") + Plan::describe(work.n) + " " + work.what;
    FamilyRows<Exec>{plan, "sort"}.template add<SortWork<Exec, Key, Kind>>(text, work.n, work).core = work.core;
  }
}

template <class Exec>
void add_gpu_sort_rows(Plan& plan) {
  using std::uint32_t;
  using std::uint64_t;
  const std::size_t n = plan.scaled(28);
  add_sort_cases<Exec, uint32_t, SortKind::keys>(plan, {{n, "random u32", 1.7, Keys::random, 0, true},
                                                        {n, "u32, already sorted", 6, Keys::sorted},
                                                        {n, "skewed u32", 0.9, Keys::skewed}});
  add_sort_cases<Exec, uint32_t, SortKind::pairs>(
      plan, {{n, "random u32 with u32 values", 1.3, Keys::random, 0, true},
             {plan.scaled(26), "pairs whose keys use 16 bits", 1.15, Keys::sixteen_bits},
             {n, "skewed pairs", 1.1, Keys::skewed}});
  add_sort_cases<Exec, uint64_t, SortKind::keys>(
      plan,
      {{n, "random u64", 1.6}, {n, "skewed u64", 0.9, Keys::skewed}, {n, "u64 with a cluster", 0.9, Keys::clustered}});
  add_sort_cases<Exec, float, SortKind::keys>(plan, {{n, "floats in [0, 1)", 0}});
  add_sort_cases<Exec, double, SortKind::keys>(plan,
                                               {{n, "doubles in [0, 1)", 1.3}, {n, "normal doubles", 0, Keys::normal}});
  add_sort_cases<Exec, float, SortKind::order>(plan, {{plan.scaled(26), "floats in [0, 1)", 0}});
  add_sort_cases<Exec, uint32_t, SortKind::segmented_keys>(
      plan, {{plan.scaled(26), "u32 in segments of 100", 0, Keys::random, 100}});
  add_sort_cases<Exec, uint64_t, SortKind::comparator>(plan, {{plan.scaled(26), "u64 with a comparator", 1.1}});
  add_sort_cases<Exec, uint32_t, SortKind::segmented_pairs>(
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
  add_sort_cases<Exec, std::uint64_t, SortKind::keys>(plan, {{n, "random u64", 0}});
  add_sort_cases<Exec, double, SortKind::keys>(plan,
                                               {{n, "doubles in [0, 1)", 0}, {n, "normal doubles", 0, Keys::normal}});
  add_sort_cases<Exec, float, SortKind::keys>(plan, {{n, "normal floats", 0, Keys::normal}});
  add_sort_cases<Exec, float, SortKind::order>(plan, {{plan.scaled(22), "floats in [0, 1)", 0}});
  add_sort_cases<Exec, std::uint32_t, SortKind::segmented_keys>(
      plan, {{plan.scaled(22), "u32 in segments of 100", 0, Keys::random, 100}});
  add_sort_cases<Exec, std::uint32_t, SortKind::segmented_pairs>(
      plan, {{plan.scaled(22), "u32 pairs in segments of 32", 0, Keys::random, 32},
             {plan.scaled(22), "u32 pairs in segments of 4/U", 0}});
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
