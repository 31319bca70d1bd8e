#include <algorithm>
#include <string>

#include "src/syntax/build.hpp"
#include "src/syntax/literals.hpp"
#include "src/syntax/spellings.hpp"
#include "src/syntax/unsupported.hpp"

namespace percuda::syntax {
namespace {

ast::ExprPtr build_declaration(Node node) {
  const Node target = node.child(1);
  ast::Declaration declaration{
      .declarator = ast::find_declarator(node.child(0).text()).value_or(ast::Declarator::My),
      .parenthesised = target.is(Kind::Parentheses)};
  declaration.targets = declaration.parenthesised ? build_contents(target) : build_items(target);
  if (const Node attribute = node.children().back(); attribute.is(Kind::Attribute)) {
    const Node last = attribute.children().back();
    declaration.shared = make_expr(
        attribute.span(), last.is(Kind::Parentheses) ? ast::List{build_contents(last)} : ast::List{});
  }

  return make_expr(node.span(), std::move(declaration));
}

ast::ExprPtr build_anonymous_hash(Node node) {
  const std::vector<Node> parts = node.children();
  const bool read_as_block = !parts.empty() && parts[0].is(Kind::Block);
  return make_expr(node.span(), ast::AnonymousHash{build_contents(read_as_block ? parts[0] : node)});
}

ast::ExprPtr build_do(Node node) {
  const Node body = node.child(0);
  if (!body.is(Kind::Block)) return unsupported::at(node.span(), unsupported::do_file);
  return make_expr(node.span(), ast::Do{build_block(body)});
}

ast::ExprPtr build_optional_operand(Node node) {
  const std::vector<Node> children = node.children();
  return children.empty() ? nullptr : build_expression(children[0]);
}

ast::ExprPtr build_not(Node node) {
  ast::ExprPtr operand = build_optional_operand(node);
  return make_expr(node.span(),
                   ast::Unary{ast::UnaryOp::Not, operand ? operand : make_expr(node.span(), ast::List{})});
}

ast::ExprPtr build_loop_control(Node node) {
  const std::vector<Node> parts = node.children();
  ast::LoopControl control{.jump = ast::find_loop_jump(parts[0].text()).value_or(ast::LoopJump::Next)};
  if (parts.size() > 1) {
    if (!parts[1].is(Kind::Name)) return unsupported::at(node.span(), unsupported::computed_label);
    control.label = parts[1].text();
  }
  return make_expr(node.span(), std::move(control));
}

ast::ExprPtr build_prefix(Node node) {
  const std::string_view symbol = node.child(0).text();
  const Node operand = node.child(1);
  if (symbol == "+") return build_expression(operand);
  const std::optional<ast::UnaryOp> op = ast::find_prefix_op(symbol);
  if (!op)
    return make_expr(node.span(),
                     ast::Call{.name = std::string(symbol), .arguments = {build_expression(operand)}});
  if (op == ast::UnaryOp::Reference && operand.is(Kind::Code)) {
    const Node name = operand.child(0);
    if (!name.is(Kind::Name)) return unsupported::at(node.span(), unsupported::sub_as_operand);
    return make_expr(node.span(), ast::SubReference{std::string(name.text())});
  }
  return make_expr(node.span(), ast::Unary{*op, build_expression(operand)});
}

ast::ExprPtr build_postfix(Node node) {
  const auto op = node.child(1).text() == "++" ? ast::UnaryOp::PostIncrement : ast::UnaryOp::PostDecrement;
  return make_expr(node.span(), ast::Unary{op, build_expression(node.child(0))});
}

unsupported::Construct unsupported_infix(std::string_view symbol, Node right) {
  if (symbol == "isa") return unsupported::isa;
  if (symbol == "~~") return unsupported::smartmatch;
  return right.is(Kind::Substitution) ? unsupported::substitution : unsupported::regex;
}

ast::ExprPtr build_binary(Node node) {
  const std::vector<Node> parts = node.children();
  const std::string_view symbol = parts[1].text();
  if (parts[2].is(Kind::Transliteration) && (symbol == "=~" || symbol == "!~")) {
    ast::ExprPtr count = build_transliteration(node.span(), parts[2], build_expression(parts[0]));
    return symbol == "=~" ? count : make_expr(node.span(), ast::Unary{ast::UnaryOp::Not, count});
  }
  const std::optional<ast::BinaryOp> op = ast::find_binary_op(symbol);
  if (!op && symbol.ends_with('.'))
    return make_expr(node.span(),
                     ast::Call{.name = std::string(symbol),
                               .arguments = {build_expression(parts[0]), build_expression(parts[2])}});
  if (!op) return unsupported::at(node.span(), unsupported_infix(symbol, parts[2]));
  return make_expr(node.span(), ast::Binary{*op, build_expression(parts[0]), build_expression(parts[2])});
}

void extend_chain(ast::Chain& chain, Node comparison) {
  const std::vector<Node> parts = comparison.children();
  if (parts[0].is(comparison.kind())) {
    extend_chain(chain, parts[0]);
  } else {
    chain.operands.push_back(build_expression(parts[0]));
  }
  chain.ops.push_back(ast::find_binary_op(parts[1].text()).value_or(ast::BinaryOp::Equal));
  chain.operands.push_back(build_expression(parts[2]));
}

ast::ExprPtr build_comparison(Node node) {
  if (!node.child(0).is(node.kind())) return build_binary(node);
  ast::Chain chain;
  extend_chain(chain, node);
  return make_expr(node.span(), std::move(chain));
}

ast::ExprPtr build_ternary(Node node) {
  const std::vector<Node> parts = node.children();
  return make_expr(node.span(), ast::Ternary{build_expression(parts[0]), build_expression(parts[1]),
                                             build_expression(parts[2])});
}

ast::ExprPtr build_assignment(Node node) {
  const std::vector<Node> parts = node.children();
  const std::string_view symbol = parts[1].text().substr(0, parts[1].text().size() - 1);
  const std::optional<ast::BinaryOp> op = ast::find_binary_op(symbol);
  if (!op && !symbol.empty()) return unsupported::at(node.span(), unsupported::string_bit_operator);
  return make_expr(node.span(), ast::Assignment{op, build_expression(parts[0]), build_expression(parts[2])});
}

unsupported::Construct unsupported_construct(Node node) {
  switch (node.kind()) {
    case Kind::Version: return unsupported::version;
    case Kind::Regex: return unsupported::regex;
    case Kind::Substitution: return unsupported::substitution;
    case Kind::Command: return unsupported::command;
    case Kind::Heredoc: return unsupported::heredoc;
    case Kind::Readline: return unsupported::readline;
    case Kind::Glob: return unsupported::glob;
    case Kind::FileTest: return unsupported::file_test;

    case Kind::Goto: return unsupported::go_to;
    case Kind::Format: return unsupported::format;
    case Kind::PhaseBlock: return unsupported::phase_block;
    case Kind::Try: return unsupported::try_catch;
    case Kind::Switch: return unsupported::given_when;
    case Kind::Ellipsis: return unsupported::ellipsis;
    default: return node.text().ends_with('*') ? unsupported::glob : unsupported::index_value_slice;
  }
}

}  // namespace

std::vector<ast::ExprPtr> build_items(Node list) {
  std::vector<ast::ExprPtr> items;
  for (const Node item : list.items()) items.push_back(build_expression(item));
  return items;
}

std::vector<ast::ExprPtr> build_contents(Node brackets) {
  std::vector<ast::ExprPtr> items;
  for (const Node child : brackets.children()) {
    std::ranges::move(build_items(child), std::back_inserter(items));
  }
  return items;
}

ast::ExprPtr build_expression(Node node) {
  const Span span = node.span();
  switch (node.kind()) {
    case Kind::Absent: return nullptr;
    case Kind::Number: return make_expr(span, ast::NumberLiteral{decode_number(node.text())});
    case Kind::Bareword:
    case Kind::PlainString:
    case Kind::Interpolated:
    case Kind::Words: return build_string(node);
    case Kind::Scalar:
    case Kind::Array:
    case Kind::Hash:
    case Kind::LastIndex:
    case Kind::Index:
    case Kind::Key:
    case Kind::ArrowKey:
    case Kind::ArrowHash:
    case Kind::ArrowHashSlice:
    case Kind::ArrowIndex:
    case Kind::ArrowArray:
    case Kind::ArrowLastIndex:
    case Kind::ArrowSlice: return build_access(node);
    case Kind::Parentheses: return make_expr(span, ast::List{build_contents(node)});
    case Kind::Comma: return make_expr(span, ast::List{build_items(node)});
    case Kind::AnonymousArray: return make_expr(span, ast::AnonymousArray{build_contents(node)});
    case Kind::Sub: return make_expr(span, ast::AnonymousSub{build_sub(node)});
    case Kind::Declaration: return build_declaration(node);
    case Kind::AnonymousHash: return build_anonymous_hash(node);
    case Kind::Transliteration: return build_transliteration(span, node, nullptr);
    case Kind::Call:
    case Kind::BareCall:
    case Kind::Code:
    case Kind::AmpersandCall:
    case Kind::CodeCall: return build_call(node);
    case Kind::Do: return build_do(node);
    case Kind::Eval:
      if (node.children().empty() || !node.child(0).is(Kind::Block))
        return unsupported::at(span, unsupported::eval);
      return make_expr(span, ast::Eval{build_block(node.child(0))});
    case Kind::ArrowOther:
      if (!node.text().ends_with("$*")) return unsupported::at(span, unsupported_construct(node));
      return make_expr(span, ast::ScalarDeref{build_expression(node.child(0))});
    case Kind::Return: return make_expr(span, ast::Return{build_optional_operand(node)});
    case Kind::LoopControl: return build_loop_control(node);
    case Kind::Prefix: return build_prefix(node);
    case Kind::Not: return build_not(node);
    case Kind::Postfix: return build_postfix(node);
    case Kind::Binary: return build_binary(node);
    case Kind::Relational:
    case Kind::Equality: return build_comparison(node);
    case Kind::Ternary: return build_ternary(node);
    case Kind::Assignment: return build_assignment(node);
    case Kind::MethodCall: return build_method_call(node);
    default: return unsupported::at(span, unsupported_construct(node));
  }
}

}  // namespace percuda::syntax
