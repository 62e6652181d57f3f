// Device and Sorter on a Kokkos execution space.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstring>
#include <optional>
#include <tessel/detail/mpi/device.hpp>
#include <tessel/detail/mpi/tuning.hpp>
#include <tessel/detail/permute/gather.hpp>
#include <tessel/detail/scan/compact_cpu.hpp>
#include <tessel/detail/scan/compact_gpu.hpp>
#include <tessel/detail/scatter/calls.hpp>
#include <tessel/detail/sort/dispatch.hpp>
#include <vector>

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
  void run(const FetchKeys& step, i64 n) override { for_each_index(workspace_, "tessel::mpi::route", n, step); }
  void run(const AddSums& step, i64 n) override { for_each_index(workspace_, "tessel::mpi::add", n, step); }

  void run(const TakeSums& step, i64 n) override {
    const scatter::Table& table = step.places.table;
    if constexpr (!detail::is_gpu<Exec>) {
      for_each_index(workspace_, "tessel::mpi::pack", table.copies, scatter::FlushPending{table});
    }
    for_each_index(workspace_, "tessel::mpi::pack", n, step);
  }

  void run(const Moves& moves, i64 rows) override {
    const char* const label = "tessel::mpi::move";
    if constexpr (detail::is_gpu<Exec>) {
      for (std::size_t next = 0; next < moves.size();) {
        MoveOnGpu kernel{{}, 0, rows};
        i64 widest = 0;
        for (; next < moves.size() && kernel.count < MoveOnGpu::capacity; ++next) {
          kernel.moves[kernel.count++] = moves[next];
          widest = max(widest, moves[next].slab.cols);
        }
        launch_gpu(workspace_.exec(), label, kernel.count * striding_teams<MoveOnGpu>(workspace_.exec(), rows * widest),
                   kernel);
      }
    } else if (rows > 0) {
      cpu_move(CpuTeamsOn<Exec>(workspace_), label, moves, rows);
    }
  }

  std::vector<i64> count_leavers(const Destinations& destinations, i64 n) override {
    std::vector<i64> counts(destinations.keys());
    if constexpr (detail::is_gpu<Exec>) {
      const Exec& exec = workspace_.exec();
      auto* const table = static_cast<u64*>(workspace_.acquire(counts.size() * sizeof(u64)));
      gpu_for_each(exec, "tessel::mpi::count", destinations.keys(), Zero<u64>{{table}});
      launch_gpu(exec, "tessel::mpi::count", striding_teams<CountLeavers>(exec, n),
                 CountLeavers{destinations, n, table});
      download(counts.data(), table, counts.size() * sizeof(u64));
    } else {
      cpu_count_leavers(CpuTeamsOn<Exec>(workspace_), destinations, n, reinterpret_cast<u64*>(counts.data()));
    }
    return counts;
  }

  i64 list(const KeyTest& test, i64 n, const AnyIntegers& rows, i64 room) override {
    const Tally tally{room, {workspace_.returned_words()}, nullptr};
    if constexpr (detail::is_gpu<Exec>) {
      scan::GpuSelection<Exec>(workspace_, n, tally).copy(test, rows, {});
    } else {
      scan::cpu_copy_selected(CpuTeamsOn<Exec>(workspace_), n, test, tally, rows, {});
    }
    u64 listed = 0;
    workspace_.wait_for_returned(&listed, 1);
    return static_cast<i64>(listed);
  }

  /// A CPU's list takes scratch, which a list of nothing allocates.
  void reserve_list([[maybe_unused]] i64 n) override {
    if constexpr (detail::is_gpu<Exec>) {
      workspace_.acquire(scan::GpuSelection<Exec>::index_bytes(n));
      workspace_.returned_words();
    } else {
      list({}, 0, {}, 0);
    }
  }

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
