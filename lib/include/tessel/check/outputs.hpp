// How data enters and leaves the body of a check.
#pragma once

#include <string>
#include <tessel/detail/check/view_copies.hpp>
#include <vector>

namespace tessel {

/// A fresh copy of `view` in the memory of `exec`, with the same label, extents and layout. A strided View's copy has
/// no gaps, and the layout of `exec`.
template <class Exec, class View>
auto mirror(const Exec& exec, const View& view) {
  return detail::check::mirror_view(exec, view);
}

/// Collects the results of one run of a check's body, which the check compares between runs and spaces.
class Outputs {
 public:
  /// Copies a View of any rank, layout and memory space, or a single value, as it is once queued work has ended.
  ///
  /// Elements compare by index and bit for bit, except that all NaNs are equal. With a tolerance, numbers a and b agree
  /// if |a - b| <= tolerance * max(1, |a|, |b|).
  template <class Result>
  void add(const std::string& name, const Result& result, double tolerance = 0) {
    outputs_.push_back(detail::check::output_of(name, result, tolerance));
  }

 private:
  friend struct detail::check::OutputsAccess;

  std::vector<detail::check::Output> outputs_;
};

}  // namespace tessel
