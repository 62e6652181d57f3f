// Packs a row of each array into one record, so that any number of arrays travels in one message.
#pragma once

#include <tessel/detail/mpi/jobs.hpp>
#include <vector>

namespace tessel::detail::mpi {

/// The layout depends on the rows' types and shapes alone, so it is the same on every rank. An `order` with no data
/// stands for 0, 1, 2, ...
class Records {
 public:
  explicit Records(const Payload& payload);

  [[nodiscard]] i64 bytes() const { return bytes_; }

  /// Record i takes row order[i] of the sources.
  void pack(Device& device, char* records, i64 n, const AnyIntegers& order = {}) const;
  /// Row `first` + i of the targets takes record order[i].
  void unpack(Device& device, char* records, i64 n, const AnyIntegers& order = {}, i64 first = 0) const;

  /// The fields of one array in n records.
  [[nodiscard]] RowArray field(std::size_t array, char* records, i64 n) const;

 private:
  const Payload& payload_;
  std::vector<i64> offsets_;
  i64 bytes_ = 0;
};

/// The array from row `first` on.
RowArray rows_from(RowArray array, i64 first);

/// Queues a copy of n rows, where row i takes row order[i].
class RowCopy {
 public:
  RowCopy(Device& device, i64 n, const AnyIntegers& order = {}) : device_(device), n_(n), order_(order) {}

  /// A dense array in order goes at once, and the others together in `finish`.
  void add(const RowArray& from, const RowArray& to);
  void finish() const;

 private:
  Device& device_;
  i64 n_;
  AnyIntegers order_;
  permute::Slabs slabs_;
};

/// Throws unless each array has `rows` rows. The message ends "but <before><rows><after>".
void require_rows(const char* function, const std::vector<NamedRows>& arrays, i64 rows, const char* before,
                  const char* after = "");

/// INT64_MAX if there are no arrays.
i64 fewest_rows(const std::vector<NamedRows>& arrays);

}  // namespace tessel::detail::mpi
