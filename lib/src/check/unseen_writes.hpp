// Notices a View that a launch changed by stores which were not instrumented.
#pragma once

#include <cstring>
#include <memory>
#include <utility>
#include <vector>

#include "check/regions.hpp"

namespace tessel::detail::check {

/// A digest of each line of each View, from before a launch.
class UnseenWrites {
 public:
  explicit UnseenWrites(const Regions& regions) {
    for (const auto& [low, region] : regions.all()) {
      std::vector<u32> digests;
      for (Address line = first_line(*region); line < region->end; line += line_bytes) {
        digests.push_back(digest(*region, line));
      }
      views_.emplace_back(region, std::move(digests));
    }
  }

  /// A View with a line that has changed though saw_write_to(line) is false, or null.
  template <class SawWrite>
  [[nodiscard]] const Region* find(const SawWrite& saw_write_to) const {
    for (const auto& [region, digests] : views_) {
      Address line = first_line(*region);
      for (const u32 before : digests) {
        if (digest(*region, line) != before && !saw_write_to(line)) {
          return region.get();
        }
        line += line_bytes;
      }
    }
    return nullptr;
  }

 private:
  static Address first_line(const Region& region) { return region.begin / line_bytes * line_bytes; }

  static u32 digest(const Region& region, Address line) {
    u64 words[line_bytes / 8] = {};
    const Address begin = max(line, region.begin);
    std::memcpy(words, bytes_at(begin), min(line + line_bytes, region.end) - begin);
    return static_cast<u32>(digest_of_words(words) >> 32);
  }

  std::vector<std::pair<std::shared_ptr<Region>, std::vector<u32>>> views_;
};

}  // namespace tessel::detail::check
