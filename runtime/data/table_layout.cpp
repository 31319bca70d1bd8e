#include "runtime/data/table_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <span>

#include "runtime/data/table_fields.hpp"
#include "runtime/data/table_headings.hpp"
#include "src/support/diagnostic.hpp"
#include "src/support/suggest.hpp"
#include "src/support/text.hpp"

namespace percuda::data {
namespace {

using TableRows = std::span<const TableRow>;

std::span<const std::string> after_first(const TableRow& row) { return std::span(row.fields).subspan(1); }

enum class Comments {
  Dropped,
  Kept,
  AsLabelledRows,  // Those such as `#7,1,2` that are as long as the row above. The others are dropped.
};

bool may_be_labelled_row(const TableRow& comment, TableRows above) {
  return comment.may_be_data && comment.fields.size() > 1 && !above.empty() &&
         comment.fields.size() == above.back().fields.size() &&
         std::ranges::all_of(after_first(comment), is_datum);
}

// The filled rows at the top: all the headings, and enough of the data to show its form.
std::vector<TableRow> head_of_table(std::string_view text, char separator, Comments comments) {
  constexpr std::size_t enough_data = 200;
  std::vector<TableRow> rows;
  RowReader reader(text, separator);
  for (std::size_t data = 0; data < enough_data;) {
    std::optional<TableRow> row = reader.next();
    if (!row) break;
    if (comments == Comments::AsLabelledRows && may_be_labelled_row(*row, rows)) row = row->as_data();
    const bool is_filled = row->kind == TableRow::Kind::Filled;
    if (is_filled && !is_heading(row->fields)) ++data;
    if (is_filled || (comments == Comments::Kept && row->kind == TableRow::Kind::Comment))
      rows.push_back(std::move(*row));
  }
  return rows;
}

bool starts_with_label(const TableRow& row) { return may_name_a_row(row.fields[row.begin()]); }

// `north,NA,NA`, or `north,,`.
bool may_be_labelled_data(const TableRow& row) {
  return !row.fields.front().empty() && row.fields.size() > 1 &&
         (!is_heading(row.fields) || std::ranges::all_of(after_first(row), is_missing));
}

bool first_column_counts_from_zero(TableRows rows) {
  std::size_t count = 0;
  return rows.size() > 1 && std::ranges::all_of(rows, [&](const TableRow& row) {
           return row.fields.front() == std::to_string(count++);
         });
}

// pandas and R's write.csv leave the corner above the row labels empty. R's write.table leaves it out, and
// quotes the labels but not the numbers.
bool is_header_over_labels(const TableRow& header, TableRows below) {
  const TableRow& next = below.front();
  if (!may_be_labelled_data(next)) return false;
  if (header.fields.size() + 1 == next.fields.size()) {
    const std::string& label = next.fields.front();
    return header.starts_with_quote && header.ends_with_quote && next.starts_with_quote &&
           !next.ends_with_quote && (may_name_a_row(label) || label.find_first_of(".,") == std::string::npos);
  }
  if (header.end() != next.fields.size()) return false;
  if (header.fields.front() == "Unnamed: 0") return true;
  if (header.begin() == 0) return false;
  return is_heading(header.fields) || header.starts_with_quote || starts_with_label(next) ||
         counts_up_from(after_first(header), 0) || first_column_counts_from_zero(below);
}

// How a table's head divides.
struct TableTop {
  std::size_t headings = 0;  // The rows above the data.
  std::size_t label_columns = 0;
};

std::optional<TableTop> top_of_data_frame(TableRows rows) {
  for (std::size_t at = 0; at + 1 < rows.size(); ++at) {
    const TableRow& row = rows[at];
    if (is_header_over_labels(row, rows.subspan(at + 1))) {
      return TableTop{at + 1, std::max<std::size_t>(row.begin(), 1)};
    }
    // Under a full header, a row that starts with an empty field gives units.
    const bool is_full_header = is_heading(row.fields) && row.begin() == 0 && row.end() > 1 &&
                                row.end() == rows[at + 1].fields.size();
    if (is_full_header || (!is_heading(row.fields) && !starts_with_label(row))) break;
  }
  return std::nullopt;
}

// Every row starts with text. The data are the rows as long as the last, and a header above them is not.
TableTop top_of_labelled_rows(TableRows rows) {
  const std::size_t width = rows.back().fields.size();
  const auto first = std::ranges::find_if(
      rows, [&](const TableRow& row) { return row.fields.size() == width && !is_heading(row.fields); });
  if (first == rows.end()) fail(Code::Data, "the file has no rows of numbers");
  auto headings = static_cast<std::size_t>(first - rows.begin());
  const auto is_data_too = [&](const TableRow& row) {
    return row.fields.size() == width && may_be_labelled_data(row) &&
           std::ranges::any_of(rows.first(&row - rows.data()),
                               [&](const TableRow& above) { return above.end() == width; });
  };
  while (headings > 0 && is_data_too(rows[headings - 1])) --headings;
  return {headings, first->end() - first->begin() > 1 ? 1U : 0U};
}

// A row that starts with text and has numbers in it is a title, unless it could as well be a faulty row of
// the data. Above a header it is always one.
TableTop top_of_table(TableRows rows, char separator) {
  const auto first = std::ranges::find_if(
      rows, [](const TableRow& row) { return !is_heading(row.fields) && !starts_with_label(row); });
  if (first == rows.end()) return top_of_labelled_rows(rows);
  auto headings = static_cast<std::size_t>(first - rows.begin());
  const auto may_be_data = [&](const TableRow& row) {
    return !is_heading(row.fields) && (separator != ' ' || !is_label(row.fields.front())) &&
           row.end() == first->end();
  };
  while (headings > 0 && may_be_data(rows[headings - 1])) --headings;
  return {headings};
}

// A row that starts with `#` is data only in a table that has labels.
std::vector<TableRow> head_without_comments(std::string_view text, char separator) {
  std::vector<TableRow> head = head_of_table(text, separator, Comments::AsLabelledRows);
  if (head.empty()) fail(Code::Data, "the file has no rows of numbers");
  if (top_of_data_frame(head) || top_of_table(head, separator).label_columns > 0) return head;
  return head_of_table(text, separator, Comments::Dropped);
}

void warn_of_skipped_numbers(TableRows headings, std::size_t width, const Warn& warn) {
  const auto skipped = std::ranges::find_if(
      headings, [&](const TableRow& row) { return row.end() == width && !is_heading(row.fields); });
  if (skipped == headings.end()) return;
  warn(fmt::format("line {} has numbers in it, but is skipped as a heading; put # before it if it is one",
                   skipped->line));
}

// An empty column at either side is a margin, unless the header names it.
void set_columns(TableLayout& layout, TableRows data, std::size_t label_columns) {
  layout.begin = data.front().begin();
  const auto cover = [&](const TableRow& row) {
    layout.begin = std::min(layout.begin, row.begin());
    layout.end = std::max(layout.end, std::min(row.end(), data.front().fields.size()));
  };
  std::ranges::for_each(data, cover);
  if (layout.header && layout.header->end() - layout.header->begin() > 1) cover(*layout.header);
  if (label_columns > 0)
    layout.end = std::max(layout.end, std::min(layout.begin + label_columns + 1, data.front().fields.size()));
  layout.columns.resize(layout.end - layout.begin - label_columns);
  std::iota(layout.columns.begin(), layout.columns.end(), layout.begin + label_columns);
}

// Letter case counts only where it must.
std::optional<std::size_t> column_named(const TableRow& header, std::string_view name) {
  const std::vector<std::string>& names = header.fields;
  const bool has_exact = std::ranges::count(names, name) > 0;
  const auto matches = [&](const std::string& own) {
    return has_exact ? own == name : lower_case(own) == lower_case(name);
  };
  if (std::ranges::count_if(names, matches) > 1) {
    fail(Code::Data, fmt::format("line {}: several columns are named {}", header.line, excerpt(name)));
  }
  const auto found = std::ranges::find_if(names, matches);
  return found == names.end() || name.empty() ? std::nullopt
                                              : std::optional<std::size_t>(found - names.begin());
}

// Empty unless the header has them all.
std::vector<std::size_t> columns_named(const TableRow& header, std::string_view names) {
  if (const std::optional<std::size_t> column = column_named(header, names)) return {*column};
  std::vector<std::size_t> columns;
  for (const std::string_view name : split(names, ',')) {
    const std::optional<std::size_t> column = column_named(header, trimmed(name));
    if (!column) return {};
    columns.push_back(*column);
  }
  return columns;
}

// `rows` start with the header, which may have units under it.
TableLayout layout_by_name(TableRows rows, char separator, std::vector<std::size_t> columns) {
  const TableRow& header = rows.front();
  TableLayout layout{separator, header, header.line + 1, std::move(columns), 0, header.fields.size(), true};
  const auto starts_with_value = [](const TableRow& row) {
    return row.kind == TableRow::Kind::Filled && is_value(row.fields.front());
  };
  layout.has_labels =
      std::ranges::count(layout.columns, 0) == 0 &&
      (header.fields.front().empty() || std::ranges::none_of(rows.subspan(1), starts_with_value));
  const auto first = std::ranges::find_if(
      rows.subspan(1), [&](const TableRow& row) { return row.kind == TableRow::Kind::Filled; });
  if (first == rows.end()) return layout;
  const auto is_unit = [&](std::size_t column) {
    return column < first->fields.size() && is_label(first->fields[column]);
  };
  if (is_heading(first->fields) && std::ranges::any_of(layout.columns, is_unit))
    layout.first_line = first->line + 1;
  if (first->fields.size() == layout.end + 1 && !first->fields.back().empty()) {  // R's row labels.
    ++layout.end;
    for (std::size_t& column : layout.columns) ++column;
  }
  return layout;
}

// Keeps the names of the likeliest header.
void note_names(const TableRow& row, std::vector<std::string>& known) {
  if (!is_heading(row.fields) || row.fields.size() <= known.size()) return;
  known = row.fields;
  std::erase(known, "");
}

[[noreturn]] void fail_to_find_columns(std::string_view names, const std::vector<std::string>& known) {
  const std::vector<std::string_view> wanted = split(names, ',');
  const auto unknown = std::ranges::find_if(
      wanted, [&](std::string_view name) { return !column_named({.fields = known}, trimmed(name)); });
  const std::string_view name = unknown == wanted.end() ? names : *unknown;
  fail(Code::Data, fmt::format("it has no column {}", excerpt(name)),
       known.empty() ? "put a header above the numbers" : suggest(name, known, "its columns are"));
}

}  // namespace

TableLayout find_layout(std::string_view text, char separator, const Warn& warn) {
  const std::vector<TableRow> head = head_without_comments(text, separator);
  const TableRows rows = head;
  const std::optional<TableTop> of_data_frame = top_of_data_frame(rows);
  const TableTop top = of_data_frame ? *of_data_frame : top_of_table(rows, separator);
  const TableRows data = rows.subspan(top.headings);

  TableLayout layout{
      .separator = separator, .first_line = data.front().line, .has_labels = top.label_columns > 0};
  if (top.headings > 0) layout.header = rows[top.headings - 1];
  set_columns(layout, data, top.label_columns);
  if (layout.columns.empty()) fail(Code::Data, "the file has no rows of numbers");
  warn_of_skipped_numbers(rows.first(top.headings - (of_data_frame ? 1 : 0)), layout.end, warn);
  if (of_data_frame) return layout;

  if (!layout.header || layout.header->end() != layout.end) check_first_row(data, layout, warn);
  if (top.label_columns > 0) {
    warn(fmt::format("{}: this column is skipped, as it holds labels such as {}",
                     place_text({data.front().line, layout.begin + 1}),
                     excerpt(data.front().fields[layout.begin])));
  } else if (layout.header && is_heading(layout.header->fields)) {
    check_header(rows.first(top.headings), data, layout, warn);
  }
  return layout;
}

TableLayout find_named_columns(std::string_view text, char likely_separator, std::string_view names) {
  // Columns of text can hide the separator, but the right one sets the names apart.
  std::vector<std::string> known;
  for (const char separator : {likely_separator, ',', ';', '\t', '|'}) {
    const std::vector<TableRow> head = head_of_table(text, separator, Comments::Kept);
    // NumPy writes its header as a comment. Of several that have the names, the last is next to the data.
    std::optional<TableLayout> layout;
    for (std::size_t at = 0; at < head.size(); ++at) {
      const bool is_filled = head[at].kind == TableRow::Kind::Filled;
      if (std::vector<std::size_t> columns = columns_named(head[at], names); !columns.empty()) {
        layout = layout_by_name(TableRows(head).subspan(at), separator, std::move(columns));
      }
      note_names(head[at], known);
      if (is_filled && !is_heading(head[at].fields) && (layout || !starts_with_label(head[at]))) break;
    }
    if (layout) return *layout;
  }
  fail_to_find_columns(names, known);
}

}  // namespace percuda::data
