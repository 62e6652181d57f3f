// Shapes of Views, and copies between them.
#include <cstring>
#include <tessel/detail/check/driver.hpp>

namespace tessel::detail::check {

ArrayShape ArrayShape::packed() const {
  ArrayShape shape = *this;
  std::size_t stride = 1;
  for (std::size_t dimension = extents.size(); dimension-- > 0; stride *= extents[dimension]) {
    shape.strides[dimension] = stride;
  }
  return shape;
}

std::size_t ArrayShape::count() const {
  std::size_t product = 1;
  for (const std::size_t extent : extents) {
    product *= extent;
  }
  return product;
}

std::size_t ArrayShape::span_bytes() const {
  std::size_t last = 0;
  for (std::size_t dimension = 0; dimension < extents.size(); ++dimension) {
    last += (extents[dimension] - 1) * strides[dimension];
  }
  return count() == 0 ? 0 : (last + 1) * element_bytes;
}

void rearrange(const char* from, const ArrayShape& from_shape, char* to, const ArrayShape& to_shape) {
  const std::size_t count = from_shape.count();
  const std::size_t size = from_shape.element_bytes;
  for (std::size_t element = 0; element < count; ++element) {
    std::size_t source = 0;
    std::size_t target = 0;
    for (std::size_t dimension = from_shape.extents.size(), left = element; dimension-- > 0;) {
      const std::size_t index = left % from_shape.extents[dimension];
      left /= from_shape.extents[dimension];
      source += index * from_shape.strides[dimension];
      target += index * to_shape.strides[dimension];
    }
    std::memcpy(to + target * size, from + source * size, size);
  }
}

}  // namespace tessel::detail::check
