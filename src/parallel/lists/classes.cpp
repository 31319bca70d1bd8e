#include "src/parallel/lists/classes.hpp"

#include <algorithm>
#include <numeric>

#include "src/parallel/items.hpp"
#include "src/parallel/list_uses.hpp"

namespace percuda::parallel {
namespace {

// The list that gets the new row, or the variable that does; else null.
ExprPtr list_filled_by(const ir::Kernel& kernel, const Stmt& stmt) {
  if (!as_autovivification(kernel, stmt)) return nullptr;
  for (const Stmt& inner : stmt.as<ir::If>()->then) {
    if (const ir::Perform* store = routine_in(inner, Routine::Set)) return store->operands[0];
    if (const auto* copy = inner.as<ir::Assign>(); copy && is_list_typed(*copy->value))
      return ir::read(kernel, copy->variable);
  }
  return nullptr;
}

}  // namespace

bool loads_item(const ir::Expr& expr) {
  return expr.is(Intrinsic::IntegerAt) || expr.is(Intrinsic::FractionAt) || expr.is(Intrinsic::ListAt) ||
         expr.is(Intrinsic::BoxedAt);
}

bool stores_item(const ir::Perform& perform) {
  return perform.routine == Routine::Set || perform.routine == Routine::Overwrite;
}

std::optional<std::int64_t> constant_place(const ir::Expr& index) {
  const ir::Expr& given = index.is(Op::FromEnd) ? *index.operands[0] : index;
  const bool is_known = given.as<ir::Constant>() && given.range.least >= 0;
  return is_known ? std::optional(static_cast<std::int64_t>(given.range.least)) : std::nullopt;
}

bool grows_record(const Stmt& stmt) {
  const auto* branch = stmt.as<ir::If>();
  if (!branch || !branch->condition->is(Op::Not) || branch->then.empty()) return false;
  const ir::Expr& fits = *branch->condition->operands[0];
  return fits.is(Op::InBounds) && fits.operands[1]->is(Intrinsic::Length) &&
         routine_in(branch->then.back(), Routine::Resize) && branch->otherwise.empty() &&
         constant_place(*fits.operands[0]);
}

bool ListClass::is_made_alike() const {
  return !holds_several_kinds && std::ranges::all_of(makers, [&](const ir::Perform* maker) {
    return ir::constant_truth(*maker->operands[1]) == is_hash();
  });
}

ListClasses::ListClasses(const ir::Kernel& kernel)
    : kernel_(kernel), classes_(kernel.variables.size()), parents_(classes_.size()) {
  std::iota(parents_.begin(), parents_.end(), 0);
  for (const ir::Input& input : kernel.inputs) {
    if (std::holds_alternative<ir::Handle>(kernel[input.variable].type))
      classes_[ir::index_of(input.variable)].operands = {input.position};
  }
  for (const Stmt& stmt : kernel.body) note(stmt);

  // A row that is filled into a list of the loop's own is one more such list.
  const auto is_private = [&](const Stmt* stmt) { return !shared_list_filled_by(*stmt); };
  for (auto next = std::ranges::find_if(autovivifications_, is_private); next != autovivifications_.end();
       next = std::ranges::find_if(autovivifications_, is_private)) {
    const Stmt* const stmt = *next;
    autovivifications_.erase(next);
    for (const Stmt& inner : stmt->as<ir::If>()->then) note(inner);
  }
}

ExprPtr ListClasses::shared_list_filled_by(const Stmt& stmt) {
  ExprPtr list = list_filled_by(kernel_, stmt);
  if (!list) return nullptr;
  const ListClass& found = (*this)[of(*list)];
  return found.makers.empty() && (found.is_item || !found.operands.empty()) ? list : nullptr;
}

std::size_t ListClasses::add() {
  classes_.emplace_back();
  return parents_.emplace_back(parents_.size());
}

std::size_t ListClasses::find(std::size_t id) {
  while (parents_[id] != id) id = parents_[id] = parents_[parents_[id]];
  return id;
}

std::size_t ListClasses::merge(std::size_t one, std::size_t other) {
  one = find(one);
  other = find(other);
  if (one == other) return one;
  parents_[other] = one;
  const ListClass gone = std::exchange(classes_[other], {});
  ListClass& kept = classes_[one];
  kept.operands.insert(kept.operands.end(), gone.operands.begin(), gone.operands.end());
  kept.makers.insert(kept.makers.end(), gone.makers.begin(), gone.makers.end());
  kept.stored_places.insert(gone.stored_places.begin(), gone.stored_places.end());
  kept.holds_several_kinds |= kept.holds && gone.holds && kept.holds != gone.holds;
  if (!kept.holds) kept.holds = gone.holds;
  for (bool ListClass::*const flag :
       {&ListClass::is_list, &ListClass::is_item, &ListClass::is_edited, &ListClass::is_shifted,
        &ListClass::is_stored, &ListClass::is_compared, &ListClass::has_lookups, &ListClass::is_counted,
        &ListClass::holds_several_kinds})
    kept.*flag |= gone.*flag;
  for (const auto& [place, part] : gone.parts) add_part(one, place, part);
  return find(one);
}

// It makes no class, so merging ends even where lists hold lists of their own class.
void ListClasses::add_part(std::size_t id, std::int64_t place, std::size_t part) {
  std::map<std::int64_t, std::size_t>& parts = classes_[find(id)].parts;
  const auto known = parts.contains(place) ? parts.find(place) : parts.find(ListClass::any_place);
  if (known != parts.end()) {
    merge(known->second, part);
  } else if (place != ListClass::any_place) {
    parts[place] = part;
  } else {
    for (const auto& [other_place, other] : std::exchange(parts, {{place, part}})) merge(part, other);
  }
}

std::size_t ListClasses::part_of(std::size_t id, std::optional<std::int64_t> place) {
  std::map<std::int64_t, std::size_t>& parts = classes_[find(id)].parts;
  if (parts.contains(ListClass::any_place)) return find(parts.at(ListClass::any_place));
  if (place) return find(parts.contains(*place) ? parts.at(*place) : parts[*place] = add());
  const std::size_t all = add();
  add_part(id, ListClass::any_place, all);
  return find(all);
}

std::size_t ListClasses::of(const ir::Expr& value) {
  if (const std::optional<VariableId> variable = variable_of(value)) return of(*variable);
  const std::vector<ExprPtr>& operands = value.operands;
  if (value.is(Op::Select)) {
    const std::size_t one = of(*operands[1]);
    return merge(one, of(*operands[2]));
  }
  if (value.is(Intrinsic::BoxList) || value.is(Intrinsic::UnboxList)) return of(*operands[0]);
  return loads_item(value) ? part_of(of(*operands[0]), constant_place(*operands[1])) : add();
}

std::vector<std::size_t> ListClasses::all() {
  std::vector<std::size_t> found;
  for (std::size_t id = 0; id < classes_.size(); ++id) {
    if (classes_[id].is_list) found.push_back(id);
  }
  return found;
}

std::map<std::int64_t, std::size_t> ListClasses::rows_of(std::size_t id) {
  std::map<std::int64_t, std::size_t> rows;
  for (const auto& [place, part] : (*this)[id].parts) {
    if ((*this)[part].is_list) rows[place] = find(part);
  }
  return rows;
}

ListClass& ListClasses::used(const ir::Expr& list) {
  ListClass& found = classes_[of(list)];
  found.is_list = true;
  return found;
}

void ListClasses::note_holds(const ir::Expr& list, Holds holds) {
  ListClass& found = used(list);
  found.holds_several_kinds |= found.holds.value_or(holds) != holds;
  found.holds = holds;
}

void ListClasses::note(const ir::Expr& expr) {
  if (is_list_typed(expr)) used(expr);
  if (is_boxed(expr) || loads_item(expr)) of(expr);
  if (loads_item(expr)) classes_[of(expr)].is_item = true;
  if (loads_item(expr)) note_holds(*expr.operands[0], holds_for(expr.type));
  if (expr.is(Intrinsic::UnboxSigned)) classes_[of(*expr.operands[0])].is_compared = true;
  if (expr.is(Intrinsic::PlaceInHash)) used(*expr.operands[1]).has_lookups = true;
  if (expr.is(Intrinsic::KeyCount)) used(*expr.operands[0]).is_counted = true;
}

void ListClasses::note(const ir::Perform& perform) {
  const std::vector<ExprPtr>& operands = perform.operands;
  const Routine routine = perform.routine;
  if (routine == Routine::NewList) {
    const ExprPtr made = ir::read(kernel_, *perform.result);
    used(*made).makers.push_back(&perform);
    if (operands[0]->range.least >= 0) note_holds(*made, static_cast<Holds>(operands[0]->range.least));
  }
  if (operands.empty() || !is_list_typed(*operands[0]) || routine == Routine::AddKey) return;

  const ir::Expr& list = *operands[0];
  const std::optional<std::int64_t> place =
      stores_item(perform) ? constant_place(*operands[1]) : std::nullopt;
  const std::size_t part = part_of(of(list), place);
  const ir::Expr& item = *operands.back();
  if (stores_item(perform) || routine == Routine::Add) {
    note_holds(list, holds_for(item.type));
    if (std::holds_alternative<ir::Handle>(item.type)) classes_[merge(part, of(item))].is_stored = true;
  }
  if (stores_item(perform) && is_boxed(item)) {
    used(list).stored_places.insert(place.value_or(ListClass::any_place));
  } else {
    used(list).is_edited = true;
  }
  used(list).is_shifted |= routine == Routine::Shift;
}

void ListClasses::note(const Stmt& stmt) {
  ir::for_each_node(stmt, [&](const ExprPtr& node) { note(*node); });
  if (grows_record(stmt)) return;
  if (list_filled_by(kernel_, stmt)) return autovivifications_.push_back(&stmt);
  const auto* copy = stmt.as<ir::Assign>();
  if (copy && std::holds_alternative<ir::Handle>(copy->value->type))
    merge(of(*copy->value), ir::index_of(copy->variable));
  if (const auto* perform = stmt.as<ir::Perform>()) note(*perform);
  ir::for_each_block(stmt, [&](const Block& inner) {
    for (const Stmt& one : inner) note(one);
  });
}

}  // namespace percuda::parallel
