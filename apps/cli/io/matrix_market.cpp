// Matrix Market files, read into an array. An integer file gives 64-bit integers, and any other gives doubles.
#include <algorithm>
#include <initializer_list>
#include <limits>
#include <utility>

#include "cli/io/formats.hpp"
#include "cli/io/memory.hpp"
#include "cli/io/text_lines.hpp"

namespace tessel::cli {
namespace {

enum class Field { real, integer, unsigned_integer, pattern, complex };
enum class Symmetry { general, symmetric, hermitian, skew };

struct Banner {
  bool coordinate;
  Field field;
  Symmetry symmetry;
};

template <class T>
T keyword(const TextLines& lines, std::size_t index, std::initializer_list<std::pair<const char*, T>> meanings) {
  std::string known;
  for (const auto& [name, meaning] : meanings) {
    if (is_keyword(lines.words()[index], name)) {
      return meaning;
    }
    known += (known.empty() ? "" : ", ") + std::string(name);
  }
  throw lines.error(excerpt(lines.words()[index]) + " is not supported here; it must be one of: " + known);
}

bool opens_a_banner(std::string_view word) {
  return is_keyword(word, "%%MatrixMarket") || is_keyword(word, "%MatrixMarket");
}

Banner read_banner(TextLines& lines) {
  if (!lines.advance() || lines.words().size() != 5 || !opens_a_banner(lines.words()[0]) ||
      !is_keyword(lines.words()[1], "matrix")) {
    throw lines.error("the first line must be: %%MatrixMarket matrix FORMAT FIELD SYMMETRY");
  }
  const Banner banner{keyword<bool>(lines, 2, {{"coordinate", true}, {"array", false}}),
                      keyword<Field>(lines, 3,
                                     {{"real", Field::real},
                                      {"double", Field::real},
                                      {"integer", Field::integer},
                                      {"unsigned-integer", Field::unsigned_integer},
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
  Reader(const std::string& path, std::string_view text, Use use)
      : path_(path),
        lines_(path, text),
        banner_(read_banner(lines_)),
        sparse_(banner_.coordinate && use == Use::square_matrix) {
    if (!advance()) {
      throw lines_.error("the file ends before the line that gives its size");
    }
    expect_words(banner_.coordinate ? 3 : 2, banner_.coordinate ? "rows, columns and entries" : "rows and columns");
    rows_ = count(0);
    cols_ = count(1);
    if (banner_.symmetry != Symmetry::general && rows_ != cols_) {
      throw lines_.error("a symmetric matrix must be square, not " + describe({rows_, cols_}));
    }
    if (use == Use::square_matrix && rows_ != cols_) {
      throw lines_.error("the matrix must be square, but its shape is " + describe({rows_, cols_}));
    }
    if (sparse_ && rows_ > std::numeric_limits<int>::max()) {
      throw lines_.error("the matrix may have at most " + counted(std::numeric_limits<int>::max(), "row"));
    }
    const std::size_t size = sparse_ ? 0 : affordable_size(lines_.place(), {rows_, cols_}, sizeof(double) * parts());
    if (banner_.coordinate) {
      entries_ = count(2);
    } else if (banner_.symmetry == Symmetry::general) {
      entries_ = size;
    } else {
      entries_ = (banner_.symmetry == Symmetry::skew ? size - rows_ : size + rows_) / 2;
    }
  }

  Array read() {
    if (banner_.field == Field::unsigned_integer) {
      return stored<std::uint64_t>();
    }
    return banner_.field == Field::integer ? stored<std::int64_t>() : stored<double>();
  }

 private:
  template <class T>
  struct Entry {
    std::size_t row;
    std::size_t col;
    T value;
    T imaginary = 0;
  };

  [[nodiscard]] bool is_complex() const { return banner_.field == Field::complex; }
  [[nodiscard]] std::size_t parts() const { return is_complex() ? 2 : 1; }

  /// The entry whose value starts at this word of the line.
  template <class T>
  [[nodiscard]] Entry<T> entry_at(std::size_t row, std::size_t col, std::size_t word) const {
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
    if (banner_.field == Field::pattern) {
      expect_words(2, "a row and a column");
    } else {
      expect_words(2 + parts(),
                   is_complex() ? "a row, a column and two parts of a value" : "a row, a column and a value");
    }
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
    expect_words(parts(), is_complex() ? "two parts of a value" : "one value");
    const auto top_of = [&](std::size_t col) {
      return banner_.symmetry == Symmetry::general ? 0 : col + (banner_.symmetry == Symmetry::skew ? 1 : 0);
    };
    if (previous != nullptr && previous->row + 1 < rows_) {
      return entry_at<T>(previous->row + 1, previous->col, 0);
    }
    const std::size_t col = previous != nullptr ? previous->col + 1 : 0;
    return entry_at<T>(top_of(col), col, 0);
  }

  /// Calls visit(entry) for each, from the line after the sizes.
  template <class T, class Visit>
  void for_each_entry(const Visit& visit) {
    std::size_t seen = 0;
    for (Entry<T> entry{}; advance(); ++seen) {
      if (seen == entries_) {
        throw lines_.error("more entries than the " + std::to_string(entries_) + " that the size line gives");
      }
      entry = banner_.coordinate ? coordinate_entry<T>() : array_entry<T>(seen == 0 ? nullptr : &entry);
      visit(entry);
    }
    if (seen < entries_) {
      throw lines_.error("the file ends after " + std::to_string(seen) + " of its " + std::to_string(entries_) +
                         " entries");
    }
  }

  /// What an entry, or its mirror image, adds to the element at `position` of the dense array.
  template <class T>
  struct Term {
    std::size_t position;
    T value;
    T imaginary;
    bool mirrored;
  };

  template <class T, class Visit>
  void for_each_term(const Visit& visit) {
    for_each_entry<T>([&](const Entry<T>& entry) {
      visit(Term<T>{entry.row * cols_ + entry.col, entry.value, entry.imaginary, false});
      if (banner_.symmetry != Symmetry::general && entry.row != entry.col) {
        visit(Term<T>{entry.col * cols_ + entry.row, entry.value, entry.imaginary, true});
      }
    });
  }

  template <class T>
  struct Sums {
    std::vector<T> values;
    std::vector<T> imaginary;
  };

  /// Repeated entries add up.
  template <class T>
  void add(Sums<T>& sums, std::size_t at, const Term<T>& term) const {
    const bool negated = term.mirrored && banner_.symmetry == Symmetry::skew;
    T& sum = sums.values[at];
    if constexpr (std::is_integral_v<T>) {
      if (negated ? __builtin_sub_overflow(sum, term.value, &sum) : __builtin_add_overflow(sum, term.value, &sum)) {
        throw InputError(path_, "the entry in row " + std::to_string(term.position / cols_ + 1) + ", column " +
                                    std::to_string(term.position % cols_ + 1) +
                                    ", once mirrored or added to its repeats, overflows a 64-bit integer");
      }
    } else {
      const auto add_part = [](T& to, T part) { to = to == 0 ? part : to + part; };  // keeps the sign of a zero
      add_part(sum, negated ? -term.value : term.value);
      if (is_complex()) {
        add_part(sums.imaginary[at],
                 term.mirrored && banner_.symmetry != Symmetry::symmetric ? -term.imaginary : term.imaginary);
      }
    }
  }

  template <class T>
  [[nodiscard]] Sums<T> zeros(std::size_t size) const {
    return {std::vector<T>(size), std::vector<T>(is_complex() ? size : 0)};
  }

  template <class T>
  Sums<T> dense_sums() {
    Sums<T> sums = zeros<T>(rows_ * cols_);
    for_each_term<T>([&](const Term<T>& term) { add(sums, term.position, term); });
    return sums;
  }

  /// Repeats are added in the file's order, so that the sums are those of the dense array.
  template <class T>
  Sums<T> sparse_sums(std::size_t term_count, std::vector<std::size_t>& positions) {
    std::vector<Term<T>> terms;
    terms.reserve(affordable_size(path_, {term_count}, 2 * sizeof(Term<T>)));
    for_each_term<T>([&](const Term<T>& term) { terms.push_back(term); });
    std::stable_sort(terms.begin(), terms.end(), [](const auto& a, const auto& b) { return a.position < b.position; });
    positions.resize(terms.size());
    std::transform(terms.begin(), terms.end(), positions.begin(), [](const Term<T>& term) { return term.position; });
    positions.erase(std::unique(positions.begin(), positions.end()), positions.end());
    Sums<T> sums = zeros<T>(positions.size());
    std::size_t at = 0;
    for (const Term<T>& term : terms) {
      at += positions[at] == term.position ? 0 : 1;
      add(sums, at, term);
    }
    return sums;
  }

  /// All entries are checked before anything is allocated, so that a damaged file cannot claim much memory.
  template <class T>
  Array stored() {
    std::size_t term_count = 0;
    Reader(*this).for_each_term<T>([&](const Term<T>& /*checked*/) { ++term_count; });
    Array array{{rows_, cols_}, {}};
    Sums<T> sums = sparse_ ? sparse_sums<T>(term_count, array.positions.emplace()) : dense_sums<T>();
    array.elements = std::move(sums.values);
    if constexpr (std::is_floating_point_v<T>) {
      if (is_complex()) {
        array.imaginary = std::move(sums.imaginary);
      }
    }
    return array;
  }

  const std::string& path_;
  TextLines lines_;
  Banner banner_;
  bool sparse_;
  std::size_t rows_ = 0;
  std::size_t cols_ = 0;
  std::size_t entries_ = 0;
  bool seen_above_ = false;
  bool seen_below_ = false;
};

}  // namespace

bool is_matrix_market(std::string_view text) {
  constexpr std::size_t searched = 4096;  // a banner below other text is rejected, not taken for a comment
  for (TextLines lines("", text.substr(0, searched)); lines.advance();) {
    if (opens_a_banner(lines.words()[0])) {
      return true;
    }
  }
  return false;
}

Array parse_matrix_market(const std::string& path, std::string_view text, Use use) {
  return Reader(path, text, use).read();
}

}  // namespace tessel::cli
