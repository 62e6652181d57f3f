// segmented_reduce and reduce_by_key on a CPU. Threads take blocks of segments as they come free. A long segment goes
// to a list, whose chunks they share afterwards.
#pragma once

#include <tessel/detail/backend/cpu_chain.hpp>
#include <tessel/detail/backend/cpu_prefetch.hpp>
#include <tessel/detail/backend/cpu_teams.hpp>
#include <tessel/detail/reduce/key_runs.hpp>
#include <tessel/detail/reduce/tuning.hpp>
#include <tessel/detail/reduce/twin_sums.hpp>
#include <tessel/detail/team/list_chunk.hpp>

namespace tessel::detail::reduce {

template <class Job>
class CpuReduction {
  using Value = typename Job::Value;
  static constexpr i64 chunk_rows = tuning::cpu::chunk_rows;
  static constexpr bool adds_reals = std::is_same_v<decltype(Job::op), Plus> && is_real<Value>;
  static constexpr bool adds_own_type = adds_reals && std::is_same_v<decltype(Job::values), Strided<const Value>>;
  static constexpr int padded_terms = 8;

 public:
  CpuReduction(CpuTeams& teams, const Job& job)
      : teams_(teams),
        job_(job),
        chunks_(job.rows, job.columns, chunk_rows, {}, [&](std::size_t bytes) { return teams.workspace(bytes); }) {
    chunks_.count_in(&listed_);
  }

  void run(const OffsetSegments& segments) {
    const i64 work = (job_.rows + segments.count) * job_.columns;
    const i64 sharing = teams_.teams_for(work + 4 * segments.count, tuning::cpu::least_terms_per_team);
    const i64 blocks = ceil_div(work, chunk_rows * sharing) * sharing;
    const i64 block_segments = ceil_div(segments.count, blocks);
    teams_.share_nearby(
        "tessel::reduce::segments", ceil_div(segments.count, block_segments), 0, [&](i64 block, void* /*scratch*/) {
          reduce_block(segments, block * block_segments, min(segments.count, (block + 1) * block_segments));
        });
    reduce_chunks();
  }

  template <class Key>
  void run(const KeyRuns<Key>& runs) {
    constexpr i64 rows = tuning::cpu::key_rows;
    CpuChain<RunsBefore> chain({0, 0});
    teams_.share("tessel::reduce::runs", ceil_div(runs.n, rows), rows * sizeof(i64), [&](i64 chunk, void* scratch) {
      auto* const lasts = static_cast<i64*>(scratch);
      const i64 end = min(runs.n, (chunk + 1) * rows);
      int count = list_ends(runs, chunk * rows, min(end, runs.n - 1), lasts);
      if (end == runs.n) {
        lasts[count++] = end - 1;
      }
      const RunsBefore before = chain.pass(chunk, [&](const RunsBefore& earlier) {
        return JoinRuns()(earlier, {count, count > 0 ? lasts[count - 1] + 1 : 0});
      });
      const auto run_at = [&](i64 k) {
        const i64 begin = k > 0 ? lasts[k - 1] + 1 : before.end;
        return Segment{before.count + k, begin, lasts[k] + 1 - begin};
      };
      const int written = runs.tally.room(before.count, count);
      for (int k = 0; k < written; ++k) {
        runs.name(run_at(k));
      }
      reduce_each(0, written, run_at);
    });
    runs.tally.finish(chain.total().count);
    reduce_chunks();
  }

 private:
  /// Lists the rows of [first, end) that end a run, and returns their count. Meanwhile their values are fetched.
  template <class Key>
  int list_ends(const KeyRuns<Key>& runs, i64 first, i64 end, i64* lasts) const {
    int count = 0;
    for (; is_integer<Key> && runs.keys.stride == 1 && first + mask_rows <= end; first += mask_rows) {
      prefetch_ahead<mask_rows>(runs.keys.data + first, tuning::cpu::keys_ahead);
      if (job_.values.stride == 1) {
        prefetch_ahead<mask_rows>(job_.terms(first, 0).data, 0);
      }
      const KeyRuns<Key> rest{{runs.keys.data + first}, runs.n - first, {}, runs.tally};
      count += list_by_mask(
          first, [&rest](int i) { return rest.ends_within_at(i); }, lasts + count);
    }
    return count + list_chunk(
                       first, end, [runs](i64 i) { return runs.ends_within_at(i); }, lasts + count);
  }

  /// The offsets are read a batch at a time, so that their type is tested seldom.
  void reduce_block(const OffsetSegments& segments, i64 begin, i64 end) const {
    constexpr i64 batch = tuning::cpu::batch_segments;
    i64 offsets[batch + 1];
    for (i64 first = begin; first < end; first += batch) {
      const i64 count = min(batch, end - first);
      segments.offsets.read(first, count + 1, offsets);
      if constexpr (adds_own_type) {
        if (are_even_leaves(offsets, count)) {
          add_even_leaves(first, count, offsets[0], offsets[1] - offsets[0],
                          std::make_integer_sequence<int, leaf_terms>());
          continue;
        }
        if (fit_padding(offsets, count)) {
          add_all_padded(first, count, offsets);
          continue;
        }
      }
      reduce_each(0, count, [&offsets, first, rows = job_.rows, faults = job_.faults](i64 k) {
        return checked_segment(first + k, offsets[k], offsets[k + 1], rows, faults);
      });
    }
  }

