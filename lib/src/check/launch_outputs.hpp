// A digest of what each launch wrote, by which two runs show where they part.
#pragma once

#include <algorithm>
#include <cstring>
#include <optional>
#include <string>
#include <vector>

#include "check/regions.hpp"

namespace tessel::detail::check {

struct LaunchOutput {
  std::string kernel;
  std::string view;
  u64 digest = 0;
};

inline constexpr const char* result_label = "its result";

inline bool starts_with(const std::string& text, const char* start) { return text.rfind(start, 0) == 0; }

/// The workspaces of Tessel and Kokkos differ with the warp width and the order of threads, and their results do not.
inline bool is_compared(const std::string& kernel, const std::string& view) {
  return !starts_with(kernel, "tessel::") && !starts_with(kernel, "Kokkos::View") && !starts_with(view, "tessel::") &&
         !starts_with(view, "Kokkos::");
}

/// Of the bytes in `mask` of line number `line` from `begin`. The digests of lines are added, in any order.
inline u64 digest_of_line(Address begin, std::size_t line, u64 mask) {
  u64 mixed = (line + 1) * 0xD6E8FEB86659FD93U ^ mask;
  for (Address at = begin + line * line_bytes; mask != 0; at += 8, mask >>= 8) {
    u64 word = 0;
    if ((mask & 0xFF) == 0xFF) {
      std::memcpy(&word, bytes_at(at), sizeof word);
    } else {
      for (int byte = 0; byte < 8; ++byte) {
        word = word << 8 | ((mask >> byte & 1) != 0 ? static_cast<u8>(*bytes_at(at + byte)) : 0U);
      }
    }
    const bool is_address = word >> 48 == 0 && word >> 40 >= 0x55;  // which differs from run to run
    mixed = (mixed ^ mixed >> 29 ^ (is_address ? 0 : word)) * 0x9E3779B97F4A7C15U;
  }
  return mixed ^ mixed >> 32;
}

inline u64 digest_of_bytes(Address begin, std::size_t bytes) {
  u64 digest = 0;
  for (std::size_t line = 0; line * line_bytes < bytes; ++line) {
    digest += digest_of_line(begin, line, bytes_within(line * line_bytes, 0, bytes));
  }
  return digest;
}

/// The index of the first output that differs and counts, as far as both runs go. Once they write different things,
/// no later outputs correspond.
template <class Counts>
std::optional<std::size_t> first_difference(const std::vector<LaunchOutput>& a, const std::vector<LaunchOutput>& b,
                                            const Counts& counts) {
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    const bool corresponds = a[i].kernel == b[i].kernel && a[i].view == b[i].view;
    if ((!corresponds || a[i].digest != b[i].digest) && counts(a[i])) {
      return i;
    }
    if (!corresponds) {
      break;
    }
  }
  return std::nullopt;
}

}  // namespace tessel::detail::check
