// Poisson counts: by inversion for a small mean, and otherwise by transformed rejection with a squeeze (PTRS: Hoermann,
// 1993). Results depend on every step here for ever. The departures from PTRS:
// - With the published constants, the hat dips 0.6% below the law at some means under 100, and the squeeze rises 0.6%
//   above it. Here the hat is 1% higher and the squeeze 2% lower.
// - A candidate is an offset from the mean's whole part, and its probability is found without cancellation, so a mean
//   beyond 2^53 is as good as any.
// - There is no shortcut for rejecting the far tails.
#pragma once

#include <tessel/detail/math/log_exp.hpp>
#include <tessel/detail/math/pairs.hpp>
#include <tessel/detail/math/table_exp.hpp>
#include <tessel/detail/random/philox.hpp>

namespace tessel::detail::random {

using math::Double;

/// The least count whose cumulative probability is above u. All is scaled by count!, so that no step divides.
TESSEL_FUNCTION i64 poisson_by_inversion(double mean, Double u) {
  Double probability = math::narrowed<double>(math::ExpArgument(-mean).with_extra(0));
  // Rounding may leave the whole sum below u. The search then ends where the terms have ceased to matter.
  Double negligible = 0x1p-56;
  int count = 0;
  while (u.value >= probability.value && probability.value > negligible.value) {
    const Double factor = ++count;
    u = (u - probability) * factor;
    negligible = negligible * factor;
    probability = probability * mean;
  }
  return count;
}

/// k times what Stirling's formula lacks of log k!, in powers of 1 / k^2.
struct StirlingSeries {
  TESSEL_FUNCTION static constexpr double coefficient(int k) {
    constexpr double denominators[] = {12, -360, 1260, -1680, 1188};
    return 1 / denominators[k];
  }
};

/// The logarithm of the probability of `count`, over `scale`. The count is `excess` above the mean.
TESSEL_FUNCTION Double log_of_poisson_over(Double scale, i64 count, Double mean, Double excess) {
  if (count < 16) {
    Double power = 1;
    for (int factor = 1; factor <= count; ++factor) {
      power = power * mean;
      scale = scale * factor;
    }
    return math::log_of_normal((power / scale).value) - mean;
  }
  const Double k = static_cast<double>(count);
  // k log(k / mean) - excess. Near the mean, that logarithm is 2 atanh(s), whose first term takes up the excess.
  const Double s = excess / (k + mean);
  const Double z = s * s;
  const Double deviance = z.value < 0.01 ? s * (excess + k * z * math::sum_in_pairs<math::AtanhSeries, 8>(z))
                                         : k * math::log_of_normal((k / mean).value) - excess;
  const Double inverse = 1 / k;
  const Double stirling = inverse * math::sum_in_pairs<StirlingSeries, 5>(inverse * inverse);
  return Double(math::log_of_normal((k * 6.283185307179586 * scale * scale).value)) * -0.5 - (deviance + stirling);
}

/// The top 52 bits of a word and then a one, as a fraction in (0, 1).
TESSEL_FUNCTION Double open_fraction(u64 word) { return unit_fraction<double>(word | u64{1} << 11); }

/// For a mean from 10 to 2^62.
template <class Next>
TESSEL_FUNCTION i64 poisson_by_rejection(double mean, const Next& next) {
  const auto whole = static_cast<i64>(mean);
  const Double fraction = mean - Double(static_cast<double>(whole));
  const Double b = 0.931 + 2.53 * Double(rounded_root(mean));
  const Double a = 0.02483 * b - 0.059;
  const Double squeeze = 0.98 * (0.9277 - 3.6224 / (b - 2));
  while (true) {
    const PhiloxBlock block = next();
    const Double u = open_fraction(block.first_half()) - 0.5;
    const Double v = open_fraction(block.second_half());
    const Double margin = 0.5 - Double(bit_cast<double>(magnitude_bits(u.value)));
    const Double pull = a / margin;
    // The limits lie where nothing is accepted, and keep the count within its type.
    const double place = min(max(((2 * pull + b) * u + (fraction + 0.43)).value, -0x1p61), 0x1p61);
    const auto truncated = static_cast<i64>(place);
    const i64 offset = truncated - (place < static_cast<double>(truncated) ? 1 : 0);
    const i64 count = whole + offset;
    if (margin.value >= 0.07 && v.value <= squeeze.value) {
      return count;
    }
    const Double height = v * (1.01 * (1.1239 + 1.1328 / (b - 3.4))) / (pull / margin + b);
    if (count >= 0 && log_of_poisson_over(height, count, mean, static_cast<double>(offset) - fraction).value >= 0) {
      return count;
    }
  }
}

/// `next()` gives blocks.
template <class Next>
TESSEL_FUNCTION i64 poisson_count(double mean, const Next& next) {
  const u64 bits = is_nan(mean) || has_minus_sign(mean) ? 0 : min(magnitude_bits(mean), bit_cast<u64>(0x1p62));
  if (bits < bit_cast<u64>(10.0)) {
    return poisson_by_inversion(bit_cast<double>(bits), unit_fraction<double>(next().first_half()));
  }
  return poisson_by_rejection(bit_cast<double>(bits), next);
}

}  // namespace tessel::detail::random
