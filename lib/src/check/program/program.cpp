#include "check/program/program.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <limits>
#include <new>
#include <stdexcept>

#include "check/findings.hpp"
#include "check/on_exit.hpp"
#include "check/watcher.hpp"

namespace tessel::detail::check {
namespace {

thread_local Program* dispatching_program = nullptr;
/// Of the kernel that this thread is launching, or null.
thread_local const std::string* kernel_label = nullptr;

bool is_constructing() {
  return kernel_label != nullptr && (starts_with(*kernel_label, "Kokkos::View::initialization") ||
                                     starts_with(*kernel_label, "Kokkos::View::destruction"));
}

}  // namespace

/// Every seed has the same poison, so that a copy of unwritten memory does not make two runs differ.
Program::Program()
    : process_(getpid()),
      machine_(settings_.machine()),
      journal_(settings_, notebook_),
      monitor_(notebook_, [this] { journal_.report(); }) {}

Program& Program::get() {
  static Program* const program = [] {
    try {
      return new Program;
    } catch (const std::invalid_argument& error) {
      static_cast<void>(std::fprintf(stderr, "%s\n", error.what()));
      std::_Exit(2);
    }
  }();
  return *program;
}

Program* Program::dispatching() { return dispatching_program; }

void Program::stand_guard() {
  if (!guard_) {
    guard_.emplace(/*silence_seconds=*/30);  // a real input may keep a thread in its registers for long
  }
}

Operation Program::begin(int instance, const std::string& name) {
  return monitor_.queues().begin(instance, *names_.insert(name).first, notebook_.sites.here());
}

void Program::queue(int instance, const reference::Dispatch& dispatch) {
  if (dispatching_program != nullptr) {
    stop("a kernel cannot launch another");
  }
  stand_guard();
  notebook_.kernel = kernel_label != nullptr ? *kernel_label : "with no label";
  operation_ = begin(instance, "kernel \"" + notebook_.kernel + '"');
  notebook_.launch = operation_.site;
  plumbing_ = {dispatch.closure};
  stack_top_ = address_of(__builtin_frame_address(0));
  dispatching_program = this;
  const OnExit leave([this] {
    dispatching_program = nullptr;
    notebook_.kernel.clear();
    notebook_.launch = 0;
  });

  const Address result = address_of(dispatch.result.data);
  if (dispatch.result.size > 0) {
    monitor_.transfers(operation_, result, 0, dispatch.result.size);
  }
  try {
    dispatch.run(dispatch.closure.data);
  } catch (const std::invalid_argument& rejection) {
    throw std::runtime_error(rejection.what());  // as Kokkos does for a GPU
  }
  if (dispatch.result.size > 0) {
    monitor_.transferred(result, 0, dispatch.result.size);
    if (journal_.wants_outputs() && is_compared(notebook_.kernel, result_label)) {
      journal_.note_output({notebook_.kernel, result_label, digest_of_bytes(result, dispatch.result.size)});
    }
  }
  journal_.report();
}

void Program::launch(const reference::fibers::Work& work) {
  if (work.teams() == 0) {
    return;
  }
  const std::string& kernel = notebook_.kernel;
  // Kokkos's kernels that construct, fill and copy Views may copy what was never written.
  const bool is_kokkos = starts_with(kernel, "Kokkos::View");
  Sampling& sampling = samplings_[work.kernel.body];
  const bool in_full = !is_kokkos && (sampling.takes_next() || settings_.every_launch) &&
                       work.teams() <= std::numeric_limits<u32>::max() / work.team_size();
  if (!is_kokkos) {
    journal_.note_launch(kernel, operation_.site, in_full);
  }

  reference::fibers::Launch launch(work);
  std::vector<reference::fibers::Bytes> plumbing = plumbing_;
  plumbing.push_back({&launch, stack_top_ - address_of(&launch)});  // the frames between `queue` and this one
  KernelAccesses accesses(monitor_, heap_, notebook_.regions, launch, operation_, std::move(plumbing));
  const auto watcher = std::make_unique<Watcher>(notebook_, launch, guard_->pulse(), &accesses, in_full);
  const u64 steps_before = guard_->pulse().steps;
  guard_->watch_launch(*watcher, static_cast<double>(settings_.timeout_seconds));
  const OnExit rest([this] { guard_->rest(); });
  if (!watcher->run()) {
    stop(watcher->error());
  }
  sampling.spent(in_full ? guard_->pulse().steps - steps_before + work.rooms() * work.team_size() : 0);

  using Stores = KernelAccesses::Stores;
  std::vector<LaunchOutput> outputs;
  accesses.finish(is_constructing() ? Stores::construction
                                    : (starts_with(kernel, "Kokkos::ViewCopy") ? Stores::copies : Stores::values),
                  kernel, journal_.wants_outputs() ? &outputs : nullptr);
  for (const LaunchOutput& output : outputs) {
    journal_.note_output(output);
  }
}

/// With no `error`, the launch has met a fault.
void Program::stop(const std::string& error) {
  guard_->rest();
  journal_.report();
  const std::string kernel = "kernel \"" + notebook_.kernel + '"';
  const std::string words =
      error.empty() ? "the program cannot go on after the fault in " + kernel : "in " + kernel + ", " + error;
  std::cout.flush();
  static_cast<void>(std::fflush(nullptr));
  static_cast<void>(std::fprintf(stderr, "tessel: %s\n", words.c_str()));
  if (close() || error.empty()) {
    std::_Exit(exit_with_faults);
  }
  std::abort();
}

void Program::transfer(int instance, void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) {
    return;
  }
  const Operation operation = begin(instance, is_constructing() ? "the View's initialisation" : "a deep_copy");
  monitor_.transfers(operation, address_of(to), address_of(from), bytes);
  from != nullptr ? std::memmove(to, from, bytes) : std::memset(to, 0, bytes);
  monitor_.transferred(address_of(to), address_of(from), bytes);

