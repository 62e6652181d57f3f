// Whether a tool watches the program's accesses to memory.
#pragma once

namespace tessel::detail {

/// Whether the program has the checker's or ThreadSanitizer's callbacks, which do not see what compiled code touches.
bool accesses_are_watched();

}  // namespace tessel::detail
