# tessel_pinned: the headers of the golden cases, and their pinned digests as pinned.hpp declares them.
set(digests_file "${Tessel_SOURCE_DIR}/tests/core/digests.txt")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${digests_file}")
file(READ "${digests_file}" digests)
file(CONFIGURE OUTPUT pinned.cpp CONTENT [[
#include "golden/pinned.hpp"

const char* const tessel::app::pinned_digests_text = R"(@digests@)";
]] @ONLY)
add_library(tessel_pinned STATIC EXCLUDE_FROM_ALL "${CMAKE_CURRENT_BINARY_DIR}/pinned.cpp")
tessel_host_target(tessel_pinned)
target_include_directories(tessel_pinned PUBLIC "${Tessel_SOURCE_DIR}/apps")
