// One pass of the Onesweep radix sort: a stable scatter by one 8-bit digit, which reads and writes each key once.
//
// A team takes a tile's number from a ticket, and then
//   1. loads the tile's keys into registers, warp-striped;
//   2. counts each warp's keys by bin, and publishes the tile's counts for the look-back;
//   3. ranks the keys by warp-wide matching (team/rank.hpp), and stages them in scratch in sorted order;
//   4. looks back over the earlier tiles for where each bin's run starts in the output (team/look_back.hpp);
//   5. writes the runs out (write_runs.hpp), and then stages and writes the values.
//
// Unlike CUB's, a tile may be larger than scratch, and passes through it in slices. Longer runs make fewer partial
// cache lines. A `bucket` is a bin before the order's sign and direction are applied; see key_order.hpp.
#pragma once

#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/sort/job.hpp>
#include <tessel/detail/sort/radix_gpu/write_runs.hpp>
#include <tessel/detail/sort/tuning.hpp>
#include <tessel/detail/team/look_back.hpp>
#include <tessel/detail/team/rank.hpp>
#include <tessel/detail/team/scan.hpp>

namespace tessel::detail::sort {

/// What one pass does. It is planned on the device, once the digits have been counted.
template <class Key, class Value>
struct PassDescriptor {
  /// The digit to sort by, or -1 if the pass is not needed.
  int digit;
  /// A whole word, so that a copy reads no padding.
  int is_skewed;
  /// Null input values stand for the rows' positions. Null output keys are not written.
  Rows<Key, Value> in;
  Rows<Key, Value> out;
};

/// A team holds a tile in registers. Warp w has the w-th part of it, with consecutive keys in consecutive lanes, so
/// (warp, item, lane) is the input order. Thread b also does the bookkeeping of bin b.
template <class Order, class Value, tuning::Tiles Size = tuning::Tiles::long_tiles>
struct OnesweepPass {
  using Key = typename Order::Bits;
  static constexpr bool with_values = has_values<Value>;
  static constexpr tuning::PassShape shape = tuning::pass_shape(sizeof(Key), with_values ? sizeof(Value) : 0, Size);
  static constexpr int radix = tuning::radix;
  static constexpr int threads = radix;
  static constexpr int teams_per_sm = shape.teams_per_sm;
  static constexpr int items = shape.items;
  static constexpr int slices = shape.slices;
  static constexpr int tile_size = threads * items;
  static constexpr int slice_size = tile_size / slices;
  static_assert(items % 2 == 0 && items % slices == 0 && tile_size < (1 << 16));
  using BinLookBack = LookBack<radix, shape.look_back_window>;

  struct Scratch {
    union {
      u32 counts[threads / min_lanes][radix];  // by warp and bucket
      Key keys[slice_size];
      Value values[slice_size];
    };
    u16 cursors[threads / min_lanes][radix];  // the position of a warp's next key of a bucket
    Key* key_targets[radix];                  // where each bin's run goes
    Value* value_targets[with_values ? radix : 1];
    RunTable<tile_size, slices> runs;
    ScanScratch<u32, threads> scan;
    u32 tile;
    PassDescriptor<Key, Value> descriptor;
    Order order;
  };

  /// Each item's position in the sorted tile, two to a register.
  struct Positions {
    u32 pairs[items / 2];
    TESSEL_FUNCTION void set(int i, u32 position) {
      pairs[i / 2] = i % 2 == 0 ? position : pairs[i / 2] | position << 16;
    }
    TESSEL_FUNCTION u32 get(int i) const { return i % 2 == 0 ? pairs[i / 2] & 0xffff : pairs[i / 2] >> 16; }
  };

  Order order;
  const PassDescriptor<Key, Value>* descriptor;
  /// Which of the plan's passes this is.
  int pass;
  /// The launch takes `count` rows from `first` on.
  i64 first;
  u32 count;
  /// By digit and bin, where the first row of this launch goes; then the same for the next, which this one writes.
  u64* starts;
  u32* ticket;
  u32* look_back_table;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    if (pass > 1 && descriptor->digit < 0) {  // later passes are often left out, and then take no ticket
      return;
    }
    const u32 tile = claim_tile(team, scratch);
    if (scratch.descriptor.digit < 0) {
      return;
    }
    const int valid = static_cast<int>(min<u32>(count - tile * tile_size, tile_size));
    const i64 tile_first = first + i64{tile} * tile_size;
    const BinLookBack look_back(look_back_table, tile, team.rank(), pass);

