// Judges long runs of seeded results: by Pearson's chi-square test, or by a digest.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <tessel/detail/core/bits.hpp>
#include <vector>

namespace tessel::test {

/// Whether `outcomes`, which index `law`, occur with its probabilities. A true law fails one seed in 30,000.
inline testing::AssertionResult follows(const std::vector<int>& outcomes, const std::vector<double>& law) {
  std::vector<double> counts(law.size());
  for (const int outcome : outcomes) {
    if (outcome < 0 || static_cast<std::size_t>(outcome) >= law.size() || law[outcome] == 0) {
      return testing::AssertionFailure() << outcome << " is impossible";
    }
    ++counts[outcome];
  }
  double chi_square = 0;
  int cells = 0;
  double seen = 0;
  double expected = 0;
  for (std::size_t i = 0; i < law.size(); ++i) {
    seen += counts[i];
    expected += law[i] * static_cast<double>(outcomes.size());
    if (expected >= 10 || (i + 1 == law.size() && expected > 0)) {  // rare outcomes share a cell
      chi_square += (seen - expected) * (seen - expected) / expected;
      ++cells;
      seen = expected = 0;
    }
  }
  // Wilson and Hilferty's approximation of the value that is four standard deviations out.
  const double variance = 2 / (9.0 * (cells - 1));
  const double limit = (cells - 1) * std::pow(1 - variance + 4 * std::sqrt(variance), 3);
  if (chi_square < limit) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "chi-square is " << chi_square << " over " << cells << " cells";
}

inline std::vector<double> even_law(std::size_t outcomes) {
  std::vector<double> law(outcomes, 1 / static_cast<double>(outcomes));
  return law;
}

/// A hash of the bits of all the values, with all NaNs alike. Tests keep one where no release may change a result.
template <class T>
std::uint64_t digest(const std::vector<T>& values) {
  std::uint64_t hash = 0;
  for (const T value : values) {
    hash = (hash ^ hash >> 29 ^ (detail::is_nan(value) ? 1 : detail::bit_cast<detail::BitsOf<T>>(value))) *
           0x9E3779B97F4A7C15;
  }
  return hash;
}

}  // namespace tessel::test
