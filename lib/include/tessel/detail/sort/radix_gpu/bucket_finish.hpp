// Finishes a sort of 32-bit integers that only their two leading digits have ordered, in one move of the rows where the
// other two digits would take two. It pays only if the keys are spread evenly, which spread_probe.hpp shows.
//
// A team takes a few whole buckets, and spreads their keys over thousands of narrow bins in scratch. Each key is then
// a few places from its own, and odd-even transposition in registers takes it there.
#pragma once

#include <tessel/detail/sort/merge_gpu/sort_ranges.hpp>
#include <tessel/detail/sort/radix_gpu/plan_passes.hpp>
#include <tessel/detail/team/vector_load.hpp>

namespace tessel::detail::sort {

/// What it sorts are words: a key's distance from the first bucket's start, and below that any value's place. The rows
/// are contiguous.
template <class Order, class Value>
struct FinishBuckets {
  static constexpr int threads = tuning::bucket_threads;
  static constexpr int items = tuning::bucket_items;
  static constexpr int capacity = threads * items;
  static constexpr int teams_per_sm = has_values<Value> ? 2 : 3;
  static constexpr int place_bits = has_values<Value> ? tuning::bucket_place_bits : 0;
  static constexpr int bin_bits = has_values<Value> ? 13 : 12;
  /// Two bins share a word, and each thread scans so many words.
  static constexpr int thread_pairs = (1 << bin_bits) / 2 / threads;
  /// So many phases of transposition order a bin of so many keys, and bring a thread words from no further away.
  static constexpr int phases = 8;
  static_assert(capacity <= 1 << tuning::bucket_place_bits && items % 4 == 0);

  struct Scratch {
    alignas(16) u32 words[phases + capacity + items + phases];
    union {
      alignas(16) u32 pairs[threads * thread_pairs];
      u16 starts[1 << bin_bits];
    };
    ScanScratch<u32, threads> scan;
    u32 fullest;
  };

  RadixJob<Order, Value> job;
  const RowRange* ranges;
  RowRange* ranges_to_merge;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    job.finish_ranges(team, ranges, ranges_to_merge, [&](const RowRange& range, u32 index) {
      return range.size() == 0 || (range.size() <= capacity && finish(team, scratch, range, index));
    });
  }

  /// Calls visit(item, place, is_row) for the thread's striped places, as far as its warp has any rows.
  template <class Team, class Visit>
  TESSEL_FUNCTION static void each(const Team& team, int count, const Visit& visit) {
    int left = count - team.warp() * team.lanes();
    optimisation_barrier(left);  // or every test is kept from one call to the next
    TESSEL_UNROLL
    for (int item = 0; item < items; ++item) {
      if (unrolls_despite_break && item * threads >= left) {
        break;
      }
      if (unrolls_despite_break || item * threads < left) {
        visit(item, team.rank() + item * threads, item * threads < left - team.lane());
      }
    }
  }

  template <class Team, class T>
  TESSEL_FUNCTION static void load(const Team& team, const T* from, int count, T (&to)[items]) {
    const T* const own = from + team.rank();
    TESSEL_UNROLL
    for (int item = 0; item < items; ++item) {
      to[item] = item * threads < count - team.rank() ? own[item * threads] : T{};
    }
  }

  template <class Team, class T, class Element>
  TESSEL_FUNCTION static void store(const Team& team, T* to, int count, const Element& element) {
    T* const own = to + team.rank();
    each(team, count, [&](int item, int place, bool is_row) {
      if (const T value = element(item, place); is_row) {
        own[item * threads] = value;
      }
    });
  }

  /// Between registers and scratch, four words at a time.
  template <int Count>
  TESSEL_FUNCTION static void read_words(const u32* from, u32* to) {
    TESSEL_UNROLL
    for (int i = 0; i < Count; i += 4) {
      const Packet<u32> packet = load_packet(reinterpret_cast<const Packet<u32>*>(from + i));
      TESSEL_UNROLL
      for (int j = 0; j < 4; ++j) {
        to[i + j] = packet.item[j];
      }
    }
  }

  template <int Count>
  TESSEL_FUNCTION static void write_words(const u32* from, u32* to) {
    TESSEL_UNROLL
    for (int i = 0; i < Count; i += 4) {
      *reinterpret_cast<Packet<u32>*>(to + i) = {{from[i], from[i + 1], from[i + 2], from[i + 3]}};
    }
  }

  /// Returns false, having written nothing, if a bin is too full. Two passes leave the rows in the primary buffer.
  template <class Team>
  TESSEL_FUNCTION bool finish(const Team& team, Scratch& scratch, const RowRange& range, u32 number) const {
    const auto count = static_cast<int>(range.size());
    const Rows<u32, Value> rows = job.buffers.primary.from(range.begin);
    const u32 span = job.plan->range_buckets << 16;
    const u32 least = number * span;
    u32 words[items];
    load(team, rows.keys.data, count, words);
    const int fullest = put_in_bins(team, scratch, words, count, least, ceil_log2(span) - bin_bits + place_bits);
    if (fullest > tuning::most_keys_in_bin) {
      return false;
    }
    [[maybe_unused]] Value values[items] = {};
    if constexpr (has_values<Value>) {
      load(team, rows.values.data, count, values);
    }
    TESSEL_UNROLL_BY(1)
    for (int done = 0; done < fullest; done += phases) {
      transpose(team, scratch, count);
    }
    team.barrier();  // the words are in order before they are read
    store(team, rows.keys.data, count, [&](int item, int place) {
      words[item] = scratch.words[phases + min(place, count - 1)];
      return job.order.key_of(least + (words[item] >> place_bits));
    });
    if constexpr (has_values<Value>) {
      move_values(team, scratch, words, values, count);
      store(team, rows.values.data, count, [&](int item, int /*place*/) { return values[item]; });
    }
    return true;
  }

