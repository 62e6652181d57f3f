// Moves rows by index, from one set of arrays to another or within one.
#pragma once

#include <cstddef>
#include <tessel/detail/core/bundled_views.hpp>
#include <tessel/detail/permute/move_tile.hpp>
#include <tessel/detail/team/validate.hpp>

namespace tessel::detail::permute {

inline Slabs slabs_of(const BundledViews& sources, const BundledViews& targets, const SlabLimits& limits = {}) {
  Slabs slabs;
  slabs.reserve(sources.size());
  for (std::size_t i = 0; i < sources.size(); ++i) {
    append_slabs(slabs, sources[i].array, targets[i].array, limits);
  }
  return slabs;
}

/// A team takes one part of a tile's columns.
struct GpuGather {
  static constexpr int threads = 256;
  static constexpr int teams_per_sm = 4;
  static constexpr int tile_rows = threads * tuning::words_in_flight;
  struct Scratch {
    u32 finding;
  };

  SlabList list;
  RowSources sources;
  int tiles;
  int parts;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const i64 first = i64{team.index() % tiles} * tile_rows;
    const auto source = [&](int k) { return sources.source(first + k); };
    const auto count = static_cast<int>(min<i64>(tile_rows, sources.rows - first));
    const TileMover<Team, decltype(source)> mover(team, source, count, first);  // it loads indices during the test
    if (sources.test.passes_together(team, scratch.finding)) {
      mover.move(list, team.index() / tiles, parts);
    }
  }
};

/// Few tiles share out their columns until they fill the device once, and others until its last wave matters little.
inline i64 parts_of_tile(i64 tiles, i64 columns, i64 resident) {
  const i64 most_in_one_wave = columns <= tuning::few_columns ? resident : resident / 2;
  return min(columns, tiles <= most_in_one_wave ? resident / tiles : ceil_div(tuning::waves * resident, tiles));
}

/// Returns the test of the indices for a later gather of the same call.
template <class Exec>
IntegerTest gather_slabs(Workspace<Exec>& workspace, const char* label, const Slabs& slabs, RowSources sources) {
  if constexpr (is_gpu<Exec>) {
    const Exec& exec = workspace.exec();
    const i64 tiles = ceil_div(sources.rows, GpuGather::tile_rows);
    for (std::size_t first = 0; first < slabs.size() && tiles > 0; first += SlabList::capacity) {
      const SlabList list(slabs, first);
      const i64 parts = parts_of_tile(tiles, list.columns, resident_teams<GpuGather>(exec));
      sources.test = launch_with_test(workspace, sources.test, [&](const IntegerTest& test) {
        sources.test = test;
        launch_gpu(exec, label, tiles * parts,
                   GpuGather{list, sources, static_cast<int>(tiles), static_cast<int>(parts)});
      });
    }
  } else {
    cpu_gather(CpuTeamsOn<Exec>(workspace), label, slabs, sources);
  }
  return sources.test;
}

inline i64 buffer_bytes(const Slab& slab, i64 rows) {
  constexpr i64 alignment = sizeof(Word128);
  return ceil_div(rows * slab.row_bytes(), alignment) * alignment;
}

/// The workspace for permute_slabs: the widest slab, or as many more as fit `spare_bytes`.
inline std::size_t permute_bytes(const Slabs& slabs, i64 rows, i64 spare_bytes = tuning::spare_bytes) {
  i64 widest = 0;
  i64 all = 0;
  for (const Slab& slab : slabs) {
    widest = max(widest, buffer_bytes(slab, rows));
    all += buffer_bytes(slab, rows);
  }
  return static_cast<std::size_t>(max(widest, min(all, spare_bytes)));
}

/// Gathers as many slabs at a time as fit the workspace, which has at least permute_bytes, and copies them back.
/// If `all_move`, it does not look for rows that stay in place.
template <class Exec>
void permute_slabs(Workspace<Exec>& workspace, const Slabs& slabs, RowSources sources, bool all_move = false) {
  char* const buffer = static_cast<char*>(workspace.acquire(0));
  const auto room = static_cast<i64>(workspace.available());
  Slabs out;
  Slabs back;
  for (std::size_t next = 0; next < slabs.size(); out.clear(), back.clear()) {
    i64 used = 0;
    do {
      const Slab& slab = slabs[next++];
      const WordGrid packed = slab.packed_at(buffer + used, sources.rows);
      out.push_back({slab.from, packed, slab.cols, slab.word_bytes});
      back.push_back({packed, slab.to, slab.cols, slab.word_bytes});
      used += buffer_bytes(slab, sources.rows);
    } while (next < slabs.size() && used + buffer_bytes(slabs[next], sources.rows) <= room);
    sources.leg = all_move ? RowSources::Leg::only : RowSources::Leg::out;
    sources.test = gather_slabs(workspace, "tessel::permute::gather", out, sources);
    sources.leg = all_move ? RowSources::Leg::copy : RowSources::Leg::back;
    gather_slabs(workspace, "tessel::permute::return", back, sources);
  }
}

}  // namespace tessel::detail::permute
