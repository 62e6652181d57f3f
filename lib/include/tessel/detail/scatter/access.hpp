// A thread's way into a ScatterSums, which lasts for one iteration of a kernel.
#pragma once

#include <Kokkos_Core.hpp>
#include <tessel/detail/backend/lanes.hpp>
#include <tessel/detail/scatter/cpu_adders.hpp>
#include <tessel/detail/scatter/deposit.hpp>
#include <tessel/detail/scatter/table.hpp>
#include <tessel/detail/scatter/team_cache.hpp>

namespace tessel::detail::scatter {

/// A GPU has one copy of the sums.
struct OneCopy {
  [[nodiscard]] static int size() { return 1; }
};

/// Says which copy a thread adds to.
template <class Exec>
using Copies =
    std::conditional_t<is_gpu<Exec>, OneCopy,
                       Kokkos::Experimental::UniqueToken<Exec, Kokkos::Experimental::UniqueTokenScope::Global>>;

/// It adds weights two at a time; with four, a user's loops would no longer be unrolled. It has no branch for bad data,
/// which the destructor reports.
class GpuAdder {
 public:
  TESSEL_FUNCTION GpuAdder(const Table& table, const Scale& scale) : table_(table), scale_(scale) {}
  TESSEL_FUNCTION GpuAdder(const Table& table, const OneCopy& /*copies*/) : GpuAdder(table, table.header->scale) {}
  GpuAdder(const GpuAdder&) = delete;
  GpuAdder& operator=(const GpuAdder&) = delete;
  TESSEL_FUNCTION ~GpuAdder() {
    if (holds_) {
      add_on_gpu<1>(table_.sums(0), {{held_}});
    }
    if (!all_good_) {
      store_relaxed(&table_.header->bad, 1U);
    }
  }

  template <int Rank>
  TESSEL_FUNCTION void add(const u32 (&indices)[Rank], double weight) {
    add_in_memory(checked(indices, weight));
  }

 protected:
  struct Checked {
    u32 place;
    double weight;
  };

  /// Bad data goes to the first sum, which exists even if the grid is empty.
  template <int Rank>
  TESSEL_FUNCTION Checked checked(const u32 (&indices)[Rank], double weight) {
    weight = opaque(weight);  // or a product that made it could be fused into the cut
    bool good = scale_.admits(weight);
    u32 place = 0;
    TESSEL_UNROLL
    for (int d = 0; d < Rank; ++d) {
      good &= indices[d] < table_.extents[d];
      place += indices[d] * table_.strides[d];
    }
    all_good_ &= good;
    return {good ? place : 0, TESSEL_DEVICE_PASS || good ? weight : 0};  // a host may not convert a NaN
  }

  TESSEL_FUNCTION void add_in_memory(const Checked& item) {
    const Deposit deposit{item.place, scale_.cut(item.weight)};
    if (holds_) {
      add_on_gpu<2>(table_.sums(0), {{held_, deposit}});
    }
    held_ = deposit;
    holds_ = !holds_;
  }

  TESSEL_FUNCTION FixedSum* sums() const { return table_.sums(0); }
  TESSEL_FUNCTION const Scale& scale() const { return scale_; }

 private:
  Table table_;
  Scale scale_;
  Deposit held_ = {};
  bool holds_ = false;
  bool all_good_ = true;
};

/// For one iteration of parallel_deposit. Its first weight shows whether the lanes lie in runs, which would queue for a
/// slot of the cache, and so should not be given one.
class CachingAdder : GpuAdder {
 public:
  TESSEL_FUNCTION CachingAdder(const Table& table, const Scale& scale, TeamCache& cache, bool caches)
      : GpuAdder(table, scale), cache_(cache), caches_(caches), in_runs_(!caches) {}

  TESSEL_FUNCTION bool in_runs() const { return in_runs_; }

  template <int Rank>
  TESSEL_FUNCTION void add(const u32 (&indices)[Rank], double weight) {
    const Checked item = checked(indices, weight);
    if (weights_++ == 0) {
      in_runs_ = lie_in_runs(ActiveLanes::here(), item.place);
    }
    const u32 slot = TeamCache::slot_of(indices);
    if (!caches_) {
      add_in_memory(item);
    } else if (weights_ <= TeamCache::most_weights / tuning::most_iterations && cache_.claims(slot, item.place)) {
      cache_.add(slot, scale().halves(item.weight));
    } else {
      add_on_gpu<1>(sums(), {{{item.place, scale().cut(item.weight)}}});
    }
  }

 private:
  template <class Warp>
  TESSEL_FUNCTION static bool lie_in_runs(const Warp& warp, u32 place) {
    const int followers = popcount(warp.ballot(warp.shuffle_down(place, 1) == place));
    return 8 * followers > tuning::followers_in_eighths * Warp::lanes();
  }

  TeamCache& cache_;
  bool caches_;
  bool in_runs_;
  i64 weights_ = 0;
};

struct SumsAccess;

/// What a user's kernel calls `grid_of`.
template <int Rank, class Adder>
class Access {
 public:
  struct Element {
    Adder& adder;
    u32 indices[Rank];

    TESSEL_FUNCTION void operator+=(double weight) const { adder.add(indices, weight); }
    TESSEL_FUNCTION void operator-=(double weight) const { adder.add(indices, -weight); }
  };

  TESSEL_MAY_CALL_HOST
  template <class... Parts>
  TESSEL_FUNCTION explicit Access(const Table& table, Parts&... parts) : adder_(table, parts...) {}

  template <class... Indices>
  TESSEL_FUNCTION Element operator()(Indices... indices) const {
    constexpr bool fit = sizeof...(Indices) == Rank && (std::is_integral_v<Indices> && ...);
    static_assert(fit, "tessel::ScatterSums takes an integer index for each dimension of its grid");
    if constexpr (fit) {
      return {adder_, {narrowed(indices)...}};
    } else {
      return {adder_, {}};
    }
  }

 private:
  friend struct SumsAccess;

  /// No extent passes 2^31, so an index that is negative or too wide becomes a large one.
  template <class Index>
  TESSEL_FUNCTION static u32 narrowed(Index index) {
    return static_cast<u32>(sizeof(Index) > sizeof(u32) ? min<u64>(index, UINT32_MAX) : index);
  }

  mutable Adder adder_;
};

/// What `access()` gives.
template <int Rank, class Exec>
using KernelAccess = Access<Rank, std::conditional_t<is_gpu<Exec>, GpuAdder, CpuAdder<Copies<Exec>>>>;

/// What parallel_deposit gives its body.
template <int Rank, class Exec>
using LoopAccess = Access<Rank, std::conditional_t<is_gpu<Exec>, CachingAdder, ShareAdder>>;

}  // namespace tessel::detail::scatter
