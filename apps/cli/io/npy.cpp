// NumPy's .npy: a magic string, a version, a Python dict as text, and the elements.
#include <algorithm>
#include <charconv>
#include <optional>

#include "cli/io/formats.hpp"
#include "cli/io/memory.hpp"
#include "cli/io/message.hpp"

namespace tessel::cli {
namespace {

constexpr char native_order = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>';

/// NumPy's name for T without its byte order, such as "f8".
template <class T>
std::string type_code() {
  const char kind = std::is_floating_point_v<T> ? 'f' : (std::is_signed_v<T> ? 'i' : 'u');
  return kind + std::to_string(sizeof(T));
}

/// No elements, of the type with this code.
template <std::size_t Index = 0>
std::optional<Elements> elements_of_type(std::string_view code) {
  if constexpr (Index == std::variant_size_v<Elements>) {
    return std::nullopt;
  } else {
    using Values = std::variant_alternative_t<Index, Elements>;
    return code == type_code<ElementIn<Values>>() ? Elements(Values()) : elements_of_type<Index + 1>(code);
  }
}

/// The code of the type that holds a boolean, or each part of a complex number.
std::string_view stored_as(std::string_view code) {
  for (const auto& [given, stored] : {std::pair{"b1", "u1"}, std::pair{"c8", "f4"}, std::pair{"c16", "f8"}}) {
    if (code == given) {
      return stored;
    }
  }
  return code;
}

std::string_view without_leading(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.size(), text.find_first_not_of(characters)));
}

class Header {
 public:
  Header(const std::string& path, std::string_view text) : place_(path + ": header"), text_(text) {}

  /// The byte order and the type code, such as "<f8".
  [[nodiscard]] std::string_view descr() const {
    const std::string_view value = after("descr");
    const std::size_t end = value.find_first_of("'\"", 1);
    if (value.find_first_of("'\"") != 0 || end == std::string_view::npos) {
      throw InputError(place_, "an array of records is not supported; save one field");
    }
    return value.substr(1, end - 1);
  }

  [[nodiscard]] bool fortran_order() const {
    const std::string_view value = after("fortran_order");
    if (value.substr(0, 4) != "True" && value.substr(0, 5) != "False") {
      throw InputError(place_, "fortran_order is " + excerpt(value) + ", not True or False");
    }
    return value[0] == 'T';
  }

  [[nodiscard]] std::vector<std::size_t> shape() const {
    constexpr std::size_t max_rank = 64;  // NumPy's own
    const std::string_view value = after("shape");
    std::vector<std::size_t> extents;
    std::string_view rest = value.substr(0, 1) == "(" ? value.substr(1) : "";
    while ((rest = without_leading(rest, " ,L")).substr(0, 1) != ")") {  // Python 2 wrote 3L
      const auto parsed = std::from_chars(rest.data(), rest.data() + rest.size(), extents.emplace_back());
      if (parsed.ec != std::errc() || extents.size() > max_rank) {
        throw InputError(place_, "cannot read the shape " + excerpt(value));
      }
      rest.remove_prefix(parsed.ptr - rest.data());
    }
    return extents;
  }

 private:
  /// The text from this key's value on.
  [[nodiscard]] std::string_view after(const std::string& key) const {
    const std::size_t at = std::min(text_.find("'" + key + "'"), text_.find('"' + key + '"'));
    if (at == std::string_view::npos) {
      throw InputError(place_, "it has no '" + key + "'");
    }
    return without_leading(text_.substr(at + key.size() + 2), " :");
  }

  std::string place_;
  std::string_view text_;
};

/// Removes the preamble and the header from `content`, and returns the header.
std::string_view take_header(const std::string& path, std::string_view& content) {
  const auto take = [&](std::size_t bytes) {
    if (content.size() < bytes) {
      throw InputError(path, "the file ends inside its header");
    }
    const std::string_view taken = content.substr(0, bytes);
    content.remove_prefix(bytes);
    return taken;
  };
  const int version = static_cast<unsigned char>(take(npy_magic.size() + 2)[npy_magic.size()]);
  if (version < 1 || version > 3) {
    throw InputError(path, "version " + std::to_string(version) + " of the .npy format is not supported");
  }
  const std::string_view length_bytes = take(version == 1 ? 2 : 4);
  std::size_t length = 0;
  for (auto byte = length_bytes.rbegin(); byte != length_bytes.rend(); ++byte) {
    length = length << 8 | static_cast<unsigned char>(*byte);
  }
  return take(length);
}

