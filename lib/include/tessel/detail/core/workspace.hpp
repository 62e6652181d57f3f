// The memory that calls on one execution space instance share, and the bad data that their kernels have met.
#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <tessel/detail/core/bits.hpp>
#include <tessel/detail/core/error.hpp>
#include <utility>

namespace tessel::detail {

template <class Exec>
class Workspace;

/// What a call that returns its results leaves for the host: 64 bits for each, or two such for a complex number.
inline constexpr int max_results = 8;
struct ResultSlots {
  u64 words[max_results];
};

/// The few words that a workspace keeps in the device's memory from one call to the next. They start as zeros.
struct WorkspaceWords {
  static constexpr int most_zeroed = 360;

  /// One copy fetches both.
  struct Outcome {
    FaultRecord faults;
    ResultSlots results;
  } outcome;
  int flags[2];
  u64 zeroed[most_zeroed];
  u64 returned[most_zeroed];
};

/// Host memory that a GPU's kernels can write, where Kokkos names one.
#if KOKKOS_VERSION >= 40000 && defined(KOKKOS_HAS_SHARED_HOST_PINNED_SPACE)
using PinnedSpace = Kokkos::SharedHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif

/// What outlasts a call: the copies of a Context share one.
template <class Exec>
class WorkspaceState {
 public:
  explicit WorkspaceState(Exec exec) : exec_(std::move(exec)) {}
  WorkspaceState(const WorkspaceState&) = delete;
  WorkspaceState& operator=(const WorkspaceState&) = delete;

  /// A destructor cannot throw, and the program must not go on with wrong data.
  ~WorkspaceState() {
    if (const DataFault fault = take_fault(); fault != DataFault::none) {
      std::cerr << describe(fault) << "\ntessel: the Context ended before any wait() had reported this\n";
      if (std::uncaught_exceptions() == 0) {
        std::abort();
      }
    }
    if (block_.data() != nullptr || words_.data() != nullptr) {
      exec_.fence();
    }
  }

  [[nodiscard]] const Exec& exec() const { return exec_; }

 private:
  friend class Workspace<Exec>;
  using Device = Kokkos::Device<Exec, typename Exec::memory_space>;
  using Words = Kokkos::View<int*, Device>;

  /// Waits if any queued kernel could report a fault. It is then returned, and forgotten.
  DataFault take_fault() { return may_have_fault_ ? take_outcome().faults.fault() : DataFault::none; }

  /// Waits, and forgets the fault.
  WorkspaceWords::Outcome take_outcome() {
    may_have_fault_ = false;
    const WorkspaceWords::Outcome outcome = read_outcome();
    if (outcome.faults.fault() != DataFault::none) {
      Kokkos::deep_copy(exec_, Words(words_.data(), sizeof(FaultRecord) / sizeof(int)), 0);
    }
    return outcome;
  }

  [[nodiscard]] WorkspaceWords::Outcome read_outcome() const {
    constexpr int count = sizeof(WorkspaceWords::Outcome) / sizeof(int);
    int words[count] = {};
    Kokkos::deep_copy(exec_, Kokkos::View<int*, Kokkos::HostSpace>(&words[0], count), Words(words_.data(), count));
    exec_.fence();
    return bit_cast<WorkspaceWords::Outcome>(words);
  }

  Exec exec_;
  Kokkos::View<char*, Device> block_;
  std::size_t held_ = 0;
  /// A WorkspaceWords.
  Words words_;
  /// If it has data, it takes the place of their `returned`.
  Kokkos::View<u64*, PinnedSpace> pinned_;
  /// Which of the flags is in use. The other is zero.
  int flag_ = 0;
  bool zeroed_are_lent_ = false;
  bool may_have_fault_ = false;
  /// A call may be made of others, or run a user's function that makes one.
  std::recursive_mutex mutex_;
};

/// One call's use of a workspace. Calls from several host threads take turns.
template <class Exec>
class Workspace {
  using State = WorkspaceState<Exec>;

 public:
  using execution_space = Exec;

  /// A workspace that ends with the call.
  explicit Workspace(const Exec& exec) : own_(std::in_place, exec), state_(*own_), turn_(state_.mutex_) {}
  explicit Workspace(State& shared) : state_(shared), turn_(state_.mutex_) {}

  [[nodiscard]] const Exec& exec() const { return state_.exec_; }
  [[nodiscard]] std::size_t bytes() const { return state_.block_.extent(0); }

  /// What `acquire` can give without growing.
  [[nodiscard]] std::size_t available() const { return bytes() - std::min(bytes(), state_.held_); }

  /// At least `needed` bytes, which may hold anything. Valid until the next call to acquire, reserve or release.
  void* acquire(std::size_t needed) {
    if (state_.held_ + needed > bytes()) {
      reserve(std::max(state_.held_ + needed, bytes() + growth_step()));
    }
    return state_.block_.data() + state_.held_;
  }

  /// Keeps the start of the workspace from `acquire` for as long as it lives, for a call that is made of others. Growth
  /// loses what is there, so those must all have acquired once before it is written.
  class Hold {
   public:
    Hold(Workspace& workspace, std::size_t bytes) : state_(workspace.state_), offset_(state_.held_) {
      state_.held_ += (bytes + 127) / 128 * 128;
    }
    Hold(const Hold&) = delete;
    Hold& operator=(const Hold&) = delete;
    ~Hold() { state_.held_ = offset_; }

    [[nodiscard]] void* data() const { return state_.block_.data() + offset_; }

