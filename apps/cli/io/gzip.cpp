// gzip through zlib. A file may have several members, as cat and bgzip make.
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <memory>

#include "cli/io/formats.hpp"
#include "cli/io/memory.hpp"
#include "cli/io/message.hpp"

namespace tessel::cli {

std::string gunzipped(const std::string& path, std::string_view content) {
  constexpr int gzip_only = 16;
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + gzip_only) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, inflateEnd);
  std::string unpacked;
  std::vector<char> block(std::size_t{1} << 16);
  for (bool ended = false; !ended;) {
    stream.next_in = reinterpret_cast<const Bytef*>(content.data());
    stream.avail_in = std::min(content.size(), block.size());
    stream.next_out = reinterpret_cast<Bytef*>(block.data());
    stream.avail_out = block.size();
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) {
      throw InputError(path,
                       std::string("bad gzip: ") + (stream.msg != nullptr ? stream.msg : "the file is cut short"));
    }
    content.remove_prefix(reinterpret_cast<const char*>(stream.next_in) - content.data());
    append_within_memory(path, unpacked, {block.data(), block.size() - stream.avail_out});
    if (status == Z_STREAM_END) {
      ended = content.find_first_not_of('\0') == std::string_view::npos;  // tapes pad with zeros
      inflateReset(&stream);
    }
  }
  return unpacked;
}

}  // namespace tessel::cli
