// The memory of a ScatterSums, and a thread's way into it.
#pragma once

#include <Kokkos_Core.hpp>
#include <tessel/detail/backend/lanes.hpp>
#include <tessel/detail/scatter/deposit.hpp>

namespace tessel::detail::scatter {

inline constexpr int max_rank = 4;

/// It lies in the table's memory, so that copies of a ScatterSums that were made before a reset see the new bound.
struct alignas(64) Header {
  Scale scale;
  u32 bad;
};

/// A header, and then each copy of the sums. They are laid out as the grid is, but with no gaps.
struct Table {
  static constexpr i64 header_sums = sizeof(Header) / sizeof(FixedSum);
  Header* header = nullptr;
  i64 size = 0;
  int copies = 0;
  u32 extents[max_rank] = {};
  u32 strides[max_rank] = {};

  /// Copies share no cache line.
  TESSEL_FUNCTION i64 copy_stride() const { return ceil_div(size, header_sums) * header_sums; }
  TESSEL_FUNCTION FixedSum* sums(int copy) const {
    return reinterpret_cast<FixedSum*>(header + 1) + copy * copy_stride();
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
      : copies_(copies),
        copy_(copies.acquire()),
        table_(table),
        sums_(table.sums(copy_)),
        scale_(table.header->scale) {}
  Access(const Access&) = delete;
  Access& operator=(const Access&) = delete;
  TESSEL_FUNCTION ~Access() { copies_.release(copy_); }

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
    weight = opaque(weight);  // or a product that made it could be fused into the cut
    const bool good = inside && scale_.admits(weight);
    u32* const bad = &table_.header->bad;
    if constexpr (is_gpu<Exec>) {
      if (!good) {
        store_relaxed(bad, 1U);
      }
      const FixedSum parts = scale_.cut(weight);
#ifdef XINLINE
      add_by_warp(ActiveLanes(), good ? sums_ + place : nullptr, parts, bad);
#else
      add_on_gpu(good ? sums_ + place : nullptr, parts.low, parts.high, bad);
#endif
    } else if (__builtin_expect(good, 1)) {
      add_alone(sums_ + place, scale_.cut(weight), bad);
    } else {
      store_relaxed(bad, 1U);
    }
  }

  const Copies<Exec>& copies_;
  int copy_;
  Table table_;
  FixedSum* sums_;
  Scale scale_;
};

}  // namespace tessel::detail::scatter
