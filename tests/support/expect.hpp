// Comparisons that the tests share.
#pragma once

#include <gtest/gtest.h>

#include <cstring>
#include <stdexcept>
#include <string>
#include <tessel/detail/core/bits.hpp>
#include <vector>

namespace tessel::test {

enum class Nans { same_bits, all_equal };

/// Compares bits, and names the first difference only.
template <class T>
testing::AssertionResult same_bits(const std::vector<T>& actual, const std::vector<T>& expected,
                                   Nans nans = Nans::same_bits) {
  if (actual.size() != expected.size()) {
    return testing::AssertionFailure() << actual.size() << " elements, not " << expected.size();
  }
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const bool excused = nans == Nans::all_equal && detail::is_nan(actual[i]) && detail::is_nan(expected[i]);
    if (detail::bit_cast<detail::BitsOf<T>>(actual[i]) != detail::bit_cast<detail::BitsOf<T>>(expected[i]) &&
        !excused) {
      return testing::AssertionFailure() << "element " << i << " of " << actual.size() << " is " << +actual[i]
                                         << ", not " << +expected[i];
    }
  }
  return testing::AssertionSuccess();
}

/// Whether `call` throws an Error whose message holds `part`.
template <class Error = std::invalid_argument, class Call>
testing::AssertionResult throws(const std::string& part, const Call& call) {
  try {
    call();
  } catch (const Error& error) {
    if (std::string(error.what()).find(part) != std::string::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "the message is: " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace tessel::test
