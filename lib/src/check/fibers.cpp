#include <algorithm>
#include <boost/context/fiber.hpp>
#include <exception>
#include <memory>
#include <stdexcept>
#include <string>
#include <tessel/check/fibers.hpp>
#include <tessel/core/bits.hpp>
#include <utility>
#include <vector>

#include "check/stack_pool.hpp"

namespace tessel::detail::fibers {
namespace {

/// What scratch holds when a team starts: not zero, and a NaN as a float or a double.
constexpr char poison = static_cast<char>(0xFF);

struct Team;

struct Fiber {
  boost::context::fiber context;
  Team* team = nullptr;
  int rank = 0;  // thread * lanes + lane
};

/// The fibers [first, first + slots.size()) of a team, which wait here for each other.
struct Meeting {
  Fiber* first = nullptr;
  std::vector<void*> slots;
  std::size_t arrived = 0;
};

/// Room for one resident team. When that team ends, its fibers go on as the next.
struct Team {
  int index = 0;
  Meeting barrier;
  Meeting end;
  std::vector<Meeting> lanes;  // for each thread
  std::vector<char> scratch[2];
};

class Launch {
 public:
  Launch(const Shape& shape, int resident_teams, u64 seed, Body body, const void* argument)
      : shape_(shape),
        body_(body),
        argument_(argument),
        random_(seed),
        teams_(std::min(resident_teams, shape.teams)),
        fibers_(teams_.size() * shape.threads * shape.lanes) {
    Fiber* first = fibers_.data();
    for (Team& team : teams_) {
      make_team(team, first);
      first += team.barrier.slots.size();
    }
  }

  void run() {
    while (!ready_.empty() && !error_) {
      std::swap(ready_[random_below(ready_.size())], ready_.back());
      running_ = ready_.back();
      ready_.pop_back();
      running_->context = std::move(running_->context).resume();
    }
    if (error_) {
      std::rethrow_exception(error_);
    }
    for (const Team& team : teams_) {
      if (team.index < shape_.teams) {
        throw std::runtime_error(
            "tessel::Reference: team " + std::to_string(team.index) +
            " is deadlocked: some of its threads wait at a barrier or collective that others never reach");
      }
    }
  }

  void meet(Group group, void* slot, Combine combine, const void* argument) {
    Team& team = *running_->team;
    Meeting& meeting = group == Group::team ? team.barrier : team.lanes[running_->rank / shape_.lanes];
    meeting.slots[running_ - meeting.first] = slot;
    if (arrive(meeting) && combine != nullptr) {
      combine(argument, meeting.slots.data(), static_cast<int>(meeting.slots.size()));
    }
    suspend();
  }

  void yield() {
    ready_.push_back(running_);
    suspend();
  }

 private:
  void make_team(Team& team, Fiber* first) {
    static thread_local StackPool stacks;
    const int size = shape_.threads * shape_.lanes;
    team.barrier = team.end = {first, std::vector<void*>(size)};
    for (int rank = 0; rank < size; ++rank) {
      Fiber& fiber = first[rank];
      if (rank % shape_.lanes == 0) {
        team.lanes.push_back({&fiber, std::vector<void*>(shape_.lanes)});
      }
      fiber.team = &team;
      fiber.rank = rank;
      fiber.context = {std::allocator_arg, stacks.lend(&fiber - fibers_.data()),
                       [this](boost::context::fiber&& scheduler) {
                         scheduler_ = std::move(scheduler);
                         work();
                         return std::move(scheduler_);
                       }};
      ready_.push_back(&fiber);
    }
    start_next(team);
  }

  void start_next(Team& team) {
    team.index = started_ < shape_.teams ? started_++ : shape_.teams;
    for (const int level : {0, 1}) {
      team.scratch[level].assign(shape_.scratch_bytes[level], poison);
    }
  }

  /// The life of a fiber.
  void work() {
    Team& team = *running_->team;
    const int rank = running_->rank;
    try {
      while (team.index < shape_.teams) {
        body_(argument_,
              {team.index, rank / shape_.lanes, rank % shape_.lanes, {team.scratch[0].data(), team.scratch[1].data()}});
        if (arrive(team.end)) {
          start_next(team);
        }
        suspend();
      }
    } catch (const boost::context::detail::forced_unwind&) {
      throw;  // how Boost ends a fiber that is destroyed while it waits
    } catch (...) {
      error_ = std::current_exception();
    }
  }

  /// Returns whether the caller is the last, in which case all become ready.
  bool arrive(Meeting& meeting) {
    if (++meeting.arrived < meeting.slots.size()) {
      return false;
    }
    meeting.arrived = 0;
    for (std::size_t i = 0; i < meeting.slots.size(); ++i) {
      ready_.push_back(meeting.first + i);
    }
    return true;
  }

  void suspend() { scheduler_ = std::move(scheduler_).resume(); }

  /// Knuth's MMIX generator. The standard distributions would not replay across standard libraries.
  std::size_t random_below(std::size_t n) {
    random_ = random_ * 6364136223846793005U + 1442695040888963407U;
    return multiply_high(random_, n);
  }

  Shape shape_;
  Body body_;
  const void* argument_;
  u64 random_;
  int started_ = 0;
  std::vector<Team> teams_;
  std::vector<Fiber*> ready_;
  Fiber* running_ = nullptr;
  std::exception_ptr error_;
  boost::context::fiber scheduler_;
  std::vector<Fiber> fibers_;  // last, so that waiting fibers unwind while the rest still exists
};

thread_local Launch* current = nullptr;

}  // namespace

void run(const Shape& shape, int resident_teams, std::uint64_t seed, Body body, const void* argument) {
  if (current != nullptr) {
    throw std::logic_error("tessel::Reference: a team kernel cannot launch another");
  }
  Launch launch(shape, resident_teams, seed, body, argument);
  current = &launch;
  try {
    launch.run();
  } catch (...) {
    current = nullptr;
    throw;
  }
  current = nullptr;
}

void meet(Group group, void* slot, Combine combine, const void* argument) {
  current->meet(group, slot, combine, argument);
}

void yield() { current->yield(); }

}  // namespace tessel::detail::fibers
