#include "runtime/data/table_rows.hpp"

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <new>
#include <optional>
#include <utility>

#include "runtime/data/table_fields.hpp"
#include "src/support/diagnostic.hpp"
#include "src/support/number.hpp"
#include "src/support/text.hpp"

namespace percuda::data {
namespace {

// Removes the first line and its ending, which is LF, CR or both, and returns the line.
std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  if (text.starts_with('\r')) text.remove_prefix(1);
  if (text.starts_with('\n')) text.remove_prefix(1);
  return line;
}

// A spreadsheet's error values, such as #N/A, #DIV/0! and the German #NV, stand where numbers belong.
bool is_comment(std::string_view line) {
  if (!line.starts_with('#')) return line.starts_with("```");  // A fence, pasted with the table.
  const std::string_view word = line.substr(0, line.find_first_of(" \t;,|"));
  if (is_missing(word)) return false;
  const std::string_view rest = trimmed(line.substr(std::min(word.size() + 1, line.size())));
  const std::string_view next = rest.substr(0, rest.find_first_of(" \t;,|"));
  const auto has = [&](int (*is_kind)(int)) {
    return std::ranges::any_of(word, [&](unsigned char byte) { return is_kind(byte) != 0; });
  };
  if (has(std::islower) || is_label(next)) return true;
  const bool is_too_narrow = word.starts_with("###");
  const bool is_in_capitals = has(std::isupper);
  const bool is_error_value = word.find_first_of("/!?", 2) != std::string_view::npos ||
                              (is_in_capitals && word.size() <= 4) ||
                              ((is_in_capitals || is_too_narrow) && is_value(next));
  return !is_error_value;
}

bool has_text_right_after_hash(std::string_view line) {
  return line.starts_with('#') && line.size() > 1 && line[1] != ' ' && line[1] != '\t';
}

std::optional<char> declared_separator(std::string_view first_line) {
  if (first_line.starts_with('"')) first_line = first_line.substr(1, first_line.size() - 2);
  if (first_line.size() != 5 || !lower_case(first_line).starts_with("sep=")) return std::nullopt;
  return first_line.back();
}

// A 0 stands for each quoted field, whose punctuation says nothing of the separator.
std::string without_quoted_text(std::string_view line) {
  std::string rest;
  bool is_quoted = false;
  for (const char byte : line) {
    if (byte == '"') is_quoted = !is_quoted;
    if (!is_quoted) rest += byte == '"' ? '0' : byte;
  }
  return rest;
}

bool has_a_value(std::string_view line) {
  for (std::size_t begin = 0; begin < line.size();) {
    const std::size_t end = std::min(line.find_first_of(" \t\";,|", begin), line.size());
    if (is_value(line.substr(begin, end - begin))) return true;
    begin = end + 1;
  }
  return false;
}

bool has_blanks_between_values(std::string_view line) {
  const std::vector<std::string_view> words = split(line, ' ');
  const auto is_field = [](std::string_view word) { return is_value(word) || is_missing(word); };
  return words.size() > 1 && std::any_of(words.begin() + 1, words.end(), [&](std::string_view word) {
           return !word.empty() && is_field(word);
         });
}

}  // namespace

// libcsv, fed a line at a time so that rows know their line.
class RowReader::Parser {
 public:
  explicit Parser(char separator) {
    csv_init(&parser_, 0);
    csv_set_delim(&parser_, static_cast<unsigned char>(separator));
  }
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  ~Parser() { csv_free(&parser_); }

  // The fields of the row that this line ends, or nothing if a quoted field goes on.
  std::optional<std::vector<std::string>> feed(std::string_view line) {
    row_ended_ = false;
    for (const std::string_view part : {line, std::string_view("\n")}) {
      if (csv_parse(&parser_, part.data(), part.size(), on_field, on_row_end, this) != part.size()) {
        throw std::bad_alloc();
      }
    }
    if (!row_ended_) return std::nullopt;
    return std::exchange(fields_, {});
  }

 private:
  static void on_field(void* bytes, std::size_t size, void* self) noexcept {
    static_cast<Parser*>(self)->fields_.emplace_back(trimmed({static_cast<const char*>(bytes), size}));
  }
  static void on_row_end(int /*terminator*/, void* self) noexcept {
    static_cast<Parser*>(self)->row_ended_ = true;
  }

