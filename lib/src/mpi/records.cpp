#include "mpi/records.hpp"

#include <tessel/detail/core/error.hpp>

namespace tessel::detail::mpi {
namespace {

/// Whether the elements follow one another with the last index fastest.
bool is_dense(const RowArray& array) {
  i64 stride = array.element_bytes;
  for (int d = array.rank - 1; d >= 0; stride *= array.extents[d--]) {
    if (array.extents[d] > 1 && array.strides[d] != stride) {
      return false;
    }
  }
  return true;
}

void move_rows(Device& device, const RowArray& from, const RowArray& to, i64 n, const AnyIntegers& order) {
  if (n == 0 || from.row_bytes() == 0) {
    return;
  }
  if (order.data == nullptr && is_dense(from) && is_dense(to)) {
    device.copy(to.data, from.data, n * from.row_bytes());
    return;
  }
  using Leg = permute::RowSources::Leg;
  permute::Slabs slabs;
  permute::append_slabs(slabs, from, to);
  device.run(slabs, {n, order, nullptr, order.data != nullptr ? Leg::only : Leg::copy});
}

}  // namespace

Records::Records(const Payload& payload) : payload_(payload), offsets_(payload.sources.size()) {
  // The fields with the widest words come first, so each is aligned and only the record's end is padded.
  const auto word_of = [](const RowArray& array) { return min<i64>(array.element_bytes & -array.element_bytes, 8); };
  i64 alignment = 1;
  for (i64 word = 8; word >= 1; word /= 2) {
    for (std::size_t i = 0; i < offsets_.size(); ++i) {
      if (const RowArray& array = payload.sources[i].array; word_of(array) == word) {
        offsets_[i] = bytes_;
        bytes_ += array.row_bytes();
        alignment = max(alignment, word);
      }
    }
  }
  bytes_ = ceil_div(bytes_, alignment) * alignment;
}

RowArray Records::field(std::size_t array, char* records, i64 n) const {
  RowArray field = payload_.sources[array].array;
  field.data = records + offsets_[array];
  field.extents[0] = n;
  field.strides[0] = bytes_;
  i64 stride = field.element_bytes;
  for (int d = field.rank - 1; d > 0; stride *= field.extents[d--]) {
    field.strides[d] = stride;
  }
  return field;
}

void Records::pack(Device& device, char* records, i64 n, const AnyIntegers& order) const {
  for (std::size_t i = 0; i < offsets_.size(); ++i) {
    move_rows(device, payload_.sources[i].array, field(i, records, n), n, order);
  }
}

void Records::unpack(Device& device, char* records, i64 n, const AnyIntegers& order) const {
  for (std::size_t i = 0; i < offsets_.size(); ++i) {
    move_rows(device, field(i, records, n), payload_.targets[i].array, n, order);
  }
}

void require_rows(const char* function, const std::vector<NamedRows>& arrays, i64 rows, const char* before,
                  const char* after) {
  for (const NamedRows& named : arrays) {
    if (named.array.extents[0] < rows) {
      throw_invalid(function, "the View \"", named.label, "\" has ", named.array.extents[0], " rows but ", before, rows,
                    after);
    }
  }
}

i64 fewest_rows(const std::vector<NamedRows>& arrays) {
  i64 rows = INT64_MAX;
  for (const NamedRows& named : arrays) {
    rows = min(rows, named.array.extents[0]);
  }
  return rows;
}

}  // namespace tessel::detail::mpi
