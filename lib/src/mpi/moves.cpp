#include <cstring>
#include <numeric>
#include <tessel/detail/mpi/moves.hpp>
#include <tessel/detail/mpi/tuning.hpp>

namespace tessel::detail::mpi {
namespace {

/// A longer row that is contiguous on both sides is left to memcpy.
constexpr i64 most_looped_words = 8;

/// Rows whose offsets are found together, so that neither that loop nor the copy has a branch.
constexpr i64 batch_rows = 256;

/// A halo's indices are contiguous and have 64 bits.
template <int Dimensions = max_leading>
void find_offsets(const RowPlaces places, i64 first, i64 count, i64* offsets) {
  if (places.indices.data == nullptr || places.indices.bytes != sizeof(i64) || places.indices.stride != 1) {
    for (i64 k = 0; k < count; ++k) {
      offsets[k] = places[first + k];
    }
  } else if (places.dimensions == Dimensions) {
    const i64* indices = static_cast<const i64*>(places.indices.data) + first * Dimensions;
    for (i64 k = 0; k < count; ++k, indices += Dimensions) {
      offsets[k] = std::inner_product(indices, indices + Dimensions, places.strides, i64{0});
    }
  } else if constexpr (Dimensions > 1) {
    find_offsets<Dimensions - 1>(places, first, count, offsets);
  }
}

template <class Word>
void move_share(const Move move, const Share& share) {
  const permute::Slab& slab = move.slab;
  const bool is_block =
      slab.cols > most_looped_words && slab.from.col_stride == sizeof(Word) && slab.to.col_stride == sizeof(Word);
  i64 from[batch_rows];
  i64 to[batch_rows];
  for (i64 done = 0; done < share.size; done += batch_rows) {
    const i64 count = min(batch_rows, share.size - done);
    find_offsets(move.from, share.begin + done, count, from);
    find_offsets(move.to, share.begin + done, count, to);
    for (i64 k = 0; is_block && k < count; ++k) {
      std::memcpy(slab.to.data + to[k], slab.from.data + from[k], slab.row_bytes());
    }
    for (i64 j = 0; !is_block && j < slab.cols; ++j) {
      for (i64 k = 0; k < count; ++k) {
        std::memcpy(&Move::word<Word>(slab.to, to[k], j), &Move::word<Word>(slab.from, from[k], j), sizeof(Word));
      }
    }
  }
}

}  // namespace

void append_moves(Moves& moves, const RowArray& from, const RowPlaces& from_places, const RowArray& to,
                  const RowPlaces& to_places) {
  permute::Slabs slabs;
  if (from.row_bytes() > 0) {
    permute::append_slabs(slabs, from, to);
  }
  for (const permute::Slab& slab : slabs) {
    moves.push_back({slab, from_places, to_places});
  }
}

void cpu_move(const CpuTeams& teams, const char* label, const Moves& moves, i64 rows) {
  i64 row_bytes = 0;
  for (const Move& move : moves) {
    row_bytes += move.slab.row_bytes();
  }
  const int sharing = teams.teams_for(rows * row_bytes, tuning::least_copied_bytes_per_team);
  teams.run(label, sharing, 0, [&](int team, void* /*scratch*/) {
    for (const Move& move : moves) {
      move.slab.with_word([&](auto word) { move_share<decltype(word)>(move, Share(rows, team, sharing)); });
    }
  });
}

}  // namespace tessel::detail::mpi