    Key keys[items];
    load(team, scratch.descriptor.in.keys.from(tile_first).read_only(), valid, order.last_key(), keys);
    if (Size == tuning::Tiles::roomy_tiles && scratch.descriptor.is_skewed != 0) {
      prefetch(team, scratch.descriptor.in.keys.read_only(), tile_first + tuning::skewed_tiles_ahead * tile_size,
               tile_size, first + count);
    }
    const u32 bin_count = count_bins(team, scratch, keys);
    look_back.publish_aggregate(bin_count);
    const u32 bin_begin = team_exclusive_sum(team, bin_count, scratch.scan);
    set_cursors(team, scratch, bin_begin);

    Positions positions;
    rank_and_stage(team, scratch, keys, positions);
    // Looking back after ranking gives the earlier tiles time to publish.
    u64* const start = starts + scratch.descriptor.digit * radix + team.rank();
    const u64 first_target = *start;
    const u64 target = first_target + look_back.exclusive_prefix(team, bin_count);
    if (tile + 1 == static_cast<u32>(team.count())) {
      start[sizeof(Key) * radix] = target + bin_count;
    }
    scratch.runs.record(team.rank(), static_cast<int>(bin_begin), static_cast<int>(bin_count), valid);
    if (writes_keys(scratch)) {
      scratch.key_targets[team.rank()] = scratch.descriptor.out.keys.from(static_cast<i64>(target)).data;
    }
    if constexpr (with_values) {
      scratch.value_targets[team.rank()] = scratch.descriptor.out.values.from(static_cast<i64>(target)).data;
    }
    write_tile(team, scratch, keys, positions, tile_first, valid);
  }

  template <class Team>
  TESSEL_FUNCTION u32 claim_tile(const Team& team, Scratch& scratch) const {
    if (team.rank() == 0) {
      const PassDescriptor<Key, Value> planned = *descriptor;
      scratch.tile = add_relaxed(ticket, 1U);
      scratch.descriptor = planned;
      scratch.order = order;
      scratch.runs.clear();
    }
    TESSEL_UNROLL
    for (int bucket = 0; bucket < radix; bucket += team.lanes()) {
      scratch.counts[team.warp()][bucket + team.lane()] = 0;
    }
    team.barrier();  // all see the tile, and counts are zero before they are added to
    return scratch.tile;
  }

  /// The offset in the tile of this thread's item 0.
  template <class Team>
  TESSEL_FUNCTION static int own_offset(const Team& team) {
    return team.warp() * team.lanes() * items + team.lane();
  }

  template <class Team, class T>
  TESSEL_FUNCTION static void load(const Team& team, Strided<const T> tile, int valid, T padding, T (&to)[items]) {
    const int offset = own_offset(team);
    if (valid == tile_size && tile.stride == 1) {
      const T* const own = tile.data + offset;
      TESSEL_UNROLL
      for (int i = 0; i < items; ++i) {
        to[i] = own[i * team.lanes()];
      }
    } else {
      i64 index = offset * tile.stride;
      TESSEL_UNROLL
      for (int i = 0; i < items; ++i, index += team.lanes() * tile.stride) {
        optimisation_barrier(index);  // or all the indices are worked out ahead, and spill
        to[i] = i * team.lanes() < valid - offset ? tile.data[index] : padding;
      }
    }
  }

  /// Returns how many of the tile's keys are in this thread's bin.
  template <class Team>
  TESSEL_FUNCTION u32 count_bins(const Team& team, Scratch& scratch, const Key (&keys)[items]) const {
    const int digit = scratch.descriptor.digit;
    TESSEL_UNROLL
    for (int i = 0; i < items; ++i) {
      add_relaxed(&scratch.counts[team.warp()][order.bucket(keys[i], digit)], 1U);
    }
    team.barrier();  // counts are complete before they are summed
    const u32 bucket = team.rank() ^ order.bucket_flip(digit);
    u32 sum = 0;
    TESSEL_UNROLL
    for (int warp = 0; warp < team.warps(); ++warp) {
      sum += scratch.counts[warp][bucket];
    }
    return sum;
  }

