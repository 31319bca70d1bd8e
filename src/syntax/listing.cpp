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
  const ast::SubPtr head = options && !options->empty()
                               ? parse_leading_sub(sources_.emplace_back(
                                     file, fmt::format("sub :Kernel({}) {{}}", *options), first_line))
                               : nullptr;
  const Source& listing = sources_.emplace_back(file, std::move(written.text), first_line);
  for (Span* span : written.spans) span->source = &listing;
  // Only now, as this may move the other attributes.
  if (head) sub.attributes.push_back(head->attributes.front());
}

}  // namespace percuda::syntax
