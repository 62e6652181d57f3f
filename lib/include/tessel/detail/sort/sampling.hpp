// How the sorts sample keys, and how the sample sorts arrange their splitters.
#pragma once

#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/core/bits.hpp>
#include <tessel/detail/sort/tuning.hpp>

namespace tessel::detail::sort {

/// The i-th of a sequence of positions in [0, size) that no ordinary pattern follows. It changes no result.
TESSEL_FUNCTION i64 drawn_position(u64 i, i64 size) {
  u64 mixed = (i + 1) * 0x9E3779B97F4A7C15U + static_cast<u64>(size);
  mixed = (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93U;
  mixed = (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93U;
  return static_cast<i64>(multiply_high(mixed, static_cast<u64>(size)));
}

/// The depth of a split that makes buckets of about `bucket_rows`, or as near as `max_depth` allows.
TESSEL_FUNCTION int split_depth(i64 size, i64 bucket_rows, int max_depth) {
  return max(+tuning::min_split_depth, min(ceil_log2(ceil_div(size, bucket_rows)), max_depth));
}

/// The 2^depth - 1 splitters of one split are a search tree: node 1 is the root, and node t has 2t and 2t + 1 under it.
/// Bucket b has the keys after splitter b - 1 and up to splitter b. This is the node of splitter b.
TESSEL_FUNCTION int splitter_node(int b, int depth) {
  int node = (1 << depth) + b + 1;
  while (node % 2 == 0) {
    node /= 2;
  }
  return node / 2;
}

/// If splitters b - 1 and b are equal, no key lies between them. The first of several such buckets takes the keys that
/// equal them instead, and needs no more sorting. `equals_next(s)` says whether splitter s equals s + 1.
template <class EqualsNext>
TESSEL_FUNCTION bool is_equal_bucket(int b, int depth, const EqualsNext& equals_next) {
  return b >= 1 && b <= (1 << depth) - 2 && equals_next(b - 1) && (b == 1 || !equals_next(b - 2));
}

}  // namespace tessel::detail::sort
