// The calls of tessel/scatter.hpp.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <tessel/detail/backend/report_fault.hpp>
#include <tessel/detail/core/call.hpp>
#include <tessel/detail/core/views.hpp>
#include <tessel/detail/scatter/access.hpp>
#include <tessel/detail/team/elements.hpp>
#include <tessel/detail/team/for_each.hpp>

namespace tessel::detail::scatter {

inline Scale scale_for(const char* function, double bound) {
  if (magnitude_bits(bound) != 0 && !is_within(bound, least_bound, most_bound)) {
    throw_invalid(function, "the bound is ", bound, ", but must be 0 or from ", least_bound, " to ", most_bound);
  }
  return Scale(bound);
}

/// It has no memory yet.
inline Table table_like(const RowArray& grid, int copies, bool has_pending) {
  int order[max_rank];
  std::iota(order, order + max_rank, 0);
  std::stable_sort(order, order + grid.rank, [&](int a, int b) { return grid.strides[a] < grid.strides[b]; });
  Table table{nullptr, 1, copies, grid.rank};
  for (int step = 0; step < grid.rank; ++step) {
    const int d = order[step];
    table.extents[d] = static_cast<u32>(grid.extents[d]);
    table.strides[d] = static_cast<u32>(table.size);
    if (grid.extents[d] > i64{1} << 31 || (table.size *= grid.extents[d]) > i64{1} << 31) {
      throw_invalid("ScatterSums", "a grid may have up to 2^31 elements");
    }
  }
  table.copy_lines =
      ceil_div(table.size * sizeof(FixedSum) + (has_pending ? sizeof(Pending) : sizeof(FixedSum)), sizeof(Header));
  return table;
}

/// The first step also writes the header.
struct ResetSums {
  Table table;
  Scale scale;
  bool keeps_scale;

  TESSEL_FUNCTION void operator()(i64 i) const {
    if (i == 0) {
      *table.header = keeps_scale ? Header{table.header->scale, table.header->caches, 0} : Header{scale, 1, 0};
    } else {
      table.sums(0)[i - 1] = {0, 0};
    }
  }
};

/// A CPU's thread takes whole copies, most likely its own, and leaves the buffers' entries as they are.
struct ResetCopies {
  ResetSums reset;

  TESSEL_FUNCTION void operator()(i64 copy) const {
    const Table& table = reset.table;
    if (copy == 0) {
      reset(0);
    }
    __builtin_memset(table.sums(static_cast<int>(copy)), 0, table.size * sizeof(FixedSum));
    Pending& pending = *table.pending(static_cast<int>(copy));
    pending.count = 0;
    pending.draw = 0;
    pending.is_spare = false;
  }
};

struct FlushPending {
  Table table;

  TESSEL_FUNCTION void operator()([[maybe_unused]] i64 copy) const {
#if TESSEL_HOST_PASS
    Pending& pending = *table.pending(static_cast<int>(copy));
    add_pending(table, static_cast<int>(copy), pending, pending.count);
    pending.count = 0;
#endif
  }
};

/// If it `drains`, the grid counts as zeros, and the sums become so.
template <class Real, class Places>
struct Contribute {
  Table table;
  Real* grid;
  Places places;
  i64 count;
  bool drains;
  FaultRecord* faults;

  struct Loaded {
    Wide steps;
    Elements::Element place;
    Real before;
  };

  /// With no elements there is one step, which only reports.
  TESSEL_FUNCTION Loaded read(i64 i) const {
    if (count == 0) {
      return {};
    }
    const Elements::Element place = places[i];
    Wide steps = table.sums(0)[place.number].steps();
    for (int copy = 1; copy < table.copies; ++copy) {
      steps = steps + table.sums(copy)[place.number].steps();
    }
    return {steps, place, drains ? 0 : grid[place.offset]};
  }

