// Sums a batch of doubles exactly, in vectors, by error-free extraction (Rump, Ogita and Oishi, 2008).
//
// Adding a term to a far larger number keeps the term's leading bits, and subtracting again leaves the rest. The
// leading bits of a whole batch add up with no rounding, so only a few doubles reach the superaccumulator. A pass takes
// two such slices, which for most data is every bit.
#include <algorithm>
#include <functional>
#include <tessel/detail/core/real_format.hpp>
#include <tessel/detail/reduce/term_batch.hpp>

#include "backend/fma_target.hpp"

namespace tessel::detail::reduce {
namespace {

/// Enough independent sums to hide the latency of an addition.
constexpr int vectors = 4;
constexpr int width = 4;
constexpr int lanes = vectors * width;
using Reals = double __attribute__((vector_size(8 * width)));
using Words = u64 __attribute__((vector_size(8 * width)));
using Halves = int __attribute__((vector_size(8 * width)));

/// A slice's anchor is this many bits above the terms, so that all of them together change its leading bit no more than
/// one does.
constexpr int headroom = ceil_log2(TermBatch::capacity) + 2;
constexpr int slice_bits = 53 - headroom;
/// Anchors must be normal numbers.
constexpr int least_exponent = -1022 + slice_bits - headroom + 1;
/// Terms that are spread wider than these passes reach are added one by one.
constexpr int most_passes = 3;

/// The least e for which every magnitude is below 2^e; 1025 if one is not finite.
int exponent_above(const double* terms, int count) {
  const Words exponent_bits = Words{} + FloatFormat<u64>::infinity;
  Halves largest[vectors] = {};
  for (int i = 0; i < count; i += lanes) {
    for (int v = 0; v < vectors; ++v) {
      const auto exponents = Halves(*reinterpret_cast<const Words*>(terms + i + v * width) & exponent_bits);
      largest[v] = exponents > largest[v] ? exponents : largest[v];
    }
  }
  Halves all = largest[0];
  for (int v = 1; v < vectors; ++v) {
    all = largest[v] > all ? largest[v] : all;
  }
  int most = 0;
  for (int half = 0; half < 2 * width; ++half) {
    most = std::max(most, all[half]);
  }
  return (most >> 20) - 1022;
}

/// Moves two slices of each term, which is below 2^exponent, to the sum. Returns whether any bits are left.
bool extract(double* terms, int count, int exponent, const ExactSum<false>& sum) {
  const double anchors[2] = {1.5 * power_of_two<double>(exponent + headroom - 1),
                             1.5 * power_of_two<double>(exponent + headroom - 1 - slice_bits)};
  Reals slices[2][vectors];
  for (int v = 0; v < vectors; ++v) {
    slices[0][v] = Reals{} + anchors[0];
    slices[1][v] = Reals{} + anchors[1];
  }
  Words left = {};
  for (int i = 0; i < count; i += lanes) {
    for (int v = 0; v < vectors; ++v) {
      Reals rest = *reinterpret_cast<const Reals*>(terms + i + v * width);
      for (auto& slice : slices) {
        const Reals grown = slice[v] + rest;
        rest -= grown - slice[v];
        slice[v] = grown;
      }
      *reinterpret_cast<Reals*>(terms + i + v * width) = rest;
      left |= Words(rest);
    }
  }
  for (int s = 0; s < 2; ++s) {
    Reals taken = {};
    for (int v = 0; v < vectors; ++v) {
      taken += slices[s][v] - anchors[s];
    }
    sum.add((taken[0] + taken[1]) + (taken[2] + taken[3]));
  }
  return (left[0] | left[1] | left[2] | left[3]) << 1 != 0;
}

}  // namespace

void TermBatch::flush(int count) {
  const ExactSum<false> sum(words);
  const int padded = static_cast<int>(ceil_div(count, lanes)) * lanes;
  std::fill(terms + count, terms + padded, 0.0);
  bool bits_left = count > 0;
  simd::with_fma([&] {
    for (int pass = 0; pass < most_passes && bits_left; ++pass) {
      const int exponent = std::max(exponent_above(terms, padded), least_exponent);
      if (exponent + headroom > 1023) {
        return;
      }
      bits_left = extract(terms, padded, exponent, sum);
    }
  });
  for (int i = 0; bits_left && i < count; ++i) {
    sum.add(terms[i]);
  }
}

template <class Real>
void ContiguousTerms<Real>::add_on_cpu(const Share& share, u64* words) const {
  TermBatch batch;
  for (i64 first = share.begin, end = share.begin + share.size; first < end; first += TermBatch::capacity) {
    const int count = static_cast<int>(min<i64>(TermBatch::capacity, end - first));
    simd::with_fma([&] {
      if (y == nullptr) {
        std::copy_n(x + first, count, batch.terms);
      } else {
        std::transform(x + first, x + first + count, y + first, batch.terms, std::multiplies<Real>());
      }
    });
    batch.flush(count);
  }
  batch.add_to(words);
}

template struct ContiguousTerms<float>;
template struct ContiguousTerms<double>;

}  // namespace tessel::detail::reduce
