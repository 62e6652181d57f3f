// Does one independent step for each index, on a wide or a narrow space.
//
// A step has `read(i)`, which gives a value, and `write(i, value)`. They are apart so that a thread can have several
// reads under way. No read may depend on another index's write.
#pragma once

#include <tessel/core/any_integers.hpp>
#include <tessel/core/strided.hpp>
#include <tessel/core/workspace.hpp>
#include <tessel/tile/launch_narrow.hpp>
#include <tessel/tile/launch_wide.hpp>

namespace tessel::detail {

inline constexpr int map_reads_in_flight = 4;

template <class T>
struct CopyElements {
  Strided<const T> from;
  Strided<T> to;

  TESSEL_FUNCTION T read(i64 i) const { return from[i]; }
  TESSEL_FUNCTION void write(i64 i, const T& element) const { to[i] = element; }
};

/// Sets integers[i] to i.
struct CountUp {
  AnyIntegers integers;

  TESSEL_FUNCTION static i64 read(i64 i) { return i; }
  TESSEL_FUNCTION void write(i64 i, i64 value) const { integers.set(i, value); }
};

/// The threads of a launch share the indices [0, n).
template <class Team, class Step>
TESSEL_FUNCTION void map_in_launch(const Team& team, i64 n, const Step& step) {
  constexpr i64 batch = i64{map_reads_in_flight} * Team::threads;
  const i64 batched = n / batch * batch;
  TESSEL_UNROLL_BY(1)
  for (i64 first = team.index() * batch + team.rank(); first < batched; first += team.count() * batch) {
    Blank<decltype(step.read(0))> values[map_reads_in_flight];
    TESSEL_UNROLL
    for (int j = 0; j < map_reads_in_flight; ++j) {
      values[j].value = step.read(first + j * Team::threads);
    }
    TESSEL_UNROLL
    for (int j = 0; j < map_reads_in_flight; ++j) {
      step.write(first + j * Team::threads, values[j].value);
    }
  }
  TESSEL_UNROLL_BY(1)
  for (i64 i = batched + team.launch_rank(); i < n; i += team.launch_size()) {
    step.write(i, step.read(i));
  }
}

template <class Step>
struct WideMap {
  static constexpr int threads = 256;
  static constexpr int teams_per_sm = 6;
  using Scratch = NoScratch;

  Step step;
  i64 n;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& /*scratch*/) const {
    map_in_launch(team, n, step);
  }
};

template <class Exec, class Step>
void map_indices(Workspace<Exec>& workspace, const char* label, i64 n, const Step& step) {
  if constexpr (is_wide<Exec>) {
    const Exec& exec = workspace.exec();
    launch_wide(exec, label, striding_teams<WideMap<Step>>(exec, n, map_reads_in_flight), WideMap<Step>{step, n});
  } else if (n > 0) {
    constexpr i64 least_indices_per_team = 8192;  // fewer do not pay for waking a thread
    const NarrowTeamsOn<Exec> teams(workspace);
    const int sharing = teams.teams_for(n, least_indices_per_team);
    teams.run(label, sharing, 0, [&](int team, void* /*scratch*/) {
      const Share share(n, team, sharing);
      const Step own = step;
      for (i64 i = share.begin; i < share.begin + share.size; ++i) {
        own.write(i, own.read(i));
      }
    });
  }
}

}  // namespace tessel::detail
