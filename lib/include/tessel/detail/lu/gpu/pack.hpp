// Neighbouring entries of scratch, which one instruction reads or writes.
#pragma once

namespace tessel::detail::lu {

template <class T>
struct alignas(16) Pack {
  static constexpr int size = 16 / sizeof(T);
  T entries[size];
};

}  // namespace tessel::detail::lu
