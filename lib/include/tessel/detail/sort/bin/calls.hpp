// The call bin_by_key of tessel/sort.hpp.
#pragma once

#include <limits>
#include <tessel/detail/core/call.hpp>
#include <tessel/detail/sort/bin/dispatch.hpp>

namespace tessel::detail::sort {

/// Rows and cells are numbered in 32 bits, with room for the ends.
inline constexpr i64 most_binned = i64{UINT32_MAX} - 1;

struct ZeroOffset {
  AnyIntegers offsets;

  TESSEL_FUNCTION void operator()(i64 i) const { offsets.set(i, 0); }
};

template <class Keys>
CellKeys<BitsOf<ElementOf<Keys>>> cell_keys(const Keys& cell, i64 cells) {
  using Bits = BitsOf<ElementOf<Keys>>;
  constexpr auto largest = static_cast<u64>(std::numeric_limits<NumberOf<ElementOf<Keys>>>::max());
  const u64 limit = static_cast<u64>(cells) > largest ? largest + 1 : cells;
  return {strided<const Bits>(cell), length(cell), static_cast<u32>(cells), static_cast<u32>(limit)};
}

/// In place, `destination` is `source`.
template <class On, class Keys, class Offsets, class Source, class Destination>
void bin_rows(On& on, const Keys& cell, const Offsets& offsets, const Source& source, const Destination& destination,
              bool in_place) {
  using Exec = SpaceOf<On>;
  constexpr bool keys_fit = is_input<Keys, 1> && is_integer<NumberOf<ElementOf<Keys>>>;
  constexpr bool offsets_fit = holds_integers<Offsets> && is_output<Offsets, 1>;
  static_assert(keys_fit, "tessel::bin_by_key: cell must be a rank-1 View of integers or enums");
  static_assert(offsets_fit, "tessel::bin_by_key: offsets must be a writable rank-1 View of integers");
  static_assert(can_reach<Exec, Keys, Offsets, Source, Destination>,
                "tessel::bin_by_key: the execution space cannot access the Views");
  if constexpr (keys_fit && offsets_fit) {
    const char* const function = "bin_by_key";
    const i64 n = length(cell);
    const i64 cells = length(offsets) - 1;
    if (cells < 0) {
      throw_invalid(function, "offsets is empty, but has one element more than there are cells");
    }
    if (max(n, cells) > most_binned) {
      throw_invalid(function, "there are ", n, " rows and ", cells, " cells, but it takes at most ", most_binned);
    }
    require_countable<ElementOf<Offsets>>(function, "offsets", "cell", n);
    require_disjoint(function, "cell", cell, "offsets", offsets);
    const BundledViews& sources = views_of(source);
    const BundledViews& targets = views_of(destination);
    require_reachable<Exec>(function, sources);
    require_rows(function, sources, "cell", n, true);
    require_apart(function, sources, "offsets", footprint(offsets));
    require_writable(function, targets);
    if (!in_place) {
      require_reachable<Exec>(function, targets);
      require_matching(function, sources, targets);
      require_rows(function, targets, "cell", n, false);
      require_apart(function, targets, "offsets", footprint(offsets));
    }

    auto&& workspace = workspace_of(on);
    if (n == 0) {
      for_each_index(workspace, "tessel::bin::clear", cells + 1, ZeroOffset{any_integers(offsets)});
      return;
    }
    Binning<Exec, BitsOf<ElementOf<Keys>>>(workspace, cell_keys(cell, cells), any_integers(offsets), in_place)
        .run(permute::slabs_of(sources, targets));
    report_faults_unless_context<On>(workspace);
  }
}

}  // namespace tessel::detail::sort
