// Judges what the host, MPI, copies and kernels do to a program's memory: in the right space, after the fence that
// they need, and on the side that was written last.
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <list>
#include <mutex>
#include <set>
#include <string>
#include <tuple>
#include <utility>

#include "check/evidence.hpp"
#include "check/program/allocations.hpp"
#include "check/program/mirror.hpp"
#include "check/program/queues.hpp"

namespace tessel::detail::check {

/// Whoever touches memory.
struct Actor {
  /// Called only for a report.
  std::function<std::string()> name;
  int instance = no_instance;
  /// The address that its access returns to, or null for a call into the checker.
  const void* code = nullptr;
};

class Monitor {
 public:
  /// Holds the lock under which all else here is called, and keeps the thread's accesses from being taken for the
  /// host's.
  class Inside {
   public:
    explicit Inside(Monitor& monitor) : lock_(monitor.mutex_), was_inside_(std::exchange(thread_is_inside, true)) {}
    Inside(const Inside&) = delete;
    Inside& operator=(const Inside&) = delete;
    ~Inside() { thread_is_inside = was_inside_; }

   private:
    std::lock_guard<std::recursive_mutex> lock_;
    bool was_inside_;
  };

  /// `report` is called when the host has added evidence to the notebook.
  Monitor(Notebook& notebook, std::function<void()> report);

  /// Null unless a whole program is being checked.
  static Monitor* current() { return standing; }

  /// Returns whether an access of the host needs nothing more, as most do not. It takes no lock.
  [[nodiscard, gnu::always_inline]] bool passes_on_host(Address address, std::size_t bytes, Use use) const {
    const Allocation* const found = allocations_.near(address);
    if (found == nullptr || !found->holds(address)) {
      return loose_count_.load(std::memory_order_relaxed) == 0;
    }
    const std::size_t offset = address - found->begin;
    const std::size_t first = offset % line_bytes;
    return found->memory != Memory::device && !found->may_be_busy &&
           (found->mirror == nullptr ||
            (first + bytes <= line_bytes &&
             found->mirror->passes(offset / line_bytes, ~u64{0} >> (line_bytes - bytes) << first, writes(use))));
  }
  /// For one that does not pass. It takes the lock itself.
  void host_touches(Address address, std::size_t bytes, Use use, const void* code);

  /// A call of MPI, which may be given device memory if it is `gpu_aware`.
  void mpi_touches(const char* function, Address address, std::size_t bytes, Use use, bool gpu_aware);

  /// A queued operation uses a range. `from` is null for a fill, or for the result of a reduction. The write has not
  /// been made; call `transferred` once it has.
  void transfers(const Operation& operation, Address to, Address from, std::size_t bytes);
  void transferred(Address to, Address from, std::size_t bytes);

  // For kernels.
  void check_fences(const Actor& actor, Allocation& allocation, Address address, std::size_t bytes, Use use);
  void check_device_read(const Actor& actor, Allocation& allocation, Address address, std::size_t bytes);
  void note_wrong_space(const Actor& actor, Address address, std::size_t bytes, Use use, const char* explanation);
  /// Whether another instance has queued work on the allocation that such a use could clash with.
  [[nodiscard]] bool is_contested(const Allocation& allocation, int instance, Use use) const;
  Trace* traces_of(Allocation& allocation, const Operation& operation, Use use);

  void fence(int instance);
  void pair(Allocation& host, Allocation& device);
  /// Ends the pairs that it is part of.
  void unpair(Allocation& allocation);
  void unpair_all();
  /// The two of the last copy are a DualView's.
  void pair_last_copy();
  /// While Kokkos constructs or destroys the elements of a View, a mirror is not the user's to read or write.
  void begin_construction() { constructing_ = true; }
  void end_construction();
  /// The next construction is not that of the newest mirror.
  void note_other_allocation() { newest_mirror_ = nullptr; }

  Allocations& allocations() { return allocations_; }
  [[nodiscard]] const Allocations& allocations() const { return allocations_; }
  Queues& queues() { return queues_; }

 private:
  /// Host memory outside any View, such as a scalar, that a queued operation writes.
  struct Loose {
    Address begin = 0;
    std::size_t bytes = 0;
    Operation writer;
  };

  [[nodiscard]] bool is_loose(Address address, std::size_t bytes) const;
  void check_loose(const Actor& actor, Address address, std::size_t bytes, Use use);
  void check_host_read(const Actor& actor, Mirror& mirror, Address address, std::size_t bytes);
  /// What the host and MPI have in common.
  void touch_at_once(const Actor& actor, Address address, std::size_t bytes, Use use);
  void trace(const Operation& operation, Address address, std::size_t bytes, Use use);
  bool is_alias(Mirror& mirror) const;

  /// Whether this is the first such fault of its code at that allocation.
  bool is_new(Fault fault, const Actor& actor, const Allocation* allocation, u32 other_site = 0);
  Evidence evidence_of(Fault fault, const Actor& actor, Address address, std::size_t bytes, Use use);
  void note_missing_fence(const Actor& actor, Address address, std::size_t bytes, Use use, const Operation& queued,
                          Use queued_use);

  static inline Monitor* standing = nullptr;
  [[gnu::tls_model("initial-exec")]] static inline thread_local bool thread_is_inside = false;

  Allocations allocations_;
  std::atomic<int> loose_count_{0};
  std::array<Loose, 16> loose_{};
  std::atomic<bool> constructing_{false};

  std::recursive_mutex mutex_;
  Notebook& notebook_;
  std::function<void()> report_;
  Queues queues_;
  std::list<Mirror> mirrors_;
  Mirror* newest_mirror_ = nullptr;
  std::array<Address, 2> last_copy_{};
  std::set<std::tuple<Fault, const void*, u32, u32>> noted_;
};

}  // namespace tessel::detail::check