  /// Whether they are short, contiguous, within the rows and of one length, as a mesh's cells often are.
  [[nodiscard]] bool are_even_leaves(const i64* offsets, i64 count) const {
    const auto length_of = [offsets](i64 k) { return static_cast<u64>(offsets[k + 1]) - static_cast<u64>(offsets[k]); };
    const u64 length = length_of(0);
    if (job_.values.stride != 1 || job_.columns != 1 || length - 1 >= leaf_terms || length != length_of(count / 2) ||
        offsets[0] < 0 || offsets[0] > job_.rows - count * static_cast<i64>(length)) {
      return false;
    }
    u64 differences = 0;
    for (i64 k = 1; k < count; ++k) {
      differences |= length_of(k) ^ length;
    }
    return differences == 0;
  }

  /// For those, one jump chooses the tree of all.
  template <int... Less>
  __attribute__((noinline)) void add_even_leaves(i64 first, i64 count, i64 begin, i64 length,
                                                 std::integer_sequence<int, Less...> /*n*/) const {
    const Job job = job_;  // which no store can alias
    const auto add = [&](auto each) {
      for (i64 k = 0; k < count; ++k) {
        const Value* const terms = job.values.data + begin + k * each();
        prefetch_ahead<each()>(terms, tuning::cpu::terms_ahead);
        job.store(first + k, 0, add_contiguous<each()>(terms));
      }
    };
    ((length == Less + 1 ? add(std::integral_constant<int, Less + 1>()) : void()), ...);
  }

  /// Whether add_padded can take them all.
  [[nodiscard]] bool fit_padding(const i64* offsets, i64 count) const {
    if (job_.values.stride != 1 || job_.columns != 1 || offsets[0] < 0 || offsets[count] < offsets[0] ||
        offsets[count] > job_.rows - padded_terms || offsets[count] - offsets[0] > count * padded_terms) {
      return false;
    }
    u64 beyond = 0;
    for (i64 k = 0; k < count; ++k) {
      const u64 length = static_cast<u64>(offsets[k + 1]) - static_cast<u64>(offsets[k]);
      beyond |= length | (padded_terms - length);
    }
    return beyond >> 63 == 0;
  }

  __attribute__((noinline)) void add_all_padded(i64 first, i64 count, const i64* offsets) const {
    Job job = job_;  // which no store can alias
    job.values.stride = 1;
    for (i64 k = 0; k < count; ++k) {
      add_padded(job, {first + k, offsets[k], offsets[k + 1] - offsets[k]}, 0);
    }
  }

  template <bool Contiguous>
  __attribute__((noinline)) static Value fold(const Job& job, const Segment& segment, i64 column) {
    const auto terms = job.terms(segment.begin, column);
    const auto term = [terms](i64 i) { return Job::value_of(Contiguous ? terms.data[i] : terms[i]); };
    if constexpr (Job::is_counting) {  // any order gives the same
      Value total = term(0);
      for (i64 i = 1; i < segment.length; ++i) {
        total = job.op(total, term(i));
      }
      return total;
    } else {
      return fold_serially(segment.length, term, job.op);
    }
  }

  template <class SegmentAt>
  void reduce_each(i64 begin, i64 end, const SegmentAt& segment_at) const {
    job_.values.stride == 1 ? reduce_each<true>(begin, end, segment_at) : reduce_each<false>(begin, end, segment_at);
  }

  template <bool Contiguous, class SegmentAt>
  void reduce_each(i64 begin, i64 end, const SegmentAt& segment_at) const {
    Job job = job_;  // which no store can alias
    job.values.stride = Contiguous ? 1 : job.values.stride;
    i64 column = 0;
    if constexpr (!Contiguous && adds_reals) {
      column = add_columns_abreast(begin, end, segment_at);
    }
    const auto length_of = [&](i64 k) { return segment_at(min(begin + k, end - 1)).length; };
    const bool lengths_vary = end > begin && (length_of(0) != length_of(1) || length_of(0) != length_of(2));
    for (; column < job.columns; ++column) {
      for (i64 index = begin; index < end; ++index) {
        const Segment segment = segment_at(index);
        if constexpr (Contiguous && adds_reals) {
          if (lengths_vary && static_cast<u64>(segment.length) <= padded_terms &&
              segment.begin + padded_terms <= job.rows) {
            add_padded(job, segment, column);
            continue;
          }
        }
        if (static_cast<u64>(segment.length) <= leaf_terms) {
          reduce_leaf<Contiguous>(job, segment, column, std::make_integer_sequence<int, leaf_terms>());
        } else if (segment.length > chunk_rows) {
          chunks_.describe(segment, column, chunks_.reserve(segment), 0, 1);
        } else if (segment.length > 0) {
          job.store(segment.index, column, fold<Contiguous>(job, segment, column));
        }
      }
    }
  }

