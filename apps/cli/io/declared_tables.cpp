// Files that say where their tables are, so that nothing need be guessed.
#include <algorithm>

#include "cli/io/columns.hpp"
#include "cli/io/message.hpp"
#include "cli/io/table.hpp"

namespace tessel::cli {
namespace {

bool starts_with_any(std::string_view line, std::initializer_list<std::string_view> starts) {
  line = trimmed(line);
  return std::any_of(starts.begin(), starts.end(), [&](std::string_view start) { return starts_with(line, start); });
}

/// Takes the lines above the first that starts with one of `ends`.
Table take_table(Passage& rest, const std::vector<Cell>& names, std::size_t names_line,
                 std::initializer_list<std::string_view> ends) {
  Table table;
  table.names = names;
  table.width = names.size();
  table.names_line = table.line_with_width = names_line;
  table.filled = table.numeric = std::vector<bool>(names.size(), true);
  table.body = rest;
  for (Passage ahead = rest; !ahead.text.empty() && !starts_with_any(ahead.take(), ends);) {
    rest = ahead;
  }
  table.body.text.remove_suffix(rest.text.size());
  return table;
}

std::vector<Table> frames_of_dump(Passage rest) {
  std::vector<Table> tables;
  while (!rest.text.empty()) {
    const std::string_view line = rest.take();
    if (starts_with_any(line, {"ITEM: ATOMS ", "ITEM: ENTRIES "})) {
      std::vector<Cell> names = cells_of(line, blanks_separate);
      if (names.size() > 2) {
        tables.push_back(take_table(rest, {names.begin() + 2, names.end()}, rest.line - 1, {"ITEM:"}));
      }
    }
  }
  return tables;
}

/// A run's names follow the line on its memory. Warnings may come among its rows.
std::vector<Table> runs_of_log(const std::string& path, Passage rest, const ReadOptions& options) {
  std::vector<Table> tables;
  for (std::string_view above, line; !rest.text.empty(); above = line) {
    line = rest.take();
    const bool announced = starts_with_any(above, {"Per MPI rank memory", "Memory usage per processor"});
    if (trimmed(line).empty() || !(announced || starts_with_any(line, {"Step "})) || starts_with(line, "---")) {
      continue;
    }
    const std::vector<Cell> names = cells_of(line, blanks_separate);
    const std::size_t names_line = rest.line - 1;
    for (bool goes_on = true; goes_on;) {
      tables.push_back(take_table(rest, names, names_line, {"Loop time", "WARNING", "ERROR"}));
      const std::size_t end_line = rest.line;
      const std::string_view end = rest.take();
      goes_on = starts_with_any(end, {"WARNING"});
      if (!end.empty()) {
        options.remark(line_of(path, end_line),
                       goes_on ? excerpt(end) + " is passed over" : "the table ends above " + excerpt(end));
      }
    }
  }
  return tables;
}

/// Notes the column that a line such as `@ s0 legend "Potential"` names.
void take_label(std::string_view line, std::vector<Cell>& names) {
  const std::vector<Cell> words = cells_of(trimmed(line).substr(1), blanks_separate);
  if (words.size() != 3 || !words[2].quoted) {
    return;
  }
  const std::string_view subject = words[0].text;
  std::size_t column = names.size();
  if (words[1].text == "legend" && starts_with(subject, "s")) {
    column = column_number(subject.substr(1)) + 1;
  } else if (words[1].text == "label" && subject == "xaxis") {
    column = 0;
  } else if (words[1].text == "label" && subject == "yaxis" && names.size() == 2 && names[1].text.empty()) {
    column = 1;
  }
  if (column < names.size()) {
    names[column] = words[2];
  }
}

/// The @ lines name the columns, and a line & ends a set.
std::vector<Table> sets_of_graph(Passage rest) {
  std::vector<std::string_view> commands;
  Passage ahead = rest;
  std::string_view line;
  while (!ahead.text.empty() && (is_comment(line = ahead.take()) || trimmed(line).empty())) {
    if (starts_with_any(line, {"@"})) {
      commands.push_back(line);
      rest = ahead;
    }
  }
  const std::vector<Cell> first_row = commands.empty() ? std::vector<Cell>() : cells_of(line, blanks_separate);
  if (!Tally(first_row).only_numbers()) {
    return {};
  }
  std::vector<Cell> names(first_row.size());
  for (const std::string_view command : commands) {
    take_label(command, names);
  }
  if (used_width(names) == 0) {
    return {};
  }
  std::vector<Table> tables;
  for (; rest.text.find_first_not_of(" \t\r\n") != std::string_view::npos; rest.take()) {
    Table& table = tables.emplace_back(take_table(rest, names, rest.line - 1, {"&"}));
    table.line_with_width = ahead.line - 1;
  }
  return tables;
}

bool have_the_same_names(const Table& a, const Table& b) {
  return std::equal(a.names.begin(), a.names.end(), b.names.begin(), b.names.end(),
                    [](const Cell& x, const Cell& y) { return x.text == y.text; });
}

/// Chooses the same columns in each, and leaves out those that lack the wanted name.
void join_tables(const std::string& path, std::vector<Table>& tables, const ReadOptions& options) {
  const auto lacks_the_name = [&](const Table& table) {
    return columns_named(table.names, options.layout.column).empty();
  };
  const bool by_name = !std::all_of(tables.begin(), tables.end(), lacks_the_name);
  if (const auto first = std::find_if(tables.begin(), tables.end(), lacks_the_name); by_name && first != tables.end()) {
    options.remark(line_of(path, first->names_line),
                   "tables that have no column " + excerpt(options.layout.column) + ", as this one, are passed over");
    tables.erase(std::remove_if(first, tables.end(), lacks_the_name), tables.end());
  }
  std::size_t count = 0;
  for (std::size_t i = 0; i < tables.size(); ++i) {
    const bool as_before = i > 0 && have_the_same_names(tables[i], tables[i - 1]);
    tables[i].columns = as_before ? tables[i - 1].columns : choose_columns(path, tables[i], options);
    if (i > 0 && !as_before && !by_name) {
      throw InputError(line_of(path, tables[i].names_line), "this table has other columns than the first; give " +
                                                                options.layout.flag("column") + " a name");
    }
    count += i > 0 && tables[i].names_line == tables[i - 1].names_line ? 0 : 1;
  }
  if (count > 1) {
    options.remark(path, "its " + std::to_string(count) + " frames, runs or sets are read as one table");
  }
}

}  // namespace

std::vector<Table> declared_tables(const std::string& path, std::string_view text, const Passage& rest,
                                   const ReadOptions& options) {
  std::vector<Table> tables;
  if (starts_with(text, "ITEM: TIME") || starts_with(text, "ITEM: UNITS")) {
    tables = frames_of_dump(rest);
  } else if (starts_with(text, "LAMMPS (")) {
    tables = runs_of_log(path, rest, options);
  } else {
    tables = sets_of_graph(rest);
  }
  join_tables(path, tables, options);
  return tables;
}

}  // namespace tessel::cli
