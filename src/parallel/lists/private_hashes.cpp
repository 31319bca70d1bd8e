#include "src/parallel/lists/private_hashes.hpp"

#include <algorithm>

#include "src/parallel/items.hpp"
#include "src/parallel/lists/boxes.hpp"
#include "src/parallel/lists/classes.hpp"
#include "src/prelude/list.hpp"
#include "src/prelude/text.hpp"

namespace percuda::parallel {
namespace {

constexpr int first_slots = 16;

ExprPtr length_of(const ExprPtr& list) { return ir::call(Intrinsic::Length, {list}); }

class HashExpander {
 public:
  HashExpander(ir::Kernel& kernel, ListClasses& classes, std::size_t hashes)
      : kernel_(kernel), classes_(classes), hashes_(hashes) {
    ir::for_each_stmt(kernel.body, [&](const Stmt& stmt) {
      if (const auto* copy = stmt.as<ir::Assign>(); copy && is_boxed(*copy->value))
        boxes_.emplace(copy->variable, copy->value);
      if (const ir::Perform* deletion = routine_in(stmt, Routine::DeleteKey))
        has_deletions_ |= is_hash(*deletion->operands[0]);
    });
  }

  std::optional<Block> run() {
    Block body = rewritten(kernel_.body);
    return suits_ ? std::optional(std::move(body)) : std::nullopt;
  }

 private:
  struct Table {
    ExprPtr values;
    ExprPtr keys;
    ExprPtr places;  // A power of two of them, and at most half are in use.
  };

  bool is_hash(const ir::Expr& value) { return is_list_typed(value) && classes_.of(value) == hashes_; }
  ExprPtr held(const ExprPtr& value, Block& out) { return hold(kernel_, value, out, span_); }
  Stmt act(Routine routine, std::vector<ExprPtr> operands) const {
    return {span_, ir::Perform{routine, std::move(operands)}};
  }

  Table table_of(const ExprPtr& hash) {
    suits_ &= variable_of(*hash).has_value();
    const auto list = [&] { return ir::read(kernel_, ir::add_variable(kernel_, "", ir::Handle::List)); };
    const auto [entry, is_new] = tables_.try_emplace(variable_of(*hash));
    if (is_new) entry->second = {hash, list(), list()};
    return entry->second;
  }

  ExprPtr integer_in(const ExprPtr& key) {
    const std::optional<VariableId> variable = variable_of(*key);
    const ExprPtr number =
        number_boxed_by(variable && boxes_.count(*variable) == 1 ? *boxes_.find(*variable)->second : *key);
    suits_ &= number && ir::is_integer(number->type) && number->range.least >= INT64_MIN &&
              number->range.greatest <= INT64_MAX;
    return ir::call(Intrinsic::UnboxSigned, {key});
  }