  csv_parser parser_{};
  std::vector<std::string> fields_;
  bool row_ended_ = false;
};

std::size_t TableRow::begin() const {
  return std::ranges::find_if_not(fields, &std::string::empty) - fields.begin();
}

std::size_t TableRow::end() const {
  return fields.rend() - std::find_if_not(fields.rbegin(), fields.rend(), std::mem_fn(&std::string::empty));
}

TableRow TableRow::as_data() const {
  TableRow row{Kind::Filled, line, fields};
  row.fields.front().insert(0, 1, '#');
  return row;
}

char find_separator(std::string_view text, char usual) {
  if (const std::optional<char> declared = declared_separator(text.substr(0, text.find_first_of("\r\n")))) {
    return *declared;
  }
  // Titles and headers come first and may hold any punctuation, so the last row with a number decides.
  std::string numbers;
  std::string_view commented;  // Every row may have a label such as `#1`.
  while (!text.empty() && numbers.empty()) {
    const std::size_t start = text.find_last_of("\r\n") + 1;
    const std::string_view line = text.substr(start);
    if (!is_comment(trimmed(line)) && has_a_value(line)) numbers = without_quoted_text(line);
    if (commented.empty() && has_text_right_after_hash(line) && has_a_value(line)) commented = line;
    text = text.substr(0, std::max<std::size_t>(start, 1) - 1);
  }
  if (numbers.empty()) numbers = without_quoted_text(commented);
  // A tab after a comma only lines the columns up.
  const bool tabs_align = numbers.find(",\t") != std::string::npos;
  for (const char separator : {';', '|', '\t'}) {
    if (numbers.find(separator) != std::string::npos && (separator != '\t' || !tabs_align)) return separator;
  }
  const auto commas = std::ranges::count(numbers, ',');
  if (commas == 0 && has_blanks_between_values(trimmed(numbers))) return ' ';
  return commas > 1 ? ',' : usual;
}

RowReader::RowReader(std::string_view text, char separator)
    : unread_(text), separator_(separator), parser_(std::make_unique<Parser>(separator)) {}

RowReader::~RowReader() = default;

// A comment may hold any quotes, so the table's own parser does not see it.
TableRow RowReader::comment(std::string_view line) const {
  TableRow row{
      .kind = TableRow::Kind::Comment, .line = line_, .may_be_data = has_text_right_after_hash(line)};
  if (row.may_be_data) row.fields = Parser(separator_).feed(line.substr(1)).value_or(row.fields);
  if (row.fields.empty()) {
    for (const std::string_view field : split(line.substr(1), separator_))
      row.fields.emplace_back(trimmed(field));
  }
  if (separator_ == ' ') std::erase(row.fields, "");
  row.may_be_data = row.may_be_data && !row.fields.empty();
  return row;
}

std::optional<TableRow> RowReader::next() {
  if (unread_.empty()) return std::nullopt;
  std::string_view line = take_line(unread_);
  TableRow row{.line = ++line_, .starts_with_quote = trimmed(line).starts_with('"')};
  if (line_ == 1 && declared_separator(line)) return TableRow{TableRow::Kind::Comment, line_};
  if (is_comment(trimmed(line))) return comment(trimmed(line));
  const bool has_separator = separator_ != ' ' && line.find(separator_) != std::string_view::npos;
  if (trimmed(line).empty() && !has_separator) return TableRow{TableRow::Kind::Blank, line_};

  std::optional<std::vector<std::string>> fields = parser_->feed(line);
  for (; !fields; ++line_) {
    if (unread_.empty()) fail(Code::Data, fmt::format("line {}: a quote is never closed", row.line));
    line = take_line(unread_);
    fields = parser_->feed(line);
  }
  row.fields = std::move(*fields);
  row.ends_with_quote = trimmed(line).ends_with('"');
  if (separator_ == ' ') std::erase(row.fields, "");
  if (std::ranges::all_of(row.fields, &std::string::empty)) row.kind = TableRow::Kind::Empty;
  return row;
}

}  // namespace percuda::data
