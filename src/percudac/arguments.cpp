#include "src/percudac/arguments.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>

#include "runtime/data/value.hpp"
#include "src/percudac/data.hpp"
#include "src/percudac/invocation.hpp"
#include "src/percudac/results.hpp"
#include "src/percudac/status_line.hpp"
#include "src/support/suggest.hpp"
#include "src/support/text.hpp"

namespace percuda::cli {
namespace {

using runtime::Parameter;

// NAME or NAME:TYPE.
struct Label {
  std::string_view name;
  std::optional<std::string_view> type;
};

bool is_identifier(std::string_view text) {
  const auto is_word_byte = [](unsigned char byte) { return std::isalnum(byte) || byte == '_'; };
  return !text.empty() && !std::isdigit(static_cast<unsigned char>(text.front())) &&
         std::ranges::all_of(text, is_word_byte);
}

std::optional<Label> parse_label(std::string_view text) {
  if (text.starts_with('$')) text.remove_prefix(1);
  const std::size_t colon = text.find(':');
  Label label{text.substr(0, colon)};
  if (colon != std::string_view::npos) label.type = text.substr(colon + 1);
  if (!is_identifier(label.name)) return std::nullopt;
  return label;
}

std::optional<Storage> type_in(const Label& label) {
  if (!label.type) return std::nullopt;
  if (const std::optional<Storage> type = storage_from_letter(*label.type)) return type;
  wrong_usage(fmt::format("argument '{}': {} is not a type", label.name, excerpt(*label.type)),
              fmt::format("the types are pack's letters: {}", storage_letters));
}

std::string argument_title(const Callee& kernel, std::size_t index) {
  const std::optional<std::string> name = name_of_argument(kernel, index);
  return name ? fmt::format("argument '{}'", *name) : fmt::format("argument {}", index + 1);
}

Expected expected_for(const Callee& kernel, std::size_t index, const Binding& binding) {
  const Parameter parameter = index < kernel.parameters.size() ? kernel.parameters[index] : Parameter{};
  const Takes if_read = kernel.reads_strings ? Takes::Spellings : Takes::Lookups;
  const Takes in_grid = parameter.written ? Takes::OnlyNumbers : if_read;
  return {binding.type ? binding.type : parameter.declared_type, parameter.rank_by_use,
          kernel.is_plain ? Takes::AnyData : in_grid};
}

std::vector<std::string> parameter_names(const Callee& kernel) {
  std::vector<std::string> names;
  for (const Parameter& parameter : kernel.parameters) {
    if (!parameter.name.empty()) names.push_back(parameter.name);
  }
  return names;
}

// The place of a parameter's word, which must still be free.
template <class Slot>
std::optional<Slot>& claim(const Callee& kernel, std::string_view name,
                           std::vector<std::optional<Slot>>& slots) {
  std::optional<Slot>& slot = slots[parameter_named(kernel, name)];
  if (slot) wrong_usage(fmt::format("argument '{}' is given twice", name));
  return slot;
}

[[noreturn]] void refuse_surplus(const Callee& kernel, std::string_view value) {
  wrong_usage(fmt::format("surplus argument {}: kernel '{}' takes {}", excerpt(trimmed(value)), kernel.name,
                          counted(kernel.parameters.size(), "argument")),
              "write NAME=VALUE with no blanks, and quote a value that holds any");
}

[[noreturn]] void refuse_missing(const Callee& kernel, std::size_t index) {
  const Parameter& parameter = kernel.parameters[index];
  std::string help =
      fmt::format("add {}{}VALUE to the command line", parameter.name, parameter.name.empty() ? "a " : "=");
  if (parameter.written && !kernel.is_plain) help += "; an output may be zeros:SHAPE";
  wrong_usage(fmt::format("missing {} of kernel '{}'", argument_title(kernel, index), kernel.name), help,
              parameter.span);
}

}  // namespace

std::size_t parameter_named(const Callee& kernel, std::string_view name) {
  const std::vector<Parameter>& parameters = kernel.parameters;
  const auto found = std::ranges::find(parameters, name, &Parameter::name);
  if (found != parameters.end() && !name.empty()) return found - parameters.begin();
  wrong_usage(fmt::format("kernel '{}' has no parameter {}", kernel.name, excerpt(name)),
              suggest(name, parameter_names(kernel), "its parameters are"));
}

std::vector<Binding> bind_arguments(const Callee& kernel, std::span<const std::string> words) {
  std::vector<std::optional<Binding>> slots(kernel.parameters.size());
  std::vector<std::string_view> bare_values;
  for (const std::string_view word : words) {
    const std::size_t equals = word.find('=');
    if (declares_type(word)) {
      wrong_usage(fmt::format("{} has no value", excerpt(word)), fmt::format("write {}=VALUE", word));
    }
    if (const std::optional<Label> label = parse_label(word.substr(0, equals));
        label && equals < word.size()) {
      claim(kernel, label->name, slots) = Binding{type_in(*label), word.substr(equals + 1)};
    } else {
      bare_values.push_back(word);
    }
  }
  std::size_t free = 0;
  for (const std::string_view value : bare_values) {
    while (free < slots.size() && slots[free]) ++free;
    if (free == slots.size() && !kernel.takes_more_arguments) refuse_surplus(kernel, value);
    if (free == slots.size()) slots.emplace_back();
    slots[free] = Binding{std::nullopt, value};
  }

  while (!slots.empty() && !slots.back() && kernel.parameters[slots.size() - 1].optional) slots.pop_back();
  std::vector<Binding> bindings;
  for (const std::optional<Binding>& slot : slots) {
    if (!slot) refuse_missing(kernel, bindings.size());
    bindings.push_back(*slot);
  }
  return bindings;
}

std::vector<Argument> load_arguments(const Callee& kernel, std::span<const Binding> bindings) {
  StatusLine status("reading the arguments");
  Writer err(STDERR_FILENO, "standard error");
  std::vector<Argument> arguments;
  for (std::size_t index = 0; index < bindings.size(); ++index) {
    const Binding& binding = bindings[index];
    Expected expected = expected_for(kernel, index, binding);
    expected.warn = [&](const std::string& message) {
      status.print(fmt::format("warning: {}: {}\n", argument_title(kernel, index), message), err);
    };
    // The position seeds `random:`, so that two random arguments differ and a second run repeats the first.
    arguments.push_back(concerning(argument_title(kernel, index),
                                   [&] { return read_value(binding.value, expected, index); }));
  }
  return arguments;
}

bool declares_type(std::string_view word) {
  const std::optional<Label> label = parse_label(word);
  return label && label->type && is_identifier(*label->type);
}

std::vector<std::optional<Storage>> bind_types(const Callee& kernel, std::span<const std::string> words) {
  std::vector<std::optional<Storage>> types(kernel.parameters.size());
  for (const std::string& word : words) {
    const Label label = parse_label(word).value_or(Label{word});
    claim(kernel, label.name, types) = type_in(label);
  }
  return types;
}

}  // namespace percuda::cli
