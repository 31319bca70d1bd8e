#include "src/lower/list_assignments.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "src/lower/lowering.hpp"
#include "src/syntax/children.hpp"
#include "src/syntax/print.hpp"

namespace percuda::core {
namespace {

bool is_undef_call(const ast::Expr& expr) {
  const auto* called = expr.as<ast::Call>();
  return called && called->name == "undef" && called->arguments.empty();
}

// How many scalars come before a target that takes any number of values.
std::size_t leading_scalars(const Pieces& targets) {
  return std::ranges::find_if(targets, [](const Piece& piece) { return piece.kind != Piece::Kind::Value; }) -
         targets.begin();
}

std::size_t leading_scalars(const ast::Declaration& declaration) {
  return std::ranges::find_if(declaration.targets,
                              [](const ast::ExprPtr& target) { return takes_list(*target); }) -
         declaration.targets.begin();
}

// Whether it gives the same if it is evaluated twice.
bool is_repeatable(const ast::Expr& expr) {
  const bool reads_only = expr.as<ast::NumberLiteral>() || expr.as<ast::Variable>() ||
                          expr.as<ast::Binary>() || expr.as<ast::List>() || expr.as<ast::ArrayDeref>() ||
                          expr.as<ast::LastIndex>() || expr.as<ast::Slice>();
  return reads_only && std::ranges::all_of(ast::children_of(expr).expressions,
                                           [](const ast::Expr* inner) { return is_repeatable(*inner); });
}

// The range, if the assignment is `@v[RANGE] = reverse @v[RANGE]`.
const ast::Expr* reversed_range(const ast::Assignment& assignment) {
  const auto* slice = assignment.target->as<ast::Slice>();
  const auto* called = assignment.value->as<ast::Call>();
  const auto* range = slice && is_array(*slice->array) ? slice->indices->as<ast::Binary>() : nullptr;
  const bool matches = range && range->op == ast::BinaryOp::Range && called && called->name == "reverse" &&
                       called->arguments.size() == 1 && is_repeatable(*assignment.target) &&
                       ast::to_string(*called->arguments[0]) == ast::to_string(*assignment.target);
  return matches ? slice->indices.get() : nullptr;
}

void require_my(const ast::Declaration& declaration, Span span) {
  if (declaration.declarator == ast::Declarator::Local)
    not_supported(span, "`local` inside an expression, or as a block's value",
                  "make it a statement of its own");
}

}  // namespace

ListAssignmentLowering::ListAssignmentLowering(Lowering& all)
    : kernel_(all.kernel),
      builder_(all.builder),
      frames_(all.frames),
      variables_(all.variables),
      expressions_(all.expressions),
      containers_(all.containers),
      assignments_(all.assignments),
      lists_(all.lists),
      piece_lists_(all.piece_lists),
      iteration_(all.iteration),
      calls_(all.calls),
      blocks_(all.blocks),
      state_(all.state),
      arguments_(all.arguments) {}

// In scalar context it gives how many values the right side had, and in list context the targets.
Pieces ListAssignmentLowering::list_assignment(const ast::Assignment& assignment, Span span,
                                               Context context) {
  if (const ast::Declaration* kept = state_in(*assignment.target)) {
    const Pieces whole = state_.declare_state(*kept, assignment.value.get(), span);
    return context == Context::Scalar ? as_pieces({piece_lists_.count_of(whole, span)})
           : context == Context::Void ? Pieces{}
                                      : whole;
  }
  const ast::Expr* stretch =
      kernel_.is_plain() && context == Context::Void ? reversed_range(assignment) : nullptr;
  if (!stretch) return assign_in_turn(assignment, span, context);

  // Within the array, that needs no list.
  Values operands = expressions_.evaluate(*stretch, Context::List).front().parts;
  operands.push_back(containers_.container(*assignment.target->as<ast::Slice>()->array, IfUndef::Make));
  const ExprPtr is_done = expressions_.last_of(
      calls_.own_library_function("reverse_within", operands, span, Context::Scalar), span);
  builder_.branch(is_done, {}, frames_.in_branch([&] { assign_in_turn(assignment, span, context); }));
  return {};
}

// The right side may read what the left one assigns, as in a swap.
void ListAssignmentLowering::copy_ahead(Pieces& given, std::size_t scalars, bool takes_rest, Span span) {
  Values leading = piece_lists_.take_leading(given, scalars, takes_rest, span);
  for (ExprPtr& value : leading) value = builder_.copy(value);
  if (!takes_rest) expressions_.discard(std::exchange(given, {}));
  piece_lists_.keep_values(given);
  const Pieces values = as_pieces(leading);
  given.insert(given.begin(), values.begin(), values.end());
}

Pieces ListAssignmentLowering::assign_in_turn(const ast::Assignment& assignment, Span span, Context context) {
  const auto* declared = assignment.target->as<ast::Declaration>();
  // The targets are lowered first to count them, but run second.
  Pieces targets;
  const VariableId first_own = builder_.next_variable();
  Block locate = builder_.capture([&] {
    if (!declared) add_targets(*assignment.target, targets);
  });
  const std::size_t scalars = declared ? leading_scalars(*declared) : leading_scalars(targets);
  const bool takes_rest = scalars < (declared ? declared->targets.size() : targets.size());
  Pieces given = assigned_list(*assignment.value, scalars, takes_rest || context == Context::Scalar);
  if (builder_.changes_what_precedes(locate, first_own))
    lists_.after(given, std::exchange(locate, {}), first_own, span);
  ExprPtr count;
  if (context == Context::Scalar) {
    piece_lists_.keep_values(given);
    count = builder_.copy(piece_lists_.count_of(given, span));
  }

  if (declared) {
    const bool empties_globals = given.empty() && declared->declarator == ast::Declarator::Our;
    targets = declaration(*declared, span, std::move(given));
    if (empties_globals) assign_list(targets, {}, span);
  } else {
    if (!locate.empty() && scalars == 0) piece_lists_.settle(given);
    if (scalars > 0) {
      copy_ahead(given, scalars, takes_rest, span);
    } else if (!takes_rest) {
      expressions_.discard(given);
    }
    builder_.splice(std::move(locate));
    assign_list(targets, std::move(given), span);
  }
  return count ? as_pieces({count}) : context == Context::Void ? Pieces{} : targets;
}

// A kernel's parameters are undef if they were not given, which is right for scalars that take them.
Pieces ListAssignmentLowering::assigned_list(const ast::Expr& value, std::size_t scalar_targets,
                                             bool needs_all) {
  const auto* comma = value.as<ast::List>();
  if (comma && comma->items.size() == 1) return assigned_list(*comma->items[0], scalar_targets, needs_all);
  if (is_argument_array(value) &&
      (!needs_all || (scalar_targets > 0 && scalar_targets >= frames_.top().arguments.size()))) {
    return arguments_.argument_pieces();
  }
  return expressions_.evaluate(value, needs_all ? Context::List : Context::PaddedList);
}

// Settled targets. An `undef` among them is a constant.
void ListAssignmentLowering::add_targets(const ast::Expr& target, Pieces& targets) {
  if (const auto* comma = target.as<ast::List>()) {
    for (const ast::ExprPtr& item : comma->items) add_targets(*item, targets);
    return;
  }
  Pieces more = is_array(target) ? elements_of(containers_.container(target, IfUndef::Make))
                : is_hash(target)
                    ? Pieces{{Piece::Kind::Hash, {containers_.container(target, IfUndef::Make)}}}
                    : expressions_.evaluate(target, Context::List);
  piece_lists_.settle(more);
  extend(targets, more);
}

void ListAssignmentLowering::assign_list(const Pieces& targets, Pieces given, Span span) {
  for (const Piece& target : targets) {
    if (target.kind != Piece::Kind::Value) {
      if (target.kind == Piece::Kind::Slice && &target != &targets.back()) {
        not_supported(span, "a target after a slice whose length is known only at run time",
                      "assign it apart");
      }
      assign_whole(target, std::exchange(given, {}), span);
      continue;
    }
    const ExprPtr& place = target.parts[0];
    const ExprPtr value = piece_lists_.take_leading(given, 1, true, span).front();
    if (!is_undef(*place)) assignments_.assign(place, value, span);
  }
}

void ListAssignmentLowering::assign_whole(const Piece& target, Pieces given, Span span) {
  const ExprPtr& whole = target.parts[0];
  const ExprPtr zero = make_integer(span, 0);
  if (target.kind == Piece::Kind::Hash) {
    const ExprPtr entries = containers_.new_hash(given, span);
    containers_.edit(Edit::How::Resize, {whole, zero}, span);
    containers_.edit(Edit::How::Merge, {whole, entries}, span);
  } else if (!kernel_.is_plain()) {
    assign_fixed_array(whole, piece_lists_.expand(given), span);
  } else if (target.kind == Piece::Kind::Slice) {
    const ExprPtr values = containers_.new_array(std::move(given), span);
    const VariableId next = builder_.declare({});
    builder_.emit(span, Assign{next, zero});
    iteration_.for_each({target}, "", [&](const ExprPtr& place) {
      assignments_.assign(place, make(span, Form::Element, {values, make(span, Read{next})}), span);
      builder_.emit(span, Assign{next, plus(make(span, Read{next}), 1)});
    });
  } else {
    const bool is_one_array = given.size() == 1 && given[0].kind == Piece::Kind::Array && !given[0].reversed;
    const ExprPtr source = is_one_array ? given[0].parts[0] : containers_.new_array(std::move(given), span);
    containers_.edit(Edit::How::Splice, {whole, zero, length_of(whole), source}, span);
  }
}

// A grid kernel's array keeps its length, which for a parameter is known only at run time.
void ListAssignmentLowering::assign_fixed_array(const ExprPtr& target, const Values& given, Span span) {
  Values held;
  for (const ExprPtr& value : given) held.push_back(builder_.copy(value));
  const ExprPtr length = make(span, Form::Length, {target});
  const Die refusal{{"not supported: changing an array's length from ", fmt::format(" to {}", given.size())},
                    {length},
                    Code::NotSupported};
  builder_.branch(make(span, Apply{Operator::NotEqual}, {length, make_integer(span, given.size())}),
                  {{span, refusal}});
  for (std::size_t at = 0; at < held.size(); ++at) {
    assignments_.assign(make(span, Form::Element, {target, make_integer(span, at)}), held[at], span);
  }
}

// Declares the variables with these values, and gives them as a list.
Pieces ListAssignmentLowering::declaration(const ast::Declaration& declaration, Span span, Pieces given) {
  require_my(declaration, span);
  if (declaration.declarator == ast::Declarator::State)
    return state_.declare_state(declaration, nullptr, span);
  if (declaration.declarator == ast::Declarator::Our)
    return declare_globals(declaration, span, std::move(given));
  if (declaration.shared) return {blocks_.declare_shared(declaration, !given.empty(), span)};
  const std::size_t scalars = leading_scalars(declaration);
  const Values leading =
      piece_lists_.take_leading(given, scalars, scalars < declaration.targets.size(), span);
  Pieces declared;
  for (std::size_t at = 0; at < declaration.targets.size(); ++at) {
    const ast::Expr& target = *declaration.targets[at];
    const ExprPtr value = at < scalars ? leading[at] : make_undef(span);
    const auto* named = target.as<ast::Variable>();
    if (named && takes_list(target)) {
      declared.push_back(declare_whole(named->name, std::exchange(given, {}), span));
    } else if (!is_undef_call(target)) {
      if (named) frames_.declare(named->name, value, span);
      declared.push_back({Piece::Kind::Value, {expressions_.scalar(target)}});
    }
  }
  expressions_.discard(given);
  return declared;
}

// `our` only names them.
Pieces ListAssignmentLowering::declare_globals(const ast::Declaration& declaration, Span span, Pieces given) {
  Pieces targets;
  for (const ast::ExprPtr& target : declaration.targets) {
    if (const auto* named = target->as<ast::Variable>())
      frames_.bind(named->name, variables_.outer_variable(named->name, span, true));
    add_targets(*target, targets);
  }
  piece_lists_.keep_values(given);
  if (!given.empty()) assign_list(targets, std::move(given), span);
  return targets;
}

Piece ListAssignmentLowering::declare_whole(const std::string& name, Pieces given, Span span) {
  if (name.starts_with('%'))
    return {Piece::Kind::Hash, {frames_.declare(name, containers_.new_hash(given, span), span)}};
  const bool is_made = given.size() == 1 && containers_.is_spare(given[0]) && !given[0].reversed;
  const std::optional<Values> values = is_made ? std::nullopt : piece_lists_.counted(given);
  const ExprPtr array = is_made  ? given[0].parts[0]
                        : values ? make(span, NewArray{}, *values)
                                 : containers_.new_array(std::move(given), span);
  return {Piece::Kind::Array, {frames_.declare(name, array, span)}};
}

}  // namespace percuda::core
