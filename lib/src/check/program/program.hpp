// The checker of a whole program: it keeps the simulated GPU's memory, and runs its operations under watch.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <unordered_map>

#include "check/guard.hpp"
#include "check/program/journal.hpp"
#include "check/program/kernel_accesses.hpp"
#include "check/program/monitor.hpp"
#include "check/program/sampling.hpp"
#include "check/program/settings.hpp"

namespace tessel::detail::check {

/// Its functions are those of detail/check/program.hpp, and are called within a Monitor::Inside.
class Program {
 public:
  /// It is made on first use, and never destroyed.
  static Program& get();
  /// The program, if this thread is within its `queue`; otherwise null.
  static Program* dispatching();

  Monitor& monitor() { return monitor_; }
  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const reference::Machine& machine() const { return machine_; }

  void stand_guard();
  void queue(int instance, const reference::Dispatch& dispatch);
  void launch(const reference::fibers::Work& work);
  /// `from` is null for a fill with zeros.
  void transfer(int instance, void* to, const void* from, std::size_t bytes);

  void* allocate(Memory memory, const char* label, std::size_t header_bytes, std::size_t bytes);
  void add_host_view(const char* label, Address block, Address begin, std::size_t bytes);
  void remove(Address block);
  void label_read(Address block) { label_source_ = block; }

  void kernel_begins(const char* label);
  void kernel_ends();
  void report() { journal_.report(); }
  /// Returns whether there was a fault.
  bool close();

 private:
  Program();

  void describe(Allocation& allocation, Memory memory, const char* label);
  Operation begin(int instance, const std::string& name);
  [[noreturn]] void stop(const std::string& error);

  int process_;
  Settings settings_;
  reference::Machine machine_;
  Notebook notebook_;
  Journal journal_;
  Monitor monitor_;
  std::optional<Guard> guard_;
  DeviceHeap heap_;
  std::set<std::string> names_;
  std::unordered_map<void (*)(const void*, const reference::fibers::Place&), Sampling> samplings_;
  Address label_source_ = 0;

  // Of the dispatch that is under way.
  Operation operation_;
  std::vector<reference::fibers::Bytes> plumbing_;
  Address stack_top_ = 0;
};

}  // namespace tessel::detail::check
