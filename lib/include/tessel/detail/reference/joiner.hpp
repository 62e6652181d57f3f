// The init, join and final of a reduction or scan, whichever of them a reducer or functor defines.
#pragma once

#include <Kokkos_Core.hpp>
#include <tessel/detail/reference/fibers.hpp>
#include <type_traits>
#include <utility>

namespace tessel::detail::reference {

/// A source that defines none of the three, and so sums.
struct NoOperations {};

template <class Source, class = void>
inline constexpr bool joins_arrays = false;
template <class Source>
inline constexpr bool joins_arrays<Source, std::enable_if_t<std::is_array_v<typename Source::value_type>>> = true;

// Each macro call defines a type whose static `call` exists if the source has the operation for those arguments.
#define TESSEL_DEFINE_OPERATION(Name, member)                                        \
  struct Name {                                                                      \
    TESSEL_MAY_CALL_HOST                                                             \
    template <class Source, class... Arguments>                                      \
    TESSEL_FUNCTION static auto call(const Source& source, Arguments&&... arguments) \
        -> decltype(void(source.member(arguments...))) {                             \
      source.member(arguments...);                                                   \
    }                                                                                \
  }
TESSEL_DEFINE_OPERATION(InitOperation, init);
TESSEL_DEFINE_OPERATION(JoinOperation, join);
TESSEL_DEFINE_OPERATION(FinalOperation, final);
#undef TESSEL_DEFINE_OPERATION

template <class Void, class Operation, class... Arguments>
inline constexpr bool can_call = false;
template <class Operation, class... Arguments>
inline constexpr bool can_call<decltype(Operation::call(std::declval<Arguments>()...)), Operation, Arguments...> = true;

/// Has the interface of Kokkos 4's own wrapper: a value is passed as a pointer to its `length()` elements.
template <class Source, class T, class Tag = void>
struct Joiner {
  using value_type = T;  // NOLINT(readability-identifier-naming): Kokkos's name
  const Source& source;

  TESSEL_FUNCTION int length() const {
    if constexpr (joins_arrays<Source>) {
      return static_cast<int>(source.value_count);
    } else {
      return 1;
    }
  }

  /// The value as a functor takes it.
  template <class Element>
  TESSEL_FUNCTION static std::conditional_t<joins_arrays<Source>, Element*, Element&> reference(Element* value) {
    if constexpr (joins_arrays<Source>) {
      return value;
    } else {
      return *value;
    }
  }

  TESSEL_FUNCTION void init(T* value) const {
    if constexpr (has<InitOperation, T>) {
      apply<InitOperation>(value);
    } else {
      for (int i = 0; i < length(); ++i) {
        value[i] = T();
      }
    }
  }

  TESSEL_MAY_CALL_HOST
  TESSEL_FUNCTION void join(T* total, const T* part) const {
    if constexpr (has<JoinOperation, T, const T>) {
      apply<JoinOperation>(total, part);
    } else {
      for (int i = 0; i < length(); ++i) {
        total[i] += part[i];
      }
    }
  }

  TESSEL_FUNCTION void final([[maybe_unused]] T* value) const {
    if constexpr (has<FinalOperation, T>) {
      apply<FinalOperation>(value);
    }
  }

 private:
  template <class Element>
  using Passed = std::conditional_t<joins_arrays<Source>, Element*, Element&>;
  using Label = std::conditional_t<std::is_void_v<Tag>, NoOperations, Tag>;

  template <class Operation, class... Elements>
  static constexpr bool tagged = !std::is_void_v<Tag> && can_call<void, Operation, Source, Label, Passed<Elements>...>;
  template <class Operation, class... Elements>
  static constexpr bool has = tagged<Operation, Elements...> || can_call<void, Operation, Source, Passed<Elements>...>;

  template <class Operation, class... Elements>
  TESSEL_FUNCTION void apply(Elements*... values) const {
    if constexpr (tagged<Operation, Elements...>) {
      Operation::call(source, Label{}, reference(values)...);
    } else {
      Operation::call(source, reference(values)...);
    }
  }
};

/// The type that a scan's functor adds up. Policy is void for a nested scan.
template <class Policy, class Functor>
using ScanValue = typename Kokkos::Impl::FunctorAnalysis<Kokkos::Impl::FunctorPatternInterface::SCAN, Policy, Functor
#if KOKKOS_VERSION >= 40100
                                                         ,
                                                         void
#endif
                                                         >::value_type;

}  // namespace tessel::detail::reference
