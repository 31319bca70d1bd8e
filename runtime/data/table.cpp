#include "runtime/data/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "runtime/data/array_builder.hpp"
#include "runtime/data/json.hpp"
#include "runtime/data/table_fields.hpp"
#include "runtime/data/table_layout.hpp"
#include "runtime/data/table_rows.hpp"
#include "runtime/data/text_file.hpp"
#include "src/support/diagnostic.hpp"
#include "src/support/text.hpp"

namespace percuda::data {
namespace {

// As a spreadsheet, a pivot table or pandas labels a row that sums up the others.
bool is_summary_label(const std::string& field) {
  static const std::set<std::string> labels{"total", "totals",  "grand total", "sum",
                                            "all",   "average", "mean"};
  return labels.contains(lower_case(field.substr(0, field.find(':'))));
}

// Collects the numbers in the rows of data.
class TableReader {
 public:
  TableReader(TableLayout layout, const Expected& expected)
      : layout_(std::move(layout)), expected_(expected), fields_(layout_.separator, expected.type) {
    // R's write.csv2 has `""` in the corner, and never groups thousands.
    const std::optional<TableRow>& header = layout_.header;
    if (layout_.separator == ';' && header && header->starts_with_quote && header->fields.front().empty()) {
      fields_.take_commas_as_decimal();
    }
  }

  void add(const TableRow& row) {
    if (layout_.header && row.line <= layout_.header->line) return;
    switch (row.kind) {
      case TableRow::Kind::Filled:
        return row.line < layout_.first_line ? warn_of_second_header(row) : add_numbers(row);
      case TableRow::Kind::Empty: return add_empty(row);
      case TableRow::Kind::Blank: return note_blank(row);
      case TableRow::Kind::Comment: return add_comment(row);
    }
  }

  Argument finish() const {
    const std::size_t width = layout_.columns.size();
    fields_.finish(width, expected_.warn);
    if (!skipped_.empty()) {
      expected_.warn(fmt::format(
          "line {} is empty, and is skipped{}; write null or NaN for each value if they are missing",
          skipped_.front(), skipped_.size() > 1 ? fmt::format(" ({} are in all)", skipped_.size()) : ""));
    }
    if (!commented_.empty()) {
      expected_.warn(fmt::format(
          "line {} is skipped as a comment, but may be a row{}; put a blank after the # if it is a comment",
          commented_.front(),
          commented_.size() > 1 ? fmt::format(" ({} are in all)", commented_.size()) : ""));
    }
    if (lines_.size() > 1 && is_summary_label(last_label_)) {
      expected_.warn(fmt::format("line {} is read as data, but may sum up the other rows; remove it if so",
                                 lines_.back()));
    }
    Shape shape{static_cast<std::int64_t>(lines_.size()), static_cast<std::int64_t>(width)};
    const bool is_lone_row = shape[0] == 1 && !layout_.is_by_name;
    if (expected_.rank < 2 && (is_lone_row || width == 1)) shape = {shape[0] * shape[1]};
    return numbers_.finish(shape, expected_.type, [&](std::size_t index) {
      return place_text({lines_[index / width], layout_.columns[index % width] + 1});
    });
  }

 private:
  void warn_of_second_header(const TableRow& row) const {
    expected_.warn(
        fmt::format("line {} is skipped as a second header; put # before it if it is one", row.line));
  }

  // One that has the form of a row may be data with a label such as `#7`, or a spreadsheet's `####`.
  void add_comment(const TableRow& comment) {
    if (!comment.may_be_data || comment.fields.size() < layout_.end || comment.end() > layout_.end) return;
    const bool is_among_rows = comment.line >= layout_.first_line;
    const auto holds_datum = [&](std::size_t column) { return is_datum(comment.fields[column]); };
    const bool is_labelled_row = layout_.has_labels && std::ranges::all_of(layout_.columns, holds_datum);
    if (is_labelled_row && is_among_rows) return add_numbers(comment.as_data());
    if (is_labelled_row || is_among_rows || layout_.header) commented_.push_back(comment.line);
  }

  // pandas writes `""` for a missing value in a lone column. Separators alone may as well be a spreadsheet's
  // empty row.
  void add_empty(const TableRow& row) {
    if (layout_.end == 1 && row.starts_with_quote && row.fields.size() == 1) return add_fields(row);
    skipped_.push_back(row.line);
  }