   private:
    State& state_;
    std::size_t offset_;
  };

  void reserve(std::size_t needed) {
    if (needed > static_cast<std::size_t>(PTRDIFF_MAX)) {
      throw_invalid("Context::reserve", needed, " bytes is more than an address space holds");
    }
    if (needed > bytes()) {
      release();  // first, so that the old and the new block need not fit together
      state_.block_ = Block(allocation("tessel::context::workspace"), needed);
    }
  }

  void release() {
    if (state_.block_.data() != nullptr) {
      exec().fence();  // queued kernels may still use the block
      state_.block_ = Block();
    }
  }

  /// For a kernel that calls report_fault. Ask for it in each call: that is what makes the next wait look at it.
  FaultRecord* fault_record() {
    FaultRecord* const record = &words().outcome.faults;
    state_.may_have_fault_ = true;
    return record;
  }

  /// Where one call's kernels tell each other of bad data. It may hold anything when the call starts.
  int* error_flag() { return &words().flags[state_.flag_]; }

  /// Calls launch(flag, stale) with a flag that is zero, and that error_flag gives from then on. The kernel must zero
  /// `stale`, which saves the next such call a launch.
  template <class Launch>
  int* with_fresh_flag(const Launch& launch) {
    launch(&words().flags[1 - state_.flag_], error_flag());
    state_.flag_ = 1 - state_.flag_;
    return error_flag();
  }

  /// Calls launch(words) with WorkspaceWords::most_zeroed zeros, which the kernel must leave as zeros.
  template <class Launch>
  void with_zeroed_words(const Launch& launch) {
    u64* const zeroed = &words().zeroed[0];
    if (std::exchange(state_.zeroed_are_lent_, true)) {  // the last such kernel threw
      Kokkos::deep_copy(exec(), typename State::Words(reinterpret_cast<int*>(zeroed), 2 * WorkspaceWords::most_zeroed),
                        0);
    }
    launch(zeroed);
    state_.zeroed_are_lent_ = false;
  }

  /// Where kernels put what wait_for_results returns.
  ResultSlots* result_slots() { return &words().outcome.results; }

  /// Waits and throws as wait() does, and returns the slots.
  ResultSlots wait_for_results() {
    const WorkspaceWords::Outcome outcome = state_.take_outcome();
    throw_if(outcome.faults.fault());
    return outcome.results;
  }

  /// Waits, and returns the slots, but leaves bad data for the user's own wait.
  [[nodiscard]] ResultSlots peek_at_results() const { return state_.read_outcome().results; }

  /// Where a kernel writes up to WorkspaceWords::most_zeroed words for wait_for_returned. It must not read them.
  u64* returned_words() { return state_.pinned_.data() != nullptr ? state_.pinned_.data() : &words().returned[0]; }

  /// Waits and throws as wait() does, and copies the first of those words.
  void wait_for_returned(u64* to, std::size_t count) {
    wait();
    if (state_.pinned_.data() != nullptr || host_reads_memory) {
      std::copy_n(returned_words(), count, to);
    } else {
      Kokkos::deep_copy(exec(), Kokkos::View<int*, Kokkos::HostSpace>(reinterpret_cast<int*>(to), 2 * count),
                        typename State::Words(reinterpret_cast<int*>(returned_words()), 2 * count));
      exec().fence();
    }
  }

  /// Allocates what no warm call of a Context should have to. Pinned memory saves a GPU's sums a copy, and takes too
  /// long to allocate for one call.
  void prepare_for_many_calls() {
    words();
    if constexpr (!host_reads_memory && Kokkos::SpaceAccessibility<Exec, PinnedSpace>::accessible) {
      state_.pinned_ = Kokkos::View<u64*, PinnedSpace>(
          Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("tessel::context::returned")),
          WorkspaceWords::most_zeroed);
    }
  }

  /// Throws if a kernel has met bad data. It waits only if one could have.
  void throw_fault() { throw_if(state_.take_fault()); }

  /// How every call that waits for its result does so.
  void wait() { state_.may_have_fault_ ? throw_fault() : exec().fence(); }

 private:
  using Block = decltype(State::block_);
  static constexpr bool host_reads_memory =
      Kokkos::SpaceAccessibility<Kokkos::HostSpace, typename Exec::memory_space>::accessible;

  static void throw_if(DataFault fault) {
    if (fault != DataFault::none) {
      throw std::runtime_error(describe(fault));
    }
  }

  /// For their addresses alone.
  WorkspaceWords& words() {
    if (state_.words_.data() == nullptr) {
      state_.words_ = typename State::Words(allocation("tessel::context::fault"), sizeof(WorkspaceWords) / sizeof(int));
      Kokkos::deep_copy(exec(), state_.words_, 0);
    }
    return *reinterpret_cast<WorkspaceWords*>(state_.words_.data());
  }

  /// Names the instance, so that with several GPUs the memory is on the instance's own.
  [[nodiscard]] auto allocation(const std::string& label) const {
    return Kokkos::view_alloc(exec(), Kokkos::WithoutInitializing, label);
  }

  // By half while that is cheap, then by a sixteenth: a large sort's workspace must stay near one copy of its data.
  [[nodiscard]] std::size_t growth_step() const {
    constexpr std::size_t cheap = std::size_t{8} << 20;
    return std::max(std::min(bytes() / 2, cheap), bytes() / 16);
  }

  std::optional<State> own_;
  State& state_;
  std::lock_guard<std::recursive_mutex> turn_;
};

}  // namespace tessel::detail
