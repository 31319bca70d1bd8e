// Calls: by name, with `&`, and through a reference.

#include <algorithm>
#include <iterator>
#include <string>

#include "src/support/text.hpp"
#include "src/syntax/build.hpp"
#include "src/syntax/unsupported.hpp"

namespace percuda::syntax {
namespace {

std::string function_name(Node name) {
  constexpr std::string_view core = "CORE::";
  return std::string(name.text().substr(name.text().starts_with(core) ? core.size() : 0));
}

// The name in `STDERR`, `{*STDERR}` or `{\*STDERR}`.
std::string handle_name(Node handle) {
  std::string name(handle.text());
  std::erase_if(
      name, [](char letter) { return std::string_view("{}\\* \t").find(letter) != std::string_view::npos; });
  return name;
}

// A call of the sub that a name, or a reference, stands for.
ast::ExprPtr call_referent(Span span, Node referent, std::vector<ast::ExprPtr> arguments,
                           bool shares_arguments) {
  if (!referent.is(Kind::Name)) {
    return make_expr(span, ast::CodeCall{build_reference(referent), std::move(arguments), shares_arguments});
  }
  return make_expr(span, ast::Call{.name = std::string(referent.text()),
                                   .arguments = std::move(arguments),
                                   .ampersand = true,
                                   .shares_arguments = shares_arguments});
}

ast::Block build_comparator(Node comparator) {
  const Span span = comparator.child(0).span();
  ast::Block block{.span = span};
  block.statements.push_back(
      {.span = span, .node = ast::ExprStmt{call_referent(span, comparator.child(0), {}, false)}});
  return block;
}

// In `defined &name` the sub is not called.
bool asks_about_sub(const std::string& function, Node operand) {
  return operand.is(Kind::Code) && (function == "defined" || function == "exists" || function == "undef");
}

ast::ExprPtr build_named_call(Node node) {
  const std::vector<Node> parts = node.children();
  ast::Call call{.name = function_name(parts[0])};
  for (std::size_t at = 1; at < parts.size(); ++at) {
    const Node part = parts[at];
    if (asks_about_sub(call.name, part)) return unsupported::at(node.span(), unsupported::sub_as_operand);
    if (part.is(Kind::Handle)) {
      call.handle = handle_name(part);
      if (call.handle != "STDOUT" && call.handle != "STDERR")
        return unsupported::at(node.span(), unsupported::handle);
    } else if (part.is(Kind::Comparator)) {
      call.block = build_comparator(part);
    } else if (part.is(Kind::Block)) {
      call.block = build_block(part);
    } else {
      std::ranges::move(build_items(part), std::back_inserter(call.arguments));
    }
  }
  if (call.name == "split" && !call.arguments.empty())
    call.arguments[0] = build_separator(parts[1].items()[0]);
  return make_expr(node.span(), std::move(call));
}

}  // namespace

ast::ExprPtr build_method_call(Node node) {
  const std::vector<Node> parts = node.children();
  std::string_view method = node.text().substr(parts[0].span().end - node.span().begin);
  method = method.substr(method.find("->") + 2);
  ast::Unsupported call{std::string(unsupported::method_call.name),
                        std::string(unsupported::method_call.way_round),
                        std::string(trimmed(method.substr(0, method.find('(')))),
                        {build_expression(parts[0])}};
  if (parts.size() > 1 && !parts.back().is(Kind::Name)) {
    std::ranges::move(build_items(parts.back()), std::back_inserter(call.operands));
  }
  if (call.method.starts_with('$')) return make_expr(node.span(), std::move(call));
  return make_expr(node.span(),
                   ast::Call{std::string(ast::Call::method_mark) + call.method, std::move(call.operands)});
}

ast::ExprPtr build_call(Node node) {
  const Span span = node.span();
  const std::vector<Node> parts = node.children();
  const auto arguments = [&] {
    return parts.size() > 1 ? build_items(parts[1]) : std::vector<ast::ExprPtr>{};
  };
  switch (node.kind()) {
    case Kind::BareCall:
      return make_expr(span,
                       ast::Call{.name = function_name(parts[0]), .assumed_constant = parts.size() > 1});
    case Kind::Code: return call_referent(span, parts[0], {make_expr(span, ast::Variable{"@_"})}, true);
    case Kind::AmpersandCall: return call_referent(span, parts[0].child(0), arguments(), false);
    case Kind::CodeCall: return make_expr(span, ast::CodeCall{build_expression(parts[0]), arguments()});
    default: return build_named_call(node);
  }
}

}  // namespace percuda::syntax
