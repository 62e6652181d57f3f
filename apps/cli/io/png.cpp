// PNG through libpng. Samples are read as stored, with no gamma or scaling; a palette gives its colours.
#include <png.h>

#include <algorithm>
#include <csetjmp>
#include <utility>

#include "cli/io/formats.hpp"
#include "cli/io/memory.hpp"
#include "cli/io/message.hpp"

namespace tessel::cli {
namespace {

class PngReader {
 public:
  PngReader(std::string path, std::string_view content)
      : path_(std::move(path)),
        rest_(content),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, png_const_charp) {})),
        info_(png_create_info_struct(png_)) {
    if (info_ == nullptr) {
      throw std::bad_alloc();
    }
    png_set_read_fn(png_, this, on_read);
  }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

  Array read() {
    check_not_cut();
    guarded([&] {
      png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);  // text and profiles stay packed
      png_read_info(png_, info_);
      png_set_benign_errors(png_, 0);  // such as more rows than the header gives
    });
    const std::size_t height = png_get_image_height(png_, info_);
    const std::size_t width = png_get_image_width(png_, info_);
    constexpr std::size_t deflate_best_ratio = 1032;
    if (png_get_rowbytes(png_, info_) * height / deflate_best_ratio > rest_.size()) {
      throw InputError(path_, "the file is too short to hold its " + describe({width, height}) + " pixels");
    }

    const bool palette = png_get_color_type(png_, info_) == PNG_COLOR_TYPE_PALETTE;
    const int depth = palette ? 8 : png_get_bit_depth(png_, info_);
    guarded([&] {
      (palette ? png_set_palette_to_rgb : png_set_packing)(png_);
      if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) {
        png_set_swap(png_);
      }
      passes_ = png_set_interlace_handling(png_);
      png_read_update_info(png_, info_);
    });
    const std::vector<std::size_t> shape{height, width, png_get_channels(png_, info_)};
    return {shape, depth == 16 ? samples<std::uint16_t>(shape) : samples<std::uint8_t>(shape), std::size_t{1} << depth};
  }

 private:
  /// libpng reports an error by a long jump, so `calls` must hold no object with a destructor.
  template <class Calls>
  void guarded(const Calls& calls) {
    if (setjmp(png_jmpbuf(png_)) != 0) {  // NOLINT(cert-err52-cpp): libpng's interface
      throw InputError(path_, std::string("bad PNG: ") + message_);
    }
    calls();
  }

  /// Walks the chunks to the last, which takes no unpacking.
  void check_not_cut() const {
    constexpr std::size_t signature = 8;
    constexpr std::size_t frame = 12;  // a chunk's length, name and checksum
    for (std::size_t at = signature; at + frame <= rest_.size();
         at += frame + png_get_uint_32(reinterpret_cast<png_const_bytep>(rest_.data() + at))) {
      if (rest_.substr(at + 4, 4) == "IEND") {
        return;
      }
    }
    throw InputError(path_, "bad PNG: the file is cut short or damaged; its " + counted(rest_.size(), "byte") +
                                " do not reach a last chunk");
  }

  /// Memory is touched only as rows arrive, so a header that overstates the size costs little.
  template <class Sample>
  Elements samples(const std::vector<std::size_t>& shape) {
    std::vector<Sample> values;
    values.reserve(affordable_size(path_, shape, sizeof(Sample)));
    const std::size_t row_length = shape[1] * shape[2];
    for (int pass = 0; pass < passes_; ++pass) {
      for (std::size_t row = 0; row < shape[0]; ++row) {
        values.resize(std::max(values.size(), (row + 1) * row_length));
        guarded([&] { png_read_row(png_, reinterpret_cast<png_bytep>(values.data() + row * row_length), nullptr); });
      }
    }
    guarded([&] { png_read_end(png_, nullptr); });
    return values;
  }

  static void on_read(png_structp png, png_bytep to, std::size_t bytes) {
    std::string_view& rest = static_cast<PngReader*>(png_get_io_ptr(png))->rest_;
    if (rest.size() < bytes) {
      png_error(png, "the file is cut short");
    }
    std::copy_n(rest.begin(), bytes, to);
    rest.remove_prefix(bytes);
  }

  [[noreturn]] static void on_error(png_structp png, png_const_charp message) {
    auto& kept = static_cast<PngReader*>(png_get_error_ptr(png))->message_;
    kept[std::string_view(message).copy(kept, sizeof kept - 1)] = '\0';
    png_longjmp(png, 1);
  }

  std::string path_;
  std::string_view rest_;
  int passes_ = 1;
  char message_[200] = {};
  png_structp png_;
  png_infop info_;
};

}  // namespace

Array parse_png(const std::string& path, std::string_view content) { return PngReader(path, content).read(); }

std::string format_png(const std::string& path, std::size_t width, std::size_t height,
                       const std::vector<std::uint8_t>& rgb) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = static_cast<png_uint_32>(width);
  image.height = static_cast<png_uint_32>(height);
  image.format = PNG_FORMAT_RGB;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string content(size, '\0');
  if (png_image_write_to_memory(&image, content.data(), &size, 0, rgb.data(), 0, nullptr) == 0) {
    throw InputError(path, std::string("cannot make the PNG: ") + image.message);
  }
  content.resize(size);
  return content;
}

}  // namespace tessel::cli
