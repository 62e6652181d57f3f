// The narrow quicksort, for comparators: all teams split the large pieces together, then each takes small pieces,
// splits them until they fit the cache, and merges them there.
#pragma once

#include <tessel/core/layout.hpp>
#include <tessel/sort/narrow_segments.hpp>
#include <tessel/sort/narrow_split.hpp>

namespace tessel::detail {

template <class Order, class Value>
class NarrowQuicksort {
  using Key = typename Order::Key;
  using Merge = NarrowMerge<Order, Value>;
  using Split = NarrowSplit<Order, Value>;
  static constexpr std::size_t scratch_bytes = sizeof(typename Merge::Scratch);

 public:
  NarrowQuicksort(NarrowTeams& teams, const SortJob<Order, Value>& job)
      : teams_(teams), job_(job), sides_{job.rows, {}}, most_alone_(job.n) {
    const int sharing = teams_for(job.n);
    if (sharing > 1) {
      most_alone_ = larger<i64>(Merge::capacity, job.n / sharing / sort_tuning::narrow::pieces_per_team);
    }
    const i64 spare_rows = job.n > Merge::capacity ? job.n : 0;
    BlockLayout layout;
    const auto keys = layout.add<Key>(spare_rows);
    const auto values = layout.add<Value>(has_values<Value> ? spare_rows : 0);
    const auto cells = layout.add<ShareCells>(job.n > most_alone_ ? sharing : 0);
    void* const block = teams.workspace(layout.bytes());
    sides_.spare = {{keys.in(block)}, {values.in(block)}};
    cells_ = cells.in(block);
    if (job.only_reserve) {  // Kokkos allocates scratch at a launch, and that too must come before anything is written
      teams.run("tessel::sort::finish", 1, scratch_bytes, [](int /*team*/, void* /*scratch*/) {});
    }
  }

  void run() const {
    const auto alone = [this](i64 begin, i64 size, void* scratch) { sort_alone({begin, size, 0}, scratch); };
    const auto together = [this](i64 begin, i64 size) { sort_together({begin, size, 0}); };
    if (job_.segments != nullptr) {
      for_each_segment(teams_, *job_.segments, most_alone_, scratch_bytes, alone, together);
    } else if (job_.n > most_alone_) {
      together(0, job_.n);
    } else {
      teams_.run("tessel::sort::finish", 1, scratch_bytes,
                 [&](int /*team*/, void* scratch) { alone(0, job_.n, scratch); });
    }
  }

 private:
  /// Rows that have been split `level` times, and so are on that side. If they are `equal`, they are in order.
  struct Piece {
    i64 begin;
    i64 size;
    int level;
    bool equal = false;
  };

  [[nodiscard]] int teams_for(i64 rows) const {
    return teams_.teams_for(rows, sort_tuning::narrow::least_rows_per_team);
  }

  [[nodiscard]] Split split_of(const Piece& piece) const {
    return {job_.order, sides_[piece.level].from(piece.begin), sides_[piece.level + 1].from(piece.begin), piece.size};
  }

  /// `first` has the cells of the piece's first share.
  static Piece part(const Piece& piece, const Split& split, const ShareCells& first, int bucket) {
    const i64 end = bucket + 1 < split.buckets() ? first.starts[bucket + 1] : piece.size;
    return {piece.begin + first.starts[bucket], end - first.starts[bucket], piece.level + 1, split.is_equal(bucket)};
  }

  void bring_home(int level, i64 begin, i64 size) const {
    for (i64 i = begin; i < begin + size && level % 2 == 1; ++i) {
      sides_.spare.copy(i, sides_.home, i);
    }
  }

  void sort_alone(const Piece& piece, void* scratch) const {  // NOLINT(misc-no-recursion): max_splits bounds it
    if (piece.equal) {
      bring_home(piece.level, piece.begin, piece.size);
    } else if (piece.size <= Merge::capacity || piece.level >= sort_tuning::narrow::max_splits) {
      Merge(job_.order, scratch).sort(sides_, piece.level, piece.begin, piece.size);
    } else {
      split_alone(piece, scratch);
    }
  }

  void split_alone(const Piece& piece, void* scratch) const {  // NOLINT(misc-no-recursion)
    Split split = split_of(piece);
    const Share all(piece.size, 0, 1);
    ShareCells cells;
    split.choose_splitters(scratch);
    split.count(all, cells);
    split.place(&cells, 1);
    split.move(all, cells);
    for (int bucket = 0; bucket < split.buckets(); ++bucket) {
      sort_alone(part(piece, split, cells, bucket), scratch);
    }
  }

  void sort_together(const Piece& piece) const {  // NOLINT(misc-no-recursion)
    const int shares = teams_for(piece.size);
    const auto in_shares = [&](const char* label, const auto& body) {
      teams_.run(label, shares, scratch_bytes,
                 [&](int team, void* /*scratch*/) { body(Share(piece.size, team, shares), cells_[team]); });
    };
    if (piece.equal) {
      in_shares("tessel::sort::move", [&](const Share& share, ShareCells& /*cells*/) {
        bring_home(piece.level, piece.begin + share.begin, share.size);
      });
      return;
    }
    Split split = split_of(piece);
    teams_.run("tessel::sort::splitters", 1, scratch_bytes,
               [&](int /*team*/, void* scratch) { split.choose_splitters(scratch); });
    in_shares("tessel::sort::classify", [&](const Share& share, ShareCells& cells) { split.count(share, cells); });
    split.place(cells_, shares);
    in_shares("tessel::sort::move", [&](const Share& share, ShareCells& cells) { split.move(share, cells); });

    const ShareCells first = cells_[0];  // copied, because the splits below reuse the cells
    const auto needs_all = [&](const Piece& bucket) {
      return bucket.size > most_alone_ && bucket.level < sort_tuning::narrow::max_splits;
    };
    teams_.share("tessel::sort::finish", split.buckets(), scratch_bytes, [&](i64 bucket, void* scratch) {
      if (const Piece own = part(piece, split, first, static_cast<int>(bucket)); !needs_all(own)) {
        sort_alone(own, scratch);
      }
    });
    for (int bucket = 0; bucket < split.buckets(); ++bucket) {
      if (const Piece large = part(piece, split, first, bucket); needs_all(large)) {
        sort_together(large);
      }
    }
  }

  NarrowTeams& teams_;
  const SortJob<Order, Value>& job_;
  Sides<Key, Value> sides_;
  i64 most_alone_;  // a larger piece is split by all teams
  ShareCells* cells_ = nullptr;
};

}  // namespace tessel::detail
