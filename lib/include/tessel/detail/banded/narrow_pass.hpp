// A recurrence along a narrow band, whose state stays in one thread's registers. A pass gives
//
//   inputs, outputs   how many values a step takes and gives
//   reads_ahead       whether a step needs them at once, so that a GPU fetches them during the one before
//   steps()           where step t may read what only a later step overwrites
//   item(number)      what read and write need of one system, or of one side
//   read(item, t), write(item, t, record)
//   State, step(state, t, record), end(state, number)
#pragma once

#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/banded/tuning.hpp>
#include <tessel/detail/lu/job.hpp>

namespace tessel::detail::banded {

TESSEL_FUNCTION bool is_narrow(const lu::Band& band) { return max(band.lower, band.upper) <= tuning::narrow_width; }

template <class T, int Count>
struct StepRecord {
  T values[Count];
  int pivot;
};

/// A line whose addresses are worked out afresh at each step: what a compiler would keep instead does not fit the
/// registers.
template <class T>
TESSEL_FUNCTION Strided<T> line_from(T* first, i64 stride) {
  optimisation_barrier(stride);
  return {first, stride};
}

/// A whole pass by one thread, which reads so many steps ahead.
template <int Ahead, class Pass>
TESSEL_FUNCTION typename Pass::State take_pass(const Pass& pass, i64 number) {
  const auto item = pass.item(number);
  typename Pass::State state{};
  decltype(pass.read(item, 0)) records[Ahead] = {};
  TESSEL_UNROLL_BY(1)
  for (int first = -Ahead; first < pass.steps(); first += Ahead) {
    TESSEL_UNROLL
    for (int i = 0; i < Ahead; ++i) {
      const int t = first + i;
      if (t >= 0 && t < pass.steps()) {
        pass.write(item, t, pass.step(state, t, records[i]));
      }
      records[i] = pass.read(item, t + Ahead);
    }
  }
  pass.end(state, number);
  return state;
}

}  // namespace tessel::detail::banded
