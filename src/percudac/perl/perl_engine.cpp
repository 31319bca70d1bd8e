// This side of the exchange with call.pl, whose first lines describe it.

#include "src/percudac/perl/perl_engine.hpp"

#include <fmt/core.h>

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "runtime/values/lists.hpp"
#include "runtime/values/rectangles.hpp"
#include "src/percudac/perl/perl_process.hpp"
#include "src/percudac/perl/wire.hpp"
#include "src/percudac/results.hpp"
#include "src/support/overloaded.hpp"
#include "src/support/text.hpp"

namespace percuda::cli {
namespace {

using runtime::ListPtr;
using runtime::Runner;
using runtime::Text;

// Perl would do arithmetic on a reference without a word, so the compiler checks the ranks first.
void check_call(Runner& kernel, std::span<const Argument> arguments) {
  try {
    kernel.compile(arguments, {}, {.engine = Engine::Interp});
  } catch (const Error& error) {
    if (error.diagnostic().code != Code::NotSupported) throw;
  }
}

Argument perl_integer(Int128 value) { return Scalar{Number::integer(value)}; }

template <class Range, class Describe>
ListPtr list_from(const Range& range, const Describe& describe) {
  auto list = std::make_shared<runtime::List>();
  for (const auto& item : range) runtime::append(*list, describe(item));
  return list;
}

Argument describe_extent(const GridExtent& extent) {
  return match(
      extent, [](std::int64_t number) { return perl_integer(number); },
      [](const NameInOption& name) -> Argument { return Text{name.name}; });
}

Argument describe_parameter(const Parameter& parameter) {
  return runtime::hash_of({{"name", Text{parameter.name}}, {"written", perl_integer(parameter.written)}});
}

Argument describe_type(const Argument& argument) {
  const auto* typed = std::get_if<runtime::ArrayPtr>(&argument);
  if (!typed) return Scalar{};
  return Text{std::string(info((*typed)->storage()).letter)};
}

ListPtr request_for(const Runner& kernel, std::span<const Argument> arguments, const PerlCall& call) {
  const std::vector<Parameter>& parameters = kernel.parameters();
  const bool implies_extent =
      !parameters.empty() && parameters.back().name == "N" && parameters.back().declared_type;
  const std::vector<std::pair<std::string, Argument>> members{
      {"text", Text{kernel.reference_text()}},
      {"size", list_from(kernel.options().size, describe_extent)},
      {"dim", perl_integer(kernel.options().dim.value_or(0))},
      {"parameters", list_from(parameters, describe_parameter)},
      {"implies_extent", perl_integer(implies_extent)},
      {"timed", perl_integer(call.timed)},
      {"quiet", perl_integer(call.quiet)},
      {"seed", perl_integer(call.seed)},
      {"types", list_from(arguments, describe_type)},
      {"values", runtime::list_of({arguments.begin(), arguments.end()})}};
  auto request = std::make_shared<runtime::List>();
  for (const auto& [name, value] : members) {
    runtime::append(*request, Text{name});
    runtime::append(*request, value);
  }
  return request;
}

// What perl made of an argument, in the form that this had.
Argument in_form_of(const Argument& sent, const Argument& result, const std::string& name) {
  if (!values_of(sent)) return result;
  const runtime::UntypedArrayPtr rectangle = runtime::to_rectangle(*std::get<ListPtr>(result));
  if (!rectangle)
    fail(Code::Data, fmt::format("perl's result {} is not numbers that one array can hold", name));
  const auto* typed = std::get_if<runtime::ArrayPtr>(&sent);
  if (!typed) return rectangle;
  return rectangle->values->converted((*typed)->storage());
}

Code code_of_perl_error(std::string_view message) {
  constexpr std::array<std::pair<std::string_view, Code>, 7> signs{{
      {"Illegal division by zero", Code::Arithmetic},
      {"Illegal modulus zero", Code::Arithmetic},
      {"Can't take", Code::Arithmetic},
      {"uninitialized value", Code::Uninitialized},
      {"out of range", Code::OutOfRange},
      {"does not fit", Code::DoesNotFit},
      {"as an ARRAY ref", Code::Type},
  }};
  for (const auto& [words, code] : signs) {
    if (message.find(words) != std::string_view::npos) return code;
  }
  return Code::Died;
}

// Perl knows the line of an error, but not its column.
Span span_of_line(const Source& file, int line) {
  const std::vector<std::string_view> lines = split(file.text(), '\n');
  if (line < 1 || static_cast<std::size_t>(line) > lines.size()) return {};
  const std::string_view code = trimmed(lines[line - 1]);
  if (code.empty()) return {};
  const auto begin = static_cast<std::uint32_t>(code.data() - file.text().data());
  return {&file, begin, static_cast<std::uint32_t>(begin + code.size())};
}

}  // namespace

runtime::CallReport run_in_perl(const Source& file, Runner& kernel, std::span<Argument> arguments,
                                const PerlCall& call) {
  check_call(kernel, arguments);
  const auto write_request = [&](Writer& out) { send_list(*request_for(kernel, arguments, call), out); };
  const std::string bytes =
      ask_perl(PerlScript::Call, write_request, call.print, kernel.options().settings.timeout_seconds);
  std::string_view unread = bytes;
  const ListPtr reply = receive_list(unread);
  const auto number = [&](std::size_t at) {
    return std::get<Scalar>(runtime::item_of(*reply, at))->as_double();
  };
  if (const Argument second = runtime::item_of(*reply, 1); const auto* message = std::get_if<Text>(&second)) {
    fail(code_of_perl_error(message->bytes), span_of_line(file, static_cast<int>(number(0))), message->bytes);
  }

  runtime::CallReport report{Engine::Perl, number(0), number(1), number(2)};
  const ListPtr returned = std::get<ListPtr>(runtime::item_of(*reply, 3));
  for (std::size_t at = 0; at < runtime::length_of(*returned); ++at) {
    report.returned.push_back(runtime::item_of(*returned, at));
  }
  const ListPtr changed = std::get<ListPtr>(runtime::item_of(*reply, 4));
  for (std::size_t at = 0; at < runtime::length_of(*changed); ++at) {
    const Argument result = runtime::item_of(*changed, at);
    report.written.push_back(!std::holds_alternative<Scalar>(result));
    if (!report.written.back()) continue;
    arguments[at] = in_form_of(arguments[at], result, excerpt(name_of_argument(kernel, at).value_or("_")));
  }
  return report;
}

}  // namespace percuda::cli
