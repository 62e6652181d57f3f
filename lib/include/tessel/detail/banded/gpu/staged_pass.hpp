// Runs a recurrence with a thread for each system, and keeps memory off its chain.
//
// A team has 32 systems. One warp takes their steps, and touches only registers and scratch. Meanwhile other warps
// store the last tile of steps and load the next, in whichever order the layout makes contiguous. A pass gives
//
//   inputs, outputs         how many values a step takes and gives
//   items(), steps()        where step t may read what only a later step overwrites
//   failed(), interleaved()
//   item(number)            what read and write need of one
//   read(item, t), write(item, t, record)
//   State, step(state, t, record), end(state, number)
#pragma once

#include <tessel/detail/backend/launch_gpu.hpp>
#include <tessel/detail/banded/tuning.hpp>

namespace tessel::detail::banded {

template <class T, int Count>
struct StepRecord {
  T values[Count];
  int pivot;
};

template <class T, class Pass>
struct StagedPass {
  static constexpr int systems = 32;
  static constexpr int depth = tuning::staged_steps<T>;
  static constexpr int first_mover = 64;
  static constexpr int movers = 128;
  static constexpr int threads = first_mover + movers;
  static constexpr int teams_per_sm = 4;
  static constexpr int turns = systems * depth / movers;

  struct Tile {
    static constexpr int pitch = systems + 2;  // lanes along the steps then meet in no bank

    T values[max(Pass::inputs, Pass::outputs)][depth][pitch];
    int pivots[depth][pitch];

    template <int Count>
    TESSEL_FUNCTION StepRecord<T, Count> get(int step, int system) const {
      StepRecord<T, Count> record;
      TESSEL_UNROLL
      for (int i = 0; i < Count; ++i) {
        record.values[i] = values[i][step][system];
      }
      record.pivot = pivots[step][system];
      return record;
    }

    template <int Count>
    TESSEL_FUNCTION void put(int step, int system, const StepRecord<T, Count>& record) {
      TESSEL_UNROLL
      for (int i = 0; i < Count; ++i) {
        values[i][step][system] = record.values[i];
      }
      pivots[step][system] = record.pivot;
    }
  };
  struct Scratch {
    Tile tiles[2];
  };

  Pass pass;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    if (pass.failed()) {
      return;
    }
    const int mover = team.rank() - first_mover;
    const int system = mover < 0 ? team.rank() : pass.interleaved() ? mover % systems : mover * turns / depth;
    const int step = (pass.interleaved() ? mover / systems : mover % (depth / turns));
    const i64 number = i64{team.index()} * systems + system;
    const bool live = system < systems && number < pass.items();
    const int tiles = (pass.steps() + depth - 1) / depth;
    // The two roles have loops of their own, so that neither holds the other's registers.
    if (mover < 0) {
      typename Pass::State state{};
      for (int tile = 0; tile <= tiles; ++tile) {
        exchange_tiles(team);
        if (live && tile < tiles) {
          compute(state, scratch.tiles[tile % 2], tile * depth, system);
        }
      }
      if (live) {
        pass.end(state, number);
      }
    } else {
      const auto item = pass.item(live ? number : 0);
      for (int tile = 0; tile <= tiles + 1; ++tile) {
        if (live) {
          move(item, scratch.tiles[tile % 2], tile * depth, step, system);
        }
        if (tile <= tiles) {
          exchange_tiles(team);
        }
      }
    }
  }

 private:
  template <class Team>
  TESSEL_FUNCTION static void exchange_tiles(const Team& team) {
    team.barrier();  // one tile is loaded and the other computed before they change hands
  }

  TESSEL_FUNCTION void compute(typename Pass::State& state, Tile& tile, int first, int system) const {
    const int steps = min(+depth, pass.steps() - first);
    auto next = tile.template get<Pass::inputs>(0, system);
    TESSEL_UNROLL_BY(1)
    for (int step = 0; step < steps; ++step) {
      const auto record = next;
      next = tile.template get<Pass::inputs>(min(step + 1, depth - 1), system);
      tile.put(step, system, pass.step(state, first + step, record));
    }
  }

  /// Replaces the results of two tiles ago by the input of the steps from `first` on.
  template <class Item>
  TESSEL_FUNCTION void move(const Item& item, Tile& tile, int first, int own_step, int system) const {
    StepRecord<T, Pass::inputs> loaded[turns];
    TESSEL_UNROLL
    for (int turn = 0; turn < turns; ++turn) {
      loaded[turn] = pass.read(item, first + own_step + turn * (depth / turns));
    }
    TESSEL_UNROLL
    for (int turn = 0; turn < turns; ++turn) {
      const int step = own_step + turn * (depth / turns);
      if (const int done = first - 2 * depth + step; done >= 0 && done < pass.steps()) {
        pass.write(item, done, tile.template get<Pass::outputs>(step, system));
      }
    }
    TESSEL_UNROLL
    for (int turn = 0; turn < turns; ++turn) {
      tile.put(own_step + turn * (depth / turns), system, loaded[turn]);
    }
  }
};

template <class T, class Exec, class Pass>
void launch_staged(const Exec& exec, const char* label, const Pass& pass) {
  launch_gpu(exec, label, ceil_div(pass.items(), StagedPass<T, Pass>::systems), StagedPass<T, Pass>{pass});
}

}  // namespace tessel::detail::banded
