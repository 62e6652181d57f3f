// A CPU thread's own exact sums. A plane has two limbs of every sum, side by side, and takes the weights whose last
// bits lie in the first. Most weights go to one plane, and only planes that get some are cleared.
#pragma once

#include <algorithm>
#include <tessel/detail/histogram/exact_table.hpp>
#include <utility>

#include "histogram/point_batches.hpp"

namespace tessel::detail::histogram {

class LimbPlanes {
  using Pair = u64 __attribute__((vector_size(16)));
  static constexpr int batch = points_batch;
  static constexpr int spacing = LimbSpan::spacing;

 public:
  static constexpr int most_planes = 41;

  /// A pair after the sums takes the rows that are in no bin.
  static i64 plane_bytes(i64 sums) { return (sums + 1) * i64{sizeof(Pair)}; }

  /// The memory has room for so many planes, which may be none. One of them starts at the `usual` position.
  LimbPlanes(const SpanTable& table, int usual, void* memory, int planes)
      : table_(table),
        lowest_((usual + spacing) % spacing - spacing),
        usual_((usual - lowest_) / spacing),
        free_(static_cast<Pair*>(memory)),
        spare_planes_(planes) {}

  /// Adds weights[i] to sum bins[i] * columns + column, unless bins[i] is negative.
  void add(i64 columns, i64 column, const i64 (&bins)[batch], const double (&weights)[batch]) {
    alignas(64) u64 places[batch];  // in bytes
    const auto size = static_cast<u64>(table_.size);
    for (int i = 0; i < batch; ++i) {
      places[i] = (bins[i] < 0 ? size : static_cast<u64>(bins[i])) * sizeof(Pair);
    }
    for (int i = 0; columns > 1 && i < batch; ++i) {
      places[i] = bins[i] < 0 ? places[i] : places[i] * columns + column * sizeof(Pair);
    }
    if (unusual_batches_ > 0 || !add_usual(places, weights)) {
      unusual_batches_ = (unusual_batches_ + 1) % 16;  // in a wide range, few batches are worth the try
      add_any(places, weights);
    }
  }

  /// Takes over all that another thread has added, whose memory is of no more use.
  void absorb(const LimbPlanes& other) {
    held_ &= other.held_;
    threads_ += other.threads_;
    for (int plane = 0; plane < most_planes; ++plane) {
      if (other.planes_[plane] != nullptr) {
        absorb(plane, other.planes_[plane]);
      }
    }
  }

  /// How many threads' weights it has.
  [[nodiscard]] int threads() const { return threads_; }

  /// Adds all to the table, which no other thread may touch meanwhile. Returns whether its limbs have held everything.
  bool finish() {
    for (int plane = 0; plane < most_planes; ++plane) {
      if (planes_[plane] != nullptr) {
        pass_all_on(plane);
      }
    }
    return held_;
  }

 private:
  /// A word is passed on once its top bit shows that it has left this by as much, which leaves room for a whole batch.
  static constexpr Pair zero = {u64{1} << 62, u64{1} << 62};

  static Pair& pair_at(Pair* plane, u64 bytes) {
    return *reinterpret_cast<Pair*>(reinterpret_cast<char*>(plane) + bytes);
  }

  [[nodiscard]] int position_of(int plane) const { return lowest_ + plane * spacing; }

  /// Null if there is no room for it.
  Pair* opened(int plane) {
    if (planes_[plane] == nullptr && spare_planes_ > 0) {
      --spare_planes_;
      planes_[plane] = std::exchange(free_, free_ + table_.size + 1);
      std::fill_n(planes_[plane], table_.size + 1, zero);
    }
    return planes_[plane];
  }

  /// Added to a number of under 2^51 such units, it leaves the nearest whole number of them in its low bits.
  static double anchor(int position) { return bit_cast<double>(static_cast<u64>(position + 1) << 52 | u64{1} << 51); }

  /// Cuts the weights by floating-point steps. Returns false, having added nothing, unless all fit the usual plane.
  bool add_usual(const u64 (&places)[batch], const double (&weights)[batch]) {
    const int position = position_of(usual_);
    Pair* const plane = position >= 0 && position + spacing < 2045 ? opened(usual_) : nullptr;
    if (plane == nullptr) {
      return false;
    }
    const double low_anchor = anchor(position);
    const double high_anchor = anchor(position + spacing);
    const u64 bound = (static_cast<u64>(position + spacing) << 52) - 1;
    u64 beyond = 0;
    u64 lost = 0;
    alignas(64) u64 parts[batch][2];
    for (int i = 0; i < batch; ++i) {
      beyond |= bound - (bit_cast<u64>(weights[i]) & ~FloatFormat<u64>::sign);
      const double high = weights[i] + high_anchor;
      const double rest = weights[i] - (high - high_anchor);
      const double low = rest + low_anchor;
      lost |= bit_cast<u64>(rest - (low - low_anchor));
      parts[i][0] = bit_cast<u64>(low) - bit_cast<u64>(low_anchor);
      parts[i][1] = bit_cast<u64>(high) - bit_cast<u64>(high_anchor);
    }
    if ((beyond >> 63 | lost << 1) != 0) {
      return false;
    }
    compiler_barrier();  // or GCC takes each part out of a vector
    Pair full = {};
#pragma GCC unroll 16
    for (int i = 0; i < batch; ++i) {
      full |= pair_at(plane, places[i]) += *reinterpret_cast<const Pair*>(parts[i]);
    }
    for (int i = 0; (full[0] | full[1]) >> 63 != 0 && i < batch; ++i) {
      pass_on(usual_, static_cast<i64>(places[i] / sizeof(Pair)), std::exchange(pair_at(plane, places[i]), zero));
    }
    return true;
  }

