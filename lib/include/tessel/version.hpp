// Tessel's version, which CMakeLists.txt reads from here. Before 1.0, a new minor version may need changes in your
// code.
#pragma once

#define TESSEL_VERSION_MAJOR 0
#define TESSEL_VERSION_MINOR 1
#define TESSEL_VERSION_PATCH 0

/// All three parts in one number: 10203 for 1.2.3.
#define TESSEL_VERSION (TESSEL_VERSION_MAJOR * 10000 + TESSEL_VERSION_MINOR * 100 + TESSEL_VERSION_PATCH)
