// The entry points of Reference's kernels. A launch goes to the check if there is one that wants it.
#include <stdexcept>
#include <string>
#include <tessel/check/options.hpp>
#include <tessel/detail/reference/devices.hpp>
#include <tessel/detail/reference/fibers.hpp>

#include "check/program/program.hpp"
#include "check/session.hpp"
#include "check/watcher.hpp"
#include "check/watching.hpp"
#include "reference/launch.hpp"

namespace tessel::detail::reference {

ReferenceOptions& ambient_reference_options() {
  static thread_local ReferenceOptions options;
  return options;
}

namespace fibers {
namespace {

bool ran_in_check(const Work& work) {
  if (check::Program* const program = check::Program::dispatching()) {
    program->launch(work);
    return true;
  }
  check::Session* const session = check::Session::current();
  return session != nullptr && session->run_if_watched(work);
}

}  // namespace

void run(const Shape& shape, std::uint64_t seed, const Kernel& kernel) {
  const Work work{shape, nullptr, seed, kernel};
  if (ran_in_check(work)) {
    return;
  }
  if (const i64 team = Launch(work).run(); team >= 0) {
    throw std::runtime_error(
        "tessel::Reference: team " + std::to_string(team) +
        " is deadlocked: some of its threads wait at a barrier or collective that others never reach");
  }
}

void run(const Box& box, std::uint64_t seed, const Kernel& kernel) {
  if (ran_in_check({{0, 1, 1, {}}, &box, seed, kernel})) {
    return;
  }
  // Last first: a loop that relies on Serial's order should fail here.
  for (i64 iteration = box.count() - 1; iteration >= 0; --iteration) {
    kernel.body(kernel.argument, {iteration, 0, 0, 0, {}});
  }
}

void note_result(Bytes result) {
  if (check::Session* const session = check::Session::current(); session != nullptr && result.size > 0) {
    session->note_result(result);
  }
}

int own_slot() {
  const check::Unwatched unwatched;
  return Launch::current() != nullptr ? max(Launch::current()->running(), 0) : 0;
}

void meet(Group group, int line, void* value, Combine combine, const void* argument) {
  check::watching = nullptr;
  Launch::current()->meet({group, line, __builtin_return_address(0)}, value, combine, argument);
}

void count_vector_loops(int change) {
  if (check::watching != nullptr) {
    check::watching->count_vector_loops(change);
  }
}

void yield() {
  check::watching = nullptr;
  Launch::current()->poll();
}

}  // namespace fibers
}  // namespace tessel::detail::reference
