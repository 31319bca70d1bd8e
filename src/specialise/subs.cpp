// Typing subs that are not inlined. Each is typed once, for all that its calls pass it.

#include <fmt/core.h>

#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/specialise/typer.hpp"

namespace percuda::specialise {

// What to hand over for these values, once `kinds` includes theirs.
std::vector<ir::ExprPtr> Typer::pass(const std::vector<Value>& values,
                                     std::optional<std::vector<Kind>>& kinds, Span span) {
  has_grown_ |= !kinds;
  if (!kinds) kinds.emplace(values.size());
  std::vector<ir::ExprPtr> parts;
  for (std::size_t at = 0; at < values.size(); ++at) {
    const Kind kind = join((*kinds)[at], values[at].kind);
    has_grown_ |= kind != std::exchange((*kinds)[at], kind);
    refuse_mixed(kind, span);
    if (kind.sort == Sort::Array && !is_one_whole_array(kind)) arrays_.ask_for_lists(kind);
    const Value widened = widen(values[at], kind, span);
    if (type_of(kind, span)) parts.push_back(widened.value);
    if (kind.may_be_undef) parts.push_back(widened.defined);
  }
  return parts;
}

// The other side of `pass`, for one value.
Value Typer::receive(const Kind& kind, const std::function<ir::VariableId(const ir::Type&)>& declare,
                     Span span) {
  Value received = is_one_whole_array(kind) ? arrays_.whole(kind.arrays[0]) : Value{};
  received.kind = kind;
  if (const std::optional<ir::Type> type = type_of(kind, span))
    received.value = ir::read(kernel_, declare(*type));
  if (kind.may_be_undef) received.defined = ir::read(kernel_, declare(ir::Primitive::Bool));
  return received;
}

void Typer::call(const core::Call& call, Span span) {
  SubKinds& kinds = sub_kinds_[call.sub];
  std::vector<Value> arguments;
  arguments.reserve(call.arguments.size());
  for (const core::ExprPtr& argument : call.arguments) arguments.push_back(value(*argument));
  const ir::Fault too_deep{
      span,
      Code::Memory,
      {fmt::format("Deep recursion on subroutine \"{}\": the stack is full", source_.subs[call.sub].name)},
      "check that every path reaches the base case, or write it as a loop"};
  ir::Call typed{
      call.sub, pass(arguments, kinds.parameters, span), {}, std::make_shared<const ir::Fault>(too_deep)};
  resized_.insert(resized_by_subs_.begin(), resized_by_subs_.end());
  for (const core::ExprPtr& array : call.held_by_index) guard_moves_in_subs(*array, span);
  for (const core::Stmt* loop : loops_through_) guard_moves_in_subs(*loop->as<core::Count>()->over, span);
  std::vector<std::function<void()>> checks;
  for (const core::ExprPtr& original : call.originals) {
    auto check = original->is_part() ? watch_parts(*original, span) : watch_variable(*original, call, span);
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
  for (std::size_t at = 0; at < results.size(); ++at) write(call.results[at], results[at], span);
  if (!kinds.results) return kinds_.reset();
  for (const auto& check : checks) check();
}

void Typer::type_sub(std::size_t place) {
  const core::Sub& source = source_.subs[place];
  const std::optional<std::vector<Kind>> parameters = sub_kinds_[place].parameters;
  ir::Kernel sub{source.name, source.span};
  kinds_.emplace();
  slots_.clear();
  resized_.clear();
  stored_ = {};
  lives_ = &lifetimes_[place];
  writer_.set_origin(source.span);
  sub.generator = generator_slots();
  sub.body = writer_.capture([&] {
    if (!parameters) return;
    const auto declare = [&](const ir::Type& type) {
      return sub.inputs
          .emplace_back(ir::Input{writer_.declare({}, type), ir::Input::From::Caller, sub.inputs.size(),
                                  ir::range_of(type)})
          .variable;
    };
    for (std::size_t at = 0; at < parameters->size(); ++at) {
      write(source.parameters[at], receive((*parameters)[at], declare, source.span), source.span);
    }
    writer_.splice(block(source.body));
    if (!kinds_) return;
    std::vector<Value> results;
    results.reserve(source.results.size());
    for (const core::VariableId result : source.results) results.push_back(read(result, source.span));
    ir::Yield yield{pass(results, sub_kinds_[place].results, source.span)};
    for (const ir::ExprPtr& part : yield.values) sub.results.push_back(part->type);
    writer_.emit(std::move(yield));
  });
  for (const ListId list : resized_) has_grown_ |= resized_by_subs_.insert(list).second;
  for (const ListId list : stored_.lists) has_grown_ |= stored_by_subs_.lists.insert(list).second;
  for (const ir::ArrayId array : stored_.arrays) has_grown_ |= stored_by_subs_.arrays.insert(array).second;
  kernel_.subs.push_back(std::move(sub));
}

}  // namespace percuda::specialise
