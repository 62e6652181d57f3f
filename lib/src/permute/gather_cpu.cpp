// Moves rows by index, on a CPU. The indices of a batch are read first. Several columns then take each row together, so
// that a row that lies far away misses the cache in all of them at once.
#include <numeric>
#include <tessel/detail/permute/slabs.hpp>
#include <tessel/detail/permute/tuning.hpp>

namespace tessel::detail::permute {
namespace {

/// How far ahead a gather prefetches its rows, if it has more bytes than an L2 cache.
constexpr i64 rows_ahead = 32;
constexpr i64 cached_bytes = 1 << 20;

/// Row `first` + k takes row sources[k].
struct Batch {
  const i64* sources;
  i64 count;
  i64 first;
  /// Whether the sources may miss the cache in no order that the processor could foresee.
  bool prefetches;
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
  const i64 prefetching = batch.prefetches ? batch.count - rows_ahead : 0;
  for (i64 k = 0; k < batch.count; ++k) {
    for (int j = 0; k < prefetching && j < Count; ++j) {
      __builtin_prefetch(own.from[j] + max<i64>(batch.sources[k + rows_ahead], 0) * own.like.from.row_stride);
    }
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

void move_batch(const Slab* slabs, std::size_t slab_count, const Batch batch) {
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

}  // namespace

void cpu_move_rows(const Slab* slabs, std::size_t slab_count, const i64* sources, i64 count, i64 first) {
  move_batch(slabs, slab_count, {sources, count, first, false});
}

void cpu_gather(const CpuTeams& teams, const char* label, const Slabs& slabs, const RowSources& sources) {
  i64 columns = 0;
  i64 row_bytes = 0;
  for (const Slab& slab : slabs) {
    columns += slab.cols;
    row_bytes += slab.row_bytes();
  }
  if (!sources.test.passed() || columns == 0) {
    return;
  }
  const bool is_in_order = sources.leg == RowSources::Leg::back || sources.leg == RowSources::Leg::copy;
  const bool prefetches = !is_in_order && sources.rows * row_bytes > cached_bytes;
  const int sharing = teams.teams_for(sources.rows * columns, tuning::cpu::least_words_per_team);
  teams.run(label, sharing, 0, [&](int team, void* /*scratch*/) {
    const Share share(sources.rows, team, sharing);
    i64 batch[tuning::cpu::batch_rows];
    for (i64 first = share.begin; first < share.begin + share.size; first += tuning::cpu::batch_rows) {
      const i64 count = min(tuning::cpu::batch_rows, share.begin + share.size - first);
      read_sources(sources, first, count, batch);
      move_batch(slabs.data(), slabs.size(), {batch, count, first, prefetches});
    }
  });
}

}  // namespace tessel::detail::permute
