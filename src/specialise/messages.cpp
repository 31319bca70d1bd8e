#include "src/specialise/messages.hpp"

#include <algorithm>

#include "src/ir/make.hpp"
#include "src/specialise/typing.hpp"
#include "src/support/deadline.hpp"
#include "src/support/format.hpp"
#include "src/support/overloaded.hpp"
#include "src/support/restore.hpp"

namespace percuda::specialise {
namespace {

// For each value that the format takes, whether that is as a string.
std::vector<bool> values_as_text(const Format& format) {
  std::vector<bool> are_text;
  for (const auto& part : format.parts) {
    const auto* conversion = std::get_if<Conversion>(&part);
    if (!conversion) continue;
    if (conversion->width.from_value) are_text.push_back(false);
    if (conversion->precision && conversion->precision->from_value) are_text.push_back(false);
    are_text.push_back(conversion->letter == 's');
  }
  return are_text;
}

}  // namespace

MessageTyping::MessageTyping(Typing& all)
    : writer_(all.writer),
      arithmetic_(all.arithmetic),
      strings_(all.strings),
      variables_(all.variables),
      values_(all.values),
      coercions_(all.coercions) {}

void MessageTyping::die(const core::Die& die, Span span) {
  ir::Fault fault{span, die.code, die.text, die.help};
  fault.guess = die.guess;
  std::vector<ir::ExprPtr> values;
  for (const core::ExprPtr& part : die.values) {
    const Value given = values_.existing(*part);
    if (may_hide_integer(given.kind))
      arithmetic_.guards().on_escape(given.kind, writer_.hold(strings_.box(given)), span);
    if (is_string(given.kind.sort)) fault.strings.push_back(values.size());
    values.push_back(is_string(given.kind.sort) ? strings_.as_text(given)
                                                : coercions_.numeric(given, part->span).value);
  }
  writer_.emit(
      ir::Check{ir::boolean(false), std::make_shared<const ir::Fault>(std::move(fault)), std::move(values)});
  variables_.end_path();
}

// For a numeric conversion of `printf`, which shows the sign of a zero and every digit.
ir::ExprPtr MessageTyping::to_format(const Value& given, Span span) {
  const bool has_text = is_string(given.kind.sort) || given.kind.may_be_text;
  const Value shown = has_text && coercions_.is_silent_of_text() ? coercions_.numeric(given, span) : given;
  if (shown.kind.sort == Sort::Whole) return boxed_number(shown);
  if (shown.kind.sort != Sort::Fraction || !arithmetic_.guards().are_on()) return strings_.box_as_text(shown);
  const Value held{shown.kind, writer_.hold(shown.value)};
  if (may_hide_integer(held.kind)) arithmetic_.guards().on_sign(held.value, span);
  arithmetic_.guards().on_escape(held.kind, strings_.box(held), span);
  return strings_.box(held);
}

void MessageTyping::print(const core::Print& print, Span span) {
  ir::Print typed{std::make_shared<const ir::Message>(ir::Message{span, print.channel, print.format})};
  const std::vector<bool> is_spelt = values_as_text(parse_printf(print.format, span));
  for (const core::ExprPtr& part : print.values) {
    const Value given = values_.existing(*part);
    if (given.kind.sort > Sort::Text && given.kind.sort != Sort::Any) {
      not_supported(part->span, "printing a reference", "print its elements");
    }
    typed.values.push_back(is_spelt[typed.values.size()] ? strings_.box_to_print(given, part->span)
                                                         : to_format(given, part->span));
  }
  writer_.emit(std::move(typed));
}

}  // namespace percuda::specialise
