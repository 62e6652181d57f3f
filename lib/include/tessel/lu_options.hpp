// Options of the dense and banded calls. They are public through tessel/lu.hpp and tessel/banded.hpp.
#pragma once

namespace tessel {

enum class Pivoting { partial, none };

struct LuOptions {
  Pivoting pivoting = Pivoting::partial;
};

/// Which matrix a solve with the factors of A is for: A, its transpose, or its conjugate transpose.
enum class Transpose { none, transpose, conjugate };

struct LuSolveOptions {
  Transpose transpose = Transpose::none;
};

/// What a `team::` or `thread::` form returns, with nothing written, if its arguments do not fit together.
inline constexpr int bad_arguments = -1;

}  // namespace tessel
