#include "cli/io/formats.hpp"

#include <strings.h>

#include <charconv>
#include <cmath>

#include "cli/io/file.hpp"

namespace tessel::cli {

Array read_complex_array(const std::string& path) {
  const std::string content = read_file(path);
  const auto starts_with = [&](std::string_view magic) { return content.compare(0, magic.size(), magic) == 0; };
  if (starts_with(npy_magic)) {
    return parse_npy(path, content);
  }
  if (starts_with(png_magic)) {
    return parse_png(path, content);
  }
  if (is_matrix_market(content)) {
    return parse_matrix_market(path, content);
  }
  if (content.empty()) {
    throw InputError(path, "the file is empty");
  }
  if (starts_with("\xFF\xFE") || starts_with("\xFE\xFF")) {
    throw InputError(path, "the file is UTF-16; save it as UTF-8");
  }
  if (starts_with("\x1F\x8B") || starts_with("PK\x03\x04")) {
    throw InputError(path, "the file is compressed or an archive; unpack it first");
  }
  throw InputError(path, "not .npy, PNG or Matrix Market (whose first line is %%MatrixMarket ...); it starts with " +
                             excerpt(std::string_view(content).substr(0, content.find_first_of("\r\n"))));
}

Array read_array(const std::string& path) {
  Array array = read_complex_array(path);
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
