// The call of tessel/digest.hpp. Each 8 bytes of an element are hashed with their place, and the hashes are added
// modulo 2^64, so neither the order nor the layout can show.
#pragma once

#include <tessel/detail/core/bundled_views.hpp>
#include <tessel/detail/core/result.hpp>
#include <tessel/detail/core/views.hpp>
#include <tessel/detail/reduce/hash.hpp>
#include <tessel/detail/reduce/tuning.hpp>
#include <tessel/detail/team/elements.hpp>
#include <tessel/detail/team/for_each.hpp>
#include <tessel/detail/team/plus.hpp>
#include <tessel/detail/team/scan.hpp>

namespace tessel::detail::reduce {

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

  struct AddHash {
    const Hash& hash;
    u64& sum;

    TESSEL_FUNCTION u64 read(i64 i) const { return hash(i); }
    TESSEL_FUNCTION void write(i64 /*i*/, u64 own) const { sum += own; }
  };

  Hash hash;
  i64 n;
  u64* digest;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& /*scratch*/) const {
    u64 sum = 0;
    for_each_in_launch(team, n, AddHash{hash, sum});
    sum = warp_total(team, sum, Plus());
    if (team.lane() == 0) {
      add_unread_relaxed(digest, sum);
    }
  }
};

template <class Hash>
u64 sum_of_hashes(const Hash& hash, const Share& share) {
  u64 sum = 0;
  for (i64 i = share.begin; i < share.begin + share.size; ++i) {
    sum += hash(i);
  }
  return sum;
}

template <class Word>
u64 sum_of_hashes(const HashWord<Word, ContiguousElements>& hash, const Share& share) {
  return cpu_hash_words(hash.salt, hash.words, share.begin, share.begin + share.size);
}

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
      add_relaxed(digest, sum_of_hashes(hash, share));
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
