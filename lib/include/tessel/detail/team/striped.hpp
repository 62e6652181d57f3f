// A tile of which thread t takes the positions t, t + threads, t + 2 * threads, ...
#pragma once

#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/core/strided.hpp>

namespace tessel::detail {

/// Calls visit(item, position) for each of the thread's positions below `count`.
template <int Items, class Team, class Visit>
TESSEL_FUNCTION void for_striped(const Team& team, int count, const Visit& visit) {
  int left = count - team.rank();
  optimisation_barrier(left);  // or every test is kept from one call to the next
  TESSEL_UNROLL
  for (int item = 0; item < Items; ++item) {
    if (item * Team::threads < left) {
      visit(item, team.rank() + item * Team::threads);
    }
  }
}

/// Gives the elements at those positions in turn. Working each address out by itself would take most of the registers.
template <class T>
class Stepper {
 public:
  template <class Team>
  TESSEL_FUNCTION Stepper(const Team& team, Strided<T> elements)
      : data_(elements.data), offset_(team.rank() * elements.stride), step_(Team::threads * elements.stride) {}

  TESSEL_FUNCTION T& next() {
    optimisation_barrier(offset_);
    T& element = data_[offset_];
    offset_ += step_;
    return element;
  }

 private:
  T* data_;
  i64 offset_;
  i64 step_;
};

}  // namespace tessel::detail
