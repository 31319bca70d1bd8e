#include "src/lower/statements.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "src/lower/lowering.hpp"
#include "src/support/deadline.hpp"
#include "src/support/overloaded.hpp"
#include "src/support/restore.hpp"

namespace percuda::core {
namespace {

std::string loop_variable_name(const ast::ExprPtr& variable) {
  if (!variable) return "$_";
  const auto* declaration = variable->as<ast::Declaration>();
  if (declaration && declaration->targets.size() != 1) {
    not_supported(variable->span, "a loop over several values at a time", "loop over the indices");
  }
  const auto* named = (declaration ? declaration->targets[0] : variable)->as<ast::Variable>();
  if (!named) not_supported(variable->span, "this kind of loop variable", "use `for my $name (...)`");
  return named->name;
}

std::string_view word_for(ast::LoopJump jump) {
  if (jump == ast::LoopJump::Next) return "next";
  return jump == ast::LoopJump::Last ? "last" : "redo";
}

bool is_range(const ast::Expr& expr) {
  return expr.as<ast::Binary>() && expr.as<ast::Binary>()->op == ast::BinaryOp::Range;
}

void refuse_nan_ends(Pieces& range) {
  for (Piece& piece : range) {
    for (ExprPtr& end : piece.parts) {
      if (!end->is(Operator::ToInteger)) continue;
      Apply strict = *end->as<Apply>();
      strict.refuses_nan = true;
      end = make(end->span, strict, end->operands);
    }
  }
}

bool leaves(const Block& block, LabelId label) {
  bool found = false;
  for_each_stmt(block,
                [&](const Stmt& stmt) { found |= stmt.as<Leave>() && stmt.as<Leave>()->label == label; });
  return found;
}

// An `else` block and a bare one always have a scope.
void in_own_scope(Result* result, const std::function<void()>& build) {
  if (!result || !result->stands_in) return build();
  const Restore scoped(result->leaves_scope, true);
  build();
}

}  // namespace

StatementLowering::StatementLowering(Lowering& all)
    : is_in_perl_(all.names.are_perls()),
      names_(all.names),
      hindsight_(all.hindsight),
      kernel_(all.kernel),
      builder_(all.builder),
      frames_(all.frames),
      refusals_(all.refusals),
      results_(all.results),
      expressions_(all.expressions),
      containers_(all.containers),
      missing_(all.missing),
      iteration_(all.iteration),
      list_functions_(all.list_functions),
      patterns_(all.patterns),
      subs_(all.subs),
      overloads_(all.overloads),
      exceptions_(all.exceptions),
      locals_(all.locals),
      arguments_(all.arguments) {}

// With a result, the last statement delivers its value.
void StatementLowering::block(const ast::Block& block, Result* result) {
  frames_.in_scope([&] { statements(block, 0, result); });
  if (result && block.statements.empty()) results_.deliver({}, frames_.shown(block.span), *result);
}

void StatementLowering::statements(const ast::Block& block, std::size_t first, Result* result) {
  for (std::size_t position = first; position < block.statements.size(); ++position) {
    const ast::Stmt& stmt = block.statements[position];
    if (const ast::Sub* sub = frames_.top().callee ? frames_.top().callee->sub : nullptr;
        sub && &sub->body == &block) {
      frames_.top().statement = stmt.span;
      if (hindsight_.has(Need::ArgumentList, stmt.span))
        arguments_.gather_arguments(frames_.shown(stmt.span));
    }
    const bool is_last = position + 1 == block.statements.size();
    const auto* plain = stmt.as<ast::ExprStmt>();
    if (plain && (!is_last || !result || result->context == Context::Void) && local_in(*plain->expr)) {
      const Restore level = refusals_.one_level_deeper(stmt.span);
      return refusals_.noting_refusals(
          stmt, [&] { locals_.with_local(*plain->expr, [&] { statements(block, position + 1, result); }); });
    }
    patterns_.in_statement(
        stmt, [&] { refusals_.noting_refusals(stmt, [&] { statement(stmt, is_last ? result : nullptr); }); });
  }
}

void StatementLowering::statement(const ast::Stmt& stmt, Result* result) {
  Deadline::poll();
  const Restore level = refusals_.one_level_deeper(stmt.span);
  const Restore silence(builder_.silence, frames_.top().surroundings.in_library
                                              ? builder_.silence
                                              : frames_.top().surroundings.silence);
  const Restore parts(builder_.parts_are_plain,
                      !kernel_.overloaded_classes.empty() && !frames_.top().surroundings.in_library &&
                          overloads_.is_overloaded(names_.package_of(frames_.top().surroundings.scope)));
  const Span span = frames_.shown(stmt.span);
  match(
      stmt.node,
      [&](const ast::ExprStmt& plain) { results_.deliver(*plain.expr, std::exchange(result, nullptr)); },
      [&](const ast::If& choice) { conditional(choice, std::exchange(result, nullptr)); },
      [&](const ast::While& loop) { while_loop(stmt, loop, result_of_loop(result)); },
      [&](const ast::Foreach& loop) { foreach_loop(stmt, loop, result_of_loop(result)); },
      [&](const ast::BareBlock& bare) {
        const LabelId end = builder_.label();
        in_own_scope(result, [&] { loop_body({stmt.label, end, end}, bare.block, result); });
        result = nullptr;
      },
      [&](const ast::Try& attempt) { exceptions_.try_catch(attempt, std::exchange(result, nullptr), span); },
      [&](const ast::Use& use) {
        frames_.top().surroundings.apply(use);
        if (use.enables && use.module.starts_with("big")) {
          not_supported(span, "`use " + use.module + "`", "leave it out");
        }
        // A name that is bound to no closure stands for the built-in.
        for (const std::string_view name : use.builtins)
          frames_.bind(fmt::format("&{}", name), make_undef(span));
      },
      [&](const ast::Package&) { not_supported(span, "`package` inside a sub", "move it out of the sub"); },
      [&](const ast::SubDefinition& inner) {
        // The name is bound first, so that the sub can call itself.
        frames_.bind("&" + inner.sub->name, make(span, Closure{subs_.next_closure()}));
        subs_.closure_over_here(inner.sub.get(), nullptr, span);
      },
      [&](const ast::Unparsed& unparsed) { throw Error(unparsed.reason); });
  if (result) results_.deliver({}, span, *result);
}

void StatementLowering::conditional(const ast::If& choice, Result* result) {
  const auto build = [&] {
    // With no arm to run, the statement's value is the condition's.
    const bool yields_condition = result && result->context != Context::Void && !choice.otherwise;
    ExprPtr condition =
        yields_condition ? expressions_.scalar(*choice.condition) : expressions_.condition(*choice.condition);
    if (yields_condition) {
      condition = result->stands_in ? builder_.stand_in(condition) : builder_.copy(condition);
    }
    Block then = frames_.in_branch([&] { block(choice.then, result); });
    Block otherwise = frames_.in_branch([&] {
      if (choice.otherwise) in_own_scope(result, [&] { block(*choice.otherwise, result); });
      if (yields_condition) results_.deliver(as_pieces({condition}), condition->span, *result);
    });
    if (choice.negated) std::swap(then, otherwise);
    builder_.branch(condition, std::move(then), std::move(otherwise));
  };
  if (choice.is_modifier) {
    build();
  } else {
    frames_.in_scope(build);
  }
}

// Perl leaves the value of a loop unspecified. Only where it is the caller is that the one that it has in
// fact.
Result* StatementLowering::result_of_loop(Result*& result) const {
  const bool has_value = result && result->context != Context::Void && is_in_perl_ && kernel_.is_plain();
  return has_value ? std::exchange(result, nullptr) : nullptr;
}

// A loop that runs to its end has the value of its final test. After `last` it has none.
void StatementLowering::end_loop(Block loop, LabelId last, const ExprPtr& value, Result* result) {
  const Span span = value->span;
  if (!result) return builder_.emit(span, Region{last, std::move(loop)});
  if (!leaves(loop, last)) {
    builder_.splice(std::move(loop));
    return results_.deliver(as_pieces({value}), span, *result);
  }
  const LabelId done = builder_.label();
  Block whole = builder_.capture([&] {
    builder_.emit(span, Region{last, frames_.in_branch([&] {
                                 builder_.splice(std::move(loop));
                                 results_.deliver(as_pieces({value}), span, *result);
                                 builder_.emit(span, Leave{done});
                               })});
    results_.deliver({}, span, *result);
  });
  builder_.emit(span, Region{done, std::move(whole)});
}

void StatementLowering::while_trip(const ast::While& loop, const LoopLabels& labels,
                                   const std::function<void()>& test) {
  const ast::Expr* only = sole_expression(loop.body);
  const bool tests_last = loop.is_modifier && only && only->as<ast::Do>();
  if (!tests_last) test();
  // A modifier makes no loop that `next` and `last` can see.
  if (loop.is_modifier) {
    block(loop.body);
  } else {
    loop_body(labels, loop.body);
  }
  if (loop.continuation) continuation(labels, *loop.continuation);
  if (loop.step) expressions_.effect(*loop.step);
  if (tests_last) test();
}

void StatementLowering::while_loop(const ast::Stmt& stmt, const ast::While& loop, Result* result) {
  const Span span = frames_.shown(stmt.span);
  const LoopLabels labels{stmt.label, builder_.label(), builder_.label()};
  const LabelId finished = result ? builder_.label() : labels.last;
  ExprPtr final_test = loop.negated ? make_true(span) : make_false(span);
  std::optional<Patterns::Search> search;
  const auto test = [&] {
    if (!loop.condition) return;
    ExprPtr condition = search   ? patterns_.next_match(*search)
                        : result ? expressions_.scalar(*loop.condition)
                                 : expressions_.condition(*loop.condition);
    if (result && !(condition->as<Apply>() && gives_truth(condition->as<Apply>()->op))) {
      const VariableId kept = builder_.temporary();
      builder_.emit(span, Assign{kept, condition});
      condition = final_test = make(span, Read{kept});
    }
    Block stay;
    Block leave{{condition->span, Leave{finished}}};
    if (loop.negated) std::swap(stay, leave);
    builder_.branch(condition, std::move(stay), std::move(leave));
  };
  frames_.in_scope([&] {
    if (loop.initialiser) expressions_.effect(*loop.initialiser);
    search = patterns_.start_search(loop);
    Block body = frames_.in_branch([&] { while_trip(loop, labels, test); });
    Block trips = builder_.capture([&] { builder_.emit(span, Loop{std::move(body)}); });
    if (result) trips = builder_.capture([&] { builder_.emit(span, Region{finished, std::move(trips)}); });
    end_loop(std::move(trips), labels.last, final_test, result);
  });
}

// For `$_ *= 2 for values %h`, which needs no aliases if it goes through the keys. Null for any other loop.
ExprPtr StatementLowering::hash_changed_through_values(const ast::Expr& list, const std::string& name,
                                                       const ast::Stmt& loop) {
  const auto* call = list.as<ast::Call>();
  if (!kernel_.is_plain() || kernel_.has_aliases || !call || call->name != "values" ||
      call->arguments.size() != 1 || !is_hash(*call->arguments[0]) ||
      hindsight_.has(Need::Copies, loop.span) || !assigns_to(loop.as<ast::Foreach>()->body, name))
    return nullptr;
  return builder_.hold_array(containers_.container(*call->arguments[0], IfUndef::Make));
}

void StatementLowering::foreach_loop(const ast::Stmt& stmt, const ast::Foreach& loop, Result* result) {
  const std::string name = loop_variable_name(loop.variable);
  missing_.mark_created({&loop.list, 1}, Creates::Elements);
  const VariableId first_own = builder_.next_variable();
  const std::vector<ast::ExprPtr> items = flatten(loop.list);
  const std::optional<Pieces> in_place =
      items.size() == 1 ? list_functions_.grep_in_place(*items[0], stmt.span) : std::nullopt;
  const ExprPtr hash = items.size() == 1 ? hash_changed_through_values(*items[0], name, stmt) : nullptr;
  Pieces pieces = in_place ? *in_place
                  : hash   ? containers_.keys_of(hash)
                           : expressions_.evaluate(*loop.list, Context::List);
  if (items.size() == 1 && is_range(*items[0])) refuse_nan_ends(pieces);
  const bool is_live = kernel_.is_plain() && pieces.size() == 1;
  const bool sets_outer = loop.variable && loop.variable->as<ast::Variable>() && !frames_.lexical(name);
  const LabelId last = builder_.label();
  Block trips = frames_.in_branch([&] {
    const Restore sites = iteration_.standing_for({frames_.shown(stmt.span)});
    iteration_.for_each(
        std::move(pieces), name,
        [&](const ExprPtr& listed) {
          const ExprPtr item = hash ? make(listed->span, Form::Entry, {hash, builder_.copy(listed)}) : listed;
          frames_.bind(name, item);
          if (sets_outer) frames_.bind("$::" + name.substr(1), item);
          const LoopLabels labels{stmt.label, builder_.label(), last};
          loop_body(labels, loop.body);
          if (loop.continuation) continuation(labels, *loop.continuation);
        },
        is_live);
  });
  if (in_place ? !builder_.stores_without_moving(trips, first_own)
               : hash && builder_.edits_what_precedes(trips, first_own))
    hindsight_.learn(Need::Copies, stmt.span);
  if (in_place) builder_.guard_fetched_elements(in_place->front().parts[0], trips);
  end_loop(std::move(trips), last, make_false(frames_.shown(stmt.span)), result);
}

void StatementLowering::loop_body(const LoopLabels& labels, const ast::Block& body, Result* result) {
  const Span span = frames_.shown(body.span);
  frames_.top().loops.push_back(labels);
  Block trip = frames_.in_branch([&] { block(body, result); });
  if (const std::optional<LabelId> redo = frames_.top().loops.back().redo) {
    trip.push_back({span, Leave{labels.next}});
    Block attempt = builder_.capture([&] { builder_.emit(span, Region{*redo, std::move(trip)}); });
    trip = builder_.capture([&] { builder_.emit(span, Loop{std::move(attempt)}); });
  }
  frames_.top().loops.pop_back();
  builder_.emit(span, Region{labels.next, std::move(trip)});
}

// Perl's `next` in a `continue` block starts that block again, and `redo` goes back to the loop's body.
void StatementLowering::continuation(const LoopLabels& labels, const ast::Block& body) {
  frames_.top().loops.push_back({.name = labels.name, .last = labels.last, .is_continuing = true});
  builder_.splice(frames_.in_branch([&] { block(body); }));
  frames_.top().loops.pop_back();
}

void StatementLowering::loop_control(const ast::LoopControl& control, Span span) {
  std::vector<LoopLabels>& loops = frames_.top().loops;
  const auto loop = std::find_if(loops.rbegin(), loops.rend(), [&](const LoopLabels& candidate) {
    return control.label.empty() || candidate.name == control.label;
  });
  if (loop == loops.rend()) {
    const std::string_view word = word_for(control.jump);
    fail(Code::UnknownName, span,
         control.label.empty() ? fmt::format("Can't \"{}\" outside a loop block", word)
                               : fmt::format("Label not found for \"{} {}\"", word, control.label),
         "the loop must be in the same sub; `return` ends a cell");
  }
  if (loop->is_continuing && control.jump != ast::LoopJump::Last) {
    not_supported(span, fmt::format("`{}` in a `continue` block", word_for(control.jump)), "use `if`");
  }
  switch (control.jump) {
    case ast::LoopJump::Next: return builder_.emit(span, Leave{loop->next});
    case ast::LoopJump::Last: return builder_.emit(span, Leave{loop->last});
    case ast::LoopJump::Redo:
      if (!loop->redo) loop->redo = builder_.label();
      return builder_.emit(span, Leave{*loop->redo});
  }
}

}  // namespace percuda::core