  const Allocation* const target = monitor_.allocations().holding(address_of(to));
  const Allocation* const source = monitor_.allocations().holding(address_of(from));
  if (target != nullptr && target->region != nullptr && (source == nullptr || source->region == nullptr)) {
    target->region->mark_written(address_of(to), bytes);
    if (is_constructing()) {
      target->region->mark_initialised();
    }
  }
  journal_.report();
}

void* Program::allocate(Memory memory, const char* label, std::size_t header_bytes, std::size_t bytes) {
  constexpr std::size_t alignment = 256;  // as a GPU's
  constexpr std::size_t margin_before = 1024;
  const std::size_t margin_after = 4096 + min(bytes, std::size_t{1} << 20);
  void* storage = nullptr;
  if (bytes > PTRDIFF_MAX || posix_memalign(&storage, alignment, margin_before + bytes + margin_after) != 0) {
    throw std::bad_alloc();
  }
  const auto region = std::make_shared<Region>();
  region->label = label;
  region->low = address_of(storage);
  region->begin = region->low + margin_before;
  region->end = region->rounded_end = region->begin + bytes;
  region->high = region->end + margin_after;
  region->spoil(notebook_.poison);
  notebook_.regions.add(region);

  Allocation& allocation = monitor_.allocations().add(region->begin - header_bytes, region->begin, bytes);
  allocation.storage.reset(storage);
  allocation.region = region;
  describe(allocation, memory, label);
  return bytes_at(region->begin - header_bytes);
}

void Program::add_host_view(const char* label, Address block, Address begin, std::size_t bytes) {
  // Kokkos's own blocks have no header.
  if (!starts_with(label, "Kokkos::") && !starts_with(label, "[unlabeled]") &&
      monitor_.allocations().of_block(block) == nullptr) {
    describe(monitor_.allocations().add(block, begin, bytes), Memory::host, label);
  }
}

/// Kokkos names a mirror by its View's label, which it has just read.
void Program::describe(Allocation& allocation, Memory memory, const char* label) {
  allocation.memory = memory;
  allocation.label = label;
  allocation.site = notebook_.sites.here();
  Allocation* const source = monitor_.allocations().of_block(std::exchange(label_source_, 0));
  const bool is_mirror = source != nullptr && source->memory == Memory::device && memory != Memory::device &&
                         source->size == allocation.size && allocation.label == source->label + "_mirror";
  is_mirror ? monitor_.pair(allocation, *source) : monitor_.note_other_allocation();
}

void Program::remove(Address block) {
  if (Allocation* const allocation = monitor_.allocations().of_block(block)) {
    monitor_.unpair(*allocation);
    if (allocation->region != nullptr) {
      notebook_.regions.remove(allocation->region->low);
    }
    monitor_.allocations().remove(block);
    journal_.report();
  }
}

void Program::kernel_begins(const char* label) {
  kernel_label = &*names_.insert(readable(label)).first;
  if (is_constructing()) {
    monitor_.begin_construction();
  }
}

void Program::kernel_ends() {
  if (is_constructing()) {
    monitor_.end_construction();
  }
  kernel_label = nullptr;
}

bool Program::close() {
  if (getpid() != process_) {
    return false;  // a forked child, as of a death test, leaves the summing up to its parent
  }
  monitor_.unpair_all();
  return journal_.close();
}

}  // namespace tessel::detail::check
