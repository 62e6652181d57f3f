// What tessel::check found.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

namespace tessel {

enum class Fault {
  /// Two threads touch one byte of scratch or global memory, one writes, and nothing orders them.
  race,
  /// A read of scratch or of a WithoutInitializing View that nothing wrote.
  uninitialised,
  /// An access just outside a View's allocation or the scratch requested.
  out_of_bounds,
  /// Threads of a team wait at different barriers, or some have left.
  divergent_barrier,
  /// No thread can make progress.
  hang,
  /// Outputs change between runs: state left by an earlier call, or a dependence on order.
  unrepeatable,
  /// Reference is clean, and a real space disagrees, faults or stalls.
  backend_mismatch,
  /// A kernel ran where the check could not see it, or none ran.
  unchecked,
  /// In a whole program: the host touches device memory, or a kernel touches host memory.
  wrong_space,
  /// In a whole program: the host, MPI or another instance touches what queued work may still be using.
  missing_fence,
  /// In a whole program: a View or its mirror is read where the other was written later.
  stale_copy
};

/// The enumerator's name.
const char* to_string(Fault fault);
std::ostream& operator<<(std::ostream& out, Fault fault);

/// A line of a call stack.
struct CallSite {
  std::string file;
  int line = 0;
};

/// One thread's part in a fault.
struct Witness {
  /// "team 3, thread 17", or "iteration 40".
  std::string thread;
  /// "reads", "writes", "waits", ...
  std::string action;
  /// The line is 0 if it is not known. The file is then a binary and an offset, or empty.
  std::string file;
  int line = 0;
  /// The calls in your code that led to that line, innermost first.
  std::vector<CallSite> callers = {};
};

struct Finding {
  Fault fault = Fault::unchecked;
  /// The kernel's label, if one kernel can be named.
  std::string kernel;
  /// The execution space that it ran on.
  std::string space;
  /// The label of the View or output, "level-0 scratch", or an address. Empty if no memory is involved.
  std::string view;
  /// "(17)" or "(3, 5)", for `view`. A View that is neither mirrored nor an output is indexed in memory order.
  std::string index;
  std::vector<Witness> witnesses;
  /// What happened, and what to try.
  std::string explanation;
  /// The CheckOptions::seed that replays it.
  std::uint64_t seed = 0;
  /// The call stack that launched the kernel, innermost first.
  std::vector<CallSite> launch = {};
};

std::ostream& operator<<(std::ostream& out, const Finding& finding);

struct Report {
  std::string name;
  /// In the order of Fault, with one for each kind and set of source lines. Printing groups those of one kernel.
  std::vector<Finding> findings;
  /// The labels of the kernels that were watched on Reference, each once.
  std::vector<std::string> kernels;
  /// The real spaces that ran, and those that could not run a kernel's team size.
  std::vector<std::string> compared;
  std::vector<std::string> skipped;
  /// Races in which all threads store the same value. They are no failure.
  std::vector<Finding> notes = {};
  /// How many findings and notes a suppression has silenced.
  int suppressed = 0;

  [[nodiscard]] bool ok() const { return findings.empty(); }
  [[nodiscard]] bool has(Fault fault) const;
};

std::ostream& operator<<(std::ostream& out, const Report& report);

}  // namespace tessel
