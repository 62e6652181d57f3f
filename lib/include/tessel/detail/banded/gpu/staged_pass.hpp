// Runs a pass of narrow_pass.hpp with a thread for each system, and keeps memory off its chain.
//
// A team has up to 32 systems. One warp takes their steps, and touches only registers and scratch. Meanwhile other
// warps store the last tile of steps and load the next, in whichever order the layout makes contiguous.
#pragma once

#include <tessel/detail/backend/launch_gpu.hpp>
#include <tessel/detail/banded/narrow_pass.hpp>
#include <tessel/detail/banded/tuning.hpp>

namespace tessel::detail::banded {

template <class T, class Pass>
struct StagedPass {
  static constexpr int slots = tuning::staged_slots<T>;
  static constexpr int first_mover = 64;
  static constexpr int movers = 64;
  static constexpr int threads = first_mover + movers;
  static constexpr int teams_per_sm = Pass::teams_per_sm;
  static constexpr int turns = slots / movers;

  /// A slot holds one step of one system.
  struct Tile {
    static constexpr int padded = slots + slots / tuning::least_staged_systems;

    T values[max(Pass::inputs, Pass::outputs)][padded];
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
  struct Scratch {
    Tile tiles[2];
  };

  Pass pass;
  int systems;
  int depth;  // slots / systems

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    if (pass.failed()) {
      return;
    }
    // The two roles have loops of their own, so that neither holds the other's registers.
    if (team.rank() < first_mover) {
      compute(team, scratch);
    } else {
      move(team, scratch);
    }
  }

 private:
  TESSEL_FUNCTION int tiles() const { return (pass.steps() + depth - 1) / depth; }
  /// With the padding, lanes that lie along the steps meet in no bank.
  TESSEL_FUNCTION int pitch() const { return systems + (depth < 16 ? 2 : 1); }

  template <class Team>
  TESSEL_FUNCTION static void exchange_tiles(const Team& team) {
    team.barrier();  // one tile is loaded and the other computed before they change hands
  }

  template <class Team>
  TESSEL_FUNCTION void compute(const Team& team, Scratch& scratch) const {
    const i64 number = i64{team.index()} * systems + team.rank();
    const bool live = team.rank() < systems && number < pass.items();
    typename Pass::State state{};
    for (int tile = 0, end = tiles(); tile <= end; ++tile) {
      exchange_tiles(team);
      if (live && tile < end) {
        compute_tile(state, scratch.tiles[tile % 2], tile * depth, team.rank());
      }
    }
    if (live) {
      pass.end(state, number);
    }
  }

  TESSEL_FUNCTION void compute_tile(typename Pass::State& state, Tile& tile, int first, int slot) const {
    const int end = min(first + depth, pass.steps());
    auto next = tile.template get<Pass::inputs>(slot);
    TESSEL_UNROLL_BY(1)
    for (int step = first; step < end; ++step, slot += pitch()) {
      const auto record = Pass::reads_ahead ? next : tile.template get<Pass::inputs>(slot);
      next = tile.template get<Pass::inputs>(step + 1 < end ? slot + pitch() : slot);
      tile.put(slot, pass.step(state, step, record));
    }
  }

  /// One of a mover's slots. Its lanes lie along the systems or along the steps, whichever is contiguous.
  struct Place {
    int step;
    int system;
  };

  TESSEL_FUNCTION Place place_of(int index) const {
    const int line = pass.interleaved() ? systems : depth;
    const int across = index >> trailing_zeros(static_cast<u32>(line));
    return pass.interleaved() ? Place{across, index & (line - 1)} : Place{index & (line - 1), across};
  }

  /// Replaces the results of two tiles ago by a tile's input, which was asked for a round before.
  template <class Team>
  TESSEL_FUNCTION void move(const Team& team, Scratch& scratch) const {
    const Place own = place_of(team.rank() - first_mover);
    const Place apart = place_of(movers);
    const i64 first = i64{team.index()} * systems + own.system;
    const auto live = static_cast<int>(min<i64>(pass.items() - first, systems));
    const auto slot = [&](int turn) {
      return (own.step + turn * apart.step) * pitch() + own.system + turn * apart.system;
    };
    StepRecord<T, Pass::inputs> loaded[turns] = {};
    for (int round = -1, end = tiles(); round <= end + 1; ++round) {
      Tile& tile = scratch.tiles[round & 1];
      TESSEL_UNROLL_BY(1)
      for (int turn = 0; turn < turns && round >= 2; ++turn) {
        const int done = (round - 2) * depth + own.step + turn * apart.step;
        if (turn * apart.system < live && done < pass.steps()) {
          pass.write(pass.item(first + turn * apart.system), done, tile.template get<Pass::outputs>(slot(turn)));
        }
      }
      TESSEL_UNROLL
      for (int turn = 0; turn < turns && round >= 0; ++turn) {
        tile.put(slot(turn), loaded[turn]);
      }
      TESSEL_UNROLL
      for (int turn = 0; turn < turns; ++turn) {
        if (int further = turn * apart.system; further < live) {
          optimisation_barrier(further);
          loaded[turn] = pass.read(pass.item(first + further), (round + 1) * depth + own.step + turn * apart.step);
        }
      }
      if (round >= 0 && round <= end) {
        exchange_tiles(team);
      }
    }
  }
};

/// Few systems are spread over more teams, whose tiles are then deep enough to hide a trip to memory.
template <class T, class Exec, class Pass>
void launch_staged(const Exec& exec, const char* label, const Pass& pass) {
  using Kernel = StagedPass<T, Pass>;
  int systems = tuning::least_staged_systems;
  while (systems < (pass.interleaved() ? min_lanes : tuning::most_staged_systems_apart) &&
         pass.items() > systems * resident_teams<Kernel>(exec)) {
    systems *= 2;
  }
#ifdef BAND_TUNE
  if (const char* e = getenv("SYS"))
    systems = atoi(e);
#endif
  launch_gpu(exec, label, ceil_div(pass.items(), systems), Kernel{pass, systems, Kernel::slots / systems});
}

}  // namespace tessel::detail::banded
