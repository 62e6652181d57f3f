// An array as the command reads and writes it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace tessel::cli {

using Elements =
    std::variant<std::vector<std::int8_t>, std::vector<std::uint8_t>, std::vector<std::int16_t>,
                 std::vector<std::uint16_t>, std::vector<std::int32_t>, std::vector<std::uint32_t>,
                 std::vector<std::int64_t>, std::vector<std::uint64_t>, std::vector<float>, std::vector<double>>;

template <class Vector>
using ElementIn = typename std::decay_t<Vector>::value_type;

struct Array {
  std::vector<std::size_t> shape;
  /// The last index runs fastest.
  Elements elements;
  /// For an image, how many values a sample can take; otherwise 0. An image's shape is height, width, channels.
  std::size_t levels = 0;
  /// Of a complex array, whose `elements` are then the real parts, as doubles.
  std::optional<std::vector<double>> imaginary = {};
  /// Of a sparse array: where each of `elements` would be in the dense one, ascending. All others are zero.
  std::optional<std::vector<std::size_t>> positions = {};
};

inline std::size_t size_of(const Elements& elements) {
  return std::visit([](const auto& values) { return values.size(); }, elements);
}

inline std::size_t bytes_of_one(const Elements& elements) {
  return std::visit([](const auto& values) { return sizeof(ElementIn<decltype(values)>); }, elements);
}

template <class T>
std::vector<T> converted(const Elements& elements) {
  return std::visit([](const auto& values) { return std::vector<T>(values.begin(), values.end()); }, elements);
}

inline Array flat_array(Elements elements) { return {{size_of(elements)}, std::move(elements)}; }

}  // namespace tessel::cli
