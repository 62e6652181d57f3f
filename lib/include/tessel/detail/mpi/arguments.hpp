// Checks the Views of a call that moves rows between ranks, and reduces them to a Payload.
#pragma once

#include <algorithm>
#include <tessel/detail/core/bundled_views.hpp>
#include <tessel/detail/core/call.hpp>
#include <tessel/detail/mpi/jobs.hpp>

namespace tessel::detail::mpi {

template <class Rows>
inline constexpr bool is_rows = is_bundle<Rows> || ViewTraits<Rows>::rank >= 1;

/// Throws if a View of one list is seen to overlap a different View of the other.
inline void require_none_shared(const char* function, const BundledViews& some, const BundledViews& others) {
  for (const BundledView& one : some) {
    for (const BundledView& other : others) {
      if (&one != &other && one.memory.overlaps(other.memory)) {
        throw_invalid(function, "the Views \"", one.label, "\" and \"", other.label, "\" overlap");
      }
    }
  }
}

/// Of the type and shape of the rows, which have this many leading indices.
inline Digest digest_of_rows(const BundledViews& views, int leading = 1) {
  Digest digest;
  for (const BundledView& view : views) {
    const RowArray& array = view.array;
    digest.add(array.element_bytes, view.number, array.rank);
    digest.add_bytes(array.extents + leading, max(0, array.rank - leading) * sizeof(i64));
  }
  return digest;
}

/// Throws unless each source has a target that Exec can write, with rows like its own. All ranks must have such rows.
template <class Exec>
Payload payload_of(Collective& call, const char* what, const BundledViews& sources, const BundledViews& targets,
                   int leading = 1) {
  const char* const function = call.function();
  require_reachable<Exec>(function, sources);
  require_reachable<Exec>(function, targets);
  if (sources.size() != targets.size()) {
    throw_invalid(function, "there are ", sources.size(), " Views to read but ", targets.size(), " to write");
  }
  require_none_shared(function, targets, targets);
  Payload payload;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const RowArray& from = sources[i].array;
    const RowArray& to = targets[i].array;
    if (!targets[i].writable) {
      throw_invalid(function, "the View \"", targets[i].label, "\" is const");
    }
    if (*sources[i].element != *targets[i].element || from.rank != to.rank ||
        !std::equal(from.extents + 1, from.extents + from.rank, to.extents + 1)) {
      throw_invalid(function, "the rows of \"", sources[i].label, "\" and of \"", targets[i].label,
                    "\" differ in type or shape");
    }
    payload.sources.push_back({from, sources[i].label, sources[i].memory});
    payload.targets.push_back({to, targets[i].label, targets[i].memory});
  }
  call.require_same(what, digest_of_rows(sources, leading));
  return payload;
}

template <class On, class Integers, class Source, class Destination>
constexpr bool routed_rows_fit() {
  constexpr bool integers_fit = holds_integers<Integers>;
  constexpr bool rows_fit = is_rows<Source> && is_rows<Destination>;
  static_assert(integers_fit, "tessel::mpi: ranks and indices must be rank-1 Views of integers");
  static_assert(rows_fit, "tessel::mpi: source and destination must be Bundles, or Views of rank 1 or more");
  static_assert(can_reach<SpaceOf<On>, Integers, Source, Destination>,
                "tessel::mpi: the execution space cannot access the Views");
  return integers_fit && rows_fit;
}

}  // namespace tessel::detail::mpi
