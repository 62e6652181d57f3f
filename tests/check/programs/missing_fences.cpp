#include <vector>

#include "planted.hpp"

namespace planted {

/// The names that Kokkos 3 lacks.
using Shared = tessel::detail::check::SimulatedSpace<tessel::detail::check::Memory::shared>;
using Pinned = tessel::detail::check::SimulatedSpace<tessel::detail::check::Memory::pinned>;
#if KOKKOS_VERSION >= 40000
static_assert(std::is_same_v<Shared, Kokkos::SharedSpace> && std::is_same_v<Pinned, Kokkos::SharedHostPinnedSpace>);
#endif

inline void fence_unless(bool faulty, const Device& exec = {}) {
  if (!faulty) {
    exec.fence();
  }
}

PLANTED(missing_fence, host_reads_queued_copy) {
  const Ints x = counted("x");
  const auto host = Kokkos::create_mirror_view(x);
  Kokkos::deep_copy(Device(), host, x);
  fence_unless(faulty);
  return host(5) == 6;  // at fault
}

PLANTED(missing_fence, host_reads_queued_copy_in_vector) {
  const Ints x = counted("x");
  std::vector<int> values(n);
  Kokkos::deep_copy(Device(), HostInts(values.data(), n), x);
  fence_unless(faulty);
  return values[5] == 6;  // at fault
}

PLANTED(missing_fence, host_reads_queued_copy_in_scalar) {
  const Ints x = counted("x");
  int last = 0;
  Kokkos::deep_copy(Device(), last, Kokkos::subview(x, n - 1));
  fence_unless(faulty);
  return last == n;  // at fault
}

PLANTED(missing_fence, host_reuses_source_of_queued_copy) {
  const Ints x("x", n);
  const Kokkos::View<int*, Pinned> staging("staging", n);
  staging(0) = 4;
  Kokkos::deep_copy(Device(), x, staging);
  fence_unless(faulty);
  staging(0) = 5;  // at fault
  return total_of(x) == 4;
}

PLANTED(missing_fence, host_reads_queued_reduction) {
  const Ints x = counted("x");
  const Kokkos::View<int, Kokkos::HostSpace> total("total");
  Kokkos::parallel_reduce(
      "sum", n, KOKKOS_LAMBDA(int i, int& sum) { sum += x(i); }, total);
  fence_unless(faulty);
  return total() == counted_total;  // at fault
}

PLANTED(missing_fence, host_reads_shared_view) {
  const Kokkos::View<int*, Shared> x("x", n);
  count_into(x);
  fence_unless(faulty);
  return x(9) == 10;  // at fault
}

PLANTED(missing_fence, host_reads_pinned_view) {
  const Kokkos::View<int*, Pinned> x("x", n);
  count_into(x);
  fence_unless(faulty);
  return x(9) == 10;  // at fault
}

PLANTED(missing_fence, host_changes_input_of_queued_kernel) {
  const Kokkos::View<int*, Shared> factors("factors", 2);
  const Ints x("x", n);
  factors(0) = 3;
  Kokkos::parallel_for(
      "fill", n, KOKKOS_LAMBDA(int i) { x(i) = factors(0); });
  const int old = factors(0);     // both may read
  factors(faulty ? 0 : 1) = old;  // at fault
  return total_of(x) == 3 * n;
}

PLANTED(missing_fence, wrong_instance_is_fenced) {
  const auto instances = Kokkos::Experimental::partition_space(Device(), 1, 1);
  const Kokkos::View<int*, Shared> x("x", n);
  count_into(x, instances[0]);
  instances[faulty ? 1 : 0].fence();
  return x(9) == 10;  // at fault
}

PLANTED(missing_fence, instance_reads_what_another_writes) {
  const auto instances = Kokkos::Experimental::partition_space(Device(), 1, 1);
  const Ints x("x", n);
  const Ints y("y", n);
  count_into(x, instances[0]);
  fence_unless(faulty, instances[0]);
  const auto copy = KOKKOS_LAMBDA(int i) { y(i) = x(i); };  // at fault
  Kokkos::parallel_for("copy", Loop(instances[1], 0, n), copy);
  Kokkos::fence();
  return total_of(y) == counted_total;
}

/// The twin's instances write alternate elements, and both add to one counter.
PLANTED(missing_fence, instances_write_one_element) {
  const auto instances = Kokkos::Experimental::partition_space(Device(), 1, 1);
  const Ints x("x", n);
  const Kokkos::View<double> launched("launched");
  for (int part = 0; part < 2; ++part) {
    Kokkos::parallel_for(
        "part", Loop(instances[part], 0, n / 2), KOKKOS_LAMBDA(int i) {
          x(2 * i + (faulty && i == 3 ? 0 : part)) = 1;  // at fault
          Kokkos::atomic_add(&launched(), 1.0);
        });
  }
  Kokkos::fence();
  return total_of(x) == (faulty ? n - 1 : n);
}

PLANTED(missing_fence, copy_on_another_instance) {
  const auto instances = Kokkos::Experimental::partition_space(Device(), 1, 1);
  const Ints x("x", n);
  const auto host = Kokkos::create_mirror_view(x);
  count_into(x, instances[0]);
  Kokkos::deep_copy(instances[faulty ? 1 : 0], host, x);  // at fault
  Kokkos::fence();
  return host(5) == 6;
}

PLANTED(missing_fence, default_instance_follows_another) {
  const Device other = Kokkos::Experimental::partition_space(Device(), 1, 1)[0];
  const Ints x("x", n);
  count_into(x, other);
  fence_unless(faulty, other);
  const auto twice = KOKKOS_LAMBDA(int i) { x(i) *= 2; };  // at fault
  Kokkos::parallel_for("twice", n, twice);
  Kokkos::fence();
  return total_of(x) == 2 * counted_total;
}

}  // namespace planted
