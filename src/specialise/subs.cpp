#include "src/specialise/subs.hpp"

#include <fmt/core.h>

#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/specialise/typing.hpp"

namespace percuda::specialise {

SubTyping::SubTyping(Typing& all)
    : source_(all.source),
      kernel_(all.kernel),
      writer_(all.writer),
      arrays_(all.arrays),
      effects_(all.effects),
      representations_(all.representations),
      variables_(all.variables),
      inputs_(all.inputs),
      statements_(all.statements),
      loops_(all.loops),
      values_(all.values),
      aliases_(all.aliases),
      sub_kinds_(all.source.subs.size()) {}

// What to hand over for these values, once `kinds` includes theirs.
std::vector<ir::ExprPtr> SubTyping::pass(const std::vector<Value>& values,
                                         std::optional<std::vector<Kind>>& kinds, Span span) {
  has_grown_ |= !kinds;
  if (!kinds) kinds.emplace(values.size());
  std::vector<ir::ExprPtr> parts;
  for (std::size_t at = 0; at < values.size(); ++at) {
    const Kind kind = join((*kinds)[at], values[at].kind);
    has_grown_ |= kind != std::exchange((*kinds)[at], kind);
    representations_.refuse_mixed(kind, span);
    if (kind.sort == Sort::Array && !representations_.is_one_whole_array(kind)) arrays_.ask_for_lists(kind);
    const Value widened = representations_.widen(values[at], kind, span);
    if (representations_.type_of(kind, span)) parts.push_back(widened.value);
    if (kind.may_be_undef) parts.push_back(widened.defined);
  }
  return parts;
}

// The other side of `pass`, for one value.
Value SubTyping::receive(const Kind& kind, const std::function<ir::VariableId(const ir::Type&)>& declare,
                         Span span) {
  Value received = representations_.is_one_whole_array(kind) ? arrays_.whole(kind.arrays[0]) : Value{};
  received.kind = kind;
  if (const std::optional<ir::Type> type = representations_.type_of(kind, span))
    received.value = ir::read(kernel_, declare(*type));
  if (kind.may_be_undef) received.defined = ir::read(kernel_, declare(ir::Primitive::Bool));
  return received;
}

void SubTyping::call(const core::Call& call, Span span) {
  SubKinds& kinds = sub_kinds_[call.sub];
  std::vector<Value> arguments;
  arguments.reserve(call.arguments.size());
  for (const core::ExprPtr& argument : call.arguments) arguments.push_back(values_.value(*argument));
  const ir::Fault too_deep{
      span,
      Code::Memory,
      {fmt::format("Deep recursion on subroutine \"{}\": the stack is full", source_.subs[call.sub].name)},
      "check that every path reaches the base case, or write it as a loop"};
  ir::Call typed{
      call.sub, pass(arguments, kinds.parameters, span), {}, std::make_shared<const ir::Fault>(too_deep)};
  effects_.add_resized(effects_.of_subs().resized);
  for (const core::ExprPtr& array : call.held_by_index) aliases_.guard_moves_in_subs(*array, span);
  for (const core::Stmt* loop : loops_.through_arrays())
    aliases_.guard_moves_in_subs(*loop->as<core::Count>()->over, span);
  std::vector<std::function<void()>> checks;
  for (const core::ExprPtr& original : call.originals) {
    auto check = original->is_part() ? aliases_.watch_parts(*original, span)
                                     : aliases_.watch_variable(*original, call, span);
    if (check) checks.push_back(std::move(check));
  }

  std::vector<Value> results;
  for (const Kind& kind : kinds.results.value_or(std::vector<Kind>{})) {
    const auto declare = [&](const ir::Type& type) {
      return typed.results.emplace_back(writer_.declare({}, type, std::holds_alternative<ir::Handle>(type)));
    };
    results.push_back(receive(kind, declare, span));
  }
  writer_.emit(std::move(typed));
  for (std::size_t at = 0; at < results.size(); ++at) variables_.write(call.results[at], results[at], span);
  if (!kinds.results) return variables_.end_path();
  for (const auto& check : checks) check();
}

void SubTyping::type_sub(std::size_t place) {
  const core::Sub& source = source_.subs[place];
  const std::optional<std::vector<Kind>> parameters = sub_kinds_[place].parameters;
  ir::Kernel sub{source.name, source.span};
  variables_.start(place);
  effects_.start_sub();
  writer_.set_origin(source.span);
  sub.generator = inputs_.generator_slots();
  sub.body = writer_.capture([&] {
    if (!parameters) return;
    const auto declare = [&](const ir::Type& type) {
      return sub.inputs
          .emplace_back(ir::Input{writer_.declare({}, type), ir::Input::From::Caller, sub.inputs.size(),
                                  ir::range_of(type)})
          .variable;
    };
    for (std::size_t at = 0; at < parameters->size(); ++at) {
      variables_.write(source.parameters[at], receive((*parameters)[at], declare, source.span), source.span);
    }
    writer_.splice(statements_.block(source.body));
    if (!variables_.is_reached()) return;
    std::vector<Value> results;
    results.reserve(source.results.size());
    for (const core::VariableId result : source.results)
      results.push_back(variables_.read(result, source.span));
    ir::Yield yield{pass(results, sub_kinds_[place].results, source.span)};
    for (const ir::ExprPtr& part : yield.values) sub.results.push_back(part->type);
    writer_.emit(std::move(yield));
  });
  effects_.finish_sub();
  kernel_.subs.push_back(std::move(sub));
}

}  // namespace percuda::specialise
