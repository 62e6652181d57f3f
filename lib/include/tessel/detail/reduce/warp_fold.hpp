// A warp reduces segments of any mix of lengths, all in the tree of pairwise.hpp.
//
// A lane loads a few neighbouring terms and joins them, and shuffles join the lanes. Short segments go side by side,
// each to a group of lanes that suits the mean length. A longer one takes the whole warp, and one longer than a chunk
// goes to a list, for long_segments.hpp.
#pragma once

#include <tessel/detail/backend/lanes.hpp>
#include <tessel/detail/reduce/segments.hpp>
#include <tessel/detail/reduce/tuning.hpp>

namespace tessel::detail::reduce {

template <class Job>
struct WarpFold {
  using Value = typename Job::Value;
  static constexpr int items = sizeof(Value) <= 16 ? tuning::lane_items : 1;
  static constexpr int rows = tuning::lane_rows;
  /// What a warp loads at once, and the most that it reduces: a lane keeps the total of each round.
  static constexpr int round_terms = min_lanes * items * rows;
  static constexpr int most_terms = min_lanes * round_terms;
  /// Wider values need more registers.
  static constexpr int threads_per_sm = sizeof(Value) <= 8 ? 1280 : sizeof(Value) <= 16 ? 768 : 512;

  Job job;
  ChunkList<Value> chunks;

  /// The lanes for each short segment.
  TESSEL_FUNCTION static int width_for(i64 terms, i64 segments, int lanes) {
    int width = 1;
    while (width < lanes && segments * width * items * (width == 1 ? rows : 1) < terms) {
      width *= 2;
    }
    return width;
  }

  /// Lists the lanes' segments that are longer than a chunk, and returns whether there were any.
  template <class Team>
  TESSEL_FUNCTION bool list(const Team& team, const Segment& own, i64 column) const {
    const auto listed = team.ballot(own.length > chunks.chunk_rows());
    for (auto others = listed; others != 0; others &= others - 1) {
      list_one(team, of_lane(team, own, trailing_zeros(others)), column);
    }
    return listed != 0;
  }

  template <class Team>
  TESSEL_FUNCTION void list_one(const Team& team, const Segment& segment, i64 column) const {
    const u32 first = team.shuffle(team.lane() == 0 ? chunks.reserve(segment) : 0, 0);
    chunks.describe(segment, column, first, team.lane(), team.lanes());
  }

  template <class Team>
  TESSEL_FUNCTION static Segment of_lane(const Team& team, const Segment& own, int lane) {
    return {own.index - team.lane() + lane, team.shuffle(own.begin, lane), team.shuffle(own.length, lane)};
  }

  /// Each lane passes a segment, or one of length -1. Their indices are consecutive. If `Listed`, they have been given
  /// to `list`.
  template <bool Listed, class Team>
  TESSEL_FUNCTION void reduce(const Team& team, const Segment& own, i64 column, int width) const {
    if (own.length == 0) {
      job.store_empty(own.index, column);
    }
    const int most_rounds = width == 1 ? tuning::lone_rounds : width == team.lanes() ? 0 : Listed ? 2 : width;
    const i64 most_short = min(most_rounds * width * items * rows, chunks.chunk_rows());
    const int short_length = own.length > 0 && own.length <= most_short ? static_cast<int>(own.length) : 0;
    if (width > 1) {
      reduce_in_groups(team, own, short_length, column, width);
    } else if (short_length > 0) {
      job.store(own.index, column, fold_alone(job.terms(own.begin, column), short_length));
    }
    for (auto others = team.ballot(own.length > most_short); others != 0; others &= others - 1) {
      reduce_one<Listed>(team, of_lane(team, own, trailing_zeros(others)), column);
    }
  }