  /// As SplitDouble and LimbParts do, in a loop that the compiler makes vectors of.
  void add_any(const u64 (&places)[batch], const double (&weights)[batch]) {
    constexpr int reciprocal_bits = 20;  // vectors have no division, and this product is exact for every position
    constexpr u32 reciprocal = (1U << reciprocal_bits) / spacing + 1;
    static_assert((reciprocal * spacing - (1U << reciprocal_bits)) * most_planes * spacing < 1U << reciprocal_bits);
    u64 planes[batch];
    alignas(64) u64 parts[batch][2];
    const auto lowest = static_cast<u64>(lowest_);
    const auto usual = static_cast<u64>(usual_);
    for (int i = 0; i < batch; ++i) {
      const u64 bits = bit_cast<u64>(weights[i]);
      const u64 negative = 0 - (bits >> 63);
      const u64 exponent = bits >> 52 & 0x7ff;
      const u64 normal = (exponent + 0x7ff) >> 11;
      const u64 digits = (bits & ((u64{1} << 52) - 1)) | normal << 52;
      const u64 place = exponent - normal - lowest;
      const u64 plane = place * reciprocal >> reciprocal_bits;
      const u64 shift = place - plane * spacing;
      planes[i] = exponent == 0x7ff ? most_planes : (digits == 0 ? usual : plane);
      parts[i][0] = ((digits << shift & ExactSum<false>::digit_mask) ^ negative) - negative;
      parts[i][1] = (digits >> (spacing - shift) ^ negative) - negative;
    }
    compiler_barrier();
    Pair full = {};
#pragma GCC unroll 4
    for (int i = 0; i < batch; ++i) {
      if (Pair* const plane = planes_[planes[i]]; plane != nullptr) {
        full |= pair_at(plane, places[i]) += *reinterpret_cast<const Pair*>(parts[i]);
      } else {
        add_unopened(static_cast<int>(planes[i]), static_cast<i64>(places[i] / sizeof(Pair)),
                     Pair{parts[i][0], parts[i][1]}, weights[i]);
      }
    }
    for (int i = 0; (full[0] | full[1]) >> 63 != 0 && i < batch; ++i) {
      if (Pair* const plane = planes_[planes[i]]; plane != nullptr) {
        pass_on(static_cast<int>(planes[i]), static_cast<i64>(places[i] / sizeof(Pair)),
                std::exchange(pair_at(plane, places[i]), zero));
      }
    }
  }

  __attribute__((noinline)) void add_unopened(int plane, i64 sum, Pair parts, double weight) {
    if (plane < most_planes && opened(plane) != nullptr) {
      planes_[plane][sum] += parts;
    } else if (sum < table_.size) {
      held_ &= table_.at(sum).add(weight);
    }
  }

  void absorb(int plane, const Pair* others) {
    Pair* const own = opened(plane);
    for (i64 sum = 0, size = table_.size; sum < size; ++sum) {
      const Pair both = own != nullptr ? own[sum] + (others[sum] - zero) : ~Pair{};
      if ((both[0] | both[1]) >> 63 == 0) {
        own[sum] = both;
      } else {
        pass_on(plane, sum, others[sum]);
      }
    }
  }

  void pass_all_on(int plane) {
    const int place = position_of(plane) - table_.span.base;
    if (place >= 0 && place % spacing == 0 && place / spacing + 1 < table_.span.count) {
      add_to_limbs(planes_[plane], place / spacing);
      return;
    }
    for (i64 sum = 0; sum < table_.size; ++sum) {
      if (const Pair words = planes_[plane][sum] - zero; (words[0] | words[1]) != 0) {
        pass_on<false>(plane, sum, planes_[plane][sum]);
      }
    }
  }

  /// For a plane that lies on the limbs from `limb` on. Only a carry takes a branch.
  void add_to_limbs(const Pair* pairs, int limb) {
    const SpanTable table = table_;
    u64* const limbs[2] = {table.at(0).limb(limb), table.at(0).limb(limb + 1)};
    for (i64 sum = 0; sum < table.size; ++sum) {
      for (int half = 0; half < 2; ++half) {
        u64& word = limbs[half][sum * table.sum_stride];
        const u64 amount = pairs[sum][half] - zero[half];
        if (i64 total = 0; __builtin_add_overflow(static_cast<i64>(word), static_cast<i64>(amount), &total)) {
          held_ &= table.at<false>(sum).add_to_limb(limb + half, amount);
        } else {
          word = static_cast<u64>(total);
        }
      }
    }
  }

  template <bool Atomic = true>
  void pass_on(int plane, i64 sum, Pair pair) {
    const Pair words = pair - zero;
    for (int half = 0; half < 2 && sum < table_.size; ++half) {
      const auto word = static_cast<i64>(words[half]);
      held_ &= table_.at<Atomic>(sum).add_digits(static_cast<u64>(std::abs(word)), position_of(plane + half), word < 0);
    }
  }

  SpanTable table_;
  int lowest_;  // the position of plane 0, which is negative
  int usual_;
  Pair* free_;
  int spare_planes_;
  int unusual_batches_ = 0;
  int threads_ = 1;
  bool held_ = true;
  Pair* planes_[most_planes + 1] = {};  // the last stands for weights that are not finite, and stays null
};

}  // namespace tessel::detail::histogram
