// Reads a batch of consecutive rows on a CPU, in loops that the compiler makes vectors of.
#pragma once

#include <tessel/detail/core/any_numbers.hpp>
#include <tessel/detail/histogram/tuning.hpp>

namespace tessel::detail::histogram {

inline constexpr int points_batch = tuning::cpu::points_batch;

using Batch = double[points_batch];

/// Prefetches a later batch, unless the column is interleaved with the first and so shares its cache lines. It must be
/// inlined, because GCC drops a call that only prefetches.
__attribute__((always_inline)) inline void prefetch_ahead(const AnyNumbers& numbers, const RowBatch& rows,
                                                          bool is_first) {
  const i64 stride_bytes = numbers.stride_bytes;
  if ((is_first ? stride_bytes <= 64 : stride_bytes == numbers.bytes) &&
      rows.has(tuning::cpu::prefetch_samples + points_batch)) {
    const char* const ahead = numbers.data + (rows.first + tuning::cpu::prefetch_samples) * stride_bytes;
    for (i64 byte = 0; byte < points_batch * stride_bytes; byte += 64) {
      __builtin_prefetch(ahead + byte);
    }
  }
}

/// Calls visit(element), where element(i) reads row i of a whole batch. The visitor's loop so takes its vectors
/// straight from the input.
template <class T, class Visit>
void with_elements(const AnyNumbers& numbers, const RowBatch& rows, const Visit& visit) {
  const i64 stride_bytes = numbers.stride_bytes;
  const char* const first = numbers.data + rows.first * stride_bytes;
  if (stride_bytes == sizeof(T)) {
    visit([first](i64 i) { return reinterpret_cast<const T*>(first)[i]; });
  } else {
    visit([first, stride_bytes](i64 i) { return *reinterpret_cast<const T*>(first + i * stride_bytes); });
  }
}

/// The same for integers, each extended to a word.
template <class Visit>
void with_words(const AnyNumbers& numbers, const RowBatch& rows, const Visit& visit) {
  const u64 sign = numbers.kind == NumberClass::signed_integer ? u64{1} << (8 * numbers.bytes - 1) : 0;
  const auto extend = [&](const auto element) { visit([element, sign](i64 i) { return (element(i) ^ sign) - sign; }); };
  if (numbers.bytes == 8) {
    with_elements<u64>(numbers, rows, extend);
  } else if (numbers.bytes == 4) {
    with_elements<u32>(numbers, rows, extend);
  } else if (numbers.bytes == 2) {
    with_elements<u16>(numbers, rows, extend);
  } else {
    with_elements<u8>(numbers, rows, extend);
  }
}

template <class Element>
void convert_batch(const Element element, double* __restrict reals) {
  for (i64 i = 0; i < points_batch; ++i) {
    reals[i] = static_cast<double>(element(i));
  }
}

/// AnyNumbers::read. The rows are in `spare` unless they lie as contiguous doubles already.
inline const Batch& read_batch(const AnyNumbers& numbers, const RowBatch& rows, Batch& spare) {
  const auto convert = [&](const auto element) { convert_batch(element, spare); };
  if (!rows.has(points_batch - 1) || are_u64(numbers)) {
    numbers.read(rows, spare);
  } else if (numbers.kind != NumberClass::real) {
    with_words(numbers, rows, [&](const auto word) { convert([word](i64 i) { return static_cast<i64>(word(i)); }); });
  } else if (numbers.bytes == sizeof(float)) {
    with_elements<float>(numbers, rows, convert);
  } else if (numbers.stride_bytes != sizeof(double)) {
    with_elements<double>(numbers, rows, convert);
  } else {
    return *reinterpret_cast<const Batch*>(numbers.data + rows.first * numbers.stride_bytes);
  }
  return spare;
}

/// with_elements for any numbers, as floats or doubles.
template <class Visit>
void with_reals(const AnyNumbers& numbers, const RowBatch& rows, const Visit& visit) {
  if (numbers.kind != NumberClass::real) {
    alignas(64) Batch spare;
    visit([reals = +read_batch(numbers, rows, spare)](i64 i) { return reals[i]; });
  } else if (numbers.bytes == sizeof(float)) {
    with_elements<float>(numbers, rows, visit);
  } else {
    with_elements<double>(numbers, rows, visit);
  }
}

}  // namespace tessel::detail::histogram
