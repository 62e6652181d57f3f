// The calls of tessel/shuffle.hpp, whose ShuffleOptions is the `Options` here.
#pragma once

#include <tessel/detail/core/bundled_views.hpp>
#include <tessel/detail/core/call.hpp>
#include <tessel/detail/permute/gather.hpp>
#include <tessel/detail/random/fill_steps.hpp>
#include <tessel/detail/random/tuning.hpp>

namespace tessel::detail::random {

/// A thread whose index has landed below n starts on its next, and does not wait for the longest walk of its warp.
struct WalkCycles {
  static constexpr int threads = tuning::DrawLoop::threads;
  static constexpr int teams_per_sm = tuning::DrawLoop::teams_per_sm;
  using Scratch = NoScratch;

  FillPermutation fill;
  i64 n;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& /*scratch*/) const {
    i64 i = team.launch_rank();
    for (auto word = static_cast<u64>(i); team.ballot(i < n) != 0;) {
      word = fill.permutation.enciphered(word);
      if (word < static_cast<u64>(n) && i < n) {
        fill.indices.set(i, static_cast<i64>(word));
        word = static_cast<u64>(i += team.launch_size());
      }
    }
  }
};

template <class Exec, class Options>
void write_permutation(Workspace<Exec>& workspace, const AnyIntegers& indices, i64 n, const Options& options) {
  if (n > 0) {
    const PhiloxBlock key = philox_block(options.seed ^ key_purpose::shuffle, static_cast<u64>(n), options.step, 0);
    const char* const label = "tessel::random::permutation";
    const FillPermutation fill{indices, KeyedPermutation(n, key)};
    if constexpr (is_gpu<Exec>) {
      launch_gpu(workspace.exec(), label, striding_teams<WalkCycles>(workspace.exec(), n), WalkCycles{fill, n});
    } else {
      cpu_permutation(CpuTeamsOn<Exec>(workspace), label, fill, n);
    }
  }
}

template <class On, class Permutation, class Options>
void fill_permutation(On& on, const Permutation& permutation, const Options& options) {
  using Index = ElementOf<Permutation>;
  constexpr bool fits = is_output<Permutation, 1> && is_integer<Index>;
  static_assert(fits, "tessel::random_permutation takes a writable rank-1 View of integers");
  static_assert(can_reach<SpaceOf<On>, Permutation>,
                "tessel::random_permutation: the execution space cannot access the View");
  if constexpr (fits) {
    const i64 n = length(permutation);
    require_indexable<Index>("random_permutation", "permutation", "permutation", n);
    auto&& workspace = workspace_of(on);
    write_permutation(workspace, any_integers(permutation), n, options);
  }
}

template <class On, class Rows, class Options>
void shuffle_rows(On& on, const Rows& rows, const Options& options) {
  using Exec = SpaceOf<On>;
  static_assert(can_reach<Exec, Rows>, "tessel::shuffle: the execution space cannot access the View");
  const BundledViews& views = views_of(rows);
  require_reachable<Exec>("shuffle", views);
  require_writable("shuffle", views);
  const i64 n = require_equal_rows("shuffle", views);
  if (n < 2) {
    return;
  }
  auto&& workspace = workspace_of(on);
  const int index_bytes = n <= INT32_MAX ? 4 : 8;
  const typename Workspace<Exec>::Hold held(workspace, static_cast<std::size_t>(n) * index_bytes);
  const permute::Slabs slabs = permute::slabs_of(views, views);
  workspace.acquire(permute::permute_bytes(slabs, n));
  const AnyIntegers indices{held.data(), 1, index_bytes};
  write_permutation(workspace, indices, n, options);
  permute::permute_slabs(workspace, slabs, {n, indices}, /*all_move=*/true);
}

}  // namespace tessel::detail::random
