// Functions that are defined between these two marks may use the named instruction sets, whatever the build assumes.
// Include every header before them, or its inline functions would too.
#pragma once

#define TESSEL_TARGET_PRAGMA(words) _Pragma(#words)

#ifdef __clang__
#define TESSEL_BEGIN_TARGET(sets) \
  TESSEL_TARGET_PRAGMA(clang attribute push(__attribute__((target(sets))), apply_to = function))
#define TESSEL_END_TARGET _Pragma("clang attribute pop")
#else
#define TESSEL_BEGIN_TARGET(sets) _Pragma("GCC push_options") TESSEL_TARGET_PRAGMA(GCC target(sets))
#define TESSEL_END_TARGET _Pragma("GCC pop_options")
#endif
