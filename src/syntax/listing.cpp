#include "src/syntax/listing.hpp"

#include <fmt/core.h>

#include <utility>

#include "src/syntax/parse.hpp"
#include "src/syntax/perl_writer.hpp"

namespace percuda::syntax {
namespace {

ast::ExprPtr extents_in(const ast::Sub& parsed) {
  if (parsed.unparsed) throw Error(*parsed.unparsed);
  const auto& statement = std::get<ast::ExprStmt>(parsed.body.statements.front().node);
  return std::get<ast::Declaration>(statement.expr->node).shared;
}

}  // namespace

Listing::Listing(const std::string& file, ast::SubPtr draft, const std::optional<std::string>& options)
    : sub_(std::move(draft)) {
  auto& sub = const_cast<ast::Sub&>(*sub_);
  const int first_line = static_cast<int>(sub.span.begin);
  WrittenPerl written = write_as_perl(sub, first_line);
  for (const auto& [declaration, line] : written.shared) {
    const auto& attribute =
        std::get<std::string>(declaration->shared->as<ast::StringLiteral>()->parts.front());
    const std::string text =
        fmt::format("sub {{ my {} :{} }}", declaration->targets[0]->as<ast::Variable>()->name, attribute);
    declaration->shared = extents_in(*parse_leading_sub(sources_.emplace_back(file, text, line)));
  }
  if (options && !options->empty()) {
    const Source& head =
        sources_.emplace_back(file, fmt::format("sub :Kernel({}) {{}}", *options), first_line);
    sub.attributes.push_back(parse_leading_sub(head)->attributes.front());
  }
  const Source& listing = sources_.emplace_back(file, std::move(written.text), first_line);
  for (Span* span : written.spans) span->source = &listing;
}

}  // namespace percuda::syntax
