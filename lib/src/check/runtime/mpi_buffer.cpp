#include "check/runtime/mpi_buffer.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <vector>

#include "check/program/program.hpp"

namespace tessel::detail::check {
namespace {

/// An int argument. The rest of its word may hold anything.
int as_int(Word word) { return static_cast<int>(static_cast<u32>(word)); }

/// MPI_BOTTOM and MPI_IN_PLACE are 0, 1 or -1.
bool is_address(Word buffer) { return buffer + 1 > 4096; }

int ask(const char* function, Word handle) {
  int answer = 0;
  call_mpi(mpi_function(function), handle, &answer);
  return answer;
}

struct Extent {
  std::intptr_t lower = 0;
  std::intptr_t bytes = 0;

  Extent(const char* function, Word type) { call_mpi(mpi_function(function), type, &lower, &bytes); }
};

}  // namespace

void* mpi_function(const char* name) {
  void* const function = dlsym(RTLD_NEXT, name);
  if (function == nullptr) {
    static_cast<void>(
        std::fprintf(stderr, "tessel: found no %s; a checked program needs MPI as a shared library\n", name));
    std::abort();
  }
  return function;
}

/// That is -2 in Open MPI and -1 in MPICH, whose MPI_ANY_SOURCE is the other. MPI 5's own ABI has -3.
Word count_for(Word peer, Word count) {
  static const int any_source = dlsym(RTLD_DEFAULT, "MPIR_Dup_fn") != nullptr ? -2 : -1;
  return as_int(peer) < 0 && as_int(peer) != any_source ? 0 : count;
}

bool MpiCall::is_root(Word root) const {
  return ask("PMPI_Comm_test_inter", communicator_) == 0 && ask("PMPI_Comm_rank", communicator_) == as_int(root);
}

int MpiCall::peers() const {
  return ask(ask("PMPI_Comm_test_inter", communicator_) != 0 ? "PMPI_Comm_remote_size" : "PMPI_Comm_size",
             communicator_);
}

void MpiCall::uses(Use use, Word buffer, Word count, Word type, int times, int first) const {
  const i64 items = i64{as_int(count)} * times;
  if (Monitor::current() == nullptr || !is_address(buffer) || items <= 0) {
    return;
  }
  const i64 stride = Extent("PMPI_Type_get_extent", type).bytes;
  const Extent item("PMPI_Type_get_true_extent", type);
  const i64 packed = items * ask("PMPI_Type_size", type);
  const i64 span = (items - 1) * stride + item.bytes;
  if (packed <= 0 || stride < 0) {
    return;
  }
  const Address begin = buffer + first * stride + item.lower;

  Program& program = Program::get();
  const Monitor::Inside inside(program.monitor());
  const auto touch = [&](i64 from, i64 to) {
    program.monitor().mpi_touches(name_, begin + from, to - from, use, program.settings().gpu_aware_mpi);
  };
  const Allocation* const view = program.monitor().allocations().holding(begin);
  if (span == packed) {
    touch(0, span);
  } else if (view != nullptr && view->holds(begin + span - 1) && packed <= std::numeric_limits<int>::max()) {
    // A type with gaps, such as a face of a grid. Unpacking ones shows where its bytes are.
    const std::vector<char> ones(packed, 1);
    std::vector<char> marks(span);
    int position = 0;
    call_mpi(mpi_function("PMPI_Unpack"), ones.data(), static_cast<int>(packed), &position,
             address_of(marks.data()) - item.lower, static_cast<int>(items), type, communicator_);
    for (auto run = std::find(marks.begin(), marks.end(), 1); run != marks.end();) {
      const auto end = std::find(run, marks.end(), 0);
      touch(run - marks.begin(), end - marks.begin());
      run = std::find(end, marks.end(), 1);
    }
  }
  program.report();
}

void MpiCall::uses_parts(Use use, Word buffer, Word counts, Word displacements, Word type) const {
  const auto entry = [](Word table, int peer) { return reinterpret_cast<const int*>(bytes_at(table))[peer]; };
  for (int peer = 0, count = is_address(buffer) ? peers() : 0; peer < count; ++peer) {
    uses(use, buffer, entry(counts, peer), type, 1, entry(displacements, peer));
  }
}

}  // namespace tessel::detail::check
