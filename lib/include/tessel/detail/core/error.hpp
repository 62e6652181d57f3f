// How a call reports bad arguments and bad data.
#pragma once

#include <sstream>
#include <stdexcept>
#include <tessel/detail/core/compiler.hpp>

namespace tessel::detail {

/// Throws std::invalid_argument with the message "tessel::<function>: <parts...>".
template <class... Parts>
[[noreturn]] void throw_invalid(const char* function, const Parts&... parts) {
  std::ostringstream message;
  message.precision(17);
  message << "tessel::" << function << ": ";
  (message << ... << parts);
  throw std::invalid_argument(message.str());
}

/// Bad data that only a kernel can see.
enum class DataFault : int {
  none = 0,
  pivot_out_of_range,
  bad_offsets,
  bad_permutation,
  bad_indices,
  unsorted_keys,
  full_queue,
  count_overflow,
  stray_weight,
  bad_sparse_matrix,
  bad_segment,
  bad_cell,
  short_output,
  integer_overflow,
  bad_deposit
};

/// What a workspace's kernels leave for the host's next wait. It starts as zeros.
struct FaultRecord {
  /// The first DataFault.
  int first;
  /// How often counts have passed their type's largest value, less how often they have come back. A count may be above
  /// its final value while a kernel runs, so only what is left at the kernel's end is a count_overflow.
  unsigned count_wraps;

  [[nodiscard]] DataFault fault() const {
    return first == 0 && count_wraps != 0 ? DataFault::count_overflow : static_cast<DataFault>(first);
  }
};

inline const char* describe(DataFault fault) {
  switch (fault) {
    case DataFault::pivot_out_of_range:
      return "tessel::lu_solve or banded_solve: pivots holds an entry that is not a 0-based row of the matrix, or "
             "of its band; b was left as it was";
    case DataFault::bad_offsets:
      return "tessel::segmented_sort: offsets must ascend, and lie between 0 and the number of keys; nothing was "
             "sorted";
    case DataFault::bad_permutation:
      return "tessel::permute: permutation holds an index that is not a row of every View; nothing was moved";
    case DataFault::bad_indices:
      return "tessel::gather: indices holds one that is not a row of every source; nothing was written";
    case DataFault::unsorted_keys:
      return "tessel::bin_offsets: sorted_keys is not in ascending order; offsets was left as it was";
    case DataFault::full_queue:
      return "tessel::run_tasks: the queue is full: more tasks were waiting than options.capacity; some were not run";
    case DataFault::count_overflow:
      return "tessel::histogram: accumulating takes a count past the largest value of its type";
    case DataFault::stray_weight:
      return "tessel::ExactSums::add: a bin was neither in the table nor no_bin, so its weight is in no sum";
    case DataFault::bad_sparse_matrix:
      return "tessel: a sparse matrix has a column or a row offset that is out of range (both count from 0); nothing "
             "was written";
    case DataFault::bad_segment:
      return "tessel::segmented_reduce: offsets must ascend, and lie between 0 and the number of rows of values";
    case DataFault::bad_cell:
      return "tessel::bin_by_key: a key is neither a cell that offsets has nor no_bin; nothing was written";
    case DataFault::short_output:
      return "tessel::find_all, copy_if or reduce_by_key: an output is too short; it holds the first results, and "
             "count is its length";
    case DataFault::integer_overflow:
      return "tessel: a sum, scan or reduction of integers overflows the type of its result";
    case DataFault::bad_deposit:
      return "tessel::ScatterSums: a weight was beyond the bound or not finite, an index was outside the grid, or a "
             "sum overflowed";
    case DataFault::none:
      break;
  }
  return "tessel: a kernel met bad data";
}

}  // namespace tessel::detail
