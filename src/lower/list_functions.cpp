// Lowering `map` and the functions of List::Util, as loops that build no list.

#include <algorithm>

#include "src/lower/lowerer.hpp"

namespace percuda::core {
namespace {

// The terms of one expression. Each later stage recurses through them.
constexpr std::size_t deepest_chain = 16;

// What follows the block, or the expression that stands for one.
std::span<const ast::ExprPtr> list_after_block(const ast::Call& call, Span span) {
  if (call.block) return call.arguments;
  if (call.arguments.empty()) fail(Code::Syntax, span, "Not enough arguments for " + call.name);
  return std::span(call.arguments).subspan(1);
}

const ast::Call* as_stage(const ast::Expr& expr) {
  const auto* called = expr.as<ast::Call>();
  return called && (called->name == "map" || called->name == "grep") ? called : nullptr;
}

// Whether a `map` or a `grep` gives any of the items.
bool has_stage(std::span<const ast::ExprPtr> items) {
  return std::any_of(items.begin(), items.end(), [](const ast::ExprPtr& item) {
    const auto* comma = item->as<ast::List>();
    return comma ? has_stage(comma->items) : as_stage(*item) != nullptr;
  });
}

// Whether the items are one `map` or `grep` with no other inside it or beside it, but for literals.
bool is_single_stage(std::span<const ast::ExprPtr> items, Span span) {
  while (!items.empty() && items.front()->as<ast::NumberLiteral>()) items = items.subspan(1);
  if (items.size() != 1) return false;
  if (const auto* comma = items[0]->as<ast::List>()) return is_single_stage(comma->items, span);
  const ast::Call* stage = as_stage(*items[0]);
  return stage && !has_stage(list_after_block(*stage, span));
}

}  // namespace

// Perl finishes each `map` and `grep` before the next block runs. One loop runs the blocks by turns, which
// comes to the same only if none of them has an effect.
std::optional<Values> Lowerer::list_function(const std::string& name, const ast::Call& call, Span span,
                                             Context context) {
  const VariableId first_own = builder_.next_variable();
  std::optional<Values> result;
  Block loop = builder_.capture([&] { result = list_loop(name, call, span, context); });
  const bool is_unrolled = name == "map" && context != Context::Scalar && context != Context::Void;
  const bool runs_block = call.block || name == "map" || name == "grep";
  const bool takes_turns = result && !is_unrolled && has_stage(call.arguments) &&
                           (runs_block || !is_single_stage(call.arguments, span));
  if (takes_turns && builder_.changes_what_precedes(loop, first_own)) {
    not_supported(span, "a side effect where `map` or `grep` feeds another block or a longer list",
                  "write it as a loop");
  }
  builder_.splice(std::move(loop));
  return result;
}

std::optional<Values> Lowerer::list_loop(const std::string& name, const ast::Call& call, Span span,
                                         Context context) {
  const ExprPtr yes = make_integer(span, 1);
  const ExprPtr no = make_integer(span, 0);
  if (name == "List::Util::sum") return Values{accumulate(call, span, Operator::Add, std::nullopt)};
  if (name == "List::Util::sum0") return Values{accumulate(call, span, Operator::Add, Number::integer(0))};
  if (name == "List::Util::product") {
    return Values{accumulate(call, span, Operator::Multiply, Number::integer(1))};
  }
  if (name == "List::Util::min") return Values{accumulate(call, span, Operator::Min, std::nullopt)};
  if (name == "List::Util::max") return Values{accumulate(call, span, Operator::Max, std::nullopt)};
  if (name == "List::Util::first") return Values{search(call, span, true, nullptr, make_undef(span))};
  if (name == "List::Util::any") return Values{search(call, span, true, yes, no)};
  if (name == "List::Util::none") return Values{search(call, span, true, no, yes)};
  if (name == "List::Util::all") return Values{search(call, span, false, no, yes)};
  if (name == "List::Util::notall") return Values{search(call, span, false, yes, no)};
  if (name == "List::Util::reduce") return Values{reduce(call, span)};
  if (name != "map" && name != "grep") return std::nullopt;

  if (context == Context::Scalar || context == Context::Void) {
    const VariableId count = builder_.temporary();
    builder_.emit(span, Assign{count, no});
    stream_call(call, span, [&](const ExprPtr& item) {
      discard({item});
      builder_.emit(span, Assign{count, make(span, Apply{Operator::Add}, {make(span, Read{count}), yes})});
    });
    return Values{make(span, Read{count})};
  }
  if (name == "grep") {
    not_supported(span, "keeping the list that `grep` gives", "count it, sum it, or use a loop");
  }
  Values mapped;
  Pieces pieces;
  add_pieces(list_after_block(call, span), pieces);
  settle(pieces);
  for (const ExprPtr& item : expand(pieces)) {
    for (const ExprPtr& value : block_argument(call, item, Context::List)) mapped.push_back(freeze(value));
    check_length(mapped.size(), span);
  }
  return mapped;
}

// Runs `body` on each item in turn, through any `map` and `grep`.
void Lowerer::stream(Expressions items, const EachItem& body) {
  const auto* comma = items.size() == 1 ? items[0]->as<ast::List>() : nullptr;
  if (comma) return stream(comma->items, body);
  Pieces pieces;
  for (const ast::ExprPtr& item : items) {
    if (const ast::Call* called = as_stage(*item)) {
      for_each(std::exchange(pieces, {}), "", body);
      stream_call(*called, at(item->span), body);
    } else {
      add_pieces(*item, pieces);
    }
  }
  for_each(std::move(pieces), "", body);
}

void Lowerer::stream_call(const ast::Call& call, Span span, const EachItem& body) {
  stream(list_after_block(call, span), [&](const ExprPtr& item) {
    if (call.name == "grep") {
      const ExprPtr keeps = block_argument(call, item, Context::Scalar).front();
      builder_.branch(keeps, in_branch([&] { body(item); }));
      return;
    }
    Values mapped = block_argument(call, item, Context::List);
    for (ExprPtr& value : mapped) value = builder_.copy(value);
    for (const ExprPtr& value : mapped) body(value);
  });
}

// The values of a call's block, with `topic` as $_ if there is one.
Values Lowerer::block_argument(const ast::Call& call, const ExprPtr& topic, Context context) {
  Values yielded;
  in_scope([&] {
    if (topic) bind("$_", topic);
    yielded = call.block ? block_values(*call.block, context) : values(*call.arguments.front(), context);
  });
  return yielded;
}

ExprPtr Lowerer::accumulate(const ast::Call& call, Span span, Operator op, const Scalar& if_empty) {
  const bool is_extreme = op == Operator::Min || op == Operator::Max;
  // List::Util adds and multiplies in signed integers.
  const auto operand = [&](const ExprPtr& item) {
    return is_extreme ? item : make(span, Apply{Operator::Signed}, {item});
  };
  const auto combine = [&](const ExprPtr& so_far, const ExprPtr& item) {
    return make(span, Apply{op}, {so_far, operand(item)});
  };
  const auto start = [&](const ExprPtr& item) { return is_extreme ? combine(item, item) : operand(item); };

  // A plain expression keeps `$a[$k] = max($a[$k], $v)` recognisable as an update.
  if (!call.arguments.empty() && std::none_of(call.arguments.begin(), call.arguments.end(),
                                              [](const ast::ExprPtr& item) { return may_be_long(*item); })) {
    const Values items = list(call.arguments);
    if (items.empty()) return make(span, Constant{if_empty});
    ExprPtr total = items.size() == 1 ? start(builder_.share(items[0])) : operand(items[0]);
    for (std::size_t at = 1; at < items.size(); ++at) {
      total = combine(at % deepest_chain == 0 ? builder_.copy(total) : total, items[at]);
    }
    return total;
  }

  const VariableId total = builder_.temporary();
  ExprPtr so_far = make(span, Read{total});
  builder_.emit(span, Assign{total, make(span, Constant{if_empty})});
  stream(call.arguments, [&](const ExprPtr& item) {
    const ExprPtr has_value = make(span, Apply{Operator::Defined}, {so_far});
    const ExprPtr next = combine(so_far, item);
    builder_.emit(span,
                  Assign{total, if_empty ? next : make(span, Form::Choice, {has_value, next, start(item)})});
  });
  return so_far;
}

// Stops at the first item for which the block gives `stop_on`. A null `if_found` stands for that item.
ExprPtr Lowerer::search(const ast::Call& call, Span span, bool stop_on, const ExprPtr& if_found,
                        const ExprPtr& if_not) {
  const VariableId answer = builder_.temporary();
  const LabelId done = builder_.label();
  builder_.emit(span, Assign{answer, if_not});
  Block trips = in_branch([&] {
    stream(list_after_block(call, span), [&](const ExprPtr& item) {
      const ExprPtr test = block_argument(call, item, Context::Scalar).front();
      builder_.branch(stop_on ? test : make(span, Apply{Operator::Not}, {test}), builder_.capture([&] {
        builder_.emit(span, Assign{answer, if_found ? if_found : item});
        builder_.emit(span, Leave{done});
      }));
    });
  });
  builder_.emit(span, Region{done, std::move(trips)});
  return make(span, Read{answer});
}

ExprPtr Lowerer::reduce(const ast::Call& call, Span span) {
  const VariableId total = builder_.declare("$a");
  const VariableId started = builder_.temporary();
  ExprPtr so_far = make(span, Read{total});
  builder_.emit(span, Assign{total, make_undef(span)});
  builder_.emit(span, Assign{started, make_integer(span, 0)});
  stream(list_after_block(call, span), [&](const ExprPtr& item) {
    Block later = in_branch([&] {
      bind("$a", so_far);
      bind("$b", item);
      builder_.emit(span, Assign{total, block_argument(call, nullptr, Context::Scalar).front()});
    });
    builder_.branch(make(span, Read{started}), std::move(later), in_branch([&] {
                      builder_.emit(span, Assign{total, item});
                      builder_.emit(span, Assign{started, make_integer(span, 1)});
                    }));
  });
  return so_far;
}

}  // namespace percuda::core
