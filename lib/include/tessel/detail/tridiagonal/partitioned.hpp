// A long or periodic tridiagonal system, by a partitioned elimination that pivots. It is the bidiagonal cyclic
// reduction that Arbenz, Cleary, Dongarra and Hegland describe for ScaLAPACK's banded solver, with a thread for a part.
//
//   1. EliminateParts. The rows are cut into parts. All but the pair of unknowns at each edge occur in one part alone,
//      and are eliminated there. Each part leaves a link: two equations between the pairs at its two edges.
//   2. JoinLinks. Neighbouring links are joined in the same way, level by level, until one is left.
//   3. CloseRing. Its two edges are the same pair, (x[n - 1], x[0]), which it solves for.
//   4. Steps 2 and 1 run downwards, and find the other unknowns by doing each elimination again.
//
// Unlike in SPIKE, every row that holds an unknown is a candidate pivot, so a part may be singular by itself.
//
// If it is `Checked`, on the way up the elimination is done on Dual numbers wherever a pivot could be rounding noise;
// see sensitivity.hpp.
#pragma once

#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/tridiagonal/parts.hpp>

namespace tessel::detail::tridiagonal {

/// Where the links of every level, and the pairs, lie in the workspace.
template <class T, bool Checked>
struct PartitionedJob {
  static constexpr int part_rows = tuning::part_rows;
  static constexpr int joined = tuning::parts_joined;

  // A link's words are its entries. If it is Checked there follow a flag, and if that is not zero the changes of its
  // eight coefficients.
  static constexpr int flag_word = Link<T>::entries;
  static constexpr int link_words = flag_word + (Checked ? 9 : 0);

  TridiagonalJob<T> job;
  T* workspace;

  struct Level {
    int links;
    int span;   // in parts
    i64 start;  // in an item's words; the pairs come first

    TESSEL_FUNCTION constexpr Level above() const {
      return {(links + joined - 1) / joined, span * joined, start + i64{link_words} * links};
    }
  };

  TESSEL_FUNCTION static constexpr Level bottom(i64 n) {
    const auto parts = static_cast<int>(ceil_div(n, part_rows));
    return {parts, 1, 2 * i64{parts}};
  }

  TESSEL_FUNCTION static constexpr i64 workspace_of_item(i64 n) {
    Level level = bottom(n);
    while (level.links > 1) {
      level = level.above();
    }
    return level.start + link_words;
  }

  /// One link of one item. Threads with neighbouring numbers get neighbouring words.
  class Place {
   public:
    /// That which has this number among all links of a level.
    TESSEL_FUNCTION static Place numbered(const PartitionedJob& all, i64 number, int links) {
      const i64 items = all.job.items();
      if (items == 1) {
        return {all, 0, static_cast<int>(number)};
      }
      return all.job.items_interleave() ? Place(all, number % items, static_cast<int>(number / items))
                                        : Place(all, number / links, static_cast<int>(number % links));
    }

    TESSEL_FUNCTION Place(const PartitionedJob& all, i64 item, int index)
        : items_(all.job.items()),
          interleave_(all.job.items_interleave()),
          item_(item),
          index_(index),
          parts_(bottom(all.job.n()).links),
          workspace_(all.workspace) {}

    TESSEL_FUNCTION i64 item() const { return item_; }
    TESSEL_FUNCTION int index() const { return index_; }

    TESSEL_FUNCTION bool is_perturbed(const Level& level, int index) const {
      return Checked && !is_zero(link_word(level, flag_word, index));
    }

    template <class Number>
    TESSEL_FUNCTION Link<Number> load(Level level, int index) const {
      if constexpr (is_dual<Number>) {
        optimisation_barrier(level.links);  // or each word's offset is kept in registers from one link to the next
      }
      Link<Number> link;
      TESSEL_UNROLL_IN_LIB_TOO
      for (int w = 0; w < Link<T>::entries; ++w) {
        if constexpr (is_dual<Number>) {
          const bool changes = w % 5 < 4 && is_perturbed(level, index);
          link.rows[w / 5][w % 5] = {link_word(level, w, index),
                                     changes ? link_word(level, change_word(w), index) : T{}};
        } else {
          link.rows[w / 5][w % 5] = link_word(level, w, index);
        }
      }
      return link;
    }

    template <class Number>
    TESSEL_FUNCTION void store(Level level, const Link<Number>& link) const {
      if constexpr (is_dual<Number>) {
        optimisation_barrier(level.links);  // or the offsets are worked out before the elimination, and kept through it
      }
      if constexpr (Checked) {
        link_word(level, flag_word, index_) = T(is_dual<Number> ? 1 : 0);
      }
      TESSEL_UNROLL_IN_LIB_TOO
      for (int w = 0; w < Link<T>::entries; ++w) {
        if constexpr (is_dual<Number>) {
          link_word(level, w, index_) = link.rows[w / 5][w % 5].value;
          if (w % 5 < 4) {
            link_word(level, change_word(w), index_) = link.rows[w / 5][w % 5].change;
          }
        } else {
          link_word(level, w, index_) = link.rows[w / 5][w % 5];
        }
      }
    }

    /// One of the pair at the left edge of a part. Past the last comes the first.
    TESSEL_FUNCTION T& pair(i64 part, int which) const {
      return word(i64{which} * parts_, parts_, part < parts_ ? static_cast<int>(part) : 0);
    }

