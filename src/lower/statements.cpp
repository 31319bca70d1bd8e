// Lowering statements.

#include <fmt/core.h>

#include <algorithm>

#include "src/lower/lowerer.hpp"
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

}  // namespace

// With a result, the last statement delivers its value.
void Lowerer::block(const ast::Block& block, Result* result) {
  in_scope([&] { statements(block, 0, result); });
  if (result && block.statements.empty()) deliver({}, at(block.span), *result);
}

void Lowerer::statements(const ast::Block& block, std::size_t first, Result* result) {
  for (std::size_t position = first; position < block.statements.size(); ++position) {
    const ast::Stmt& stmt = block.statements[position];
    if (const ast::Sub* sub = frame().callee ? frame().callee->sub : nullptr; sub && &sub->body == &block) {
      frame().statement = stmt.span;
      if (hindsight_.has(Need::ArgumentList, stmt.span)) gather_arguments(at(stmt.span));
    }
    const bool is_last = position + 1 == block.statements.size();
    const auto* plain = stmt.as<ast::ExprStmt>();
    if (plain && !is_last && local_in(*plain->expr)) {
      const Restore level = one_level_deeper(stmt.span);
      return noting_refusals(
          stmt, [&] { with_local(*plain->expr, [&] { statements(block, position + 1, result); }); });
    }
    noting_refusals(stmt, [&] { statement(stmt, is_last ? result : nullptr); });
  }
}

void Lowerer::statement(const ast::Stmt& stmt, Result* result) {
  Deadline::poll();
  const Restore level = one_level_deeper(stmt.span);
  const Restore silence(builder_.silence,
                        frame().surroundings.in_library ? builder_.silence : frame().surroundings.silence);
  const Span span = at(stmt.span);
  match(
      stmt.node, [&](const ast::ExprStmt& plain) { deliver(*plain.expr, std::exchange(result, nullptr)); },
      [&](const ast::If& choice) { conditional(choice, std::exchange(result, nullptr)); },
      [&](const ast::While& loop) { while_loop(stmt, loop); },
      [&](const ast::Foreach& loop) { foreach_loop(stmt, loop); },
      [&](const ast::BareBlock& bare) {
        const LabelId end = builder_.label();
        loop_body({stmt.label, end, end}, bare.block, std::exchange(result, nullptr));
      },
      [&](const ast::Try& attempt) { try_catch(attempt, std::exchange(result, nullptr), span); },
      [&](const ast::Use& use) {
        frame().surroundings.apply(use);
        if (use.enables && use.module.starts_with("big")) {
          not_supported(span, "`use " + use.module + "`", "leave it out");
        }
        // A name that is bound to no closure stands for the built-in.
        for (const std::string_view name : use.builtins) bind(fmt::format("&{}", name), make_undef(span));
      },
      [&](const ast::Package&) { not_supported(span, "`package` inside a sub", "move it out of the sub"); },
      [&](const ast::SubDefinition& inner) {
        // The name is bound first, so that the sub can call itself.
        bind("&" + inner.sub->name, make(span, Closure{closures_.size()}));
        closure_over_here(inner.sub.get(), nullptr, span);
      },
      [&](const ast::Unparsed& unparsed) { throw Error(unparsed.reason); });
  if (result) deliver({}, span, *result);
}

void Lowerer::conditional(const ast::If& choice, Result* result) {
  const auto build = [&] {
    ExprPtr condition = scalar(*choice.condition);
    // With no arm to run, the statement's value is the condition's.
    const bool yields_condition = result && result->context != Context::Void && !choice.otherwise;
    if (yields_condition) {
      condition = result->stands_in ? builder_.stand_in(condition) : builder_.copy(condition);
    }
    Block then = in_branch([&] { block(choice.then, result); });
    Block otherwise = in_branch([&] {
      if (choice.otherwise) block(*choice.otherwise, result);
      if (yields_condition) deliver(as_pieces({condition}), condition->span, *result);
    });
    if (choice.negated) std::swap(then, otherwise);
    builder_.branch(condition, std::move(then), std::move(otherwise));
  };
  if (choice.is_modifier) {
    build();
  } else {
    in_scope(build);
  }
}

void Lowerer::while_loop(const ast::Stmt& stmt, const ast::While& loop) {
  const Span span = at(stmt.span);
  const LoopLabels labels{stmt.label, builder_.label(), builder_.label()};
  const auto test = [&] {
    if (!loop.condition) return;
    const ExprPtr condition = scalar(*loop.condition);
    Block stay;
    Block leave{{condition->span, Leave{labels.last}}};
    if (loop.negated) std::swap(stay, leave);
    builder_.branch(condition, std::move(stay), std::move(leave));
  };
  in_scope([&] {
    if (loop.initialiser) effect(*loop.initialiser);
    Block body = in_branch([&] {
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
      if (loop.step) effect(*loop.step);
      if (tests_last) test();
    });
    builder_.emit(span,
                  Region{labels.last, builder_.capture([&] { builder_.emit(span, Loop{std::move(body)}); })});
  });
}

void Lowerer::foreach_loop(const ast::Stmt& stmt, const ast::Foreach& loop) {
  const std::string name = loop_variable_name(loop.variable);
  mark_created({&loop.list, 1}, Creates::Elements);
  const VariableId first_own = builder_.next_variable();
  const std::vector<ast::ExprPtr> items = flatten(loop.list);
  const std::optional<Pieces> in_place =
      items.size() == 1 ? grep_in_place(*items[0], stmt.span) : std::nullopt;
  Pieces pieces = in_place ? *in_place : evaluate(*loop.list, Context::List);
  const bool is_live = is_plain() && pieces.size() == 1;
  const bool sets_outer = loop.variable && loop.variable->as<ast::Variable>() && !lexical(name);
  const LabelId last = builder_.label();
  Block trips = in_branch([&] {
    const Restore sites(sites_, {at(stmt.span)});
    for_each(
        std::move(pieces), name,
        [&](const ExprPtr& item) {
          bind(name, item);
          if (sets_outer) bind("$::" + name.substr(1), item);
          const LoopLabels labels{stmt.label, builder_.label(), last};
          loop_body(labels, loop.body);
          if (loop.continuation) continuation(labels, *loop.continuation);
        },
        is_live);
  });
  if (in_place && !builder_.stores_without_moving(trips, first_own))
    hindsight_.learn(Need::Copies, stmt.span);
  builder_.emit(at(stmt.span), Region{last, std::move(trips)});
}

void Lowerer::loop_body(const LoopLabels& labels, const ast::Block& body, Result* result) {
  const Span span = at(body.span);
  frame().loops.push_back(labels);
  Block trip = in_branch([&] { block(body, result); });
  if (const std::optional<LabelId> redo = frame().loops.back().redo) {
    trip.push_back({span, Leave{labels.next}});
    Block attempt = builder_.capture([&] { builder_.emit(span, Region{*redo, std::move(trip)}); });
    trip = builder_.capture([&] { builder_.emit(span, Loop{std::move(attempt)}); });
  }
  frame().loops.pop_back();
  builder_.emit(span, Region{labels.next, std::move(trip)});
}

// Perl's `next` in a `continue` block starts that block again, and `redo` goes back to the loop's body.
void Lowerer::continuation(const LoopLabels& labels, const ast::Block& body) {
  frame().loops.push_back({.name = labels.name, .last = labels.last, .is_continuing = true});
  builder_.splice(in_branch([&] { block(body); }));
  frame().loops.pop_back();
}

void Lowerer::loop_control(const ast::LoopControl& control, Span span) {
  std::vector<LoopLabels>& loops = frame().loops;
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
