// Sid's Kokkos has no Serial. Where the tests and programs name it as their oracle, they get OpenMP.
#pragma once

namespace Kokkos {
class OpenMP;
using Serial = OpenMP;
}  // namespace Kokkos
