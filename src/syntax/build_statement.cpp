#include <optional>
#include <string>

#include "src/syntax/build.hpp"
#include "src/syntax/lexicon.hpp"
#include "src/syntax/unsupported.hpp"

namespace percuda::syntax {
namespace {

using StmtNode = decltype(ast::Stmt::node);

ast::Block block_of(Span span, StmtNode only) {
  ast::Block block{.span = span};
  block.statements.push_back({.span = span, .node = std::move(only)});
  return block;
}

std::optional<ast::Block> build_optional_block(Node node) {
  return node.is(Kind::Absent) ? std::nullopt : std::optional(build_block(node));
}

StmtNode build_modified(Node node) {
  const std::vector<Node> parts = node.children();
  ast::Block body = block_of(parts[0].span(), ast::ExprStmt{build_expression(parts[0])});
  const std::string_view word = parts[1].text();
  const ast::ExprPtr operand = build_expression(parts[2]);
  if (word == "if" || word == "unless") {
    return ast::If{
        .condition = operand, .negated = word == "unless", .then = std::move(body), .is_modifier = true};
  }
  if (word == "while" || word == "until") {
    return ast::While{
        .condition = operand, .negated = word == "until", .body = std::move(body), .is_modifier = true};
  }
  return ast::Foreach{.list = operand, .body = std::move(body), .is_modifier = true};
}

ast::If build_if(Node node) {
  const std::vector<Node> parts = node.children();
  ast::If branch{.condition = build_expression(parts[1]),
                 .negated = parts[0].text() == "unless",
                 .then = build_block(parts[2])};
  if (parts.size() > 3) {
    branch.otherwise =
        parts[3].is(Kind::If) ? block_of(parts[3].span(), build_if(parts[3])) : build_block(parts[3]);
  }
  return branch;
}

ast::While build_while(Node node) {
  const std::vector<Node> parts = node.children();
  return {.condition = build_expression(parts[1]),
          .negated = parts[0].text() == "until",
          .body = build_block(parts[2]),
          .continuation = build_optional_block(parts[3])};
}

StmtNode build_for(Node node) {
  const std::vector<Node> parts = node.children();
  if (parts.size() > 4) {
    return ast::While{.initialiser = build_expression(parts[1]),
                      .condition = build_expression(parts[2]),
                      .step = build_expression(parts[3]),
                      .body = build_block(parts[4]),
                      .continuation = build_optional_block(parts[5])};
  }
  if (parts[0].is(Kind::Declaration) && parts[0].child(1).is(Kind::Parentheses)) {
    return ast::ExprStmt{unsupported::at(parts[0].span(), unsupported::several_loop_variables)};
  }
  return ast::Foreach{.variable = build_expression(parts[0]),
                      .list = parts[1].is(Kind::Absent) ? make_expr(parts[1].span(), ast::List{})
                                                        : build_expression(parts[1]),
                      .body = build_block(parts[2]),
                      .continuation = build_optional_block(parts[3])};
}

ast::Use build_use(Node node) {
  const std::vector<Node> parts = node.children();
  const Node imports = parts[3];
  const bool braced = imports.is(Kind::AnonymousHash);
  return {.enables = parts[0].text() == "use",
          .module = std::string(parts[1].text()),
          .imports = braced ? make_expr(imports.span(), ast::List{build_contents(imports)})
                            : build_expression(imports),
          .braced = braced,
          .version = std::string(parts[2].text()),
          .implies_strict = turns_on_strict(node),
          .implies_warnings = turns_on_warnings(node),
          .implies_bitwise = turns_on_bitwise(node),
          .builtins = builtins_imported_by(node)};
}

ast::Package build_package(Node node) {
  const std::vector<Node> parts = node.children();
  ast::Package package{.name = std::string(parts[0].text())};
  if (parts.back().is(Kind::Block)) package.block = build_block(parts.back());
  return package;
}

StmtNode build_try(Node node) {
  const std::vector<Node> parts = node.children();
  const ast::ExprPtr named =
      parts.size() == 3 && !parts[1].is(Kind::Block) ? build_expression(parts[1]) : nullptr;
  if (!named || !named->as<ast::Variable>()) return ast::ExprStmt{build_expression(node)};
  return ast::Try{build_block(parts[0]), named->as<ast::Variable>()->name, build_block(parts[2])};
}

bool is_named_sub(Node node) { return node.is(Kind::Sub) && node.child(1).is(Kind::Name); }

StmtNode build_statement_node(Node node) {
  if (is_named_sub(node)) return ast::SubDefinition{build_sub(node)};
  switch (node.kind()) {
    case Kind::Modified: return build_modified(node);
    case Kind::If: return build_if(node);
    case Kind::While: return build_while(node);
    case Kind::For: return build_for(node);
    case Kind::Block: return ast::BareBlock{build_block(node)};
    case Kind::Try: return build_try(node);
    case Kind::Use: return build_use(node);
    case Kind::Package: return build_package(node);
    case Kind::Skipped: return ast::Unparsed{node.skip_reason()};
    default: return ast::ExprStmt{build_expression(node)};
  }
}

// A label with nothing after it and a sub's forward declaration leave no statement.
std::optional<ast::Stmt> build_statement(Node node) {
  if (node.is(Kind::Labelled)) {
    const std::vector<Node> parts = node.children();
    std::optional<ast::Stmt> statement = parts.size() > 1 ? build_statement(parts[1]) : std::nullopt;
    if (statement && statement->label.empty()) statement->label = parts[0].text();
    return statement;
  }
  if (is_named_sub(node) && node.children().back().is(Kind::Absent)) return std::nullopt;
  return ast::Stmt{.span = node.span(), .node = build_statement_node(node)};
}

ast::Parameter build_parameter(Node node) {
  const std::vector<Node> parts = node.children();
  ast::Parameter parameter{.span = parts[0].span(), .name = std::string(parts[0].text())};
  std::erase_if(parameter.name, [](char letter) { return letter == ' ' || letter == '\t'; });
  if (parts.size() == 1) return parameter;
  if (parts[1].text() != "=") {
    parameter.default_value = unsupported::at(node.span(), unsupported::conditional_default);
  } else if (parts.size() == 2) {
    parameter.default_value = make_expr(parts[1].span(), ast::Call{.name = "undef"});
  } else {
    parameter.default_value = build_expression(parts[2]);
  }
  return parameter;
}

std::vector<ast::Parameter> build_signature(Node node) {
  std::vector<ast::Parameter> parameters;
  for (const Node parameter : node.children()) parameters.push_back(build_parameter(parameter));
  return parameters;
}

ast::Attribute build_attribute(Node node) {
  const std::vector<Node> parts = node.children();
  ast::Attribute attribute{.span = node.span(), .name = std::string(parts[0].text())};
  if (parts.back().is(Kind::Parentheses)) attribute.arguments = build_contents(parts.back());
  return attribute;
}

}  // namespace

ast::Block build_block(Node block) {
  ast::Block built{.span = block.span()};
  for (const Node child : block.children()) {
    if (std::optional<ast::Stmt> statement = build_statement(child)) {
      built.statements.push_back(std::move(*statement));
    }
  }
  return built;
}

ast::SubPtr build_sub(Node sub) {
  const std::vector<Node> parts = sub.children();
  ast::Sub built{.span = sub.span(),
                 .name_span = (is_named_sub(sub) ? parts[1] : parts[0]).span(),
                 .name = std::string(parts[1].text()),
                 .prototype = prototype_of(sub),
                 .body = {.span = parts.back().span()}};
  for (const Node part : parts) {
    if (part.is(Kind::Attribute)) built.attributes.push_back(build_attribute(part));
    if (part.is(Kind::Signature)) built.signature = build_signature(part);
    if (part.is(Kind::Block)) built.body = build_block(part);
    if (part.is(Kind::Skipped)) built.unparsed = part.skip_reason();
  }
  return std::make_shared<const ast::Sub>(std::move(built));
}

}  // namespace percuda::syntax
