// What a deposit should give, from sums of 128-bit integers.
#pragma once

#include <cmath>
#include <random>
#include <vector>

namespace tessel::test {

/// Each weight is rounded to a multiple of 2^exponent, and each sum once more.
template <class Real = double>
std::vector<Real> plain_deposit(std::size_t size, const std::vector<int>& places, const std::vector<double>& weights,
                                int exponent) {
  __extension__ using Steps = __int128;
  std::vector<Steps> steps(size);
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (places[i] >= 0) {
      steps[places[i]] += static_cast<Steps>(std::nearbyint(std::ldexp(weights[i], -exponent)));
    }
  }
  std::vector<Real> sums;
  sums.reserve(steps.size());
  for (const Steps sum : steps) {
    sums.push_back(std::ldexp(static_cast<Real>(sum), exponent));
  }
  return sums;
}

/// Runs of up to `longest` equal places, some of which are -1.
inline std::vector<int> places_in_runs(std::size_t n, int size, unsigned longest) {
  std::mt19937 random(longest);
  std::vector<int> places;
  while (places.size() < n) {
    places.insert(places.end(), 1 + random() % longest, static_cast<int>(random() % (size + 1)) - 1);
  }
  places.resize(n);
  return places;
}

}  // namespace tessel::test
