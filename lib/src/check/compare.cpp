#include "check/compare.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <iomanip>
#include <limits>
#include <sstream>
#include <tessel/detail/core/bits.hpp>

namespace tessel::detail::check {
namespace {

template <class T>
long double number_at(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return static_cast<long double>(value);
}

long double value_of(const Output& output, const char* bytes) {
  const bool is_signed = output.scalar == Scalar::signed_integer;
  const bool real = output.scalar == Scalar::real;
  switch (output.scalar_bytes) {
    case 1:
      return is_signed ? number_at<std::int8_t>(bytes) : number_at<u8>(bytes);
    case 2:
      return is_signed ? number_at<std::int16_t>(bytes) : number_at<u16>(bytes);
    case 4:
      return real ? number_at<float>(bytes) : (is_signed ? number_at<std::int32_t>(bytes) : number_at<u32>(bytes));
    case 8:
      return real ? number_at<double>(bytes) : (is_signed ? number_at<i64>(bytes) : number_at<u64>(bytes));
    default:
      return number_at<long double>(bytes);
  }
}

bool scalars_agree(const Output& output, const char* a_bytes, const char* b_bytes) {
  if (std::memcmp(a_bytes, b_bytes, output.scalar_bytes) == 0) {
    return true;
  }
  if (output.scalar == Scalar::other) {
    return false;
  }
  const long double a = value_of(output, a_bytes);
  const long double b = value_of(output, b_bytes);
  const bool padded = output.scalar_bytes > 8;  // a long double's spare bytes hold anything
  return (std::isnan(a) && std::isnan(b)) || (padded && a == b) ||
         (output.tolerance > 0 && std::isfinite(a - b) &&
          std::abs(a - b) <= output.tolerance * std::max({1.0L, std::abs(a), std::abs(b)}));
}

std::string text_of(const Output& output, std::size_t element) {
  const char* const bytes = &output.bytes[element * output.shape.element_bytes];
  std::ostringstream text;
  if (output.scalar == Scalar::other) {
    text << "the bytes " << std::hex << std::setfill('0');
    for (std::size_t i = 0; i < output.scalar_bytes; ++i) {
      text << std::setw(2) << +static_cast<u8>(bytes[i]);
    }
    return text.str();
  }
  text.precision(output.scalar != Scalar::real ? 20 : (output.scalar_bytes == 4 ? 9 : 17));
  if (output.scalar_bytes == output.shape.element_bytes) {
    text << value_of(output, bytes);
  } else {
    text << '(' << value_of(output, bytes) << ", " << value_of(output, bytes + output.scalar_bytes) << ')';
  }
  return text.str();
}

std::string index_text(const ArrayShape& packed, std::size_t element) {
  std::string text;
  for (std::size_t dimension = 0; dimension < packed.extents.size(); ++dimension) {
    text +=
        (dimension == 0 ? "(" : ", ") + std::to_string(element / packed.strides[dimension] % packed.extents[dimension]);
  }
  return text.empty() ? text : text + ")";
}

std::string outline(const std::vector<Output>& outputs, std::size_t i) {
  if (i >= outputs.size()) {
    return "missing";
  }
  std::string text = "\"" + outputs[i].name + "\" with ";
  for (const std::size_t extent : outputs[i].shape.extents) {
    text += std::to_string(extent) + " x ";
  }
  return text + std::to_string(outputs[i].shape.element_bytes) + " bytes";
}

std::optional<Difference> compare_elements(const Output& actual, const Output& expected) {
  std::size_t first = 0;
  std::size_t differing = 0;
  const std::size_t size = expected.shape.element_bytes;
  for (std::size_t element = 0; element < expected.shape.count(); ++element) {
    bool agree = true;
    for (std::size_t offset = element * size; offset < (element + 1) * size; offset += expected.scalar_bytes) {
      agree = agree && scalars_agree(expected, &actual.bytes[offset], &expected.bytes[offset]);
    }
    first = !agree && differing++ == 0 ? element : first;
  }
  if (differing == 0) {
    return std::nullopt;
  }
  const std::size_t count = expected.shape.count();
  return Difference{
      expected.name,
      index_text(expected.shape, first),
      text_of(actual, first),
      text_of(expected, first),
      count == 1 ? "" : " Elements that differ: " + std::to_string(differing) + " of " + std::to_string(count) + ".",
      expected.writer.empty() ? actual.writer : expected.writer};
}

}  // namespace

std::optional<Difference> compare(const std::vector<Output>& actual, const std::vector<Output>& expected) {
  for (std::size_t i = 0; i < std::max(actual.size(), expected.size()); ++i) {
    if (outline(actual, i) != outline(expected, i)) {
      return Difference{"output " + std::to_string(i + 1), "", outline(actual, i), outline(expected, i), "", ""};
    }
    if (auto difference = compare_elements(actual[i], expected[i])) {
      return difference;
    }
  }
  return std::nullopt;
}

}  // namespace tessel::detail::check
