#include "src/lower/host_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "src/support/text.hpp"
#include "src/syntax/children.hpp"

namespace percuda {
namespace {

// That of the last statement, if the file has just so many and that is a definition.
const ast::Sub* last_sub(const ast::Block& file, std::size_t statements) {
  const auto* definition =
      file.statements.size() == statements ? file.statements.back().as<ast::SubDefinition>() : nullptr;
  return definition ? definition->sub.get() : nullptr;
}

// The host's own words are read apart, so that a mistake in them is not blamed on the user's text.
const ast::Sub& parse_head(Project& project, const std::string& what, const std::string& head) {
  const ast::Sub* const sub =
      last_sub(project.parse(what, fmt::format("use v5.36; sub formula {} {{}}", head)), 2);
  if (!sub) fail(Code::Syntax, fmt::format("{} is not Perl: sub formula {}", what, head));
  return *sub;
}

bool has_brace_from(const Location& place, std::span<const std::string_view> lines) {
  for (int line = std::max(place.line, 1); line <= std::ssize(lines); ++line) {
    if (lines[line - 1].find('}', line == place.line ? place.column - 1 : 0) != std::string_view::npos)
      return true;
  }
  return false;
}

// The user has not written the closing brace, so an error there is at the end of what they did write.
Diagnostic within_body(Diagnostic error, std::string_view body) {
  const std::vector<std::string_view> lines = split(body, '\n');
  if (!error.location) return error;
  constexpr std::string_view brace = "found `}`";
  if (error.message.ends_with(brace) && !has_brace_from(*error.location, lines))
    error.message.replace(error.message.size() - brace.size(), brace.size(), "found the end of the text");
  if (error.location->line <= std::ssize(lines)) return error;
  const std::string_view last = lines.empty() ? "" : lines.back();
  error.location = {error.location->file, std::max(static_cast<int>(lines.size()), 1),
                    static_cast<int>(last.size()) + 1, 1, std::string(last)};
  return error;
}

}  // namespace

const ast::Block& parse_kernel_file(Project& project, const std::string& name, std::string text) {
  const std::optional<HostText>& host = project.options().host_text;
  if (!host || !host->parameters) return project.parse(name, std::move(text));
  std::string signature = "(" + *host->parameters + ")";
  std::ranges::replace(signature, '\n', ' ');
  parse_head(project, "<parameters>", signature);
  try {
    const ast::Block& file = project.parse(
        name, fmt::format("use v5.36; use PerCUDA; sub formula {} {{\n{}\n}}", signature, text), 0);
    const ast::Sub* const sub = last_sub(file, 3);
    if (!sub) fail(Code::Syntax, fmt::format("the braces in {} do not match", name));
    if (sub->unparsed) throw Error(*sub->unparsed);
    return file;
  } catch (const Error& error) {
    throw Error(within_body(error.diagnostic(), text));
  }
}

NamedSub with_hosts_attribute(NamedSub named, Project& project) {
  const std::optional<HostText>& host = project.options().host_text;
  if (!host || !host->attribute || kernel_attribute(*named.sub)) return named;
  ast::Sub marked = *named.sub;
  marked.attributes = parse_head(project, "<attribute>", ":Kernel(" + *host->attribute + ")").attributes;
  named.sub = &project.keep(std::move(marked));
  return named;
}

}  // namespace percuda
