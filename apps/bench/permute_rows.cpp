// What follows a sort: a permutation in place, and the offsets of cells.
#include <tessel/permute.hpp>
#include <tessel/shuffle.hpp>

#include "bench/spaces.hpp"

namespace tessel::bench {

/// Rows of three doubles, in the space's own layout and in a random order.
template <class Exec>
class PermuteWork {
  using Rows = Kokkos::View<double* [3], Exec>;

 public:
  explicit PermuteWork(std::size_t n) : order_("order", n), rows_("rows", n), spare_("spare", n) {}

  void prepare(std::uint64_t seed) const {
    random_permutation(context_, order_, {seed});
    const Rows rows = rows_;
    Kokkos::parallel_for(
        "rows", Range<Exec>(0, order_.size()), KOKKOS_LAMBDA(std::int64_t i) {
          for (int k = 0; k < 3; ++k) {
            rows(i, k) = static_cast<double>(4 * i + k);
          }
        });
  }

  [[nodiscard]] bool verify() const {
    const Rows rows = rows_;
    const auto order = order_;
    return holds_for_all<Exec>(
        order.size(),
        KOKKOS_LAMBDA(std::int64_t i) { return rows(i, i % 3) == 4.0 * order(i) + static_cast<double>(i % 3); });
  }

  void gather_and_copy() const {
    const Rows rows = rows_;
    const Rows spare = spare_;
    const auto order = order_;
    Kokkos::parallel_for(
        "gather", Range<Exec>(0, order.size()), KOKKOS_LAMBDA(std::int64_t i) {
          for (int k = 0; k < 3; ++k) {
            spare(i, k) = rows(order(i), k);
          }
        });
    Kokkos::deep_copy(Exec(), rows, spare);
  }

  std::vector<Contender> contenders() {
    return {{"Tessel", [this] { permute(context_, order_, rows_); }},
            {"a gather and a copy", [this] { gather_and_copy(); }}};
  }

 private:
  Context<Exec> context_;
  app::Vector<int, Exec> order_;
  Rows rows_;
  Rows spare_;
};

template <class Exec>
class OffsetsWork {
  static constexpr int per_cell = 32;

 public:
  explicit OffsetsWork(std::size_t n) : keys_("keys", n), offsets_("offsets", n / per_cell + 2) {}

  void prepare(std::uint64_t /*seed*/) const {
    const auto keys = keys_;
    Kokkos::parallel_for(
        "keys", Range<Exec>(0, keys.size()),
        KOKKOS_LAMBDA(std::int64_t i) { keys(i) = static_cast<int>(i / per_cell); });
    Kokkos::deep_copy(offsets_, -1);
  }

  [[nodiscard]] bool verify() const {
    const auto offsets = offsets_;
    const auto n = static_cast<std::int64_t>(keys_.size());
    return holds_for_all<Exec>(
        offsets.size(), KOKKOS_LAMBDA(std::int64_t k) { return offsets(k) == (k * per_cell < n ? k * per_cell : n); });
  }

  void mark_boundaries() const {
    const auto keys = keys_;
    const auto offsets = offsets_;
    const auto n = static_cast<int>(keys.size());
    Kokkos::parallel_for(
        "boundaries", Kokkos::RangePolicy<Exec>(0, n + 1), KOKKOS_LAMBDA(int i) {
          const int last = i < n ? keys(i) : offsets.extent_int(0) - 1;
          for (int cell = i > 0 ? keys(i - 1) + 1 : 0; cell <= last; ++cell) {
            offsets(cell) = i;
          }
        });
  }

  std::vector<Contender> contenders() {
    return {{"Tessel", [this] { bin_offsets(context_, keys_, offsets_); }},
            {"a plain kernel", [this] { mark_boundaries(); }}};
  }

 private:
  Context<Exec> context_;
  app::Vector<int, Exec> keys_;
  app::Vector<int, Exec> offsets_;
};

void add_permute_rows(Plan& plan) {
  for_each_timed_space([&](auto exec) {
    using Exec = decltype(exec);
    const FamilyRows<Exec> rows{plan, "particle"};
    const std::size_t n = plan.scaled(is_gpu<Exec> ? 26 : 22);
    rows.template add<PermuteWork<Exec>>("permute of " + Plan::describe(n) + " rows of 3, at random", n, n);
    rows.template add<OffsetsWork<Exec>>("bin_offsets of " + Plan::describe(n) + " keys, 32 a cell", n, n);
  });
}

}  // namespace tessel::bench
