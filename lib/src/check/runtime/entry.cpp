// The calls of the simulated GPU into the shared library that tessel-check-c++ links, and the program's end.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <tessel/detail/check/program.hpp>

#include "check/program/program.hpp"
#include "check/watching.hpp"

namespace tessel::detail::check::program {
namespace {

/// The program, under its lock.
class Locked {
 public:
  Locked() : inside_(Program::get().monitor()) {}
  Program* operator->() const { return &Program::get(); }

 private:
  Unwatched unwatched_;  // a kernel may free a View
  Monitor::Inside inside_;
};

void at_exit(int /*status*/, void* /*argument*/) {
  static_cast<void>(std::fflush(nullptr));
  if (Monitor::current() != nullptr && Locked()->close()) {
    std::cout.flush();
    std::_Exit(exit_with_faults);
  }
}

/// This library is loaded before the program's own code runs, so its handler is the last.
[[gnu::constructor]] void register_exit() { on_exit(at_exit, nullptr); }

}  // namespace

void start() { Program::get(); }
void stand_guard() { Locked()->stand_guard(); }

reference::Machine machine() { return Program::get().machine(); }
int new_instance() { return Locked()->monitor().queues().add_instance(); }
void fence(int instance) { Locked()->monitor().fence(instance); }

void fence_all() {
  const Locked program;
  for (int instance = 0; instance < program->monitor().queues().instances(); ++instance) {
    program->monitor().fence(instance);
  }
}

void queue(int instance, const reference::Dispatch& dispatch) { Locked()->queue(instance, dispatch); }
void copy(int instance, void* to, const void* from, std::size_t bytes) {
  Locked()->transfer(instance, to, from, bytes);
}
void clear(int instance, void* to, std::size_t bytes) { Locked()->transfer(instance, to, nullptr, bytes); }

void* allocate(Memory memory, const char* label, std::size_t header_bytes, std::size_t bytes) {
  return Locked()->allocate(memory, label, header_bytes, bytes);
}

/// As cudaFree does, it waits for the whole device.
void deallocate(void* block) {
  if (block != nullptr) {
    fence_all();
    Locked()->remove(address_of(block));
  }
}

std::uintptr_t& listener() {
  static std::uintptr_t callback = 0;
  return callback;
}

void host_view_allocated(const char* label, const void* block, std::size_t header_bytes, std::size_t bytes) {
  Locked()->add_host_view(label, address_of(block), address_of(block) + header_bytes, bytes);
}

void host_view_freed(const void* block) { Locked()->remove(address_of(block)); }
void kernel_begins(const char* label) { Locked()->kernel_begins(label); }
void kernel_ends() { Locked()->kernel_ends(); }
void dual_view_synced() { Locked()->monitor().pair_last_copy(); }
void label_read(const void* block) { Locked()->label_read(address_of(block)); }

}  // namespace tessel::detail::check::program
