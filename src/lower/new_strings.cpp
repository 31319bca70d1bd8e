#include "src/lower/new_strings.hpp"

#include <algorithm>
#include <array>

#include "src/core/literals.hpp"
#include "src/lower/lowering.hpp"

namespace percuda::core {
namespace {

constexpr std::array<std::pair<std::string_view, TextOp>, 4> changes_of_case{{
    {"uc", TextOp::Upper},
    {"lc", TextOp::Lower},
    {"ucfirst", TextOp::UpperFirst},
    {"lcfirst", TextOp::LowerFirst},
}};

std::optional<std::string> constant_text(const Expr& expr) {
  if (const auto* literal = expr.as<Literal>()) return literal->bytes;
  if (is_false(expr)) return "";
  const std::optional<Number> number = constant_number(expr);
  return number ? std::optional(to_perl_string(*number)) : std::nullopt;
}

bool is_compiled_format(const ast::Expr& written) {
  const std::optional<std::string> text = literal_text(written);
  try {
    if (text) parse_printf(*text, written.span);
  } catch (const Error&) {
    return false;
  }
  return text.has_value();
}

}  // namespace

NewStrings::NewStrings(Lowering& all)
    : kernel_(all.kernel),
      builder_(all.builder),
      variables_(all.variables),
      expressions_(all.expressions),
      assignments_(all.assignments),
      lists_(all.lists),
      piece_lists_(all.piece_lists),
      iteration_(all.iteration),
      strings_(all.strings),
      byte_edits_(all.byte_edits),
      host_calls_(all.host_calls),
      calls_(all.calls),
      overloads_(all.overloads) {}

ExprPtr NewStrings::built(TextOp op, Values operands, Span span) {
  if (!kernel_.is_plain()) {
    not_supported(span, "building a string, in a grid kernel",
                  "return the numbers, and make the text after the call");
  }
  strings_.refuse_under_locale(span, "building a string");
  return make(span, op, std::move(operands));
}

ExprPtr NewStrings::concatenated(const Values& parts, Span span) {
  Values operands;
  std::string constant;
  const auto end_constant = [&] {
    if (!constant.empty()) operands.push_back(builder_.literal(span, std::exchange(constant, {})));
  };
  for (const ExprPtr& part : parts) {
    if (const std::optional<std::string> text = constant_text(*part)) {
      constant += *text;
      continue;
    }
    end_constant();
    const bool is_chain = part->as<TextOp>() && *part->as<TextOp>() == TextOp::Concatenate;
    std::ranges::copy(is_chain ? part->operands : Values{overloads_.as_text(part)},
                      std::back_inserter(operands));
  }
  if (operands.empty()) return builder_.literal(span, std::move(constant));
  end_constant();

  return built(TextOp::Concatenate, std::move(operands), span);
}

// A whole number may stand for its own digits, which needs no string.
ExprPtr NewStrings::quoted(const Values& parts, Span span) {
  return parts.size() == 1 && !constant_text(*parts[0])
             ? make(span, TextOp::Whole, {overloads_.as_text(parts[0])})
             : concatenated(parts, span);
}

ExprPtr NewStrings::repeated(const ExprPtr& text, const ExprPtr& count, Span span) {
  const std::optional<std::string> known = constant_text(*text);
  const std::optional<Number> times = constant_number(*count);
  if (!known || !times || !(times->as_double() <= longest_list))
    return built(TextOp::Repeat, {text, count}, span);
  std::string whole;
  for (int copies = 1; copies <= times->as_double(); ++copies) whole += *known;
  return builder_.literal(span, std::move(whole));
}

ExprPtr NewStrings::joined(const ExprPtr& separator, Pieces items, Span span) {
  if (std::ranges::count(items, Piece::Kind::Value, &Piece::kind) == std::ssize(items)) {
    Values parts;
    for (const Piece& item : items) {
      if (!parts.empty()) parts.push_back(separator);
      parts.push_back(item.parts[0]);
    }
    return concatenated(parts, span);
  }

  const auto empty_variable = [&] {
    const VariableId variable = builder_.declare({});
    builder_.emit(span, Assign{variable, builder_.literal(span, "")});
    return variable;
  };
  const VariableId whole = empty_variable();
  const std::optional<VariableId> gap =
      constant_text(*separator) == "" ? std::nullopt : std::optional(empty_variable());
  iteration_.for_each(std::move(items), "", [&](const ExprPtr& item) {
    Values parts{make(span, Read{whole}), overloads_.as_text(item)};
    if (gap) parts.insert(parts.begin() + 1, make(span, Read{*gap}));
    builder_.emit(span, Assign{whole, built(TextOp::Concatenate, std::move(parts), span)});
    if (gap) builder_.emit(span, Assign{*gap, separator});
  });
  return builder_.copy(make(span, Read{whole}));
}

// Null is for `$_`.
ExprPtr NewStrings::target_of(const ast::Expr* written, Span span) {
  return builder_.settle(written ? expressions_.scalar(*written) : variables_.variable("$_", span));
}

ExprPtr NewStrings::transliterated(const ast::Transliterate& change, Span span) {
  const ExprPtr table =
      builder_.literal(span, Translation::table_for(change.members, change.replacements, change.squeezes));
  const ExprPtr target = target_of(change.target.get(), span);
  ExprPtr result = built(TextOp::Translate, {target, table}, span);
  if (change.gives_copy) return result;
  ExprPtr count = builder_.copy(make(span, TextOp::Count, {target, builder_.literal(span, change.members)}));
  assignments_.assign(target, result, span);
  return count;
}

void NewStrings::assign_substring(const Expr& part, const ExprPtr& value, Span span) {
  byte_edits_.assign_substring(part, value, span, [&](const Values& operands) {
    const Pieces whole = calls_.own_library_function("replaced", operands, span, Context::Scalar);
    assignments_.assign(operands[0], whole.front().parts[0], span);
  });
}

// `substr` with four arguments.
ExprPtr NewStrings::replaced(const ast::Call& call, Span span) {
  Values operands = expressions_.scalars(call.arguments);
  for (ExprPtr& operand : operands) operand = builder_.settle(operand);
  const ExprPtr part = make(span, TextOp::Substring, {operands.begin(), operands.end() - 1});
  ExprPtr old = builder_.copy(part);
  assign_substring(*part, operands.back(), span);
  return old;
}

// `chop` of one scalar.
ExprPtr NewStrings::shortened(const ast::Call& call, Span span) {
  if (call.arguments.size() > 1 || (!call.arguments.empty() && may_be_list(*call.arguments[0])))
    not_supported(span, "`chop` of a list", "chop each string in a loop");
  const ExprPtr target = target_of(call.arguments.empty() ? nullptr : call.arguments[0].get(), span);
  const ExprPtr text = builder_.copy(built(TextOp::Concatenate, {target}, span));
  const ExprPtr last = make_integer(span, -1);
  assignments_.assign(target, make(span, TextOp::Substring, {text, make_integer(span, 0), last}), span);
  return builder_.copy(make(span, TextOp::Substring, {text, last}));
}

// Takes its values from the front. A `*` becomes the digits of its value.
ExprPtr NewStrings::converted(const Conversion& conversion, std::span<const ExprPtr>& values, Span span) {
  const auto take = [&] { return std::exchange(values, values.subspan(1)).front(); };
  const auto text = [&](std::string bytes) { return builder_.literal(span, std::move(bytes)); };
  const auto digits_of = [&](Conversion::Size size) {
    return size.from_value ? builder_.copy(make(span, Apply{Operator::Int}, {take()}))
                           : make_integer(span, size.digits);
  };
  const auto is_below = [&](const ExprPtr& size, int least) {
    return operation(Operator::Less, size, make_integer(span, least));
  };

  const ExprPtr width = digits_of(conversion.width);
  Values parts{text("%" + conversion.flags), make(span, Form::Choice, {width, width, text("")})};
  if (conversion.precision) {
    const ExprPtr precision = digits_of(*conversion.precision);
    parts.push_back(make(span, Form::Choice,
                         {is_below(precision, 0), text(""), concatenated({text("."), precision}, span)}));
  }
  parts.push_back(text({conversion.letter}));
  const ExprPtr spelt = concatenated(parts, span);
  if (constant_text(*spelt) == "%s") return take();
  return built(conversion.letter == 's' ? TextOp::FormatText : TextOp::FormatNumber, {spelt, take()}, span);
}

ExprPtr NewStrings::formatted(const ast::Call& call, Span span) {
  require_count(call.name, span, call.arguments.size(), 1, SIZE_MAX);
  const std::optional<std::string> written = constant_text(*expressions_.scalar(*call.arguments[0]));
  if (!written)
    not_supported(span, "a format that is not literal text", "write it in quotes, with `*` for a width");
  const Format format = parse_printf(*written, span);

  Pieces pieces = lists_.pieces_of(Expressions(call.arguments).subspan(1));
  piece_lists_.settle(pieces);
  const ExprPtr wanted = make_integer(span, format.value_count());
  builder_.branch(
      operation(Operator::NotEqual, piece_lists_.count_of(pieces, span), wanted),
      {{span,
        Die{{"not supported: a format with more or fewer values than it takes"}, {}, Code::NotSupported}}});
  const Values values = piece_lists_.take_leading(pieces, format.value_count(), false, span);

  Values parts;
  std::span<const ExprPtr> rest = values;
  for (const auto& part : format.parts) {
    const auto* plain = std::get_if<std::string>(&part);
    parts.push_back(plain ? builder_.literal(span, *plain)
                          : converted(std::get<Conversion>(part), rest, span));
  }
  return concatenated(parts, span);
}

ExprPtr NewStrings::function(const std::string& name, const ast::Call& call, Span span, Context context) {
  const Expressions given = call.arguments;
  if (name == "sprintf" && host_calls_.are_taken() && !given.empty() && !is_compiled_format(*given[0]))
    return nullptr;
  if (name == "sprintf") return formatted(call, span);
  if (name == "vec") return byte_edits_.bits(call, span);
  if (name == "chop") return shortened(call, span);
  if (name == "substr" && given.size() == 4) return replaced(call, span);
  if (name == "join") {
    require_count(name, span, given.size(), 1, SIZE_MAX);
    const ExprPtr separator = builder_.settle(expressions_.scalar(*given[0]));
    return joined(separator, lists_.pieces_of(given.subspan(1)), span);
  }
  if (name == "reverse" && context == Context::Scalar) {
    const ExprPtr text = given.empty() ? variables_.variable("$_", span)
                                       : joined(builder_.literal(span, ""), lists_.pieces_of(given), span);
    return built(TextOp::Reverse, {text}, span);
  }

  const auto* change = std::ranges::find(changes_of_case, name, &std::pair<std::string_view, TextOp>::first);
  if (change == changes_of_case.end()) return nullptr;
  require_count(name, span, given.size(), 0, 1);
  return built(change->second,
               {given.empty() ? variables_.variable("$_", span) : expressions_.scalar(*given[0])}, span);
}

}  // namespace percuda::core
