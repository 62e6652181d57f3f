// Teams take tiles from a counter that nothing set to zero. It works for as long as fresh memory happens to hold zero.
#pragma once

#include <Kokkos_Core.hpp>

namespace tessel::examples {

template <class Exec>
Kokkos::View<int*, typename Exec::memory_space> paint_tiles(const Exec& exec, bool fixed) {
  using Memory = typename Exec::memory_space;
  using Member = typename Kokkos::TeamPolicy<Exec>::member_type;
  const unsigned tiles = 20;
  const unsigned tile_size = 100;
  Kokkos::View<int*, Memory> image("image", tiles * tile_size);
  const Kokkos::View<unsigned, Memory> next_tile(Kokkos::view_alloc(Kokkos::WithoutInitializing, "next_tile"));
  if (fixed) {
    Kokkos::deep_copy(exec, next_tile, 0U);
  }
  Kokkos::parallel_for(
      "paint", Kokkos::TeamPolicy<Exec>(exec, 4, Kokkos::AUTO), KOKKOS_LAMBDA(const Member& team) {
        const auto claim = [&](unsigned& tile) { tile = Kokkos::atomic_fetch_add(&next_tile(), 1U); };
        unsigned tile = 0;
        Kokkos::single(Kokkos::PerTeam(team), claim, tile);
        while (tile < tiles) {
          Kokkos::parallel_for(Kokkos::TeamThreadRange(team, tile_size),
                               [&](int i) { image(tile * tile_size + i) = i; });
          Kokkos::single(Kokkos::PerTeam(team), claim, tile);
        }
      });
  return image;
}

}  // namespace tessel::examples
