// A binning, reduced to the width of its keys.
#pragma once

#include <tessel/detail/backend/cpu_teams.hpp>
#include <tessel/detail/core/any_integers.hpp>
#include <tessel/detail/core/strided.hpp>

namespace tessel::detail::sort {

/// Keys as unsigned bits. A key with all bits set is no_bin, unless it is a cell.
template <class Bits>
struct CellKeys {
  Strided<const Bits> keys;
  i64 n;
  u32 cells;
  /// Keys below this are cells. It is less than `cells` if their type cannot name them all.
  u32 limit;

  /// Rows with no bin go to one after the cells.
  TESSEL_FUNCTION u32 bin(Bits key) const { return key < limit ? static_cast<u32>(key) : cells; }
  TESSEL_FUNCTION bool is_bad(Bits key) const { return key >= limit && key != static_cast<Bits>(~Bits{0}); }
};

/// The workspace that cpu_order_by_cell takes.
std::size_t cpu_bin_bytes(const CpuTeams& teams, i64 n, u32 cells);

/// Sets order[i] to the row that goes to i, and fills the offsets. If a key is bad it writes neither, and returns
/// false. Compiled in lib/src for each width.
template <class Bits>
bool cpu_order_by_cell(CpuTeams& teams, const CellKeys<Bits>& keys, const AnyIntegers& offsets, u32* order);

}  // namespace tessel::detail::sort
