// Kokkos::TeamPolicy on a space of fibers.
#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <tessel/detail/core/error.hpp>
#include <tessel/detail/reference/fiber_space.hpp>
#include <tessel/detail/reference/member.hpp>
#include <type_traits>

namespace tessel::detail::reference {

/// All that a team policy holds, whatever its properties.
struct TeamRequest {
  const char* space;
  Machine machine;
  int teams;
  int threads;  // if automatic, the most
  int lanes;
  bool automatic_threads;
  bool automatic_lanes;
  LaunchBounds bounds;
  int chunk = 1;
  std::size_t team_bytes[2] = {};
  std::size_t thread_bytes[2] = {};

  /// Kokkos's limits on a GPU, so that a kernel that is too greedy for one is rejected here too. That of level 1 is
  /// only advice.
  static int scratch_limit(const Machine& on, int level, int team_threads) {
    const i64 kept = TeamFootprint::of(team_threads, 1, 0).scratch_bytes;
    return level == 0 ? static_cast<int>(on.device().scratch_per_team - kept) : 20 * 1024 * 1024;
  }

  /// `functor` may ask for more at level 0 through its member team_shmem_size.
  template <class Functor>
  [[nodiscard]] std::size_t scratch(int level, int team_threads, const Functor& functor) const {
    return team_bytes[level] + team_threads * thread_bytes[level] +
           (level == 0 ? Kokkos::Impl::FunctorTeamShmemSize<Functor>::value(functor, team_threads) : 0);
  }

  template <class Functor>
  [[nodiscard]] bool fits(int level, int team_threads, const Functor& functor) const {
    return scratch(level, team_threads, functor) <=
           static_cast<std::size_t>(scratch_limit(machine, level, team_threads));
  }

  template <class Functor>
  [[nodiscard]] TeamFootprint footprint(int team_threads, const Functor& functor) const {
    return TeamFootprint::of(team_threads, lanes, scratch(0, team_threads, functor));
  }

  /// Launch bounds count only on a named device.
  template <class Functor>
  [[nodiscard]] bool within_bounds(int team_threads, const Functor& functor) const {
    return machine.named == nullptr || admits(machine.device(), bounds, footprint(team_threads, functor));
  }

  /// Halves `most` until the team fits, if any team size makes it fit. Level 1 counts if a lone thread's fits.
  template <class Functor>
  [[nodiscard]] int fitting_threads(int most, const Functor& functor) const {
    for (int fewer = most; fewer > 0; fewer /= 2) {
      if (fits(0, fewer, functor) && (fits(1, fewer, functor) || !fits(1, 1, functor)) &&
          within_bounds(fewer, functor)) {
        return fewer;
      }
    }
    return most;
  }

  /// Throws std::invalid_argument if a GPU would reject the launch.
  template <class Functor>
  [[nodiscard]] fibers::Shape shape(const Functor& functor) const {
    const int size = automatic_threads ? fitting_threads(threads, functor) : threads;
    if (teams < 0 || size < 1 || size > fibers::max_team_fibers / lanes) {
      throw_invalid(space, "cannot run ", teams, " teams of ", size, " threads x ", lanes, " lanes; a team has 1 to ",
                    fibers::max_team_fibers, " in all");
    }
    if (!fits(0, size, functor)) {
      throw_invalid(space, "a team asks for ", scratch(0, size, functor), " bytes of level-0 scratch but can have ",
                    scratch_limit(machine, 0, size));
    }
    if (!within_bounds(size, functor)) {
      const Device device = machine.device();
      const TeamFootprint team = footprint(size, functor);
      throw_invalid(space, "on the ", device.name, ", Kokkos rejects LaunchBounds<", bounds.most_threads, ", ",
                    bounds.least_resident, "> for teams of ", team.threads, " threads and ", team.scratch_bytes,
                    " bytes of scratch, of which an SM holds ", occupancy(device, team));
    }
    return {teams, size, lanes, {scratch(0, size, functor), scratch(1, size, functor)}, machine.joins_in_pairs};
  }
};

/// The body of Kokkos's TeamPolicyInternal.
template <class Exec, class... Properties>
class TeamPolicyBase : public Kokkos::Impl::PolicyTraits<Properties...> {
  using Request = TeamRequest;
  using Internal = Kokkos::Impl::TeamPolicyInternal<Exec, Properties...>;
  using PerTeamValue = Kokkos::Impl::PerTeamValue;
  using PerThreadValue = Kokkos::Impl::PerThreadValue;

 public:
  using traits = Kokkos::Impl::PolicyTraits<Properties...>;
  using execution_space = Exec;
  using member_type = TeamMember<Exec>;

