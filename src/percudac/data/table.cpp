#include "src/percudac/data/table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "src/percudac/data/array_builder.hpp"
#include "src/percudac/data/json.hpp"
#include "src/percudac/data/table_fields.hpp"
#include "src/percudac/data/table_headings.hpp"
#include "src/percudac/data/table_rows.hpp"
#include "src/support/diagnostic.hpp"
#include "src/support/text.hpp"

namespace percuda::cli {
namespace {

// The part of a row between its empty margins.
struct Columns {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t count() const { return end - begin; }
};

Columns filled_columns(const TableRow& row) {
  Columns columns{0, row.fields.size()};
  while (row.fields[columns.begin].empty()) ++columns.begin;
  while (row.fields[columns.end - 1].empty()) --columns.end;
  return columns;
}

// Skips the rows of text at the top. The first row of numbers then fixes the columns.
class TableReader {
 public:
  explicit TableReader(char separator) : separator_(separator) {}

  void add(const TableRow& row) {
    if (row.fields.empty()) return note_quoted_blank(row.line);
    if (!lines_.empty()) return add_numbers(row);
    if (is_heading(row.fields)) return add_heading(row);
    columns_ = filled_columns(row);
    first_width_ = row.fields.size();
    check_header(row.line);
    add_numbers(row);
  }

  Argument finish(const Expected& expected) const {
    if (lines_.empty()) fail(Code::Data, "the file has no rows of numbers");
    if (columns_.count() == 1) check_lone_column();
    fields_.finish();
    if (const std::optional<std::string> doubt = doubt_about_header()) expected.warn(*doubt);
    Shape shape{static_cast<std::int64_t>(lines_.size()), static_cast<std::int64_t>(columns_.count())};
    if (expected.rank < 2 && (shape[0] == 1 || shape[1] == 1)) shape = {shape[0] * shape[1]};
    return numbers_.finish(shape, expected.type, [&](std::size_t index) {
      return place_text({lines_[index / columns_.count()], columns_.begin + index % columns_.count() + 1});
    });
  }

 private:
  void add_heading(const TableRow& row) {
    header_is_under_another_ = header_ && header_->line + 1 == row.line;
    header_ = row;
    quoted_blank_.reset();
  }

  void note_quoted_blank(std::size_t line) {
    if (!quoted_blank_) quoted_blank_ = line;
  }

  // With no numbers beside it, a faulty value can pass for a blank row or for a heading.
  void check_lone_column() const {
    if (quoted_blank_) fail_empty_field({*quoted_blank_, 1});
    if (!header_) return;
    const std::size_t column = filled_columns(*header_).begin;
    const std::string& heading = header_->fields[column];
    const bool is_second_heading = header_is_under_another_ && header_touches_numbers();
    if (!reads_as_quantity(heading) && !(is_second_heading && mentions_fraction(heading))) return;
    fail(Code::Data,
         fmt::format("{}: {} may be a heading or a value", place_text({header_->line, column + 1}),
                     excerpt(heading)),
         "leave only the number in a value, or put # before a heading");
  }

  bool header_touches_numbers() const { return header_ && header_->line + 1 == lines_.front(); }

  std::optional<std::string> doubt_about_header() const {
    if (!header_ || !header_touches_numbers()) return std::nullopt;
    const std::vector<std::string>& names = header_->fields;
    const std::size_t column = filled_columns(*header_).begin;
    if (columns_.count() == 1 ? mentions_number(names[column])
                              : std::ranges::all_of(names, reads_as_quantity)) {
      return fmt::format(
          "{}: {} is skipped as a heading; leave only the number in a value, or put # before a heading",
          place_text({header_->line, column + 1}), excerpt(names[column]));
    }
    if (names.size() >= columns_.end) return std::nullopt;
    const std::string mismatch = fmt::format("line {} names {}, but the rows are read as {}", header_->line,
                                             counted(names.size(), "column"), columns_.end);
    if (names.size() > 1) return mismatch + "; remove any column of row numbers, or put # before a title";
    // A spreadsheet saves a lone column with no separator, so its decimal commas pass for separators.
    if (columns_.end > 2 || separator_ != ',' || fields_.has_seen_decimal_mark()) return std::nullopt;
    return mismatch + "; name the file .tsv if its commas are decimal commas, or put # before a title";
  }

  // An empty field at either end of the first row was no margin if another row fills its column.
  void check_margins(std::size_t first_line, Columns filled) const {
    if (filled.begin < columns_.begin) fail_empty_field({first_line, filled.begin + 1});
    if (filled.end > columns_.end && first_width_ > columns_.end) {
      fail_empty_field({first_line, columns_.end + 1});
    }
  }

  void check_header(std::size_t first_line) const {
    if (!header_) return;
    const Columns named = filled_columns(*header_);
    if (named.count() > 1) check_margins(first_line, named);
    // A data frame is saved with its row numbers in a first column that has no name.
    if (named.begin != columns_.begin + 1 || named.end != columns_.end) return;
    fail(Code::Data,
         fmt::format("{}: the first column has no name, so it may hold row numbers and not data",
                     place_text({header_->line, named.begin})),
         "remove the column (index=False in pandas, row.names=FALSE in R), or give it a name");
  }

  void add_numbers(const TableRow& row) {
    lines_.push_back(row.line);
    const Columns filled = filled_columns(row);
    // A word where a number belongs says more than the length of its row does.
    const std::size_t end = std::max(filled.end, std::min(columns_.end, row.fields.size()));
    for (std::size_t column = std::min(filled.begin, columns_.begin); column < end; ++column) {
      numbers_.add(fields_.read(row.fields[column], {row.line, column + 1}));
    }
    if (filled.begin == columns_.begin && filled.end == columns_.end) return;
    check_margins(lines_.front(), filled);
    fail(Code::Data,
         fmt::format("ragged rows: line {} has {}, but line {} has {}", row.line,
                     counted(filled.count(), "number"), lines_.front(), columns_.count()),
         "give every row the same length; null stands for undef");
  }

  char separator_;
  std::optional<TableRow> header_;
  bool header_is_under_another_ = false;
  std::optional<std::size_t> quoted_blank_;  // The line of the first one below the header.
  Columns columns_;
  std::size_t first_width_ = 0;     // Of the first row of numbers, with its margins.
  std::vector<std::size_t> lines_;  // Of each row of numbers.
  FieldReader fields_;
  ArrayBuilder numbers_;
};

Argument read_table(std::string_view text, char usual_separator, const Expected& expected) {
  if (text.find('\0') != std::string_view::npos) {
    fail(Code::Data, "this is not UTF-8 text; it may be UTF-16, or a workbook", "save it as CSV in UTF-8");
  }
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  const char separator = find_separator(text, usual_separator);
  TableReader reader(separator);
  for_each_row(text, separator, [&](const TableRow& row) { reader.add(row); });
  return reader.finish(expected);
}

void write_table(const ArrayView& array, std::string_view separator, Writer& out) {
  const std::size_t columns = array.shape().size() == 2 ? array.shape()[1] : 1;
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
  if (shape.size() <= 2) return;
  fail(Code::Data, fmt::format("a table has rows and columns, but the array has shape {}", shape_text(shape)),
       "save it as .npy or .json");
}

void write_csv(const ArrayView& array, Writer& out) { write_table(array, ",", out); }
void write_tsv(const ArrayView& array, Writer& out) { write_table(array, "\t", out); }

}  // namespace percuda::cli
