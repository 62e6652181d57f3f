// The small kernels between two exchanges. Each is a step of team/for_each.hpp.
#pragma once

#include <tessel/detail/core/any_integers.hpp>

namespace tessel::detail::mpi {

/// Gives request i the key of the rank that owns its global row. One that is out of range gets the key `ranks`.
struct FindRank {
  AnyIntegers targets;
  /// The first row of each rank and then the total.
  const i64* starts;
  int ranks;
  u32* keys;

  TESSEL_FUNCTION u32 read(i64 i) const {
    const i64 target = targets[i];
    if (target < 0 || target >= starts[ranks]) {
      return ranks;
    }
    int owner = 0;
    for (int end = ranks; end - owner > 1;) {
      const int middle = owner + (end - owner) / 2;
      (target < starts[middle] ? end : owner) = middle;
    }
    return owner;
  }

  TESSEL_FUNCTION void write(i64 i, u32 key) const { keys[i] = key; }
};

/// Sets to[scatter[i]] to from[gather[i]] + shift. A sequence with no data stands for 0, 1, 2, ...
struct MoveIntegers {
  AnyIntegers from;
  AnyIntegers gather;
  i64 shift;
  AnyIntegers to;
  AnyIntegers scatter;

  TESSEL_FUNCTION static i64 at(const AnyIntegers& integers, i64 i) {
    return integers.data != nullptr ? integers[i] : i;
  }
  TESSEL_FUNCTION i64 read(i64 i) const { return at(from, at(gather, i)) + shift; }
  TESSEL_FUNCTION void write(i64 i, i64 value) const { to.set(at(scatter, i), value); }
};

/// Asks how many sorted keys have at most this ordinal, when the answer is known to lie in [least, most].
struct Probe {
  u64 ordinal;
  i64 least;
  i64 most;
};

template <class Order>
struct AnswerProbe {
  Order order;
  const typename Order::Key* keys;
  const Probe* probes;
  i64* answers;

  TESSEL_FUNCTION i64 read(i64 i) const {
    Probe probe = probes[i];
    while (probe.least < probe.most) {
      const i64 middle = probe.least + (probe.most - probe.least) / 2;
      if (order.ordinal(keys[middle]) <= probe.ordinal) {
        probe.least = middle + 1;
      } else {
        probe.most = middle;
      }
    }
    return probe.least;
  }

  TESSEL_FUNCTION void write(i64 i, i64 answer) const { answers[i] = answer; }
};

}  // namespace tessel::detail::mpi