  /// `threads` and `lanes` are numbers or Kokkos::AUTO. As on a GPU, a vector is at most a warp.
  template <class Threads, class VectorLanes = int>
  TeamPolicyBase(const Exec& exec, int teams, Threads threads, VectorLanes lanes = 1)
      : exec_(exec),
        request_{Exec::name(),
                 FiberSpace<Exec>::machine(exec),
                 teams,
                 0,
                 0,
                 std::is_same_v<Threads, Kokkos::AUTO_t>,
                 std::is_same_v<VectorLanes, Kokkos::AUTO_t>,
                 own_bounds} {
    request_.lanes = std::clamp(chosen(lanes, 1), 1, request_.machine.lanes);
    request_.threads = chosen(threads, automatic_threads());
  }

  template <class Threads, class VectorLanes = int>
  TeamPolicyBase(int teams, Threads threads, VectorLanes lanes = 1) : TeamPolicyBase(Exec(), teams, threads, lanes) {}

  template <class... Others>
  explicit TeamPolicyBase(const TeamPolicyBase<Exec, Others...>& other) : TeamPolicyBase(other, other.space()) {}

  /// The same policy on another instance.
  template <class... Others>
  TeamPolicyBase(const TeamPolicyBase<Exec, Others...>& other, const Exec& exec)
      : exec_(exec), request_(other.request()) {
    request_.machine = FiberSpace<Exec>::machine(exec);
    request_.bounds = own_bounds;
  }

  [[nodiscard]] const Request& request() const { return request_; }
  [[nodiscard]] const execution_space& space() const { return exec_; }
  [[nodiscard]] int league_size() const { return request_.teams; }
  [[nodiscard]] int team_size() const {
    return request_.automatic_threads ? request_.fitting_threads(request_.threads, NoFunctor{}) : request_.threads;
  }
  [[nodiscard]] int chunk_size() const { return request_.chunk; }
  [[nodiscard]] int impl_vector_length() const { return request_.lanes; }
  [[nodiscard]] bool impl_auto_team_size() const { return request_.automatic_threads; }
  [[nodiscard]] bool impl_auto_vector_length() const { return request_.automatic_lanes; }

  [[nodiscard]] std::size_t scratch_size(int level, int threads = -1) const {
    return request_.scratch(level, threads < 0 ? team_size() : threads, NoFunctor{});
  }
  [[nodiscard]] std::size_t team_scratch_size(int level) const { return request_.team_bytes[level]; }
  [[nodiscard]] std::size_t thread_scratch_size(int level) const { return request_.thread_bytes[level]; }

  /// After the functor come a reducer, if there is one, and the pattern's tag.
  template <class Functor, class... Rest>
  [[nodiscard]] int team_size_max(const Functor& functor, const Rest&... /*rest*/) const {
    return request_.fitting_threads(fibers::max_team_fibers / request_.lanes, functor);
  }
  template <class Functor, class... Rest>
  [[nodiscard]] int team_size_recommended(const Functor& functor, const Rest&... /*rest*/) const {
    return request_.fitting_threads(automatic_threads(), functor);
  }
  static int vector_length_max() { return FiberSpace<Exec>::most_lanes(); }
  static int scratch_size_max(int level) {
    return Request::scratch_limit(FiberSpace<Exec>::machine(Exec()), level, fibers::max_team_fibers);
  }

  Internal& set_chunk_size(int teams) {
    request_.chunk = teams;
    return static_cast<Internal&>(*this);
  }
  Internal& set_scratch_size(int level, const PerTeamValue& bytes) {
    request_.team_bytes[level] = bytes.value;
    return static_cast<Internal&>(*this);
  }
  Internal& set_scratch_size(int level, const PerThreadValue& bytes) {
    request_.thread_bytes[level] = bytes.value;
    return static_cast<Internal&>(*this);
  }
  Internal& set_scratch_size(int level, const PerTeamValue& team_bytes, const PerThreadValue& thread_bytes) {
    return set_scratch_size(level, team_bytes).set_scratch_size(level, thread_bytes);
  }

 private:
  struct NoFunctor {};
  static constexpr LaunchBounds own_bounds{traits::launch_bounds::maxTperB, traits::launch_bounds::minBperSM};

  [[nodiscard]] int automatic_threads() const { return std::max(1, request_.machine.auto_team_size / request_.lanes); }

  static int chosen(int requested, int /*automatic*/) { return requested; }
  static int chosen(Kokkos::AUTO_t /*requested*/, int automatic) { return automatic; }

  Exec exec_;
  Request request_;
};

}  // namespace tessel::detail::reference

#define TESSEL_DEFINE_TEAM_POLICY(Exec)                                                   \
  template <class... Properties>                                                          \
  class Kokkos::Impl::TeamPolicyInternal<Exec, Properties...>                             \
      : public tessel::detail::reference::TeamPolicyBase<Exec, Properties...> {           \
   public:                                                                                \
    using tessel::detail::reference::TeamPolicyBase<Exec, Properties...>::TeamPolicyBase; \
  }
