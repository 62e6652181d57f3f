// Gives golden cases their arrays, and keeps a copy of each to reset it from.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <memory>
#include <tessel/context.hpp>
#include <tessel/detail/backend/scalars.hpp>
#include <tessel/random.hpp>
#include <utility>
#include <vector>

#include "common/transfer.hpp"
#include "golden/golden_case.hpp"

namespace tessel::app {

/// Adds a hash of each byte and its place. A sum has no order, so any space gives the same.
template <class Exec>
struct HashBytes {
  static constexpr std::size_t threads = 8192;
  Vector<unsigned char, Exec> bytes;
  std::uint64_t first_place;
  Vector<std::uint64_t, Exec> total;

  KOKKOS_FUNCTION void operator()(int thread) const {
    std::uint64_t sum = 0;
    for (std::size_t i = thread; i < bytes.size(); i += threads) {
      std::uint64_t mixed = ((first_place + i) << 8 | bytes(i)) * 0x9E3779B97F4A7C15U;
      mixed = (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93U;
      sum += mixed ^ mixed >> 32;
    }
    Kokkos::atomic_add(&total(0), sum);
  }
};

/// Arrays that are made belong to the case that is added next. Their values depend on their seed alone.
template <class Exec>
class CaseList {
 public:
  explicit CaseList(Context<Exec>& context) : context_(context) {}

  [[nodiscard]] Context<Exec>& context() const { return context_; }

  template <class T>
  Vector<T, Exec> array(const std::vector<T>& values) {
    const auto* const first = reinterpret_cast<const unsigned char*>(values.data());
    const std::vector<unsigned char> bytes(first, first + values.size() * sizeof(T));
    arrays_.push_back({upload<Exec>(bytes), upload<Exec>(bytes)});
    return Vector<T, Exec>(reinterpret_cast<T*>(arrays_.back().now.data()), values.size());
  }

  /// An output. It starts with bytes that no call would choose.
  template <class T>
  Vector<T, Exec> blank(std::size_t size) {
    return Vector<T, Exec>(reinterpret_cast<T*>(array(std::vector<unsigned char>(size * sizeof(T), 0x5A)).data()),
                           size);
  }

  /// From 0 to `bound` - 1.
  template <class T>
  Vector<T, Exec> integers(std::size_t size, std::uint64_t bound) {
    return drawn<T>(size, [&](Random& random) { return random.below(bound); });
  }

  /// From -1 to 1.
  template <class T>
  Vector<T, Exec> reals(std::size_t size) {
    return drawn<T>(size, [](Random& random) { return 2 * random.uniform<T>() - 1; });
  }

  /// Real or complex, with each part from -1 to 1.
  template <class T>
  Vector<T, Exec> scalars(std::size_t size) {
    using Real = detail::RealOf<T>;
    return Vector<T, Exec>(reinterpret_cast<T*>(reals<Real>(size * (detail::is_real<T> ? 1 : 2)).data()), size);
  }

  /// `prepare` makes what the call needs from the arrays, such as factors.
  void add(std::string name, std::function<void()> call, const std::function<void()>& prepare = {}) {
    const auto arrays = std::make_shared<std::vector<Kept>>(std::exchange(arrays_, {}));
    const auto reset = [exec = context_.space(), arrays, prepare] {
      for (const Kept& kept : *arrays) {
        Kokkos::deep_copy(exec, kept.now, kept.start);
      }
      if (prepare) {
        prepare();
      }
    };
    const auto digest = [&context = context_, arrays, total = uninitialized<Exec, std::uint64_t>(1)] {
      return digest_of(context, *arrays, total);
    };
    cases_.push_back({std::move(name), reset, std::move(call), digest});
  }

  [[nodiscard]] const std::vector<GoldenCase>& cases() const { return cases_; }

 private:
  struct Kept {
    Vector<unsigned char, Exec> now;
    Vector<unsigned char, Exec> start;
  };

  /// The stream does not depend on other cases, so that a new one changes no digest.
  template <class T, class Draw>
  Vector<T, Exec> drawn(std::size_t size, const Draw& draw) {
    Random random(size, arrays_.size());
    std::vector<T> values(size);
    for (T& value : values) {
      value = static_cast<T>(draw(random));
    }
    return array(values);
  }

  static std::uint64_t digest_of(Context<Exec>& context, const std::vector<Kept>& arrays,
                                 const Vector<std::uint64_t, Exec>& total) {
    const Exec& exec = context.space();
    std::uint64_t digest = 0;
    const Kokkos::View<std::uint64_t*, Kokkos::HostSpace> on_host(&digest, 1);
    Kokkos::deep_copy(exec, total, on_host);
    std::uint64_t place = 0;
    for (const Kept& kept : arrays) {
      Kokkos::parallel_for("golden digest", Kokkos::RangePolicy<Exec>(exec, 0, HashBytes<Exec>::threads),
                           HashBytes<Exec>{kept.now, place, total});
      place += kept.now.size();
    }
    Kokkos::deep_copy(exec, on_host, total);
    context.wait();
    return digest;
  }

  Context<Exec>& context_;
  std::vector<Kept> arrays_;
  std::vector<GoldenCase> cases_;
};

/// Enough elements for several teams on every space, and a last tile that is not full.
inline constexpr std::size_t case_size = 100003;

}  // namespace tessel::app
