// Matrix Market files, read into a dense array. An integer file gives 64-bit integers, and any other gives doubles.
#include <algorithm>
#include <cctype>
#include <initializer_list>
#include <utility>

#include "cli/io/file.hpp"
#include "cli/io/formats.hpp"
#include "cli/io/text_lines.hpp"

namespace tessel::cli {
namespace {

enum class Field { real, integer, pattern, complex };
enum class Symmetry { general, symmetric, hermitian, skew };

struct Banner {
  bool coordinate;
  Field field;
  Symmetry symmetry;
};

std::string lowercase(std::string_view word) {
  std::string text(word);
  std::transform(text.begin(), text.end(), text.begin(), [](unsigned char c) { return std::tolower(c); });
  return text;
}

template <class T>
T keyword(const TextLines& lines, std::size_t index, std::initializer_list<std::pair<const char*, T>> meanings) {
  std::string known;
  for (const auto& [name, meaning] : meanings) {
    if (lowercase(lines.words()[index]) == name) {
      return meaning;
    }
    known += (known.empty() ? "" : ", ") + std::string(name);
  }
  throw lines.error(excerpt(lines.words()[index]) + " is not supported here; it must be one of: " + known);
}

Banner read_banner(TextLines& lines) {
  if (!lines.advance() || lines.words().size() != 5 || lowercase(lines.words()[1]) != "matrix") {
    throw lines.error("the first line must be: %%MatrixMarket matrix FORMAT FIELD SYMMETRY");
  }
  const Banner banner{keyword<bool>(lines, 2, {{"coordinate", true}, {"array", false}}),
                      keyword<Field>(lines, 3,
                                     {{"real", Field::real},
                                      {"double", Field::real},
                                      {"integer", Field::integer},
                                      {"pattern", Field::pattern},
                                      {"complex", Field::complex}}),
                      keyword<Symmetry>(lines, 4,
                                        {{"general", Symmetry::general},
                                         {"symmetric", Symmetry::symmetric},
                                         {"hermitian", Symmetry::hermitian},
                                         {"skew-symmetric", Symmetry::skew}})};
  if (!banner.coordinate && banner.field == Field::pattern) {
    throw lines.error("a pattern must be in coordinate format");
  }
  return banner;
}

class Reader {
 public:
  Reader(const std::string& path, std::string_view content) : lines_(path, content), banner_(read_banner(lines_)) {
    if (!advance()) {
      throw lines_.error("the file ends before the line that gives its size");
    }
    expect_words(banner_.coordinate ? 3 : 2, banner_.coordinate ? "rows, columns and entries" : "rows and columns");
    rows_ = count(0);
    cols_ = count(1);
    if (banner_.symmetry != Symmetry::general && rows_ != cols_) {
      throw lines_.error("a symmetric matrix must be square, not " + describe({rows_, cols_}));
    }
    const std::size_t size = affordable_size(lines_.place(), {rows_, cols_}, sizeof(double) * value_words(1));
    if (banner_.coordinate) {
      entries_ = count(2);
    } else if (banner_.symmetry == Symmetry::general) {
      entries_ = size;
    } else {
      entries_ = (banner_.symmetry == Symmetry::skew ? size - rows_ : size + rows_) / 2;
    }
  }

  Array read() { return banner_.field == Field::integer ? dense<std::int64_t>() : dense<double>(); }

 private:
  template <class T>
  struct Entry {
    std::size_t row;
    std::size_t col;
    T value;
    T imaginary = 0;
  };

  [[nodiscard]] bool is_complex() const { return banner_.field == Field::complex; }
  [[nodiscard]] std::size_t value_words(std::size_t in_a_pattern) const {
    return banner_.field == Field::pattern ? in_a_pattern : is_complex() ? 2 : 1;
  }

  /// The entry whose value starts at this word of the line.
  template <class T>
  Entry<T> entry_at(std::size_t row, std::size_t col, std::size_t word) const {
    const Entry<T> entry{row, col, banner_.field == Field::pattern ? T{1} : lines_.number<T>(word),
                         is_complex() ? lines_.number<T>(word + 1) : 0};
    if (banner_.symmetry == Symmetry::skew && row == col && (entry.value != 0 || entry.imaginary != 0)) {
      throw lines_.error("a skew-symmetric matrix has zeros on its diagonal");
    }
    if (banner_.symmetry == Symmetry::hermitian && row == col && entry.imaginary != 0) {
      throw lines_.error("a hermitian matrix has a real diagonal");
    }
    return entry;
  }

  /// Moves to the next line that is not a comment.
  bool advance() {
    while (lines_.advance()) {
      if (lines_.words()[0][0] != '%') {
        return true;
      }
    }
    return false;
  }

  void expect_words(std::size_t expected, const char* meaning) const {
    if (const std::size_t found = lines_.words().size(); found != expected) {
      throw lines_.error(std::string("expected ") + meaning + ", but found " +
                         (found == TextLines::max_words ? "at least " : "") + std::to_string(found) +
                         (found == 1 ? " word, " + excerpt(lines_.words()[0]) : " words"));
    }
  }

