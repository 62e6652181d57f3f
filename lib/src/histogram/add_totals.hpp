// Adds a CPU thread's counts to a histogram's output.
#pragma once

#include <tessel/detail/histogram/job.hpp>

#include "histogram/stripes.hpp"

namespace tessel::detail::histogram {

/// total(bin) is the thread's count for each bin of the output.
template <class Total>
void add_totals(const Counts& counts, Stripes& stripes, int team, const Total& total) {
  stripes.for_each(team, [&](const Share stripe) {
    const auto add_all = [&](auto* const words) {
      for (i64 bin = stripe.begin; bin < stripe.begin + stripe.size; ++bin) {
        words[bin] += total(bin);
      }
    };
    if (counts.faults != nullptr || !counts.table.is_contiguous()) {
      for (i64 bin = stripe.begin; bin < stripe.begin + stripe.size; ++bin) {
        counts.add(bin, total(bin));
      }
    } else if (counts.table.element_bytes == 8) {
      add_all(static_cast<u64*>(counts.table.data));
    } else {
      add_all(static_cast<u32*>(counts.table.data));
    }
  });
}

}  // namespace tessel::detail::histogram
