// Deposition on a grid from many threads at once, with bits that do not depend on their order.
#pragma once

#include <Kokkos_Core.hpp>
#include <string>
#include <tessel/context.hpp>
#include <tessel/detail/scatter/deposit_loop.hpp>

namespace tessel {

/// Takes the place of a Kokkos ScatterView, or of atomic_add, in kernels on the execution space `Space`. Each weight is
/// rounded to a step of at most 2^-64 of a bound that you give, and added as an integer. An element takes 16 bytes, on
/// a CPU for each thread, and holds 2^32 weights of the largest magnitude.
///
/// Like a View, a copy refers to the same sums, and a kernel captures it by value.
template <int Rank, class Space = Kokkos::DefaultExecutionSpace>
class ScatterSums {
  static_assert(Rank >= 1 && Rank <= detail::scatter::max_rank, "tessel::ScatterSums takes a grid of rank 1 to 4");

 public:
  using execution_space = typename Space::execution_space;
  using memory_space = typename Space::memory_space;
  /// What parallel_deposit passes to its body. It is used as the result of `access()` is, and cannot be copied.
  using Accumulator = detail::scatter::LoopAccess<Rank, execution_space>;

  ScatterSums() = default;

  /// Sums of zero, with the extents of the View `grid`. No weight may exceed `bound` in magnitude. Throws
  /// std::invalid_argument unless that is 0 or from 1e-280 to 1e280, or if the grid has over 2^31 elements.
  template <class On, class Grid>
  ScatterSums(On&& on, const Grid& grid, double bound)
      : table_(detail::scatter::table_like(detail::row_array(grid), copies_.size(), !detail::is_gpu<execution_space>)) {
    static_assert(detail::is_input<Grid, Rank>, "tessel::ScatterSums: the grid must be a View of the sums' rank");
    memory_ = Memory(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("tessel::scatter_sums")),
                     1 + table_.copies * table_.copy_lines);
    table_.header = memory_.data();
    reset(on, bound);
  }

  /// Within a kernel: gives `grid_of`, for which `grid_of(i, j, k) += weight` and `-=` add to a sum. A weight beyond
  /// the bound or not finite, and an index outside the grid, are bad data.
  TESSEL_FUNCTION detail::scatter::KernelAccess<Rank, execution_space> access() const {
    return detail::scatter::KernelAccess<Rank, execution_space>(table_, copies_);
  }

  /// Rounds each sum once to the type of `grid`, float or double, and adds it there. The sums stay as they are. Throws
  /// std::invalid_argument if the extents differ. It reports bad data since the last reset, and then adds nothing; and
  /// a sum that has overflowed.
  template <class On, class Grid>
  void contribute(On&& on, const Grid& grid) const {
    const detail::ProfilingRegion region("tessel::ScatterSums::contribute");
    detail::scatter::contribute_table<Space, Rank>(on, table_, grid, false);
  }

  /// Sets `grid` to the rounded sums, and the sums to zero: one pass in place of clearing the grid, `contribute` and
  /// `reset`. It throws and reports as `contribute` does. After bad data it changes nothing, until a reset.
  template <class On, class Grid>
  void drain(On&& on, const Grid& grid) const {
    const detail::ProfilingRegion region("tessel::ScatterSums::drain");
    detail::scatter::contribute_table<Space, Rank>(on, table_, grid, true);
  }

  /// Sets all sums to zero, and forgets bad data.
  template <class On>
  void reset(On&& on) const {
    const detail::ProfilingRegion region("tessel::ScatterSums::reset");
    detail::scatter::reset_table<Space>(on, table_, {}, true);
  }

  /// The same, with a new bound for all copies.
  template <class On>
  void reset(On&& on, double bound) const {
    const detail::ProfilingRegion region("tessel::ScatterSums::reset");
    detail::scatter::reset_table<Space>(on, table_, detail::scatter::scale_for("ScatterSums", bound), false);
  }

 private:
  friend struct detail::scatter::SumsAccess;
  using Memory = Kokkos::View<detail::scatter::Header*, memory_space>;

  detail::scatter::Copies<execution_space> copies_;
  detail::scatter::Table table_;
  Memory memory_;
};

template <class On, class Grid>
ScatterSums(On&&, const Grid&, double) -> ScatterSums<detail::ViewTraits<Grid>::rank, detail::SpaceOf<On>>;

/// Calls body(indices..., grid_of) once for each index of `range`, which is as for parallel_sum. `grid_of` is the
/// `Accumulator&` of `sums`. The result is that of a kernel with `sums.access()`, which takes longer, above all for
/// particles that were binned some steps ago.
template <class On, class Range, class Body, int Rank, class Space>
void parallel_deposit(On&& on, const std::string& label, const Range& range, const Body& body,
                      const ScatterSums<Rank, Space>& sums) {
  const detail::ProfilingRegion region("tessel::parallel_deposit");
  detail::scatter::deposit_loop(on, label, range, body, sums);
}

}  // namespace tessel
