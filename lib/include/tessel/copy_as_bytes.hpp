// Which types Tessel may move as bytes, beside those that are trivially copyable.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <type_traits>

namespace tessel {

/// Specialise this as std::true_type for a type that has its own copy constructor or assignment, but whose copy is its
/// bytes. Sorts, bundles, scans and reductions then take it.
template <class T>
struct copy_as_bytes : std::is_trivially_copyable<T> {};  // NOLINT(readability-identifier-naming): a trait, as in std

template <class Real>
struct copy_as_bytes<Kokkos::complex<Real>> : copy_as_bytes<Real> {};
template <class First, class Second>
struct copy_as_bytes<Kokkos::pair<First, Second>> : std::conjunction<copy_as_bytes<First>, copy_as_bytes<Second>> {};
template <class T, std::size_t N>
struct copy_as_bytes<Kokkos::Array<T, N>> : copy_as_bytes<T> {};

}  // namespace tessel
