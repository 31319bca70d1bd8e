#include "src/lower/strings.hpp"

#include <algorithm>
#include <array>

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

[[noreturn]] void refuse_building(Span span) {
  not_supported(span, "building a string", "return the numbers, and make the text after the call");
}

std::optional<std::string> constant_text(const Expr& expr) {
  if (const auto* literal = expr.as<Literal>()) return literal->bytes;
  if (is_false(expr)) return "";
  const std::optional<Number> number = constant_number(expr);
  return number ? std::optional(to_perl_string(*number)) : std::nullopt;
}

}  // namespace

StringLowering::StringLowering(Lowering& all)
    : builder_(all.builder),
      frames_(all.frames),
      variables_(all.variables),
      expressions_(all.expressions),
      piece_lists_(all.piece_lists),
      calls_(all.calls) {}

ExprPtr StringLowering::string(const ast::StringLiteral& quoted, Span span) {
  std::string bytes;
  for (const auto& part : quoted.parts) {
    const auto* inner = std::get_if<ast::ExprPtr>(&part);
    if (inner && may_be_list(**inner)) refuse_building(span);
    const ExprPtr value = inner ? expressions_.scalar(**inner) : nullptr;
    const std::optional<std::string> text = inner ? constant_text(*value) : std::get<std::string>(part);
    if (!text && quoted.parts.size() == 1) return make(span, TextOp::Whole, {value});
    if (!text) refuse_building(span);
    bytes += *text;
  }
  if (!frames_.top().surroundings.in_library &&
      std::ranges::any_of(span.text(), [](unsigned char byte) { return byte > INT8_MAX; })) {
    not_supported(span, "a string with characters beyond ASCII, whose bytes depend on `use utf8`",
                  "write its bytes as \\xC3\\xA9");
  }
  return builder_.literal(span, std::move(bytes));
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

  const std::optional<std::string> left = constant_text(*operands[0]);
  const std::optional<std::string> right = constant_text(*operands[1]);
  if (left && right && op == BinaryOp::Concatenate) return builder_.literal(span, *left + *right);
  const std::optional<Number> times = constant_number(*operands[1]);
  if (!left || !times || op != BinaryOp::Repeat || !(times->as_double() <= longest_list))
    refuse_building(span);
  std::string repeated;
  for (int copies = 1; copies <= times->as_double(); ++copies) repeated += *left;
  return builder_.literal(span, std::move(repeated));
}

std::optional<Pieces> StringLowering::string_function(const std::string& name, const ast::Call& call,
                                                      Span span, Context context) {
  if (name == "split") {
    const Pieces fields = split(call, span);
    return context == Context::Scalar ? as_pieces({piece_lists_.count_of(fields, span)}) : fields;
  }
  const auto* function = std::ranges::find(string_functions, name, &StringFunction::name);
  if (function == string_functions.end()) return std::nullopt;
  Values arguments =
      call.arguments.empty() ? Values{variables_.variable("$_", span)} : expressions_.scalars(call.arguments);
  if (function->op == TextOp::Substring && arguments.size() > function->most) refuse_building(span);
  require_count(name, span, arguments.size(), function->least, function->most);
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
  if (arguments.size() > 2) not_supported(span, "this `split` with a limit", "take a slice of its result");
  if (separator->bytes.empty()) return {{Piece::Kind::Bytes, {arguments[1]}}};
  return fresh(calls_.own_library_function("words", {arguments[1]}, span, Context::Scalar).front().parts[0]);
}

}  // namespace percuda::core
