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
  static constexpr int record_words = sizeof(FaultRecord) / sizeof(int);

  /// Waits if any queued kernel could report a fault. It is then returned, and forgotten.
  DataFault take_fault() {
    if (!std::exchange(may_have_fault_, false)) {
      return DataFault::none;
    }
    const Words on_device(words_.data(), record_words);
    int words[record_words] = {};
    Kokkos::deep_copy(exec_, Kokkos::View<int*, Kokkos::HostSpace>(&words[0], record_words), on_device);
    exec_.fence();
    const DataFault fault = bit_cast<FaultRecord>(words).fault();
    if (fault != DataFault::none) {
      Kokkos::deep_copy(exec_, on_device, 0);
    }
    return fault;
  }

  Exec exec_;
  Kokkos::View<char*, Device> block_;
  std::size_t held_ = 0;
  /// A FaultRecord, and then the error flag.
  Words words_;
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
    auto* const record = reinterpret_cast<FaultRecord*>(words());
    state_.may_have_fault_ = true;
    return record;
  }

  /// Where one call's kernels tell each other of bad data. It may hold anything when the call starts.
  int* error_flag() { return words() + State::record_words; }

  /// Throws if a kernel has met bad data. It waits only if one could have.
  void throw_fault() {
    if (const DataFault fault = state_.take_fault(); fault != DataFault::none) {
      throw std::runtime_error(describe(fault));
    }
  }

  /// How every call that waits for its result does so.
  void wait() { state_.may_have_fault_ ? throw_fault() : exec().fence(); }

 private:
  using Block = decltype(State::block_);

  int* words() {
    if (state_.words_.data() == nullptr) {
      state_.words_ = typename State::Words(allocation("tessel::context::fault"), State::record_words + 1);
      Kokkos::deep_copy(exec(), state_.words_, 0);
    }
    return state_.words_.data();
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
