#include "cli/io/columns.hpp"

#include <algorithm>
#include <charconv>

#include "cli/io/message.hpp"
#include "cli/io/unicode.hpp"

namespace tessel::cli {
namespace {

std::string listed(const Table& table, const std::vector<std::size_t>& columns) {
  constexpr std::size_t most = 12;
  std::string list;
  for (std::size_t i = 0; i < std::min(most, columns.size()); ++i) {
    const std::string_view name = table.names[columns[i]].text;
    list += (i == 0 ? "" : ", ") + (name.empty() ? std::to_string(columns[i] + 1) : excerpt(name));
  }
  return columns.size() > most ? list + ", ..." : list;
}

std::vector<std::size_t> used_columns(const Table& table) {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < table.width; ++column) {
    if (table.filled[column] || (!table.names.empty() && !table.names[column].text.empty())) {
      columns.push_back(column);
    }
  }
  return columns;
}

/// pandas and R write an index as a first column that alone has no name.
bool has_index(const Table& table, const std::vector<std::size_t>& used) {
  const auto unnamed = [&](std::size_t column) { return table.names[column].text.empty(); };
  return !table.names.empty() && used.size() > 1 && used[0] == 0 && unnamed(0) &&
         std::none_of(used.begin() + 1, used.end(), unnamed);
}

std::size_t wanted_column(const std::string& path, const Table& table, const ReadOptions& options) {
  const std::string& wanted = options.layout.column;
  const std::vector<std::size_t> named = columns_named(table.names, wanted);
  const std::size_t number = column_number(wanted);
  const bool is_number = number >= 1 && number <= table.width;
  if (named.size() == 1) {
    const std::string_view name = table.names[named[0]].text;
    if ((is_number && number != named[0] + 1) || may_be_same_name(name, trimmed(wanted))) {
      options.remark(line_of(path, table.names_line), options.layout.flag("column") + " " + wanted +
                                                          " is taken for the name of column " +
                                                          std::to_string(named[0] + 1) + ", " + excerpt(name));
    }
    return named[0];
  }
  if (is_number) {
    return number - 1;
  }
  if (!named.empty()) {
    const bool unreadable = may_be_same_name(table.names[named[0]].text, trimmed(wanted));
    throw InputError(line_of(path, table.names_line),
                     "columns " + std::to_string(named[0] + 1) + " and " + std::to_string(named[1] + 1) +
                         (unreadable ? " may both be named " : " are both named ") + excerpt(wanted) + "; give " +
                         (unreadable ? "--encoding, or " : "") + options.layout.flag("column") + " a number");
  }
  throw InputError(
      path, "there is no column " + excerpt(wanted) +
                (table.names.empty() ? "; it has " + counted(table.width, "column") + " with no names, numbered from 1"
                                     : "; the names are " + listed(table, used_columns(table))));
}

}  // namespace

std::size_t column_number(std::string_view column) {
  std::size_t number = 0;
  const char* const end = column.data() + column.size();
  return std::from_chars(column.data(), end, number).ptr == end ? number : 0;
}

std::vector<std::size_t> columns_named(const std::vector<Cell>& names, std::string_view wanted) {
  using Test = bool (*)(std::string_view, std::string_view);
  const Test exactly = [](std::string_view a, std::string_view b) { return a == b; };
  std::vector<std::size_t> columns;
  for (const Test matches : {exactly, is_same_name, may_be_same_name}) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (!names[i].text.empty() && matches(names[i].text, trimmed(wanted))) {
        columns.push_back(i);
      }
    }
    if (!columns.empty()) {
      break;
    }
  }
  return columns;
}

std::string describe_column(const Table& table, std::size_t column) {
  const bool named = !table.names.empty() && !table.names[column].text.empty();
  return "column " + std::to_string(column + 1) + (named ? " (" + excerpt(table.names[column].text) + ")" : "");
}

std::vector<std::size_t> choose_columns(const std::string& path, const Table& table, const ReadOptions& options) {
  const Layout& layout = options.layout;
  if (!layout.column.empty()) {
    return {wanted_column(path, table, options)};
  }
  std::vector<std::size_t> columns = used_columns(table);
  if (!columns.empty() && columns.back() >= columns.size()) {
    std::size_t empty = 0;
    while (columns[empty] == empty) {
      ++empty;
    }
    options.remark(path, "column " + std::to_string(empty + 1) + " is empty and has no name, so it is left out");
  }
  if (options.use != Use::table && has_index(table, columns)) {
    options.remark(line_of(path, table.names_line), "column 1 has no name, so it is left out as an index");
    columns.erase(columns.begin());
  }
  if (columns.size() <= 1) {
    return columns.empty() ? std::vector<std::size_t>{0} : columns;
  }
  const auto unnamed = [&](std::size_t column) { return table.names[column].text.empty(); };
  if (!table.names.empty() && (options.use == Use::values || (options.use == Use::right_hand_sides &&
                                                              std::any_of(columns.begin(), columns.end(), unnamed)))) {
    const bool may_be_prose = std::none_of(columns.begin(), columns.end(), unnamed) && !unnamed(0) &&
                              (table.names_line >= table.body.line || table.separator == blanks_separate);
    throw InputError(line_of(path, table.names_line),
                     "choose one of the columns " + listed(table, columns) + " with " + layout.flag("column") +
                         (may_be_prose ? "; or to read all as one, give " + layout.flag("skip") + " " +
                                             std::to_string(table.names_line)
                                       : ""));
  }
  if (options.use == Use::values) {
    options.remark(path, "its " + counted(columns.size(), "column") + " are read as one quantity; " +
                             layout.flag("column") + " picks one");
  } else if (options.use == Use::right_hand_sides && !table.names.empty()) {
    options.remark(
        path, "each of " + listed(table, columns) + " is a right-hand side; " + layout.flag("column") + " picks one");
  }
  return columns;
}

}  // namespace tessel::cli
