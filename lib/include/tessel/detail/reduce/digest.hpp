// The call of tessel/digest.hpp. Each 8 bytes of an element are hashed with their place, and the hashes are added
// modulo 2^64, so neither the order nor the layout can show.
#pragma once

#include <tessel/detail/core/bundled_views.hpp>
#include <tessel/detail/core/result.hpp>
#include <tessel/detail/team/elements.hpp>
#include <tessel/detail/team/for_each.hpp>
#include <tessel/detail/team/plus.hpp>
#include <tessel/detail/team/scan.hpp>

namespace tessel::detail::reduce {

/// The finaliser of SplitMix64 (Steele, Lea and Flood, 2014), which is a bijection.
TESSEL_FUNCTION u64 mixed(u64 word) {
  word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9U;
  word = (word ^ word >> 27) * 0x94D049BB133111EBU;
  return word ^ word >> 31;
}

/// The hash of the i-th element in memory.
struct HashElement {
  const char* data;
  i64 element_bytes;
  Elements elements;
  /// Tells the Views of a bundle apart.
  u64 salt;
  /// Whether an element is a word that may be loaded whole.
  bool is_word;

  TESSEL_FUNCTION u64 operator()(i64 i) const {
    const Elements::Element element = elements[i];
    const char* const bytes = data + element.offset * element_bytes;
    if (is_word) {
      return hash(element.number, element_bytes == 8 ? load<u64>(bytes) : load<u32>(bytes));
    }
    const i64 words = ceil_div(element_bytes, 8);
    u64 sum = 0;
    for (i64 w = 0; w < words; ++w) {
      u64 word = 0;
      for (i64 b = 8 * w; b < min(8 * w + 8, element_bytes); ++b) {
        word |= u64{static_cast<u8>(bytes[b])} << (b % 8 * 8);
      }
      sum += hash(element.number * words + w, word);
    }
    return sum;
  }

 private:
  template <class Word>
  TESSEL_FUNCTION static u64 load(const char* bytes) {
    return *reinterpret_cast<const Word*>(bytes);
  }

  TESSEL_FUNCTION u64 hash(i64 place, u64 word) const {
    return mixed(word ^ mixed(salt + static_cast<u64>(place) * 0x9E3779B97F4A7C15U));
  }
};

struct DigestOnGpu {
  static constexpr int threads = 256;
  static constexpr int teams_per_sm = 6;
  using Scratch = NoScratch;

  HashElement hash;
  u64* digest;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& /*scratch*/) const {
    u64 sum = 0;
    for (i64 i = team.launch_rank(); i < hash.elements.count(); i += team.launch_size()) {
      sum += hash(i);
    }
    sum = warp_total(team, sum, Plus());
    if (team.lane() == 0) {
      add_unread_relaxed(digest, sum);
    }
  }
};

template <class Exec>
void add_to_digest(Workspace<Exec>& workspace, const RowArray& array, u64 view_number, u64* digest) {
  const bool is_word = (array.element_bytes == 4 || array.element_bytes == 8) &&
                       reinterpret_cast<std::uintptr_t>(array.data) % array.element_bytes == 0;
  const HashElement hash{array.data, array.element_bytes, Elements(array), mixed(view_number + 1), is_word};
  const i64 n = hash.elements.count();
  const char* const label = "tessel::reduce::digest";
  if constexpr (is_gpu<Exec>) {
    launch_gpu(workspace.exec(), label, striding_teams<DigestOnGpu>(workspace.exec(), n, 4), DigestOnGpu{hash, digest});
  } else {
    const CpuTeamsOn<Exec> teams(workspace);
    const int sharing = teams.teams_for(n, 4096);
    teams.run(label, sharing, 0, [&](int team, void* /*scratch*/) {
      const Share share(n, team, sharing);
      u64 sum = 0;
      for (i64 i = share.begin; i < share.begin + share.size; ++i) {
        sum += hash(i);
      }
      add_relaxed(digest, sum);
    });
  }
}

template <class On, class Rows, class Result>
u64 digest_rows(On& on, const Rows& rows, const Result& result) {
  using Digest = ElementOf<Result>;
  constexpr bool fits =
      is_returned<Result> || (is_output<Result, 0> && std::is_unsigned_v<Digest> && sizeof(Digest) == sizeof(u64));
  static_assert(fits, "tessel::digest: result must be a writable rank-0 View of std::uint64_t");
  static_assert(can_reach<SpaceOf<On>, Rows, Result>, "tessel::digest: the execution space cannot access the Views");
  if constexpr (fits) {
    const BundledViews& views = views_of(rows);
    require_reachable<SpaceOf<On>>("digest", views);
    require_count("digest", result, "rows", 0);
    require_apart("digest", views, "result", footprint(result));
    auto&& workspace = workspace_of(on);
    auto* const digest = static_cast<u64*>(count_target(workspace, result).data);
    for_each_index(workspace, "tessel::reduce::clear", 1, Zero<u64>{{digest}});
    for (std::size_t i = 0; i < views.size(); ++i) {
      add_to_digest(workspace, views[i].array, i, digest);
    }
    return static_cast<u64>(finish_counting<On, Result>(workspace));
  } else {
    return 0;
  }
}

}  // namespace tessel::detail::reduce
