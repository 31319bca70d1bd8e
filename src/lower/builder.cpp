#include "src/lower/builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "src/core/records.hpp"
#include "src/lower/aliases.hpp"
#include "src/support/diagnostic.hpp"
#include "src/support/restore.hpp"

namespace percuda::core {
namespace {

constexpr std::size_t most_statements = 50'000;
constexpr int deepest_known_variable = 8;

bool is_constant(const Expr& value) {
  return value.as<Constant>() || value.as<Literal>() || value.as<Closure>();
}

constexpr int most_repeated_nodes = 16;

// Counts the nodes down, and stops at zero.
bool has_fewer_nodes(const Expr& expr, int& limit) {
  return --limit > 0 && std::all_of(expr.operands.begin(), expr.operands.end(),
                                    [&](const ExprPtr& operand) { return has_fewer_nodes(*operand, limit); });
}

}  // namespace

bool is_extreme(const Expr& value) { return value.is(Operator::Min) || value.is(Operator::Max); }

bool may_be_alias(const Expr& value) {
  const auto yields_alias = [&](std::size_t at) {
    return may_be_alias(*value.operands[at]) || is_extreme(*value.operands[at]);
  };
  if (value.is(Form::Choice)) return yields_alias(1) || yields_alias(2);
  if (value.is(Form::And) || value.is(Form::Or) || value.is(Form::DefinedOr))
    return yields_alias(0) || yields_alias(1);
  return value.as<Read>() || value.is_part();
}

bool may_be_string(const ExprPtr& value) {
  if (value->is(Operator::OrZero)) return may_be_string(value->operands[0]);
  return may_be_alias(*value) || is_undef(*value) || value->as<Literal>() || value->as<TextOp>();
}

VariableId Builder::declare(std::string name, Mutability mutability) {
  kernel_.variables.push_back({std::move(name)});
  histories_.push_back({mutability});
  owners_.push_back(owner);
  return static_cast<VariableId>(histories_.size() - 1);
}

VariableId Builder::declare_outer(std::string name, Mutability mutability) {
  const VariableId variable = declare(std::move(name), mutability);
  history(variable).is_outer = true;
  return variable;
}

ExprPtr Builder::literal(Span span, std::string bytes) {
  if (kernel_.literals.find(bytes) == std::string::npos) kernel_.literals += bytes;
  return make(span, Literal{std::move(bytes)});
}

ExprPtr Builder::key(const ExprPtr& value) {
  const std::optional<Number> number = constant_number(*value);
  ExprPtr spelt = number ? literal(value->span, is_false(*value) ? "" : to_perl_string(*number)) : value;
  const auto* text = spelt->as<Literal>();
  if (text && std::ranges::count(kernel_.keys, text->bytes) == 0) kernel_.keys.push_back(text->bytes);
  return spelt;
}

ExprPtr Builder::entry(const ExprPtr& hash, std::string_view bytes) {
  return make(hash->span, Form::Entry, {hash, key(hash->span, bytes)});
}

ExprPtr Builder::is_record(const ExprPtr& value, std::string_view bytes) {
  return make(value->span, Form::IsRecord, {value, key(value->span, bytes)});
}

ExprPtr Builder::cell_of(const ExprPtr& variable) {
  const Span span = variable->span;
  const VariableId id = variable->as<Read>()->variable;
  if (!cells_.contains(id)) {
    key(span, cell_key);
    literal(span, "SCALARREF");  // What `ref` gives.
    const Restore same_owner(owner, owners_[static_cast<std::size_t>(id)]);
    cells_[id] = declare_outer({}, Mutability::ReadOnly);
    // It may now be given anything at any time.
    history(id).assignments += 2;
    history(id).was_given_undef = true;
  }
  check_localised_cell(id);
  return make(span, Read{cells_[id]});
}

bool Builder::ask_for_aliases() const {
  if (!kernel_.is_plain() || kernel_.has_aliases) return false;
  hindsight_.learn(Hindsight::Need::Aliases);
  return true;
}

void Builder::note_local(const ExprPtr& variable) {
  history(variable->as<Read>()->variable).is_localised = true;
  check_localised_cell(variable->as<Read>()->variable);
}

void Builder::check_localised_cell(VariableId variable) const {
  if (history(variable).is_localised && cells_.contains(variable))
    hindsight_.learn(Hindsight::Need::LocalCells);
}

ExprPtr Builder::through_local_cell(const ExprPtr& scalar) {
  const auto* read = scalar->as<Read>();
  if (!read || !is_outer(read->variable) || !is_writable(read->variable) ||
      !hindsight_.has(Hindsight::Need::LocalCells))
    return scalar;
  const ExprPtr cell = cell_of(scalar);
  history(cell->as<Read>()->variable).mutability = Mutability::Writable;
  return content_of(cell);
}

std::optional<std::size_t> Builder::closure_in(const Expr& value) const {
  if (const auto* closure = value.as<Closure>()) return closure->number;
  return value.as<Read>() ? history(value.as<Read>()->variable).closure : std::nullopt;
}

void Builder::note_assignment(const Assign& assign, Span span) {
  const std::optional<std::size_t> closure = closure_in(*assign.value);
  History& past = history(assign.variable);
  past.was_given_object |= may_be_object(*assign.value);
  if (const auto* constant = assign.value->as<Constant>(); constant && !constant->value) {
    past.was_given_undef = true;
  } else if (past.has_value && past.closure != closure) {
    if (!kernel_.is_plain())
      not_supported(span, "a variable that may hold one of several subs, in a grid kernel",
                    "choose with `if` at the call");
    hindsight_.learn(Hindsight::Need::ClosureValues);
  } else {
    past.has_value = true;
    past.closure = closure;
  }
  if (past.assignments++ == 0) past.first_value = assign.value;
}

bool Builder::stores_closure(const Stmt& stmt) const {
  const auto* assign = stmt.as<Assign>();
  if (assign ? !assign->value->as<NewArray>() : !stmt.as<Store>() && !stmt.as<Edit>()) return false;
  return std::ranges::any_of(assign ? assign->value->operands : expressions_of(stmt),
                             [&](const ExprPtr& value) { return closure_in(*value).has_value(); });
}

bool Builder::is_full() const { return statements_ > most_statements; }

void Builder::emit(Span span, decltype(Stmt::node) node) {
  if (++statements_ > most_statements) {
    not_supported(span,
                  fmt::format("a kernel of over {} statements once its helpers are inlined", most_statements),
                  "call helpers from loops, or split the kernel");
  }
  if (const auto* assign = std::get_if<Assign>(&node)) note_assignment(*assign, span);
  block_->push_back({span, std::move(node), silence});
  if (kernel_.is_plain() && stores_closure(block_->back()) && !hindsight_.has(Hindsight::Need::ClosureValues))
    hindsight_.learn(Hindsight::Need::ClosureValues);
}

void Builder::splice(Block block) {
  block_->insert(block_->end(), std::make_move_iterator(block.begin()), std::make_move_iterator(block.end()));
}

Block Builder::capture(const std::function<void()>& build) {
  Block captured;
  const Restore outer(block_, &captured);
  build();
  return captured;
}

void Builder::after(Values& earlier, const std::function<void()>& build) {
  const VariableId first_own = next_variable();
  Block effects = capture(build);
  if (effects.empty()) return;
  const bool moves_elements = edits_what_precedes(effects, first_own);
  for (ExprPtr& value : earlier) {
    if (moves_elements && !is_among(*value, aliases_)) note_fetched(value);
    value = moves_elements && !value->as<Read>() ? stand_in(value) : settle(value);
    refuse_stale_operand(value, effects);
    refuse_changing_originals(value, effects);
  }
  splice(std::move(effects));
}

// An index from the end would find another element once the length has changed.
ExprPtr Builder::place_before(const ExprPtr& place, const std::function<void()>& build) {
  const VariableId first_own = next_variable();
  Block effects = capture(build);
  if (effects.empty()) return place;
  ExprPtr settled = settle(place);
  if (kernel_.has_aliases && place->is_part() && edits_what_precedes(effects, first_own)) {
    copy(make(place->span, Form::Create, {settled}));
    settled = stand_in(settled);
    splice(std::move(effects));
    return settled;
  }
  if (place->is(Form::Element) && !outer_edits(effects, first_own).empty()) {
    settled = make(place->span, Form::Element, {settled->operands[0], copy(index_from_start(*settled))});
  }
  for (const Edit* edit : outer_edits(effects, first_own)) {
    const auto* read = edit->operands[0]->as<Read>();
    if (shifts_elements(edit->how) && read && place->is_part() && history(read->variable).first_value &&
        same(*history(read->variable).first_value, *place->operands[0])) {
      ask_for_aliases();
    }
  }
  splice(std::move(effects));
  return settled;
}

void Builder::branch(const ExprPtr& condition, Block then, Block otherwise) {
  if (otherwise.empty()) {
    branch_on(condition, true, std::move(then));
  } else if (then.empty()) {
    branch_on(condition, false, std::move(otherwise));
  } else {
    emit(condition->span, If{condition, std::move(then), std::move(otherwise)});
  }
}

// Takes `&&` and `||` apart where that repeats no code, so that what each test proves is plain to see.
void Builder::branch_on(const ExprPtr& condition, bool truth, Block body) {
  const Values& operands = condition->operands;
  if (condition->is(Operator::Not)) {
    branch_on(operands[0], !truth, std::move(body));
  } else if (condition->is(truth ? Form::And : Form::Or)) {
    branch_on(operands[0], truth, capture([&] { branch_on(operands[1], truth, std::move(body)); }));
  } else if (condition->is(truth ? Form::Or : Form::And) && body.size() == 1 && body[0].as<Leave>()) {
    branch_on(operands[0], truth, body);
    branch_on(operands[1], truth, std::move(body));
  } else {
    If choice{condition};
    (truth ? choice.then : choice.otherwise) = std::move(body);
    emit(condition->span, std::move(choice));
  }
}

ExprPtr Builder::copy(const ExprPtr& value) {
  const auto* read = value->as<Read>();
  if (is_constant(*value) || (read && !is_writable(read->variable))) return value;
  const VariableId held = temporary();
  emit(value->span, Assign{held, value});
  return make(value->span, Read{held});
}

ExprPtr Builder::hold_array(const ExprPtr& array) {
  return array->is_part() && !kernel_.is_plain() ? settle(array) : copy(array);
}

ExprPtr Builder::settle(const ExprPtr& value) {
  const Values& operands = value->operands;
  if (!may_be_alias(*value)) return stand_in(value);
  if (value->as<Read>()) return value;
  if (value->is_part()) return make(value->span, value->node, {hold_array(operands[0]), copy(operands[1])});
  if (value->is(Form::Choice)) return settle_choice(value->span, operands[0], operands[1], operands[2]);

  const ExprPtr left = settle(operands[0]);
  if (value->is(Form::And)) return settle_choice(value->span, left, operands[1], left);
  const ExprPtr test = value->is(Form::Or) ? left : make(left->span, Apply{Operator::Defined}, {left});
  return settle_choice(value->span, test, left, operands[1]);
}

ExprPtr Builder::share(const ExprPtr& value) {
  int limit = most_repeated_nodes;
  return has_fewer_nodes(*value, limit) ? value : settle(value);
}

ExprPtr Builder::settle_choice(Span span, const ExprPtr& condition, const ExprPtr& if_true,
                               const ExprPtr& if_false) {
  Values parts{copy(condition), nullptr, nullptr};
  Block then = capture([&] { parts[1] = settle(if_true); });
  Block otherwise = capture([&] { parts[2] = settle(if_false); });
  if (!then.empty() || !otherwise.empty()) branch(parts[0], std::move(then), std::move(otherwise));
  return make(span, Form::Choice, parts);
}

bool Builder::is_own_array(const Expr& part, VariableId first_own) const {
  // A row of a plain kernel's array may be any array.
  if (part.is_part()) return !kernel_.is_plain() && is_own_array(*part.operands[0], first_own);
  const auto* read = part.as<Read>();
  if (!read) return part.as<NewArray>() != nullptr;
  const History& past = history(read->variable);
  return is_own(read->variable, first_own) && past.assignments == 1 &&
         is_own_array(*past.first_value, first_own);
}

bool Builder::is_made_for_list(const Expr& array) const {
  const auto* read = array.as<Read>();
  const ExprPtr first = read ? history(read->variable).first_value : nullptr;
  return first && first->as<NewArray>() && kernel_[read->variable].name.empty();
}

bool Builder::changes_what_precedes(const Block& block, VariableId first_own) const {
  bool changes = edits_what_precedes(block, first_own);
  for_each_stmt(block, [&](const Stmt& stmt) {
    if (const auto* assign = stmt.as<Assign>()) changes |= !is_own(assign->variable, first_own);
    if (const auto* store = stmt.as<Store>())
      changes |= !is_own_array(*store->element->operands[0], first_own);
    changes |= stmt.as<Print>() || stmt.as<BlockCall>();
  });
  return changes;
}

std::vector<const Edit*> Builder::outer_edits(const Block& block, VariableId first_own) const {
  std::vector<const Edit*> edits;
  for_each_stmt(block, [&](const Stmt& stmt) {
    const auto* edit = stmt.as<Edit>();
    if (edit && !is_own_array(*edit->operands[0], first_own)) edits.push_back(edit);
  });
  return edits;
}

bool Builder::edits_what_precedes(const Block& block, VariableId first_own) const {
  bool calls = false;
  for_each_stmt(block, [&](const Stmt& stmt) { calls |= stmt.as<Call>() != nullptr; });
  return calls || !outer_edits(block, first_own).empty();
}

bool Builder::stores_without_moving(const Block& block, VariableId first_own) const {
  bool stores = false;
  bool calls = false;
  for_each_stmt(block, [&](const Stmt& stmt) {
    const auto* store = stmt.as<Store>();
    stores |=
        store && store->element->is(Form::Element) && !is_own_array(*store->element->operands[0], first_own);
    calls |= stmt.as<Call>() != nullptr;
  });
  return stores && !calls && std::ranges::all_of(outer_edits(block, first_own), [](const Edit* edit) {
           return edit->how == Edit::How::Push || edit->how == Edit::How::Append ||
                  edit->how == Edit::How::Reserve;
         });
}

ExprPtr Builder::constant_held_by(const ExprPtr& value) const {
  const auto* read = value->as<Read>();
  if (!read) return value;
  const History& past = history(read->variable);
  return past.assignments == 1 && is_constant(*past.first_value) ? make(value->span, past.first_value->node)
                                                                 : value;
}

bool Builder::may_be_object(const Expr& value) const {
  const auto is_one = [&](const ExprPtr& operand) { return may_be_object(*operand); };
  if (const auto* read = value.as<Read>()) {
    const History& past = history(read->variable);
    return past.was_given_object || past.is_outer || (!past.has_value && !past.was_given_undef);
  }
  if (value.is_part()) {
    const auto* whole = value.operands[0]->as<Read>();
    return !parts_are_plain || (whole && (kernel_[whole->variable].name.starts_with('@') ||
                                          is_made_for_list(*value.operands[0])));
  }
  if (value.is(Form::Choice)) return is_one(value.operands[1]) || is_one(value.operands[2]);
  const bool yields_operand = may_be_alias(value) || value.is(Form::And) || value.is(Form::Or) ||
                              value.is(Form::DefinedOr) || is_extreme(value) || value.is(Operator::OrZero);
  return value.as<NewArray>() || (yields_operand && std::ranges::any_of(value.operands, is_one));
}

// It sees through `ref($class) || $class`.
ExprPtr Builder::likely_literal(const ExprPtr& value) const {
  if (value->as<Literal>()) return value;
  if (const auto* read = value->as<Read>()) {
    const History& past = history(read->variable);
    const auto* const source = past.first_value ? past.first_value->as<Read>() : nullptr;
    const bool is_earlier = past.first_value && (!source || source->variable < read->variable);
    return past.assignments == 1 && !past.is_outer && is_earlier ? likely_literal(past.first_value) : nullptr;
  }
  const Values& operands = value->operands;
  const bool tests_reference =
      !operands.empty() && operands[0]->as<TextOp>() && *operands[0]->as<TextOp>() == TextOp::Reference;
  const bool is_choice = value->is(Form::Or) || value->is(Form::Choice);
  return is_choice && tests_reference && likely_literal(operands[0]->operands[0])
             ? likely_literal(operands.back())
             : nullptr;
}

ExprPtr Builder::with_known_variables(const ExprPtr& value, int depth, Values& relied_on) const {
  if (const auto* read = value->as<Read>()) {
    const History& past = history(read->variable);
    if (past.assignments != 1 || depth == deepest_known_variable) return value;
    ExprPtr known = with_known_variables(past.first_value, depth + 1, relied_on);
    if (!known->as<Constant>() && !known->as<NewArray>()) return value;
    relied_on.push_back(value);
    return known;
  }
  if (value->as<NewArray>()) return value;

  Values operands;
  for (const ExprPtr& operand : value->operands)
    operands.push_back(with_known_variables(operand, depth, relied_on));
  if (const auto* array = value->is(Form::Length) ? operands[0]->as<NewArray>() : nullptr) {
    return make_integer(value->span, array->repeat * static_cast<Int128>(operands[0]->operands.size()));
  }
  return make(value->span, value->node, std::move(operands));
}

std::optional<Number> Builder::known_number(const ExprPtr& value) {
  if (kernel_.is_plain()) return constant_number(*value);
  Values relied_on;
  const std::optional<Number> number = constant_number(*with_known_variables(value, 0, relied_on));
  if (!number) return std::nullopt;
  for (const ExprPtr& read : relied_on) history(read->as<Read>()->variable).relied_on = read->span;
  return number;
}

void Builder::check_known_numbers() const {
  for (const History& past : histories_) {
    if (past.relied_on && past.assignments > 1) {
      not_supported(*past.relied_on, "a list whose length depends on a variable that changes",
                    "take the length from a constant");
    }
  }
}

}  // namespace percuda::core
