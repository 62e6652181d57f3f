// The elimination of partitioned.hpp, with its bits, from one level up and down again in one launch. A team has a
// thread for each of that level's links in each of its items. The links stay in scratch, and so do the pivot rows of
// the joins, and a thread keeps those of its part: nothing is done again. From the bottom level, it is the whole solve,
// and needs no workspace.
#pragma once

#include <tessel/detail/tridiagonal/partitioned.hpp>

namespace tessel::detail::tridiagonal {

/// A slot for each link of the first level. It holds the link that starts there. Once that is joined to the one on its
/// left, it holds the pivot rows of the join instead, and in the end the pair at its left edge too.
template <class T, int Slots>
class LinkSlots {
 public:
  static constexpr int perturbed = 1;
  static constexpr int unusable = 2;

  TESSEL_FUNCTION int flags(int slot) const { return flags_[slot]; }

  template <class Number>
  TESSEL_FUNCTION Link<Number> load(int slot) const {
    Link<Number> link;
    TESSEL_UNROLL
    for (int w = 0; w < entries; ++w) {
      if constexpr (is_dual<Number>) {
        const bool changes = w % 5 < 4 && (flags(slot) & perturbed) != 0;
        link.rows[w / 5][w % 5] = {words_[w][padded(slot)], changes ? words_[entries + w - w / 5][padded(slot)] : T{}};
      } else {
        link.rows[w / 5][w % 5] = words_[w][padded(slot)];
      }
    }
    return link;
  }

  template <class Number>
  TESSEL_FUNCTION void store(int slot, const Link<Number>& link, bool usable) {
    flags_[slot] = (is_dual<Number> ? perturbed : 0) | (usable ? 0 : unusable);
    TESSEL_UNROLL
    for (int w = 0; w < entries; ++w) {
      words_[w][padded(slot)] = value_of(link.rows[w / 5][w % 5]);
      if constexpr (is_dual<Number>) {
        if (w % 5 < 4) {
          words_[entries + w - w / 5][padded(slot)] = link.rows[w / 5][w % 5].change;
        }
      }
    }
  }

  TESSEL_FUNCTION T& pivot_row(int slot, int k, int j) { return words_[7 * k + j][padded(slot)]; }
  TESSEL_FUNCTION T& pair(int slot, int which) { return words_[14 + which][padded(slot)]; }

 private:
  static constexpr int entries = Link<T>::entries;

  /// The threads of a join are a power of four of slots apart, which would be in few banks.
  TESSEL_FUNCTION static int padded(int slot) { return slot + slot / 16; }

  T words_[entries + 8][Slots + Slots / 16];
  int flags_[Slots];
};

template <class T, int Threads = tuning::team_threads>
struct PartitionedInTeam : PartitionedJob<T, true> {
  using Base = PartitionedJob<T, true>;
  using Base::job;
  static constexpr int threads = Threads;
  static constexpr int teams_per_sm = tuning::joining_teams_per_sm<T> * tuning::team_threads / Threads;
  using Scratch = LinkSlots<T, Threads>;

  typename Base::Level level;
  int items_per_team;

  [[nodiscard]] i64 teams() const { return ceil_div(job.items(), items_per_team); }

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& slots) const {
    const i64 first_item = i64{team.index()} * items_per_team;
    const auto items = static_cast<int>(min<i64>(items_per_team, job.items() - first_item));
    const int rank = team.rank();
    const bool has_link = rank < items * level.links;
    const int item = job.items_interleave() ? rank % items : rank / level.links;
    const int index = job.items_interleave() ? rank / items : rank % level.links;

    PivotRows pivot_rows;
    if (has_link) {
      take_link(slots, item * level.links, first_item + item, index, pivot_rows);
    }
    int height = 0;
    TESSEL_UNROLL_BY(1)
    for (; span_at(height) < level.links; ++height) {
      team.barrier();  // the links of the level below are stored
      join(slots, group_of(rank, items, height));
    }
    if (rank < items) {
      close_ring(slots, rank * level.links, first_item + rank);
    }
    TESSEL_UNROLL_BY(1)
    while (height-- > 0) {
      find_pairs(slots, group_of(rank, items, height));
      team.barrier();  // this level's pairs are stored, and the status of the pivots
    }
    if (has_link && job.b.cols > 0) {
      give_pairs(slots, item * level.links, first_item + item, index, pivot_rows);
    }
  }

 private:
  /// A GPU has these in local memory, which leaves the registers to the joins.
  using PivotRows = T[tuning::part_rows][6];

  static_assert(tuning::parts_joined == 4);
  TESSEL_FUNCTION static int span_at(int height) { return 1 << 2 * height; }
  TESSEL_FUNCTION static int links_at(int height, int links) { return (links + span_at(height) - 1) >> 2 * height; }