  /// Returns how many columns it has taken, which is all if several lie side by side.
  template <class SegmentAt>
  [[nodiscard]] i64 add_columns_abreast(i64 begin, i64 end, const SegmentAt& segment_at) const {
    i64 column = 0;
    while (job_.value_column_stride == 1 && job_.columns - column >= 2) {
      const bool three = (job_.columns - column) % 2 == 1;
      for (i64 index = begin; index < end; ++index) {
        three ? add_abreast<3>(segment_at(index), column) : add_abreast<2>(segment_at(index), column);
      }
      column += three ? 3 : 2;
    }
    return column;
  }

  /// Columns that lie side by side go through the tree together, and share its mispredicted jumps.
  template <int Count>
  __attribute__((noinline, flatten)) void add_abreast(const Segment& segment, i64 first) const {
    if (segment.length <= 0 || segment.length > chunk_rows) {
      for (i64 column = first; segment.length >= 0 && column < first + Count; ++column) {
        segment.length == 0 ? job_.store_empty(segment.index, column)
                            : chunks_.describe(segment, column, chunks_.reserve(segment), 0, 1);
      }
      return;
    }
    struct Row {
      Value values[Count];
    };
    const auto row_of = [](const auto& value_of) {
      Row row;
      for (int k = 0; k < Count; ++k) {
        row.values[k] = value_of(k);
      }
      return row;
    };
    const auto rows = job_.terms(segment.begin, first);
    const Row totals = fold_serially(
        segment.length, [&](i64 i) { return row_of([&](int k) { return Job::value_of((&rows[i])[k]); }); },
        [&](const Row& a, const Row& b) { return row_of([&](int k) { return Plus()(a.values[k], b.values[k]); }); });
    for (int k = 0; k < Count; ++k) {
      job_.store(segment.index, first + k, totals.values[k]);
    }
  }

  /// Where lengths vary, this saves a mispredicted jump. Zeros stand for the terms past the end. They could change only
  /// the sign of a zero, which the identity does anyway.
  __attribute__((always_inline)) static void add_padded(const Job& job, const Segment& segment, i64 column) {
    using Bits = BitsOf<Value>;
    constexpr Bits all = ~Bits{0};
    static constexpr Bits masks[2 * padded_terms] = {all, all, all, all, all, all, all, all};
    const auto* const terms = job.terms(segment.begin, column).data;
    const Bits* const own = masks + padded_terms - segment.length;
    const auto term = [&](int i) {
      return bit_cast<Value>(static_cast<Bits>(bit_cast<Bits>(Job::value_of(terms[i])) & own[i]));
    };
    job.store(segment.index, column, fold_exactly<padded_terms>(0, term, job.op));
  }

  /// One jump chooses the tree of a short segment, or that it is empty.
  template <bool Contiguous, int... Less>
  __attribute__((always_inline)) static void reduce_leaf(const Job& job, const Segment& segment, i64 column,
                                                         std::integer_sequence<int, Less...> /*n*/) {
    const auto terms = job.terms(segment.begin, column);
    const auto term = [terms](i64 i) { return Job::value_of(Contiguous ? terms.data[i] : terms[i]); };
    const auto reduce = [&](auto length) __attribute__((always_inline)) {
      if constexpr (Contiguous && length() > leaf_terms / 2) {
        prefetch_ahead<length()>(terms.data, tuning::cpu::terms_ahead);
      }
      if constexpr (Contiguous && adds_own_type) {
        job.store(segment.index, column, add_contiguous<length()>(terms.data));
      } else {
        job.store(segment.index, column, fold_exactly<length()>(0, term, job.op));
      }
      return true;
    };
    if (!((segment.length == Less + 1 && reduce(std::integral_constant<int, Less + 1>())) || ...)) {
      job.store_empty(segment.index, column);
    }
  }

  void reduce_chunks() const {
    const u32 size = chunks_.size();
    if (size == 0) {
      return;
    }
    teams_.share("tessel::reduce::chunks", size, 0, [&](i64 slot, void* /*scratch*/) {
      if (const auto& entry = chunks_[slot]; entry.count > 0) {
        const Segment chunk = chunks_.chunk(slot, entry);
        chunks_.total(slot) =
            job_.values.stride == 1 ? fold<true>(job_, chunk, entry.column) : fold<false>(job_, chunk, entry.column);
      }
    });
    for (u32 slot = 0; slot < size && chunks_[slot].count > 0; slot += chunks_[slot].count) {
      const auto& entry = chunks_[slot];
      PairwiseStack<Value> stack;
      for (u32 chunk = 0; chunk + 1 < entry.count; ++chunk) {
        stack.push(chunks_.total(slot + chunk), job_.op);
      }
      job_.store(entry.segment.index, entry.column, stack.finish(chunks_.total(slot + entry.count - 1), job_.op));
    }
  }

  CpuTeams& teams_;
  const Job& job_;
  ChunkList<Value> chunks_;
  u32 listed_ = 0;
};

}  // namespace tessel::detail::reduce