/// Copies `count` elements of `width` bytes to `to`, with the last index fastest.
void copy_elements(const char* from, char* to, std::size_t count, std::size_t width,
                   const std::vector<std::size_t>& shape, bool fortran_order) {
  if (!fortran_order || shape.size() < 2) {
    std::copy_n(from, count * width, to);
  } else {
    for (std::size_t i = 0; i < count; ++i) {
      std::size_t rest = i;
      std::size_t target = 0;
      for (const std::size_t extent : shape) {  // the first index is the lowest digit of i, and the highest of target
        target = target * extent + rest % extent;
        rest /= extent;
      }
      std::copy_n(from + i * width, width, to + target * width);
    }
  }
}

/// Takes elements that are real and imaginary parts in turn.
void split_parts(const std::string& path, Array& array) {
  const std::size_t size = affordable_size(path, array.shape, 2 * sizeof(double));
  std::vector<double> real(size);
  std::vector<double> imaginary(size);
  std::visit(
      [&](const auto& parts) {
        for (std::size_t i = 0; i < parts.size(); ++i) {
          (i % 2 == 0 ? real : imaginary)[i / 2] = static_cast<double>(parts[i]);
        }
      },
      array.elements);
  array.elements = std::move(real);
  array.imaginary = std::move(imaginary);
}

}  // namespace

Array parse_npy(const std::string& path, std::string_view content) {
  const Header header(path, take_header(path, content));
  const std::string_view descr = header.descr();
  const std::string_view code = without_leading(descr, "<>|=");
  const bool complex = code == "c8" || code == "c16";
  std::optional<Elements> elements = elements_of_type(stored_as(code));
  if (!elements) {
    throw InputError(path, "elements of type " + excerpt(descr) +
                               " are not supported; save integers, float32, float64 or their complex");
  }
  Array array{header.shape(), *std::move(elements)};
  const bool swap_bytes = descr[0] == (native_order == '<' ? '>' : '<');
  std::visit(
      [&](auto& values) {
        const std::size_t parts = complex ? 2 : 1;
        const std::size_t width = parts * sizeof(values[0]);
        const std::size_t count = affordable_size(path, array.shape, width);
        if (content.size() != count * width) {
          throw InputError(path, "the header's shape, " + describe(array.shape) + ", needs " +
                                     std::to_string(count * width) + " bytes of data but the file has " +
                                     std::to_string(content.size()));
        }
        values.resize(count * parts);
        char* const bytes = reinterpret_cast<char*>(values.data());
        copy_elements(content.data(), bytes, count, width, array.shape, header.fortran_order());
        for (std::size_t i = 0; i < values.size() && swap_bytes; ++i) {
          std::reverse(bytes + i * sizeof(values[0]), bytes + (i + 1) * sizeof(values[0]));
        }
      },
      array.elements);
  if (complex) {
    split_parts(path, array);
  }
  return array;
}

void write_npy(const Array& array, const Sink& sink) {
  std::string extents;
  for (const std::size_t extent : array.shape) {
    extents += std::to_string(extent) + ",";
  }
  std::visit(
      [&](const auto& values) {
        using T = ElementIn<decltype(values)>;
        constexpr std::size_t preamble = 10;
        constexpr std::size_t alignment = 64;
        std::string header = std::string("{'descr': '") + (sizeof(T) == 1 ? '|' : native_order) +
                             (array.imaginary ? "c16" : type_code<T>()) + "', 'fortran_order': False, 'shape': (" +
                             extents + "), }";
        header.append(alignment - 1 - (preamble + header.size()) % alignment, ' ') += '\n';
        std::string content(npy_magic);
        content += {1, 0, static_cast<char>(header.size() & 0xFF), static_cast<char>(header.size() >> 8)};
        sink(content + header);
        if (!array.imaginary) {
          sink({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
          return;
        }
        for (std::size_t i = 0; i < values.size(); ++i) {
          const double number[2] = {static_cast<double>(values[i]), (*array.imaginary)[i]};
          sink({reinterpret_cast<const char*>(number), sizeof number});
        }
      },
      array.elements);
}

}  // namespace tessel::cli