   private:
    TESSEL_FUNCTION static int change_word(int entry) { return flag_word + 1 + entry - entry / 5; }

    TESSEL_FUNCTION T& link_word(const Level& level, int w, int index) const {
      return word(level.start + i64{w} * level.links, level.links, index);
    }

    TESSEL_FUNCTION T& word(i64 start, int size, int index) const {
      return workspace_[start * items_ + (interleave_ ? index * items_ + item_ : item_ * size + index)];
    }

    i64 items_;
    bool interleave_;
    i64 item_;
    int index_;
    int parts_;
    T* workspace_;
  };
};

/// On the way up, makes the link of each part. On the way down, gives it its unknowns.
template <class T, bool Down, bool Checked>
struct EliminateParts : PartitionedJob<T, Checked> {
  using Base = PartitionedJob<T, Checked>;

  TESSEL_FUNCTION void operator()(i64 number) const {
    const auto level = Base::bottom(this->job.n());
    const auto place = Base::Place::numbered(*this, number, level.links);
    const TridiagonalSystem<T> system = this->job[place.item()];
    const Part part(place.index(), system.n);
    if constexpr (Down) {
      const bool finite =
          solve_part(system, part, [&](int edge, int which) { return place.pair(place.index() + edge, which); });
      this->job.report(place.item(), finite ? 0 : system.n + 1);
    } else {
      link_part(
          system, part, Checked && this->job.status.data != nullptr,
          [&](const auto& link, bool usable) {
            place.store(level, link);
            this->job.report(place.item(), usable ? 0 : 1);
          },
          [](int /*i*/, const auto& /*row*/) {});
    }
  }
};

/// On the way up, joins a few links into one of the level above. On the way down, finds the pairs between them.
template <class T, bool Down, bool Checked>
struct JoinLinks : PartitionedJob<T, Checked> {
  using Base = PartitionedJob<T, Checked>;
  static constexpr int joined = Base::joined;

  typename Base::Level below;

  TESSEL_FUNCTION void operator()(i64 number) const {
    const auto level = below.above();
    const auto place = Base::Place::numbered(*this, number, level.links);
    const int first = place.index() * joined;
    const int size = min(int{joined}, below.links - first);
    if constexpr (Down) {
      T pivot_rows[joined][2][7] = {};
      eliminate<T>(place, first, size, [&](int i, int k, const T(&row)[7]) { copy_row(row, pivot_rows[i][k]); });
      substitute(place, first, size, pivot_rows);
    } else if (any_perturbed(place, first, size)) {
      make_link<Dual<T>>(place, first, size);
    } else {
      make_link<T>(place, first, size);
    }
  }

 private:
  TESSEL_FUNCTION bool any_perturbed(const typename Base::Place& place, int first, int size) const {
    int perturbed = 0;
    TESSEL_UNROLL
    for (int i = 0; i < joined; ++i) {
      perturbed += place.is_perturbed(below, first + min(i, size - 1)) ? 1 : 0;
    }
    return perturbed > 0;
  }

  /// Calls visit(i, k, row) with the two pivot rows of each step.
  template <class Number, class Visit>
  TESSEL_FUNCTION Link<Number> eliminate(const typename Base::Place& place, int first, int size,
                                         const Visit& visit) const {
    Link<Number> link = place.template load<Number>(below, first);
    TESSEL_UNROLL_BY(is_dual<Number> ? 1 : joined)
    for (int i = 1; i < joined; ++i) {
      if (i < size) {
        const Link<Number> next = place.template load<Number>(below, first + i);
        join_link(link, next, [&](int k, const Number(&row)[7]) { visit(i, k, row); });
      }
    }
    return link;
  }

  template <class Number>
  TESSEL_FUNCTION void make_link(const typename Base::Place& place, int first, int size) const {
    bool usable = true;
    place.store(below.above(), eliminate<Number>(place, first, size, [&](int /*i*/, int k, const Number(&row)[7]) {
                  usable = usable && is_usable_pivot(row[k]);
                }));
    this->job.report(place.item(), usable ? 0 : 1);
  }

  TESSEL_FUNCTION void substitute(const typename Base::Place& place, i64 first, int size,
                                  const T (&pivot_rows)[joined][2][7]) const {
    const i64 left = first * below.span;
    const i64 right = (first + size) * below.span;
    T x[6] = {T{}, T{}, place.pair(right, 0), place.pair(right, 1), place.pair(left, 0), place.pair(left, 1)};
    TESSEL_UNROLL
    for (int i = joined - 1; i > 0; --i) {
      if (i < size) {
        solve_join(pivot_rows[i], x);
        place.pair((first + i) * below.span, 0) = x[0];
        place.pair((first + i) * below.span, 1) = x[1];
      }
    }
  }
};

/// Solves the last link.
template <class T, bool Checked>
struct CloseRing : PartitionedJob<T, Checked> {
  typename PartitionedJob<T, Checked>::Level top;

  TESSEL_FUNCTION void operator()(i64 item) const {
    const typename PartitionedJob<T, Checked>::Place place(*this, item, 0);
    T x[2] = {};
    const bool usable = solve_ring(place.template load<Dual<T>>(top, 0), x);
    place.pair(0, 0) = x[0];
    place.pair(0, 1) = x[1];
    this->job.report(item, usable ? 0 : 1);
  }
};

}  // namespace tessel::detail::tridiagonal
