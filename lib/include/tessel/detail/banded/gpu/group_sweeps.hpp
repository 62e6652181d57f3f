// The sweeps of a solve by a group of lanes for each side.
#pragma once

#include <tessel/detail/banded/gpu/lane_group.hpp>
#include <tessel/detail/banded/gpu/sweep.hpp>

namespace tessel::detail::banded {

/// What the kernels here share. A group with no item gets a matrix with no rows.
template <class T, int Size>
struct GroupSweepBase {
  static constexpr int threads = group_team_threads;
  static constexpr int teams_per_sm = 10;
  using Scratch = NoScratch;

  Sweep<T> sweep;

  TESSEL_FUNCTION SweepItem<T> item_of(i64 group) const {
    SweepItem<T> item = sweep.item(group < sweep.items() ? group : 0);
    item.a.rows = group < sweep.items() ? item.a.rows : 0;
    return item;
  }
};

/// L if it is `Lower`, and otherwise U or its transpose. All lanes hold row k of b, and lane i rows k + 1 + i and, for U,
/// k + 1 + i + Size. These move down a lane at each step.
template <class T, int Size, bool Lower>
struct GroupSweep : GroupSweepBase<T, Size> {
  static constexpr int held = Lower ? 1 : 2;
  static constexpr int ahead = tuning::steps_ahead<T>;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, NoScratch& /*scratch*/) const {
    if (this->sweep.failed()) {
      return;
    }
    const LaneGroup<Size, Team> group{team};
    const SweepItem<T> item = this->item_of(group.in_launch());
    Window window{side(item, 0), {}};
    TESSEL_UNROLL
    for (int r = 0; r < held; ++r) {
      window.below[r] = side(item, 1 + group.lane() + r * Size);
    }
    team.sync_lanes();  // these entries are read before the first lane overwrites them
    Column next[ahead];
    load(item, 0, group.lane(), next);
    for (int first = 0; first < this->sweep.a.rows; first += ahead) {
      Column columns[ahead];
      TESSEL_UNROLL
      for (int i = 0; i < ahead; ++i) {
        columns[i] = next[i];
      }
      load(item, first + ahead, group.lane(), next);
      TESSEL_UNROLL
      for (int i = 0; i < ahead; ++i) {
        step(group, item, first + i, columns[i], window);
      }
    }
  }

 private:
  struct Window {
    T top;
    T below[held];
  };
  struct Column {
    T entries[held];
    T entering;  // of b, in the first lane
    std::conditional_t<Lower, int, T> pivot;
  };

  TESSEL_FUNCTION static T side(const SweepItem<T>& item, int i) { return i < item.a.rows ? item.b[i] : T{}; }

  TESSEL_FUNCTION bool takes_part(const SweepItem<T>& item, int k, int below) const {
    return below < this->sweep.width && k + 1 + below < item.a.rows;
  }

  TESSEL_FUNCTION void load(const SweepItem<T>& item, int first, int lane, Column (&columns)[ahead]) const {
    TESSEL_UNROLL
    for (int i = 0; i < ahead; ++i) {
      const int k = first + i;
      TESSEL_UNROLL
      for (int r = 0; r < held; ++r) {
        columns[i].entries[r] = takes_part(item, k, lane + r * Size) ? item.a(k + 1 + lane + r * Size, k) : T{};
      }
      columns[i].entering = lane == 0 ? side(item, k + 1 + held * Size) : T{};
      if constexpr (Lower) {
        columns[i].pivot = k < item.a.rows ? item.pivots[k] : k;
      } else {
        columns[i].pivot = k < item.a.rows ? item.a(k, k) : T(1);
      }
    }
  }

  template <class Group>
  TESSEL_FUNCTION void step(const Group& group, const SweepItem<T>& item, int k, const Column& column,
                            Window& window) const {
    const int lane = group.lane();
    T x = window.top;
    if constexpr (Lower) {
      const T swapped = group.shuffle(window.below[0], column.pivot - k - 1);
      window.below[0] = lane == column.pivot - k - 1 ? x : window.below[0];
      x = column.pivot == k ? x : swapped;
    } else {
      x = lu::unknown_of(x, column.pivot);
    }
    TESSEL_UNROLL
    for (int r = 0; r < held; ++r) {
      if (takes_part(item, k, lane + r * Size)) {
        window.below[r] = minus_product(window.below[r], column.entries[r], x);
      }
    }
    window.top = group.shuffle(window.below[0], 0);
    TESSEL_UNROLL
    for (int r = 0; r < held; ++r) {
      const T wrapped = r + 1 < held ? window.below[held - 1] : column.entering;
      window.below[r] = group.shuffle(lane == 0 ? wrapped : window.below[r], lane + 1);
    }
    if (lane == 0 && k < item.a.rows) {
      item.finish(k, x);
    }
  }
};

/// The transpose of L, of any width. Each unknown is one chain of products, whose factors the lanes load together.
template <class T, int Size>
struct GroupLowerTransposed : GroupSweepBase<T, Size> {
  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, NoScratch& /*scratch*/) const {
    const Sweep<T>& all = this->sweep;
    if (all.failed()) {
      return;
    }
    const LaneGroup<Size, Team> group{team};
    const SweepItem<T> item = this->item_of(group.in_launch());
    const bool writes = group.lane() == 0 && item.a.rows > 0;
    // A lane's term of the run that ends at row `last`, in the sum for unknown k.
    const auto has_term = [&](int k, int last) { return item.a.rows > 0 && k >= 0 && last - group.lane() > k; };
    const auto multiplier = [&](int k, int last) { return has_term(k, last) ? item.a(last - group.lane(), k) : T{}; };
    const auto side = [&](int k, int last) { return has_term(k, last) ? item.b[last - group.lane()] : T{}; };
    T next_l{};
    for (int k = all.a.rows - 1; k >= 0; --k) {
      const int row = writes ? item.pivots[k] : k;
      T x = writes ? item.b[k] : T{};
      T l = next_l;
      T y = side(k, k + all.rows_below(k));
      next_l = multiplier(k - 1, k - 1 + all.rows_below(k - 1));
      for (int last = k + all.rows_below(k); last > k; last -= Size) {
        const T later_l = multiplier(k, last - Size);
        const T later_y = side(k, last - Size);
        x = subtract_terms(group, x, l, y, last - k);
        l = later_l;
        y = later_y;
      }
      team.sync_lanes();  // the rows below are read before one is swapped
      if (writes) {
        item.b[k] = item.b[row];
        item.b[row] = x;
      }
      team.sync_lanes();  // and swapped before they are read again
    }
  }

 private:
  template <class Group>
  TESSEL_FUNCTION static T subtract_terms(const Group& group, T x, const T& l, const T& y, int terms) {
    TESSEL_UNROLL
    for (int i = 0; i < Size; ++i) {
      const T sum = minus_product(x, group.shuffle(l, i), group.shuffle(y, i));
      x = i < terms ? sum : x;
    }
    return x;
  }
};

}  // namespace tessel::detail::banded
