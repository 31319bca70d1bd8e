#include "runtime/data/table_headings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>

#include "runtime/data/table_fields.hpp"
#include "src/support/diagnostic.hpp"
#include "src/support/text.hpp"

namespace percuda::data {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

bool is_hedge(std::string_view words) {
  constexpr std::array<std::string_view, 20> hedges{
      "about",     "above",  "almost", "approx",  "approximately", "around",    "at least",
      "at most",   "below",  "ca",     "circa",   "est",           "less than", "maybe",
      "more than", "nearly", "over",   "roughly", "under",         "up to"};
  words = words.substr(0, words.find_last_not_of(" .-+") + 1);
  return std::ranges::find(hedges, lower_case(words)) != hedges.end();
}

bool is_year(std::string_view word) {
  return word.size() == 4 && word.find_first_not_of(decimal_digits) == std::string_view::npos &&
         (word.starts_with("19") || word.starts_with("20"));
}

// "about 2", "less than 5" or "12 lbs", but not "Run 7" or "2024 sales".
bool reads_as_quantity(std::string_view field) {
  const std::size_t start = field.find_first_of(decimal_digits);
  if (start == std::string_view::npos) return false;
  const std::string_view before = field.substr(0, start);
  const std::string_view number = field.substr(start, field.find_first_not_of("0123456789.,", start) - start);
  // Not "Ca2", which is a name.
  if (is_hedge(before)) return before.find_first_of(" .") != std::string_view::npos;
  const std::string_view after = field.substr(start + number.size());
  const bool has_one_word_after =
      after.starts_with(' ') && trimmed(after).find(' ') == std::string_view::npos;
  return (before.empty() || before == "-") && has_one_word_after && !is_year(number);
}

bool mentions_number(std::string_view field) {
  return std::ranges::any_of(split(field, ' '), [](std::string_view word) {
    return word.find_first_of(decimal_digits) != std::string_view::npos && with_decimal_comma(word);
  });
}

bool mentions_fraction(std::string_view field) {
  return std::ranges::any_of(split(field, ' '), [](std::string_view word) {
    return word.find_first_of(".,") < word.size() - 1 && with_decimal_comma(word);
  });
}

bool has_decimal_mark(const TableRow& row) {
  return std::ranges::any_of(
      row.fields, [](const std::string& field) { return field.find_first_of(".,") != std::string::npos; });
}

std::span<const std::string> fields_read(const TableRow& row, const TableLayout& layout) {
  const std::span<const std::string> all = row.fields;
  return all.first(std::min(layout.end, all.size())).subspan(std::min(layout.columns.front(), all.size()));
}

// With no numbers beside it, a faulty value can pass for a heading.
void check_lone_heading(std::span<const TableRow> headings, bool touches_data) {
  const TableRow& header = headings.back();
  const std::string& heading = header.fields[header.begin()];
  const bool is_second = headings.size() > 1 && headings[headings.size() - 2].line + 1 == header.line;
  if (!reads_as_quantity(heading) && !(is_second && touches_data && mentions_fraction(heading))) return;
  fail(Code::Data,
       fmt::format("{}: {} may be a heading or a value", place_text({header.line, header.begin() + 1}),
                   excerpt(heading)),
       "leave only the number in a value, or put # before a heading");
}

// pandas numbers the columns that have no names.
void check_for_header_of_numbers(std::span<const TableRow> data, const TableLayout& layout,
                                 const Warn& warn) {
  const TableRow& first = data.front();
  const std::span<const std::string> fields = fields_read(first, layout);
  const bool are_years =
      fields.size() > 1 && is_year(fields.front()) && counts_up_from(fields, std::stoi(fields.front()));
  const bool are_numbered = first.line == 1 && counts_up_from(fields, 0);
  if (!are_years && !are_numbered) return;
  if (data.size() == 1 || std::ranges::count(data, first.fields, &TableRow::fields) > 1) return;
  warn(fmt::format(
      "line {} is read as data, but may be a header{}; put # before it if so, or a header above it if not",
      first.line, are_years ? " of years" : ", as pandas numbers its columns"));
}

// A spreadsheet saves a lone column with no separator, so "1,250" passes for two numbers.
void check_for_thousands(std::span<const TableRow> data, const TableLayout& layout, const Warn& warn) {
  const char mark = layout.separator;
  const auto text_of = [&](const TableRow& row) { return joined(row.fields, std::string(1, mark)); };
  const auto may_be_one_number = [&](const TableRow& row) { return may_group_thousands(text_of(row), mark); };
  if ((mark != ',' && mark != ' ') || !std::ranges::all_of(data, may_be_one_number)) return;
  const auto padded = std::ranges::find_if(data, [](const TableRow& row) {
    return std::ranges::any_of(row.fields, [](const std::string& field) { return field.starts_with('0'); });
  });
  const TableRow& row = padded == data.end() ? data.front() : *padded;
  const std::string doubt =
      fmt::format("line {}: {} may be one number, with its thousands apart", row.line, excerpt(text_of(row)));
  if (padded != data.end())
    fail(Code::Data, doubt, "remove the thousands separators, or put a header above the columns");
  warn(fmt::format("{}, but is read as {}; a header above the columns settles it", doubt, row.fields.size()));
}

}  // namespace

bool counts_up_from(std::span<const std::string> fields, std::int64_t first) {
  return std::ranges::all_of(fields,
                             [&](const std::string& field) { return field == std::to_string(first++); });
}

void check_header(std::span<const TableRow> headings, std::span<const TableRow> data,
                  const TableLayout& layout, const Warn& warn) {
  const TableRow& header = headings.back();
  const bool is_lone = layout.columns.size() == 1;
  const bool touches_data = header.line + 1 == layout.first_line;
  if (is_lone) check_lone_heading(headings, touches_data);
  if (!touches_data) return;

  const std::vector<std::string>& names = header.fields;
  const std::string& first_name = names[header.begin()];
  if (is_lone ? mentions_number(first_name) : std::ranges::all_of(names, reads_as_quantity)) {
    return warn(fmt::format(
        "{}: {} is skipped as a heading; leave only the number in a value, or put # before a heading",
        place_text({header.line, header.begin() + 1}), excerpt(first_name)));
  }
  const auto is_full = [&](const TableRow& row) {
    return row.begin() == layout.begin && row.end() == layout.end;
  };
  if (!is_lone && headings.size() > 1 && is_full(header) && is_full(headings[headings.size() - 2])) {
    return warn(
        fmt::format("line {} is skipped as a second header; put # before it if it is one", header.line));
  }
  if (names.size() >= layout.end) return;
  const std::string mismatch = fmt::format("line {} names {}, but the rows are read as {}", header.line,
                                           counted(names.size(), "column"), layout.end);
  if (names.size() > 1) return warn(mismatch + "; remove any column of row numbers, or put # before a title");
  // A spreadsheet saves a lone column with no separator, so its decimal commas pass for separators.
  if (layout.end == 2 && layout.separator == ',' && std::ranges::none_of(data, has_decimal_mark)) {
    warn(mismatch + "; name the file .tsv if its commas are decimal commas, or put # before a title");
  }
}

void check_first_row(std::span<const TableRow> data, const TableLayout& layout, const Warn& warn) {
  check_for_thousands(data, layout, warn);
  check_for_header_of_numbers(data, layout, warn);
}

}  // namespace percuda::data
