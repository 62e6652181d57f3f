// A GPU team moves a tile of rows, in all the slabs of a list.
#pragma once

#include <tessel/detail/permute/slabs.hpp>
#include <tessel/detail/permute/tuning.hpp>

namespace tessel::detail::permute {

/// Row `first` + k of each target takes row source(k), unless that is negative, for k below `count`. The work is cut
/// into turns, which `parts` teams may share: a column, or as many words in the order of the target's memory.
template <class Team, class Source>
class TileMover {
  static constexpr int items = tuning::words_in_flight;

 public:
  static constexpr int rows = Team::threads * items;

  TESSEL_FUNCTION TileMover(const Team& team, const Source& source, int count, i64 first)
      : source_(source), rank_(team.rank()), count_(count), first_(first) {
    TESSEL_UNROLL
    for (int item = 0; item < items; ++item) {
      const int k = rank_ + item * Team::threads;
      own_[item] = k < count ? source(k) : -1;
    }
  }

  TESSEL_FUNCTION void move(const SlabList& list, i64 part = 0, i64 parts = 1) const {
    i64 turn = part;
    TESSEL_UNROLL_BY(1)
    for (int s = 0; s < list.count; ++s) {
      const Slab& slab = list.slabs[s];
      if (slab.cols == 1 && turn > 0) {  // the usual turn of another team
        --turn;
        continue;
      }
      const bool flat = slab.by_rows() || count_ < tuning::least_rows_by_column;
      const i64 turns = flat ? (count_ * slab.cols + rows - 1) / rows : slab.cols;
      slab.with_word([&](auto word) {
        TESSEL_UNROLL_BY(1)
        for (; turn < turns; turn += parts) {
          flat ? move_words<decltype(word)>(slab, turn * rows) : move_column<decltype(word)>(slab, turn);
        }
      });
      turn -= turns;
    }
  }

 private:
  template <class Word>
  TESSEL_FUNCTION void move_column(const Slab& slab, i64 j) const {
    Word words[items] = {};
    TESSEL_UNROLL
    for (int item = 0; item < items; ++item) {
      if (own_[item] >= 0) {
        words[item] = slab.from.at<Word>(own_[item], j);
      }
    }
    TESSEL_UNROLL
    for (int item = 0; item < items; ++item) {
      if (own_[item] >= 0) {
        slab.to.at<Word>(first_ + rank_ + item * Team::threads, j) = words[item];
      }
    }
  }

  template <class Word>
  TESSEL_FUNCTION void move_words(const Slab& slab, i64 first_word) const {
    constexpr int at_once = sizeof(Word) > 8 ? items / 2 : items;  // which saves registers
    const bool by_rows = slab.by_rows();
    const i64 line = by_rows ? slab.cols : count_;
    TESSEL_UNROLL_BY(1)
    for (i64 t = first_word + rank_; t < first_word + rows; t += at_once * Team::threads) {
      Word words[at_once] = {};
      Word* targets[at_once] = {};
      TESSEL_UNROLL
      for (int item = 0; item < at_once; ++item) {
        const i64 across = (t + item * Team::threads) / line;
        const i64 along = t + item * Team::threads - across * line;
        const i64 k = by_rows ? across : along;
        const i64 j = by_rows ? along : across;
        if (const i64 row = k < count_ && j < slab.cols ? source_(static_cast<int>(k)) : -1; row >= 0) {
          words[item] = slab.from.at<Word>(row, j);
          targets[item] = &slab.to.at<Word>(first_ + k, j);
        }
      }
      TESSEL_UNROLL
      for (int item = 0; item < at_once; ++item) {
        if (targets[item] != nullptr) {
          *targets[item] = words[item];
        }
      }
    }
  }

  const Source& source_;
  int rank_;
  int count_;
  i64 first_;
  i64 own_[items] = {};
};

}  // namespace tessel::detail::permute
