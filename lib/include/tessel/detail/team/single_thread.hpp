// A group is whoever runs a loop nest together: one thread, a user's team, or one of Tessel's GPU teams (group.hpp).
// Code that is written for a group gives the same bits on all of them. Every thread of a group calls each of these:
//
//   each(count, visit)                   visit(i) once for each i, in any order
//   each(rows, cols, by_columns, visit)  visit(i, j) likewise, with i fastest if by_columns
//   argmax(begin, end, magnitude)        the first i whose magnitude(i), an unsigned integer, is largest
//   barrier()                            orders the accesses before it and those after
#pragma once

#include <tessel/detail/core/bits.hpp>

namespace tessel::detail {

struct SingleThread {
  TESSEL_FUNCTION static int index() { return 0; }
  TESSEL_FUNCTION static void barrier() {}

  template <class Visit>
  TESSEL_FUNCTION static void each(int count, const Visit& visit) {
    for (int i = 0; i < count; ++i) {
      visit(i);
    }
  }

  template <class Visit>
  TESSEL_FUNCTION static void each(int rows, int cols, bool by_columns, const Visit& visit) {
    if (by_columns) {
      each(cols, [&](int j) { each(rows, [&](int i) { visit(i, j); }); });
    } else {
      each(rows, [&](int i) { each(cols, [&](int j) { visit(i, j); }); });
    }
  }

  template <class Magnitude>
  TESSEL_FUNCTION static int argmax(int begin, int end, const Magnitude& magnitude) {
    int index = begin;
    auto best = magnitude(begin);
    for (int i = begin + 1; i < end; ++i) {
      const auto other = magnitude(i);
      index = other > best ? i : index;
      best = max(best, other);
    }
    return index;
  }
};

}  // namespace tessel::detail