  template <class Team>
  TESSEL_FUNCTION void set_cursors(const Team& team, Scratch& scratch, u32 position) const {
    const u32 bucket = team.rank() ^ order.bucket_flip(scratch.descriptor.digit);
    TESSEL_UNROLL
    for (int warp = 0; warp < team.warps(); ++warp) {
      scratch.cursors[warp][bucket] = static_cast<u16>(position);
      position += scratch.counts[warp][bucket];
    }
    team.barrier();  // cursors are set before ranking, and counts are read before keys overwrite them
  }

  /// Finds each key's position in the sorted tile, and stages the keys of the first slice.
  template <class Team>
  TESSEL_FUNCTION void rank_and_stage(const Team& team, Scratch& scratch, Key (&keys)[items],
                                      Positions& positions) const {
    // Read from scratch, or the compiler keeps every bucket that count_bins found, and spills.
    const int same_digit = scratch.descriptor.digit;
    const Order same_order = scratch.order;
    u16* const cursors = scratch.cursors[team.warp()];
    TESSEL_UNROLL
    for (int i = 0; i < items; ++i) {
      optimisation_barrier(keys[i]);
      const u32 position = warp_rank(team, cursors, same_order.bucket(keys[i], same_digit));
      if (slices == 1 || position < slice_size) {
        scratch.keys[position] = keys[i];
      }
      positions.set(i, position);
    }
  }

  TESSEL_FUNCTION static bool writes_keys(const Scratch& scratch) {
    return !with_values || scratch.descriptor.out.keys.data != nullptr;
  }

  template <class Team, class T>
  TESSEL_FUNCTION static void stage(const Team& team, const T (&from)[items], Positions& positions, int slice, T* to) {
    team.barrier();  // the previous slice is written out before this one replaces it
    TESSEL_UNROLL
    for (int i = 0; i < items / 2; ++i) {
      optimisation_barrier(positions.pairs[i]);
    }
    TESSEL_UNROLL
    for (int i = 0; i < items; ++i) {
      const u32 position = positions.get(i) - slice * slice_size;
      if (slices == 1 || position < slice_size) {
        to[position] = from[i];
      }
    }
  }

  template <class Team>
  TESSEL_FUNCTION void write_tile(const Team& team, Scratch& scratch, const Key (&keys)[items], Positions& positions,
                                  i64 tile_first, int valid) const {
    [[maybe_unused]] Value values[items];
    TESSEL_UNROLL
    for (int slice = 0; slice < slices; ++slice) {
      if (slice > 0) {
        stage(team, keys, positions, slice, scratch.keys);
      }
      team.barrier();  // the slice and the run table are complete before they are read
      if constexpr (with_values) {
        if (slice == slices - 1) {  // the keys' registers are free, and the loads overlap the last write
          load_values(team, scratch.descriptor.in.values, tile_first, valid, values);
        }
      }
      if (writes_keys(scratch)) {
        scratch.runs.write(team, slice, scratch.keys, scratch.key_targets, scratch.descriptor.out.keys.stride);
      }
    }
    if constexpr (with_values) {
      TESSEL_UNROLL
      for (int slice = 0; slice < slices; ++slice) {
        stage(team, values, positions, slice, scratch.values);
        team.barrier();  // the slice is complete before it is read
        scratch.runs.write(team, slice, scratch.values, scratch.value_targets, scratch.descriptor.out.values.stride);
      }
    }
  }

  template <class Team>
  TESSEL_FUNCTION static void load_values(const Team& team, Strided<Value> from, i64 tile_first, int valid,
                                          Value (&values)[items]) {
    if (from.data != nullptr) {
      load(team, from.from(tile_first).read_only(), valid, Value{}, values);
      return;
    }
    TESSEL_UNROLL
    for (int i = 0; i < items; ++i) {
      values[i] = static_cast<Value>(tile_first + own_offset(team) + i * team.lanes());
    }
  }
};

}  // namespace tessel::detail::sort
