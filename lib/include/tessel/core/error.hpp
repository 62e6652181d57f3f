// How a call reports bad arguments and bad data.
#pragma once

#include <sstream>
#include <stdexcept>

namespace tessel::detail {

/// Throws std::invalid_argument with the message "tessel::<function>: <parts...>".
template <class... Parts>
[[noreturn]] void refuse(const char* function, const Parts&... parts) {
  std::ostringstream message;
  message.precision(17);
  message << "tessel::" << function << ": ";
  (message << ... << parts);
  throw std::invalid_argument(message.str());
}

/// Bad data that only a kernel can see. The kernel stores one of these in the workspace's fault word.
enum class DataFault : int {
  none = 0,
  pivot_out_of_range,
  bad_offsets,
  bad_permutation,
  bad_indices,
  unsorted_keys,
  full_queue
};

inline const char* describe(DataFault fault) {
  switch (fault) {
    case DataFault::pivot_out_of_range:
      return "tessel::lu_solve or banded_solve: pivots holds an entry that is not a 0-based row of the matrix; b was "
             "left as it was";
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
    case DataFault::none:
      break;
  }
  return "tessel: a kernel met bad data";
}

}  // namespace tessel::detail
