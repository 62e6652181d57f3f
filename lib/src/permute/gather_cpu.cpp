// Moves rows by index, on a CPU. The indices of a batch are read first. Several columns then take each row together, so
// that a row that lies far away misses the cache in all of them at once.
#include <algorithm>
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

/// Rows of `Count` words, which lie side by side in both arrays.
template <class Word, int Count = Columns::capacity>
void move_whole_rows(const Slab slab, const Batch batch) {
  if constexpr (Count > 2) {
    if (slab.cols < Count) {
      move_whole_rows<Word, Count - 1>(slab, batch);
      return;
    }
  }
  const i64 prefetching = batch.prefetches ? batch.count - rows_ahead : 0;
  for (i64 k = 0; k < batch.count; ++k) {
    if (k < prefetching) {
      __builtin_prefetch(&slab.from.at<Word>(max<i64>(batch.sources[k + rows_ahead], 0), 0));
    }
    if (const i64 source = batch.sources[k]; source >= 0) {
      __builtin_memcpy(&slab.to.at<Word>(batch.first + k, 0), &slab.from.at<Word>(source, 0), Count * sizeof(Word));
    }
  }
}

/// Rows [first, first + count), each to its own place.
void copy_rows(const Slab& slab, i64 first, i64 count) {
  const auto has_strides = [&](i64 row_stride, i64 col_stride) {
    return slab.from.row_stride == row_stride && slab.to.row_stride == row_stride &&
           (col_stride == 0 || (slab.from.col_stride == col_stride && slab.to.col_stride == col_stride));
  };
  if (has_strides(slab.row_bytes(), slab.word_bytes)) {
    __builtin_memmove(&slab.to.at<char>(first, 0), &slab.from.at<char>(first, 0), count * slab.row_bytes());
  } else if (has_strides(slab.word_bytes, 0)) {
    for (i64 j = 0; j < slab.cols; ++j) {
      __builtin_memmove(&slab.to.at<char>(first, j), &slab.from.at<char>(first, j), count * slab.word_bytes);
    }
  } else {
    i64 sources[tuning::cpu::batch_rows];
    std::iota(sources, sources + count, first);
    cpu_move_rows(&slab, 1, sources, count, first);
  }
}

/// Returns false, having set no sources, if the rows are only to be copied. Both legs of a permutation cut the same
/// batches, and take all rows of one in which many move.
bool read_sources(const RowSources from, i64 first, i64 count, i64* sources) {
  if (from.leg == RowSources::Leg::copy) {
    return false;
  }
  constexpr i64 samples = 8;
  int moving = 0;
  for (i64 k = 0; from.leg != RowSources::Leg::only && k < samples; ++k) {
    const i64 row = first + count * k / samples;
    moving += from.indices[row] != row ? 1 : 0;
  }
  const bool takes_all = from.leg == RowSources::Leg::only || 2 * moving >= samples;
  if (takes_all && from.leg == RowSources::Leg::back) {
    return false;
  }
  from.indices.read(first, count, sources);
  for (i64 k = 0; !takes_all && k < count; ++k) {
    sources[k] = from.source(first + k, sources[k]);
  }
  return true;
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
    if (slab->by_rows() && slab->from.col_stride == slab->word_bytes && slab->to.col_stride == slab->word_bytes) {
      slab->with_word([&](auto word) { move_whole_rows<decltype(word)>(*slab, batch); });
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
  const bool prefetches = sources.leg != RowSources::Leg::back && sources.rows * row_bytes > cached_bytes;
  const int sharing = teams.teams_for(sources.rows * columns, tuning::cpu::least_words_per_team);
  teams.run(label, sharing, 0, [&](int team, void* /*scratch*/) {
    const Share share(sources.rows, team, sharing);
    i64 batch[tuning::cpu::batch_rows];
    for (i64 first = share.begin; first < share.begin + share.size; first += tuning::cpu::batch_rows) {
      const i64 count = min(tuning::cpu::batch_rows, share.begin + share.size - first);
      if (read_sources(sources, first, count, batch)) {
        move_batch(slabs.data(), slabs.size(), {batch, count, first, prefetches});
      } else {
        std::for_each(slabs.begin(), slabs.end(), [&](const Slab& slab) { copy_rows(slab, first, count); });
      }
    }
  });
}

}  // namespace tessel::detail::permute
