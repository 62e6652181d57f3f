// A thread's way into a ScatterSums, which lasts for one iteration of a kernel.
#pragma once

#include <Kokkos_Core.hpp>
#include <tessel/detail/backend/cache_hints.hpp>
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

/// Bad data clears `all_good`, and goes to the first sum, which exists even if the grid is empty.
template <int Rank>
TESSEL_FUNCTION Deposit checked_deposit(const Table& table, const Scale& scale, const u32 (&indices)[Rank],
                                        double weight, bool& all_good) {
  weight = opaque(weight);  // or a product that made it could be fused into the cut
  bool good = scale.admits(weight);
  u32 place = 0;
  TESSEL_UNROLL
  for (int d = 0; d < Rank; ++d) {
    good &= indices[d] < table.extents[d];
    place += indices[d] * table.strides[d];
  }
  all_good &= good;
  return {good ? place : 0, scale.cut(TESSEL_DEVICE_PASS || good ? weight : 0)};  // a host may not convert a NaN
}

/// It adds weights two at a time; with four, a user's loops would no longer be unrolled. It has no branch for bad data,
/// which the destructor reports.
class GpuAdder {
 public:
  TESSEL_FUNCTION GpuAdder(const Table& table, const OneCopy& /*copies*/)
      : table_(table), scale_(table.header->scale) {}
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
    const Deposit deposit = checked_deposit(table_, scale_, indices, weight, all_good_);
    if (holds_) {
      add_on_gpu<2>(table_.sums(0), {{held_, deposit}});
    }
    held_ = deposit;
    holds_ = !holds_;
  }

 private:
  Table table_;
  Scale scale_;
  Deposit held_ = {};
  bool holds_ = false;
  bool all_good_ = true;
};

/// What a team of parallel_deposit has in scratch.
struct TeamSums {
  TeamCache cache;
  Table table;
  Scale scale;
};

/// For one iteration of parallel_deposit. It only pairs the weights, and leaves the rest to a function that is not
/// inlined. A user's loops are then short enough to be unrolled, which keeps their arrays in registers.
template <int Rank>
class CachingAdder {
 public:
  TESSEL_FUNCTION CachingAdder(const Table& /*table*/, TeamSums& sums, bool caches)
      : sums_(sums), room_(caches ? TeamCache::most_weights / tuning::most_iterations : 0) {}
  CachingAdder(const CachingAdder&) = delete;
  CachingAdder& operator=(const CachingAdder&) = delete;
  ~CachingAdder() = default;

  TESSEL_FUNCTION void add(const u32 (&indices)[Rank], double weight) {
    Weight own{weight, {}};
    TESSEL_UNROLL
    for (int d = 0; d < Rank; ++d) {
      own.indices[d] = indices[d];
    }
    if (holds_) {
      room_ = max(room_ - 2, 0);
      last_place_ = add_all(&sums_, room_ > 0, held_, own);
    }
    held_ = own;
    holds_ = !holds_;
  }

  /// Ends the iteration, and returns the element of its last weight, or no_place.
  TESSEL_FUNCTION u32 finish() const { return holds_ ? add_all(&sums_, room_ > 0, held_) : last_place_; }

 private:
  struct Weight {
    double value;
    u32 indices[Rank];
  };

  /// They all go to the cache, or all to memory.
  template <class... Weights>
  TESSEL_OUTLINED static u32 add_all(TeamSums* sums, bool caches, Weights... weights) {
    constexpr int count = sizeof...(Weights);
    assume_in_scratch(sums);
    bool good = true;
    const Deposits<count> deposits{
        {checked_deposit(sums->table, sums->scale, weights.indices, weights.value, good)...}};
    if (!good) {
      store_relaxed(&sums->table.header->bad, 1U);
    }
    if (!caches || !sums->cache.add_all({TeamCache::slot_of(weights.indices)...}, deposits)) {
      add_to_memory(sums->table.sums(0), deposits);
    }
    return deposits.each[count - 1].place;
  }

  TeamSums& sums_;
  /// How many more weights may go to the cache.
  int room_;
  u32 last_place_ = no_place;
  Weight held_ = {};
  bool holds_ = false;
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
using LoopAccess = Access<Rank, std::conditional_t<is_gpu<Exec>, CachingAdder<Rank>, ShareAdder>>;

}  // namespace tessel::detail::scatter
