// Device and Sorter on a Kokkos execution space.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstring>
#include <optional>
#include <tessel/detail/mpi/device.hpp>
#include <tessel/detail/mpi/tuning.hpp>
#include <tessel/detail/sort/dispatch.hpp>

namespace tessel::detail::mpi {

template <class Exec>
class DeviceOn final : public Device {
 public:
  explicit DeviceOn(Workspace<Exec>& workspace) : workspace_(workspace) {}

  [[nodiscard]] bool is_gpu() const override { return detail::is_gpu<Exec>; }

  void hold(std::size_t bytes) override { hold_.emplace(workspace_, bytes); }
  char* held() override {
    workspace_.acquire(0);
    return static_cast<char*>(hold_->data());
  }

  void copy(void* to, const void* from, i64 bytes) override { transfer<Memory, Memory>(to, from, bytes); }
  void upload(void* to, const void* from_host, i64 bytes) override {
    transfer<Memory, Kokkos::HostSpace>(to, from_host, bytes);
    fence();
  }
  void download(void* to_host, const void* from, i64 bytes) override {
    transfer<Kokkos::HostSpace, Memory>(to_host, from, bytes);
    fence();
  }
  void fence() override { workspace_.exec().fence(); }

  void run(const permute::Slabs& slabs, const permute::RowSources& sources) override {
    permute::gather_slabs(workspace_, "tessel::mpi::pack", slabs, sources);
  }
  void run(const FindRank& step, i64 n) override { for_each_index(workspace_, "tessel::mpi::route", n, step); }
  void run(const MoveIntegers& step, i64 n) override { for_each_index(workspace_, "tessel::mpi::number", n, step); }

 private:
  using Memory = typename Exec::memory_space;

  template <class To, class From>
  void transfer(void* to, const void* from, i64 bytes) {
    auto* const target = static_cast<char*>(to);
    const auto* const source = static_cast<const char*>(from);
    if (bytes == 0) {
      return;
    }
    if constexpr (!Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible) {
      Kokkos::deep_copy(workspace_.exec(), Kokkos::View<char*, To>(target, bytes),
                        Kokkos::View<const char*, From>(source, bytes));
    } else if constexpr (detail::is_gpu<Exec>) {
      fence();
      std::memcpy(target, source, bytes);
    } else {
      // Kokkos would copy host memory on its default host space, not on the caller's instance.
      const CpuTeamsOn<Exec> teams(workspace_);
      const int sharing = teams.teams_for(bytes, tuning::least_copied_bytes_per_team);
      teams.run("tessel::mpi::pack", sharing, 0, [&](int team, void* /*scratch*/) {
        const Share share(bytes, team, sharing);
        std::memcpy(target + share.begin, source + share.begin, share.size);
      });
    }
  }

  Workspace<Exec>& workspace_;
  std::optional<typename Workspace<Exec>::Hold> hold_;
};

template <class Exec, class Order, bool WithValues>
class SorterOn final : public Sorter {
 public:
  SorterOn(Workspace<Exec>& workspace, const Order& order) : workspace_(workspace), order_(order) {}

  [[nodiscard]] bool has_values() const override { return WithValues; }

  void sort(void* keys, void* values, [[maybe_unused]] int value_bytes, i64 n) override {
    if constexpr (WithValues) {
      value_bytes == 4 ? sort_with<u32>(keys, values, n) : sort_with<u64>(keys, values, n);
    } else {
      sort_with<sort::NoValue>(keys, values, n);
    }
  }

  void answer(const void* sorted_keys, const Probe* probes, i64* answers, i64 count) override {
    for_each_index(workspace_, "tessel::mpi::search", count,
                   AnswerProbe<Order>{order_, static_cast<const Key*>(sorted_keys), probes, answers});
  }

 private:
  using Key = typename Order::Key;

  template <class Value>
  void sort_with(void* keys, void* values, i64 n) {
    if (n > 1) {
      const sort::Rows<Key, Value> rows{{static_cast<Key*>(keys)}, {static_cast<Value*>(values)}};
      sort::run_sort<false>(workspace_, sort::SortJob<Order, Value>{order_, n, rows, false, keys == nullptr});
    }
  }

  Workspace<Exec>& workspace_;
  Order order_;
};

/// Sorts rows by the ranks that they go to.
template <class Exec>
using RankSorter = SorterOn<Exec, sort::IntegerOrder<u32>, true>;

}  // namespace tessel::detail::mpi
