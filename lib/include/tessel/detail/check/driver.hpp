// The part of a check that needs no Kokkos. Compiled in lib/src.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace tessel {

struct CheckOptions;
struct Report;

}  // namespace tessel

namespace tessel::detail::check {

/// How a View's elements lie in its memory. Strides count elements.
struct ArrayShape {
  std::size_t element_bytes = 1;
  std::vector<std::size_t> extents;
  std::vector<std::size_t> strides;

  /// The same extents with no gaps, and the last index fastest.
  [[nodiscard]] ArrayShape packed() const;
  [[nodiscard]] std::size_t count() const;
  /// From the first element to the end of the last.
  [[nodiscard]] std::size_t span_bytes() const;
};

/// Copies each element to the place that the same indices have in `to`.
void rearrange(const char* from, const ArrayShape& from_shape, char* to, const ArrayShape& to_shape);

enum class Scalar { signed_integer, unsigned_integer, real, other };

struct Output {
  std::string name;
  ArrayShape shape;  // packed
  std::vector<char> bytes;
  /// An element is one scalar, or for a complex number two.
  Scalar scalar = Scalar::other;
  std::size_t scalar_bytes = 1;
  double tolerance = 0;
  /// The kernel that last wrote it on Reference, if that is known.
  std::string writer;
};

struct RealSpace {
  std::string name;
  std::function<std::vector<Output>()> run;
};

struct Plan {
  std::string name;
  const CheckOptions& options;
  /// Runs the body on Reference(), whose options are those of the run.
  std::function<std::vector<Output>()> on_reference;
  /// Serial first, if it is there.
  std::vector<RealSpace> real_spaces;
  /// Why this build's atomics cannot be watched, or null if they can.
  const char* blind_spot = nullptr;
};

Report run(const Plan& plan);

/// Whether a check is, on any thread.
bool is_under_way();
/// Throws std::logic_error if one is.
void require_no_check();

// What the calling thread does while a check runs its body. Outside a check these do nothing.

/// `block` is what Kokkos's tool interface gives: for a View, the header that comes before its `bytes` of data.
void note_allocation(const char* label, const void* block, std::size_t bytes, std::size_t header_bytes);
void note_deallocation(const void* block);
void note_kernel_begin(const char* label);
void note_kernel_end();
/// Gives the shape of the View whose data starts there, for reports. Returns the kernel that last wrote to it.
std::string note_shape(const void* data, const ArrayShape& shape);
/// Says that the View there has no element past `bytes`, though its allocation may be rounded up.
void note_exact_size(const void* data, std::size_t bytes);
bool is_on_real_space();

}  // namespace tessel::detail::check
