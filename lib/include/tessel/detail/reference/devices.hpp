// The GPUs whose limits Reference can take.
#pragma once

#include <string_view>
#include <tessel/detail/backend/device.hpp>

namespace tessel::detail {

/// The device of this name, in any letter case, or null for an empty name. For any other it throws
/// std::invalid_argument in the name of `function`. Compiled in lib/src.
const Device* find_device(const char* function, std::string_view name);

}  // namespace tessel::detail
