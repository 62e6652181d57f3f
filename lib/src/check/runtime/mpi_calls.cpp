// Stands in front of MPI's calls that take a buffer. A call that does not block is judged when it starts.
#include <array>

#include "check/runtime/mpi_buffer.hpp"

namespace tessel::detail::check {
namespace {

/// MPI_Sendrecv has the most. A function ignores those that it does not take.
using Arguments = std::array<Word, 12>;

void send(const char* name, const Arguments& a) {
  MpiCall(name, a[5]).uses(Use::read, a[0], count_for(a[3], a[1]), a[2]);
}
void receive(const char* name, const Arguments& a) {
  MpiCall(name, a[5]).uses(Use::write, a[0], count_for(a[3], a[1]), a[2]);
}
void send_and_replace(const char* name, const Arguments& a) {
  MpiCall(name, a[7]).uses(Use::write, a[0], count_for(a[5], a[1]), a[2]);
}

void send_and_receive(const char* name, const Arguments& a) {
  const MpiCall call(name, a[10]);
  call.uses(Use::read, a[0], count_for(a[3], a[1]), a[2]);
  call.uses(Use::write, a[5], count_for(a[8], a[6]), a[7]);
}

void broadcast(const char* name, const Arguments& a) {
  const MpiCall call(name, a[4]);
  call.uses(call.is_root(a[3]) ? Use::read : Use::write, a[0], a[1], a[2]);
}

void reduce(const char* name, const Arguments& a) {
  const MpiCall call(name, a[6]);
  call.uses(Use::read, a[0], a[2], a[3]);
  call.uses(Use::write, a[1], call.is_root(a[5]) ? a[2] : 0, a[3]);
}

void reduce_for_all(const char* name, const Arguments& a) {
  const MpiCall call(name, a[5]);
  call.uses(Use::read, a[0], a[2], a[3]);
  call.uses(Use::write, a[1], a[2], a[3]);
}

void gather(const char* name, const Arguments& a) {
  const MpiCall call(name, a[7]);
  call.uses(Use::read, a[0], a[1], a[2]);
  call.uses(Use::write, a[3], a[4], a[5], call.is_root(a[6]) ? call.peers() : 0);
}

void gather_parts(const char* name, const Arguments& a) {
  const MpiCall call(name, a[8]);
  call.uses(Use::read, a[0], a[1], a[2]);
  call.uses_parts(Use::write, call.is_root(a[7]) ? a[3] : 0, a[4], a[5], a[6]);
}

void scatter(const char* name, const Arguments& a) {
  const MpiCall call(name, a[7]);
  call.uses(Use::read, a[0], a[1], a[2], call.is_root(a[6]) ? call.peers() : 0);
  call.uses(Use::write, a[3], a[4], a[5]);
}

void scatter_parts(const char* name, const Arguments& a) {
  const MpiCall call(name, a[8]);
  call.uses_parts(Use::read, call.is_root(a[7]) ? a[0] : 0, a[1], a[2], a[3]);
  call.uses(Use::write, a[4], a[5], a[6]);
}

void gather_for_all(const char* name, const Arguments& a) {
  const MpiCall call(name, a[6]);
  call.uses(Use::read, a[0], a[1], a[2]);
  call.uses(Use::write, a[3], a[4], a[5], call.peers());
}

void gather_parts_for_all(const char* name, const Arguments& a) {
  const MpiCall call(name, a[7]);
  call.uses(Use::read, a[0], a[1], a[2]);
  call.uses_parts(Use::write, a[3], a[4], a[5], a[6]);
}

void exchange(const char* name, const Arguments& a) {
  const MpiCall call(name, a[6]);
  call.uses(Use::read, a[0], a[1], a[2], call.peers());
  call.uses(Use::write, a[3], a[4], a[5], call.peers());
}

void exchange_parts(const char* name, const Arguments& a) {
  const MpiCall call(name, a[8]);
  call.uses_parts(Use::read, a[0], a[1], a[2], a[3]);
  call.uses_parts(Use::write, a[4], a[5], a[6], a[7]);
}

}  // namespace

// The name is given to the assembler alone, so that it does not clash with a declaration from mpi.h.
#define TESSEL_INTERCEPT(name, judge)                                                                             \
  int intercept_##name(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word) asm("MPI_" #name); \
  int intercept_##name(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j, Word k,    \
                       Word l) {                                                                                  \
    static void* const original = mpi_function("MPI_" #name);                                                     \
    judge("MPI_" #name, {a, b, c, d, e, f, g, h, i, j, k, l});                                                    \
    return call_mpi(original, a, b, c, d, e, f, g, h, i, j, k, l);                                                \
  }

// NOLINTBEGIN(readability-identifier-naming): MPI's names
TESSEL_INTERCEPT(Send, send)
TESSEL_INTERCEPT(Bsend, send)
TESSEL_INTERCEPT(Ssend, send)
TESSEL_INTERCEPT(Rsend, send)
TESSEL_INTERCEPT(Isend, send)
TESSEL_INTERCEPT(Ibsend, send)
TESSEL_INTERCEPT(Issend, send)
TESSEL_INTERCEPT(Irsend, send)
TESSEL_INTERCEPT(Recv, receive)
TESSEL_INTERCEPT(Irecv, receive)
TESSEL_INTERCEPT(Sendrecv, send_and_receive)
TESSEL_INTERCEPT(Sendrecv_replace, send_and_replace)
TESSEL_INTERCEPT(Bcast, broadcast)
TESSEL_INTERCEPT(Ibcast, broadcast)
TESSEL_INTERCEPT(Reduce, reduce)
TESSEL_INTERCEPT(Ireduce, reduce)
TESSEL_INTERCEPT(Allreduce, reduce_for_all)
TESSEL_INTERCEPT(Iallreduce, reduce_for_all)
TESSEL_INTERCEPT(Scan, reduce_for_all)
TESSEL_INTERCEPT(Exscan, reduce_for_all)
TESSEL_INTERCEPT(Gather, gather)
TESSEL_INTERCEPT(Igather, gather)
TESSEL_INTERCEPT(Gatherv, gather_parts)
TESSEL_INTERCEPT(Igatherv, gather_parts)
TESSEL_INTERCEPT(Scatter, scatter)
TESSEL_INTERCEPT(Iscatter, scatter)
TESSEL_INTERCEPT(Scatterv, scatter_parts)
TESSEL_INTERCEPT(Iscatterv, scatter_parts)
TESSEL_INTERCEPT(Allgather, gather_for_all)
TESSEL_INTERCEPT(Iallgather, gather_for_all)
TESSEL_INTERCEPT(Allgatherv, gather_parts_for_all)
TESSEL_INTERCEPT(Iallgatherv, gather_parts_for_all)
TESSEL_INTERCEPT(Alltoall, exchange)
TESSEL_INTERCEPT(Ialltoall, exchange)
TESSEL_INTERCEPT(Alltoallv, exchange_parts)
TESSEL_INTERCEPT(Ialltoallv, exchange_parts)
// NOLINTEND(readability-identifier-naming)

}  // namespace tessel::detail::check