  /// `base` is the item's first slot.
  TESSEL_FUNCTION void take_link(Scratch& slots, int base, i64 item, int index, PivotRows& pivot_rows) const {
    if (level.span == 1) {
      link_part(
          job[item], Part(index, job.n()), job.status.data != nullptr,
          [&](const auto& link, bool usable) { slots.store(base + index, link, usable); },
          [&](int i, const auto& row) {
            TESSEL_UNROLL
            for (int j = 0; j < 6; ++j) {
              pivot_rows[i][j] = value_of(row[j]);
            }
          });
    } else if (const typename Base::Place place(*this, item, index); place.is_perturbed(level, index)) {
      slots.store(base + index, place.template load<Dual<T>>(level, index), true);
    } else {
      slots.store(base + index, place.template load<T>(level, index), true);
    }
  }

  TESSEL_FUNCTION void give_pairs(Scratch& slots, int base, i64 item, int index, const PivotRows& pivot_rows) const {
    if (level.span == 1) {
      const bool finite = store_unknowns(job.side_of(item), Part(index, job.n()), pivot_rows, [&](int edge, int which) {
        return slots.pair(index + edge < level.links ? base + index + edge : base, which);
      });
      job.report(item, finite ? 0 : job.n() + 1);
    } else {
      const typename Base::Place place(*this, item, index);
      place.pair(i64{index} * level.span, 0) = slots.pair(base + index, 0);
      place.pair(i64{index} * level.span, 1) = slots.pair(base + index, 1);
    }
  }

  /// The links that one thread joins, by their slots.
  struct Group {
    int size;  // 0 if the thread has none
    int first;
    int span;
    int right;  // has the pair at their right edge
  };

  /// At the top, thread i has item i, as it has for the ring.
  TESSEL_FUNCTION Group group_of(int rank, int items, int height) const {
    const int groups = links_at(height + 1, level.links);
    if (rank >= items * groups) {
      return {};
    }
    const int base = rank / groups * level.links;
    const int first = rank % groups * span_at(height + 1);
    const int size = min(int{Base::joined}, links_at(height, level.links - first));
    const int end = first + size * span_at(height);
    return {size, base + first, span_at(height), end < level.links ? base + end : base};
  }

  TESSEL_FUNCTION static void join(Scratch& slots, const Group& group) {
    int flags = 0;
    for (int i = 0; i < group.size; ++i) {
      flags |= slots.flags(group.first + i * group.span);
    }
    const bool usable = (flags & Scratch::unusable) == 0;
    if ((flags & Scratch::perturbed) != 0) {
      join_as<Dual<T>>(slots, group, usable);
    } else if (group.size > 1) {
      join_as<T>(slots, group, usable);
    }
  }

  template <class Number>
  TESSEL_FUNCTION static void join_as(Scratch& slots, const Group& group, bool usable) {
    Link<Number> link = slots.template load<Number>(group.first);
    TESSEL_UNROLL_BY(1)
    for (int i = 1; i < group.size; ++i) {
      const int slot = group.first + i * group.span;
      join_link(link, slots.template load<Number>(slot), [&](int k, const Number(&row)[7]) {
        usable = usable && is_usable_pivot(row[k]);
        TESSEL_UNROLL
        for (int j = k; j < 7; ++j) {
          slots.pivot_row(slot, k, j) = value_of(row[j]);
        }
      });
    }
    slots.store(group.first, link, usable);
  }

  TESSEL_FUNCTION void close_ring(Scratch& slots, int slot, i64 item) const {
    T x[2] = {};
    const bool usable = (slots.flags(slot) & Scratch::perturbed) != 0
                            ? solve_ring(slots.template load<Dual<T>>(slot), x)
                            : solve_ring(slots.template load<T>(slot), x);
    slots.pair(slot, 0) = x[0];
    slots.pair(slot, 1) = x[1];
    const int status = usable && (slots.flags(slot) & Scratch::unusable) == 0 ? 0 : 1;
    level.span == 1 ? job.conclude(item, status) : job.report(item, status);
  }

  TESSEL_FUNCTION static void find_pairs(Scratch& slots, const Group& group) {
    if (group.size < 2) {
      return;
    }
    T x[6] = {T{},
              T{},
              slots.pair(group.right, 0),
              slots.pair(group.right, 1),
              slots.pair(group.first, 0),
              slots.pair(group.first, 1)};
    TESSEL_UNROLL_BY(1)
    for (int i = group.size - 1; i > 0; --i) {
      const int slot = group.first + i * group.span;
      T pivot_rows[2][7] = {};
      TESSEL_UNROLL
      for (int w = 0; w < 14; ++w) {
        pivot_rows[w / 7][w % 7] = w == 7 ? T{} : slots.pivot_row(slot, w / 7, w % 7);
      }
      solve_join(pivot_rows, x);
      slots.pair(slot, 0) = x[0];
      slots.pair(slot, 1) = x[1];
    }
  }
};

}  // namespace tessel::detail::tridiagonal
