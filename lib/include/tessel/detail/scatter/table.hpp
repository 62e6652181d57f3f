// The memory of a ScatterSums, and a thread's way into it.
#pragma once

#include <Kokkos_Core.hpp>
#include <tessel/detail/backend/lanes.hpp>
#include <tessel/detail/scatter/deposit.hpp>
#include <tessel/detail/scatter/pending.hpp>

namespace tessel::detail::scatter {

inline constexpr int max_rank = 4;

/// It lies in the table's memory, so that copies of a ScatterSums that were made before a reset see the new bound.
struct alignas(64) Header {
  Scale scale;
  u32 bad;
  /// Where a GPU adds bad data, which spares it a branch.
  FixedSum waste;
};

/// A header, and then each copy of the sums, which on a CPU ends with its Pending. Sums are laid out as the grid is,
/// but with no gaps.
struct Table {
  Header* header = nullptr;
  i64 size = 0;
  int copies = 0;
  /// What a copy takes, in cache lines, each of which is as long as a Header.
  i64 copy_lines = 0;
  u32 extents[max_rank] = {};
  u32 strides[max_rank] = {};

  TESSEL_FUNCTION FixedSum* sums(int copy) const { return reinterpret_cast<FixedSum*>(header + 1 + copy * copy_lines); }
  TESSEL_FUNCTION Pending* pending(int copy) const { return reinterpret_cast<Pending*>(sums(copy + 1)) - 1; }

  /// As Pending::flush.
  TESSEL_FUNCTION i64 flush([[maybe_unused]] int copy, i64 end) const {
#if TESSEL_HOST_PASS
    end = pending(copy)->flush(end, header->scale, sums(copy), &header->bad);
#endif
    return end;
  }
};

/// Which copy a thread adds to. A GPU has one.
template <class Exec, bool = is_gpu<Exec>>
struct Copies {
  [[nodiscard]] static int count() { return 1; }
  TESSEL_FUNCTION static int acquire() { return 0; }
  TESSEL_FUNCTION static void release(int /*copy*/) {}
};

template <class Exec>
class Copies<Exec, false> {
 public:
  [[nodiscard]] int count() const { return token_.size(); }
  TESSEL_FUNCTION int acquire() const { return token_.acquire(); }
  TESSEL_FUNCTION void release(int copy) const { token_.release(copy); }

 private:
  Kokkos::Experimental::UniqueToken<Exec, Kokkos::Experimental::UniqueTokenScope::Global> token_;
};

/// What `access()` gives. It lasts for one iteration of a kernel.
template <int Rank, class Exec>
class Access {
 public:
  class Element {
   public:
    TESSEL_FUNCTION void operator+=(double weight) const { access_.add(place_, inside_, weight); }
    TESSEL_FUNCTION void operator-=(double weight) const { *this += -weight; }

   private:
    friend class Access;
    TESSEL_FUNCTION Element(const Access& access, u32 place, bool inside)
        : access_(access), place_(place), inside_(inside) {}

    const Access& access_;
    u32 place_;
    bool inside_;
  };

  TESSEL_FUNCTION Access(const Table& table, const Copies<Exec>& copies)
      : copies_(copies), copy_(copies.acquire()), table_(table), scale_(table.header->scale) {
    if constexpr (!is_gpu<Exec>) {
      count_ = table_.pending(copy_)->count;
      table_.pending(copy_)->count = Pending::capacity;
    }
  }
  Access(const Access&) = delete;
  Access& operator=(const Access&) = delete;
  TESSEL_FUNCTION ~Access() {
    if (!is_gpu<Exec> && count_ < Pending::capacity) {
      table_.pending(copy_)->count = all_inside_ ? count_ : 0;
    }
    if (!all_inside_) {
      store_relaxed(&table_.header->bad, 1U);
    }
    copies_.release(copy_);
  }

  template <class... Indices>
  TESSEL_FUNCTION Element operator()(Indices... indices) const {
    static_assert(sizeof...(Indices) == Rank && (std::is_integral_v<Indices> && ...),
                  "tessel::ScatterSums takes an integer index for each dimension of its grid");
    int d = 0;
    u32 place = 0;
    bool inside = true;
    const auto step = [&](auto index) {
      // No extent passes 2^31, so a negative index is a large one.
      const auto along = static_cast<std::make_unsigned_t<decltype(+index)>>(+index);
      inside &= along < table_.extents[d];
      place += static_cast<u32>(along) * table_.strides[d++];
    };
    (step(indices), ...);
    return {*this, place, inside};
  }

 private:
  TESSEL_FUNCTION void add(u32 place, bool inside, double weight) const {
    if constexpr (is_gpu<Exec>) {
      weight = opaque(weight);  // or a product that made it could be fused into the cut
      const FixedWeight parts = scale_.cut(weight);
      const bool good = inside & scale_.admits(weight);
      if (!good) {
        store_relaxed(&table_.header->bad, 1U);
      }
      add_on_gpu(good ? table_.sums(0) + place : &table_.header->waste, parts.low, parts.high, &table_.header->bad);
    } else {
      Pending& pending = *table_.pending(copy_);
      all_inside_ &= inside;
      pending.weights[count_] = weight;
      pending.places[count_] = place;
      if (__builtin_expect(++count_ >= Pending::capacity, 0)) {
        count_ = all_inside_ ? table_.flush(copy_, count_) : count_ - 1;
      }
    }
  }

  const Copies<Exec>& copies_;
  int copy_;
  Table table_;
  Scale scale_;
  mutable i64 count_ = 0;
  /// On a CPU: if not, the pending weights must never be added.
  mutable bool all_inside_ = true;
};

}  // namespace tessel::detail::scatter
