#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "src/percudac/callee.hpp"

// From the ARG words of a command line to a kernel's arguments. A word that fits no parameter, and a
// parameter that gets no word, is a UsageError.
namespace percuda::cli {

// An ARG, matched with its parameter. It points into the word.
struct Binding {
  std::optional<Storage> type;
  std::string_view value;
};

std::size_t parameter_named(const Callee& kernel, std::string_view name);

// In parameter order. Bare values fill the parameters that no word names, and then a plain kernel's `@_`.
// Opens no file.
std::vector<Binding> bind_arguments(const Callee& kernel, std::span<const std::string> words);
std::vector<runtime::Argument> load_arguments(const Callee& kernel, std::span<const Binding> bindings);

// Whether the word is NAME:TYPE, with no value.
bool declares_type(std::string_view word);
// The type that such words give to each parameter.
std::vector<std::optional<Storage>> bind_types(const Callee& kernel, std::span<const std::string> words);

}  // namespace percuda::cli