  // In a lone column, a spreadsheet writes a blank line for an empty cell.
  void note_blank(const TableRow& row) {
    if (layout_.end == 1 && (layout_.header || !lines_.empty())) blanks_.push_back(row.line);
  }

  void add_numbers(const TableRow& row) {
    // A word where a number belongs says more than the length of its row does.
    add_fields(row);
    const bool is_long_enough =
        row.fields.size() >= (layout_.is_by_name ? std::ranges::max(layout_.columns) + 1 : layout_.end);
    if (is_long_enough && row.begin() >= layout_.begin && row.end() <= layout_.end) return;
    const std::size_t end = row.end() > layout_.end ? row.end() : std::min(row.fields.size(), layout_.end);
    fail(Code::Data,
         fmt::format("ragged rows: line {} has {}, but line {} has {}", row.line,
                     counted(end - std::min(row.begin(), layout_.begin), "number"),
                     layout_.is_by_name ? layout_.header->line : layout_.first_line,
                     layout_.end - layout_.begin),
         "give every row the same length, with no thousands separator; null stands for undef");
  }

  void add_fields(const TableRow& row) {
    lines_.push_back(row.line);
    if (row.kind == TableRow::Kind::Filled) last_label_ = row.fields[row.begin()];
    skipped_.insert(skipped_.end(), blanks_.begin(), blanks_.end());
    blanks_.clear();
    for (const std::size_t column : layout_.columns) {
      if (column < row.fields.size()) numbers_.add(fields_.read(row.fields[column], {row.line, column + 1}));
    }
  }

  TableLayout layout_;
  const Expected& expected_;
  std::vector<std::size_t> lines_;      // Of each row of numbers.
  std::vector<std::size_t> skipped_;    // The lines that may have been rows of missing values.
  std::vector<std::size_t> blanks_;     // Those that are so if another row follows.
  std::vector<std::size_t> commented_;  // The comments that may have been rows.
  std::string last_label_;              // The first field of the latest row.
  FieldReader fields_;
  ArrayBuilder numbers_;
};

Argument read_table(std::string_view contents, char usual_separator, const Expected& expected) {
  const TextFile file(contents);
  const std::string_view text = file.text();
  if (trimmed(text).empty() && expected.part.empty()) {
    if (text.empty()) expected.warn("the file is empty, and is read as an empty array");
    return ArrayBuilder().finish(expected.rank < 2 ? Shape{0} : Shape{0, 0}, expected.type);
  }
  const char separator = find_separator(text, usual_separator);
  const TableLayout layout = expected.part.empty() ? find_layout(text, separator, expected.warn)
                                                   : find_named_columns(text, separator, expected.part);
  TableReader table(layout, expected);
  RowReader rows(text, layout.separator);
  while (const std::optional<TableRow> row = rows.next()) table.add(*row);
  return table.finish();
}

void write_table(const ArrayView& array, std::string_view separator, Writer& out) {
  const std::size_t columns = array.shape().size() == 2 ? array.shape()[1] : 1;
  // A file of no bytes at all is what a failed export leaves.
  if (array.size() == 0) out.write("\n");
  for (std::size_t index = 0; index < array.size(); ++index) {
    const Scalar element = array[index];
    out.write(element ? number_text(*element) : "null");
    out.write((index + 1) % columns == 0 ? "\n" : separator);
  }
}

}  // namespace

Argument read_csv(std::string_view text, const Expected& expected) { return read_table(text, ',', expected); }
Argument read_tsv(std::string_view text, const Expected& expected) {
  return read_table(text, '\t', expected);
}

void check_table_shape(const Shape& shape) {
  if (shape.size() == 1 || (shape.size() == 2 && (shape[1] > 0 || shape[0] == 0))) return;
  fail(Code::Data, fmt::format("a table has rows and columns, but the array has shape {}", shape_text(shape)),
       "save it as .npy or .json");
}

void write_csv(const ArrayView& array, Writer& out) { write_table(array, ",", out); }
void write_tsv(const ArrayView& array, Writer& out) { write_table(array, "\t", out); }

}  // namespace percuda::data
