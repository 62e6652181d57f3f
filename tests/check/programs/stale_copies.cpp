#include <Kokkos_DualView.hpp>
#include <cstdio>
#include <memory>

#include "planted.hpp"

namespace planted {

using Dual = Kokkos::DualView<int*>;

PLANTED(stale_copy, dual_view_lacks_sync_host) {
  Dual x("x", n);
  count_into(x.view_device());
  x.modify_device();
  faulty ? Kokkos::fence() : x.sync_host();
  return x.view_host()(5) == 6;  // at fault
}

PLANTED(stale_copy, dual_view_lacks_modify_device) {
  Dual x("x", n);
  count_into(x.view_device());
  if (!faulty) {
    x.modify_device();
  }
  x.sync_host();
  return x.view_host()(5) == 6;  // at fault
}

PLANTED(stale_copy, dual_view_lacks_sync_device) {
  Dual x("x", n);
  x.view_host()(3) = 8;
  x.modify_host();
  if (!faulty) {
    x.sync_device();
  }
  const auto device = x.view_device();
  int total = 0;
  const auto add = KOKKOS_LAMBDA(int i, int& sum) { sum += device(i); };  // at fault
  Kokkos::parallel_reduce("add", n, add, total);
  return total == 8;
}

PLANTED(stale_copy, dual_view_of_two_views_is_synced_only_once) {
  const Dual::t_dev device("device", n);
  const Dual::t_host host("host", n);
  Dual x(device, host);
  x.modify_host();
  x.sync_device();
  count_into(device);
  x.modify_device();
  faulty ? Kokkos::fence() : x.sync_host();
  return host(5) == 6;  // at fault
}

PLANTED(stale_copy, mirror_is_never_copied) {
  const Ints x("x", n);
  const auto host = Kokkos::create_mirror(x);
  host(3) = 8;
  if (!faulty) {
    Kokkos::deep_copy(x, host);
  }
  int total = 0;
  const auto add = KOKKOS_LAMBDA(int i, int& sum) { sum += x(i); };  // at fault
  Kokkos::parallel_reduce("add", n, add, total);
  return total == 8;
}

PLANTED(stale_copy, mirror_is_filled_again_and_not_copied) {
  const Ints x("x", n);
  const auto host = Kokkos::create_mirror_view(x);
  int total = 0;
  for (int step = 1; step <= 2; ++step) {
    host(3) = step;
    if (!faulty || step == 1) {
      Kokkos::deep_copy(x, host);
    }
    const auto add = KOKKOS_LAMBDA(int i, int& sum) { sum += x(i); };  // at fault
    Kokkos::parallel_reduce("add", n, add, total);
  }
  return total == 2;
}

/// The twin keeps the old values in a second array, which create_mirror gives in every build.
PLANTED(stale_copy, result_is_not_copied_back) {
  const Ints x("x", n);
  const auto before = Kokkos::create_mirror(x);
  const auto host = Kokkos::create_mirror_view(x);
  count_into(x);
  faulty ? Kokkos::fence() : Kokkos::deep_copy(host, x);
  return host(5) == 6 + before(5);  // at fault
}

/// The twin fills the mirror through the C library, whose stores the checker does not see.
PLANTED(stale_copy, mirror_is_read_before_it_is_loaded) {
  const Ints x = counted("x");
  const auto host = Kokkos::create_mirror_view(x);
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::tmpfile(), std::fclose);
  const int stored = 77;
  bool loaded = std::fwrite(&stored, sizeof stored, 1, file.get()) == 1 && std::fseek(file.get(), 0, SEEK_SET) == 0;
  loaded = loaded && (faulty || std::fread(host.data(), sizeof stored, 1, file.get()) == 1);
  return loaded && host(0) == stored;  // at fault
}

PLANTED(stale_copy, only_a_part_is_copied_back) {
  const Ints x = counted("x");
  const auto host = Kokkos::create_mirror_view(x);
  const std::pair<int, int> part(0, faulty ? n / 2 : n);
  Kokkos::deep_copy(Kokkos::subview(host, part), Kokkos::subview(x, part));
  const bool starts_right = host(0) == 1;
  return starts_right && host(n - 1) == n;  // at fault
}

}  // namespace planted
