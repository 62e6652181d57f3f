// A golden case is one call of the library on fixed input. The doctor and the tests run the same ones.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace tessel::app {

struct GoldenCase {
  std::string name;
  /// Queues the work that puts all its arrays back as the call should find them.
  std::function<void()> reset;
  std::function<void()> call;
  /// Waits, and hashes every byte of its inputs and outputs.
  std::function<std::uint64_t()> digest;

  [[nodiscard]] std::uint64_t run() const {
    reset();
    call();
    return digest();
  }
};

}  // namespace tessel::app
