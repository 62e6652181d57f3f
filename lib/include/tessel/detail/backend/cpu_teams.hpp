// How compiled host code launches CPU kernels, without knowing Kokkos or the execution space.
#pragma once

#include <cstddef>
#include <tessel/detail/backend/atomics.hpp>
#include <tessel/detail/core/bits.hpp>

namespace tessel::detail {

/// A borrowed `void(int team, void* scratch)`.
struct CpuBody {
  const void* object;
  void (*call)(const void* object, int team, void* scratch);
};

/// Teams of one thread, each with its own scratch, and the call's workspace. A launch is complete when it returns.
class CpuTeams {
 public:
  CpuTeams() = default;
  CpuTeams(const CpuTeams&) = delete;
  CpuTeams& operator=(const CpuTeams&) = delete;
  virtual ~CpuTeams() = default;

  /// How many teams can run at once.
  [[nodiscard]] virtual int concurrency() const = 0;

  /// See Workspace::acquire.
  virtual void* workspace(std::size_t bytes) = 0;

  /// As many teams as can run at once, but only as many as get `least_per_team` of the `work`; at least one.
  [[nodiscard]] int teams_for(i64 work, i64 least_per_team) const {
    return static_cast<int>(max<i64>(1, min<i64>(concurrency(), work / least_per_team)));
  }

  /// Calls body(team, scratch) for each team in [0, teams).
  template <class Body>
  void run(const char* label, int teams, std::size_t scratch_bytes, const Body& body) const {
    const auto call = [](const void* object, int team, void* scratch) {
      (*static_cast<const Body*>(object))(team, scratch);
    };
    launch(label, teams, scratch_bytes, {&body, call});
  }

  /// Calls body(item, scratch) for each item in [0, items). Teams take the next item as they come free.
  template <class Body>
  void share(const char* label, i64 items, std::size_t scratch_bytes, const Body& body) const {
    u64 ticket = 0;
    run(label, teams_for(items, 1), scratch_bytes, [&](int /*team*/, void* scratch) {
      for (i64 item = 0; (item = static_cast<i64>(add_relaxed(&ticket, u64{1}))) < items;) {
        body(item, scratch);
      }
    });
  }

 private:
  virtual void launch(const char* label, int teams, std::size_t scratch_bytes, CpuBody body) const = 0;
};

/// Team `team`'s part of [0, items), when `teams` take nearly equal parts in order.
struct Share {
  i64 begin;
  i64 size;

  Share(i64 items, int team, int teams)
      : begin(items / teams * team + min<i64>(team, items % teams)),
        size(items / teams + (team < items % teams ? 1 : 0)) {}
};

}  // namespace tessel::detail
