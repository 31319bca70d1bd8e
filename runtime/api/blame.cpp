#include "runtime/api/blame.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <optional>
#include <utility>

#include "runtime/api/handles.hpp"
#include "src/support/text.hpp"

namespace percuda::api {
namespace {

bool is_at(const Location& place, Span span) {
  const std::optional<Location> other = locate(span);
  return other && other->file == place.file && other->line == place.line && other->column == place.column;
}

bool mentions(std::string_view message, const std::string& variable) {
  for (std::size_t at = 0; (at = message.find(variable, at)) != std::string_view::npos;) {
    at += variable.size();
    if (at == message.size() ||
        (std::isalnum(static_cast<unsigned char>(message[at])) == 0 && message[at] != '_'))
      return true;
  }
  return false;
}

// Nothing for a list or a hash, whose depth may vary.
std::optional<std::size_t> rank_of(const percuda_value& value) {
  if (value.kind == PERCUDA_VALUE_LIST || value.kind == PERCUDA_VALUE_HASH) return std::nullopt;
  return value.kind == PERCUDA_VALUE_ARRAY && value.as.array ? value.as.array->shape().size() : 0;
}

std::string describe_rank(std::size_t rank) {
  return rank == 0 ? "a scalar" : "an array of " + counted(rank, "dimension");
}

Diagnostic blamed(Diagnostic error, std::string message, std::string note) {
  error.notes.insert(error.notes.begin(), {std::exchange(error.location, std::nullopt), std::move(note)});
  error.message = std::move(message);
  return error;
}

}  // namespace

Diagnostic blame_call_if_at_fault(Diagnostic error, const runtime::Runner& runner,
                                  std::span<const percuda_value> arguments) {
  // Line 0 is the head that was put before someone's text, and says nothing of where the time went.
  if (error.code == Code::Interrupted && error.location && error.location->line == 0) error.location.reset();
  if (!error.location) return error;
  const std::vector<Parameter>& parameters = runner.parameters();
  const bool has_surplus = arguments.size() > parameters.size() && !runner.takes_more_arguments();
  if (has_surplus ||
      std::ranges::any_of(parameters, [&](const auto& one) { return is_at(*error.location, one.span); })) {
    return blamed(error, fmt::format("the call of {} is wrong: {}", runner.name(), error.message),
                  "it is declared here");
  }
  if (error.code != Code::Type || !error.message.starts_with("wrong rank")) return error;
  for (std::size_t at = 0; at < std::min(arguments.size(), parameters.size()); ++at) {
    const std::string variable = "$" + parameters[at].name;
    const auto wanted = static_cast<std::size_t>(parameters[at].rank_by_use);
    const std::size_t given = rank_of(arguments[at]).value_or(wanted);
    if (given == wanted || !mentions(error.message, variable)) continue;
    return blamed(error,
                  fmt::format("wrong rank: the call of {} gives {} as argument {}, but {} is used as {}",
                              runner.name(), describe_rank(given), at + 1, variable, describe_rank(wanted)),
                  "it is used here");
  }
  return error;
}

}  // namespace percuda::api
