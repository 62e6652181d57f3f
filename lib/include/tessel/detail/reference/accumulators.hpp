// The partial results of a top-level reduction or scan on a space of fibers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <tessel/detail/reference/fibers.hpp>

namespace tessel::detail::reference {

/// `count` values, each set by the joiner's init.
template <class Join>
class Accumulators {
  using Element = typename Join::value_type;

 public:
  Accumulators(const Join& joiner, std::int64_t count)
      : length_(joiner.length()), count_(count), elements_(std::make_unique<Element[]>(count * length_)) {
    for (std::int64_t i = 0; i < count; ++i) {
      joiner.init(at(i));
    }
  }

  [[nodiscard]] Element* at(std::int64_t i) const { return elements_.get() + i * length_; }
  [[nodiscard]] fibers::Bytes bytes() const { return {at(0), count_ * length_ * sizeof(Element)}; }

  void copy(std::int64_t i, Element* to) const {
    for (int element = 0; element < length_; ++element) {
      to[element] = at(i)[element];
    }
  }

 private:
  int length_;
  std::int64_t count_;
  std::unique_ptr<Element[]> elements_;
};

template <class Join>
fibers::Bytes bytes_of_result(const Join& joiner, const typename Join::value_type* result) {
  return {result, result != nullptr ? joiner.length() * sizeof *result : 0};
}

}  // namespace tessel::detail::reference
