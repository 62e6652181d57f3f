// The sweeps of a solve by a group of lanes for each side.
#pragma once

#include <tessel/detail/banded/gpu/lane_group.hpp>
#include <tessel/detail/banded/pivot.hpp>
#include <tessel/detail/banded/sweep.hpp>

namespace tessel::detail::banded {

/// L if it is `Lower`, and otherwise U or its transpose. All lanes hold row k of b, and lane i rows k + 1 + i and, for
/// U, k + 1 + i + Size. These move down a lane at each step.
template <class T, int Size, bool Lower>
struct GroupSweep {
  static constexpr int threads = group_team_threads;
  static constexpr int teams_per_sm = Lower && sizeof(T) <= 8 ? 10 : 8;
  static constexpr int held = Lower ? 1 : 2;
  static constexpr int ahead = tuning::steps_ahead<T>;
  using Scratch = NoScratch;

  Sweep<T> sweep;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, NoScratch& /*scratch*/) const {
    if (sweep.failed()) {
      return;
    }
    const LaneGroup<Size, Team> group{team};
    const SweepItem<T> item = item_of(group.in_launch());
    Window window{group.shuffle(group.lane() == 0 ? side(item, 0) : T{}, 0), {}};
    TESSEL_UNROLL
    for (int r = 0; r < held; ++r) {
      window.below[r] = side(item, 1 + group.lane() + r * Size);
    }
    team.sync_lanes();  // the window is read before the first lane stores over it
    Column next[ahead];
    load(item, 0, group.lane(), next);
    for (int first = 0; first < sweep.a.rows; first += ahead) {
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

  /// A group with no item gets a matrix with no rows.
  TESSEL_FUNCTION SweepItem<T> item_of(i64 group) const {
    SweepItem<T> item = sweep.item(group < sweep.items() ? group : 0);
    item.a.rows = group < sweep.items() ? item.a.rows : 0;
    return item;
  }

  TESSEL_FUNCTION static T side(const SweepItem<T>& item, int i) { return i < item.a.rows ? item.b[i] : T{}; }

  TESSEL_FUNCTION bool takes_part(const SweepItem<T>& item, int k, int below) const {
    return below < sweep.width && k + 1 + below < item.a.rows;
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
      x = Pivot<T>(column.pivot).unknown(x);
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

}  // namespace tessel::detail::banded
