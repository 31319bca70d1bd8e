#include "src/lower/results.hpp"

#include <ranges>

#include "src/lower/lowering.hpp"

namespace percuda::core {

Results::Results(Lowering& all)
    : hindsight_(all.hindsight),
      kernel_(all.kernel),
      builder_(all.builder),
      frames_(all.frames),
      refusals_(all.refusals),
      calls_(all.calls),
      statements_(all.statements),
      expressions_(all.expressions),
      containers_(all.containers),
      piece_lists_(all.piece_lists) {}

Result Results::new_result(Context context, Span site, bool stands_in) {
  const bool is_list = context == Context::List || context == Context::PaddedList;
  Result result{context, site,
                is_list && (hindsight_.has(Need::ResultList, site) || (stands_in && kernel_.has_aliases))
                    ? containers_.new_array(Pieces{}, frames_.shown(site))
                    : nullptr};
  result.stands_in = stands_in;
  if (stands_in && result.list) containers_.standing_for_aliases(result.list);
  return result;
}

void Results::deliver(const ast::Expr& expr, Result* result) {
  const auto* called = expr.as<ast::Call>();
  const auto* comma = expr.as<ast::List>();
  const auto* choice = expr.as<ast::Ternary>();
  const bool never_yields =
      expr.as<ast::Return>() || expr.as<ast::LoopControl>() || (called && called->name == "die");
  if (!result || result->context == Context::Void || never_yields) {
    expressions_.effect(expr);
  } else if (result->context == Context::Callers) {
    deliver_to_caller(expr, *result);
  } else if (result->list && comma && comma->items.size() == 1) {
    deliver(*comma->items[0], result);
  } else if (result->list && choice && result->context != Context::Scalar && may_be_list(expr)) {
    const ExprPtr condition = expressions_.scalar(*choice->condition);
    Block then = frames_.in_branch([&] { deliver(*choice->if_true, result); });
    builder_.branch(condition, std::move(then),
                    frames_.in_branch([&] { deliver(*choice->if_false, result); }));
  } else {
    deliver(expressions_.evaluate(
                expr, result->list && result->context != Context::Scalar ? Context::List : result->context),
            frames_.shown(expr.span), *result);
  }
}

// Both contexts are lowered, and the call picks one. What is refused only in scalar context is so only then.
void Results::deliver_to_caller(const ast::Expr& expr, const Result& result) {
  Result as_list{.context = Context::List, .list = result.list};
  Result as_scalar{.context = Context::Scalar, .list = result.list};
  if (!may_be_list(expr)) return deliver(expr, &as_scalar);

  const Span span = frames_.shown(expr.span);
  Block list = frames_.in_branch([&] { deliver(expr, &as_list); });
  Block single;
  const std::size_t contexts_asked = calls_.contexts_asked();
  const std::optional<Diagnostic> refusal =
      refusals_.set_aside([&] { single = frames_.in_branch([&] { deliver(expr, &as_scalar); }); });
  if (refusal)
    single = {
        {span, Die{{refusal->message + ", as the kernel is called in scalar context"}, {}, refusal->code}}};
  if (calls_.contexts_asked() > contexts_asked) {
    kernel_.tells_void = true;
    Block unused = frames_.in_branch([&] { expressions_.effect(expr); });
    single = {{span, If{make(span, Form::WantsValue), std::move(single), std::move(unused)}}};
  }
  builder_.branch(make(span, Form::WantsList), std::move(list), std::move(single));
}

void Results::deliver(Pieces pieces, Span span, Result& result) {
  if (result.context == Context::Void) return;
  if (result.context == Context::Scalar && pieces.empty()) {
    return deliver(as_pieces({make_undef(span)}), span, result);
  }
  if (result.stands_in && result.leaves_scope) piece_lists_.keep_values(pieces);
  if (result.stands_in) piece_lists_.settle(pieces);
  if (result.stands_in && result.list)
    return containers_.append_aliases(result.list, std::move(pieces), span);
  if (result.list) return containers_.append(result.list, pieces, span);

  const std::optional<Values> values = piece_lists_.counted(pieces);
  if (!values || (result.context == Context::List && result.fewest && *result.fewest != values->size())) {
    if (kernel_.is_plain()) return hindsight_.learn(Need::ResultList, result.site);
    not_supported(span, "a list whose length depends on the path taken, in a grid kernel",
                  "give the same number of values on each path");
  }
  result.fewest = std::min(result.fewest.value_or(values->size()), values->size());
  while (result.values.size() < values->size()) result.values.push_back(builder_.temporary());
  for (std::size_t at = 0; at < values->size(); ++at) {
    builder_.emit(span, Assign{result.values[at], result.stands_in && kernel_.has_aliases
                                                      ? builder_.cell_for((*values)[at])
                                                      : (*values)[at]});
    if (result.stands_in) builder_.note_stand_in(*make(span, Read{result.values[at]}), (*values)[at]);
  }
}

// Emits the code that delivers a result, and gives the values.
Pieces Results::collect(Result& result, Block body, Span span) {
  Values collected;
  for (std::size_t at = 0; at < result.values.size(); ++at) {
    if (at >= result.fewest) builder_.emit(span, Assign{result.values[at], make_undef(span)});
    // A constant sub's value stays in plain sight, so that it folds as perl folds it.
    collected.push_back(builder_.constant_held_by(make(span, Read{result.values[at]})));
    if (result.stands_in && kernel_.has_aliases) collected.back() = builder_.content_of(collected.back());
  }
  builder_.splice(std::move(body));
  if (result.context == Context::Scalar && collected.empty()) collected.push_back(make_undef(span));
  return result.list ? fresh(result.list) : as_pieces(collected);
}

Pieces Results::block_values(const ast::Block& block, Context context, bool stands_in) {
  if (const ast::Expr* only = sole_expression(block)) {
    Pieces yielded;
    frames_.in_scope([&] { yielded = expressions_.evaluate(*only, context); });
    return yielded;
  }
  Result result = new_result(context, block.span, stands_in);
  Block body = builder_.capture([&] { statements_.block(block, &result); });
  return collect(result, std::move(body), frames_.shown(block.span));
}

// A block without a scope yields the very variable, even from the first arm of an `if`.
Pieces Results::do_block(const ast::Block& block, Context context) {
  const bool copies = has_own_scope(block);
  Pieces pieces = block_values(block, context, !copies);
  if (copies && sole_expression(block)) piece_lists_.keep_values(pieces);
  return pieces;
}

// Where there are several, what is refused in an arm that has a test is so only if it is reached.
Pieces Results::first_of(const std::vector<Arm>& arms, Stmt otherwise, Context context, Span span) {
  if (arms.size() == 1) {
    if (arms[0].test) builder_.branch(arms[0].test, {}, {std::move(otherwise)});
    return arms[0].run();
  }
  Result result = new_result(context, span);
  Block chain{std::move(otherwise)};
  for (const Arm& arm : arms | std::views::reverse) {
    const auto build = [&] { deliver(arm.run(), span, result); };
    if (!arm.test) {
      chain = frames_.in_branch(build);
      continue;
    }
    Block body = frames_.in_branch([&] { refusals_.deferring(span, build); });
    chain = builder_.capture([&] { builder_.emit(span, If{arm.test, std::move(body), std::move(chain)}); });
  }
  return collect(result, std::move(chain), span);
}

// The list that `arm` delivers, given the condition's truth.
Pieces Results::chosen_list(const ExprPtr& condition, const std::function<void(bool, Result&)>& arm,
                            Span site, Context context) {
  Result result = new_result(context, site, true);
  Block body = builder_.capture([&] {
    Block then = frames_.in_branch([&] { arm(true, result); });
    builder_.branch(condition, std::move(then), frames_.in_branch([&] { arm(false, result); }));
  });
  return collect(result, std::move(body), frames_.shown(site));
}

}  // namespace percuda::core