  TESSEL_FUNCTION void write(i64 /*i*/, const Loaded& loaded) const {
    if (table.header->bad != 0 || Scale::overflows(loaded.steps)) {
      report_fault(faults, DataFault::bad_deposit);
    } else if (count != 0) {
      grid[loaded.place.offset] = rounded_sum(loaded.before, table.header->scale.rounded<Real>(loaded.steps));
      for (int copy = 0; drains && copy < table.copies; ++copy) {
        table.sums(copy)[loaded.place.number] = {0, 0};
      }
    }
  }
};

template <class Space, class On>
decltype(auto) workspace_for(On& on, const char* function, const Table& table) {
  static_assert(Kokkos::SpaceAccessibility<SpaceOf<On>, typename Space::memory_space>::accessible,
                "tessel::ScatterSums: the execution space cannot access the sums");
  if (table.header == nullptr) {
    throw_invalid(function, "it was made with no grid");
  }
  return workspace_of(on);
}

template <class Space, class On>
void reset_table(On& on, const Table& table, const Scale& scale, bool keeps_scale) {
  auto&& workspace = workspace_for<Space>(on, "ScatterSums::reset", table);
  if constexpr (is_gpu<SpaceOf<On>>) {
    if (keeps_scale) {  // all that follows the scale is zeros
      const i64 bytes = (1 + table.copies * table.copy_lines) * sizeof(Header) - offsetof(Header, bad);
      gpu_for_each(workspace.exec(), "tessel::scatter::reset", bytes / sizeof(u32), Zero<u32>{{&table.header->bad}});
      return;
    }
  } else if constexpr (!is_gpu<typename Space::execution_space>) {
    for_each_index(workspace, "tessel::scatter::reset", table.copies, ResetCopies{{table, scale, keeps_scale}},
                   ceil_div(light_cpu_grain, max<i64>(table.size, 1)));
    return;
  }
  for_each_index(workspace, "tessel::scatter::reset",
                 1 + table.copies * table.copy_lines * (sizeof(Header) / sizeof(FixedSum)),
                 ResetSums{table, scale, keeps_scale});
}

template <class Space, int Rank, class On, class Grid>
void contribute_table(On& on, const Table& table, const Grid& grid, bool drains) {
  using Real = ElementOf<Grid>;
  constexpr bool fits = is_output<Grid, Rank> && is_real<Real>;
  static_assert(fits,
                "tessel::ScatterSums: contribute and drain take a writable View of float or double, of the sums' rank");
  static_assert(can_reach<SpaceOf<On>, Grid>, "tessel::ScatterSums: the execution space cannot access the grid");
  if constexpr (fits) {
    const char* const function = drains ? "ScatterSums::drain" : "ScatterSums::contribute";
    auto&& workspace = workspace_for<Space>(on, function, table);
    Elements::Numbering numbering;
    for (int d = 0; d < Rank; ++d) {
      if (length(grid, d) != table.extents[d]) {
        throw_invalid(function, "extent ", d, " is ", length(grid, d), " in the grid but ", table.extents[d],
                      " in the sums");
      }
      numbering.strides[d] = table.strides[d];
    }
    if constexpr (!is_gpu<typename Space::execution_space>) {
      for_each_index(workspace, "tessel::scatter::contribute", table.copies, FlushPending{table});
    }
    with_simplest(Elements(row_array(grid), numbering), [&](const auto& places) {
      const char* const label = "tessel::scatter::contribute";
      const Contribute<Real, std::decay_t<decltype(places)>> step{table,      grid.data(), places,
                                                                  table.size, drains,      workspace.fault_record()};
      if (is_gpu<Space> && table.size <= tuning::most_elements_with_a_thread_each) {
        for_each_index<LoopShape<64, 4, false>>(workspace, label, max<i64>(table.size, 1), step);
      } else {
        for_each_index<LoopShape<256, 4, true>>(workspace, label, max<i64>(table.size, 1), step);
      }
    });
    report_faults_unless_context<On>(workspace);
  }
}

}  // namespace tessel::detail::scatter
