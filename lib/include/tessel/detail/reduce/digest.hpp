// The call of tessel/digest.hpp. Each 8 bytes of an element are hashed with their place, and the hashes are added
// modulo 2^64, so neither the order nor the layout can show.
#pragma once

#include <tessel/detail/core/bundled_views.hpp>
#include <tessel/detail/core/result.hpp>
#include <tessel/detail/core/views.hpp>
#include <tessel/detail/reduce/tuning.hpp>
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

/// `salt` tells the Views of a bundle apart. The result is also the salt with which a View starts at that place.
TESSEL_FUNCTION u64 salt_at(u64 salt, i64 place) { return salt + static_cast<u64>(place) * 0x9E3779B97F4A7C15U; }

TESSEL_FUNCTION u64 hash_word(u64 salt, i64 place, u64 word) { return mixed(word ^ salt_at(salt, place)); }

/// The hash of the i-th element in memory, where that is an aligned word.
template <class Word, class Places>
struct HashWord {
  const Word* words;
  Places places;
  u64 salt;

  TESSEL_FUNCTION u64 operator()(i64 i) const {
    const Elements::Element element = places[i];
    return hash_word(salt, element.number, words[element.offset]);
  }
};

/// The same for any other.
struct HashBytes {
  const u8* data;
  i64 element_bytes;
  Elements places;
  u64 salt;

  TESSEL_FUNCTION u64 operator()(i64 i) const {
    const Elements::Element element = places[i];
    const u8* const bytes = data + element.offset * element_bytes;
    const i64 words = (element_bytes + 7) / 8;
    const bool is_aligned = (reinterpret_cast<std::uintptr_t>(data) | element_bytes) % 8 == 0;
    u64 sum = 0;
    for (i64 w = 0; w < words; ++w) {
      u64 word = is_aligned ? reinterpret_cast<const u64*>(bytes)[w] : 0;
      for (i64 b = 8 * w; !is_aligned && b < min(8 * w + 8, element_bytes); ++b) {
        word |= u64{bytes[b]} << (b % 8 * 8);
      }
      sum += hash_word(salt, element.number * words + w, word);
    }
    return sum;
  }
};

template <class Hash>
struct DigestOnGpu {
  static constexpr int threads = 256;
  static constexpr int teams_per_sm = 6;
  using Scratch = NoScratch;

  Hash hash;
  i64 n;
  u64* digest;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& /*scratch*/) const {
    u64 sum = 0;
    for (i64 i = team.launch_rank(); i < n; i += team.launch_size()) {
      sum += hash(i);
    }
    sum = warp_total(team, sum, Plus());
    if (team.lane() == 0) {
      add_unread_relaxed(digest, sum);
    }
  }
};

template <class Exec, class Hash>
void add_hashes(Workspace<Exec>& workspace, i64 n, const Hash& hash, u64* digest) {
  const char* const label = "tessel::reduce::digest";
  if constexpr (is_gpu<Exec>) {
    using Kernel = DigestOnGpu<Hash>;
    launch_gpu(workspace.exec(), label, striding_teams<Kernel>(workspace.exec(), n, reads_in_flight),
               Kernel{hash, n, digest});
  } else {
    const CpuTeamsOn<Exec> teams(workspace);
    const int sharing = teams.teams_for(n, tuning::cpu::least_terms_per_team);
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

template <class Exec>
void add_to_digest(Workspace<Exec>& workspace, const RowArray& array, u64 salt, u64* digest) {
  const Elements elements(array);
  const auto add_words = [&](const auto* words) {
    with_simplest(elements, [&](const auto& places) {
      using Hash = HashWord<std::decay_t<decltype(*words)>, std::decay_t<decltype(places)>>;
      add_hashes(workspace, elements.count(), Hash{words, places, salt}, digest);
    });
  };
  const bool is_aligned = reinterpret_cast<std::uintptr_t>(array.data) % array.element_bytes == 0;
  if (is_aligned && array.element_bytes == 8) {
    add_words(reinterpret_cast<const u64*>(array.data));
  } else if (is_aligned && array.element_bytes == 4) {
    add_words(reinterpret_cast<const u32*>(array.data));
  } else {
    add_hashes(workspace, elements.count(),
               HashBytes{reinterpret_cast<const u8*>(array.data), array.element_bytes, elements, salt}, digest);
  }
}

inline i64 digested_words(const RowArray& array) { return Elements(array).count() * ceil_div(array.element_bytes, 8); }

/// If `first_words` is not null, it has for each View the place of its first word.
template <class Exec>
void queue_digest(Workspace<Exec>& workspace, const BundledViews& views, const i64* first_words, u64* digest) {
  for_each_index(workspace, "tessel::reduce::clear", 1, Zero<u64>{{digest}});
  for (std::size_t i = 0; i < views.size(); ++i) {
    add_to_digest(workspace, views[i].array, salt_at(mixed(i + 1), first_words != nullptr ? first_words[i] : 0),
                  digest);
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
    queue_digest(workspace, views, nullptr, static_cast<u64*>(count_target(workspace, result).data));
    return static_cast<u64>(finish_counting<On, Result>(workspace));
  } else {
    return 0;
  }
}

}  // namespace tessel::detail::reduce
