// The element-wise loop: one independent step for each index, on a GPU or a CPU.
//
// A step is called as step(i). One that mostly waits for memory has `read(i)`, which gives a value, and
// `write(i, value)` instead, so that a GPU thread can have several reads in flight. No step may depend on another's
// write.
#pragma once

#include <tessel/detail/backend/launch_cpu.hpp>
#include <tessel/detail/backend/launch_gpu.hpp>
#include <tessel/detail/core/workspace.hpp>
#include <tessel/detail/team/loop_shape.hpp>
#include <tessel/detail/team/steps.hpp>
#include <type_traits>

namespace tessel::detail {

inline constexpr int reads_in_flight = 4;
inline constexpr i64 light_cpu_grain = 8192;

template <class Step, class = void>
inline constexpr bool reads_ahead = false;
template <class Step>
inline constexpr bool reads_ahead<Step, std::void_t<decltype(&Step::read)>> = true;

template <class Step>
TESSEL_FUNCTION void take_step(const Step& step, i64 i) {
  if constexpr (reads_ahead<Step>) {
    step.write(i, step.read(i));
  } else {
    step(i);
  }
}

/// The threads of a launch share the indices [0, n), in a grid-stride loop.
template <class Team, class Step>
TESSEL_FUNCTION void for_each_in_launch(const Team& team, i64 n, const Step& step) {
  if constexpr (reads_ahead<Step>) {
    constexpr i64 batch = i64{reads_in_flight} * Team::threads;
    const i64 batched = n / batch * batch;
    TESSEL_UNROLL_BY(1)
    for (i64 first = team.index() * batch + team.rank(); first < batched; first += team.count() * batch) {
      Blank<decltype(step.read(0))> values[reads_in_flight];
      TESSEL_UNROLL
      for (int j = 0; j < reads_in_flight; ++j) {
        values[j].value = step.read(first + j * Team::threads);
      }
      TESSEL_UNROLL
      for (int j = 0; j < reads_in_flight; ++j) {
        step.write(first + j * Team::threads, values[j].value);
      }
    }
    TESSEL_UNROLL_BY(1)
    for (i64 i = batched + team.launch_rank(); i < n; i += team.launch_size()) {
      step.write(i, step.read(i));
    }
  } else {
    for (i64 i = team.launch_rank(); i < n; i += team.launch_size()) {
      step(i);
    }
  }
}

template <class Step, class Shape>
struct ForEach {
  static constexpr int threads = Shape::threads;
  static constexpr int teams_per_sm = Shape::teams_per_sm;
  using Scratch = NoScratch;

  Step step;
  i64 n;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& /*scratch*/) const {
    if constexpr (Shape::grid_stride) {
      for_each_in_launch(team, n, step);
    } else if (team.launch_rank() < n) {
      take_step(step, team.launch_rank());
    }
  }
};

template <class Shape = LightLoop, class Exec, class Step>
void gpu_for_each(const Exec& exec, const char* label, i64 n, const Step& step) {
  using Kernel = ForEach<Step, Shape>;
  const i64 teams = Shape::grid_stride ? striding_teams<Kernel>(exec, n, reads_ahead<Step> ? reads_in_flight : 1)
                                       : ceil_div(n, Shape::threads);
  launch_gpu(exec, label, teams, Kernel{step, n});
}

/// A device's own call clears its memory, in a quarter of the time that a launch takes the host.
template <class Shape = LightLoop, class Exec, class Word>
void gpu_for_each(const Exec& exec, const char* label, i64 n, const Zero<Word>& zero) {
  static_assert(sizeof(Word) % sizeof(int) == 0);
  if constexpr (has_own_memory<Exec>) {
    if (zero.elements.stride == 1 && n > 0) {
      using Ints = Kokkos::View<int*, Kokkos::Device<Exec, typename Exec::memory_space>>;
      const std::size_t bytes = n * sizeof(Word);
      Kokkos::deep_copy(exec, Ints(reinterpret_cast<int*>(zero.elements.data), bytes / sizeof(int)), 0);
      return;
    }
  }
  using Kernel = ForEach<Zero<Word>, Shape>;
  launch_gpu(exec, label, striding_teams<Kernel>(exec, n), Kernel{zero, n});
}

/// On any space. A CPU thread is woken only for `cpu_grain` indices or more; the default suits light steps.
template <class Shape = LightLoop, class Exec, class Step>
void for_each_index(Workspace<Exec>& workspace, const char* label, i64 n, const Step& step,
                    [[maybe_unused]] i64 cpu_grain = light_cpu_grain) {
  if constexpr (is_gpu<Exec>) {
    gpu_for_each<Shape>(workspace.exec(), label, n, step);
  } else if (n > 0) {
    const CpuTeamsOn<Exec> teams(workspace);
    const int sharing = teams.teams_for(n, cpu_grain);
    teams.run(label, sharing, 0, [&](int team, void* /*scratch*/) {
      const Share share(n, team, sharing);
      const Step own = step;  // which no store can alias, so its members stay in registers
      for (i64 i = share.begin; i < share.begin + share.size; ++i) {
        if constexpr (reads_ahead<Step>) {
          take_step(own, i);
        } else {
          own(i);  // which may be host code alone
        }
      }
    });
  }
}

}  // namespace tessel::detail
