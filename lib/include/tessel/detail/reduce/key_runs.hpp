// The segments of reduce_by_key: runs of equal keys.
#pragma once

#include <tessel/detail/reduce/segments.hpp>
#include <tessel/detail/team/tally.hpp>

namespace tessel::detail::reduce {

/// Of the runs that end before some row: how many they are, and where the last ends.
struct RunsBefore {
  i64 count;
  i64 end;
};

struct JoinRuns {
  TESSEL_FUNCTION RunsBefore operator()(const RunsBefore& a, const RunsBefore& b) const {
    return {a.count + b.count, max(a.end, b.end)};
  }
};

template <class Key>
struct KeyRuns {
  Strided<const Key> keys;
  i64 n;
  Strided<Key> unique_keys;
  Tally tally;

  /// Whether row i is the last of its run.
  TESSEL_FUNCTION bool ends_at(i64 i) const {
    const bool differs = !are_equal(keys[i], keys[min(i + 1, n - 1)]);  // with no branch before the loads
    return differs || i + 1 == n;
  }

  /// The same, for a row that is not the last of all.
  [[nodiscard]] bool ends_within_at(i64 i) const { return !are_equal(keys[i], keys[i + 1]); }

  TESSEL_FUNCTION void name(const Segment& run) const { unique_keys[run.index] = keys[run.begin]; }

 private:
  TESSEL_FUNCTION static BitsOf<Key> canonical(const Key& key) {
    return is_nan(key) ? ~BitsOf<Key>{0} : magnitude_bits(key) == 0 ? 0 : bit_cast<BitsOf<Key>>(key);
  }

  /// As the sorts tie them: -0 with +0, and all NaNs.
  TESSEL_MAY_CALL_HOST
  TESSEL_FUNCTION static bool are_equal(const Key& a, const Key& b) {
    if constexpr (is_real<Key>) {
      return canonical(a) == canonical(b);
    } else {
      return static_cast<bool>(a == b);
    }
  }
};

}  // namespace tessel::detail::reduce
