#include "cli/io/formats.hpp"

#include "cli/io/message.hpp"
#include "cli/io/text.hpp"
#include "cli/io/unicode.hpp"

namespace tessel::cli {
namespace {

void reject_a_layout(const std::string& path, const Layout& layout, const std::string& format) {
  for (const auto& [flag, given] :
       {std::pair{"column", !layout.column.empty()}, std::pair{"header", layout.header.has_value()},
        std::pair{"skip", layout.skip > 0}}) {
    if (given) {
      throw InputError(path, layout.flag(flag) + " is for delimited text, but this is " + format);
    }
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
                     "it has a zero byte, so it is damaged, or UTF-16 that needs --encoding, or not .npy, "
                     "Matrix Market, PNG or delimited text");
  }
  // Without its first line, a Matrix Market file would pass for a table of its indices.
  if (is_matrix_market(text) || has_ending(path, ".mtx") || has_ending(path, ".mtx.gz")) {
    reject_a_layout(path, options.layout, "Matrix Market");
    return parse_matrix_market(path, text, options.use);
  }
  return parse_delimited(path, text, options);
}

Array parse_unpacked(const std::string& path, std::string_view content, const ReadOptions& options) {
  if (starts_with(content, npy_magic)) {
    reject_a_layout(path, options.layout, ".npy");
    return parse_npy(path, content);
  }
  if (starts_with(content, png_magic)) {
    reject_a_layout(path, options.layout, "PNG");
    return parse_png(path, content);
  }
  if (starts_with(content, gzip_magic) || starts_with(content, "PK\x03\x04")) {
    throw InputError(path, "the file is compressed twice, an archive or a workbook; unpack it, or save it as CSV");
  }
  const std::optional<std::string> text = recoded(path, content, options.encoding);
  return parse_text(path, text ? *text : content, options);
}

}  // namespace

Array parse_array(const std::string& path, std::string_view content, const ReadOptions& options) {
  return starts_with(content, gzip_magic) ? parse_unpacked(path, gunzipped(path, content), options)
                                          : parse_unpacked(path, content, options);
}

Array read_complex_array(const std::string& path, const ReadOptions& options) {
  return parse_array(input_name(path), FileContent(path).bytes(), options);
}

Array read_array(const std::string& path, const ReadOptions& options) {
  Array array = read_complex_array(path, options);
  if (array.imaginary) {
    throw InputError(input_name(path), "it holds complex numbers, which only solve takes");
  }
  return array;
}

bool has_ending(const std::string& path, const std::string& ending) {
  return path.size() >= ending.size() && is_keyword(std::string_view(path).substr(path.size() - ending.size()), ending);
}

}  // namespace tessel::cli
