#include "check/watcher.hpp"

#include <utility>

#include "check/watching.hpp"

namespace tessel::detail::check {
namespace {

/// A thread runs for this many plain accesses before others have a turn.
constexpr u32 quantum = 1U << 16;
/// After this many atomics in a row that change nothing, a thread is taken to be polling. A compare-and-swap loop that
/// had to give way at once would lose every round.
constexpr int patience = 4;

}  // namespace

Watcher::Watcher(Notebook& notebook, reference::fibers::Launch& launch, Pulse& pulse, KernelAccesses* accesses,
                 bool in_full)
    : notebook_(notebook),
      launch_(launch),
      work_(launch.work()),
      pulse_(pulse),
      ordering_(work_.rooms() * work_.team_size(), work_.team_size(), work_.shape.lanes),
      memory_(notebook, launch, ordering_, quiet_, accesses != nullptr),
      dice_(~work_.seed),
      threads_(work_.rooms() * work_.team_size()),
      accesses_(accesses),
      in_full_(in_full),
      lockstep_(launch, accesses != nullptr) {
  for (int slot = 0; slot < static_cast<int>(threads_.size()); ++slot) {
    threads_[slot].stack = launch.stack(slot);
    threads_[slot].order = &ordering_.thread(slot);
  }
}

bool Watcher::run() {
  using Order = reference::fibers::Launch::Order;
  if (launch_.run(this, in_full_ ? Order::random : Order::latest_first) < 0) {
    return true;
  }
  if (!stopped_) {
    note_abandoned_meeting();  // every fiber waits, so there is one
  }
  if (error_.empty() && !notebook_.evidence.empty()) {
    notebook_.evidence.back().weight = Weight::fatal;
  }
  return false;
}

void Watcher::plain(Address address, std::size_t bytes, bool write, const void* code) {
  instrumented_ = true;
  if (until_count_ <= 0 || write) {
    count_passed();
  }
  if (write) {
    memory_.settle_store();
  }
  if (is_private(address, write)) {
    return;
  }
  if (write && is_in_lockstep() && !locked_) {
    store_in_lockstep(address);
  }
  if (!screen(address, bytes, write ? Use::write : Use::read, code)) {
    return;
  }
  if (locked_) {
    check(address, bytes, write ? Access::atomic_write : Access::atomic_read, !write, code);
    if (write) {
      changed_while_locked_ = changed_while_locked_ || locked_store_.has_changed();
      locked_store_ = PendingStore(address, bytes);
    } else {
      note_reload(address, bytes);
    }
    return;
  }
  // The copy of a struct announces its store, then its load, and only then is made.
  if (since_turn_ >= quantum && (write || !after_store_) && stall_.may_interrupt()) {
    since_turn_ = 0;
    give_way(false);
  }
  after_store_ = write;
  check(address, bytes, write ? Access::write : Access::read, !write, code);
  if (write) {
    stall_.will_store(address, bytes);
  } else {
    if (thread_->loads - thread_->loads_at_fence < thread_->last_loads.size() && !thread_->order->released.empty()) {
      note_reload(address, bytes);  // Kokkos 4 and 5 fence once they have their lock
    }
    note_load(address);
  }
}

/// A volatile load is a poll, and a volatile store after a fence raises a flag, unless it updates what was just loaded.
/// Other volatile stores are plain: code that counts on lanes running in lockstep is written with them.
void Watcher::volatile_access(Address address, std::size_t bytes, bool write, const void* code) {
  if (locked_ || is_private(address, write) ||
      (write &&
       (thread_->order->released.empty() || recent_load(address, thread_->loads - thread_->loads_at_fence) != 0))) {
    --until_count_;
    plain(address, bytes, write, code);
    return;
  }
  atomic(address, bytes, {write ? AtomicKind::store : AtomicKind::load, false, false}, code);
  if (write) {
    stall_.will_store(address, bytes);
  } else {
    note_load(address);
    after_atomic(false);
  }
}

void Watcher::atomic(Address address, std::size_t bytes, const Atomic& operation, const void* code) {
  instrumented_ = true;
  spend(StallMeter::access);
  const AtomicKind kind = operation.kind;
  memory_.settle_store();
  if (is_private(address, kind != AtomicKind::load)) {
    return;
  }
  if (!screen(address, bytes, kind == AtomicKind::load ? Use::atomic_read : Use::atomic_write, code)) {
    take_turns(kind != AtomicKind::compare_and_swap);
    latest_ = {{address, bytes, Access::atomic_read, notebook_.sites.at(0, code)}, thread_->order->agent};
    return;
  }
  if (kind == AtomicKind::compare_and_swap) {
    if (const u32 opener = recent_load(address, thread_->loads); opener != 0) {
      notebook_.swap_openers.insert(opener);
    }
  }
  take_turns(kind != AtomicKind::compare_and_swap);

  Ordering::Thread& order = *thread_->order;
  if (kind != AtomicKind::store) {
    ordering_.load_flag(order, address);
  }
  check(address, bytes, kind == AtomicKind::load ? Access::atomic_read : Access::atomic_write,
        kind != AtomicKind::store && kind != AtomicKind::exchange, code);
  if (operation.acquires) {
    ordering_.acquire(order);
  }
  if (operation.releases) {
    release();
  }
  if (kind != AtomicKind::load) {
    ordering_.store_flag(order, address, kind != AtomicKind::store);
  }
}

void Watcher::after_atomic(bool changed) {
  if (changed) {
    thread_->fruitless_atomics = 0;
    stall_.progress();
    latest_poll_ = {};
  } else {
    ++thread_->fruitless_atomics;
    latest_poll_ = latest_;
    spend(StallMeter::poll);
  }
}

/// A GPU has one fence, for loads and stores alike.
void Watcher::fence() {
  if (!locked_ && in_full_) {
    thread_->loads_at_fence = thread_->loads;
    ordering_.acquire(*thread_->order);
    release();
  }
}

void Watcher::own(reference::fibers::Bytes block) {
  if (accesses_ != nullptr) {
    accesses_->add_device_heap(block);
  }
}

void Watcher::lock(Address address) {
  take_turns(true);
  ordering_.load_flag(*thread_->order, address);
  locked_ = true;
  locked_store_ = {};
  changed_while_locked_ = false;
}

void Watcher::unlock(Address address) {
  locked_ = false;
  ordering_.store_flag(*thread_->order, address, true);
  after_atomic(changed_while_locked_ || locked_store_.has_changed());
}

void Watcher::team_starts(int room, i64 team) {
  ordering_.start_team(room, team);
  memory_.reset_scratch(room);
  for (int slot = room * work_.team_size(); slot < (room + 1) * work_.team_size(); ++slot) {
    Thread& thread = threads_[slot];
    thread.state = State::running;
    thread.fruitless_atomics = 0;
    thread.loads = thread.loads_at_fence = 0;
    for (Load& load : thread.last_loads) {
      load.address = 0;
    }
  }
}

void Watcher::enters(int slot) {
  thread_ = &threads_[slot];
  watching = this;
}

void Watcher::ends() {
  watching = nullptr;
  memory_.settle_store();
  thread_->state = State::ended;
  stall_.progress();
  latest_poll_ = {};
  pulse_.count_end();
}

void Watcher::polls() {
  memory_.settle_store();
  spend(StallMeter::poll);
}

void Watcher::waits(const reference::fibers::WaitingPlace& place, int first_waiting) {
  memory_.settle_store();
  if (!in_full_) {
    stall_.progress();  // its stores are not followed
  }
  spend(StallMeter::meeting);
  thread_->state = State::waiting;
  thread_->waiting_place = place;
  thread_->waiting_site = notebook_.sites.at(thread_->context, place.code);
  const Thread& first = threads_[first_waiting];
  const bool lines_differ = first.waiting_place.line != place.line;
  if (lines_differ || (first.waiting_site != thread_->waiting_site &&
                       notebook_.is_new(Fault::divergent_barrier, first.waiting_site, thread_->waiting_site))) {
    Evidence evidence{Fault::divergent_barrier,
                      {waiter(first), waiter(*thread_)},
                      "They must wait at the same barrier or collective."};
    evidence.only_if_lines_differ = !lines_differ;
    if (first.waiting_site == thread_->waiting_site) {
      evidence.suspects[0].line = first.waiting_place.line;
      evidence.suspects[1].line = place.line;
    }
    notebook_.add(std::move(evidence));
  }
  if (lines_differ) {
    stop();
  }
}

void Watcher::met(reference::fibers::Group group, int first, int count) {
  if (group != reference::fibers::Group::registers) {
    ordering_.meet(group, first, count);
  }
  for (int slot = first; slot < first + count; ++slot) {
    threads_[slot].state = State::running;
  }
}

bool Watcher::is_private(Address address, bool write) const {
  return contains(thread_->stack, address) || (!write && contains(work_.kernel.closure, address)) ||
         contains(work_.kernel.accumulators, address);
}

bool Watcher::screen(Address address, std::size_t bytes, Use use, const void* code) {
  if (accesses_ == nullptr || accesses_->try_note(address, bytes, use)) {
    return in_full_;
  }
  return !accesses_->note(address, bytes, use, thread_->order->agent, code) || in_full_;
}

/// With flags, a later store may be ordered after some readers and not others, so each counts again.
void Watcher::release() {
  if (!ordering_.has_published()) {
    quiet_.clear();
  }
  ordering_.release(*thread_->order);
}

void Watcher::store_in_lockstep(Address address) {
  Thread* const running = thread_;
  const int lanes = work_.shape.lanes;
  if (lockstep_.comes_to_store(address)) {
    ordering_.meet(reference::fibers::Group::lanes, launch_.running() / lanes * lanes, lanes);
  }
  thread_ = running;
}

void Watcher::count_passed() {
  const auto passed = static_cast<u32>(uncounted_loads - std::exchange(until_count_, uncounted_loads));
  since_turn_ += passed;
  spend(in_full_ ? passed * StallMeter::access : 0);
}

void Watcher::spend(u32 cost) {
  pulse_.count_steps(max(cost, 1U));
  if (stall_.spend(cost)) {
    stop_at_hang(
        work_.teams() <= work_.rooms()
            ? "No thread changes memory any more, and none ends."
            : "No thread changes memory any more, and none ends. As on a GPU, only some are under way at once: "
              "wait only for one that has started.");
  }
}

void Watcher::give_way(bool polling) {
  memory_.settle_store();
  Thread* const running = thread_;
  launch_.give_way(polling);
  thread_ = running;
}

void Watcher::check(Address address, std::size_t bytes, Access access, bool uses_value, const void* code) {
  latest_ = {{address, bytes, access, notebook_.sites.at(thread_->context, code), uses_value}, thread_->order->agent};
  const MemoryCheck::Verdict verdict = memory_.check(*thread_->order, latest_.touch);
  if (verdict == MemoryCheck::Verdict::new_line) {
    stall_.progress();
  } else if (verdict == MemoryCheck::Verdict::out_of_bounds) {
    stop();
  }
}

/// Before an atomic operation.
void Watcher::take_turns(bool at_random) {
  if (thread_->fruitless_atomics >= patience) {
    thread_->fruitless_atomics = 0;
    give_way(true);
  } else if (at_random && dice_.below(4) == 0) {
    give_way(false);
  }
}

void Watcher::note_load(Address address) {
  thread_->last_loads[thread_->loads++ % thread_->last_loads.size()] = {address, latest_.touch.site};
}

void Watcher::note_reload(Address address, std::size_t bytes) {
  for (const Load& load : thread_->last_loads) {
    if (load.address - address < bytes) {
      notebook_.reloads.emplace(load.site, latest_.touch.site);
    }
  }
}

u32 Watcher::recent_load(Address address, u32 count) const {
  for (u32 age = 1; age <= min<std::size_t>(count, thread_->last_loads.size()); ++age) {
    if (const Load& load = thread_->last_loads[(thread_->loads - age) % thread_->last_loads.size()];
        load.address == address) {
      return load.site;
    }
  }
  return 0;
}

}  // namespace tessel::detail::check
