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

  TESSEL_FUNCTION void flush([[maybe_unused]] int copy) const {
#if TESSEL_HOST_PASS
    pending(copy)->flush(header->scale, sums(copy), &header->bad);
#endif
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
      : copies_(copies), copy_(copies.acquire()), table_(table), scale_(table.header->scale) {}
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
    if constexpr (is_gpu<Exec>) {
      weight = opaque(weight);  // or a product that made it could be fused into the cut
      const FixedSum parts = scale_.cut(weight);
      add_on_gpu(inside && scale_.admits(weight) ? table_.sums(0) + place : nullptr, parts.low, parts.high,
                 &table_.header->bad);
    } else if (__builtin_expect(inside, 1)) {
      Pending& pending = *table_.pending(copy_);
      pending.weights[pending.count] = weight;
      pending.places[pending.count] = place;
      if (__builtin_expect(++pending.count == Pending::capacity, 0)) {
        table_.flush(copy_);
      }
    } else {
      store_relaxed(&table_.header->bad, 1U);
    }
  }

  const Copies<Exec>& copies_;
  int copy_;
  Table table_;
  Scale scale_;
};

}  // namespace tessel::detail::scatter
