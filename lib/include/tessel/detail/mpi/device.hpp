// How the compiled code of the calls across ranks uses an execution space, without knowing Kokkos.
#pragma once

#include <cstddef>
#include <tessel/detail/mpi/steps.hpp>
#include <tessel/detail/permute/slabs.hpp>

namespace tessel::detail::mpi {

/// Work is queued in order. Pointers are to the space's memory unless they say otherwise.
class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  /// Whether MPI may be given this memory only if it is GPU-aware. Reference says so too, which tests the staging.
  [[nodiscard]] virtual bool is_gpu() const = 0;

  /// Sets the start of the workspace aside, once in a call. Sorts take what follows.
  virtual void hold(std::size_t bytes) = 0;
  /// That memory. It moves if the workspace grows, so ask after every sort has reserved.
  virtual char* held() = 0;

  virtual void copy(void* to, const void* from, i64 bytes) = 0;
  /// These two wait.
  virtual void upload(void* to, const void* from_host, i64 bytes) = 0;
  virtual void download(void* to_host, const void* from, i64 bytes) = 0;
  virtual void fence() = 0;

  virtual void run(const permute::Slabs& slabs, const permute::RowSources& sources) = 0;
  virtual void run(const FindRank& step, i64 n) = 0;
  virtual void run(const MoveIntegers& step, i64 n) = 0;
};

/// The local sort and search for one order of keys. Keys and values are contiguous.
class Sorter {
 public:
  Sorter() = default;
  Sorter(const Sorter&) = delete;
  Sorter& operator=(const Sorter&) = delete;
  virtual ~Sorter() = default;

  [[nodiscard]] virtual bool has_values() const = 0;
  /// A value has 4 or 8 bytes. With null keys, it only reserves workspace.
  virtual void sort(void* keys, void* values, int value_bytes, i64 n) = 0;
  virtual void answer(const void* sorted_keys, const Probe* probes, i64* answers, i64 count) = 0;
};

/// One rank's tournaments, numbered from 0. Each has size() draws, which lie together.
class Selector {
 public:
  Selector() = default;
  Selector(const Selector&) = delete;
  Selector& operator=(const Selector&) = delete;
  virtual ~Selector() = default;

  [[nodiscard]] virtual int size() const = 0;
  virtual void draw(i64 first, i64 count, i64* draws) = 0;
  /// Writes the winners, given the fitness of each draw.
  virtual void decide(i64 first, i64 count, const void* scores) = 0;
};

}  // namespace tessel::detail::mpi
