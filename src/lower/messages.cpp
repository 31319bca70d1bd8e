#include "src/lower/messages.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "src/lower/lowering.hpp"
#include "src/prelude/fault.hpp"
#include "src/support/format.hpp"

namespace percuda::core {
namespace {

std::string as_format(std::string_view text) {
  std::string format;
  for (const char byte : text) format += byte == '%' ? "%%" : std::string(1, byte);
  return format;
}

bool makes_text(const ast::Expr& expr) {
  const auto* joined = expr.as<ast::Binary>();
  const auto* called = expr.as<ast::Call>();
  return expr.as<ast::StringLiteral>() || (joined && joined->op == ast::BinaryOp::Concatenate) ||
         (called && (called->name == "sprintf" || (called->name == "join" && !called->arguments.empty())));
}

void add_value(const ExprPtr& value, Print& output) {
  if (!value) return;
  if (const auto* literal = value->as<Literal>()) {
    output.format += as_format(literal->bytes);
  } else {
    output.format += "%s";
    output.values.push_back(value);
  }
}

std::string required_literal(const ExprPtr& value, const std::string& what) {
  if (!value->as<Literal>())
    not_supported(value->span, what + " that is not literal text", "write it in quotes");
  return value->as<Literal>()->bytes;
}

}  // namespace

MessageLowering::MessageLowering(Lowering& all)
    : builder_(all.builder),
      frames_(all.frames),
      variables_(all.variables),
      expressions_(all.expressions),
      lists_(all.lists),
      piece_lists_(all.piece_lists),
      iteration_(all.iteration),
      strings_(all.strings),
      exceptions_(all.exceptions) {}

void MessageLowering::die(const ast::Call& call, Span span) {
  Die message{{""}};
  for (const ast::ExprPtr& part : call.arguments) add_to_message(*part, message);
  if (message.values.size() > pc::most_fault_values) {
    not_supported(span, fmt::format("a message with over {} values", pc::most_fault_values),
                  "leave some out");
  }
  if (message.values.empty() && message.text[0].empty()) {
    message.text[0] = "Died";
    exceptions_.refuse_propagating(span);
  }
  if (call.name == "die")
    message.ending = message.text.back().ends_with('\n') ? Die::Ending::Newline : Die::Ending::Place;
  if (message.text.back().ends_with('\n')) message.text.back().pop_back();
  builder_.emit(span, std::move(message));
}

void MessageLowering::add_to_message(const ast::Expr& part, Die& message) {
  const auto* joined = part.as<ast::Binary>();
  if (const auto* literal = part.as<ast::StringLiteral>()) {
    for (const auto& piece : literal->parts) {
      if (const auto* text = std::get_if<std::string>(&piece)) {
        message.text.back() += *text;
      } else if (const ast::Expr& inner = *std::get<ast::ExprPtr>(piece); is_array(inner)) {
        not_supported(frames_.shown(inner.span), "a whole array in a message", "name the elements");
      } else {
        add_to_message(inner, message);
      }
    }
  } else if (joined && joined->op == ast::BinaryOp::Concatenate) {
    add_to_message(*joined->left, message);
    add_to_message(*joined->right, message);
  } else if (const auto* comma = part.as<ast::List>(); comma && comma->items.size() == 1) {
    add_to_message(*comma->items[0], message);
  } else {
    strings_.refuse_under_locale(frames_.shown(part.span), "a value in a message");
    ExprPtr value;
    builder_.after(message.values, [&] { value = expressions_.scalar(part); });
    message.values.push_back(value);
    message.text.emplace_back();
  }
}

void MessageLowering::print(const std::string& name, const ast::Call& call, Span span) {
  strings_.refuse_under_locale(span, "printing");
  Print output{name == "warn" || call.handle == "STDERR" ? Channel::Error
               : call.handle.empty()                     ? Channel::Selected
                                                         : Channel::Output};
  if (name == "printf") {
    add_formatted(call, span, output);
  } else {
    if (call.arguments.empty()) add_value(variables_.variable("$_", span), output);
    const bool is_list =
        call.arguments.size() > 1 || (!call.arguments.empty() && may_be_list(*call.arguments[0]));
    Joint joint{name != "warn" && is_list ? separator("$,", "", span) : nullptr};
    for (const ast::ExprPtr& part : call.arguments) add_to_output(*part, joint, output);
  }
  if (name == "print") add_value(separator("$\\", "", span), output);
  if (name == "say") output.format += '\n';
  if (name == "warn" && !output.format.ends_with('\n')) {
    output.format += as_format(fmt::format(" at {} line {}.\n", span.source->name(), span.line()));
  }
  builder_.emit(span, std::move(output));
}

// One of perl's variables for what goes between and after printed values, if the program around has it.
ExprPtr MessageLowering::separator(const std::string& name, const std::string& usual, Span span) {
  if (std::holds_alternative<std::monostate>(variables_.look_up(name, span)))
    return builder_.literal(span, usual);
  return make(span, Form::DefinedOr, {variables_.outer_variable(name, span), builder_.literal(span, "")});
}

// Part of the list that `print` is given.
void MessageLowering::add_to_output(const ast::Expr& part, Joint& joint, Print& output) {
  const auto* comma = part.as<ast::List>();
  if (comma) {
    for (const ast::ExprPtr& item : comma->items) add_to_output(*item, joint, output);
  } else if (makes_text(part)) {
    add_value(std::exchange(joint.gap, joint.separator), output);
    add_text(part, output);
  } else {
    Pieces pieces;
    builder_.after(output.values, [&] { pieces = expressions_.evaluate(part, Context::List); });
    add_joined(std::move(pieces), joint, frames_.shown(part.span), output);
  }
}

// Text that is only printed is never built: its parts are printed in turn.
void MessageLowering::add_text(const ast::Expr& part, Print& output) {
  const Span span = frames_.shown(part.span);
  const auto* joined = part.as<ast::Binary>();
  const auto* comma = part.as<ast::List>();
  const auto* called = part.as<ast::Call>();
  const auto add_list = [&](const ExprPtr& between, const std::function<Pieces()>& lower) {
    Pieces pieces;
    builder_.after(output.values, [&] { pieces = lower(); });
    Joint joint{between};
    add_joined(std::move(pieces), joint, span, output);
  };
  if (const auto* quoted = part.as<ast::StringLiteral>()) {
    for (const auto& piece : quoted->parts) {
      if (const auto* inner = std::get_if<ast::ExprPtr>(&piece)) {
        add_list(may_be_list(**inner) ? separator("$\"", " ", span) : nullptr,
                 [&] { return expressions_.evaluate(**inner, Context::List); });
      } else {
        output.format += as_format(std::get<std::string>(piece));
      }
    }
  } else if (comma && comma->items.size() == 1) {
    add_text(*comma->items[0], output);
  } else if (!makes_text(part)) {
    add_list(nullptr, [&] { return expressions_.evaluate(part, Context::Scalar); });
  } else if (joined) {
    add_text(*joined->left, output);
    add_text(*joined->right, output);
  } else if (called->name == "sprintf") {
    add_formatted(*called, span, output);
  } else {
    const std::string between = required_literal(expressions_.scalar(*called->arguments[0]), "a separator");
    add_list(builder_.literal(span, between),
             [&] { return lists_.pieces_of(Expressions(called->arguments).subspan(1)); });
  }
}

void MessageLowering::add_formatted(const ast::Call& call, Span span, Print& output) {
  require_count(call.name, span, call.arguments.size(), 1, SIZE_MAX);
  const std::string format = required_literal(expressions_.scalar(*call.arguments[0]), "a format");
  const std::size_t wanted = parse_printf(format, frames_.shown(call.arguments[0]->span)).value_count();
  Values values;
  builder_.after(output.values, [&] {
    Pieces pieces = lists_.pieces_of(Expressions(call.arguments).subspan(1));
    values = piece_lists_.take_leading(pieces, wanted, false, span);
  });
  output.format += format;
  output.values.insert(output.values.end(), values.begin(), values.end());
}

void MessageLowering::add_joined(Pieces pieces, Joint& joint, Span span, Print& output) {
  if (std::ranges::count(pieces, Piece::Kind::Value, &Piece::kind) == std::ssize(pieces)) {
    for (const Piece& piece : pieces) {
      add_value(std::exchange(joint.gap, joint.separator), output);
      add_value(piece.parts[0], output);
    }
    return;
  }
  const Channel channel = output.channel;
  if (!output.format.empty()) builder_.emit(span, std::exchange(output, Print{channel}));
  const auto or_nothing = [&](const ExprPtr& text) { return text ? text : builder_.literal(span, ""); };
  const VariableId gap = builder_.declare({});
  builder_.emit(span, Assign{gap, or_nothing(joint.gap)});
  joint.gap = make(span, Read{gap});
  iteration_.for_each(std::move(pieces), "", [&](const ExprPtr& item) {
    builder_.emit(span, Print{channel, "%s%s", {joint.gap, item}});
    builder_.emit(span, Assign{gap, or_nothing(joint.separator)});
  });
}

}  // namespace percuda::core
