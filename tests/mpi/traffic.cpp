// It has each function with which lib/src/mpi sends.
#include "mpi/traffic.hpp"

#include <mpi.h>

namespace tessel::test::across {
namespace {

Traffic counted;

std::int64_t bytes_of(int count, MPI_Datatype type) {
  int size = 0;
  PMPI_Type_size(type, &size);
  return std::int64_t{count} * size;
}

int ranks_of(MPI_Comm comm) {
  int size = 0;
  PMPI_Comm_size(comm, &size);
  return size;
}

void count_message(int count, MPI_Datatype type) {
  ++counted.messages;
  counted.message_bytes += bytes_of(count, type);
}

void count_collective(int count, MPI_Datatype type) {
  ++counted.collectives;
  counted.collective_bytes += bytes_of(count, type);
}

}  // namespace

Traffic traffic_of(const std::function<void()>& call) {
  counted = {};
  call();
  return counted;
}

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name): MPI's names
extern "C" {

int MPI_Isend(const void* from, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm, MPI_Request* request) {
  count_message(count, type);
  return PMPI_Isend(from, count, type, rank, tag, comm, request);
}

int MPI_Issend(const void* from, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm, MPI_Request* request) {
  count_message(count, type);
  return PMPI_Issend(from, count, type, rank, tag, comm, request);
}

int MPI_Ibarrier(MPI_Comm comm, MPI_Request* request) {
  count_collective(0, MPI_BYTE);
  return PMPI_Ibarrier(comm, request);
}

int MPI_Bcast(void* data, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  count_collective(count, type);
  return PMPI_Bcast(data, count, type, root, comm);
}

int MPI_Allreduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  count_collective(count, type);
  return PMPI_Allreduce(from, to, count, type, op, comm);
}

int MPI_Exscan(const void* from, void* to, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  count_collective(count, type);
  return PMPI_Exscan(from, to, count, type, op, comm);
}

int MPI_Allgather(const void* from, int sent, MPI_Datatype from_type, void* to, int count, MPI_Datatype type,
                  MPI_Comm comm) {
  count_collective(count * ranks_of(comm), type);
  return PMPI_Allgather(from, sent, from_type, to, count, type, comm);
}

int MPI_Alltoall(const void* from, int sent, MPI_Datatype from_type, void* to, int count, MPI_Datatype type,
                 MPI_Comm comm) {
  count_collective(count * ranks_of(comm), type);
  return PMPI_Alltoall(from, sent, from_type, to, count, type, comm);
}
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

}  // namespace tessel::test::across
