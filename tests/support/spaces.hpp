// Typed test suites that run on every enabled execution space. A test's name holds its space's, which ctest filters on.
#pragma once

#include <gtest/gtest.h>

#include <Kokkos_Core.hpp>
#include <string>
#include <tessel/check.hpp>
#include <tessel/tessel.hpp>
#include <type_traits>
#include <utility>
#include <vector>

namespace tessel::test {

// With no Serial, OpenMP already has its place.
#if defined(KOKKOS_ENABLE_OPENMP) && defined(KOKKOS_ENABLE_SERIAL)
#define TESSEL_AND_OPENMP , Kokkos::OpenMP
#else
#define TESSEL_AND_OPENMP
#endif
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
#define TESSEL_AND_GPU , Kokkos::DefaultExecutionSpace
#else
#define TESSEL_AND_GPU
#endif

// The sanitizers and clang-tidy take minutes for each space, so the gate gives them one.
#ifdef TESSEL_TEST_OPENMP_ONLY
using AllSpaces = testing::Types<Kokkos::OpenMP>;
using CpuSpaces = AllSpaces;
#else
using AllSpaces = testing::Types<Kokkos::Serial TESSEL_AND_OPENMP, Reference TESSEL_AND_GPU>;
using CpuSpaces = testing::Types<Kokkos::Serial TESSEL_AND_OPENMP>;
#endif
using GpuSpaces = testing::Types<Reference TESSEL_AND_GPU>;

struct SpaceNames {
  template <class Exec>
  static std::string GetName(int /*index*/) {  // NOLINT(readability-identifier-naming): GoogleTest's interface
    return Exec::name();
  }
};

/// What the test program's --lanes and --limits flags chose.
inline ReferenceOptions& reference_options() {
  static ReferenceOptions options;
  return options;
}

/// Whether the test program has the flag --small.
inline bool small_inputs_everywhere = false;

/// Reference is slow, and takes a few tiles where the others take many. So does any space under a slow sanitizer.
template <class Exec>
bool small_inputs() {
  return std::is_same_v<Exec, Reference> || small_inputs_everywhere;
}

/// For sizes on both sides of a GPU's thresholds. A CPU takes Reference's.
template <class Exec>
auto itself_if_gpu([[maybe_unused]] const Exec& exec) {
  if constexpr (detail::is_gpu<Exec>) {
    return exec;
  } else {
    return Reference();
  }
}

template <class Exec>
Exec instance() {
  if constexpr (std::is_same_v<Exec, Reference>) {
    return Reference(reference_options());
  } else {
    return Exec();
  }
}

/// Two instances that can work at the same time, if this Kokkos has such; otherwise one instance twice.
template <class Exec>
std::pair<Exec, Exec> two_instances(const Exec& exec) {
#if KOKKOS_VERSION >= 40100
  if constexpr (!std::is_same_v<Exec, Reference>) {
    const auto parts = Kokkos::Experimental::partition_space(exec, std::vector{1, 1});
    return {parts[0], parts[1]};
  }
#endif
  return {exec, exec};
}

/// Sets every byte of a Context's workspace, as an earlier call might have.
template <class Exec>
void poison_workspace(Context<Exec>& context) {
  auto* const bytes = static_cast<unsigned char*>(detail::ContextAccess::workspace(context).acquire(0));
  const std::vector<unsigned char> poison(context.bytes(), 0xC5);
  Kokkos::deep_copy(Kokkos::View<unsigned char*, typename Exec::memory_space>(bytes, poison.size()),
                    Kokkos::View<const unsigned char*, Kokkos::HostSpace>(poison.data(), poison.size()));
}

template <class Exec>
class OnSpace : public testing::Test {
 protected:
  /// The test's Context, with its workspace poisoned.
  Context<Exec>& context() {
    poison_workspace(context_);
    return context_;
  }

  const Exec& exec() const { return context_.space(); }

 private:
  Context<Exec> context_{instance<Exec>()};
};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define TESSEL_SUITE_ON(Name, Spaces)                 \
  template <class Exec>                               \
  class Name : public tessel::test::OnSpace<Exec> {}; \
  TYPED_TEST_SUITE(Name, tessel::test::Spaces, tessel::test::SpaceNames)
// NOLINTEND(bugprone-macro-parentheses)

/// A suite whose name starts with Stress runs under the ctest label `stress`.
#define TESSEL_SUITE(Name) TESSEL_SUITE_ON(Name, AllSpaces)

}  // namespace tessel::test
