#include "src/parallel/list_uses.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "src/analysis/invariants.hpp"
#include "src/analysis/uses.hpp"
#include "src/parallel/items.hpp"
#include "src/parallel/lists/classes.hpp"

namespace percuda::parallel {
namespace {

constexpr std::size_t deepest_rows = 4;

bool is_list(const ir::Expr& expr) { return expr.type == ir::Type{ir::Handle::List}; }

bool is_length_of(const ir::Expr& expr, const ir::Expr& list) {
  return expr.is(Intrinsic::Length) && ir::same_form(*expr.operands[0], list);
}

// Null unless the statement is `unless (condition) { ... }`.
ExprPtr unless_condition(const Stmt& stmt) {
  const auto* branch = stmt.as<ir::If>();
  const bool suits =
      branch && branch->otherwise.empty() && !branch->then.empty() && branch->condition->is(Op::Not);
  return suits ? branch->condition->operands[0] : nullptr;
}

// Whether the statements go on to store a number in the list, or in a row of it, before they can be left.
bool lead_to_store(std::span<const Stmt> rest, std::vector<ExprPtr> lists) {
  const auto is_among = [&](const ir::Expr& list) {
    return std::ranges::any_of(lists, [&](const ExprPtr& known) {
      return ir::same_form(*known, list) ||
             (list.is(Intrinsic::ListAt) && ir::same_form(*known, *list.operands[0]));
    });
  };
  for (const Stmt& stmt : rest) {
    const ir::Perform* store = routine_in(stmt, Routine::Set) ? routine_in(stmt, Routine::Set)
                                                              : routine_in(stmt, Routine::Overwrite);
    if (store && is_among(*store->operands[0])) return true;
    if (!ir::labels_left_by({&stmt, 1}).empty()) return false;
    if (const auto* row = stmt.as<ir::Assign>(); row && is_list(*row->value) && is_among(*row->value))
      lists.push_back(ir::make({}, ir::Handle::List, ir::Read{row->variable}));
  }
  return false;
}

bool has_dense_form(const ir::Perform& perform, bool is_private) {
  switch (perform.routine) {
    case Routine::Set:
    case Routine::Overwrite:
    case Routine::Add: return true;
    case Routine::Splice: return is_append(perform) || (is_private && replaces_all(perform));
    case Routine::Reach:
    case Routine::Resize:
    case Routine::Repeat:
    case Routine::Pop: return is_private;
    default: return false;
  }
}

std::string objection_to(Routine routine, const std::string& list) {
  if (routine == Routine::Sort) return "it sorts";
  if (routine == Routine::Merge || routine == Routine::AddEntries)
    return "it uses a whole hash, and hashes stay on the host";
  return "it moves or drops elements of " + list;
}

}  // namespace

// A row that did not exist would seem to have the length of the others.
bool SharedList::is_padded(std::size_t depth) const {
  return levels[depth].may_grow && std::ranges::none_of(std::span(levels).subspan(depth), &Level::is_rigid) &&
         (depth + 1 == levels.size() || is_padded(depth + 1));
}

std::optional<Growth> as_growth(const Stmt& stmt) {
  const ExprPtr fits = unless_condition(stmt);
  if (!fits || !fits->is(Op::InBounds) || !fits->operands[1]->is(Intrinsic::Length)) return std::nullopt;
  if (!find_stmt(stmt.as<ir::If>()->then,
                 [](const Stmt& inner) { return routine_in(inner, Routine::Reach); }))
    return std::nullopt;
  return Growth{fits->operands[1]->operands[0], fits->operands[0]};
}

std::optional<Autovivification> as_autovivification(const ir::Kernel& kernel, const Stmt& stmt) {
  const ExprPtr is_defined = unless_condition(stmt);
  const ir::Perform* made =
      is_defined ? routine_in(stmt.as<ir::If>()->then.front(), Routine::NewList) : nullptr;
  if (!made || made->operands[2]->range != ir::Range::just(0)) return std::nullopt;
  const std::optional<VariableId> flag = variable_of(*is_defined);
  const bool tests_tag = is_defined->is(Op::Less) && is_defined->operands[0]->is(Intrinsic::TagOf);
  if (!is_defined->is(Intrinsic::IsList) && !tests_tag && !(flag && kernel[*flag].is_flag))
    return std::nullopt;

  Autovivification found{is_defined, static_cast<Holds>(made->operands[0]->range.least)};
  const Block& then = stmt.as<ir::If>()->then;
  const std::optional<Growth> growth =
      then.size() == 3 && routine_in(then[2], Routine::Set) ? as_growth(then[1]) : std::nullopt;
  if (!growth) return found;
  const ExprPtr row = ir::call(Intrinsic::ListAt, {growth->list, then[2].as<ir::Perform>()->operands[1]});
  if (any_node(is_defined, [&](const ir::Expr& node) { return ir::same_form(node, *row); })) {
    found.place = growth;
    found.row = row;
  }
  return found;
}

bool is_append(const ir::Perform& splice) {
  return is_length_of(*splice.operands[1], *splice.operands[0]) &&
         splice.operands[2]->range == ir::Range::just(0);
}

bool replaces_all(const ir::Perform& splice) {
  return splice.operands[1]->range == ir::Range::just(0) &&
         is_length_of(*splice.operands[2], *splice.operands[0]);
}

std::optional<std::pair<ExprPtr, ExprPtr>> as_identity_test(const ir::Expr& expr) {
  const auto is_boxed_list = [](const ExprPtr& boxed) { return boxed->is(Intrinsic::BoxList); };
  if (!expr.is(Intrinsic::MayBeSame) || !std::ranges::all_of(expr.operands, is_boxed_list))
    return std::nullopt;
  return {{expr.operands[0]->operands[0], expr.operands[1]->operands[0]}};
}

ListUses::ListUses(const Draft& draft, std::size_t first, bool may_grow)
    : draft_(draft), kernel_(draft.kernel) {
  ir::for_each_stmt(kernel_.body, [&](const Stmt& stmt) {
    const auto* box = stmt.as<ir::Assign>();
    if (box && box->value->type == ir::Type{ir::Handle::Boxed}) boxes_.emplace(box->variable, box->value);
  });
  do {
    has_grown_ = false;
    find_places(kernel_.body);
  } while (has_grown_ && !refusal_);
  if (!refusal_) note_block(kernel_.body, first);
  for (SharedList& list : shared_) {
    list.levels.back().is_rigid |= !may_grow;
    if (!may_grow && list.output) refuse(fmt::format("it adds to {}", list.name));
  }
  check_conflicts();
}

void ListUses::refuse(std::string reason) {
  if (!refusal_) refusal_ = {std::move(reason)};
}

std::string ListUses::name_of(const ListPlace& place) const {
  if (place.own) return own_[*place.own].name;
  return (place.depth > 0 ? "a row of " : "") + shared_[*place.shared.begin()].name;
}

Holds ListUses::holds_of(const ListPlace& place) const {
  return (place.own ? own_[*place.own].holds : shared_[*place.shared.begin()].levels[place.depth].holds)
      .value_or(Holds::Integers);
}

ListPlace ListUses::root(ListPath path, const std::string& name) {
  const auto known =
      static_cast<std::size_t>(std::ranges::find(shared_, path, &SharedList::path) - shared_.begin());
  if (known == shared_.size()) shared_.push_back({std::move(path), name});
  return {{known}};
}

// A boxed operand, or a constant field of a hash.
std::optional<ListPlace> ListUses::place_in_box(const ir::Expr& boxed) {
  if (boxed.is(Op::Select))
    return boxed.operands[2]->operands.empty() ? place_in_box(*boxed.operands[1]) : std::nullopt;
  if (const std::optional<VariableId> variable = variable_of(boxed)) {
    const auto input = std::ranges::find(kernel_.inputs, *variable, &ir::Input::variable);
    if (input != kernel_.inputs.end()) return root({input->position}, draft_.name_of(*variable));
    const auto definition = boxes_.find(*variable);
    return boxes_.count(*variable) == 1 && !ir::reads(definition->second, *variable)
               ? place_in_box(*definition->second)
               : std::nullopt;
  }
  const bool is_field = boxed.is(Intrinsic::BoxedAt) && boxed.operands[1]->as<ir::Constant>();
  const std::optional<ListPlace> hash = is_field ? place_of(*boxed.operands[0]) : std::nullopt;
  if (!hash) return std::nullopt;
  if (hash->shared.size() != 1 || hash->depth > 0)
    return refuse("it follows references from one list to the next"), std::nullopt;
  ListPath path = shared_[*hash->shared.begin()].path;
  path.fields.push_back(static_cast<std::int64_t>(boxed.operands[1]->range.least));
  return root(path, "a list in " + name_of(*hash));
}

std::optional<ListPlace> ListUses::place_of(const ir::Expr& list) {
  if (const std::optional<VariableId> variable = variable_of(list)) {
    if (const auto known = places_.find(*variable); known != places_.end()) return known->second;
    const auto input = std::ranges::find(kernel_.inputs, *variable, &ir::Input::variable);
    if (input == kernel_.inputs.end()) return std::nullopt;
    return root({input->position}, kernel_[*variable].name.empty() ? "its list" : draft_.name_of(*variable));
  }
  if (list.is(Intrinsic::UnboxList)) return place_in_box(*list.operands[0]);
  if (list.is(Op::Select)) {
    std::optional<ListPlace> one = place_of(*list.operands[1]);
    const std::optional<ListPlace> other = place_of(*list.operands[2]);
    if (!one || !other) return one ? one : other;
    if (one->own != other->own || one->depth != other->depth)
      refuse("it chooses between lists of different kinds");
    one->shared.insert(other->shared.begin(), other->shared.end());
    return one;
  }
  std::optional<ListPlace> row = list.is(Intrinsic::ListAt) ? place_of(*list.operands[0]) : std::nullopt;
  if (!row) return row;
  if (row->own || ++row->depth >= deepest_rows) {
    refuse(row->own ? "it makes arrays of arrays" : "it follows references from one list to the next");
    return std::nullopt;
  }
  for (const std::size_t whole : row->shared)
    shared_[whole].levels.resize(std::max(shared_[whole].levels.size(), row->depth + 1));
  return row;
}

void ListUses::assign_place(VariableId variable, const ListPlace& place) {
  const auto [known, is_new] = places_.try_emplace(variable, place);
  const std::size_t before = known->second.shared.size();
  known->second.shared.insert(place.shared.begin(), place.shared.end());
  has_grown_ |= is_new || known->second.shared.size() != before;
  if (known->second.own != place.own || known->second.depth != place.depth)
    refuse(fmt::format("which array {} is changes as it goes", draft_.name_of(variable)));
  if (place.own && !kernel_[variable].name.empty()) own_[*place.own].name = draft_.name_of(variable);
}

void ListUses::find_places(const Block& block) {
  for (const Stmt& stmt : block) {
    if (as_autovivification(kernel_, stmt)) continue;
    if (const ir::Perform* made = routine_in(stmt, Routine::NewList);
        made && !places_.contains(*made->result)) {
      const Int128 holds = made->operands[0]->range.least;
      own_.push_back({"a list", holds < 0 ? std::nullopt : std::optional(static_cast<Holds>(holds))});
      assign_place(*made->result, {.own = own_.size() - 1});
      if (ir::constant_truth(*made->operands[1]) == true)
        refuse("it makes a hash, and hashes stay on the host");
    }
    const auto* copy = stmt.as<ir::Assign>();
    if (const auto place = copy && is_list(*copy->value) ? place_of(*copy->value) : std::nullopt)
      assign_place(copy->variable, *place);
    ir::for_each_block(stmt, [&](const Block& inner) { find_places(inner); });
  }
}

template <class Change>
void ListUses::change_level(const ListPlace& place, const Change& change) {
  for (const std::size_t whole : place.shared) change(shared_[whole], shared_[whole].levels[place.depth]);
}

void ListUses::note_items(const ListPlace& place, Holds holds) {
  if (place.own && holds == Holds::Lists) refuse("it makes arrays of arrays");
  if (place.own && !own_[*place.own].holds) own_[*place.own].holds = holds;
  change_level(place, [&](SharedList& list, SharedList::Level& level) {
    list.is_read = true;
    level.holds = holds;
  });
}

void ListUses::note_expr(const ir::Expr& expr) {
  const auto place_or_refusal = [&](const ir::Expr& list) {
    std::optional<ListPlace> place = place_of(list);
    if (!place) refuse("it reaches lists through values that may be of several kinds");
    return place.value_or(ListPlace{});
  };
  std::span<const ExprPtr> operands = expr.operands;
  if (const auto lists = as_identity_test(expr)) {
    const ListPlace one = place_or_refusal(*lists->first);
    const ListPlace other = place_or_refusal(*lists->second);
    if (one.own ? one.own == other.own
                : std::ranges::find_first_of(one.shared, other.shared) != one.shared.end())
      refuse("it may change an array that `for`, `grep`, `sort` or the like has listed");
    return;
  }
  if ((expr.is(Op::InBounds) || expr.is(Op::FromEnd)) && operands[1]->is(Intrinsic::Length)) {
    place_or_refusal(*operands[1]->operands[0]);
    note_expr(*operands[1]->operands[0]);
    operands = operands.first(1);
  } else if (expr.is(Intrinsic::Length)) {
    change_level(place_or_refusal(*operands[0]),
                 [](SharedList& list, SharedList::Level& level) { list.is_read = level.is_rigid = true; });
  } else if (expr.is(Intrinsic::IsList)) {
    std::optional<ListPlace> row =
        operands[0]->is(Intrinsic::UnboxList) ? std::nullopt : place_of(*operands[0]);
    if (row && row->depth-- > 0)
      change_level(*row, [](SharedList&, SharedList::Level& level) { level.is_rigid = true; });
  } else if (loads_item(expr)) {
    note_items(place_or_refusal(*operands[0]), holds_for(expr.type));
  } else if (expr.is(Intrinsic::BoxList) || expr.is(Intrinsic::BoxArray)) {
    refuse("it compares references, or keeps one among other kinds of values");
  } else if (expr.is(Intrinsic::BoxAlias) || expr.is(Intrinsic::CellIn) || expr.is(Intrinsic::Unaliased)) {
    refuse("it uses an array whose elements have other names");
  } else if (expr.is(Intrinsic::PlaceInHash) || expr.is(Intrinsic::KeyCount)) {
    refuse("it changes a hash whose keys are computed");
  }
  for (const ExprPtr& operand : operands) note_expr(*operand);
}

// Padding cannot tell a place that was only made from one that was never reached.
void ListUses::note_growth(const Growth& growth, bool is_stored_to) {
  note_expr(*ir::apply(Op::InBounds, {growth.index, ir::call(Intrinsic::Length, {growth.list})}));
  change_level(place_of(*growth.list).value_or(ListPlace{}), [&](SharedList&, SharedList::Level& level) {
    (is_stored_to ? level.may_grow : level.is_rigid) = true;
  });
}

void ListUses::note_output(const ListPlace& target, const ExprPtr& item) {
  const std::optional<ListPlace> row = is_list(*item) ? place_of(*item) : std::nullopt;
  if (target.depth > 0 || target.shared.size() != 1)
    return refuse(fmt::format("it adds to {}", name_of(target)));
  if (is_list(*item) && !(row && row->own))
    return refuse(fmt::format("it puts references in {}", name_of(target)));
  SharedList& list = shared_[*target.shared.begin()];
  const Holds holds = row ? holds_of(*row) : holds_for(item->type);
  if (list.output.value_or(holds) != holds && (row || list.gets_rows))
    refuse(fmt::format("it puts rows of different kinds in {}", list.name));
  list.output = holds;
  list.gets_rows |= row.has_value();
}

// Gives a sample of what the target gets.
ExprPtr ListUses::note_splice(const ir::Perform& splice) {
  const std::vector<ExprPtr>& operands = splice.operands;
  note_expr(*ir::call(Intrinsic::Length, {operands[3]}));
  if (refusal_) return nullptr;
  const ListPlace source = place_of(*operands[3]).value();
  const auto holds = static_cast<Holds>(operands[4]->range.least);
  note_items(source, static_cast<Holds>(operands[5]->range.least));
  if (holds == Holds::Lists || holds_of(source) == Holds::Lists)
    refuse("it copies references from one list to another");
  if (holds != holds_of(source) && (holds == Holds::Integers || holds_of(source) == Holds::Boxed))
    refuse("it copies between lists that hold different kinds of values");
  return ir::call(holds == Holds::Integers    ? Intrinsic::IntegerAt
                  : holds == Holds::Fractions ? Intrinsic::FractionAt
                                              : Intrinsic::BoxedAt);
}

void ListUses::note_routine(const ir::Perform& perform) {
  const std::vector<ExprPtr>& operands = perform.operands;
  const Routine routine = perform.routine;
  if (routine == Routine::NewList || routine == Routine::Pass || routine == Routine::Locate) {
    for (const ExprPtr& operand : operands) note_expr(*operand);
    return;
  }
  if (routine == Routine::TextsSince) return refuse("it calls a sub that builds strings");
  const std::optional<ListPlace> target = place_of(*operands[0]);
  if (!target) return refuse("it reaches lists through values that may be of several kinds");
  const bool stores = routine == Routine::Set || routine == Routine::Overwrite;
  if (!has_dense_form(perform, target->own.has_value()))
    return refuse(objection_to(routine, name_of(*target)));
  const bool splices = routine == Routine::Splice;
  for (const ExprPtr& operand : splices ? std::vector{operands[0], operands[3]} : operands)
    note_expr(*operand);
  const ExprPtr item = splices ? note_splice(perform) : operands.back();
  if (refusal_) return;
  if (routine == Routine::Resize || routine == Routine::Repeat) return;
  if (target->own || (stores && !is_list(*item))) return note_items(*target, holds_for(item->type));
  note_output(*target, item);
  change_level(*target, [&](SharedList& list, SharedList::Level&) {
    (stores ? list.gets_rows_by_index : list.is_appended_to) = true;
  });
}

void ListUses::note_block(const Block& block, std::size_t first) {
  for (std::size_t at = first; at < block.size() && !refusal_; ++at) {
    const Stmt& stmt = block[at];
    const std::span<const Stmt> rest = std::span(block).subspan(at + 1);
    const std::optional<Growth> growth = as_growth(stmt);
    const auto* check = stmt.as<ir::Check>();
    if (const std::optional<Autovivification> made = as_autovivification(kernel_, stmt)) {
      std::optional<ListPlace> row = made->row ? place_of(*made->row) : std::nullopt;
      if (row) note_growth(*made->place, lead_to_store(rest, {made->row}));
      if (row) note_items(*row, made->holds);
      if (!row) note_expr(*made->is_defined);
    } else if (growth && !place_of(*growth->list).value_or(ListPlace{}).own) {
      note_growth(*growth, routine_in(stmt.as<ir::If>()->then.back(), Routine::Reach) &&
                               lead_to_store(rest, {growth->list}));
    } else if (check) {
      // A row that is missing fails this or the next check alike.
      note_expr(check->condition->is(Intrinsic::IsList) ? *check->condition->operands[0] : *check->condition);
    } else if (const auto* perform = stmt.as<ir::Perform>()) {
      note_routine(*perform);
    } else {
      ir::for_each_expr(stmt, [&](const ExprPtr& expr) { note_expr(*expr); });
      ir::for_each_block(stmt, [&](const Block& inner) { note_block(inner); });
    }
  }
}

void ListUses::check_conflicts() {
  for (const SharedList& list : shared_) {
    if (list.output && (list.is_read || (list.is_appended_to && list.gets_rows_by_index)))
      refuse(fmt::format("it looks at {} while it adds to it", list.name));
    for (const SharedList::Level& level : std::span(list.levels).first(list.levels.size() - 1)) {
      if (level.holds.value_or(Holds::Lists) != Holds::Lists)
        refuse(fmt::format("{} holds both numbers and rows", list.name));
    }
  }
  for (const auto& [variable, place] : places_) {
    for (const std::size_t whole : place.shared) {
      const SharedList& one = shared_[whole];
      const SharedList& other = shared_[*place.shared.begin()];
      const bool are_alike = one.levels.size() == other.levels.size() &&
                             one.levels.back().holds == other.levels.back().holds &&
                             one.is_padded(one.levels.size() - 1) == other.is_padded(one.levels.size() - 1) &&
                             one.is_padded(0) == other.is_padded(0);
      if (!are_alike) refuse(fmt::format("which array {} is changes as it goes", draft_.name_of(variable)));
    }
  }
}

}  // namespace percuda::parallel
