#include <Kokkos_Sort.hpp>
#include <tessel/sort.hpp>

#include "bench/rivals.hpp"
#include "bench/spaces.hpp"

namespace tessel::bench {

/// Random 32-bit keys, with their first positions as values if `pairs`.
template <class Exec>
class SortWork {
  using Words = app::Vector<std::uint32_t, Exec>;

 public:
  SortWork(std::size_t n, bool pairs) : keys_("keys", n), values_("values", pairs ? n : 0) {}

  void prepare(std::uint64_t seed) {
    const Words keys = keys_;
    const Words values = values_;
    Kokkos::parallel_for(
        "fill", Range<Exec>(0, keys.size()), KOKKOS_LAMBDA(std::int64_t i) {
          keys(i) = static_cast<std::uint32_t>(random_word(seed, i));
          if (values.size() > 0) {
            values(i) = static_cast<std::uint32_t>(i);
          }
        });
    checksum_ = checksum();
  }

  /// The rows are the same as before, and in stable order.
  [[nodiscard]] bool verify() const {
    const Words keys = keys_;
    const Words values = values_;
    std::int64_t inversions = 0;
    Kokkos::parallel_reduce(
        "inversions", Range<Exec>(1, keys.size()),
        KOKKOS_LAMBDA(std::int64_t i, std::int64_t & count) {
          count += keys(i) < keys(i - 1) || (keys(i) == keys(i - 1) && values.size() > 0 && values(i) < values(i - 1))
                       ? 1
                       : 0;
        },
        inversions);
    return inversions == 0 && checksum() == checksum_;
  }

  /// Does not depend on the rows' order.
  [[nodiscard]] std::uint64_t checksum() const {
    const Words keys = keys_;
    const Words values = values_;
    std::uint64_t total = 0;
    Kokkos::parallel_reduce(
        "checksum", Range<Exec>(0, keys.size()),
        KOKKOS_LAMBDA(std::int64_t i, std::uint64_t & sum) {
          sum += random_word(keys(i), values.size() > 0 ? values(i) : 0);
        },
        total);
    return total;
  }

  std::vector<Contender> contenders() {
    const bool pairs = values_.size() > 0;
    std::vector<Contender> all{
        {"Tessel", [this, pairs] { pairs ? sort_by_key(context_, keys_, values_) : tessel::sort(context_, keys_); }}};
    if constexpr (is_gpu<Exec> && has_cub) {
      all.push_back({"CUB radix sort", cub_sort(keys_.data(), pairs ? values_.data() : nullptr, keys_.size()),
                     pairs ? 1.1 : 1.3});
    }
    if constexpr (!is_gpu<Exec> && has_vqsort) {
      if (!pairs) {
        all.push_back({"vqsort, one thread", vqsort(keys_.data(), keys_.size()), 1.5});
      }
    }
    if (!pairs) {
      all.push_back({"Kokkos::sort", [this] { Kokkos::sort(keys_); }, is_gpu<Exec> ? 0.0 : 15.0});
    }
    return all;
  }

 private:
  Context<Exec> context_;
  Kokkos::View<std::uint32_t*, Exec> keys_;
  Kokkos::View<std::uint32_t*, Exec> values_;
  std::uint64_t checksum_ = 0;
};

void add_sort_rows(Plan& plan) {
  for_each_timed_space([&](auto exec) {
    using Exec = decltype(exec);
    const std::size_t n = plan.scaled(is_gpu<Exec> ? 28 : 24);
    const std::string work = "sort " + Plan::describe(n) + " random u32";
    plan.rows.push_back({"sort", true, Exec::name(), work, [n] { return contest_of<SortWork<Exec>>(n, false); }});
    plan.rows.push_back({"sort", is_gpu<Exec>, Exec::name(), work + " with u32 values",
                         [n] { return contest_of<SortWork<Exec>>(n, true); }});
  });
}

}  // namespace tessel::bench
