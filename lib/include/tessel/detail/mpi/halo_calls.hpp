// The calls of tessel/mpi/halo.hpp.
#pragma once

#include <memory>
#include <string>
#include <tessel/detail/mpi/arguments.hpp>
#include <tessel/detail/mpi/device_on.hpp>
#include <tessel/detail/mpi/halo_jobs.hpp>
#include <tessel/detail/scatter/deposit_loop.hpp>
#include <vector>

namespace tessel::detail::mpi {

/// The integers of a View of rank 1 or 2, with the last index fastest. It lies on the host, or where the device can
/// read it.
template <class View>
std::vector<i64> integers_on_host(Device& device, const View& view) {
  constexpr bool is_on_host = ViewTraits<View>::template reachable<Kokkos::DefaultHostExecutionSpace>;
  const RowArray array = row_array(view);
  const i64 columns = array.rank == 2 ? array.extents[1] : 1;
  std::vector<i64> integers(view.size());
  const auto bytes = static_cast<i64>(integers.size() * sizeof(i64));
  device.hold(is_on_host ? 0 : bytes);
  i64* const copy = is_on_host ? integers.data() : reinterpret_cast<i64*>(device.held());
  device.fence();
  for (i64 column = 0; column < columns && bytes > 0; ++column) {
    const AnyIntegers from{array.data + column * array.strides[1], array.strides[0] / array.element_bytes,
                           sizeof(ElementOf<View>), std::is_signed_v<ElementOf<View>>};
    const MoveIntegers step{from, {}, 0, {copy + column, columns}, {}};
    for (i64 i = 0; is_on_host && i < array.extents[0]; ++i) {
      take_step(step, i);
    }
    device.run(step, is_on_host ? 0 : array.extents[0]);
  }
  device.download(integers.data(), copy, is_on_host ? 0 : bytes);
  return integers;
}

template <class Exec, class View>
inline constexpr bool is_readable = can_reach<Exec, View> || can_reach<Kokkos::DefaultHostExecutionSpace, View>;

template <class Space, class On>
decltype(auto) workspace_for_halo(On& on) {
  static_assert(std::is_same_v<SpaceOf<On>, typename Space::execution_space>,
                "tessel::mpi::Halo: it is for another execution space");
  return workspace_of(on);
}

template <class Space, class On, class Ghosts, class Owners, class Indices>
std::shared_ptr<const HaloPlan> plan_halo(On& on, tessel::mpi::Communicator& comm, const Ghosts& ghosts,
                                          const Owners& owners, const Indices& indices) {
  using Exec = SpaceOf<On>;
  constexpr int rank = ViewTraits<Ghosts>::rank;
  constexpr bool fit = (rank == 1 || rank == 2) && is_input<Indices, rank> && is_integer<ElementOf<Ghosts>> &&
                       is_integer<ElementOf<Indices>> && holds_integers<Owners>;
  static_assert(fit, "tessel::mpi::Halo takes Views of integers: owners of rank 1, and the others both of rank 1 or 2");
  static_assert(is_readable<Exec, Ghosts> && is_readable<Exec, Owners> && is_readable<Exec, Indices>,
                "tessel::mpi::Halo: neither the host nor the execution space can access a View");
  if constexpr (fit) {
    Collective call(comm, "mpi::Halo");
    auto&& workspace = workspace_for_halo<Space>(on);
    call.take_faults(workspace);
    DeviceOn<Exec> device(workspace);
    GhostLists lists;
    call.attempt([&] {
      if (ghosts.extent(0) != owners.extent(0) || indices.extent(0) != owners.extent(0)) {
        throw_invalid(call.function(), "ghosts, owners and indices have ", ghosts.extent(0), ", ", owners.extent(0),
                      " and ", indices.extent(0), " rows");
      }
      if (ghosts.extent(1) != indices.extent(1) || ghosts.extent(1) < 1 || ghosts.extent(1) > max_leading) {
        throw_invalid(call.function(), "ghosts and indices have ", ghosts.extent(1), " and ", indices.extent(1),
                      " columns, but both must have the same number, from 1 to ", max_leading);
      }
      lists = {static_cast<int>(ghosts.extent(1)), integers_on_host(device, ghosts), integers_on_host(device, owners),
               integers_on_host(device, indices)};
    });
    return make_halo_plan(call, CommunicatorAccess::watch(comm), lists, [&](const std::vector<i64>& kept) {
      const auto view = std::make_shared<Kokkos::View<i64*, typename Exec::memory_space>>(
          Kokkos::view_alloc(workspace.exec(), Kokkos::WithoutInitializing, std::string("tessel::halo")), kept.size());
      device.upload(view->data(), kept.data(), static_cast<i64>(kept.size() * sizeof(i64)));
      return std::shared_ptr<i64>(view, view->data());
    });
  } else {
    return nullptr;
  }
}

template <class Space, class On, class Rows>
void update_halo(On& on, const HaloPlan* plan, const Rows& rows) {
  using Exec = SpaceOf<On>;
  static_assert(is_rows<Rows>, "tessel::mpi::Halo::update takes a Bundle, or a View of rank 1 or more");
  static_assert(can_reach<Exec, Rows>, "tessel::mpi::Halo::update: the execution space cannot access the View");
  if constexpr (is_rows<Rows>) {
    const char* const function = "mpi::Halo::update";
    Collective call(network_of(plan, function), function);
    Payload payload;
    call.attempt([&] {
      const BundledViews& views = views_of(rows);
      payload = payload_of<Exec>(call, "the rows", views, views, dimensions_of(*plan));
    });
    auto&& workspace = workspace_for_halo<Space>(on);
    DeviceOn<Exec> device(workspace);
    update_ghosts(call, device, *plan, std::move(payload));
  }
}

template <class Space, class On, class Sums>
void add_halo(On& on, const HaloPlan* plan, const Sums& sums) {
  static_assert(std::is_same_v<SpaceOf<On>, typename Sums::execution_space>,
                "tessel::mpi::Halo::add: the sums are for another execution space");
  const char* const function = "mpi::Halo::add";
  Collective call(network_of(plan, function), function);
  auto&& workspace = workspace_for_halo<Space>(on);
  DeviceOn<SpaceOf<On>> device(workspace);
  add_ghosts(call, device, *plan, scatter::SumsAccess::table(sums));
}

}  // namespace tessel::detail::mpi