  /// Makes words of the keys, and stages them by bin, between words that stay first and last. Returns the most in a
  /// bin.
  template <class Team>
  TESSEL_FUNCTION int put_in_bins(const Team& team, Scratch& scratch, u32 (&words)[items], int count, u32 least,
                                  int bin_shift) const {
    team.barrier();  // the previous range is done with scratch
    TESSEL_UNROLL
    for (int i = 0; i < thread_pairs; i += 4) {
      *reinterpret_cast<Packet<u32>*>(scratch.pairs + i * threads + 4 * team.rank()) = {};
    }
    if (team.rank() == 0) {
      scratch.fullest = 0;
    }
    team.barrier();  // the bins are empty before they are added to
    u32 arrivals[items] = {};
    // A lane with no row adds nothing to the first bin.
    each(team, count, [&](int item, int place, bool is_row) {
      const u32 word = (job.order.ordinal(words[item]) - least) << place_bits | (has_values<Value> ? place : 0);
      words[item] = is_row ? word : 0;
      const u32 bin = words[item] >> bin_shift;
      arrivals[item] = add_relaxed(&scratch.pairs[bin / 2], (is_row ? 1U : 0U) << (bin % 2 * 16)) >> (bin % 2 * 16);
    });
    find_starts(team, scratch);
    each(team, count, [&](int item, int /*place*/, bool is_row) {
      if (const u32 place = (scratch.starts[words[item] >> bin_shift] + arrivals[item]) & 0xffff; is_row) {
        scratch.words[phases + place] = words[item];
      }
    });
    if (team.rank() < phases + items + phases) {
      scratch.words[team.rank() + (team.rank() < phases ? 0 : count)] = team.rank() < phases ? 0 : ~0U;
    }
    return static_cast<int>(scratch.fullest);
  }

  /// Turns the bins' counts into their first places, and finds the largest.
  template <class Team>
  TESSEL_FUNCTION static void find_starts(const Team& team, Scratch& scratch) {
    team.barrier();  // the counts are complete before they are scanned
    u32* const own = scratch.pairs + team.rank() * thread_pairs;
    u32 pairs[thread_pairs];
    read_words<thread_pairs>(own, pairs);
    u32 total = 0;
    u32 fullest = 0;
    TESSEL_UNROLL
    for (int i = 0; i < thread_pairs; ++i) {
      total += pairs[i];
      fullest = max(fullest, max(pairs[i] << 16, pairs[i]));
    }
    if (fullest = team.template reduce_max<threads>(fullest >> 16); team.lane() == 0) {
      max_relaxed(&scratch.fullest, fullest);
    }
    u32 start = team_exclusive_sum(team, (total & 0xffff) + (total >> 16), scratch.scan);
    TESSEL_UNROLL
    for (int i = 0; i < thread_pairs; ++i) {
      const u32 starts = start * 0x10001 + (pairs[i] << 16);
      start = (starts + pairs[i]) >> 16;
      pairs[i] = starts;
    }
    write_words<thread_pairs>(pairs, own);
    team.barrier();  // the starts are set before they are read
  }

  /// A thread takes its own words and their neighbours, whose steps it repeats, and so needs no others' results.
  template <class Team>
  TESSEL_FUNCTION static void transpose(const Team& team, Scratch& scratch, int count) {
    constexpr int window = phases + items + phases;
    u32* const first = scratch.words + team.rank() * items;
    const bool has_words = team.rank() * items < count;
    u32 own[window] = {};
    team.barrier();  // the words are staged before they are read
    if (has_words) {
      read_words<window>(first, own);
      TESSEL_UNROLL
      for (int phase = 0; phase < phases; ++phase) {
        TESSEL_UNROLL
        for (int i = phase; i + 1 < window - phase; i += 2) {
          const u32 lesser = min(own[i], own[i + 1]);
          own[i + 1] = max(own[i], own[i + 1]);
          own[i] = lesser;
        }
      }
    }
    team.barrier();  // all have read their neighbours' words before any is replaced
    if (has_words) {
      write_words<items>(own + phases, first + phases);
    }
  }

  /// Gives each thread the values of its words. Wider ones pass through scratch in halves.
  template <class Team>
  TESSEL_FUNCTION static void move_values(const Team& team, Scratch& scratch, const u32 (&words)[items],
                                          Value (&values)[items], int count) {
    constexpr int parts = (sizeof(Value) + 3) / 4;
    TESSEL_UNROLL
    for (int part = 0; part < parts; ++part) {
      team.barrier();  // what scratch held has been read
      each(team, count,
           [&](int item, int place, bool /*is_row*/) { scratch.words[place] = static_cast<u32>(values[item]); });
      team.barrier();  // all values are staged before any is taken
      each(team, count, [&](int item, int /*place*/, bool /*is_row*/) {
        const u64 word = scratch.words[words[item] & ((1U << place_bits) - 1)];
        values[item] = static_cast<Value>(static_cast<u64>(values[item]) >> 32 | word << (32 * (parts - 1)));
      });
    }
  }
};

}  // namespace tessel::detail::sort
