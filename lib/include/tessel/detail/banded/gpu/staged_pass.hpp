// Runs a pass of narrow_pass.hpp with a thread for each system, and keeps memory off its chain.
//
// A team has up to 32 systems. One warp takes their steps, and touches only registers and scratch. Meanwhile other
// warps store the last tile of steps and load the next, in whichever order the layout makes contiguous.
#pragma once

#include <tessel/detail/backend/launch_gpu.hpp>
#include <tessel/detail/banded/narrow_pass.hpp>
#include <tessel/detail/banded/tuning.hpp>

namespace tessel::detail::banded {

/// How the items of a launch are cut into tiles. A slot of a tile holds one step of one system.
template <class T>
struct Tiling {
  static constexpr int slots = tuning::staged_slots<T>;
  static constexpr int first_mover = 64;
  static constexpr int movers = 64;
  static constexpr int threads = first_mover + movers;

  i64 items;
  bool interleaved;
  int systems = tuning::least_staged_systems;
  int depth;
  /// With the padding, lanes that lie along the steps meet in no bank.
  int pitch;
  /// They take their groups of systems in equal turns, so that no last few run on a device that is otherwise idle.
  i64 teams;

  /// Few systems are spread over more teams, whose tiles are then deep enough to hide a trip to memory.
  Tiling(i64 all, bool side_by_side, i64 resident) : items(all), interleaved(side_by_side) {
    while (systems<(interleaved ? min_lanes : tuning::most_staged_systems_apart<T>)&&items> systems * resident) {
      systems *= 2;
    }
    depth = slots / systems;
    pitch = systems + (depth < 16 ? 2 : 1);
    const i64 groups = ceil_div(items, systems);
    teams = ceil_div(groups, ceil_div(groups, resident));
  }
};

template <class T, int Values>
struct StepTile {
  static constexpr int padded = Tiling<T>::slots + Tiling<T>::slots / tuning::least_staged_systems;

  T values[Values][padded];
  int pivots[padded];

  template <int Count>
  TESSEL_FUNCTION StepRecord<T, Count> get(int slot) const {
    StepRecord<T, Count> record;
    TESSEL_UNROLL
    for (int i = 0; i < Count; ++i) {
      record.values[i] = values[i][slot];
    }
    record.pivot = pivots[slot];
    return record;
  }

  template <int Count>
  TESSEL_FUNCTION void put(int slot, const StepRecord<T, Count>& record) {
    TESSEL_UNROLL
    for (int i = 0; i < Count; ++i) {
      values[i][slot] = record.values[i];
    }
    pivots[slot] = record.pivot;
  }
};

/// One pass over the systems from `first` on. A team may go on to other systems with no barrier.
template <class T, class Pass, class Tile>
struct StagedPass {
  const Pass& pass;
  const Tiling<T>& tiling;
  Tile (&tiles)[2];
  i64 first;

  /// In each round the movers replace the results of two rounds ago by input, which they asked for in the last round.
  /// Each role clears the other's values, so that it need not keep them in registers meanwhile.
  template <class Team>
  TESSEL_FUNCTION void run(const Team& team) const {
    const int rounds = (pass.steps() + tiling.depth - 1) / tiling.depth;
    typename Pass::State state{};
    Inputs loaded{};
    for (int round = -1; round <= rounds + 1; ++round) {
      if (team.rank() >= Tiling<T>::first_mover) {
        move(team.rank() - Tiling<T>::first_mover, round, loaded);
        state = {};
      } else {
        compute(team.rank(), round - 1, rounds, state);
        loaded = {};
      }
      if (round >= 0 && round <= rounds) {
        team.barrier();  // one tile is loaded and the other computed before they change hands
      }
    }
  }

 private:
  static constexpr int turns = Tiling<T>::slots / Tiling<T>::movers;

  struct Inputs {
    StepRecord<T, Pass::inputs> records[turns];
  };

  TESSEL_FUNCTION void compute(int system, int round, int rounds, typename Pass::State& state) const {
    if (round < 0 || system >= tiling.systems || first + system >= tiling.items) {
      return;
    }
    if (round < rounds) {
      compute_tile(state, tiles[round % 2], round * tiling.depth, system);
    } else {
      pass.end(state, first + system);
    }
  }

  TESSEL_FUNCTION void compute_tile(typename Pass::State& state, Tile& tile, int begin, int slot) const {
    const int end = min(begin + tiling.depth, pass.steps());
    auto next = tile.template get<Pass::inputs>(slot);
    TESSEL_UNROLL_BY(sizeof(T) <= 8 ? 2 : 1)
    for (int step = begin; step < end; ++step, slot += tiling.pitch) {
      const auto record = Pass::reads_ahead ? next : tile.template get<Pass::inputs>(slot);
      next = tile.template get<Pass::inputs>(step + 1 < end ? slot + tiling.pitch : slot);
      tile.put(slot, pass.step(state, step, record));
    }
  }

  struct Place {
    int step;
    int system;
  };

  /// Movers lie along the systems or along the steps, whichever is contiguous.
  TESSEL_FUNCTION Place place_of(int index) const {
    const int line = tiling.interleaved ? tiling.systems : tiling.depth;
    const int across = index >> trailing_zeros(static_cast<u32>(line));
    return tiling.interleaved ? Place{across, index & (line - 1)} : Place{index & (line - 1), across};
  }

  /// A mover has the slots at own + turn * apart.
  struct Mover {
    Place own;
    Place apart;
    int live;  // how many systems there are from its own on
  };

  TESSEL_FUNCTION int step_of(const Mover& mover, int round, int turn) const {
    return round * tiling.depth + mover.own.step + turn * mover.apart.step;
  }
  TESSEL_FUNCTION int slot_of(const Mover& mover, int turn) const {
    return step_of(mover, 0, turn) * tiling.pitch + mover.own.system + turn * mover.apart.system;
  }

  TESSEL_FUNCTION void move(int rank, int round, Inputs& loaded) const {
    const Place own = place_of(rank);
    const Mover mover{own, place_of(Tiling<T>::movers),
                      static_cast<int>(min<i64>(tiling.items - first - own.system, tiling.systems))};
    if (round >= 2) {
      store(mover, round - 2);
    }
    TESSEL_UNROLL
    for (int turn = 0; turn < turns && round >= 0; ++turn) {
      tiles[round % 2].put(slot_of(mover, turn), loaded.records[turn]);
    }
    loaded = {};
    load(mover, round + 1, loaded);
  }

  TESSEL_FUNCTION void store(const Mover& mover, int round) const {
    TESSEL_UNROLL_BY(1)
    for (int turn = 0; turn < turns; ++turn) {
      const int further = turn * mover.apart.system;
      if (further < mover.live && step_of(mover, round, turn) < pass.steps()) {
        pass.write(pass.item(first + mover.own.system + further), step_of(mover, round, turn),
                   tiles[round % 2].template get<Pass::outputs>(slot_of(mover, turn)));
      }
    }
  }

  TESSEL_FUNCTION void load(const Mover& mover, int round, Inputs& loaded) const {
    TESSEL_UNROLL
    for (int turn = 0; turn < turns; ++turn) {
      if (int further = turn * mover.apart.system; further < mover.live) {
        optimisation_barrier(further);
        loaded.records[turn] = pass.read(pass.item(first + mover.own.system + further), step_of(mover, round, turn));
      }
    }
  }
};

}  // namespace tessel::detail::banded
