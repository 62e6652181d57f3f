// Marks a short loop over lanes, which GCC would otherwise unroll before it could make vectors of it.
#pragma once

#if defined(__GNUC__) && !defined(__clang__)
#define TESSEL_VECTOR_LOOP _Pragma("GCC unroll 2")
#else
#define TESSEL_VECTOR_LOOP
#endif
