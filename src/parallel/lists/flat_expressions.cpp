#include "src/parallel/lists/flat_expressions.hpp"

#include <algorithm>

#include "src/analysis/uses.hpp"
#include "src/parallel/items.hpp"
#include "src/prelude/text.hpp"

namespace percuda::parallel {

FlatExpressions::FlatExpressions(Draft& draft, ListClasses& classes, const Layouts& layouts)
    : draft_(draft),
      kernel_(draft.kernel),
      classes_(classes),
      layouts_(layouts),
      assigned_(ir::variables_set_in(kernel_.body)),
      views_(draft, classes, layouts) {
  if (layouts.has(Layout::Image)) image_.emplace(draft);
  if (layouts.has(Layout::Arena)) arena_.emplace(draft);
  for (const std::size_t id : classes.all()) {
    const ListClass& list = classes[id];
    if (list.holds == Holds::Boxed && !list.parts.empty() && (list.is_hash() || !list.stored_places.empty()))
      draft.image.least_places = std::max(draft.image.least_places, list.parts.rbegin()->first + 1);
  }
}

const FlatMemory& FlatExpressions::memory_of(const ir::Expr& list) {
  if (layout_of(list) == Layout::Arena) return arena_.value();
  return image_.value();
}

ExprPtr FlatExpressions::slot_of(const ir::Expr& load) {
  return memory_of(*load.operands[0]).slot_of(reference(load.operands[0]), rewritten(load.operands[1]));
}

// If the value comes from the host: it is an operand, or an item of a dense list.
std::optional<ListPath> FlatExpressions::path_to(const ir::Expr& value) {
  if (layout_of(value) != Layout::Image) return std::nullopt;
  if (loads_item(value) && layout_of(*value.operands[0]) == Layout::Dense)
    return layouts_.path_of(classes_.of(value));
  const auto input = std::ranges::find(kernel_.inputs, variable_of(value), &ir::Input::variable);
  return input == kernel_.inputs.end() ? std::nullopt : std::optional(ListPath{input->position});
}

bool FlatExpressions::is_replaced(VariableId variable) {
  if (!assigned_.contains(variable) || !std::holds_alternative<ir::Handle>(kernel_[variable].type))
    return false;
  const std::size_t id = classes_.of(variable);
  const bool is_box = kernel_[variable].type == ir::Type{ir::Handle::Boxed};
  return layouts_.of(id) == Layout::Dense ? is_box && !classes_[id].is_list
                                          : !is_box || layouts_.of(id) != Layout::Keyed;
}

const std::vector<VariableId>& FlatExpressions::variables_for(VariableId variable) {
  const auto [entry, is_new] = variables_.try_emplace(variable);
  if (!is_new) return entry->second;
  const ir::Variable whole = kernel_[variable];
  std::vector<Primitive> types{Primitive::I64, Primitive::I64};
  if (whole.type == ir::Type{ir::Handle::Boxed}) types.insert(types.end(), {Primitive::F64, Primitive::I64});
  for (const Primitive type : types) {
    entry->second.push_back(ir::add_variable(kernel_, whole.name, type));
    kernel_[entry->second.back()].sigil = whole.sigil;
  }
  return entry->second;
}

std::vector<ExprPtr> FlatExpressions::values_for(const ir::Assign& copy, Block& code, Span span) {
  const ExprPtr& value = copy.value;
  const std::size_t id = classes_.of(copy.variable);
  std::vector<ExprPtr> values;
  if (is_list_typed(*value)) {
    values = {layouts_.of(id) == Layout::Keyed
                  ? ir::convert(Primitive::I64, on_list(ir::call(Intrinsic::IsList, {value})))
                  : reference(value)};
  } else {
    const BoxParts box = has_parts(*value)
                             ? parts(value)
                             : BoxParts::of(hold(kernel_, with_rewritten_operands(value), code, span));
    values = {box.bits, box.tag, box.number};
  }
  if (layouts_.of(id) == Layout::Image && layouts_.array_of_records(id))
    values.push_back(index_of_record(value));
  return values;
}

ExprPtr FlatExpressions::index_of_record(const ExprPtr& record) {
  const std::vector<ExprPtr>& operands = record->operands;
  if (const std::optional<VariableId> variable = variable_of(*record))
    return ir::read(kernel_, variables_for(*variable).back());
  if (record->is(Intrinsic::ListAt)) return rewritten(operands[1]);
  if (record->is(Intrinsic::BoxList) || record->is(Intrinsic::UnboxList)) return index_of_record(operands[0]);
  if (!record->is(Op::Select)) return word(0);
  // Nothing is read through a record that is undef.
  if (operands[2]->is(Intrinsic::NoList)) return index_of_record(operands[1]);
  return ir::apply(Op::Select,
                   {rewritten(operands[0]), index_of_record(operands[1]), index_of_record(operands[2])});
}

ExprPtr FlatExpressions::index_in_view(const ExprPtr& list, const ExprPtr& place) {
  return layout_of(*list) == Layout::Keyed ? rewritten(place) : index_of_record(list);
}

ExprPtr FlatExpressions::reference(const ExprPtr& list) {
  const std::vector<ExprPtr>& operands = list->operands;
  if (list->is(Intrinsic::NoList)) return word(0);
  if (const std::optional<ListPath> path = path_to(*list))
    return FlatMemory::list_in(image_.value().root(*path));
  if (const std::optional<VariableId> variable = variable_of(*list))
    return ir::with_range(ir::read(kernel_, variables_for(*variable).front()), {0, ListImage::most_slots});
  if (list->is(Op::Select))
    return ir::apply(Op::Select, {rewritten(operands[0]), reference(operands[1]), reference(operands[2])});
  if (list->is(Intrinsic::UnboxList)) return FlatMemory::list_in(parts(operands[0]));
  return memory_of(*operands[0]).item_at(slot_of(*list), Holds::Lists);
}

// Whether its parts can be had without computing the box.
bool FlatExpressions::has_parts(const ir::Expr& boxed) {
  const auto is_flat = [&](const ExprPtr& list) { return layout_of(*list) != Layout::Dense; };
  if (boxed.is(Intrinsic::BoxedAt) || boxed.is(Intrinsic::BoxList))
    return is_flat(boxed.operands[0]) || path_to(boxed);
  if (boxed.is(Op::Select)) return !classes_[classes_.of(boxed)].is_list || layout_of(boxed) != Layout::Dense;
  if (const std::optional<VariableId> variable = variable_of(boxed))
    return is_replaced(*variable) || path_to(boxed);
  return number_boxed_by(boxed) || boxed.is(Intrinsic::BoxText) || boxed.is(Intrinsic::Box) ||
         boxed.operands.empty();
}

BoxParts FlatExpressions::parts(const ExprPtr& boxed) {
  const std::vector<ExprPtr>& operands = boxed->operands;
  if (!has_parts(*boxed)) return BoxParts::of(with_rewritten_operands(boxed));
  if (const std::optional<ListPath> path = path_to(*boxed)) return image_.value().root(*path);
  if (const std::optional<VariableId> variable = variable_of(*boxed)) {
    const std::vector<VariableId>& own = variables_for(*variable);
    return {ir::read(kernel_, own[0]), ir::read(kernel_, own[1]), ir::read(kernel_, own[2])};
  }
  if (boxed->is(Op::Select))
    return BoxParts::choice(rewritten(operands[0]), parts(operands[1]), parts(operands[2]));
  if (boxed->is(Intrinsic::BoxedAt)) {
    const ExprPtr view = views_.list_for(classes_.of(*operands[0]), *operands[1]);
    return view ? views_.load(view, index_in_view(operands[0], operands[1]))
                : memory_of(*operands[0]).box_at(slot_of(*boxed));
  }
  if (!boxed->is(Intrinsic::BoxList)) return BoxParts::of(with_rewritten_operands(boxed));

  const ExprPtr zero = ir::integer(Primitive::F64, 0);
  if (layout_of(*boxed) == Layout::Keyed) return {word(1), tag_word(pc::Tag::Hash), zero};
  const ExprPtr list = reference(operands[0]);
  const ExprPtr own_tag = tag_word(classes_[classes_.of(*boxed)].is_hash() ? pc::Tag::Hash : pc::Tag::List);
  const ExprPtr tag =
      layout_of(*boxed) == Layout::Image
          ? image_.value().tag_of(list)
          : ir::apply(Op::Select, {is_equal(list, word(0)), tag_word(pc::Tag::Undef), own_tag});
  return {memory_of(*boxed).bits_of(list), tag, zero};
}

// The host gives the length of an operand, so that the cost model knows it.
ExprPtr FlatExpressions::length_of(const ExprPtr& list) {
  const std::size_t id = classes_.of(*list);
  if (layouts_.of(id) == Layout::Keyed) return ir::call(Intrinsic::Length, {views_.values_of(id)});
  const std::optional<ListPath> path = layouts_.path_of(id);
  if (!path || !path->fields.empty() || !is_list_typed(*draft_.operands[path->operand]))
    return memory_of(*list).length(reference(list));
  ExprPtr& known = lengths_[path->operand];
  const ExprPtr length = ir::call(Intrinsic::Length, {draft_.operands[path->operand]});
  if (!known) known = draft_.add_operand(length, "length", length->range);
  return known;
}

ExprPtr FlatExpressions::place_of_key(const ir::Expr& lookup) {
  const ExprPtr& pool = lookup.operands[0];
  const ExprPtr& hash = lookup.operands[1];
  const ExprPtr key = rewritten(lookup.operands[2]);
  const ExprPtr place = layout_of(*hash) == Layout::Keyed
                            ? views_.place_of_key(classes_.of(*hash), pool, key)
                            : image_.value().place_of_key(pool, reference(hash), key);
  // A negative number keeps a large part of its bits, and so is past the end of any hash.
  return ir::with_range(ir::apply(Op::BitAnd, {place, word(pc::no_key)}), {0, pc::no_key});
}

// Its first operand is a list that is not dense.
ExprPtr FlatExpressions::on_list(const ExprPtr& expr) {
  const ExprPtr& list = expr->operands[0];
  if (expr->is(Intrinsic::Length)) return length_of(list);
  if (expr->is(Intrinsic::KeyCount)) return image_.value().key_count(reference(list));
  if (!expr->is(Intrinsic::IsList)) {
    const ExprPtr item = memory_of(*list).item_at(slot_of(*expr), holds_for(expr->type));
    return expr->is(Intrinsic::IntegerAt) ? ir::with_range(item, expr->range) : item;
  }
  if (layout_of(*list) != Layout::Keyed) return ir::apply(Op::NotEqual, {reference(list), word(0)});
  if (list->is(Op::Select)) {
    const auto arm = [&](std::size_t at) { return ir::call(Intrinsic::IsList, {list->operands[at]}); };
    return rewritten(ir::select(Primitive::Bool, list->operands[0], arm(1), arm(2)));
  }
  // The runtime has found the hash.
  const std::optional<VariableId> variable = variable_of(*list);
  return variable && is_replaced(*variable) ? as_type(Primitive::Bool, reference(list)) : ir::boolean(true);
}

ExprPtr FlatExpressions::with_rewritten_operands(const ExprPtr& expr) {
  std::vector<ExprPtr> operands;
  operands.reserve(expr->operands.size());
  for (const ExprPtr& operand : expr->operands) operands.push_back(rewritten(operand));
  return ir::with_operands(expr, std::move(operands));
}

ExprPtr FlatExpressions::rewritten(const ExprPtr& expr) {
  if (is_boxed(*expr)) {
    const bool is_plain = number_boxed_by(*expr) || expr->is(Intrinsic::BoxText) ||
                          (expr->operands.empty() && !variable_of(*expr));
    return !is_plain && has_parts(*expr) ? parts(expr).box() : with_rewritten_operands(expr);
  }
  const auto* intrinsic = expr->as<Intrinsic>();
  if (!intrinsic || expr->operands.empty()) return with_rewritten_operands(expr);

  const ExprPtr& first = expr->operands[0];
  const auto is_flat = [&](const ExprPtr& value) { return layout_of(*value) != Layout::Dense; };
  if (*intrinsic == Intrinsic::PlaceInHash && is_flat(expr->operands[1])) return place_of_key(*expr);
  if (*intrinsic == Intrinsic::MayBeSame && std::ranges::any_of(expr->operands, is_flat)) {
    if (layout_of(*first) != layout_of(*expr->operands[1])) return ir::boolean(false);
    return is_equal(parts(first).bits, parts(expr->operands[1]).bits);
  }
  if (is_list_typed(*first) && is_flat(first)) return on_list(expr);
  const ExprPtr unboxed =
      is_boxed(*first) && has_parts(*first) ? parts(first).unboxed_by(*intrinsic) : nullptr;
  return unboxed ? unboxed : with_rewritten_operands(expr);
}

}  // namespace percuda::parallel
