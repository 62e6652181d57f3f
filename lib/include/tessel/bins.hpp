// Evenly spaced bins. This header needs no Kokkos.
#pragma once

#include <cstdint>
#include <tessel/detail/histogram/bin_rules.hpp>

namespace tessel {

/// What `index` gives for a sample that is below the first bin, above the last, or NaN: -1.
inline constexpr std::int64_t no_bin = detail::histogram::no_bin;

/// `count` bins of equal width from `low` to `high`, with the edges of numpy.histogram. Each bin holds its lower edge,
/// and the last holds `high` too. Samples are compared as doubles.
class UniformBins {
 public:
  template <class Count, class Low, class High>
  TESSEL_FUNCTION UniformBins(Count count, Low low, High high)
      : rule_(detail::with_subnormals([&] {
          return detail::histogram::UniformRule(static_cast<std::int64_t>(count), static_cast<double>(low),
                                                static_cast<double>(high));
        })),
        extreme_(detail::histogram::is_extreme(rule_.low) || detail::histogram::is_extreme(rule_.high)) {
    static_assert(detail::is_integer<Count>, "tessel::UniformBins takes {count, low, high}, and count is an integer");
  }

  TESSEL_FUNCTION std::int64_t count() const { return rule_.count; }
  TESSEL_FUNCTION double low() const { return rule_.low; }
  TESSEL_FUNCTION double high() const { return rule_.high; }

  /// The lower edge of bin i; edge(count()) is high().
  TESSEL_FUNCTION double edge(std::int64_t i) const {
    const auto find = [&] { return i == count() ? high() : rule_.any_edge(i); };
    return extreme_ ? detail::with_subnormals(find) : find();
  }

  /// The sample's bin, or no_bin. For bins that `histogram` rejects, it throws std::invalid_argument on a host, and
  /// stops the kernel on a GPU.
  template <class Sample>
  TESSEL_FUNCTION std::int64_t index(Sample sample) const {
    if (!rule_.usable) {
      detail::fail_in_kernel("UniformBins::index",
                             "there are no bins, or their range is empty, too narrow or not finite");
    }
    return detail::histogram::index_in_any_thread(rule_, extreme_, sample);
  }

 private:
  friend struct detail::histogram::BinsAccess;
  detail::histogram::UniformRule rule_;
  bool extreme_;
};

/// One bin for each of the integers first, first + 1, ..., first + count - 1. Exact for all 64-bit values.
class IntegerBins {
 public:
  template <class First, class Count>
  TESSEL_FUNCTION IntegerBins(First first, Count count)
      : rule_{static_cast<std::int64_t>(count), static_cast<std::uint64_t>(first),
              detail::histogram::is_negative(first)} {
    static_assert(detail::is_integer<First> && detail::is_integer<Count>, "tessel::IntegerBins takes two integers");
  }

  TESSEL_FUNCTION std::int64_t count() const { return rule_.count; }

  /// The sample's bin, or no_bin.
  template <class Sample>
  TESSEL_FUNCTION std::int64_t index(Sample sample) const {
    static_assert(detail::is_integer<Sample>, "tessel::IntegerBins takes integer samples");
    if (rule_.count < 1) {
      detail::fail_in_kernel("IntegerBins::index", "there are no bins");
    }
    return rule_.index(sample);
  }

 private:
  friend struct detail::histogram::BinsAccess;
  detail::histogram::IntegerRule rule_;
};

}  // namespace tessel
