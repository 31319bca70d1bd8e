#include "src/syntax/literals.hpp"

#include <algorithm>
#include <bitset>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>

#include "src/syntax/extents.hpp"

namespace percuda::syntax {
namespace {

// Inside quotes, perl reads this as a plain line break.
constexpr std::string_view crlf = "\r\n";

int digit_value(char digit) { return digit <= '9' ? digit - '0' : (digit | 0x20) - 'a' + 10; }

// An exponent too large for an int is as good as the largest that matters.
int decode_exponent(std::string_view text) {
  constexpr double bound = 1e6;
  const double exponent = parse_number(text).value_or(Number::fraction(bound)).as_double();
  return static_cast<int>(std::clamp(exponent, -bound, bound));
}

// Digits in base 2, 8 or 16, with or without a fraction and an exponent. Past 64 bits the value is a double.
Number decode_radix(std::string_view text, int bits_per_digit) {
  const std::size_t exponent_at = text.find_first_of("pP");
  const bool has_exponent = exponent_at != std::string_view::npos;
  int exponent = has_exponent ? decode_exponent(text.substr(exponent_at + 1)) : 0;
  Int128 mantissa = 0;
  bool in_fraction = false;
  for (const char digit : text.substr(0, exponent_at)) {
    if (digit == '.') {
      in_fraction = true;
    } else if (mantissa >> 120 == 0) {
      mantissa = (mantissa << bits_per_digit) + digit_value(digit);
      if (in_fraction) exponent -= bits_per_digit;
    } else if (!in_fraction) {
      exponent += bits_per_digit;
    }
  }
  if (!has_exponent && mantissa <= greatest_integer) return Number::integer(mantissa);
  return Number::fraction(std::ldexp(static_cast<double>(mantissa), exponent));
}

// Takes up to `most` digits from the front of the text.
std::uint32_t take_digits(std::string_view& text, int base, std::size_t most) {
  const std::string_view digits = text.substr(0, most);
  std::uint32_t value = 0;
  const auto [stop, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  text.remove_prefix(stop - digits.data());
  return error == std::errc::result_out_of_range ? UINT32_MAX : value;
}

std::optional<std::uint32_t> take_braced_digits(std::string_view& text, int base) {
  if (!text.starts_with('{')) return std::nullopt;
  text.remove_prefix(1);
  const std::uint32_t value = take_digits(text, base, text.size());
  if (!text.starts_with('}')) return std::nullopt;
  text.remove_prefix(1);
  return value;
}

// Takes what follows a backslash from the front of the text.
std::optional<std::uint32_t> take_escape(std::string_view& text) {
  const char letter = text.front();
  if (letter >= '0' && letter <= '7') return take_digits(text, 8, 3);
  text.remove_prefix(1);
  switch (letter) {
    case 'a': return '\a';
    case 'b': return '\b';
    case 'e': return '\x1B';
    case 'f': return '\f';
    case 'n': return '\n';
    case 'r': return '\r';
    case 't': return '\t';
    case 'o': return take_braced_digits(text, 8);
    case 'x': return text.starts_with('{') ? take_braced_digits(text, 16) : take_digits(text, 16, 2);
    default:
      if (std::string_view("cluEFLNQU").find(letter) != std::string_view::npos) return std::nullopt;
      return static_cast<unsigned char>(letter);
  }
}

// Takes one character, escaped or not, from the front of the text.
std::optional<std::uint32_t> take_character(std::string_view& text) {
  const char letter = text.front();
  text.remove_prefix(1);
  if (letter != '\\' || text.empty()) return static_cast<unsigned char>(letter);
  const std::optional<std::uint32_t> code = take_escape(text);
  return code > std::uint32_t{UINT8_MAX} ? std::nullopt : code;
}

}  // namespace

Number decode_number(std::string_view literal) {
  std::string digits(literal);
  std::erase(digits, '_');
  const std::string_view text = digits;
  if (literal.size() > 1 && literal.starts_with('0')) {
    switch (literal[1] | 0x20) {
      case 'x': return decode_radix(text.substr(2), 4);
      case 'o': return decode_radix(text.substr(2), 3);
      case 'b': return decode_radix(text.substr(2), 1);
      case '.':
      case 'e': break;
      default: return decode_radix(text, 3);
    }
  }
  const bool is_tiny = text.find('-') != std::string_view::npos;
  return parse_number(text).value_or(Number::fraction(is_tiny ? 0 : std::numeric_limits<double>::infinity()));
}

std::string decode_plain_text(std::string_view text, char opener) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at).starts_with(crlf)) continue;
    if (text[at] == '\\' && at + 1 < text.size()) {
      const char next = text[at + 1];
      if (next == '\\' || next == opener || next == closing_delimiter(opener)) ++at;
    }
    decoded += text[at];
  }
  return decoded;
}

std::optional<std::string> decode_escapes(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    if (text.starts_with(crlf)) text.remove_prefix(1);
    const std::optional<std::uint32_t> code = take_character(text);
    if (!code) return std::nullopt;
    decoded += static_cast<char>(*code);
  }
  return decoded;
}

std::optional<std::string> literal_pattern(std::string_view pattern, char opener) {
  constexpr std::string_view operators = "^$@.|?*+()[]{}";
  constexpr std::string_view plain_after_backslash = "nrt !\"#$%&'()*+,-./:;<=>?@[\\]^`{|}~";
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (operators.find(pattern[at]) != std::string_view::npos) return std::nullopt;
    if (pattern[at] != '\\') continue;
    if (++at == pattern.size() || plain_after_backslash.find(pattern[at]) == std::string_view::npos)
      return std::nullopt;
    // Perl takes the backslash off a delimiter, which is then an operator again.
    if (pattern[at] == opener && operators.find(opener) != std::string_view::npos) return std::nullopt;
  }
  return decode_escapes(pattern);
}

std::optional<std::string> characters_listed(std::string_view list, char opener) {
  if (opener == '\'') return decode_plain_text(list, opener);
  std::string listed;
  while (!list.empty()) {
    const std::optional<std::uint32_t> first = take_character(list);
    std::optional<std::uint32_t> last = first;
    if (list.size() > 1 && list.starts_with('-')) {
      list.remove_prefix(1);
      last = take_character(list);
    }
    if (!first || !last || *last < *first) return std::nullopt;
    for (std::uint32_t code = *first; code <= *last; ++code) listed += static_cast<char>(code);
  }
  return listed;
}

std::string character_set(std::string_view listed, bool complement) {
  std::bitset<UINT8_MAX + 1> named;
  for (const char letter : listed) named.set(static_cast<unsigned char>(letter));
  std::string members;
  for (std::size_t code = 0; code < named.size(); ++code) {
    if (named[code] != complement) members += static_cast<char>(code);
  }
  return members;
}

std::vector<std::string_view> split_words(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n\f\v";
  std::vector<std::string_view> words;
  for (std::size_t begin = text.find_first_not_of(blanks); begin != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(blanks, begin);
    words.push_back(text.substr(begin, end - begin));
    begin = text.find_first_not_of(blanks, end);
  }
  return words;
}

}  // namespace percuda::syntax