  // The slot that has the key's place, or else a hole.
  ExprPtr probe(const Table& table, const ExprPtr& key, Block& out) {
    const auto wrapped = [&](const ExprPtr& slot) {
      return ir::apply(Op::BitAnd, {slot, minus(length_of(table.places), word(1))});
    };
    const ExprPtr mixed = times(ir::with_range(ir::apply(Op::BitAnd, {key, word(INT32_MAX)}), {0, INT32_MAX}),
                                word(2'654'435'761));
    ExprPtr slot = held(wrapped(ir::apply(Op::Quotient, {mixed, word(1 << 20)})), out);
    const ExprPtr place = item_in(table.places, slot, Holds::Integers);
    const ExprPtr is_other =
        both(is_at_most(word(0), place), negated(is_equal(item_in(table.keys, place, Holds::Integers), key)));
    out.push_back(repeat_while(static_cast<ir::LabelId>(next_label_++), is_other,
                               {assign(*variable_of(*slot), wrapped(plus(slot, word(1))), span_)}, span_));
    return slot;
  }

  ExprPtr find(const Table& table, const ExprPtr& key, Block& out) {
    const ExprPtr place =
        held(item_in(table.places, probe(table, held(key, out), out), Holds::Integers), out);
    return held(ir::apply(Op::Select, {is_less(place, word(0)), word(pc::no_key), place}), out);
  }

  ExprPtr add(const Table& table, const ExprPtr& key, Block& out) {
    ExprPtr place = held(length_of(table.keys), out);
    const ExprPtr first = held(place, out);
    ir::append(out, {act(Routine::Add, {table.keys, held(key, out)}),
                     act(Routine::Add, {table.values, ir::call(Intrinsic::BoxMissing)})});
    const ExprPtr slots = held(length_of(table.places), out);
    out.push_back(when(is_at_most(slots, plus(place, place)),
                       {act(Routine::Resize, {table.places, word(0)}),
                        act(Routine::Resize, {table.places, times(slots, word(4))}),
                        assign(*variable_of(*first), word(0), span_)},
                       span_));
    out.push_back(count_up(kernel_, first, plus(place, word(1)), span_, [&](const ExprPtr& at) {
      Block code;
      const ExprPtr slot = probe(table, held(item_in(table.keys, at, Holds::Integers), code), code);
      code.push_back(act(Routine::Set, {table.places, slot, at}));
      return code;
    }));
    return place;
  }

  void make(const Table& table, Block& out) const {
    for (const ExprPtr& list : {table.values, table.keys, table.places}) {
      const Holds holds = list == table.values ? Holds::Boxed : Holds::Integers;
      out.push_back({span_, ir::Perform{Routine::NewList,
                                        {word(static_cast<int>(holds)), ir::boolean(false), word(0)},
                                        variable_of(*list)}});
    }
    out.push_back(act(Routine::Resize, {table.places, word(first_slots)}));
  }

  void add_pairs(const Table& table, const ExprPtr& pairs, Block& out) {
    suits_ &= classes_[classes_.of(*pairs)].holds == Holds::Integers;
    out.push_back(count_up(
        kernel_, word(0), ir::apply(Op::Quotient, {length_of(pairs), word(2)}), span_,
        [&](const ExprPtr& at) {
          Block code;
          const ExprPtr key = held(item_in(pairs, plus(at, at), Holds::Integers), code);
          const ExprPtr value = held(item_in(pairs, plus(plus(at, at), word(1)), Holds::Integers), code);
          code.push_back(bail_out_unless(both(negated(is_hole(key)), negated(is_hole(value))), span_));
          const ExprPtr place = find(table, key, code);
          Block adding;
          const ExprPtr added = add(table, key, adding);
          adding.push_back(assign(*variable_of(*place), added, span_));
          ir::append(code, {when(is_equal(place, word(pc::no_key)), std::move(adding), span_),
                            act(Routine::Set, {table.values, place, boxed(value)})});
          return code;
        }));
  }

  void append_values(const ExprPtr& target, const ExprPtr& values, Block& out) {
    const std::optional<Holds> holds = classes_[classes_.of(*target)].holds;
    suits_ &= holds && holds != Holds::Lists && !has_deletions_;
    if (!suits_) return;
    out.push_back(count_up(kernel_, word(0), length_of(values), span_, [&](const ExprPtr& at) {
      Block code;
      ExprPtr item = held(item_in(values, at, Holds::Boxed), code);
      if (holds != Holds::Boxed) {
        const ExprPtr tag = ir::call(Intrinsic::TagOf, {item});
        const ExprPtr fraction = tag_word(pc::Tag::Fraction);
        code.push_back(bail_out_unless(
            holds == Holds::Integers ? is_less(tag, fraction) : is_equal(tag, fraction), span_));
        item = ir::call(holds == Holds::Integers ? Intrinsic::UnboxSigned : Intrinsic::UnboxFraction, {item});
      }
      code.push_back(act(Routine::Add, {target, item}));
      return code;
    }));
  }

  // The hash is its first operand.
  void edit(const ir::Perform& perform, Block& out) {
    const std::vector<ExprPtr>& operands = perform.operands;
    const Table table = table_of(operands[0]);
    if (perform.routine == Routine::Merge) return add_pairs(table, operands[1], out);
    if (perform.routine == Routine::AddKey) {
      const ExprPtr place = add(table, integer_in(operands[1]), out);
      return out.push_back(assign(*perform.result, place, span_));
    }
    const bool is_deletion = perform.routine == Routine::DeleteKey;
    suits_ &= (is_deletion || stores_item(perform)) && !constant_place(*operands[1]);
    if (suits_)
      out.push_back(act(Routine::Set, {table.values, operands[1],
                                       is_deletion ? ir::call(Intrinsic::BoxMissing) : operands[2]}));
  }

  // A search goes before its statement, so a key that may not be reached must be safe to compute.
  ExprPtr rewritten(const ExprPtr& expr, bool is_reached, Block& out) {
    const bool is_lazy = expr->is(Op::Select) || expr->is(Op::And) || expr->is(Op::Or);
    std::vector<ExprPtr> operands;
    for (const ExprPtr& operand : expr->operands)
      operands.push_back(rewritten(operand, is_reached && (!is_lazy || operands.empty()), out));
    if (std::ranges::none_of(expr->operands, [&](const ExprPtr& operand) { return is_hash(*operand); }))
      return ir::with_operands(expr, std::move(operands));
    if (expr->is(Intrinsic::PlaceInHash)) {
      const auto may_fail = [](const ir::Expr& node) {
        return loads_item(node) || node.is(Op::Load) || divides_integers(node);
      };
      suits_ &= is_reached || !any_node(operands[2], may_fail);
      return ir::with_range(find(table_of(operands[1]), integer_in(operands[2]), out), expr->range);
    }
    if (expr->is(Intrinsic::KeyCount) && !has_deletions_)
      return ir::with_range(length_of(operands[0]), expr->range);
    suits_ &= expr->is(Intrinsic::Length) || expr->is(Intrinsic::IsList) ||
              (loads_item(*expr) && !constant_place(*operands[1]));
    return ir::with_operands(expr, std::move(operands));
  }

  void rewrite(const Stmt& original, Block& out) {
    Stmt stmt = ir::with_blocks(original, [&](const Block& inner) { return rewritten(inner); });
    span_ = stmt.span;
    ir::for_each_expr(stmt, [&](ExprPtr& expr) { expr = rewritten(expr, true, out); });
    if (const auto* copy = original.as<ir::Assign>(); copy && is_hash(*copy->value)) {
      const Table from = table_of(copy->value);
      const Table to = table_of(ir::read(kernel_, copy->variable));
      ir::append(out, {assign(*variable_of(*to.keys), from.keys, span_),
                       assign(*variable_of(*to.places), from.places, span_)});
    }
    const auto* perform = stmt.as<ir::Perform>();
    if (!perform) return out.push_back(std::move(stmt));
    const std::vector<ExprPtr>& operands = perform->operands;
    if (perform->routine == Routine::NewList && classes_.of(*perform->result) == hashes_)
      return make(table_of(ir::read(kernel_, *perform->result)), out);
    const auto hash =
        std::ranges::find_if(operands, [&](const ExprPtr& operand) { return is_hash(*operand); });
    if (hash == operands.end()) return out.push_back(std::move(stmt));
    if (hash == operands.begin()) return edit(*perform, out);
    suits_ &= perform->routine == Routine::AddEntries &&
              operands[2]->range == ir::Range::just(static_cast<int>(pc::Entries::Values));
    append_values(operands[0], *hash, out);
  }

  Block rewritten(const Block& block) {
    Block out;
    for (const Stmt& stmt : block) rewrite(stmt, out);
    return out;
  }

  ir::Kernel& kernel_;
  ListClasses& classes_;
  std::size_t hashes_;
  std::multimap<VariableId, ExprPtr> boxes_;
  std::map<std::optional<VariableId>, Table> tables_;
  std::uint32_t next_label_ = ir::first_free_label(kernel_.body);
  Span span_;
  bool has_deletions_ = false;
  bool suits_ = true;
};

// Whether there was one. The classes are found anew for each.
bool expand_one(ir::Kernel& kernel) {
  ListClasses classes(kernel);
  for (const std::size_t id : classes.all()) {
    const ListClass& list = classes[id];
    if (!list.has_lookups || list.makers.empty() || !list.is_hash() || !list.operands.empty() ||
        list.is_item || list.is_stored)
      continue;
    std::optional<Block> body = HashExpander(kernel, classes, id).run();
    if (body) kernel.body = std::move(*body);
    return body.has_value();
  }
  return false;
}

}  // namespace

void expand_private_hashes(ir::Kernel& kernel) {
  while (expand_one(kernel)) {
  }
}

}  // namespace percuda::parallel
