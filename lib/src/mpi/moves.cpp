#include <cstring>
#include <tessel/detail/mpi/moves.hpp>
#include <tessel/detail/mpi/tuning.hpp>

namespace tessel::detail::mpi {
namespace {

/// A longer row that is contiguous on both sides is left to memcpy.
constexpr i64 most_looped_words = 8;

template <class Word>
void move_share(const Move move, const Share& share) {
  const permute::Slab& slab = move.slab;
  const bool is_block =
      slab.cols > most_looped_words && slab.from.col_stride == sizeof(Word) && slab.to.col_stride == sizeof(Word);
  for (i64 k = share.begin; k < share.begin + share.size; ++k) {
    const i64 from = move.from[k];
    const i64 to = move.to[k];
    if (is_block) {
      std::memcpy(slab.to.data + to, slab.from.data + from, slab.row_bytes());
    }
    for (i64 j = 0; !is_block && j < slab.cols; ++j) {
      std::memcpy(&Move::word<Word>(slab.to, to, j), &Move::word<Word>(slab.from, from, j), sizeof(Word));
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
