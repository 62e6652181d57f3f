// Sizes and launches the teams that run a user's body until a queue is empty.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <string>
#include <tessel/queue/tuning.hpp>
#include <tessel/tile/lanes.hpp>
#include <tessel/tile/launch_members.hpp>

namespace tessel::detail {

/// What the caller asks for. 0 teams means as many as fit.
struct TeamWishes {
  std::size_t scratch_bytes;
  int most_threads;
  int teams;
};

template <class Exec>
class ResidentTeams {
  using Policy = Kokkos::TeamPolicy<Exec, Kokkos::Experimental::WorkItemProperty::HintLightWeight_t>;

 public:
  /// Only the type of `kernel` matters here.
  template <class Kernel>
  ResidentTeams(const Exec& exec, const TeamWishes& wishes, const Kernel& kernel)
      : exec_(exec),
        scratch_bytes_((wishes.scratch_bytes + 7) / 8 * 8),  // Kokkos 3 hands out multiples of 8
        threads_(smaller(wishes.most_threads, policy(1, 1).team_size_max(kernel, Kokkos::ParallelForTag()))) {
    if constexpr (is_wide<Exec>) {
      const Device device = device_of(exec);
      fitting_ = device.sms * larger(1, teams_that_fit(device, TeamFootprint::of(threads_, 1, scratch_bytes_)));
    } else {
      while (exec.concurrency() % threads_ != 0) {
        --threads_;  // Kokkos leaves host threads idle unless the teams divide them evenly
      }
      fitting_ = larger(1, static_cast<int>(exec.concurrency()) / threads_);
    }
    count_ = wishes.teams > 0 ? wishes.teams : fitting_;
  }

  [[nodiscard]] int count() const { return count_; }
  /// The most that are under way at once.
  [[nodiscard]] int at_once() const { return smaller(count_, fitting_); }

  template <class Kernel>
  void launch(const std::string& label, const Kernel& kernel, i64 most_teams = INT32_MAX) const {
    launch_members(label, policy(static_cast<int>(smaller<i64>(count_, most_teams)), threads_), kernel);
  }

 private:
  [[nodiscard]] Policy policy(int teams, int threads) const {
    Policy made(exec_, teams, threads);
    return made.set_chunk_size(1).set_scratch_size(0, Kokkos::PerTeam(scratch_bytes_));
  }

  const Exec& exec_;
  std::size_t scratch_bytes_;
  int threads_;
  int fitting_;
  int count_;
};

}  // namespace tessel::detail
