// How the compiled code of the calls across ranks uses an execution space, without knowing Kokkos.
#pragma once

#include <cstddef>
#include <tessel/detail/mpi/destinations.hpp>
#include <tessel/detail/mpi/ghost_sums.hpp>
#include <tessel/detail/mpi/steps.hpp>
#include <tessel/detail/permute/slabs.hpp>
#include <vector>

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

  /// Sets the start of the workspace aside, in place of what it held before. Sorts and lists take what follows.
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
  virtual void run(const FetchKeys& step, i64 n) = 0;
  virtual void run(const TakeSums& step, i64 n) = 0;
  virtual void run(const AddSums& step, i64 n) = 0;
  virtual void run(const Moves& moves, i64 rows) = 0;

  /// How many of n rows have each key, but 0 for the own. It takes the workspace, and waits.
  virtual std::vector<i64> count_leavers(const Destinations& destinations, i64 n) = 0;
  /// Lists the first `room` of the n rows that pass, and waits to say how many that was.
  virtual i64 list(const KeyTest& test, i64 n, const AnyIntegers& rows, i64 room) = 0;
  virtual void reserve_list(i64 n) = 0;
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
