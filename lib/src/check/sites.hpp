// Numbers the places in the program from which accesses are made.
#pragma once

#include <execinfo.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <tessel/detail/core/bits.hpp>
#include <utility>
#include <vector>

namespace tessel::detail::check {

/// A site is a return address together with the site of its function's caller, so it stands for a whole call stack
/// within a kernel. Site 0 is the launch.
class Sites {
 public:
  u32 at(u32 caller, const void* code) {
    u32& guess = recent_[(reinterpret_cast<std::uintptr_t>(code) + std::uintptr_t{caller} * 61) % recent_count];
    if (sites_[guess] != Site{caller, code}) {
      const auto [found, is_new] = numbers_.try_emplace({caller, code}, static_cast<u32>(sites_.size()));
      if (is_new) {
        sites_.push_back(found->first);
      }
      guess = found->second;
    }
    return guess;
  }

  /// The site of the calling thread's own stack, from the frame that `innermost` returns to if that is among them.
  u32 here(const void* innermost = nullptr) {
    std::array<void*, 48> frames{};
    auto* const end = frames.data() + backtrace(frames.data(), frames.size());
    auto* const found = std::find(frames.data(), end, innermost);
    u32 site = 0;
    for (auto* frame = end; frame != (found != end ? found : frames.data());) {
      site = at(site, *--frame);
    }
    return site;
  }

  [[nodiscard]] u32 caller(u32 site) const { return sites_[site].first; }
  [[nodiscard]] const void* code(u32 site) const { return sites_[site].second; }

 private:
  using Site = std::pair<u32, const void*>;

  static constexpr std::size_t recent_count = 16384;

  std::vector<Site> sites_{Site{0, nullptr}};
  std::map<Site, u32> numbers_;
  std::vector<u32> recent_ = std::vector<u32>(recent_count);
};

}  // namespace tessel::detail::check
