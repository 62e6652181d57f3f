// Moves rows by index, on a CPU. The indices of a batch are read first, so that the loads of its rows can all be under
// way together, and then each slab takes the batch.
#include <tessel/detail/permute/slabs.hpp>
#include <tessel/detail/permute/tuning.hpp>

namespace tessel::detail::permute {
namespace {

template <class Word>
void move_slab(const Slab slab, const i64* sources, i64 count, i64 first) {
  if (slab.by_rows()) {
    for (i64 k = 0; k < count; ++k) {
      for (i64 j = 0, source = sources[k]; source >= 0 && j < slab.cols; ++j) {
        slab.to.at<Word>(first + k, j) = slab.from.at<Word>(source, j);
      }
    }
    return;
  }
  for (i64 j = 0; j < slab.cols; ++j) {
    for (i64 k = 0; k < count; ++k) {
      if (sources[k] >= 0) {
        slab.to.at<Word>(first + k, j) = slab.from.at<Word>(sources[k], j);
      }
    }
  }
}

void read_sources(const RowSources from, i64 first, i64 count, i64* sources) {
  if (from.leg == RowSources::Leg::only && from.indices.bytes == 4 && from.indices.stride == 1) {
    std::copy_n(static_cast<const u32*>(from.indices.data) + first, count, sources);  // none is negative
    return;
  }
  for (i64 k = 0; k < count; ++k) {
    sources[k] = from.source(first + k);
  }
}

}  // namespace

void cpu_move_rows(const Slab& slab, const i64* sources, i64 count, i64 first) {
  slab.with_word([&](auto word) { move_slab<decltype(word)>(slab, sources, count, first); });
}

void cpu_gather(const CpuTeams& teams, const char* label, const Slabs& slabs, const RowSources& sources) {
  i64 columns = 0;
  for (const Slab& slab : slabs) {
    columns += slab.cols;
  }
  if (!sources.are_valid() || columns == 0) {
    return;
  }
  const int sharing = teams.teams_for(sources.rows * columns, tuning::cpu::least_words_per_team);
  teams.run(label, sharing, 0, [&](int team, void* /*scratch*/) {
    const Share share(sources.rows, team, sharing);
    i64 batch[tuning::cpu::batch_rows];
    for (i64 first = share.begin; first < share.begin + share.size; first += tuning::cpu::batch_rows) {
      const i64 count = min(tuning::cpu::batch_rows, share.begin + share.size - first);
      read_sources(sources, first, count, batch);
      for (const Slab& slab : slabs) {
        cpu_move_rows(slab, batch, count, first);
      }
    }
  });
}

}  // namespace tessel::detail::permute
