#include "cli/io/output.hpp"

#include <charconv>
#include <cmath>

#include "cli/io/formats.hpp"
#include "cli/io/message.hpp"

namespace tessel::cli {
namespace {

char separator_for(const std::string& path) {
  if (has_ending(path, ".csv")) {
    return ',';
  }
  return has_ending(path, ".tsv") ? '\t' : ' ';
}

template <class T>
void append_number(std::string& text, T value) {
  char digits[32];
  text.append(digits, std::to_chars(digits, digits + sizeof digits, value).ptr);
}

/// append_cell(text, i) appends cell i, counted row after row.
template <class AppendCell>
void write_cells(std::size_t count, std::size_t row_length, char separator, const Sink& sink,
                 const AppendCell& append_cell) {
  constexpr std::size_t block = std::size_t{1} << 16;
  std::string text;
  for (std::size_t i = 0; i < count; ++i) {
    append_cell(text, i);
    text += (i + 1) % row_length == 0 ? '\n' : separator;
    if (text.size() >= block) {
      sink(text);
      text.clear();
    }
  }
  sink(text);
}

}  // namespace

void check_output(const std::string& path) {
  for (const char* ending : {".png", ".mtx", ".npz", ".gz", ".xlsx"}) {
    if (has_ending(path, ending)) {
      throw InputError(path, std::string("the result is written as .npy or as text, not as ") + ending);
    }
  }
  check_writable(path);
}

void write_array(const std::string& path, const Array& array) {
  write_file(path, [&](const Sink& sink) {
    has_ending(path, ".npy") ? write_npy(array, sink) : write_text(array, separator_for(path), sink);
  });
}

void write_columns(const std::string& path, const std::vector<Elements>& columns) {
  const std::size_t width = columns.size();
  const std::size_t count = width * size_of(columns.at(0));
  const auto visit_cell = [&](std::size_t i, const auto& use) {
    std::visit([&](const auto& values) { use(values[i / width]); }, columns[i % width]);
  };
  if (has_ending(path, ".npy")) {
    std::vector<double> cells(count);
    for (std::size_t i = 0; i < count; ++i) {
      visit_cell(i, [&](auto value) { cells[i] = static_cast<double>(value); });
    }
    write_array(path, {{count / width, width}, std::move(cells)});
    return;
  }
  write_file(path, [&](const Sink& sink) {
    write_cells(count, width, separator_for(path), sink, [&](std::string& text, std::size_t i) {
      visit_cell(i, [&](auto value) { append_number(text, value); });
    });
  });
}

void write_text(const Array& array, char separator, const Sink& sink) {
  const std::size_t row_length = array.shape.size() > 1 ? array.shape.back() : 1;
  std::visit(
      [&](const auto& values) {
        write_cells(values.size(), row_length, separator, sink, [&](std::string& text, std::size_t i) {
          append_number(text, values[i]);
          if (array.imaginary) {
            const double part = (*array.imaginary)[i];
            text += std::signbit(part) ? "" : "+";
            append_number(text, part);
            text += 'j';
          }
        });
      },
      array.elements);
}

}  // namespace tessel::cli
