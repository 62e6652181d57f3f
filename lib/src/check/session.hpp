// One check, as the body's allocations and launches see it.
#pragma once

#include <cstddef>
#include <exception>
#include <optional>
#include <string>
#include <tessel/check/options.hpp>
#include <tessel/check/report.hpp>
#include <tessel/detail/check/driver.hpp>
#include <vector>

#include "check/evidence.hpp"
#include "check/guard.hpp"
#include "check/launch_outputs.hpp"
#include "reference/launch.hpp"

namespace tessel::detail::check {

/// Leaves the body when a launch has been stopped, or a real space cannot run it. They are no std::exception, so that
/// the body does not take them for errors of its own.
struct LaunchStopped {};
struct TeamTooLarge {};

struct ReferenceRun {
  std::vector<Weighed> findings;
  /// None if the body has not returned.
  std::optional<std::vector<Output>> outputs;
  std::vector<LaunchOutput> launches;
};

class Session {
 public:
  /// `ledger` has the findings of earlier runs, and decides which are faults.
  Session(const Plan& plan, const Ledger& ledger);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  /// The check that this thread runs, or null.
  static Session* current();
  static bool exists();

  /// Rethrows the body's exception, unless a fault came before it.
  ReferenceRun run_on_reference(const ReferenceOptions& options, u64 poison_seed);
  /// Throws what the body does, or TeamTooLarge.
  std::vector<Output> run_on(const RealSpace& space, double timeout_seconds);

  /// Whether each read of poison in the last run may have been of data that the host stored.
  [[nodiscard]] bool may_be_chance() const;
  /// The labels of the kernels watched so far.
  [[nodiscard]] const std::vector<std::string>& kernels() const { return kernels_; }
  /// The kernel that runs, or ran last.
  [[nodiscard]] const std::string& kernel() const { return notebook_.kernel; }

  // The body's events.
  [[nodiscard]] bool is_on_real_space() const { return real_space_ != nullptr; }
  Regions& regions() { return notebook_.regions; }
  void allocated(const char* label, Address block, std::size_t bytes, std::size_t header_bytes);
  void kernel_begins(const char* label);
  void kernel_ends();
  void note_result(reference::fibers::Bytes result);
  /// Returns false, having done nothing, if the launch is not one to watch.
  bool run_if_watched(const reference::fibers::Work& work);

 private:
  void watch(const reference::fibers::Work& work);
  /// With the findings of this run so far.
  [[nodiscard]] Report report() const;
  void update_last_words();

  const Plan& plan_;
  const Ledger& ledger_;
  Notebook notebook_;
  Guard guard_;
  u64 seed_ = 0;
  const RealSpace* real_space_ = nullptr;
  std::vector<std::string> kernels_;
  std::vector<LaunchOutput> launches_;
  bool kernel_was_here_ = false;
  Address newest_view_ = 0;
};

}  // namespace tessel::detail::check
