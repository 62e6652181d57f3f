// The bytes that a call of MPI reads or writes.
//
// The checker is built with no mpi.h, so that it serves whichever MPI a program has. Every argument of MPI's C
// interface is an integer or a pointer, and on Linux's 64-bit ABIs each takes one register or one stack slot. So they
// are all passed on as words, and only counts and displacements are read.
#pragma once

#include <cstdint>

#include "check/program/allocation.hpp"

namespace tessel::detail::check {

using Word = std::uintptr_t;

/// The function of this name in the program's MPI. It ends the program if there is none.
void* mpi_function(const char* name);

template <class... Arguments>
int call_mpi(void* function, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
}

/// The count, or 0 if the peer is MPI_PROC_NULL.
Word count_for(Word peer, Word count);

/// One call on one communicator.
class MpiCall {
 public:
  MpiCall(const char* name, Word communicator) : name_(name), communicator_(communicator) {}

  [[nodiscard]] bool is_root(Word root) const;
  /// How many ranks it exchanges with.
  [[nodiscard]] int peers() const;

  /// `count` items of `type`, `times` over, from item number `first` on.
  void uses(Use use, Word buffer, Word count, Word type, int times = 1, int first = 0) const;
  /// For each peer, a count and a displacement.
  void uses_parts(Use use, Word buffer, Word counts, Word displacements, Word type) const;

 private:
  const char* name_;
  Word communicator_;
};

}  // namespace tessel::detail::check
