#include "src/percudac/data/table_rows.hpp"

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <new>
#include <optional>
#include <utility>

#include "src/percudac/data/table_fields.hpp"
#include "src/support/diagnostic.hpp"
#include "src/support/number.hpp"
#include "src/support/text.hpp"

namespace percuda::cli {
namespace {

// Removes the first line and its ending, which is LF, CR or both, and returns the line.
std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  if (text.starts_with('\r')) text.remove_prefix(1);
  if (text.starts_with('\n')) text.remove_prefix(1);
  return line;
}

bool starts_with_number(std::string_view line) {
  const std::size_t first = line.find_first_not_of(" \t\";,|+-.");
  if (first == std::string_view::npos) return false;
  if (std::isdigit(static_cast<unsigned char>(line[first]))) return true;
  return is_value(line.substr(first, line.find_first_of(" \t\";,|", first) - first));
}

// "1 234.5" may be one number, with its thousands apart.
bool may_be_one_number(const std::vector<std::string_view>& words) {
  const std::string_view first = words.front();
  if (first.size() - first.find_first_not_of("+-") > 3 || first.find('.') != std::string_view::npos)
    return false;
  return std::all_of(words.begin() + 1, words.end(), [](std::string_view word) {
    return std::min(word.find_first_not_of("0123456789"), word.size()) == 3;
  });
}

bool has_blanks_between_numbers(std::string_view line) {
  if (line.find(' ') == std::string_view::npos) return false;
  const std::vector<std::string_view> words = split(line, ' ');
  const auto is_number_or_padding = [](std::string_view word) { return word.empty() || parse_number(word); };
  return std::ranges::all_of(words, is_number_or_padding) && !may_be_one_number(words);
}

// libcsv, fed a line at a time so that rows know their line.
class RowParser {
 public:
  explicit RowParser(char separator) {
    csv_init(&parser_, 0);
    csv_set_delim(&parser_, static_cast<unsigned char>(separator));
  }
  RowParser(const RowParser&) = delete;
  RowParser& operator=(const RowParser&) = delete;
  ~RowParser() { csv_free(&parser_); }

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
    static_cast<RowParser*>(self)->fields_.emplace_back(trimmed({static_cast<const char*>(bytes), size}));
  }
  static void on_row_end(int /*terminator*/, void* self) noexcept {
    static_cast<RowParser*>(self)->row_ended_ = true;
  }

  csv_parser parser_{};
  std::vector<std::string> fields_;
  bool row_ended_ = false;
};

bool is_blank_or_comment(std::string_view line) {
  line = trimmed(line);
  // A spreadsheet's error values, such as #N/A and #DIV/0!, stand where numbers belong.
  const std::string_view word = line.substr(0, line.find_first_of(" \t;,|"));
  const bool error_value = word == "#N/A" || word.ends_with('!') || word.ends_with('?');
  return line.empty() || (line.starts_with('#') && !error_value);
}

}  // namespace

char find_separator(std::string_view text, char usual) {
  // Titles and headers come first and may hold any punctuation, so the last row of numbers decides.
  std::string_view numbers;
  bool blanks_separate = false;
  while (!text.empty()) {
    const std::string_view line = trimmed(take_line(text));
    if (!starts_with_number(line)) continue;
    numbers = line;
    blanks_separate = blanks_separate || has_blanks_between_numbers(line);
  }
  // A tab after a comma only lines the columns up.
  const bool tabs_align = numbers.find(",\t") != std::string_view::npos;
  const std::size_t found = numbers.find_first_of(tabs_align ? ";|" : "\t;|");
  if (found != std::string_view::npos) return numbers[found];
  const auto has = [&](char byte) { return numbers.find(byte) != std::string_view::npos; };
  if (blanks_separate && has(' ') && !has(',')) return ' ';
  return std::ranges::count(numbers, ',') > 1 ? ',' : usual;
}

void for_each_row(std::string_view text, char separator, const std::function<void(const TableRow&)>& visit) {
  RowParser parser(separator);
  std::size_t row_start = 0;  // The line on which an unfinished row began.
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    if (row_start == 0 && is_blank_or_comment(line)) continue;
    if (row_start == 0) row_start = number;
    if (std::optional<std::vector<std::string>> fields = parser.feed(line)) {
      if (separator == ' ') std::erase(*fields, "");
      if (!std::ranges::all_of(*fields, &std::string::empty)) {
        visit({row_start, std::move(*fields)});
      } else if (trimmed(line) == R"("")") {
        visit({row_start, {}});
      }
      row_start = 0;
    }
  }
  if (row_start != 0) fail(Code::Data, fmt::format("line {}: a quote is never closed", row_start));
}

}  // namespace percuda::cli
