#include "src/syntax/messages.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <string_view>

#include "src/syntax/limits.hpp"

namespace percuda::syntax {
namespace {

using grammar::Problem;

struct Wording {
  std::string_view message;
  std::string help;
};

Wording wording_of(Problem problem) {
  switch (problem) {
    case Problem::Expression: return {"expected an expression"};
    case Problem::Operand: return {"expected an operand"};
    case Problem::Colon: return {"expected the `:` of `?:`"};
    case Problem::Semicolon: return {"expected `;`"};
    case Problem::Statement: return {"expected a statement"};
    case Problem::Block: return {"expected a block in braces"};
    case Problem::Condition: return {"expected a condition in parentheses"};
    case Problem::LoopList: return {"expected the loop's list in parentheses"};
    case Problem::ForSemicolon: return {"expected `;` after the loop's test"};
    case Problem::CloseParenthesis: return {"expected `)`"};
    case Problem::CloseBracket: return {"expected `]`"};
    case Problem::CloseBrace: return {"expected `}`"};
    case Problem::AfterArrow: return {"expected a subscript after `->`"};
    case Problem::Variable: return {"expected a variable to declare"};
    case Problem::Parameter: return {"expected a parameter"};
    case Problem::Module: return {"expected a module's name or a version"};
    case Problem::Package: return {"expected a package's name"};
    case Problem::Attribute: return {"expected an attribute's name"};
    case Problem::Sub: return {"expected `sub`"};
    case Problem::Quote: return {"expected a quote's delimiter"};
    case Problem::LateAttribute:
      return {"expected a block after the signature",
              "attributes come first: `sub name :Kernel ($v) { ... }`"};
    case Problem::BadDigit:
      return {"expected a digit of the number's base",
              "a leading 0 makes a number octal, and 0b makes it binary"};
    case Problem::UnclosedQuote: return {"this quote is never closed"};
    case Problem::UnclosedHeredoc:
      return {"this here-document is never closed", "end it with a line that holds only its tag"};
    case Problem::TooDeep:
      return {"this is nested too deeply",
              fmt::format("the limits are {} brackets or blocks, and {} operators, one inside another; "
                          "split it into several statements, with variables for the parts",
                          nesting_limit, height_limit)};
    case Problem::TooLong:
      return {"the source is too long",
              fmt::format("the limit is {} MiB; pass large data as an argument", size_limit >> 20)};
  }
  return {};
}

bool closes_bracket(Problem problem) {
  return problem == Problem::CloseParenthesis || problem == Problem::CloseBracket ||
         problem == Problem::CloseBrace;
}

bool continues_word(char letter) {
  const char lower = static_cast<char>(letter | 0x20);
  return (lower >= 'a' && lower <= 'z') || (letter >= '0' && letter <= '9') || letter == '_' ||
         (letter & 0x80) != 0;
}

// Enough of the text to recognise the place by: a word, a variable, an operator, or else one character.
Span first_token(Span rest) {
  const std::string_view text = rest.text();
  std::size_t length = std::min(text.find_first_not_of("<=>.*&|"), text.size());
  if (length == 0) {
    const bool is_word = continues_word(text.front()) || text.starts_with('$') || text.starts_with('@');
    length = is_word ? std::find_if_not(text.begin() + 1, text.end(), continues_word) - text.begin() : 1;
  }
  rest.end = rest.begin + static_cast<std::uint32_t>(length);
  return rest;
}

}  // namespace

Diagnostic describe(Problem problem, Span culprit) {
  const Wording wording = wording_of(problem);
  return {.code = Code::Syntax,
          .location = locate(culprit),
          .message = fmt::format("syntax error: {}", wording.message),
          .help = wording.help};
}

Diagnostic describe_unexpected(Problem problem, const Surroundings& around) {
  const bool at_end = around.rest.begin == around.rest.end;
  if (at_end && closes_bracket(problem)) {
    Diagnostic unclosed = describe(problem, around.opener);
    unclosed.message = fmt::format("syntax error: this `{}` is never closed", around.opener.text());
    return unclosed;
  }

  // What is missing at the end of a line is shown there, not before whatever comes next.
  const Span found = at_end ? Span{} : first_token(around.rest);
  const bool on_later_line = problem != Problem::Statement && found.line() != around.previous_end.line();
  Diagnostic diagnostic = describe(problem, at_end || on_later_line ? around.previous_end : found);
  diagnostic.message += at_end ? ", found the end of the text" : fmt::format(", found `{}`", found.text());
  if (closes_bracket(problem)) {
    diagnostic.notes.push_back(
        {locate(around.opener), fmt::format("to close this `{}`", around.opener.text())});
  }
  return diagnostic;
}

}  // namespace percuda::syntax
