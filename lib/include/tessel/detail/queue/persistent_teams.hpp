// Sizes and launches the persistent teams that run a user's body until a queue is empty: as many as the occupancy
// allows.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <string>
#include <tessel/detail/backend/lanes.hpp>
#include <tessel/detail/backend/launch_members.hpp>
#include <tessel/detail/queue/tuning.hpp>

namespace tessel::detail::queue {

/// What the caller asks for. 0 teams means as many as fit.
struct LaunchConfig {
  std::size_t scratch_bytes;
  int most_threads;
  int teams;
};

template <class Exec>
class PersistentTeams {
  using Policy = Kokkos::TeamPolicy<Exec, Kokkos::Experimental::WorkItemProperty::HintLightWeight_t>;

 public:
  /// Only the type of `kernel` matters here.
  template <class Kernel>
  PersistentTeams(const Exec& exec, const LaunchConfig& config, const Kernel& kernel)
      : exec_(exec),
        scratch_bytes_((config.scratch_bytes + 7) / 8 * 8),  // Kokkos 3 hands out multiples of 8
        threads_(min(config.most_threads, policy(1, 1).team_size_max(kernel, Kokkos::ParallelForTag()))) {
    if constexpr (is_gpu<Exec>) {
      const Device device = device_of(exec);
      fitting_ = device.sms * max(1, occupancy(device, TeamFootprint::of(threads_, 1, scratch_bytes_)));
    } else {
      while (exec.concurrency() % threads_ != 0) {
        --threads_;  // Kokkos leaves host threads idle unless the teams divide them evenly
      }
      fitting_ = max(1, static_cast<int>(exec.concurrency()) / threads_);
    }
    count_ = config.teams > 0 ? config.teams : fitting_;
  }

  [[nodiscard]] int count() const { return count_; }
  /// The most that are under way at once.
  [[nodiscard]] int at_once() const { return min(count_, fitting_); }

  template <class Kernel>
  void launch(const std::string& label, const Kernel& kernel, i64 most_teams = INT32_MAX) const {
    launch_exactly(label, kernel, static_cast<int>(min<i64>(count_, most_teams)));
  }

  template <class Kernel>
  void launch_exactly(const std::string& label, const Kernel& kernel, int teams) const {
    launch_members(label, policy(teams, threads_), kernel);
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

}  // namespace tessel::detail::queue
