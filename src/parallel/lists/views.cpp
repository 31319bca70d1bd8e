#include "src/parallel/lists/views.hpp"

#include <algorithm>

#include "src/parallel/control.hpp"
#include "src/parallel/items.hpp"

namespace percuda::parallel {

Views::Views(Draft& draft, ListClasses& classes, const Layouts& layouts)
    : draft_(draft), classes_(classes), layouts_(layouts) {
  std::multimap<VariableId, ExprPtr> values;
  ir::for_each_stmt(draft.kernel.body, [&](const Stmt& stmt) {
    if (const auto* copy = stmt.as<ir::Assign>(); copy && is_boxed(*copy->value))
      values.emplace(copy->variable, copy->value);
  });
  ir::for_each_stmt(draft.kernel.body, [&](const Stmt& stmt) {
    if (const auto* perform = stmt.as<ir::Perform>(); perform && stores_item(*perform))
      note_store(*perform, values);
  });
}

// A view holds plain numbers if all that is stored in it is plainly of one kind.
void Views::note_store(const ir::Perform& store, const std::multimap<VariableId, ExprPtr>& values) {
  const std::size_t id = classes_.of(*store.operands[0]);
  const bool is_keyed = layouts_.of(id) == Layout::Keyed;
  const bool is_field = layouts_.of(id) == Layout::Image && layouts_.array_of_records(id);
  if ((!is_keyed && !is_field) || !is_boxed(*store.operands[2]) || store.operands[2]->is(Intrinsic::BoxList))
    return;
  const std::optional<VariableId> variable = variable_of(*store.operands[2]);
  const ExprPtr number = number_boxed_by(
      variable && values.count(*variable) == 1 ? *values.find(*variable)->second : *store.operands[2]);
  const Holds holds = number ? holds_for(number->type) : Holds::Boxed;
  Holds& known = holds_.try_emplace({id, is_keyed ? std::nullopt : constant_place(*store.operands[1])}, holds)
                     .first->second;
  if (known != holds) known = Holds::Boxed;
  if (is_keyed && known == Holds::Boxed)
    refusal_ = {"it puts other values than numbers of one kind in a hash"};
}

const Views::Made& Views::view(std::size_t id, std::optional<std::int64_t> field) {
  if (const auto known = made_.find({id, field}); known != made_.end()) return known->second;
  ListView view{layouts_.path_of(field ? layouts_.array_of_records(id).value() : id).value(), field,
                holds_.at({id, field})};
  ir::Kernel& kernel = draft_.kernel;
  if (!field) {
    view.keys = {draft_.add_array("@keys", Storage::I64, 1), draft_.add_array("@new_keys", Storage::I64, 1)};
    kernel[view.keys->new_keys].sharing = ir::Sharing::Updated;
    if (!draft_.trial) draft_.trial = draft_.add_array("@trial", Storage::I64, 1);
  }

  // The operand only gives it a number.
  const ir::Variable base =
      kernel[std::ranges::find(kernel.inputs, view.base.operand, &ir::Input::position)->variable];
  const VariableId list = ir::add_variable(kernel, base.name, ir::Handle::List);
  kernel[list].sigil = base.sigil;
  const std::size_t operand = draft_.operands.size();
  kernel.inputs.push_back({list, ir::Input::From::Argument, operand});
  draft_.operands.push_back(ExprPtr(draft_.operands[view.base.operand]));
  draft_.views[operand] = std::move(view);
  return made_[{id, field}] = {ir::read(kernel, list), operand};
}

ExprPtr Views::list_for(std::size_t id, const ir::Expr& index) {
  if (layouts_.of(id) == Layout::Keyed) return values_of(id);
  const std::optional<std::int64_t> field = constant_place(index);
  return field && holds_.contains({id, field}) ? view(id, field).list : nullptr;
}

Holds Views::holds_of(const ir::Expr& list) const {
  return holds_.at(std::ranges::find_if(made_, [&](const auto& entry) {
                     return entry.second.list.get() == &list;
                   })->first);
}

BoxParts Views::load(const ExprPtr& list, const ExprPtr& index) const {
  const ExprPtr item = item_in(list, index, holds_of(*list));
  return is_boxed(*item) ? BoxParts::of(item) : BoxParts::of_item(item);
}

Block Views::store(const ExprPtr& list, const ExprPtr& index, const BoxParts& item, Span span) const {
  const Holds holds = holds_of(*list);
  Block code;
  if (holds == Holds::Integers) code.push_back(bail_out_unless(negated(is_hole(item.bits)), span));
  const ExprPtr stored = holds == Holds::Boxed      ? item.box()
                         : holds == Holds::Integers ? item.bits
                                                    : item.number;
  code.push_back({span, ir::Perform{Routine::Set, {list, index, stored}}});
  return code;
}

ExprPtr Views::place_of_key(std::size_t hash, const ExprPtr& pool, const ExprPtr& key) {
  const ArrayId table = draft_.views.at(view(hash, std::nullopt).operand).keys.value().table;
  pool_ = pool;
  return ir::call(Intrinsic::PlaceInTable, {pool, ir::whole_array(draft_.kernel, table), word(0), key});
}

// Of the keys that fall on one element the greatest wins, so each run finds the same ones.
Block Views::log_key(std::size_t hash, const BoxParts& key, VariableId place, Span span) {
  ir::Kernel& kernel = draft_.kernel;
  const ExprPtr log =
      ir::whole_array(kernel, draft_.views.at(view(hash, std::nullopt).operand).keys.value().new_keys);
  const auto has_tag = [&](pc::Tag tag) { return is_equal(key.tag, tag_word(tag)); };
  Block code;
  const ExprPtr is_text = hold(kernel, has_tag(pc::Tag::Text), code, span);
  const ExprPtr whole = hold(
      kernel,
      ir::apply(Op::Select, {has_tag(pc::Tag::Fraction), ir::convert(Primitive::I64, key.number), key.bits}),
      code, span);
  const ExprPtr is_modest = both(is_within(whole, {1 - KeyArrays::integer_bias, KeyArrays::integer_bias - 1}),
                                 negated(both(has_tag(pc::Tag::Natural), is_less(whole, word(0)))));
  code.push_back(bail_out_unless(ir::apply(Op::Or, {is_text, is_modest}), span));
  const ExprPtr doubled =
      ir::apply(Op::WrapMultiply,
                {ir::apply(Op::WrapAdd,
                           {whole, ir::apply(Op::Select, {is_text, word(0), word(KeyArrays::integer_bias)})}),
                 word(2)});
  const ExprPtr entry =
      hold(kernel, ir::apply(Op::BitOr, {doubled, ir::convert(Primitive::I64, is_text)}), code, span);
  const ExprPtr digest =
      ir::with_range(minus(word(-1), place_of_key(hash, pool_, key.box())), {0, INT32_MAX});
  const ExprPtr at =
      hold(kernel, ir::apply(Op::BitAnd, {digest, minus(extent_of(kernel, log), word(1))}), code, span);
  code.push_back(update_of(kernel, Combiner::Greatest, Op::Less, log, at, entry, span));
  code.push_back(assign(place, minus(ir::call(Intrinsic::Length, {values_of(hash)}), word(1)), span));
  return code;
}

}  // namespace percuda::parallel
