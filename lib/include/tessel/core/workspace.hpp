// The memory that calls on one execution space instance share.
#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <tessel/core/error.hpp>
#include <utility>

namespace tessel::detail {

template <class Exec>
class Workspace {
 public:
  using execution_space = Exec;

  explicit Workspace(Exec exec) : exec_(std::move(exec)) {}
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  // The instance is copied, so that what was moved from is an empty workspace that still works.
  Workspace(Workspace&& other) noexcept : Workspace(other.exec_) { swap(other); }
  Workspace& operator=(Workspace&& other) noexcept {
    Workspace(std::move(other)).swap(*this);
    return *this;
  }
  ~Workspace() {
    if (block_.data() != nullptr || fault_.data() != nullptr) {
      exec_.fence();
    }
  }

  [[nodiscard]] const Exec& exec() const { return exec_; }
  [[nodiscard]] std::size_t bytes() const { return block_.extent(0); }

  /// At least `needed` bytes, which may hold anything. Valid until the next call to acquire, reserve or release.
  void* acquire(std::size_t needed) {
    if (held_ + needed > bytes()) {
      reserve(std::max(held_ + needed, bytes() + growth_step()));
    }
    return block_.data() + held_;
  }

  /// Keeps the start of the workspace from `acquire` for as long as it lives, for a call that is made of others. Growth
  /// loses what is there, so those must all have acquired once before it is written.
  class Hold {
   public:
    Hold(Workspace& workspace, std::size_t bytes) : workspace_(workspace), offset_(workspace.held_) {
      workspace.held_ += (bytes + 127) / 128 * 128;
    }
    Hold(const Hold&) = delete;
    Hold& operator=(const Hold&) = delete;
    ~Hold() { workspace_.held_ = offset_; }

    [[nodiscard]] void* data() const { return workspace_.block_.data() + offset_; }

   private:
    Workspace& workspace_;
    std::size_t offset_;
  };

  void reserve(std::size_t needed) {
    if (needed > static_cast<std::size_t>(PTRDIFF_MAX)) {
      refuse("Context::reserve", needed, " bytes is more than an address space holds");
    }
    if (needed > bytes()) {
      release();  // first, so that the old and the new block need not fit together
      block_ = Block(allocation("tessel::context::workspace"), needed);
    }
  }

  void release() {
    if (block_.data() != nullptr) {
      exec_.fence();  // queued kernels may still use the block
      block_ = Block();
    }
  }

  /// Where kernels store a DataFault. It keeps its value until wait() reports it.
  int* fault_word() {
    if (fault_.data() == nullptr) {
      fault_ = Words(allocation("tessel::context::fault"), 2);
      Kokkos::deep_copy(exec_, fault_view(), 0);
    }
    return fault_.data();
  }

  /// Where one call's kernels tell each other of bad data. It may hold anything when the call starts.
  int* refusal_word() { return fault_word() + 1; }

  void wait() {
    int fault = 0;
    if (fault_.data() != nullptr) {
      Kokkos::deep_copy(exec_, Kokkos::View<int, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>(&fault), fault_view());
    }
    exec_.fence();
    if (fault != 0) {
      Kokkos::deep_copy(exec_, fault_view(), 0);
      throw std::runtime_error(describe(static_cast<DataFault>(fault)));
    }
  }

 private:
  using Device = Kokkos::Device<Exec, typename Exec::memory_space>;
  using Block = Kokkos::View<char*, Device>;
  using Words = Kokkos::View<int*, Device>;

  [[nodiscard]] Kokkos::View<int, Device> fault_view() const { return Kokkos::View<int, Device>(fault_.data()); }

  /// Names the instance, so that with several GPUs the memory is on the instance's own.
  [[nodiscard]] auto allocation(const std::string& label) const {
    return Kokkos::view_alloc(exec_, Kokkos::WithoutInitializing, label);
  }

  // By half while that is cheap, then by a sixteenth: a large sort's workspace must stay near one copy of its data.
  [[nodiscard]] std::size_t growth_step() const {
    constexpr std::size_t cheap = std::size_t{8} << 20;
    return std::max(std::min(bytes() / 2, cheap), bytes() / 16);
  }

  void swap(Workspace& other) noexcept {
    std::swap(exec_, other.exec_);
    std::swap(block_, other.block_);
    std::swap(fault_, other.fault_);
  }

  Exec exec_;
  Block block_;
  Words fault_;
  std::size_t held_ = 0;
};

}  // namespace tessel::detail
