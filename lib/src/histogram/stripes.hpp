// Lets CPU threads add their own tables to a shared one without atomics, which would take ten times as long.
#pragma once

#include <mutex>
#include <tessel/detail/backend/cpu_teams.hpp>

namespace tessel::detail::histogram {

/// Cuts a table into stripes, each of which one thread has at a time.
class Stripes {
 public:
  Stripes(i64 size, int teams) : size_(size), teams_(teams), count_(min(teams, +most)) {}

  /// Calls visit(share) for each stripe. Teams start at different ones.
  template <class Visit>
  void for_each(int team, const Visit& visit) {
    for (int turn = 0; turn < count_; ++turn) {
      const int stripe = (team * count_ / teams_ + turn) % count_;
      const std::lock_guard lock(mutexes_[stripe]);
      visit(Share(size_, stripe, count_));
    }
  }

 private:
  static constexpr int most = 64;

  i64 size_;
  int teams_;
  int count_;
  std::mutex mutexes_[most];
};

}  // namespace tessel::detail::histogram
