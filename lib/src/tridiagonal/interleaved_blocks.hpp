// The lowest levels of tridiagonal/partitioned.hpp on a CPU, with its bits. A block is the parts that make one link two
// levels up. One thread takes several blocks of one shape at once, each in one lane of a pack, and keeps all that lies
// below their links in scratch.
#pragma once

#include <tessel/detail/tridiagonal/partitioned.hpp>

#include "tridiagonal/lane_columns.hpp"

namespace tessel::detail::tridiagonal {

inline constexpr int block_parts = tuning::parts_joined * tuning::parts_joined;
inline constexpr int block_rows = block_parts * tuning::part_rows;

/// The blocks of all items, in packs. Only the last two of a system can have fewer rows than the rest, and those are
/// packed with their like.
template <class T>
class BlockPacks {
 public:
  static constexpr int lanes = lanes_of<Pack<T>>;

  struct Block {
    i64 item;
    int index;
  };

  explicit BlockPacks(const TridiagonalJob<T>& job)
      : items_(job.items()),
        interleave_(job.items_interleave()),
        whole_((job.n() - (job.n() % block_rows == 1 ? 2 : 0)) / block_rows),
        blocks_(static_cast<int>(ceil_div(job.n(), block_rows))),
        whole_packs_(ceil_div(items_ * whole_, lanes)) {}

  [[nodiscard]] i64 count() const { return whole_packs_ + (blocks_ - whole_) * ceil_div(items_, lanes); }

  /// Lanes that are left over repeat the last.
  [[nodiscard]] Block block(i64 pack, int s) const {
    if (pack >= whole_packs_) {
      const i64 of_a_shape = ceil_div(items_, lanes);
      const i64 number = pack - whole_packs_;
      return {min(number % of_a_shape * lanes + s, items_ - 1), whole_ + static_cast<int>(number / of_a_shape)};
    }
    const i64 number = min(pack * lanes + s, items_ * whole_ - 1);
    return interleave_ ? Block{number % items_, static_cast<int>(number / items_)}
                       : Block{number / whole_, static_cast<int>(number % whole_)};
  }

 private:
  i64 items_;
  bool interleave_;
  int whole_;
  int blocks_;
  i64 whole_packs_;
};

template <class T>
class InterleavedBlocks {
  using Job = PartitionedJob<T, true>;
  using Values = Pack<T>;
  using Flag = FlagOf<Values>;

 public:
  static constexpr int lanes = lanes_of<Values>;

  struct Scratch {
    Values rows[block_rows][4];
    Values part_pivots[block_rows][6];
    Values join_pivots[block_parts][2][7];  // of the join at each part's left edge
    Values pairs[block_parts + 1][2];
    Link<Values> links[block_parts];  // that which starts at each part
    Link<Dual<Values>> dual_links[block_parts];
  };

  /// That of the blocks' links.
  static typename Job::Level level_of(int n) {
    auto level = Job::bottom(n);
    while (level.links > 1 && level.span < block_parts) {
      level = level.above();
    }
    return level;
  }

  InterleavedBlocks(const Job& all, i64 pack, void* scratch)
      : all_(all), level_(level_of(all.job.n())), scratch_(*static_cast<Scratch*>(scratch)) {
    const BlockPacks<T> packs(all.job);
    for (int s = 0; s < lanes; ++s) {
      blocks_[s] = packs.block(pack, s);
    }
    parts_ = min(+block_parts, Job::bottom(all.job.n()).links - blocks_[0].index * block_parts);
    rows_ = part(parts_ - 1).first + part(parts_ - 1).size;
  }

  /// On the way up, stores the blocks' links. On the way down, takes the pairs at their edges and stores their
  /// unknowns.
  void run(bool down) {
    const LaneSystems<Values, T> systems = lane_systems();
    for (int first = 0; first < rows_; first += tile_rows) {
      systems.read(first, min(first + tile_rows, rows_), scratch_.rows);
    }
    if (!down && all_.job.status.data != nullptr && !all_lanes(dominant(0, rows_))) {
      store_links(scratch_.dual_links[0], eliminate(systems, scratch_.dual_links, false));
      return;
    }
    const Flag usable = eliminate(systems, scratch_.links, down);
    if (!down) {
      store_links(scratch_.links[0], usable);
      return;
    }
    find_pairs();
    const Flag finite = find_unknowns();
    for (int first = 0; first < rows_; first += tile_rows) {
      systems.sides().write(first, min(first + tile_rows, rows_), plane(scratch_.rows + first, 3));
    }
    for (int s = 0; s < lanes; ++s) {
      all_.job.report(blocks_[s].item, lane(finite, s) ? 0 : all_.job.n() + 1);
    }
  }

 private:
  static constexpr int joined = tuning::parts_joined;

  [[nodiscard]] int first_row(int s) const { return Part(blocks_[s].index * block_parts, all_.job.n()).first; }

  /// Its rows count from the block's first.
  [[nodiscard]] Part part(int p) const {
    Part found(blocks_[0].index * block_parts + p, all_.job.n());
    found.first -= first_row(0);
    return found;
  }

  [[nodiscard]] typename Job::Place place(int s) const { return {all_, blocks_[s].item, blocks_[s].index}; }

