// The Mandelbrot set on tessel::for_each_tile. Tiles inside the set take far longer than the others, and the queue
// keeps every team busy all the same.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <tessel/math.hpp>
#include <tessel/queue.hpp>

namespace tessel::examples {

/// Steps of z -> z^2 + c until |z| > 2, or `limit`. No product is left for a compiler to fuse, so every space agrees.
KOKKOS_INLINE_FUNCTION int escape_time(double c_re, double c_im, int limit) {
  double re = 0;
  double im = 0;
  for (int step = 0; step < limit; ++step) {
    const double re_squared = rounded_product(re, re);
    const double im_squared = rounded_product(im, im);
    if (re_squared + im_squared > 4) {
      return step;
    }
    im = rounded_product(re + re, im) + c_im;
    re = re_squared - im_squared + c_re;
  }
  return limit;
}

/// The body for one tile of `image`, a rank-2 View of int.
template <class Image>
struct MandelbrotTile {
  Image image;
  int iterations;

  KOKKOS_INLINE_FUNCTION void draw(std::int64_t row, std::int64_t col) const {
    const auto height = static_cast<double>(image.extent(0));
    const auto width = static_cast<double>(image.extent(1));
    const double pixel = 3 / width > 2.5 / height ? 3 / width : 2.5 / height;  // the whole set fits
    const double re = rounded_product(static_cast<double>(col) + 0.5 - width / 2, pixel) - 0.75;
    const double im = rounded_product(height / 2 - 0.5 - static_cast<double>(row), pixel);
    image(row, col) = escape_time(re, im, iterations);
  }

  template <class Member>
  KOKKOS_INLINE_FUNCTION void operator()(const Member& member, const Tile& tile) const {
    // Neighbouring threads take neighbouring addresses, whichever the layout.
    for_each_cell(member, tile, [&](std::int64_t row, std::int64_t col) { draw(row, col); });
  }
};

template <class On, class Image>
void mandelbrot(On&& on, const Image& image, int tile_size, int iterations) {
  for_each_tile(on, "mandelbrot", tiling_of(image, tile_size, tile_size), MandelbrotTile<Image>{image, iterations});
}

}  // namespace tessel::examples
