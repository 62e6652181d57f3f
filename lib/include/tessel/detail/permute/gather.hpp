// Moves rows by index, from one array to another or within one.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <tessel/detail/core/views.hpp>
#include <tessel/detail/permute/slabs.hpp>
#include <tessel/detail/team/for_each.hpp>
#include <utility>

namespace tessel::detail::permute {

/// Word t of a slab, in the order of the target's memory.
template <class Word>
struct GatherWord {
  const Slab& slab;

  struct Moved {
    Word word;
    Word* target;
  };

  TESSEL_FUNCTION Moved read(i64 t) const {
    i64 i = t;
    i64 j = 0;
    if (slab.by_rows()) {
      i = t / slab.cols;
      j = t - i * slab.cols;
    } else if (slab.cols > 1) {
      j = t / slab.rows;
      i = t - j * slab.rows;
    }
    const i64 source = slab.source(i);
    return source < 0 ? Moved{} : Moved{slab.from.at<Word>(source, j), &slab.to.at<Word>(i, j)};
  }

  TESSEL_FUNCTION static void write(i64 /*t*/, const Moved& moved) {
    if (moved.target != nullptr) {
      *moved.target = moved.word;
    }
  }
};

struct GpuGather {
  static constexpr int threads = 256;
  static constexpr int teams_per_sm = 4;
  using Scratch = NoScratch;

  Slab slab;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& /*scratch*/) const {
    if (slab.error_flag == nullptr || *slab.error_flag == 0) {
      slab.with_word(
          [&](auto word) { for_each_in_launch(team, slab.rows * slab.cols, GatherWord<decltype(word)>{slab}); });
    }
  }
};

template <class Exec>
void gather_slab(Workspace<Exec>& workspace, const char* label, const Slab& slab) {
  if constexpr (is_gpu<Exec>) {
    const Exec& exec = workspace.exec();
    launch_gpu(exec, label, striding_teams<GpuGather>(exec, slab.rows * slab.cols, reads_in_flight), GpuGather{slab});
  } else {
    cpu_gather(CpuTeamsOn<Exec>(workspace), label, slab);
  }
}

template <class Exec>
void gather_rows(Workspace<Exec>& workspace, const RowArray& from, const RowArray& to, i64 rows,
                 const AnyIntegers& indices, const int* error_flag) {
  Slabs(from, to, INT64_MAX).for_each(rows, indices, error_flag, [&](const Slab& slab) {
    gather_slab(workspace, "tessel::permute::gather", slab);
  });
}

/// The workspace that permute_rows takes.
inline std::size_t permute_bytes(const RowArray& array, i64 rows, i64 max_row_bytes) {
  return static_cast<std::size_t>(rows * Slabs(array, array, max_row_bytes).widest_row_bytes());
}

/// Gathers each slab into the workspace, and copies it back.
template <class Exec>
void permute_rows(Workspace<Exec>& workspace, const RowArray& array, i64 rows, const AnyIntegers& indices,
                  const int* error_flag, i64 max_row_bytes) {
  char* const buffer = static_cast<char*>(workspace.acquire(permute_bytes(array, rows, max_row_bytes)));
  Slabs(array, array, max_row_bytes).for_each(rows, indices, error_flag, [&](Slab slab) {
    const WordGrid original = slab.to;
    slab.to = slab.by_rows() ? WordGrid{buffer, slab.cols * slab.word_bytes, slab.word_bytes}
                             : WordGrid{buffer, slab.word_bytes, rows * slab.word_bytes};
    slab.leg = Slab::Leg::out;
    gather_slab(workspace, "tessel::permute::gather", slab);
    slab.from = std::exchange(slab.to, original);
    slab.leg = Slab::Leg::back;
    gather_slab(workspace, "tessel::permute::return", slab);
  });
}

}  // namespace tessel::detail::permute
