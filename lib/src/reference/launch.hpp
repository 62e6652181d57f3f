// One launch on Reference: its fibers, their scratch, and the order in which they run.
#pragma once

#include <boost/context/fiber.hpp>
#include <cstddef>
#include <exception>
#include <memory>
#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/core/bits.hpp>
#include <tessel/detail/reference/fibers.hpp>
#include <vector>

#include "reference/mapping.hpp"

namespace tessel::detail::reference::fibers {

/// A league of teams. A loop is one too: a team of one thread for each iteration.
struct Work {
  Shape shape;
  const Box* box;  // null unless it is a loop
  u64 seed;
  Kernel kernel;

  [[nodiscard]] i64 teams() const { return box != nullptr ? box->count() : shape.teams; }
  [[nodiscard]] int team_size() const { return shape.threads * shape.lanes; }
  /// How many teams are under way at once. Room r has the slots from r * team_size() on.
  [[nodiscard]] int rooms() const {
    return static_cast<int>(min<i64>(box != nullptr ? resident_iterations : resident_teams, teams()));
  }
};

/// Knuth's MMIX generator. The standard distributions would not replay across standard libraries.
class Dice {
 public:
  explicit Dice(u64 seed) : state_(seed) {}
  u64 below(u64 n) {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return multiply_high(state_, n);
  }

 private:
  u64 state_;
};

/// Where a fiber waits: the line that it gave, and the address of its call.
struct WaitingPlace {
  Group group;
  int line;
  const void* code;
};

/// What a check learns from the scheduler. Each call but `team_starts` and `idles` is about the running fiber.
class Observer {
 public:
  Observer() = default;
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  virtual ~Observer() = default;

  virtual void team_starts(int room, i64 team) = 0;
  /// The fiber goes into the kernel's code, for the first time or again.
  virtual void enters(int slot) = 0;
  virtual void ends() = 0;
  virtual void polls() = 0;
  /// No fiber is ready but those that poll. The observer may wake those that it has put to sleep.
  virtual void idles() = 0;
  /// `first_waiting` is the slot that came first to this meeting.
  virtual void waits(const WaitingPlace& place, int first_waiting) = 0;
  /// The last of the slots [first, first + count) has come.
  virtual void met(Group group, int first, int count) = 0;
};

class Launch {
 public:
  /// On each side of a team's scratch there are this many bytes that nothing else uses. A wild 16-bit index,
  /// to elements of up to 16 bytes, stays within them and so cannot reach the checker's own memory.
  static constexpr std::size_t scratch_margin = std::size_t{1} << 20;

  explicit Launch(const Work& work);
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;
  ~Launch();

  /// The launch that is under way on this thread, or null.
  static Launch* current();

  /// Which ready fiber runs next. The latest is quicker, since its stack and data are in the cache.
  enum class Order { random, latest_first };

  /// Returns a team that is deadlocked or was stopped, or -1 if all have ended. Rethrows a body's exception.
  i64 run(Observer* observer = nullptr, Order order = Order::random);

  [[nodiscard]] const Work& work() const { return work_; }
  [[nodiscard]] char* scratch(int room, int level) const { return rooms_[room].scratch[level]; }
  [[nodiscard]] Bytes stack(int slot) const { return fibers_[slot].stack; }
  /// The running fiber's slot, or -1 between fibers.
  [[nodiscard]] int running() const { return running_; }

  // The running fiber calls these.
  void meet(const WaitingPlace& place, void* value, Combine combine, const void* argument);
  void poll();
  /// A fiber that is `polling` waits for another's store, so others go first.
  void give_way(bool polling);
  /// Until another calls `wake` with its slot.
  void sleep() { suspend(); }
  void wake(int slot) { ready_.push_back(slot); }
  /// Ends the launch. No fiber is resumed or unwound.
  [[noreturn]] void stop();

 private:
  struct Fiber {
    boost::context::fiber context;
    Bytes stack;
  };

  struct Meeting {
    int arrived = 0;
    int first_waiting = 0;
  };

  /// When the team in a room ends, its fibers go on as the next.
  struct Room {
    i64 team = -1;
    Meeting barrier;
    Meeting end;
    Mapping scratch_block;
    char* scratch[2] = {};
  };

  void make_scratch(Room& room) const;
  void make_fiber(int slot);
  void start_next_team(int room);
  void live(int slot);
  bool arrive(Meeting& meeting, int first, int count);
  bool has_next();
  int take_next();
  void suspend();
  /// `own` gets the context that is left.
  [[gnu::always_inline]] inline void switch_to(boost::context::fiber& next, boost::context::fiber& own);

  Work work_;
  i64 teams_;
  Observer* observer_ = nullptr;
  Order order_ = Order::random;
  Dice dice_;
  i64 started_ = 0;
  i64 next_team_ = 0;
  i64 team_step_ = 1;
  std::vector<Room> rooms_;
  std::vector<Meeting> lane_meetings_;  // for each thread
  std::vector<void*> values_;           // what each slot brought to its meeting
  std::vector<int> ready_;
  std::vector<int> polling_;
  int running_ = -1;
  bool stopped_ = false;
  std::exception_ptr error_;
  boost::context::fiber scheduler_;
  boost::context::fiber* left_ = nullptr;  // where the context that has just been left is kept
  std::vector<Fiber> fibers_;
};

}  // namespace tessel::detail::reference::fibers
