// Reads the heads of PTX's kernels, such as `.entry scale(.param .u64 .ptr .align 1 data, .param .b8
// pair[8])`.

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <sstream>

#include "runtime/handwritten/signature.hpp"
#include "src/support/diagnostic.hpp"
#include "src/support/text.hpp"

namespace percuda::handwritten {
namespace {

// Strings go too: they hold the names of files.
std::string without_comments(std::string_view ptx) {
  std::string text;
  for (std::size_t at = 0; at < ptx.size();) {
    const std::string_view rest = ptx.substr(at);
    std::string_view end = rest.starts_with("//") ? "\n" : "";
    if (rest.starts_with("/*")) end = "*/";
    if (rest.starts_with('"')) end = "\"";
    text += end.empty() ? rest.front() : ' ';
    at += end.empty() ? 1 : std::min(rest.find(end, end.size()), rest.size()) + end.size();
  }
  return text;
}

// 0 if the text does not start with a number.
std::size_t leading_number(std::string_view text) {
  std::size_t number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

// Any other word than a type's leaves the parameter as it is.
void take_word(Parameter& parameter, std::string_view word) {
  if (word == ".ptr") parameter.kind = Parameter::Kind::Pointer;
  const std::size_t bits = word.size() > 2 && word.front() == '.' ? leading_number(word.substr(2)) : 0;
  if (bits == 0) return;
  parameter.bytes = bits / 8;
  if (word[1] == 'u' || word[1] == 's') parameter.kind = Parameter::Kind::Word;
  if (word == ".f32" || word == ".f64") {
    const bool is_single = word == ".f32";
    parameter = {bits / 8, Parameter::Kind::Number, is_single ? Storage::F32 : Storage::F64, false,
                 is_single ? "float" : "double"};
  }
}

Parameter parse_parameter(std::string_view text) {
  Parameter parameter;
  std::istringstream words{std::string(text)};
  for (std::string word; words >> word;) take_word(parameter, word);
  if (const std::size_t bracket = text.find('['); bracket != std::string_view::npos) {
    parameter = {parameter.bytes * leading_number(trimmed(text.substr(bracket + 1))),
                 Parameter::Kind::Record};
  }
  if (parameter.bytes > 0) return parameter;
  fail(Code::Data, fmt::format("the PTX has a parameter that cannot be read: {}", excerpt(trimmed(text))));
}

}  // namespace

std::vector<Kernel> kernels_in_ptx(std::string_view ptx) {
  constexpr std::string_view keyword = ".entry";
  const std::string text = without_comments(ptx);
  std::vector<Kernel> kernels;
  for (std::size_t at = 0; (at = text.find(keyword, at)) != std::string::npos;) {
    at += keyword.size();
    const std::size_t end = text.find_first_of("{;", at);
    if (end == std::string::npos) fail(Code::Data, "the PTX is cut short");
    if (text[end] == ';') continue;  // The definition comes later.
    const std::string_view head = trimmed(std::string_view(text).substr(at, end - at));
    Kernel& kernel =
        kernels.emplace_back(Kernel{std::string(head.substr(0, head.find_first_of("( \t\r\n")))});
    const std::size_t open = head.find('(');
    const std::string_view list =
        open < head.size() ? trimmed(head.substr(open + 1, head.find(')') - open - 1)) : "";
    if (list.empty()) continue;
    for (const std::string_view parameter : split(list, ','))
      kernel.parameters.push_back(parse_parameter(parameter));
  }
  return kernels;
}

}  // namespace percuda::handwritten
