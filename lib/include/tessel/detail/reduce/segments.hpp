// A reduction of segments, reduced to pointers; and the list in which its long segments wait.
#pragma once

#include <tessel/detail/backend/report_fault.hpp>
#include <tessel/detail/core/any_integers.hpp>
#include <tessel/detail/core/block_layout.hpp>
#include <tessel/detail/core/strided.hpp>
#include <tessel/detail/reduce/pairwise.hpp>
#include <tessel/detail/team/plus.hpp>

namespace tessel::detail::reduce {

/// The rows [begin, begin + length), whose result is number `index`.
struct Segment {
  i64 index;
  i64 begin;
  i64 length;
};

template <class In, class Out, class Op>
struct Reduction {
  /// Integers are added in a type in which they cannot overflow, and are checked when they are stored.
  static constexpr bool is_counting = std::is_integral_v<Out> && std::is_same_v<Op, Plus>;
  using Value =
      std::conditional_t<!is_counting, Out,
                         std::conditional_t<sizeof(In) == 8, Wide, std::conditional_t<std::is_signed_v<In>, i64, u64>>>;

  Strided<const In> values;
  Strided<Out> results;
  i64 rows;
  i64 columns;
  i64 value_column_stride;
  i64 result_column_stride;
  Out identity;
  Op op;
  FaultRecord* faults;

  TESSEL_FUNCTION Strided<const In> terms(i64 row, i64 column) const {
    return {&values[row] + column * value_column_stride, values.stride};
  }

  TESSEL_FUNCTION static Value value_of(const In& term) {
    if constexpr (std::is_same_v<Value, Wide>) {
      return Wide::of(term);
    } else {
      return static_cast<Value>(term);
    }
  }

  /// Stands in a register where a lane has no term. It is never joined.
  TESSEL_FUNCTION Value filler() const {
    if constexpr (is_counting) {
      return {};
    } else {
      return identity;
    }
  }

  TESSEL_FUNCTION void store_empty(i64 index, i64 column) const { result(index, column) = identity; }

  TESSEL_FUNCTION void store(i64 index, i64 column, const Value& total) const {
    if constexpr (!is_counting) {
      result(index, column) = op(identity, total);
    } else if (const Wide sum = widened(total); sum.fits(sizeof(Out), std::is_signed_v<Out>)) {
      result(index, column) = static_cast<Out>(sum.low);
    } else {
      report_fault(faults, DataFault::integer_overflow);
    }
  }

 private:
  TESSEL_FUNCTION Out& result(i64 index, i64 column) const {
    return results.data[index * results.stride + column * result_column_stride];
  }
};

/// A bad one is reported, and its length is -1.
TESSEL_FUNCTION Segment checked_segment(i64 index, i64 begin, i64 end, i64 rows, FaultRecord* faults) {
  if (static_cast<u64>(begin) > static_cast<u64>(end) || static_cast<u64>(end) > static_cast<u64>(rows)) {
    report_fault(faults, DataFault::bad_segment);
    return {index, 0, -1};
  }
  return {index, begin, end - begin};
}

struct OffsetSegments {
  AnyIntegers offsets;
  i64 count;

  TESSEL_FUNCTION Segment at(i64 index, i64 rows, FaultRecord* faults) const {
    return checked_segment(index, offsets[index], offsets[index + 1], rows, faults);
  }
};

/// A long segment is cut into chunks of a power of two, which are subtrees. Each has an entry, and they lie together.
template <class Value>
class ChunkList {
 public:
  struct Entry {
    Segment segment;
    i64 column;
    u32 first;
    /// 0 if the list had no room for them all, which only offsets that descend can cause.
    u32 count;
    u32 arrivals;
  };

  /// Lies after what `layout` has, in the block that acquire(bytes) gives.
  template <class Acquire>
  ChunkList(i64 rows, i64 columns, int chunk_rows, BlockLayout layout, const Acquire& acquire)
      : chunk_rows_(chunk_rows), capacity_(rows > chunk_rows ? static_cast<u32>(2 * rows / chunk_rows * columns) : 0) {
    const auto entries = layout.add<Entry>(capacity_);
    const auto ticket = layout.add<u32>(capacity_ > 0 ? 1 : 0);
    const auto totals = layout.add<Value>(capacity_);
    void* const block = acquire(layout.bytes());
    entries_ = entries.in(block);
    ticket_ = ticket.in(block);
    totals_ = totals.in(block);
  }

  /// `counter` starts as zero. The list leaves so many of its lowest bits to others.
  void count_in(u32* counter, int spare_bits = 0) {
    counter_ = counter;
    spare_bits_ = spare_bits;
  }

  TESSEL_FUNCTION u32* counter() const { return counter_; }
  /// For those who take the slots as they come free. It is zero once anything is listed.
  TESSEL_FUNCTION u32* ticket() const { return ticket_; }
  TESSEL_FUNCTION int chunk_rows() const { return chunk_rows_; }
  TESSEL_FUNCTION u32 capacity() const { return capacity_; }
  TESSEL_FUNCTION u32 size() const { return size_at(*counter_); }
  TESSEL_FUNCTION u32 size_at(u32 counted) const { return min(counted >> spare_bits_, capacity_); }
  TESSEL_FUNCTION Entry& operator[](u32 slot) const { return entries_[slot]; }
  TESSEL_FUNCTION Value& total(u32 slot) const { return totals_[slot]; }

  /// One thread calls this, and any then `describe` with what it returns.
  TESSEL_FUNCTION u32 reserve(const Segment& segment) const {
    if (size_at(load_relaxed(counter_)) == capacity_) {
      return capacity_;
    }
    const u32 first = add_relaxed(counter_, chunks_of(segment) << spare_bits_) >> spare_bits_;
    if (first == 0) {
      *ticket_ = 0;
    }
    return first;
  }

  TESSEL_FUNCTION void describe(const Segment& segment, i64 column, u32 first, int rank, int threads) const {
    const i64 end = i64{first} + chunks_of(segment);
    for (i64 slot = i64{first} + rank; slot < min<i64>(end, capacity_); slot += threads) {
      entries_[slot] = {segment, column, first, end <= capacity_ ? chunks_of(segment) : 0, 0};
    }
  }

  /// The rows of one entry.
  TESSEL_FUNCTION Segment chunk(u32 slot, const Entry& entry) const {
    const i64 skipped = i64{slot - entry.first} * chunk_rows_;
    return {entry.segment.index, entry.segment.begin + skipped, min<i64>(chunk_rows_, entry.segment.length - skipped)};
  }

 private:
  TESSEL_FUNCTION u32 chunks_of(const Segment& segment) const {
    return static_cast<u32>(ceil_div(segment.length, chunk_rows_));
  }

  int chunk_rows_;
  u32 capacity_;
  Entry* entries_ = nullptr;
  Value* totals_ = nullptr;
  u32* ticket_ = nullptr;
  u32* counter_ = nullptr;
  int spare_bits_ = 0;
};

}  // namespace tessel::detail::reduce
