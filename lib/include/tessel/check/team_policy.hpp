// Kokkos::TeamPolicy on Reference.
#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <tessel/check/member.hpp>
#include <tessel/check/space.hpp>

namespace Kokkos::Impl {

template <class... Properties>
class TeamPolicyInternal<tessel::Reference, Properties...> : public PolicyTraits<Properties...> {
 public:
  using traits = PolicyTraits<Properties...>;
  using execution_space = tessel::Reference;
  using member_type = tessel::detail::ReferenceMember;

  /// `threads` and `lanes` are numbers or Kokkos::AUTO. As on a GPU, a vector is at most a warp.
  template <class Threads, class VectorLanes = int>
  TeamPolicyInternal(const execution_space& exec, int teams, Threads threads, VectorLanes lanes = 1)
      : exec_(exec),
        teams_(teams),
        lanes_(std::clamp(chosen(lanes, 1), 1, exec.options().lanes)),
        threads_(chosen(threads, automatic_fibers / lanes_)) {}

  template <class Threads, class VectorLanes = int>
  TeamPolicyInternal(int teams, Threads threads, VectorLanes lanes = 1)
      : TeamPolicyInternal(execution_space(), teams, threads, lanes) {}

  [[nodiscard]] const execution_space& space() const { return exec_; }
  [[nodiscard]] int league_size() const { return teams_; }
  [[nodiscard]] int team_size() const { return threads_; }
  [[nodiscard]] int impl_vector_length() const { return lanes_; }
  [[nodiscard]] std::size_t scratch_size(int level) const {
    return team_bytes_[level] + threads_ * thread_bytes_[level];
  }

  template <class Functor, class Pattern>
  [[nodiscard]] int team_size_max(const Functor& /*functor*/, const Pattern& /*pattern*/) const {
    return execution_space::max_team_fibers / lanes_;
  }
  template <class Functor, class Pattern>
  [[nodiscard]] int team_size_recommended(const Functor& /*functor*/, const Pattern& /*pattern*/) const {
    return automatic_fibers / lanes_;
  }
  static int vector_length_max() { return 64; }
  static int scratch_size_max(int level) { return scratch_limit(level, execution_space::max_team_fibers); }

  TeamPolicyInternal& set_chunk_size(int /*teams*/) { return *this; }
  TeamPolicyInternal& set_scratch_size(int level, const PerTeamValue& bytes) {
    team_bytes_[level] = bytes.value;
    return *this;
  }
  TeamPolicyInternal& set_scratch_size(int level, const PerThreadValue& bytes) {
    thread_bytes_[level] = bytes.value;
    return *this;
  }
  TeamPolicyInternal& set_scratch_size(int level, const PerTeamValue& team_bytes, const PerThreadValue& thread_bytes) {
    return set_scratch_size(level, team_bytes).set_scratch_size(level, thread_bytes);
  }

  /// Throws std::invalid_argument if a GPU would refuse the launch.
  [[nodiscard]] tessel::detail::fibers::Shape checked_shape() const {
    if (teams_ < 0 || threads_ < 1 || threads_ > execution_space::max_team_fibers / lanes_) {
      tessel::detail::refuse("Reference", "cannot run ", teams_, " teams of ", threads_, " threads x ", lanes_,
                             " lanes; a team has 1 to ", execution_space::max_team_fibers, " in all");
    }
    for (const int level : {0, 1}) {
      if (scratch_size(level) > static_cast<std::size_t>(scratch_limit(level, threads_))) {
        tessel::detail::refuse("Reference", "a team asks for ", scratch_size(level), " bytes of level-", level,
                               " scratch but can have ", scratch_limit(level, threads_));
      }
    }
    return {teams_, threads_, lanes_, {scratch_size(0), scratch_size(1)}};
  }

 private:
  static constexpr int automatic_fibers = 256;

  /// Kokkos's limits on CUDA, so that a kernel that is too greedy for a GPU is refused here too.
  static int scratch_limit(int level, int threads) {
    return level == 0 ? 48 * 1024 - 8 * (threads + 3) : 20 * 1024 * 1024;
  }

  static int chosen(int requested, int /*automatic*/) { return requested; }
  static int chosen(AUTO_t /*requested*/, int automatic) { return automatic; }

  execution_space exec_;
  int teams_;
  int lanes_;
  int threads_;
  std::size_t team_bytes_[2] = {};
  std::size_t thread_bytes_[2] = {};
};

}  // namespace Kokkos::Impl
