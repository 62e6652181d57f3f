#include "check/session.hpp"

#include <algorithm>
#include <atomic>
#include <limits>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <tessel/detail/core/error.hpp>
#include <tessel/detail/reference/devices.hpp>

#include "check/findings.hpp"
#include "check/on_exit.hpp"
#include "check/unseen_writes.hpp"
#include "check/watcher.hpp"
#include "check/watching.hpp"

namespace tessel::detail::check {
namespace {

thread_local Session* current_session = nullptr;
std::atomic<bool> a_session_exists{false};

}  // namespace

Session::Session(const Plan& plan, const Ledger& ledger) : plan_(plan), ledger_(ledger) {
  a_session_exists = true;
  current_session = this;
}

Session::~Session() {
  reference::ambient_reference_options() = {};
  current_session = nullptr;
  a_session_exists = false;
}

Session* Session::current() { return current_session; }

bool Session::exists() { return a_session_exists; }

ReferenceRun Session::run_on_reference(const ReferenceOptions& options, u64 poison_seed) {
  reference::ambient_reference_options() = options;
  seed_ = options.seed;
  notebook_.poison = Poison(poison_seed);
  notebook_.kernel.clear();
  notebook_.evidence.clear();
  notebook_.noted.clear();
  launches_.clear();
  update_last_words();
  ReferenceRun run;
  try {
    run.outputs = plan_.on_reference();
  } catch (...) {
    if (report().ok()) {
      throw;
    }
  }
  run.findings = findings_in(notebook_, seed_);
  run.launches = std::move(launches_);
  return run;
}

std::vector<Output> Session::run_on(const RealSpace& space, double timeout_seconds) {
  reference::ambient_reference_options() = {};
  real_space_ = &space;
  notebook_.kernel.clear();
  update_last_words();
  guard_.watch_real_space(timeout_seconds);
  const OnExit rest([this] { guard_.rest(); });
  return space.run();
}

bool Session::may_be_chance() const {
  // A View that outlives its run is poisoned only once, so another run would not show its fault again.
  return std::all_of(notebook_.evidence.begin(), notebook_.evidence.end(), [this](const Evidence& evidence) {
    return evidence.fault != Fault::uninitialised ||
           (evidence.region->room < 0 && notebook_.regions.holding(evidence.region->begin) != evidence.region);
  });
}

void Session::allocated(const char* label, Address block, std::size_t bytes, std::size_t header_bytes) {
  // Kokkos's own blocks have no header.
  if (!is_on_real_space() && reference::fibers::Launch::current() == nullptr && !starts_with(label, "Kokkos::") &&
      !starts_with(label, "[unlabeled]")) {
    const Region* const view = notebook_.regions.add_view(label, block, bytes, header_bytes, notebook_.poison);
    newest_view_ = view != nullptr ? view->begin : 0;
  } else {
    newest_view_ = 0;
  }
}

void Session::kernel_begins(const char* label) {
  notebook_.kernel = readable(label);
  kernel_was_here_ = false;
  if (is_on_real_space()) {
    update_last_words();
  }
}

void Session::kernel_ends() {
  const std::string& label = notebook_.kernel;
  if (is_on_real_space()) {
    return;
  }
  if (starts_with(label, "Kokkos::View::initialization")) {
    if (const auto view = notebook_.regions.holding(std::exchange(newest_view_, 0))) {
      view->mark_initialised();
    }
  } else if (!kernel_was_here_ && !starts_with(label, "Kokkos::") && !starts_with(label, "tessel::")) {
    notebook_.add(
        {Fault::unchecked,
         {},
         "It ran on another space while the body had Reference. Give its policy the body's execution space."});
  }
}

void Session::note_result(reference::fibers::Bytes result) {
  if (!is_on_real_space() && is_compared(notebook_.kernel, result_label)) {
    launches_.push_back({notebook_.kernel, result_label, digest_of_bytes(address_of(result.data), result.size)});
  }
}

bool Session::run_if_watched(const reference::fibers::Work& work) {
  const Unwatched unwatched;
  kernel_was_here_ = true;
  // Kokkos's kernels that construct, fill and copy Views are host code here: they may copy what was never written.
  if (is_on_real_space() || starts_with(notebook_.kernel, "Kokkos::View")) {
    return false;
  }
  if (work.teams() > std::numeric_limits<u32>::max() / work.team_size()) {
    throw_invalid("check", "kernel \"", notebook_.kernel, "\" has more than 2^32 - 1 threads; check a smaller case");
  }
  if (work.teams() > 0) {
    watch(work);
  }
  return true;
}

void Session::watch(const reference::fibers::Work& work) {
  reference::fibers::Launch launch(work);
  notebook_.regions.drop_impostors();
  // Reading every View twice is worth it once for each kernel.
  std::optional<UnseenWrites> unseen;
  if (std::find(kernels_.begin(), kernels_.end(), notebook_.kernel) == kernels_.end()) {
    kernels_.push_back(notebook_.kernel);
    unseen.emplace(notebook_.regions);
  }
  notebook_.launch = notebook_.sites.here();
  const std::size_t evidence_before = notebook_.evidence.size();
  const auto watcher = std::make_unique<Watcher>(notebook_, launch, guard_.pulse());
  bool ended = false;
  {
    guard_.watch_launch(*watcher, plan_.options.timeout_seconds);
    const OnExit rest([this] { guard_.rest(); });
    ended = watcher->run();
  }

  const std::string advice =
      " Call tessel_instrument on every target that compiles it: of several copies of a template, the linker keeps "
      "one.";
  if (!watcher->saw_instrumented_code()) {
    notebook_.add({Fault::unchecked, {}, "Its code is not instrumented." + advice});
  } else if (ended && unseen) {
    if (const Region* const view = unseen->find([&](Address line) { return watcher->saw_write_to(line); })) {
      notebook_.add({Fault::unchecked, {}, "Code that is not instrumented wrote to " + view->label + "." + advice});
    }
  }
  notebook_.launch = 0;
  const std::vector<LaunchOutput> outputs = watcher->outputs();
  launches_.insert(launches_.end(), outputs.begin(), outputs.end());
  if (notebook_.evidence.size() != evidence_before) {
    update_last_words();
  }
  if (!watcher->error().empty()) {
    throw std::runtime_error("tessel::check: in kernel \"" + notebook_.kernel + "\" on Reference, " + watcher->error());
  }
  if (!ended) {
    throw LaunchStopped();
  }
}

Report Session::report() const {
  Ledger ledger = ledger_;
  for (const Weighed& finding : findings_in(notebook_, seed_)) {
    ledger.add(finding);
  }
  return ledger.report();
}

void Session::update_last_words() {
  std::ostringstream words;
  if (is_on_real_space()) {
    const Finding finding{Fault::backend_mismatch,
                          notebook_.kernel,
                          real_space_->name,
                          {},
                          {},
                          {},
                          "Reference was clean, but this space faults or stalls. Suspect its compiler or driver."};
    words << Report{plan_.name, {finding}, {}, {}, {}};
  } else if (const Report so_far = report(); !so_far.ok()) {
    words << so_far;
  } else {
    words << "tessel::check \"" << plan_.name << "\" was running its body on Reference, with seed " << seed_ << ".\n";
  }
  guard_.set_last_words(words.str());
}

void require_no_check() {
  if (Session::exists()) {
    throw std::logic_error("tessel::check: another check is under way, and only one can run at a time");
  }
}

void note_allocation(const char* label, const void* block, std::size_t bytes, std::size_t header_bytes) {
  const Unwatched unwatched;
  if (current_session != nullptr) {
    current_session->allocated(label, address_of(block), bytes, header_bytes);
  }
}

void note_deallocation(const void* block) {
  if (current_session != nullptr && reference::fibers::Launch::current() == nullptr) {
    current_session->regions().remove(address_of(block));
  }
}

void note_kernel_begin(const char* label) {
  if (current_session != nullptr && reference::fibers::Launch::current() == nullptr) {
    current_session->kernel_begins(label);
  }
}

void note_kernel_end() {
  if (current_session != nullptr && reference::fibers::Launch::current() == nullptr) {
    current_session->kernel_ends();
  }
}

std::string note_shape(const void* data, const ArrayShape& shape) {
  const auto view = current_session != nullptr ? current_session->regions().holding(address_of(data)) : nullptr;
  if (view == nullptr) {
    return "";
  }
  // A subview's indices are not the View's.
  if (view->begin == address_of(data) && view->end - view->begin - shape.count() * shape.element_bytes < 8) {
    view->shape = shape;
  }
  return view->last_writer;
}

void note_exact_size(const void* data, std::size_t bytes) {
  if (const auto view = current_session != nullptr ? current_session->regions().holding(address_of(data)) : nullptr) {
    view->end = view->rounded_end = view->begin + bytes;
  }
}

bool is_under_way() { return Session::exists(); }

bool is_on_real_space() { return current_session != nullptr && current_session->is_on_real_space(); }

}  // namespace tessel::detail::check
