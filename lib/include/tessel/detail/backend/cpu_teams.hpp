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

/// Team `team`'s part of [0, items), when `teams` take nearly equal parts in order.
struct Share {
  i64 begin;
  i64 size;

  Share(i64 items, int team, int teams)
      : begin(items / teams * team + min<i64>(team, items % teams)),
        size(items / teams + (team < items % teams ? 1 : 0)) {}
};

/// A ticket for each stretch of some items. Teams go round the stretches, each from its own.
class NearbyTickets {
 public:
  NearbyTickets(i64 items, int teams) : items_(items), teams_(teams), stretches_(min(teams, +most_stretches)) {
    for (int stretch = 0; stretch < stretches_; ++stretch) {
      tickets_[stretch].next = 0;
    }
  }

  /// An item that no team has had, or -1. A team's `turn` starts as 0.
  i64 next(int team, int& turn) {
    if (items_ == teams_) {
      return turn++ == 0 ? team : -1;
    }
    for (; turn < stretches_; ++turn) {
      const int stretch = (team * stretches_ / teams_ + turn) % stretches_;
      const Share share(items_, stretch, stretches_);
      if (const auto item = static_cast<i64>(add_relaxed(&tickets_[stretch].next, u64{1})); item < share.size) {
        return share.begin + item;
      }
    }
    return -1;
  }

 private:
  static constexpr int most_stretches = 16;
  struct alignas(64) Ticket {
    u64 next;
  };

  i64 items_;
  int teams_;
  int stretches_;
  Ticket tickets_[most_stretches];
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

  /// Calls body(item, scratch) for each item in [0, items). Teams take the items in order, as they come free.
  template <class Body>
  void share(const char* label, i64 items, std::size_t scratch_bytes, const Body& body) const {
    u64 ticket = 0;
    run(label, teams_for(items, 1), scratch_bytes, [&](int /*team*/, void* scratch) {
      for (i64 item = 0; (item = static_cast<i64>(add_relaxed(&ticket, u64{1}))) < items;) {
        body(item, scratch);
      }
    });
  }

  /// The same in any order. A team starts on the items that a RangePolicy would give it, whose data a user's kernel has
  /// left in its cache, and then helps the others.
  template <class Body>
  void share_nearby(const char* label, i64 items, std::size_t scratch_bytes, const Body& body) const {
    const int teams = teams_for(items, 1);
    NearbyTickets tickets(items, teams);
    run(label, teams, scratch_bytes, [&](int team, void* scratch) {
      int turn = 0;
      for (i64 item = 0; (item = tickets.next(team, turn)) >= 0;) {
        body(item, scratch);
      }
    });
  }

 private:
  virtual void launch(const char* label, int teams, std::size_t scratch_bytes, CpuBody body) const = 0;
};

}  // namespace tessel::detail
