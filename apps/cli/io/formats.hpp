// The file formats. Readers throw InputError, naming `path`, the place and the cause.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cli/io/array.hpp"
#include "cli/io/file.hpp"
#include "cli/io/read_options.hpp"

namespace tessel::cli {

/// Reads .npy, Matrix Market, PNG or delimited text, gzipped or not, told apart by content.
Array read_complex_array(const std::string& path, const ReadOptions& options = {});
/// The same, but it rejects complex numbers.
Array read_array(const std::string& path, const ReadOptions& options = {});
/// As read_complex_array, from the file's bytes.
Array parse_array(const std::string& path, std::string_view content, const ReadOptions& options);

/// Whether the path ends in `ending`, in any letter case.
bool has_ending(const std::string& path, const std::string& ending);

inline constexpr std::string_view gzip_magic = "\x1F\x8B";
inline constexpr std::string_view npy_magic = "\x93NUMPY";
inline constexpr std::string_view png_magic = "\x89PNG";

std::string gunzipped(const std::string& path, std::string_view content);

Array parse_npy(const std::string& path, std::string_view content);
void write_npy(const Array& array, const Sink& sink);

/// These three take text with no byte-order mark, in UTF-8 or another extension of ASCII.
bool is_matrix_market(std::string_view text);
Array parse_matrix_market(const std::string& path, std::string_view text, Use use);
Array parse_delimited(const std::string& path, std::string_view text, const ReadOptions& options);

Array parse_png(const std::string& path, std::string_view content);
/// `rgb` has three bytes a pixel, row after row.
std::string format_png(const std::string& path, std::size_t width, std::size_t height,
                       const std::vector<std::uint8_t>& rgb);

}  // namespace tessel::cli
