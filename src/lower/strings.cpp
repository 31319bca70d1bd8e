#include "src/lower/strings.hpp"

#include <algorithm>
#include <array>

#include "src/core/records.hpp"
#include "src/lower/lowering.hpp"

namespace percuda::core {
namespace {

using ast::BinaryOp;

constexpr std::array<std::pair<BinaryOp, Operator>, 4> orderings{{
    {BinaryOp::TextLess, Operator::Less},
    {BinaryOp::TextLessEqual, Operator::LessEqual},
    {BinaryOp::TextGreater, Operator::Greater},
    {BinaryOp::TextGreaterEqual, Operator::GreaterEqual},
}};

struct StringFunction {
  std::string_view name;
  TextOp op;
  std::size_t least;
  std::size_t most;
};

constexpr std::array<StringFunction, 7> string_functions{{
    {"length", TextOp::Length, 1, 1},
    {"ord", TextOp::Ordinal, 1, 1},
    {"chr", TextOp::Character, 1, 1},
    {"ref", TextOp::Reference, 1, 1},
    {"substr", TextOp::Substring, 2, 3},
    {"index", TextOp::Find, 2, 3},
    {"rindex", TextOp::FindLast, 2, 3},
}};

// The tree has these as calls.
using StringBitOperator = std::pair<std::string_view, Operator>;
constexpr std::array<StringBitOperator, 4> string_bit_operators{{{"&.", Operator::BitAnd},
                                                                 {"|.", Operator::BitOr},
                                                                 {"^.", Operator::BitXor},
                                                                 {"~.", Operator::Complement}}};

}  // namespace

StringLowering::StringLowering(Lowering& all)
    : kernel_(all.kernel),
      builder_(all.builder),
      frames_(all.frames),
      variables_(all.variables),
      expressions_(all.expressions),
      piece_lists_(all.piece_lists),
      new_strings_(all.new_strings),
      messages_(all.messages),
      calls_(all.calls) {}

ExprPtr StringLowering::string(const ast::StringLiteral& quoted, Span span) {
  Values parts;
  for (const auto& part : quoted.parts) {
    const auto* inner = std::get_if<ast::ExprPtr>(&part);
    ExprPtr next;
    builder_.after(parts, [&] {
      next = inner ? interpolated(**inner, span) : make(span, Literal{std::get<std::string>(part)});
    });
    parts.push_back(std::move(next));
  }
  if (!frames_.top().surroundings.in_library &&
      std::ranges::any_of(span.text(), [](unsigned char byte) { return byte > INT8_MAX; })) {
    not_supported(span, "a string with characters beyond ASCII, whose bytes depend on `use utf8`",
                  "write its bytes as \\xC3\\xA9");
  }
  return new_strings_.quoted(parts, span);
}

ExprPtr StringLowering::interpolated(const ast::Expr& inner, Span span) {
  if (!may_be_list(inner)) return expressions_.scalar(inner);
  const ExprPtr separator = messages_.separator("$\"", " ", span);
  return new_strings_.joined(separator, expressions_.evaluate(inner, Context::List), span);
}

// A locale has its own order of strings, and its own decimal point.
void StringLowering::refuse_under_locale(Span span, const std::string& construct) {
  if (!frames_.top().surroundings.use_locale) return;
  not_supported(span, construct + " under `use locale`", "say `no locale` in the sub, if it needs none");
}

ExprPtr StringLowering::string_operator(BinaryOp op, Span span, Values operands) {
  if (op == BinaryOp::TextEqual) return make(span, TextOp::Equal, std::move(operands));
  const auto compared = [&] {
    refuse_under_locale(span, "ordering strings");
    return make(span, TextOp::Compare, operands);
  };
  if (op == BinaryOp::TextCompare) return compared();
  if (op == BinaryOp::TextNotEqual) {
    return make(span, Apply{Operator::Not}, {make(span, TextOp::Equal, std::move(operands))});
  }
  for (const auto& [written, meant] : orderings) {
    if (written == op) return operation(meant, compared(), make_integer(span, 0));
  }

  return op == BinaryOp::Repeat ? new_strings_.repeated(operands[0], operands[1], span)
                                : new_strings_.concatenated(operands, span);
}

std::optional<Pieces> StringLowering::string_function(const std::string& name, const ast::Call& call,
                                                      Span span, Context context) {
  if (const ExprPtr made = new_strings_.function(name, call, span, context)) return as_pieces({made});
  if (const auto* bits = std::ranges::find(string_bit_operators, name, &StringBitOperator::first);
      bits != string_bit_operators.end()) {
    Values texts = expressions_.scalars(call.arguments);
    for (ExprPtr& text : texts) text = new_strings_.concatenated({text, builder_.literal(span, "")}, span);
    return as_pieces({make(span, Apply{.op = bits->second, .works_on_text = true, .has_string_form = true},
                           std::move(texts))});
  }
  if (name == "split") {
    const Pieces fields = split(call, span);
    return context == Context::Scalar ? as_pieces({piece_lists_.count_of(fields, span)}) : fields;
  }
  const auto* function = std::ranges::find(string_functions, name, &StringFunction::name);
  if (function == string_functions.end()) return std::nullopt;
  Values arguments =
      call.arguments.empty() ? Values{variables_.variable("$_", span)} : expressions_.scalars(call.arguments);

  require_count(name, span, arguments.size(), function->least, function->most);
  if (function->op == TextOp::Reference && kernel_.is_plain()) builder_.key(span, class_key);
  if (function->op != TextOp::Substring && arguments.size() == 2) {
    arguments.push_back(make_integer(span, function->op == TextOp::Find ? 0 : INT32_MAX));
  }
  return as_pieces({make(span, function->op, std::move(arguments))});
}

Pieces StringLowering::split(const ast::Call& call, Span span) {
  Values arguments = expressions_.scalars(call.arguments);
  if (arguments.empty()) arguments.push_back(builder_.literal(span, " "));
  if (arguments.size() == 1) arguments.push_back(variables_.variable("$_", span));
  const auto* separator = arguments[0]->as<Literal>();
  if (!separator) not_supported(span, "`split` at a pattern", "split it before the call, and pass the array");
  if (!separator->bytes.empty() && separator->bytes != " ") {
    arguments.resize(3, make_integer(span, 0));
    return fresh(calls_.own_library_function("fields", arguments, span, Context::Scalar).front().parts[0]);
  }
  if (arguments.size() > 2) {
    const char* const function = separator->bytes.empty() ? "leading_characters" : "leading_words";
    return fresh(calls_.own_library_function(function, {arguments[1], arguments[2]}, span, Context::Scalar)
                     .front()
                     .parts[0]);
  }
  if (separator->bytes.empty()) return {{Piece::Kind::Bytes, {arguments[1]}}};
  return fresh(calls_.own_library_function("words", {arguments[1]}, span, Context::Scalar).front().parts[0]);
}

}  // namespace percuda::core
