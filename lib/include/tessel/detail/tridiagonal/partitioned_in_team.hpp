// The elimination of partitioned.hpp, with its bits, in one launch. A team takes as many items as it has a thread for
// each part of. The links stay in scratch, and so do the pivot rows of the joins, which are therefore not done again.
#pragma once

#include <tessel/detail/tridiagonal/parts.hpp>

namespace tessel::detail::tridiagonal {

/// A slot for each part. It holds the link that starts there. Once that is joined to the one on its left, it holds the
/// pivot rows of the join instead, and in the end the pair at its left edge too.
template <class T>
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
  static constexpr int slots = tuning::team_threads;

  /// The threads of a join are a power of four of slots apart, which would be in few banks.
  TESSEL_FUNCTION static int padded(int slot) { return slot + slot / 16; }

  T words_[entries + 8][slots + slots / 16];
  int flags_[slots];
};

template <class T>
struct PartitionedInTeam {
  static constexpr int threads = tuning::team_threads;
  static constexpr int teams_per_sm = tuning::teams_per_sm<T>;
  static constexpr int joined = tuning::parts_joined;
  using Scratch = LinkSlots<T>;

  TridiagonalJob<T> job;
  int parts;

  TESSEL_FUNCTION int items_per_team() const { return threads / parts; }

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& slots) const {
    const i64 first_item = i64{team.index()} * items_per_team();
    const auto items = static_cast<int>(min<i64>(items_per_team(), job.items() - first_item));
    const int rank = team.rank();
    const bool has_part = rank < items * parts;
    const int item = job.items_interleave() ? rank % items : rank / parts;
    const int index = job.items_interleave() ? rank / items : rank % parts;
    const int base = item * parts;

    if (has_part) {
      link_part(job[first_item + item], Part(index, job.n()), job.status.data != nullptr,
                [&](const auto& link, bool usable) { slots.store(base + index, link, usable); });
    }
    int span = 1;
    TESSEL_UNROLL_BY(1)
    for (; span < parts; span *= joined) {
      team.barrier();  // the links of the level below are stored
      join(slots, group_of(rank, items, span));
    }
    if (rank < items) {
      close_ring(slots, rank * parts, first_item + rank);
    }
    TESSEL_UNROLL_BY(1)
    while ((span /= joined) > 0) {
      find_pairs(slots, group_of(rank, items, span));
      team.barrier();  // this level's pairs are stored, and the status of the pivots
    }
    if (has_part && job.b.cols > 0) {
      const bool finite = solve_part(job[first_item + item], Part(index, job.n()), [&](int edge, int which) {
        return slots.pair(index + edge < parts ? base + index + edge : base, which);
      });
      job.report(first_item + item, finite ? 0 : job.n() + 1);
    }
  }

 private:
  /// The links that one thread joins, by their slots.
  struct Group {
    int size;  // 0 if the thread has none
    int first;
    int span;
    int right;  // has the pair at their right edge
  };

  /// At the top, thread i has item i, as it has for the ring.
  TESSEL_FUNCTION Group group_of(int rank, int items, int span) const {
    const int groups = (parts + span * joined - 1) / (span * joined);
    const int base = rank / groups * parts;
    const int first = rank % groups * span * joined;
    const int size = min(int{joined}, (parts - first + span - 1) / span);
    const int end = first + size * span;
    return {rank < items * groups ? size : 0, base + first, span, end < parts ? base + end : base};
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
    const bool usable = solve_ring(slots.template load<Dual<T>>(slot), x);
    slots.pair(slot, 0) = x[0];
    slots.pair(slot, 1) = x[1];
    job.conclude(item, usable && (slots.flags(slot) & Scratch::unusable) == 0 ? 0 : 1);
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
