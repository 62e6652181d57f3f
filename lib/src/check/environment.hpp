// The TESSEL_CHECK_ variables. A reader throws std::invalid_argument for a value that it cannot use.
#pragma once

#include <charconv>
#include <cstdlib>
#include <string>
#include <tessel/detail/core/bits.hpp>
#include <tessel/detail/core/error.hpp>

namespace tessel::detail::check {

/// Empty if it is not set.
inline std::string text_variable(const char* name) {
  const char* const text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing here sets any
  return text != nullptr ? text : "";
}

inline u64 number_variable(const char* name, u64 otherwise) {
  const std::string text = text_variable(name);
  const char* const end = text.data() + text.size();
  if (const auto read = std::from_chars(text.data(), end, otherwise);
      !text.empty() && (read.ec != std::errc() || read.ptr != end)) {
    throw_invalid("check", name, " is \"", text, "\" but must be a whole number");
  }
  return otherwise;
}

inline bool flag_variable(const char* name, bool otherwise) {
  const std::string text = text_variable(name);
  if (!text.empty() && text != "0" && text != "1") {
    throw_invalid("check", name, " is \"", text, "\" but must be 0 or 1");
  }
  return text.empty() ? otherwise : text == "1";
}

}  // namespace tessel::detail::check
