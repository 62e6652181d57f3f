#include "reference/launch.hpp"

#include <cstdlib>
#include <cstring>
#include <new>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "reference/announced_stack.hpp"
#include "reference/stack_pool.hpp"

namespace tessel::detail::reference::fibers {
namespace {

/// What scratch holds when a team starts, outside a check: not zero, and a NaN as a float or a double.
constexpr int plain_poison = 0xFF;

thread_local Launch* current_launch = nullptr;

/// A step that visits all of [0, n) when it is added modulo n: backwards, by long leaps, or forwards.
i64 iteration_step(i64 n, u64 seed) {
  if (seed % 3 != 2) {
    return seed % 3 == 1 ? n - 1 : 1;
  }
  auto step = static_cast<i64>(static_cast<double>(n) * 0.618);
  while (std::gcd(step, n) != 1) {
    ++step;
  }
  return step;
}

}  // namespace

Launch::Launch(const Work& work)
    : work_(work),
      teams_(work.teams()),
      dice_(work.seed),
      rooms_(work.rooms()),
      lane_meetings_(rooms_.size() * work.shape.threads),
      values_(rooms_.size() * work.team_size()) {
  if (current_launch != nullptr) {
    throw std::logic_error("tessel::Reference: a kernel cannot launch another");
  }
  // Teams start in order, as on a GPU. A loop promises no order.
  if (work.box != nullptr && teams_ > 0) {
    team_step_ = iteration_step(teams_, work.seed);
    next_team_ = team_step_ == 1 ? 0 : team_step_ % teams_;
  } else {
    for (Room& room : rooms_) {
      make_scratch(room);
    }
  }
  fibers_.resize(values_.size());
  for (int slot = 0; slot < static_cast<int>(fibers_.size()); ++slot) {
    make_fiber(slot);
  }
  current_launch = this;
}

Launch::~Launch() {
  // A watched fiber may wait within a load or a store, which cannot be unwound. Its stack belongs to the pool, so
  // dropping the handle leaks nothing.
  if (observer_ != nullptr) {
    for (Fiber& fiber : fibers_) {
      new (&fiber.context) boost::context::fiber();
    }
  }
  current_launch = nullptr;
  for (Fiber& fiber : fibers_) {
    const AnnouncedStack announced(fiber.stack);
    fiber.context = {};  // which unwinds it
  }
}

Launch* Launch::current() { return current_launch; }

i64 Launch::run(Observer* observer, Order order) {
  observer_ = observer;
  order_ = order;
  for (int room = 0; room < static_cast<int>(rooms_.size()); ++room) {
    start_next_team(room);
  }
  while (has_next()) {
    running_ = take_next();
    const AnnouncedStack announced(fibers_[running_].stack);
    switch_to(fibers_[running_].context, scheduler_);
    running_ = -1;
  }
  if (error_) {
    std::rethrow_exception(error_);
  }
  for (const Room& room : rooms_) {
    if (room.team >= 0) {
      return room.team;
    }
  }
  return -1;
}

void Launch::meet(const WaitingPlace& place, void* value, Combine combine, const void* argument) {
  const int slot = running_;
  const int count = place.group == Group::team ? work_.team_size() : work_.shape.lanes;
  const int group = slot / count;
  Meeting& meeting = place.group == Group::team ? rooms_[group].barrier : lane_meetings_[group];
  if (meeting.arrived == 0) {
    meeting.first_waiting = slot;
  }
  if (observer_ != nullptr) {
    observer_->waits(place, meeting.first_waiting);
  }
  values_[slot] = value;
  if (arrive(meeting, group * count, count)) {
    if (combine != nullptr) {
      combine(argument, &values_[group * count], count);
    }
    if (observer_ != nullptr) {
      observer_->met(place.group, group * count, count);
    }
  }
  suspend();
  if (observer_ != nullptr) {
    observer_->enters(slot);
  }
}

void Launch::poll() {
  if (observer_ != nullptr) {
    observer_->polls();
  }
  give_way(true);
  if (observer_ != nullptr) {
    observer_->enters(running_);
  }
}

void Launch::give_way(bool polling) {
  (polling ? polling_ : ready_).push_back(running_);
  suspend();
}

void Launch::stop() {
  stopped_ = true;
  suspend();
  std::abort();  // never resumed
}

void Launch::make_scratch(Room& room) const {
  constexpr std::size_t line = 64;
  const std::size_t* const bytes = work_.shape.scratch_bytes;
  std::size_t left = bytes[0] + bytes[1] + 4 * scratch_margin + 2 * line;
  room.scratch_block = map_pages(left);
  void* next = room.scratch_block.get();
  for (const int level : {0, 1}) {
    const std::size_t part = bytes[level] + 2 * scratch_margin;
    room.scratch[level] = static_cast<char*>(std::align(line, part, next, left)) + scratch_margin;
    next = static_cast<char*>(next) + part;
    left -= part;
  }
}

void Launch::make_fiber(int slot) {
  static thread_local StackPool stacks;
  const StackPool::Loan loan = stacks.lend(slot);
  fibers_[slot].stack = {static_cast<char*>(loan.stack.sp) - loan.stack.size, loan.stack.size};
  fibers_[slot].context = {std::allocator_arg, loan, [this, slot](boost::context::fiber&& from) {
                             *left_ = std::move(from);
                             live(slot);
                             left_ = &fibers_[slot].context;
                             return std::move(scheduler_);
                           }};
  ready_.push_back(slot);
}

void Launch::start_next_team(int room) {
  if (started_ == teams_) {
    rooms_[room].team = -1;
    return;
  }
  ++started_;
  rooms_[room].team = next_team_;
  next_team_ += next_team_ + team_step_ < teams_ ? team_step_ : team_step_ - teams_;
  if (observer_ != nullptr) {
    observer_->team_starts(room, rooms_[room].team);
  } else {
    for (const int level : {0, 1}) {
      std::memset(scratch(room, level), plain_poison, work_.shape.scratch_bytes[level]);
    }
  }
}

void Launch::live(int slot) {
  const int size = work_.team_size();
  const int rank = slot % size;
  Room& room = rooms_[slot / size];
  const auto run_body = [&] {
    try {
      work_.kernel.body(
          work_.kernel.argument,
          {room.team, rank / work_.shape.lanes, rank % work_.shape.lanes, slot, {room.scratch[0], room.scratch[1]}});
    } catch (const boost::context::detail::forced_unwind&) {
      throw;  // how Boost ends a fiber that is destroyed while it waits
    } catch (...) {
      error_ = std::current_exception();
      stopped_ = true;
    }
  };
  while (room.team >= 0) {
    if (observer_ != nullptr) {
      observer_->enters(slot);
    }
    run_body();
    if (observer_ != nullptr) {
      observer_->ends();
    }
    if (arrive(room.end, slot - rank, size)) {
      start_next_team(slot / size);
    }
    suspend();
  }
}

/// Returns whether the caller is the last, in which case all become ready.
bool Launch::arrive(Meeting& meeting, int first, int count) {
  if (++meeting.arrived < count) {
    return false;
  }
  meeting.arrived = 0;
  for (int slot = first; slot < first + count; ++slot) {
    ready_.push_back(slot);
  }
  return true;
}

bool Launch::has_next() {
  if (ready_.empty() && observer_ != nullptr) {
    observer_->idles();
  }
  return !stopped_ && !(ready_.empty() && polling_.empty());
}

/// A poller has one turn in eight while others can work, so that a crowd at a lock does not starve its holder.
int Launch::take_next() {
  std::vector<int>& queue = ready_.empty() || (!polling_.empty() && dice_.below(8) == 0) ? polling_ : ready_;
  if (order_ == Order::random || &queue == &polling_) {
    std::swap(queue[dice_.below(queue.size())], queue.back());
  }
  const int slot = queue.back();
  queue.pop_back();
  return slot;
}

/// It goes straight to the next fiber, which takes half the time of a return to the scheduler.
void Launch::suspend() {
  const int slot = running_;
  if (announces_stacks || !has_next()) {
    switch_to(scheduler_, fibers_[slot].context);
  } else if (running_ = take_next(); running_ != slot) {
    switch_to(fibers_[running_].context, fibers_[slot].context);
  }
}

void Launch::switch_to(boost::context::fiber& next, boost::context::fiber& own) {
  left_ = &own;
  boost::context::fiber from = std::move(next).resume();
  *left_ = std::move(from);
}

}  // namespace tessel::detail::reference::fibers