  [[nodiscard]] std::size_t count(std::size_t word) const {
    const auto value = lines_.number<std::int64_t>(word);
    if (value < 0) {
      throw lines_.error("a size cannot be " + std::to_string(value));
    }
    return value;
  }

  [[nodiscard]] std::size_t index(std::size_t word, const char* name, std::size_t extent) const {
    const auto value = lines_.number<std::int64_t>(word);
    if (value < 1 || static_cast<std::size_t>(value) > extent) {
      throw lines_.error(name + (" " + std::to_string(value)) + " is outside 1 to " + std::to_string(extent));
    }
    return value - 1;
  }

  template <class T>
  Entry<T> coordinate_entry() {
    const bool pattern = banner_.field == Field::pattern;
    expect_words(2 + value_words(0), pattern        ? "a row and a column"
                                     : is_complex() ? "a row, a column and two parts of a value"
                                                    : "a row, a column and a value");
    const std::size_t row = index(0, "row", rows_);
    const Entry<T> entry = entry_at<T>(row, index(1, "column", cols_), 2);
    seen_above_ = seen_above_ || entry.row < entry.col;
    seen_below_ = seen_below_ || entry.row > entry.col;
    if (banner_.symmetry != Symmetry::general && seen_above_ && seen_below_) {
      throw lines_.error(
          "a symmetric file holds one triangle, but this has entries in both; if it is whole, mark it general");
    }
    return entry;
  }

  /// Array files run down each column in turn: all of it, or what is in the lower triangle.
  template <class T>
  Entry<T> array_entry(const Entry<T>* previous) const {
    expect_words(value_words(1), is_complex() ? "two parts of a value" : "one value");
    const auto top_of = [&](std::size_t col) {
      return banner_.symmetry == Symmetry::general ? 0 : col + (banner_.symmetry == Symmetry::skew ? 1 : 0);
    };
    if (previous != nullptr && previous->row + 1 < rows_) {
      return entry_at<T>(previous->row + 1, previous->col, 0);
    }
    const std::size_t col = previous != nullptr ? previous->col + 1 : 0;
    return entry_at<T>(top_of(col), col, 0);
  }

  /// All entries are read before the dense array is allocated, so that a short file cannot claim much memory.
  template <class T>
  std::vector<Entry<T>> read_entries() {
    std::vector<Entry<T>> entries;
    while (advance()) {
      if (entries.size() == entries_) {
        throw lines_.error("more entries than the " + std::to_string(entries_) + " that the size line gives");
      }
      entries.push_back(banner_.coordinate ? coordinate_entry<T>()
                                           : array_entry<T>(entries.empty() ? nullptr : &entries.back()));
    }
    if (entries.size() < entries_) {
      throw lines_.error("the file ends after " + std::to_string(entries.size()) + " of its " +
                         std::to_string(entries_) + " entries");
    }
    return entries;
  }

  /// Repeated entries add up.
  template <class T>
  void add(T& sum, T value, bool negated) const {
    if constexpr (std::is_integral_v<T>) {
      if (negated ? __builtin_sub_overflow(sum, value, &sum) : __builtin_add_overflow(sum, value, &sum)) {
        throw lines_.error("an entry, once mirrored or added to its repeats, overflows a 64-bit integer");
      }
    } else {
      const T term = negated ? -value : value;
      sum = sum == 0 ? term : sum + term;  // keeps the sign of a zero
    }
  }

  template <class T>
  [[nodiscard]] std::vector<T> dense_part(const std::vector<Entry<T>>& entries, T Entry<T>::*part,
                                          bool mirror_negated) const {
    std::vector<T> values(rows_ * cols_);
    for (const Entry<T>& entry : entries) {
      add(values[entry.row * cols_ + entry.col], entry.*part, false);
      if (banner_.symmetry != Symmetry::general && entry.row != entry.col) {
        add(values[entry.col * cols_ + entry.row], entry.*part, mirror_negated);
      }
    }
    return values;
  }

  template <class T>
  Array dense() {
    const std::vector<Entry<T>> entries = read_entries<T>();
    Array array{{rows_, cols_}, dense_part(entries, &Entry<T>::value, banner_.symmetry == Symmetry::skew)};
    if constexpr (std::is_floating_point_v<T>) {
      if (is_complex()) {
        array.imaginary = dense_part(entries, &Entry<T>::imaginary, banner_.symmetry != Symmetry::symmetric);
      }
    }
    return array;
  }

  TextLines lines_;
  Banner banner_;
  std::size_t rows_ = 0;
  std::size_t cols_ = 0;
  std::size_t entries_ = 0;
  bool seen_above_ = false;
  bool seen_below_ = false;
};

}  // namespace

bool is_matrix_market(std::string_view content) {
  TextLines lines("", content);
  return lines.advance() &&
         (lowercase(lines.words()[0]) == "%%matrixmarket" || lowercase(lines.words()[0]) == "%matrixmarket");
}

Array parse_matrix_market(const std::string& path, std::string_view content) { return Reader(path, content).read(); }

}  // namespace tessel::cli
