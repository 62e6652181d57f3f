// Moves a slab of rows by index, on a CPU.
#include <tessel/detail/permute/slabs.hpp>

namespace tessel::detail::permute {
namespace {

/// The indices of a batch are read first, so that the loads of its rows can all be under way together.
template <class Word>
void gather_share(const Slab slab, const Share& share) {
  constexpr i64 batch = 64;
  i64 sources[batch];
  for (i64 first = share.begin; first < share.begin + share.size; first += batch) {
    const i64 count = min(batch, share.begin + share.size - first);
    for (i64 i = 0; i < count; ++i) {
      sources[i] = slab.source(first + i);
    }
    const auto move = [&](i64 i, i64 j) {
      if (sources[i] >= 0) {
        slab.to.at<Word>(first + i, j) = slab.from.at<Word>(sources[i], j);
      }
    };
    if (slab.by_rows()) {
      for (i64 i = 0; i < count; ++i) {
        for (i64 j = 0; j < slab.cols; ++j) {
          move(i, j);
        }
      }
      continue;
    }
    for (i64 j = 0; j < slab.cols; ++j) {
      for (i64 i = 0; i < count; ++i) {
        move(i, j);
      }
    }
  }
}

}  // namespace

void cpu_gather(const CpuTeams& teams, const char* label, const Slab& slab) {
  if (slab.error_flag != nullptr && *slab.error_flag != 0) {
    return;
  }
  constexpr i64 least_words_per_team = 16384;  // fewer do not pay for waking a thread
  const int sharing = teams.teams_for(slab.rows * slab.cols, least_words_per_team);
  teams.run(label, sharing, 0, [&](int team, void* /*scratch*/) {
    slab.with_word([&](auto word) { gather_share<decltype(word)>(slab, Share(slab.rows, team, sharing)); });
  });
}

}  // namespace tessel::detail::permute
