#include "src/lower/list_functions.hpp"

#include <algorithm>
#include <array>
#include <iterator>

#include "src/lower/lowering.hpp"
#include "src/support/restore.hpp"

namespace percuda::core {
namespace {

// The terms of one expression. Each later stage recurses through them.
constexpr std::size_t deepest_chain = 16;
// A plain kernel's `map` over no more values than this is written out, so that they can be a hash's keys.
constexpr std::size_t most_unrolled_items = 32;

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

bool is_search(std::string_view name) {
  constexpr std::array searches{"List::Util::first", "List::Util::any", "List::Util::none", "List::Util::all",
                                "List::Util::notall"};
  return std::ranges::count(searches, name) > 0;
}

// The steps of `sum`, `product`, `min` or `max`. List::Util adds and multiplies in signed integers.
struct Fold {
  Operator op;
  Span span;

  bool is_extreme() const { return op == Operator::Min || op == Operator::Max; }
  ExprPtr operand(const ExprPtr& item, const ExprPtr& is_first) const {
    return is_extreme() ? item : make(span, Apply{Operator::Signed}, {item, is_first});
  }
  ExprPtr as_total(const ExprPtr& item) const { return operand(item, make_integer(span, 1)); }
  ExprPtr step(const ExprPtr& so_far, const ExprPtr& item, const ExprPtr& is_first) const {
    return make(span, Apply{.op = op, .is_fold = !is_extreme()}, {so_far, operand(item, is_first)});
  }
  ExprPtr start(const ExprPtr& item) const {
    return is_extreme() ? step(item, item, nullptr) : as_total(item);
  }
};

}  // namespace

ListFunctions::ListFunctions(Lowering& all)
    : hindsight_(all.hindsight),
      kernel_(all.kernel),
      builder_(all.builder),
      frames_(all.frames),
      statements_(all.statements),
      results_(all.results),
      expressions_(all.expressions),
      containers_(all.containers),
      lists_(all.lists),
      missing_(all.missing),
      moves_(all.moves),
      piece_lists_(all.piece_lists),
      iteration_(all.iteration) {}

// Perl finishes each `map` and `grep` before the next block runs. One loop runs the blocks by turns, which
// comes to the same only if none of them has an effect.
std::optional<Pieces> ListFunctions::list_function(const std::string& name, const ast::Call& call, Span span,
                                                   Context context) {
  const VariableId first_own = builder_.next_variable();
  // A search must not cut short the `map` or `grep` that feeds it, which may yet fail.
  const Restore turns(takes_turns_,
                      hindsight_.has(Need::Turns, span) || (kernel_.is_plain() && is_search(name)));
  const Restore sites = iteration_.standing_for({span});
  if (name == "map" || name == "grep") {
    missing_.mark_created(list_after_block(call, span), Creates::Elements);
  } else if (name.starts_with("List::Util::")) {
    // Those without a block fail on a missing element.
    missing_.mark_created(call.arguments, call.block ? Creates::Slices : Creates::Rows);
  }
  std::optional<Pieces> result;
  Block loop = builder_.capture([&] { result = list_loop(name, call, span, context); });
  const bool is_unrolled =
      !kernel_.is_plain() && name == "map" && context != Context::Scalar && context != Context::Void;
  const bool runs_block = call.block || name == "map" || name == "grep";
  const bool is_fused = result && !is_unrolled && !takes_turns_ && has_stage(call.arguments) &&
                        (runs_block || !is_single_stage(call.arguments, span));
  if (is_fused && builder_.changes_what_precedes(loop, first_own)) {
    if (!kernel_.is_plain())
      not_supported(span, "a side effect where `map` or `grep` feeds another block or a longer list",
                    "write it as a loop");
    hindsight_.learn(Need::Turns, span);
  }
  // A block that changes its own element does so before that is kept.
  if (runs_block && result && !result->empty())
    builder_.refuse_changing_originals(result->front().parts[0], loop, first_own);
  builder_.splice(std::move(loop));
  return result;
}

std::optional<Pieces> ListFunctions::list_loop(const std::string& name, const ast::Call& call, Span span,
                                               Context context) {
  const ExprPtr yes = make_true(span);
  const ExprPtr no = make_false(span);
  const auto total = [&](Operator op, const Scalar& if_empty) {
    return as_pieces({accumulate(call, span, op, if_empty)});
  };
  const auto found = [&](bool stop_on, const ExprPtr& if_found, const ExprPtr& if_not) {
    return as_pieces({search(call, span, stop_on, if_found, if_not)});
  };
  if (name == "List::Util::sum") return total(Operator::Add, std::nullopt);
  if (name == "List::Util::sum0") return total(Operator::Add, Number::integer(0));
  if (name == "List::Util::product") return total(Operator::Multiply, Number::integer(1));
  if (name == "List::Util::min") return total(Operator::Min, std::nullopt);
  if (name == "List::Util::max") return total(Operator::Max, std::nullopt);
  if (name == "List::Util::first") return found(true, nullptr, make_undef(span));
  if (name == "List::Util::any") return found(true, yes, no);
  if (name == "List::Util::none") return found(true, no, yes);
  if (name == "List::Util::all") return found(false, no, yes);
  if (name == "List::Util::notall") return found(false, yes, no);
  if (name == "List::Util::reduce") return as_pieces({reduce(call, span)});
  if (name != "map" && name != "grep") return std::nullopt;

  if (context == Context::Scalar || context == Context::Void) {
    const VariableId count = builder_.temporary();
    builder_.emit(span, Assign{count, make_integer(span, 0)});
    stream_call(call, span, [&](const ExprPtr& item) {
      expressions_.discard(as_pieces({item}));
      builder_.emit(span, Assign{count, make(span, Apply{Operator::Add},
                                             {make(span, Read{count}), make_integer(span, 1)})});
    });
    return as_pieces({make(span, Read{count})});
  }
  if (name == "map") return mapped_list(call, span);
  if (!kernel_.is_plain()) {
    not_supported(span, "keeping the list that `grep` gives, in a grid kernel",
                  "count it, sum it, or use a loop");
  }
  const ExprPtr kept = containers_.copies_of({}, span);
  stream_call(call, span, [&](const ExprPtr& item) {
    builder_.note_stand_in(*kept, item);
    kernel_.has_aliases ? containers_.append_aliases(kept, as_pieces({item}), span)
                        : containers_.edit(Edit::How::Push, {kept, item}, span);
  });
  return fresh(kept);
}

// A `grep` of one array, or of a stretch of one, as a slice: the very elements. Nothing for any other list.
std::optional<Pieces> ListFunctions::grep_in_place(const ast::Expr& list, Span site) {
  const auto* call = list.as<ast::Call>();
  if (!kernel_.is_plain() || kernel_.has_aliases || !call || call->name != "grep" ||
      hindsight_.has(Need::Copies, site))
    return std::nullopt;
  const Span span = frames_.shown(list.span);
  const Expressions items = list_after_block(*call, span);
  if (items.size() != 1 || (!is_array(*items[0]) && !items[0]->as<ast::Slice>())) return std::nullopt;

  missing_.mark_created(items, Creates::Elements);
  Pieces source = lists_.pieces_of(items);
  piece_lists_.settle(source);
  const Pieces held = MoveGuards::held_by_index(source);
  const auto is_of_first = [&](const Piece& piece) { return same(*piece.parts[0], *held[0].parts[0]); };
  if (held.empty() || held.size() != source.size() || !std::ranges::all_of(held, is_of_first)) {
    hindsight_.learn(Need::Copies, site);
    return std::nullopt;
  }

  Pieces places = fresh(containers_.new_array(Pieces{}, span));
  places[0].are_in_range = source[0].kind == Piece::Kind::Array;
  const Restore sites = iteration_.standing_for({span});
  iteration_.for_each(source, "", [&](const ExprPtr& item) {
    const ExprPtr keeps = block_argument(*call, item, Context::Scalar).front().parts[0];
    builder_.branch(keeps, frames_.in_branch([&] {
      containers_.edit(Edit::How::Push, {places[0].parts[0], item->operands[1]}, span);
    }));
  });
  // A node of its own tells a store through the loop's variable from one by another name.
  return Pieces{{Piece::Kind::Slice, {std::make_shared<const Expr>(*held[0].parts[0])}, std::move(places)}};
}

Pieces ListFunctions::mapped_list(const ast::Call& call, Span span) {
  const Expressions items = list_after_block(call, span);
  const bool is_streamed = kernel_.is_plain() && has_stage(items) && !takes_turns_;
  Pieces pieces = is_streamed ? Pieces{} : lists_.pieces_of(items);
  piece_lists_.settle(pieces);
  const std::optional<Values> values = is_streamed ? std::nullopt : piece_lists_.counted(pieces);
  const bool may_unroll = !kernel_.has_aliases || MoveGuards::held_by_index(pieces).empty();
  if (values && may_unroll && (!kernel_.is_plain() || values->size() <= most_unrolled_items)) {
    Values stand_ins;
    std::ranges::copy_if(*values, std::back_inserter(stand_ins),
                         [&](const ExprPtr& one) { return !builder_.originals_of(one).empty(); });
    const Pieces held = MoveGuards::held_by_index(pieces);
    Pieces mapped;
    for (const ExprPtr& item : *values) {
      Pieces yielded;
      const VariableId first_own = builder_.next_variable();
      Block effects = builder_.capture([&] { yielded = block_argument(call, item, Context::List); });
      moves_.refuse_moving(held, effects, first_own);
      for (const ExprPtr& other : stand_ins) builder_.refuse_changing_originals(other, effects);
      builder_.splice(std::move(effects));
      piece_lists_.keep_values(yielded);
      extend(mapped, yielded);
      check_length(mapped.size(), span);
    }
    return mapped;
  }

  Result result{.context = Context::List, .list = containers_.new_array(Pieces{}, span)};
  const EachItem add = [&](const ExprPtr& item) {
    frames_.in_scope([&] {
      frames_.bind("$_", item);
      return call.block ? statements_.block(*call.block, &result)
                        : results_.deliver(*call.arguments.front(), &result);
    });
  };
  if (is_streamed) {
    stream(items, add);
  } else {
    iteration_.for_each(std::move(pieces), "$_", add);
  }
  return fresh(result.list);
}

// Runs `body` on each item in turn, through any `map` and `grep`.
void ListFunctions::stream(Expressions items, const EachItem& body) {
  std::vector<ast::ExprPtr> flat;
  for (const ast::ExprPtr& item : items) std::ranges::copy(flatten(item), std::back_inserter(flat));
  Pieces pieces;
  for (const ast::ExprPtr& item : flat) {
    if (const ast::Call* called = takes_turns_ ? nullptr : as_stage(*item)) {
      iteration_.for_each(std::exchange(pieces, {}), "", body);
      stream_call(*called, frames_.shown(item->span), body);
    } else {
      lists_.add_pieces(*item, pieces);
    }
  }
  iteration_.for_each(std::move(pieces), "", body);
}

void ListFunctions::stream_call(const ast::Call& call, Span span, const EachItem& body) {
  missing_.mark_created(list_after_block(call, span), Creates::Elements);
  std::vector<Span> stages = iteration_.sites();
  if (std::ranges::count(stages, span) == 0) stages.push_back(span);
  const Restore sites = iteration_.standing_for(std::move(stages));
  stream(list_after_block(call, span), [&](const ExprPtr& item) {
    if (call.name == "grep") {
      const ExprPtr keeps = block_argument(call, item, Context::Scalar).front().parts[0];
      builder_.note_fetched(item, *keeps);
      builder_.branch(keeps, frames_.in_branch([&] { body(item); }));
      return;
    }
    Pieces mapped = block_argument(call, item, Context::List);
    piece_lists_.keep_values(mapped);
    iteration_.for_each(std::move(mapped), "", body);
  });
}

// The values of a call's block, with `topic` as $_ if there is one.
Pieces ListFunctions::block_argument(const ast::Call& call, const ExprPtr& topic, Context context) {
  Pieces yielded;
  frames_.in_scope([&] {
    if (topic) frames_.bind("$_", topic);
    yielded = call.block ? results_.block_values(*call.block, context)
                         : expressions_.evaluate(*call.arguments.front(), context);
  });
  return yielded;
}

ExprPtr ListFunctions::accumulate(const ast::Call& call, Span span, Operator op, const Scalar& if_empty) {
  const Fold fold{op, span};
  ExprPtr is_first = make_integer(span, 0);
  const ExprPtr yes = make_integer(span, 1);

  // A plain expression keeps `$a[$k] = max($a[$k], $v)` recognisable as an update.
  const bool is_streamed = has_stage(call.arguments);
  Pieces pieces = is_streamed ? Pieces{} : lists_.pieces_of(call.arguments);
  if (!is_streamed && std::ranges::count(pieces, Piece::Kind::Value, &Piece::kind) == std::ssize(pieces)) {
    const Values items = piece_lists_.expand(pieces);
    if (items.empty()) return make(span, Constant{if_empty});
    ExprPtr total = items.size() == 1 ? fold.start(builder_.share(items[0])) : fold.as_total(items[0]);
    for (std::size_t at = 1; at < items.size(); ++at) {
      total = fold.as_total(
          fold.step(at % deepest_chain == 0 ? builder_.copy(total) : total, items[at], is_first));
    }
    return total;
  }

  if (fold.is_extreme() && kernel_.has_aliases)
    return extreme_alias(is_streamed ? lists_.pieces_of(call.arguments) : pieces, op, span);
  const VariableId total = builder_.temporary();
  ExprPtr so_far = make(span, Read{total});
  builder_.emit(span, Assign{total, make(span, Constant{if_empty})});
  if (if_empty) {
    is_first = make(span, Read{builder_.temporary()});
    builder_.emit(span, Assign{is_first->as<Read>()->variable, yes});
  }
  const EachItem take = [&](const ExprPtr& item) {
    const ExprPtr has_value = make(span, Apply{Operator::Defined}, {so_far});
    const ExprPtr next = fold.step(so_far, item, is_first);
    builder_.note_fetched(item);
    if (fold.is_extreme()) builder_.note_stand_in(*so_far, item);
    builder_.emit(
        span, Assign{total, if_empty ? next : make(span, Form::Choice, {has_value, next, fold.start(item)})});
    if (if_empty) builder_.emit(span, Assign{is_first->as<Read>()->variable, make_integer(span, 0)});
  };
  if (is_streamed) {
    stream(call.arguments, take);
  } else {
    iteration_.for_each(std::move(pieces), "", take);
  }
  return so_far;
}

// `min` or `max`, as the very scalar.
ExprPtr ListFunctions::extreme_alias(Pieces pieces, Operator op, Span span) {
  const VariableId best = builder_.temporary();
  const VariableId started = builder_.temporary();
  builder_.emit(span, Assign{best, builder_.cell_for(make_undef(span))});
  builder_.emit(span, Assign{started, make_integer(span, 0)});
  ExprPtr so_far = builder_.content_of(make(span, Read{best}));
  iteration_.for_each(std::move(pieces), "", [&](const ExprPtr& item) {
    const ExprPtr rival = make(span, Form::Choice, {make(span, Read{started}), so_far, item});
    builder_.emit(span, Assign{best, builder_.cell_for(make(span, Apply{op}, {rival, item}))});
    builder_.emit(span, Assign{started, make_integer(span, 1)});
  });
  return so_far;
}

// Stops at the first item for which the block gives `stop_on`. A null `if_found` stands for that item.
ExprPtr ListFunctions::search(const ast::Call& call, Span span, bool stop_on, const ExprPtr& if_found,
                              const ExprPtr& if_not) {
  const Expressions items = list_after_block(call, span);
  const VariableId answer = builder_.temporary();
  const bool is_alias = !if_found && kernel_.has_aliases;
  builder_.emit(span, Assign{answer, is_alias ? builder_.cell_for(if_not) : if_not});
  const auto test = [&](const ExprPtr& item, const decltype(Stmt::node)& stop) {
    const ExprPtr holds = block_argument(call, item, Context::Scalar).front().parts[0];
    builder_.note_fetched(item, *holds);
    builder_.branch(stop_on ? holds : make(span, Apply{Operator::Not}, {holds}), builder_.capture([&] {
      if (!if_found) builder_.note_stand_in(*make(span, Read{answer}), item);
      builder_.emit(span, Assign{answer, if_found ? if_found : is_alias ? builder_.cell_for(item) : item});
      builder_.emit(span, stop);
    }));
  };

  if (has_stage(items) && !takes_turns_) {
    // A grid kernel has no room for the list, so its stages go on once the search has stopped.
    const VariableId searches = builder_.temporary();
    builder_.emit(span, Assign{searches, make_integer(span, 1)});
    stream(items, [&](const ExprPtr& item) {
      builder_.branch(make(span, Read{searches}), frames_.in_branch([&] {
        test(item, Assign{searches, make_integer(span, 0)});
      }));
    });
  } else {
    const LabelId done = builder_.label();
    Block trips =
        frames_.in_branch([&] { stream(items, [&](const ExprPtr& item) { test(item, Leave{done}); }); });
    builder_.emit(span, Region{done, std::move(trips)});
  }
  return is_alias ? builder_.content_of(make(span, Read{answer})) : make(span, Read{answer});
}

ExprPtr ListFunctions::reduce(const ast::Call& call, Span span) {
  const VariableId total = builder_.declare("$a");
  const VariableId started = builder_.temporary();
  ExprPtr so_far = make(span, Read{total});
  builder_.emit(span, Assign{total, make_undef(span)});
  builder_.emit(span, Assign{started, make_integer(span, 0)});
  stream(list_after_block(call, span), [&](const ExprPtr& item) {
    Block later = frames_.in_branch([&] {
      frames_.bind("$a", so_far);
      frames_.bind("$b", item);
      builder_.emit(span, Assign{total, block_argument(call, nullptr, Context::Scalar).front().parts[0]});
    });
    builder_.branch(make(span, Read{started}), std::move(later), frames_.in_branch([&] {
      builder_.emit(span, Assign{total, item});
      builder_.emit(span, Assign{started, make_integer(span, 1)});
    }));
  });
  return so_far;
}

}  // namespace percuda::core
