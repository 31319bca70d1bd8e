// This side of the exchange with call.pl, whose first lines describe it.

#include "src/percudac/perl/perl_engine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "src/percudac/arguments.hpp"
#include "src/percudac/data/array_builder.hpp"
#include "src/percudac/data/value.hpp"
#include "src/percudac/perl/perl_process.hpp"
#include "src/support/overloaded.hpp"
#include "src/support/text.hpp"

namespace percuda::cli {
namespace {

using runtime::Runner;

// Perl would do arithmetic on a reference without a word, so the compiler checks the ranks first.
void check_call(Runner& kernel, std::span<const Argument> arguments) {
  if (kernel.options().size.empty()) {
    not_supported(kernel.options().span, "a plain kernel on percudac's perl engine",
                  "give the kernel a `size`");
  }
  try {
    kernel.compile(arguments, {}, {.engine = Engine::Interp});
  } catch (const Error& error) {
    if (error.diagnostic().code != Code::NotSupported) throw;
  }
}

Shape extents_named(const NameInOption& name, const Runner& kernel, std::span<const Argument> arguments) {
  const std::size_t index = parameter_named(kernel, name.name);
  if (index < arguments.size()) {
    if (const runtime::ArrayPtr array = values_of(arguments[index])) return array->shape();
    const auto& scalar = std::get<Scalar>(arguments[index]);
    const std::optional<Number> extent = scalar ? as_stored(Storage::I64, *scalar) : std::nullopt;
    if (extent && extent->as_integer() >= 0) return {static_cast<std::int64_t>(extent->as_integer())};
  }
  fail(Code::Argument, name.span,
       fmt::format("the grid's extent '{}' must be given, and be 0 or more", name.name));
}

Shape grid_of(const Runner& kernel, std::span<const Argument> arguments) {
  Shape grid;
  for (const GridExtent& extent : kernel.options().size) {
    const Shape extents = match(
        extent, [](std::int64_t number) { return Shape{number}; },
        [&](const NameInOption& name) { return extents_named(name, kernel, arguments); });
    grid.insert(grid.end(), extents.begin(), extents.end());
  }
  if (const std::optional<int> dim = kernel.options().dim) {
    grid.resize(std::min<std::size_t>(*dim, grid.size()));
  }
  return grid;
}

std::optional<Storage> type_of(const Argument& argument) {
  const auto* typed = std::get_if<runtime::ArrayPtr>(&argument);
  return typed ? std::optional((*typed)->storage()) : std::nullopt;
}

bool is_result(const Runner& kernel, std::span<const Argument> arguments, std::size_t index) {
  return index < arguments.size() && kernel.parameters()[index].written && values_of(arguments[index]);
}

// Gives each written `[]` the grid's shape, and a last integer `N` the grid's first extent.
std::vector<Argument> complete_arguments(const Runner& kernel, std::span<const Argument> given,
                                         const Shape& grid) {
  std::vector<Argument> arguments(given.begin(), given.end());
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (!is_result(kernel, given, index) || values_of(given[index])->shape() != Shape{0}) continue;
    arguments[index] = read_value("zeros:" + shape_text(grid), {.type = type_of(given[index])}, 0);
  }
  if (arguments.size() + 1 == kernel.parameters().size()) {
    const runtime::Parameter& last = kernel.parameters().back();
    if (last.name == "N" && last.declared_type) arguments.emplace_back(Number::integer(grid.front()));
  }
  return arguments;
}

template <class Element>
void send_elements(std::size_t count, const Element& element, Writer& out) {
  for (std::size_t index = 0; index < count; ++index) {
    const auto kind = static_cast<char>(PackedScalar::from(element(index)).kind);
    out.write(std::string_view(&kind, 1));
  }
  for (std::size_t index = 0; index < count; ++index) {
    const std::array bits{PackedScalar::from(element(index)).bits};
    out.write(std::as_bytes(std::span(bits)));
  }
}

void send_argument(const Argument& argument, bool written, Writer& out) {
  if (const auto* scalar = std::get_if<Scalar>(&argument)) {
    out.write("0 any\n");
    return send_elements(
        1, [&](std::size_t /*index*/) { return *scalar; }, out);
  }
  const ArrayView array(argument);
  const std::optional<Storage> type = type_of(argument);
  out.write(
      fmt::format("{:d} {} {}\n", written, type ? info(*type).letter : "any", shape_text(array.shape())));
  send_elements(
      array.size(), [&](std::size_t index) { return array[index]; }, out);
}

// Removes an array from the front of the reply.
Argument receive_array(std::string_view& reply, const Argument& sent) {
  const runtime::ArrayPtr array = values_of(sent);
  const std::size_t count = array->size();
  const std::size_t bytes = count * (1 + sizeof(std::uint64_t));
  if (reply.size() < bytes) fail(Code::Internal, "perl's results are cut short");
  ArrayBuilder elements;
  for (std::size_t index = 0; index < count; ++index) {
    PackedScalar packed{static_cast<PackedScalar::Kind>(reply[index])};
    std::memcpy(&packed.bits, &reply[count + index * sizeof packed.bits], sizeof packed.bits);
    elements.add(packed.unpacked());
  }
  reply.remove_prefix(bytes);
  return elements.finish(array->shape(), type_of(sent));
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

// Removes the first line of the reply, and throws the error that it may announce.
runtime::CallReport receive_report(std::string_view& reply, const Source& file) {
  const std::string_view head = reply.substr(0, reply.find('\n'));
  reply.remove_prefix(std::min(head.size() + 1, reply.size()));
  const std::vector<std::string_view> words = split(head, ' ');
  const auto number = [&](std::size_t at) {
    return parse_number(words.at(at)).value_or(Number{}).as_double();
  };
  if (words.front() != "done") {
    fail(code_of_perl_error(reply), span_of_line(file, static_cast<int>(number(1))), std::string(reply));
  }
  return {Engine::Perl, number(1), number(2), number(3)};
}

}  // namespace

runtime::CallReport run_in_perl(const Source& file, Runner& kernel, std::span<Argument> arguments,
                                bool timed) {
  check_call(kernel, arguments);
  const Shape grid = grid_of(kernel, arguments);
  const std::vector<Argument> sent = complete_arguments(kernel, arguments, grid);
  const auto write_request = [&](Writer& out) {
    out.write(fmt::format("{} {} {:d} {}\n", kernel.name(), shape_text(grid), timed, file.text().size()));
    out.write(file.text());
    for (std::size_t index = 0; index < sent.size(); ++index) {
      send_argument(sent[index], is_result(kernel, arguments, index), out);
    }
  };

  const std::string text = ask_perl(write_request, kernel.options().settings.timeout_seconds);
  std::string_view reply = text;
  const runtime::CallReport report = receive_report(reply, file);
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (!is_result(kernel, arguments, index)) continue;
    arguments[index] = concerning(fmt::format("perl's result '{}'", kernel.parameters()[index].name),
                                  [&] { return receive_array(reply, sent[index]); });
  }
  return report;
}

}  // namespace percuda::cli
