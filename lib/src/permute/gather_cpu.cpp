// Moves rows by index, on a CPU. The indices of a batch are read first. Several columns then take each row together, so
// that a row that lies far away misses the cache in all of them at once.
#include <numeric>
#include <tessel/detail/permute/slabs.hpp>
#include <tessel/detail/permute/tuning.hpp>

namespace tessel::detail::permute {
namespace {

/// Row `first` + k takes row sources[k].
struct Batch {
  const i64* sources;
  i64 count;
  i64 first;
};

template <class Word>
void move_by_rows(const Slab slab, const Batch batch) {
  for (i64 k = 0; k < batch.count; ++k) {
    for (i64 j = 0, source = batch.sources[k]; source >= 0 && j < slab.cols; ++j) {
      slab.to.at<Word>(batch.first + k, j) = slab.from.at<Word>(source, j);
    }
  }
}

/// Columns with the same word and the same strides.
struct Columns {
  static constexpr int capacity = tuning::cpu::columns_together;
  Slab like{};
  const char* from[capacity] = {};
  char* to[capacity] = {};
  int count = 0;

  [[nodiscard]] bool takes(const Slab& slab) const {
    return count < capacity && slab.word_bytes == like.word_bytes && slab.from.row_stride == like.from.row_stride &&
           slab.to.row_stride == like.to.row_stride;
  }
};

template <class Word, int Count = Columns::capacity>
void move_together(const Columns& columns, const Batch batch) {
  if constexpr (Count > 1) {
    if (columns.count < Count) {
      move_together<Word, Count - 1>(columns, batch);
      return;
    }
  }
  const Columns own = columns;  // which no store can alias
  for (i64 k = 0; k < batch.count; ++k) {
    if (const i64 source = batch.sources[k]; source >= 0) {
      for (int j = 0; j < Count; ++j) {
        *reinterpret_cast<Word*>(own.to[j] + (batch.first + k) * own.like.to.row_stride) =
            *reinterpret_cast<const Word*>(own.from[j] + source * own.like.from.row_stride);
      }
    }
  }
}

void read_sources(const RowSources from, i64 first, i64 count, i64* sources) {
  if (from.leg == RowSources::Leg::copy) {
    std::iota(sources, sources + count, first);
    return;
  }
  from.indices.read(first, count, sources);
  for (i64 k = 0; from.leg != RowSources::Leg::only && k < count; ++k) {
    sources[k] = from.source(first + k, sources[k]);
  }
}

}  // namespace

void cpu_move_rows(const Slab* slabs, std::size_t slab_count, const i64* sources, i64 count, i64 first) {
  const Batch batch{sources, count, first};
  Columns columns;
  const auto move_columns = [&] {
    if (columns.count > 0) {
      columns.like.with_word([&](auto word) { move_together<decltype(word)>(columns, batch); });
    }
    columns.count = 0;
  };
  for (const Slab* slab = slabs; slab != slabs + slab_count; ++slab) {
    if (slab->by_rows() && slab->cols > Columns::capacity) {
      slab->with_word([&](auto word) { move_by_rows<decltype(word)>(*slab, batch); });
      continue;
    }
    for (i64 j = 0; j < slab->cols; ++j) {
      if (!columns.takes(*slab)) {
        move_columns();
        columns.like = *slab;
      }
      columns.from[columns.count] = slab->from.from_column(j).data;
      columns.to[columns.count++] = slab->to.from_column(j).data;
    }
  }
  move_columns();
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
      cpu_move_rows(slabs.data(), slabs.size(), batch, count, first);
    }
  });
}

}  // namespace tessel::detail::permute