  [[nodiscard]] LaneSystems<Values, T> lane_systems() const {
    TridiagonalSystem<T> systems[lanes];
    int firsts[lanes];
    for (int s = 0; s < lanes; ++s) {
      systems[s] = all_.job[blocks_[s].item];
      firsts[s] = first_row(s);
    }
    return {systems, firsts, rows_};
  }

  /// The lanes in which is_dominant holds for all these rows. With NaN, the status is not 0 either way.
  [[nodiscard]] Flag dominant(int first, int count) const {
    Flag all = !Flag{};
    for (int i = first; i < first + count; ++i) {
      const Values(&row)[4] = scratch_.rows[i];
      const auto others = scaled(plus(sum_of_parts(row[0]), sum_of_parts(row[2])), RealOf<T>{tuning::dominance});
      if constexpr (is_real<T>) {
        all = all && others <= sum_of_parts(row[1]);
      } else {
        all = all && (others <= sum_of_parts(row[1].re) || others <= sum_of_parts(row[1].im));
      }
    }
    return all;
  }

  /// Leaves the blocks' links in links[0], and if `keep`, the pivot rows in scratch. Returns whether those are usable.
  template <class Number>
  Flag eliminate(const LaneSystems<Values, T>& systems, Link<Number> (&links)[block_parts], bool keep) {
    Flag usable = !Flag{};
    const auto note = [&](const auto& row, int k, [[maybe_unused]] auto& kept) {
      usable = usable && is_usable_pivot(row[k]);
      if constexpr (!is_dual<Number>) {
        keep ? copy_row(row, kept) : void();
      }
    };
    for (int p = 0; p < parts_; ++p) {
      const Part rows = part(p);
      systems.prefetch_next(rows.first, rows.first + rows.size);
      const Flag exempt = is_dual<Number> ? dominant(rows.first, rows.size) : Flag{};
      links[p] = eliminate_part<Number>(
          [&](int i, Number(&row)[4]) { get_row(rows.first + i, exempt, row); }, rows.size,
          [&](int i, const Number(&row)[6]) { note(row, 0, scratch_.part_pivots[rows.first + i]); });
    }
    for (int span = 1; span < parts_; span *= joined) {
      for (int p = span; p < parts_; p += span) {
        if (const int first = p - p % (span * joined); first < p) {
          join_link(links[first], links[p],
                    [&](int k, const Number(&row)[7]) { note(row, k, scratch_.join_pivots[p][k]); });
        }
      }
    }
    return usable;
  }

  void get_row(int i, const Flag& /*exempt*/, Values (&row)[4]) const { copy_row(scratch_.rows[i], row); }

  void get_row(int i, const Flag& exempt, Dual<Values> (&row)[4]) const {
    perturb_row(scratch_.rows[i], tuning::perturbation(all_.job.n()), row);
    row[0].change = either(exempt, Values{}, row[0].change);
    row[1].change = either(exempt, Values{}, row[1].change);
  }

  static T lane_of(const Values& x, int s) { return lane(x, s); }
  static Dual<T> lane_of(const Dual<Values>& x, int s) { return {lane(x.value, s), lane(x.change, s)}; }

  template <class Number>
  void store_links(const Link<Number>& links, const Flag& usable) const {
    for (int s = 0; s < lanes; ++s) {
      Link<decltype(lane_of(Number{}, 0))> link;
      for (int w = 0; w < Link<T>::entries; ++w) {
        link.rows[w / 5][w % 5] = lane_of(links.rows[w / 5][w % 5], s);
      }
      place(s).store(level_, link);
      all_.job.report(blocks_[s].item, lane(usable, s) ? 0 : 1);
    }
  }

  /// Undoes the joins, the last first.
  void find_pairs() {
    auto& pairs = scratch_.pairs;
    for (int s = 0; s < lanes; ++s) {
      const typename Job::Place edges = place(s);
      for (int which = 0; which < 2; ++which) {
        set_lane(pairs[0][which], s, edges.pair(i64{blocks_[s].index} * block_parts, which));
        set_lane(pairs[parts_][which], s, edges.pair(i64{blocks_[s].index} * block_parts + parts_, which));
      }
    }
    for (int span = joined; span > 0; span /= joined) {
      for (int p = (parts_ - 1) / span * span; p > 0; p -= span) {
        if (const int first = p - p % (span * joined); first < p) {
          const int end = min(p + span, parts_);
          Values x[6] = {{}, {}, pairs[end][0], pairs[end][1], pairs[first][0], pairs[first][1]};
          solve_join(scratch_.join_pivots[p], x);
          pairs[p][0] = x[0];
          pairs[p][1] = x[1];
        }
      }
    }
  }

  /// They replace the rows' right-hand sides. Returns whether they are finite.
  Flag find_unknowns() {
    Flag finite = !Flag{};
    for (int p = 0; p < parts_; ++p) {
      const Part rows = part(p);
      substitute_part(
          scratch_.part_pivots + rows.first, rows.size,
          [&](int edge, int which) { return scratch_.pairs[p + edge][which]; },
          [&](int i, const Values& x) {
            scratch_.rows[rows.first + i][3] = x;
            finite = finite && all_finite(x);
          });
    }
    return finite;
  }

  const Job& all_;
  typename Job::Level level_;
  Scratch& scratch_;
  typename BlockPacks<T>::Block blocks_[lanes] = {};
  int parts_ = 0;
  int rows_ = 0;
};

}  // namespace tessel::detail::tridiagonal
