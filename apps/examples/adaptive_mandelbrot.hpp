// The Mandelbrot set on tessel::run_tasks, by Mariani and Silver's subdivision: a rectangle whose border has one colour
// is filled with it, and any other is cut in two. A detail thinner than a pixel can slip through a border, so a few
// pixels may differ from mandelbrot.hpp's. They are the same on every space.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <tessel/queue.hpp>

#include "mandelbrot.hpp"

namespace tessel::examples {

/// Rows top to bottom of columns left to right, all included.
struct Frame {
  int top;
  int bottom;
  int left;
  int right;
  /// Whether the border is drawn. A parent draws its children's, and they read it.
  bool bordered;
};

template <class Image>
struct SubdivideFrame {
  /// Below this many pixels inside, a cut saves less than it costs.
  static constexpr int least_to_cut = 512;

  MandelbrotTile<Image> painter;
  Walk walk;

  template <class Member, class Spawn>
  KOKKOS_INLINE_FUNCTION void operator()(const Member& member, const Frame& frame, const Spawn& spawn) const {
    const Tile inside{0, frame.top + 1, frame.bottom, frame.left + 1, frame.right, 0, 1, walk};
    const bool leads = member.team_rank() == 0;
    if (!frame.bordered) {
      for (int i = member.team_rank(); i < border_length(frame); i += member.team_size()) {
        const Pixel pixel = on_border(frame, i);
        painter.draw(pixel.row, pixel.col);
      }
      if (leads) {
        spawn({frame.top, frame.bottom, frame.left, frame.right, true});
      }
    } else if (inside.cells() < least_to_cut) {
      painter(member, inside);
    } else if (const int colour = painter.image(frame.top, frame.left); has_only(member, frame, colour)) {
      for_each_cell(member, inside, [&](std::int64_t row, std::int64_t col) { painter.image(row, col) = colour; });
    } else if (inside.rows() > inside.cols()) {
      const int row = (frame.top + frame.bottom) / 2;
      painter(member, Tile{0, row, row + 1, inside.col_begin, inside.col_end});
      if (leads) {
        spawn({frame.top, row, frame.left, frame.right, true});
        spawn({row, frame.bottom, frame.left, frame.right, true});
      }
    } else {
      const int col = (frame.left + frame.right) / 2;
      painter(member, Tile{0, inside.row_begin, inside.row_end, col, col + 1});
      if (leads) {
        spawn({frame.top, frame.bottom, frame.left, col, true});
        spawn({frame.top, frame.bottom, col, frame.right, true});
      }
    }
  }

  struct Pixel {
    int row;
    int col;
  };

  KOKKOS_INLINE_FUNCTION static int border_length(const Frame& frame) {
    return 2 * (frame.right - frame.left + frame.bottom - frame.top);
  }

  /// The top and right sides, and then the same turned half round.
  KOKKOS_INLINE_FUNCTION static Pixel on_border(const Frame& frame, int i) {
    const int half = border_length(frame) / 2;
    const int along = i < half ? i : i - half;
    const int across = along < frame.right - frame.left ? along : frame.right - frame.left;
    const int down = along - across;
    return i < half ? Pixel{frame.top + down, frame.left + across} : Pixel{frame.bottom - down, frame.right - across};
  }

  template <class Member>
  KOKKOS_INLINE_FUNCTION bool has_only(const Member& member, const Frame& frame, int colour) const {
    int others = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(member, border_length(frame)),
        [&](int i, int& count) {
          const Pixel pixel = on_border(frame, i);
          count += painter.image(pixel.row, pixel.col) != colour ? 1 : 0;
        },
        others);
    return others == 0;
  }
};

/// Holds the first tasks: a grid of frames that do not touch, so that many teams have work from the start.
template <class Image>
class AdaptiveMandelbrot {
 public:
  /// `image` is a rank-2 View of int, at least 2 x 2.
  explicit AdaptiveMandelbrot(const Image& image, int frame_size = 256) : image_(image) {
    const auto rows = static_cast<std::int64_t>(image.extent(0));
    const auto cols = static_cast<std::int64_t>(image.extent(1));
    const int down = rows < frame_size ? 1 : static_cast<int>(rows / frame_size);
    const int across = cols < frame_size ? 1 : static_cast<int>(cols / frame_size);
    frames_ = Frames("frames", down * across);
    const auto on_host = Kokkos::create_mirror_view(frames_);
    for (int i = 0; i < down; ++i) {
      for (int j = 0; j < across; ++j) {
        on_host(i * across + j) = {static_cast<int>(rows * i / down), static_cast<int>(rows * (i + 1) / down - 1),
                                   static_cast<int>(cols * j / across), static_cast<int>(cols * (j + 1) / across - 1),
                                   false};
      }
    }
    Kokkos::deep_copy(frames_, on_host);
  }

  template <class On>
  void draw(On&& on, int iterations, const QueueOptions& options = {}) const {
    const SubdivideFrame<Image> body{{image_, iterations}, tiling_of(image_, 1, 1).walk};
    run_tasks(on, "mandelbrot", frames_, body, options);
  }

 private:
  using Frames = Kokkos::View<Frame*, typename Image::memory_space>;

  Image image_;
  Frames frames_;
};

}  // namespace tessel::examples
