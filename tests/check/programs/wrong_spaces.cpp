#include <algorithm>
#include <memory>
#include <numeric>
#include <vector>

#include "planted.hpp"

namespace planted {

PLANTED(wrong_space, host_reads_raw_pointer) {
  const Ints v = counted("v");
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), v);
  const int* const data = faulty ? v.data() : host.data();
  return data[63] == 64;  // at fault
}

PLANTED(wrong_space, host_fills_device_view) {
  const Ints x("x", n);
  const auto host = Kokkos::create_mirror(x);
  for (int i = 0; i < n; ++i) {
    (faulty ? x(i) : host(i)) = i + 1;  // at fault
  }
  if (!faulty) {
    Kokkos::deep_copy(x, host);
  }
  return total_of(x) == counted_total;
}

PLANTED(wrong_space, host_kernel_reads_device_view) {
  const Ints x = counted("x");
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), x);
  int total = 0;
  const auto add = [=](int i, int& sum) { sum += faulty ? x(i) : host(i); };  // at fault
  Kokkos::parallel_reduce(Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(0, n), add, total);
  return total == counted_total;
}

PLANTED(wrong_space, std_copy_from_device_view) {
  const Ints x = counted("x");
  std::vector<int> values(n);
  if (faulty) {
    std::copy(x.data(), x.data() + n, values.begin());  // at fault
  } else {
    Kokkos::deep_copy(HostInts(values.data(), n), x);
  }
  return std::accumulate(values.begin(), values.end(), 0) == counted_total;
}

PLANTED(wrong_space, host_reads_result_on_device) {
  const Ints x = counted("x");
  const Kokkos::View<int> total("total");
  Kokkos::parallel_reduce(
      n, KOKKOS_LAMBDA(int i, int& sum) { sum += x(i); }, total);
  int value = 0;
  Kokkos::deep_copy(value, total);
  return (faulty ? total() : value) == counted_total;  // at fault
}

PLANTED(wrong_space, kernel_reads_mirror) {
  const Ints x = counted("x");
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), x);
  const Ints y("y", n);
  const auto copy = KOKKOS_LAMBDA(int i) { y(i) = faulty ? host(i) : x(i); };  // at fault
  Kokkos::parallel_for("copy", n, copy);
  return total_of(y) == counted_total;
}

PLANTED(wrong_space, kernel_reads_vector) {
  std::vector<int> values(n, 2);
  const Ints x("x", n);
  Kokkos::deep_copy(x, HostInts(values.data(), n));
  const Ints wrapped(faulty ? values.data() : x.data(), n);
  const Ints y("y", n);
  const auto copy = KOKKOS_LAMBDA(int i) { y(i) = wrapped(i); };  // at fault
  Kokkos::parallel_for("copy", n, copy);
  return total_of(y) == 2 * n;
}

PLANTED(wrong_space, kernel_writes_host_variable) {
  int found = 0;
  const Kokkos::View<int> on_device("found");
  int* const target = faulty ? &found : on_device.data();
  const auto find = KOKKOS_LAMBDA(int i) { i == 7 ? void(*target = i) : void(); };  // at fault
  Kokkos::parallel_for("find", n, find);
  faulty ? Kokkos::fence() : Kokkos::deep_copy(found, on_device);
  return found == 7;
}

struct Scaler {
  Ints x;
  int factor;

  void scale_through_this() const {
    const Ints own = x;
    const auto scale = [own, this](int i) { own(i) *= factor; };  // at fault
    Kokkos::parallel_for("scale", n, scale);
  }
  void scale_a_copy() const {
    Kokkos::parallel_for("scale", n, [*this](int i) { x(i) *= factor; });
  }
};

PLANTED(wrong_space, member_through_this_on_heap) {
  const auto scaler = std::make_unique<Scaler>(Scaler{counted("x"), 3});
  faulty ? scaler->scale_through_this() : scaler->scale_a_copy();
  return total_of(scaler->x) == 3 * counted_total;
}

PLANTED(wrong_space, member_through_this_on_stack) {
  const Scaler scaler{counted("x"), 3};
  faulty ? scaler.scale_through_this() : scaler.scale_a_copy();
  return total_of(scaler.x) == 3 * counted_total;
}

/// Only the last of many costly launches is at fault, and that one is not watched for races.
PLANTED(wrong_space, late_launch_reads_host_view) {
  constexpr int size = 1 << 20;
  const Ints x("x", size);
  const HostInts on_host("step", 1);
  const Ints on_device("step", 1);
  for (int step = 0; step < 15; ++step) {
    const int* const shift = faulty && step == 14 ? on_host.data() : on_device.data();
    const auto add = KOKKOS_LAMBDA(int i) { x(i) += *shift + 1; };  // at fault
    Kokkos::parallel_for("add", size, add);
  }
  return total_of(x) == 15 * n;
}

}  // namespace planted
