// How the CPU's radix sort puts ordinals into bins.
#pragma once

#include <algorithm>
#include <array>
#include <tessel/detail/sort/tuning.hpp>

namespace tessel::detail::sort {

inline int bit_length(u64 x) { return x == 0 ? 0 : 64 - __builtin_clzll(x); }

/// Bits [shift, shift + bits) of a key's ordinal.
struct Digit {
  static constexpr int table_size = 1;

  int shift;
  int bits;

  [[nodiscard]] int bins() const { return 1 << bits; }
  template <class Key>
  [[nodiscard]] u32 of(Key ordinal) const {
    return static_cast<u32>(ordinal >> shift) & ((1U << bits) - 1);
  }

  /// The `wanted` leading ones of those that vary.
  template <class OrdinalAt>
  static Digit leading(int varying, int wanted, i64 /*size*/, const OrdinalAt& /*ordinal_at*/) {
    return {varying - min(wanted, varying), min(wanted, varying)};
  }

  /// The function from an ordinal to its bin.
  [[nodiscard]] auto binning(u16* /*table*/) const {
    return [digit = *this](auto ordinal) { return digit.of(ordinal); };
  }
};

/// The leading bits of floating-point keys are an exponent, which most of them share. So a longer digit names a cell,
/// and a bin is a run of cells that has its share of a sample.
class SampledDigit {
  static constexpr int most_bins = 1 << tuning::cpu::max_digit_bits;

 public:
  static constexpr int table_size = 1 << tuning::cpu::max_cell_bits;

  template <class OrdinalAt>
  static SampledDigit leading(int varying, int wanted, i64 size, const OrdinalAt& ordinal_at) {
    SampledDigit digit;
    const int cell_bits = std::clamp(bit_length(size / tuning::cpu::rows_per_cell), wanted, tuning::cpu::max_cell_bits);
    digit.cell_ = Digit::leading(varying, cell_bits, size, ordinal_at);
    if (varying > 0) {
      digit.cut(1 << wanted, size, ordinal_at);
    }
    return digit;
  }

  [[nodiscard]] int bins() const { return bins_; }

  /// It fills the table.
  [[nodiscard]] auto binning(u16* table) const {
    for (int bin = 0; bin < bins_; ++bin) {
      std::fill(table + (bin > 0 ? ends_[bin - 1] : 0), table + ends_[bin], static_cast<u16>(bin));
    }
    return [cell = cell_, table](auto ordinal) -> u32 { return table[cell.of(ordinal)]; };
  }

 private:
  /// Bins also end where those of the shortest Digit would, so that every split uses those bits up. A frequent cell
  /// gets a bin of its own.
  template <class OrdinalAt>
  __attribute__((noinline)) void cut(int wanted, i64 size, const OrdinalAt& ordinal_at) {
    constexpr int each = tuning::cpu::samples_per_bin;
    const int fixed = min(1 << tuning::cpu::min_split_bits, cell_.bins());
    const int drawn = min(wanted, most_bins - fixed);
    u32 cells[most_bins * each];
    for (int i = 0; i < drawn * each; ++i) {
      cells[i] = cell_.of(ordinal_at((size - 1) / (drawn * each) * i));
    }
    std::sort(cells, cells + drawn * each);
    for (int bin = 0; bin < drawn; ++bin) {
      const u32 cell = cells[bin * each];
      ends_[bin] = bin > 0 && cell == cells[(bin - 1) * each] ? cell + 1 : cell;
    }
    for (int bin = 0; bin < fixed; ++bin) {
      ends_[drawn + bin] = cell_.bins() / fixed * (bin + 1);
    }
    std::sort(ends_.begin(), ends_.begin() + drawn + fixed);
    bins_ = static_cast<int>(std::unique(ends_.begin(), ends_.begin() + drawn + fixed) - ends_.begin());
  }

  Digit cell_{0, 0};
  int bins_ = 1;
  std::array<u32, most_bins> ends_{1};
};

}  // namespace tessel::detail::sort
