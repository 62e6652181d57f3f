#include "cli/io/formats.hpp"

#include <strings.h>

#include <charconv>
#include <cmath>

#include "cli/io/file.hpp"
#include "cli/io/text.hpp"
#include "cli/io/unicode.hpp"

namespace tessel::cli {
namespace {

void refuse_a_column(const std::string& path, const ReadOptions& options, const std::string& format) {
  if (!options.column.empty()) {
    throw InputError(path, options.column_flag + " is for delimited text, but this is " + format);
  }
}

Array parse_text(const std::string& path, std::string_view text, const ReadOptions& options) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  while (starts_with(text, byte_order_mark)) {
    text.remove_prefix(byte_order_mark.size());
  }
  if (text.empty()) {
    throw InputError(path, "the file is empty");
  }
  if (const std::size_t zero = text.find('\0'); zero != std::string_view::npos) {
    throw InputError(line_of(path, 1 + line_ends_in(text.substr(0, zero))),
                     "it has a zero byte, so it is damaged, or UTF-16 with no byte-order mark, or not .npy, "
                     "Matrix Market, PNG or delimited text");
  }
  // Without its first line, a Matrix Market file would pass for a table of its indices.
  if (is_matrix_market(text) || has_ending(path, ".mtx")) {
    refuse_a_column(path, options, "Matrix Market");
    return parse_matrix_market(path, text, options.use);
  }
  return parse_delimited(path, text, options);
}

}  // namespace

Array parse_array(const std::string& path, std::string_view content, const ReadOptions& options) {
  if (starts_with(content, npy_magic)) {
    refuse_a_column(path, options, ".npy");
    return parse_npy(path, content);
  }
  if (starts_with(content, png_magic)) {
    refuse_a_column(path, options, "PNG");
    return parse_png(path, content);
  }
  if (starts_with(content, "\x1F\x8B") || starts_with(content, "PK\x03\x04")) {
    throw InputError(path, "the file is compressed, an archive or a workbook; unpack it, or save it as CSV");
  }
  const std::optional<std::string> text = recoded(path, content);
  return parse_text(path, text ? *text : content, options);
}

Array read_complex_array(const std::string& path, const ReadOptions& options) {
  return parse_array(path, FileContent(path).bytes(), options);
}

Array read_array(const std::string& path, const ReadOptions& options) {
  Array array = read_complex_array(path, options);
  if (array.imaginary) {
    throw InputError(path, "it holds complex numbers, which only solve takes");
  }
  return array;
}

bool has_ending(const std::string& path, const std::string& ending) {
  return path.size() >= ending.size() && strcasecmp(path.c_str() + path.size() - ending.size(), ending.c_str()) == 0;
}

void check_output_name(const std::string& path) {
  for (const char* ending : {".png", ".mtx", ".npz"}) {
    if (has_ending(path, ending)) {
      throw InputError(path, std::string("the result is written as .npy or as text, not as ") + ending);
    }
  }
}

void write_array(const std::string& path, const Array& array) {
  check_output_name(path);
  write_file(path, has_ending(path, ".npy") ? format_npy(array) : format_text(array));
}

std::string format_text(const Array& array) {
  const std::size_t row_length = array.shape.size() > 1 ? array.shape.back() : 1;
  std::string text;
  std::visit(
      [&](const auto& values) {
        char digits[32];
        for (std::size_t i = 0; i < values.size(); ++i) {
          text.append(digits, std::to_chars(digits, digits + sizeof digits, values[i]).ptr);
          if (array.imaginary) {
            const double part = (*array.imaginary)[i];
            text.append(std::signbit(part) ? "" : "+")
                .append(digits, std::to_chars(digits, digits + sizeof digits, part).ptr) += 'j';
          }
          text += (i + 1) % row_length == 0 ? '\n' : ' ';
        }
      },
      array.elements);
  return text;
}

}  // namespace tessel::cli
