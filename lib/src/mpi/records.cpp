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

}  // namespace

RowArray rows_from(RowArray array, i64 first) {
  array.data += first * array.strides[0];
  array.extents[0] -= first;
  return array;
}

void RowCopy::add(const RowArray& from, const RowArray& to) {
  if (n_ == 0 || from.row_bytes() == 0) {
    return;
  }
  if (order_.data == nullptr && is_dense(from) && is_dense(to)) {
    device_.copy(to.data, from.data, n_ * from.row_bytes());
  } else {
    permute::append_slabs(slabs_, from, to);
  }
}

void RowCopy::finish() const {
  using Leg = permute::RowSources::Leg;
  if (!slabs_.empty()) {
    device_.run(slabs_, {n_, order_, {}, order_.data != nullptr ? Leg::only : Leg::copy});
  }
}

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
  RowCopy copy(device, n, order);
  for (std::size_t i = 0; i < offsets_.size(); ++i) {
    copy.add(payload_.sources[i].array, field(i, records, n));
  }
  copy.finish();
}

void Records::unpack(Device& device, char* records, i64 n, const AnyIntegers& order, i64 first) const {
  RowCopy copy(device, n, order);
  for (std::size_t i = 0; i < offsets_.size(); ++i) {
    copy.add(field(i, records, n), rows_from(payload_.targets[i].array, first));
  }
  copy.finish();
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
