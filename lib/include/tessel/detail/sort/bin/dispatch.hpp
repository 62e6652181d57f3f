// Finds the order of the rows by cell, and moves them: by a plain gather, or on a GPU through records if most move far.
#pragma once

#include <tessel/detail/permute/gather.hpp>
#include <tessel/detail/permute/records.hpp>
#include <tessel/detail/sort/bin/one_team.hpp>
#include <tessel/detail/sort/bin/run_sort.hpp>
#include <tessel/detail/sort/sampling.hpp>

namespace tessel::detail::sort {

template <class Bits>
struct CountFarSamples {
  CellKeys<Bits> keys;
  u64* count;

  TESSEL_FUNCTION void operator()(i64 sample) const {
    const i64 i = drawn_position(sample, keys.n - 1);
    if (are_far_apart(keys.bin(keys.keys[i]), keys.bin(keys.keys[i + 1]), keys.cells)) {
      add_relaxed(count, u64{1});
    }
  }
};

template <class Exec, class Bits>
class Binning {
 public:
  Binning(Workspace<Exec>& workspace, const CellKeys<Bits>& keys, const AnyIntegers& offsets, bool in_place)
      : workspace_(workspace), keys_(keys), offsets_(offsets), in_place_(in_place) {}

  void run(const permute::Slabs& slabs) const {
    if constexpr (is_gpu<Exec>) {
      const bool is_few =
          keys_.n <= BinInOneTeam<Bits>::Sort::capacity && keys_.cells <= tuning::most_cells_in_one_team;
      is_few ? run_in_one_team(slabs) : run_on_gpu(slabs);
    } else {
      CpuTeamsOn<Exec> teams(workspace_);
      FaultRecord* const faults = workspace_.fault_record();
      const typename Workspace<Exec>::Hold held(workspace_, keys_.n * sizeof(u32));
      workspace_.acquire(max(cpu_bin_bytes(teams, keys_.n, keys_.cells), moving_bytes(slabs)));
      auto* const order = static_cast<u32*>(held.data());
      cpu_order_by_cell(teams, keys_, offsets_, order) ? move(slabs, order, nullptr)
                                                       : report_fault(faults, DataFault::bad_cell);
    }
  }

 private:
  [[nodiscard]] std::size_t moving_bytes(const permute::Slabs& slabs) const {
    return in_place_ ? permute::permute_bytes(slabs, keys_.n) : 0;
  }

  void move(const permute::Slabs& slabs, const u32* order, const int* error_flag) const {
    const permute::RowSources sources{keys_.n, {const_cast<u32*>(order), 1, sizeof(u32), false}, {error_flag}};
    in_place_ ? permute::permute_slabs(workspace_, slabs, sources)
              : void(permute::gather_slabs(workspace_, "tessel::permute::gather", slabs, sources));
  }

  /// Waits. Only a call that must grow the workspace asks, and that waits anyway.
  [[nodiscard]] bool most_seem_far() const {
    u64* const count = &workspace_.result_slots()->words[0];
    for_each_index(workspace_, "tessel::bin::clear", 1, Zero<u64>{{count}});
    for_each_index(workspace_, "tessel::bin::sample", tuning::far_samples, CountFarSamples<Bits>{keys_, count});
    return workspace_.peek_at_results().words[0] > tuning::far_samples / tuning::far_rows_fraction;
  }

  void run_in_one_team(const permute::Slabs& slabs) const {
    FaultRecord* const faults = workspace_.fault_record();
    const typename Workspace<Exec>::Hold held(workspace_, 2 * keys_.n * sizeof(u32));
    workspace_.acquire(moving_bytes(slabs));
    auto* const order = static_cast<u32*>(held.data());
    const auto launch = [&](auto few) {
      launch_gpu(workspace_.exec(), "tessel::bin::one_team", 1,
                 BinInOneTeam<Bits, decltype(few)::value>{keys_, offsets_, order + keys_.n, order,
                                                          workspace_.error_flag(), faults});
    };
    keys_.n <= BinInOneTeam<Bits, true>::Sort::capacity ? launch(std::true_type()) : launch(std::false_type());
    move(slabs, order, workspace_.error_flag());
  }

  void run_on_gpu(const permute::Slabs& slabs) const {
    const Exec& exec = workspace_.exec();
    const GpuRunSort<Exec> sort(exec, keys_.n, keys_.cells);
    const permute::Records records(slabs);
    const bool may_pack =
        keys_.n > 1 && keys_.n * records.row_bytes() > device_of(exec).sms * tuning::cache_bytes_per_sm;
    FaultRecord* const faults = workspace_.fault_record();
    const typename Workspace<Exec>::Hold held(workspace_, sort.kept_bytes());
    std::size_t bytes = max(sort.passing_bytes(), moving_bytes(slabs));
    if (may_pack && workspace_.available() < bytes && most_seem_far()) {
      bytes = max(bytes, records.workspace_bytes(keys_.n));
    }
    void* const block = workspace_.acquire(bytes);

    sort.run(keys_, offsets_, faults, held.data(), block);
    const u32* const order = sort.order_in(held.data());
    const RunPlan* const plan = sort.plan_in(held.data());
    if (may_pack && workspace_.available() >= records.workspace_bytes(keys_.n)) {
      records.gather(exec, block, keys_.n, order, &plan->bad_or_near);
      move(records.narrow(), order, &plan->bad_or_far);
      move(records.others(), order, &plan->bad);
    } else {
      move(slabs, order, &plan->bad);
    }
  }

  Workspace<Exec>& workspace_;
  CellKeys<Bits> keys_;
  AnyIntegers offsets_;
  bool in_place_;
};

}  // namespace tessel::detail::sort
