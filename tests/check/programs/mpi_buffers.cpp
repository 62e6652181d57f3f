// Each runs on two ranks, which swap buffers.
#include <mpi.h>

#include "planted.hpp"

namespace planted {

inline int other_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return 1 - rank;
}

PLANTED(missing_fence, send_before_the_pack_has_ended) {
  const Ints sent("sent", n);
  const Ints received("received", n);
  count_into(sent);
  if (!faulty) {
    Kokkos::fence();
  }
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Isend(sent.data(), n, MPI_INT, other_rank(), 0, MPI_COMM_WORLD, &request);  // at fault
  MPI_Recv(received.data(), n, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  return total_of(received) == counted_total;
}

PLANTED(missing_fence, receive_before_the_unpack_has_ended) {
  const Ints buffer = counted("buffer");
  const Ints y("y", n);
  Kokkos::parallel_for(
      "unpack", n, KOKKOS_LAMBDA(int i) { y(i) = buffer(i); });
  MPI_Recv(buffer.data(), n, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (!faulty) {
    Kokkos::fence();
  }
  MPI_Allreduce(MPI_IN_PLACE, buffer.data(), n, MPI_INT, MPI_SUM, MPI_COMM_WORLD);  // at fault
  return total_of(buffer) == 2 * total_of(y);
}

/// The twin sends the even elements while a kernel writes the odd ones.
PLANTED(missing_fence, strided_face_is_still_written) {
  const Ints x = counted("x");
  const Ints y("y", n);
  Kokkos::parallel_for(
      "odd", n / 2, KOKKOS_LAMBDA(int i) { x(2 * i + 1) = 0; });
  MPI_Datatype face = MPI_DATATYPE_NULL;
  MPI_Type_vector(n / 2, 1, 2, MPI_INT, &face);
  MPI_Type_commit(&face);
  MPI_Allgather(x.data() + (faulty ? 1 : 0), 1, face, y.data(), n / 2, MPI_INT, MPI_COMM_WORLD);  // at fault
  MPI_Type_free(&face);
  return total_of(y) == (faulty ? 0 : n * n / 2);
}

PLANTED(stale_copy, mirror_is_sent_with_no_copy) {
  const Ints x = counted("x");
  const auto host = Kokkos::create_mirror_view(x);
  if (!faulty) {
    Kokkos::deep_copy(host, x);
  }
  const HostInts total("total", n);
  MPI_Allreduce(host.data(), total.data(), n, MPI_INT, MPI_SUM, MPI_COMM_WORLD);  // at fault
  return total(5) == 12;
}

PLANTED(stale_copy, received_mirror_is_not_copied) {
  const HostInts own("own", n);
  own(3) = 4;
  const Ints x("x", n);
  const auto host = Kokkos::create_mirror_view(x);
  MPI_Allreduce(own.data(), host.data(), n, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (!faulty) {
    Kokkos::deep_copy(x, host);
  }
  int total = 0;
  const auto add = KOKKOS_LAMBDA(int i, int& sum) { sum += x(i); };  // at fault
  Kokkos::parallel_reduce("add", n, add, total);
  return total == 8;
}

/// It runs with TESSEL_CHECK_GPU_AWARE_MPI=0.
PLANTED(wrong_space, device_buffer_without_gpu_aware_mpi) {
  const Ints x = counted("x");
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), x);
  MPI_Bcast(faulty ? x.data() : host.data(), n, MPI_INT, 0, MPI_COMM_WORLD);  // at fault
  return total_of(x) == counted_total;
}

}  // namespace planted