  template <class Team>
  TESSEL_FUNCTION void reduce_in_groups(const Team& team, const Segment& own, int short_length, i64 column,
                                        int width) const {
    const int groups = team.lanes() >> trailing_zeros(static_cast<u32>(width));
    const int group = team.lane() >> trailing_zeros(static_cast<u32>(width));
    const auto shorts = team.ballot(short_length > 0);
    for (int first = 0; first < team.lanes() && shorts >> first != 0; first += groups) {
      const int length = team.shuffle(short_length, first + group);
      const Value total = fold_rows(team, width, team.shuffle(own.begin, first + group), length, column);
      if ((team.lane() & (width - 1)) == 0 && length > 0) {
        job.store(own.index - team.lane() + first + group, column, total);
      }
    }
  }

  template <class T>
  TESSEL_FUNCTION Value fold_alone(Strided<const T> terms, int count) const {
    constexpr int step = items * rows;
    const auto fold_step = [&](int round) {
      const int left = count - round * step;
      const T* next = &terms[round * step];
      Blank<Value> loaded[step];
      TESSEL_UNROLL
      for (int item = 0; item < step; ++item) {
        if (item < left) {
          loaded[item].value = Job::value_of(next[item * terms.stride]);
        }
      }
      return fold_up_to<step>(
          0, left, [&](int item) { return loaded[item].value; }, job.op);
    };
    return fold_up_to<tuning::lone_rounds>(0, (count + step - 1) / step, fold_step, job.op);
  }

  template <bool Listed, class Team>
  TESSEL_FUNCTION void reduce_one(const Team& team, const Segment& segment, i64 column) const {
    if (segment.length > chunks.chunk_rows()) {
      if (!Listed) {
        list_one(team, segment, column);
      }
      return;
    }
    const Value total = fold_rows(team, team.lanes(), segment.begin, static_cast<int>(segment.length), column);
    if (team.lane() == 0) {
      job.store(segment.index, column, total);
    }
  }

  /// Each group of `width` lanes passes its own rows, and its first lane gets their total.
  template <class Team>
  TESSEL_FUNCTION Value fold_rows(const Team& team, int width, i64 begin, int count, i64 column) const {
    const int place = team.lane() & (width - 1);
    const int step = width * items * rows;
    auto terms = job.terms(begin, column);
    Value kept = job.filler();
    int round = 0;
    for (int left = count; team.ballot(left > 0) != 0; left -= step, ++round) {
      Value total = fold_round(team, width, left, terms, [](const auto& term) { return Job::value_of(term); });
      if (round > 0) {
        total = team.shuffle(total, team.lane() - place);
      }
      kept = place == round ? total : kept;
      terms = terms.from(left > step ? step : 0);
    }
    return round > 1
               ? fold_lanes(team, width, (count + step - 1) >> trailing_zeros(static_cast<u32>(step)), kept, job.op)
               : kept;
  }

  /// The first `count` terms, or as many as the group loads at once.
  template <class Team, class T, class Convert>
  TESSEL_FUNCTION Value fold_round(const Team& team, int width, int count, Strided<const T> terms,
                                   const Convert& convert) const {
    const int own = (team.lane() & (width - 1)) * items;
    const int row_terms = width * items;
    Blank<Value> loaded[rows][items];
    const auto load = [&](const T* first, auto stride) {
      TESSEL_UNROLL
      for (int row = 0; row < rows; ++row) {
        TESSEL_UNROLL
        for (int item = 0; item < items; ++item) {
          if (own + row * row_terms + item < count) {
            loaded[row][item].value = convert((first + (own + row * row_terms) * stride)[item * stride]);
          }
        }
      }
    };
    terms.stride == 1 ? load(terms.data, 1) : load(terms.data, terms.stride);
    const auto fold_row = [&](int row) {
      const int left = count - row * row_terms;
      const Value sum = fold_up_to<items>(
          0, left - own, [&](int item) { return loaded[row][item].value; }, job.op);
      return fold_lanes(team, width, (left + items - 1) / items, sum, job.op);
    };
    static_assert(rows == 2);
    const Value first_row = fold_row(0);
    if (team.ballot(count > row_terms) == 0) {
      return first_row;
    }
    const Value second_row = fold_row(1);
    return count > row_terms && own == 0 ? job.op(first_row, second_row) : first_row;
  }
};

}  // namespace tessel::detail::reduce
