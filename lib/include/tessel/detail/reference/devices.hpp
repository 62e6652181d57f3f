// The options that Reference takes by default, and the GPUs whose limits it can take.
#pragma once

#include <string_view>
#include <tessel/detail/backend/device.hpp>

namespace tessel {

struct ReferenceOptions;

}  // namespace tessel

namespace tessel::detail::reference {

/// What `Reference()` takes: the defaults, or within a check those of the run.
ReferenceOptions& ambient_reference_options();

/// The device of this name, in any letter case, or null for an empty name. For any other it throws
/// std::invalid_argument in the name of `function`. Compiled in lib/src.
const Device* find_device(const char* function, std::string_view name);

}  // namespace tessel::detail::reference
