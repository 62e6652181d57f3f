// Kernels with planted faults. Each has a corrected twin: the same function with `faulty` false.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <string>
#include <tessel/check.hpp>
#include <type_traits>
#include <vector>

namespace tessel::corpus {

struct Case {
  const char* name;
  Fault fault;
  Report (*check)(bool faulty);
  /// Runs it once on the GPU with no check, for comparison with other tools. Null in a build that has no GPU.
  void (*run_on_gpu)(bool faulty);
};

inline std::vector<Case>& cases() {
  static std::vector<Case> all;
  return all;
}

template <class Exec>
inline constexpr bool is_gpu = !Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible;

/// Most cases have teams too large for Serial and OpenMP, and are not compiled for them.
template <class Kernel, bool OnHostSpaces>
struct Body {
  bool faulty;

  template <class Exec, std::enable_if_t<OnHostSpaces || is_gpu<Exec> || std::is_same_v<Exec, Reference>, int> = 0>
  void operator()(const Exec& exec, Outputs& out) const {
    Kernel::run(exec, faulty, out);
  }
};

template <class Kernel, bool OnHostSpaces, class Device = Kokkos::DefaultExecutionSpace>
bool enlist(const char* name, Fault fault) {
  Case added{name, fault, [](bool faulty) { return check("planted", Body<Kernel, OnHostSpaces>{faulty}); }, nullptr};
  if constexpr (is_gpu<Device>) {
    added.run_on_gpu = [](bool faulty) {
      Outputs out;
      Kernel::run(Device(), faulty, out);
    };
  }
  cases().push_back(added);
  return true;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define TESSEL_CASE_WITH(fault, Name, on_host_spaces)                                      \
  struct Name {                                                                            \
    template <class Exec>                                                                  \
    static void run(const Exec& exec, bool faulty, Outputs& out);                          \
    static inline const bool enlisted = enlist<Name, on_host_spaces>(#Name, Fault::fault); \
  };                                                                                       \
  template <class Exec>                                                                    \
  void Name::run([[maybe_unused]] const Exec& exec, bool faulty, Outputs& out)
// NOLINTEND(bugprone-macro-parentheses)
#define TESSEL_CASE(fault, Name) TESSEL_CASE_WITH(fault, Name, false)
#define TESSEL_CASE_ON_ALL_SPACES(fault, Name) TESSEL_CASE_WITH(fault, Name, true)

inline constexpr int teams = 6;
inline constexpr int threads = 64;
inline constexpr int all_threads = teams * threads;

template <class Exec>
using Member = typename Kokkos::TeamPolicy<Exec>::member_type;
template <class Exec, class T = int>
using Array = Kokkos::View<T*, typename Exec::memory_space>;
template <class Exec, class T = int>
using Scratch = Kokkos::View<T*, typename Exec::scratch_memory_space, Kokkos::MemoryUnmanaged>;

template <class Exec, class T = int>
Array<Exec, T> unwritten(const std::string& label, std::size_t n) {
  return Array<Exec, T>(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), n);
}

/// 0, 1, 2, ...
template <class Exec>
Array<Exec> counting(const Exec& exec, const std::string& label, int n) {
  const Kokkos::View<int*, Kokkos::HostSpace> host(label, n);
  for (int i = 0; i < n; ++i) {
    host(i) = i;
  }
  return mirror(exec, host);
}

/// `teams` teams of `threads` threads and lanes in all, with scratch for that many ints.
template <class Exec>
Kokkos::TeamPolicy<Exec> league(const Exec& exec, int lanes = 1, int level = 0) {
  Kokkos::TeamPolicy<Exec> policy(exec, teams, threads / lanes, lanes);
  return policy.set_scratch_size(level, Kokkos::PerTeam(Scratch<Exec>::shmem_size(threads)));
}

template <class Exec>
Kokkos::RangePolicy<Exec> loop(const Exec& exec, int end) {
  return Kokkos::RangePolicy<Exec>(exec, 0, end);
}

template <class Team>
KOKKOS_INLINE_FUNCTION int global_rank(const Team& team) {
  return team.league_rank() * team.team_size() + team.team_rank();
}

/// An atomic load that every Kokkos has.
KOKKOS_INLINE_FUNCTION int peek(int& word) { return Kokkos::atomic_fetch_add(&word, 0); }

}  // namespace tessel::corpus
