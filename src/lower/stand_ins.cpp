// Copies where perl has aliases, and guards on the changes that would tell them apart.

#include <algorithm>
#include <iterator>
#include <span>
#include <utility>

#include "src/core/alias_guards.hpp"
#include "src/core/updates.hpp"
#include "src/lower/aliases.hpp"
#include "src/lower/builder.hpp"
#include "src/lower/piece.hpp"

namespace percuda::core {
namespace {

constexpr std::string_view refused_change =
    "changing a variable or an element while a list holds it, as after `max`, `grep` or `sort`";
constexpr std::string_view way_round = "copy the values to `my` variables first";

// A subscript that is younger than the holder comes of a loop that fills it.
ExprPtr for_all_trips(const ExprPtr& original, VariableId holder) {
  if (!original->is_part()) return original;
  const ExprPtr whole = for_all_trips(original->operands[0], holder);
  const ExprPtr& subscript = original->operands[1];
  const bool varies = subscript->as<Read>() && subscript->as<Read>()->variable > holder;
  return make(original->span, original->node, {whole, varies ? make_undef(original->span) : subscript});
}

// A test of whether the place has the original's subscript.
ExprPtr subscript_test(const ExprPtr& place, const Expr& original) {
  const Span span = place->span;
  if (place->is(Form::Entry)) return make(span, Form::Exists, {place});
  const ExprPtr length = length_of(place->operands[0]);
  const auto from_start = [&](const ExprPtr& index) {
    return index_from_start({span, Form::Element, {place->operands[0], index}});
  };
  if (is_undef(*original.operands[1]))
    return operation(Operator::Less, from_start(place->operands[1]), length);
  // The original's is undef if it was taken in a branch that did not run.
  return operation(Operator::Equal, from_start(place->operands[1]),
                   from_start(make(span, Apply{Operator::OrZero}, {original.operands[1]})));
}

ExprPtr root_of(const ExprPtr& part) { return part->is_part() ? root_of(part->operands[0]) : part; }

ExprPtr array_of(const Expr& original) {
  const ExprPtr& whole = original.operands[0];
  return whole->is(Form::Untied) ? whole->operands[0] : whole;
}

ExprPtr stored_by(const Stmt& stmt) { return stmt.as<Store>() ? stmt.as<Store>()->element : nullptr; }

// Typing drops the outer test where the arrays differ, and parallel loops look for it.
void guard_change(Span span, const ExprPtr& changes, Block& guards,
                  const Die& guard = alias_guard(refused_change, way_round)) {
  if (changes->as<Constant>()) return;
  const Stmt inner{span, If{changes->operands[1], {{span, guard}}}};
  guards.push_back({span, If{changes->operands[0], {inner}}});
}

// An original that is undef changes when it is used as a row.
void guard_filling(const Stmt& stmt, const Values& originals, Block& guards) {
  for_each_node(stmt, [&](const Expr& expr) {
    const ExprPtr row = expr.is(Form::ArrayIn) || expr.is(Form::HashIn) ? expr.operands[0] : nullptr;
    if (!row || !row->is(Form::Element) || !row->operands[0]->as<Read>()) return;
    const ExprPtr& index = row->operands[1];
    if (!index->as<Read>() && !index->as<Constant>()) return;
    const ExprPtr place =
        make(row->span, Form::Element, {row->operands[0], make(row->span, Apply{Operator::OrZero}, {index})});
    const ExprPtr is_missing =
        make(row->span, Apply{Operator::Not}, {make(row->span, Apply{Operator::Defined}, {place})});
    for (const ExprPtr& original : originals) {
      if (!original->is(Form::Element)) continue;
      const ExprPtr is_same = make(row->span, Form::MayBeSame, {original->operands[0], row->operands[0]});
      guard_change(stmt.span, make(row->span, Form::And, {is_same, is_missing}), guards);
    }
  });
}

}  // namespace

ExprPtr any_part_of(const ExprPtr& whole, Form part) {
  return make(whole->span, part, {whole, make_undef(whole->span)});
}

void Builder::guard_store(const Stmt& stmt, const ExprPtr& original, const Die& guard, Block& guards) const {
  guard_change(stmt.span, test_of_change(stored_by(stmt), original), guards, guard);
}

void Builder::find_originals(const ExprPtr& value, bool is_copied, Values& originals) const {
  const Expr& holder = value->is(Form::Element) ? *value->operands[0] : *value;
  const auto* read = holder.as<Read>();
  if (read) std::ranges::copy(history(read->variable).originals, std::back_inserter(originals));
  if (is_copied && (value->is_part() || (read && is_writable(read->variable))))
    originals.push_back(is_among(*value, fetched_) ? unless_tied(value) : value);

  const bool chooses = value->is(Form::Choice);
  if (!chooses && !value->is(Form::And) && !value->is(Form::Or) && !value->is(Form::DefinedOr) &&
      !is_extreme(*value)) {
    return;
  }
  const std::size_t known = originals.size();
  for (const ExprPtr& operand : std::span(value->operands).subspan(chooses ? 1 : 0))
    find_originals(operand, is_copied || is_extreme(*value), originals);
  for (std::size_t at = known; is_extreme(*value) && at < originals.size(); ++at)
    originals[at] = unless_tied(originals[at]);
}

Values Builder::originals_of(const ExprPtr& value, bool is_copied) const {
  Values originals;
  if (!kernel_.has_aliases) find_originals(value, is_copied, originals);
  return originals;
}

void Builder::note_stand_in(const Expr& holder, const ExprPtr& item) {
  const auto* read = holder.as<Read>();
  if (!read || kernel_.has_aliases) return;
  Values& known = history(read->variable).originals;
  for (const ExprPtr& one : originals_of(item, true)) {
    const ExprPtr original = for_all_trips(one, read->variable);
    if (std::ranges::none_of(known, [&](const ExprPtr& other) { return same(*other, *original); }))
      known.push_back(original);
  }
}

void Builder::note_stand_ins(const Expr& holder, const ExprPtr& whole, Form part) {
  note_stand_in(holder, any_part_of(whole, part));
}

ExprPtr Builder::new_cell(const ExprPtr& value, bool is_fixed) {
  const Span span = value->span;
  Values fields{key(span, cell_key), value};
  if (is_fixed) fields.insert(fields.end(), {key(span, fixed_key), make_integer(span, 1)});
  literal(span, "SCALARREF");  // What `ref` gives.
  return copy(make(span, NewArray{.is_hash = true}, std::move(fields)));
}

// The kernel has only copies of its caller's scalars.
bool Builder::is_callers(const Expr& value) const {
  if (value.is(Form::Element))
    return value.operands[0]->as<Read>() && value.operands[0]->as<Read>()->variable == kernel_.rest;
  return value.as<Read>() && !kernel_[value.as<Read>()->variable].name.empty();
}

ExprPtr Builder::cell_for(const ExprPtr& value) {
  const Span span = value->span;
  const Values& operands = value->operands;
  if (closure_in(*value) && !hindsight_.has(Hindsight::Need::ClosureValues))
    hindsight_.learn(Hindsight::Need::ClosureValues);
  if (value->as<Read>() && is_writable(value->as<Read>()->variable)) return cell_of(value);
  if (is_callers(*value)) return new_cell(value, true);
  if (value->is(Form::Entry) && same(*operands[1], *key(span, cell_key))) return copy(operands[0]);
  if (value->is_part()) {
    literal(span, "SCALARREF");
    ExprPtr cell = copy(make(span, Form::CellOf, {value}));
    if (is_among(*value, fetched_)) copy(content_of(cell));
    return cell;
  }
  if (is_extreme(*value)) {
    // `fdim` compares as `min` and `max` do, in doubles.
    const Values rivals{settle(operands[0]), settle(operands[1])};
    for (const ExprPtr& rival : rivals) note_fetched(rival);
    const ExprPtr falls =
        operation(Operator::Greater, make(span, CallBuiltin{find_builtin("POSIX::fdim")}, rivals),
                  make_integer(span, 0));
    const std::size_t if_falls = value->is(Operator::Min) ? 1 : 0;
    return cell_for(make(span, Form::Choice, {falls, rivals[if_falls], rivals[1 - if_falls]}));
  }
  if (value->as<Read>() || !may_be_alias(*value))
    return new_cell(value, value->as<Constant>() || value->as<Literal>());

  const ExprPtr choice = value->is(Form::Choice) ? value : settle(value);
  if (!choice->is(Form::Choice)) return cell_for(choice);
  const VariableId cell = temporary();
  const auto arm = [&](std::size_t at) {
    return capture([&] { emit(span, Assign{cell, cell_for(choice->operands[at])}); });
  };
  Block then = arm(1);
  branch(choice->operands[0], std::move(then), arm(2));
  return make(span, Read{cell});
}

ExprPtr Builder::stand_in(const ExprPtr& value) {
  if (kernel_.has_aliases && value->as<Read>()) return value;
  if (kernel_.has_aliases && (may_be_alias(*value) || is_extreme(*value))) return content_of(cell_for(value));
  ExprPtr settled = may_be_alias(*value) ? settle(value) : value;
  if (is_extreme(*value))
    settled = make(value->span, value->node, {settle(value->operands[0]), settle(value->operands[1])});
  if (is_among(*value, fetched_)) note_fetched(settled);
  ExprPtr held = copy(settled);
  note_stand_in(*held, settled);
  return held;
}

void Builder::refuse_changing_originals(const ExprPtr& value, Block& effects) const {
  Values originals = originals_of(value);
  bool shifts = false;
  if (!originals.empty())
    for_each_stmt(effects, [&](const Stmt& stmt) {
      shifts |= stmt.as<Edit>() && shifts_elements(stmt.as<Edit>()->how);
    });
  for (ExprPtr& original : originals) {
    if (shifts && original->is(Form::Element)) original = any_part_of(original->operands[0], Form::Element);
  }
  refuse_changing(originals, effects, false);
}

void Builder::refuse_changing_originals(const ExprPtr& value, Block& effects, VariableId first_own) const {
  Values originals = originals_of(value);
  std::erase_if(originals, [&](const ExprPtr& original) {
    return original->as<Read>() && is_own(original->as<Read>()->variable, first_own);
  });
  refuse_changing(originals, effects, true);
}

ExprPtr Builder::test_of_change(const ExprPtr& place, const ExprPtr& original) const {
  const Span span = place->span;
  const ExprPtr& whole = place->operands[0];
  const ExprPtr& whole_of_original = original->operands[0];
  const bool has_other_key = original->operands[1]->as<Literal>() && place->is(Form::Entry) &&
                             !same(*place->operands[1], *original->operands[1]);
  if (place->node != original->node || has_other_key) return make_false(span);

  // A grid kernel's rows are known only by their subscripts.
  ExprPtr is_same;
  if (kernel_.is_plain()) {
    is_same = make(span, Form::MayBeSame, {whole_of_original, whole});
  } else if (whole->is_part() && whole_of_original->is_part()) {
    is_same = test_of_change(whole, whole_of_original);
  } else {
    is_same = make(span, Form::MayBeSame, {root_of(whole_of_original), root_of(whole)});
  }
  return make(span, Form::And, {is_same, subscript_test(place, *original)});
}

void Builder::refuse_changing(const Values& originals, Block& effects, bool spares_topic) const {
  if (originals.empty()) return;
  Block guarded;
  for (Stmt& stmt : effects) {
    // An update stays in one piece, so that it is still known for one.
    const std::optional<Update> update = as_update(stmt);
    const ExprPtr place = update ? update->element : stored_by(stmt);
    for (const ExprPtr& original : originals) {
      const auto* read = original->as<Read>();
      if (read && stmt.as<Assign>() && stmt.as<Assign>()->variable == read->variable && !ask_for_aliases())
        not_supported(stmt.span, std::string(refused_change), std::string(way_round));
      // Only the block of the list that holds the array can store through it, and does so before it copies.
      if (!place || read || (spares_topic && same(*place->operands[0], *array_of(*original)))) continue;
      guard_change(stmt.span, test_of_change(place, original), guarded);
    }
    guard_filling(stmt, originals, guarded);
    if (auto* call = std::get_if<Call>(&stmt.node))
      std::ranges::copy(originals, std::back_inserter(call->originals));
    if (!update) {
      for (Block* inner : blocks_in(stmt)) refuse_changing(originals, *inner, spares_topic);
    }
    guarded.push_back(std::move(stmt));
  }
  effects = std::move(guarded);
}

}  // namespace percuda::core
