// Counts what this rank hands to MPI, through MPI's profiling interface.
#pragma once

#include <cstdint>
#include <functional>
#include <tuple>

namespace tessel::test::across {

struct Traffic {
  std::int64_t messages = 0;
  std::int64_t message_bytes = 0;
  std::int64_t collectives = 0;
  std::int64_t collective_bytes = 0;

  [[nodiscard]] auto fields() const { return std::tuple(messages, message_bytes, collectives, collective_bytes); }
};

Traffic traffic_of(const std::function<void()>& call);

}  // namespace tessel::test::across
