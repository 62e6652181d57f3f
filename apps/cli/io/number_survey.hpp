// Finds the type that holds all numbers of a table, and rejects those that it would change or that may mean two things.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "cli/io/message.hpp"
#include "cli/io/number.hpp"
#include "cli/io/table.hpp"

namespace tessel::cli {

/// The first piece of text of some kind, and how many there are.
struct Sighting {
  std::size_t line = 0;
  std::string_view text;
  std::size_t count = 0;

  void note(bool seen, std::size_t at, std::string_view piece) {
    if (seen && count++ == 0) {
      line = at;
      text = piece;
    }
  }
  explicit operator bool() const { return count != 0; }
};

class NumberSurvey {
 public:
  /// With `comma_may_separate`, a bare 1,5 may be two cells.
  NumberSurvey(const std::string& path, Decimal decimal, char separator, bool comma_may_separate)
      : path_(path), decimal_(decimal), separator_(separator), comma_may_separate_(comma_may_separate) {}

  void note(std::size_t line, const Cell& cell, const Number& number) {
    using Kind = Number::Kind;
    complex_ = complex_ || number.kind == Kind::complex;
    not_64_bit_.note(!not_64_bit_ && number.kind > Kind::unsigned_integer, line, cell.text);
    negative_.note(!negative_ && number.real < 0, line, cell.text);
    unsigned_ = unsigned_ || number.kind == Kind::unsigned_integer;
    rounded_.note(number.kind <= Kind::long_integer && !rounded_ && is_rounded_integer(cell.text, number), line,
                  cell.text);
    if (number.mark == ',' || (number.mark == '.' && !points_.is_decimal)) {
      note_mark(line, cell, number.mark == ',');
    }
    if (rounded_ && !all_integers()) {
      throw rounding_error();
    }
  }

  /// Once all are noted. Semicolons go with decimal commas, and other separators with points. The other mark needs a
  /// cell to prove it.
  void check_marks() const {
    check_thousands(points_, "point", separator_ == ';');
    check_thousands(commas_, "comma", separator_ != ';');
  }

  [[nodiscard]] bool all_integers() const { return !not_64_bit_ && !(unsigned_ && negative_); }
  [[nodiscard]] bool any_unsigned() const { return unsigned_; }
  [[nodiscard]] bool any_complex() const { return complex_; }

 private:
  /// The cells that have one decimal mark.
  struct MarkUse {
    Sighting first;
    /// Whether any of them shows that it is not between thousands.
    bool is_decimal = false;
  };

  [[nodiscard]] InputError error(const Sighting& cell, const std::string& cause) const;
  [[nodiscard]] InputError rounding_error() const;
  void note_mark(std::size_t line, const Cell& cell, bool comma);
  void check_thousands(const MarkUse& use, const std::string& mark, bool unusual) const;

  const std::string& path_;
  Decimal decimal_;
  char separator_;
  bool comma_may_separate_;
  bool complex_ = false;
  bool unsigned_ = false;
  Sighting not_64_bit_;
  Sighting negative_;
  Sighting rounded_;
  MarkUse points_;
  MarkUse commas_;
};

}  // namespace tessel::cli
