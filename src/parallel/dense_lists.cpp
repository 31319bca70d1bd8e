#include "src/parallel/dense_lists.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "src/analysis/liveness.hpp"
#include "src/ir/extract.hpp"
#include "src/parallel/items.hpp"
#include "src/parallel/list_uses.hpp"
#include "src/parallel/private_lists.hpp"
#include "src/prelude/boxed.hpp"

namespace percuda::parallel {
namespace {

bool is_list(const ir::Type& type) { return type == ir::Type{ir::Handle::List}; }

class ListRewriter {
 public:
  ListRewriter(Draft& draft, ListUses& uses)
      : draft_(draft), kernel_(draft.kernel), uses_(uses), liveness_(kernel_.body) {
    for (const SharedList& list : uses.shared())
      shared_.push_back(list.output ? add_output(list) : add_packed(list));
    for (const PrivateList& list : uses.own())
      own_.emplace_back(draft, list.name, list.holds.value_or(Holds::Integers));
  }

  std::optional<Refusal> run(std::size_t first) {
    Block body;
    for (const auto& [array, cursor] : draft_.cursors) body.push_back(assign(cursor, word(0)));
    for (std::size_t at = 0; at < kernel_.body.size(); ++at) {
      is_in_prologue_ = at < first;
      rewrite(kernel_.body[at], body);
    }
    kernel_.body = std::move(body);
    std::erase_if(kernel_.inputs,
                  [&](const ir::Input& input) { return is_list(kernel_[input.variable].type); });
    if (!refusal_) ir::infer_origins(kernel_);
    return refusal_;
  }

 private:
  // What stands for a variable that holds a list.
  struct Holder {
    std::optional<VariableId> row;
    VariableId is_defined;
  };

  ArrayId add_packed(const SharedList& list) {
    PackedList packed{list.path, {}, list.levels.back().holds.value_or(Holds::Lists) != Holds::Lists};
    for (std::size_t depth = 0; depth < list.levels.size(); ++depth)
      packed.levels.push_back({list.is_padded(depth), list.levels[depth].holds.value_or(Holds::Lists)});
    const Holds holds = packed.levels.back().holds;
    const Storage storage = packed.has_items ? storage_for(holds) : Storage::U8;
    return draft_.add_array(list.name, storage, static_cast<int>(list.levels.size()) + axes_of_item(holds),
                            packed);
  }

  ArrayId add_output(const SharedList& list) {
    ListOutput output{list.path, *list.output, list.is_appended_to};
    if (list.gets_rows) output.lengths = draft_.add_array(list.name, Storage::I64, 1);
    const int rank = (list.gets_rows ? 2 : 1) + axes_of_item(output.holds);
    const ArrayId array = draft_.add_array(list.name, storage_for(output.holds), rank, output);
    if (output.appends) draft_.cursors[array] = ir::add_variable(kernel_, "", Primitive::I64);
    return array;
  }

  bool is_output(const ListPlace& place) const {
    return !place.own && uses_.shared()[*place.shared.begin()].output;
  }
  ListPlace place_of(const ir::Expr& list) { return uses_.place_of(list).value(); }

  ir::ArrayType type_of(const ListPlace& place) const {
    const ir::Array& first = kernel_[shared_[*place.shared.begin()]];
    ir::ArrayType type{first.storage, first.rank - static_cast<int>(place.depth)};
    for (const std::size_t whole : place.shared) type.origins.push_back(shared_[whole]);
    return type;
  }

  const Holder& holder_of(VariableId variable, const ListPlace& place) {
    const auto [entry, is_new] = holders_.try_emplace(variable);
    if (!is_new) return entry->second;
    const std::string name = kernel_[variable].name;
    entry->second.is_defined = ir::add_variable(kernel_, "", Primitive::Bool);
    if (!place.shared.empty()) entry->second.row = ir::add_variable(kernel_, name, type_of(place));
    return entry->second;
  }

  // Null for a list that is undef.
  ExprPtr array_of(const ExprPtr& list) {
    const std::optional<ListPlace> place = uses_.place_of(*list);
    if (!place) return nullptr;
    if (place->own) return own_[*place->own].list().items;
    if (place->depth == 0 && place->shared.size() == 1)
      return ir::whole_array(kernel_, shared_[*place->shared.begin()]);
    if (const std::optional<VariableId> variable = variable_of(*list))
      return ir::read(kernel_, holder_of(*variable, *place).row.value());
    if (list->is(Intrinsic::ListAt))
      return ir::apply(Op::Row, {array_of(list->operands[0]), dense(list->operands[1])});
    const ExprPtr one = array_of(list->operands[1]);
    const ExprPtr other = array_of(list->operands[2]);
    return one && other ? ir::select(type_of(*place), dense(list->operands[0]), one, other)
           : one        ? one
                        : other;
  }

  ExprPtr is_defined(const ExprPtr& list) {
    if (list->is(Op::Select))
      return ir::select(Primitive::Bool, dense(list->operands[0]), is_defined(list->operands[1]),
                        is_defined(list->operands[2]));
    if (list->is(Intrinsic::UnboxList)) {
      const ExprPtr tag = ir::call(Intrinsic::TagOf, {dense(list->operands[0])});
      return is_within(tag, {static_cast<pc::i64>(pc::Tag::List), static_cast<pc::i64>(pc::Tag::Hash)});
    }
    const std::optional<VariableId> variable = variable_of(*list);
    if (!variable || std::ranges::count(kernel_.inputs, *variable, &ir::Input::variable) > 0)
      return ir::boolean(!list->is(Intrinsic::NoList));
    return ir::read(kernel_, holder_of(*variable, uses_.place_of(*list).value_or(ListPlace{})).is_defined);
  }

  // Before the loop, only a list that is packed as it is has its length in its array.
  ExprPtr length_of(const ExprPtr& list) {
    const auto input = std::ranges::find(kernel_.inputs, variable_of(*list), &ir::Input::variable);
    if (is_in_prologue_ && input != kernel_.inputs.end()) {
      const auto known = std::ranges::find(uses_.shared(), ListPath{input->position}, &SharedList::path);
      if (known == uses_.shared().end() || known->output || known->is_padded(0)) {
        const ExprPtr length = ir::call(Intrinsic::Length, {draft_.operands[input->position]});
        return draft_.add_operand(length, "length", length->range);
      }
    }
    const ListPlace place = place_of(*list);
    return place.own ? own_[*place.own].list().length : extent_of(kernel_, array_of(list));
  }

  ExprPtr dense(const ExprPtr& expr) {
    const std::vector<ExprPtr>& operands = expr->operands;
    if (as_identity_test(*expr)) return ir::boolean(false);
    if (expr->is(Intrinsic::Length)) return length_of(operands[0]);
    if (expr->is(Intrinsic::IsList)) return is_defined(operands[0]);
    if (expr->is(Intrinsic::IntegerAt) || expr->is(Intrinsic::FractionAt) || expr->is(Intrinsic::BoxedAt)) {
      return load_item(array_of(operands[0]), dense(operands[1]), uses_.holds_of(place_of(*operands[0])),
                       expr->range);
    }
    if (expr->is(Op::FromEnd) && operands[1]->is(Intrinsic::Length)) {
      const ListPlace place = place_of(*operands[1]->operands[0]);
      // The end of a padded list is not that of its array.
      if (uses_.is_padded(place) || is_output(place)) return not_negative_.emplace_back(dense(operands[0]));
    }
    std::vector<ExprPtr> parts;
    parts.reserve(operands.size());
    for (const ExprPtr& operand : operands) parts.push_back(dense(operand));
    if (expr->is(Intrinsic::Least) || expr->is(Intrinsic::Greatest)) {
      const ExprPtr falls =
          is_less(ir::convert(Primitive::F64, parts[1]), ir::convert(Primitive::F64, parts[0]));
      return ir::apply(Op::Select, {falls, parts[expr->is(Intrinsic::Least) ? 1 : 0],
                                    parts[expr->is(Intrinsic::Least) ? 0 : 1]});
    }
    if ((expr->is(Intrinsic::UnboxSigned) || expr->is(Intrinsic::TagOf)) && parts[0]->is(Intrinsic::Box))
      return ir::with_range(parts[0]->operands[expr->is(Intrinsic::TagOf) ? 1 : 0], expr->range);
    return ir::with_operands(expr, std::move(parts));
  }

  void emit(Block statements, Block& out) {
    for (const ExprPtr& index : std::exchange(not_negative_, {}))
      out.push_back(bail_out_unless(is_at_most(word(0), index), span_));
    ir::append(out, std::move(statements));
  }

  ExprPtr held(const ExprPtr& expr, Block& out) {
    ExprPtr value = dense(expr);
    emit({}, out);
    if (value->as<ir::Constant>()) return value;
    const VariableId variable = ir::add_variable(kernel_, "", value->type);
    out.push_back(assign(variable, value, span_));
    return ir::read(kernel_, variable);
  }

  // A private array has one list at a time, and a row that has been handed over is a copy.
  void require_unused(std::size_t own, const Stmt& stmt, std::string_view problem) {
    const std::vector<VariableId> made = ir::variables_set_by(stmt);
    for (const VariableId variable : liveness_.after(stmt)) {
      if (!is_list(kernel_[variable].type) || std::ranges::count(made, variable) > 0) continue;
      if (uses_.place_of(*ir::read(kernel_, variable)).value_or(ListPlace{}).own == own && !refusal_)
        refusal_ = {fmt::format("line {} {}", stmt.span.line(), problem)};
    }
  }

  // Nothing counts the references that an array holds.
  ExprPtr held_item(const ExprPtr& expr, Block& out) {
    ExprPtr item = held(expr, out);
    const bool may_refer = item->type == ir::Type{ir::Handle::Boxed} && !expr->is(Intrinsic::BoxInteger) &&
                           !expr->is(Intrinsic::BoxFraction);
    if (may_refer) out.push_back(bail_out_unless(negated(is_reference(item)), span_));
    return item;
  }

  static bool may_be_hole(const ExprPtr& item) {
    return any_node(item, [](const ir::Expr& node) {
      return node.is(Intrinsic::FractionHole) || node.is(Intrinsic::BoxUndef) ||
             node.is(Intrinsic::BoxMissing) ||
             (node.as<ir::Constant>() && node.range == hole_for(Holds::Integers)->range);
    });
  }

  bool is_in_doubt(const ExprPtr& item) const {
    return may_be_hole(item) || item->type == ir::Type{ir::Handle::Boxed} ||
           (variable_of(*item) && doubtful_.contains(*variable_of(*item)));
  }

  void store(const ir::Perform& perform, const ListPlace& place, Block& out) {
    const ExprPtr index = held(perform.operands[1], out);
    const ExprPtr& given = perform.operands[2];
    const ExprPtr item = held_item(given, out);
    if (const auto row = place.own ? rows_in_place_.find(*place.own) : rows_in_place_.end();
        row != rows_in_place_.end())
      return emit(checked_store(row->second.items, index, item), out);
    const ExprPtr array = array_of(perform.operands[0]);
    if (item->type == ir::Type{ir::Handle::Boxed} && perform.routine == Routine::Set && !place.own)
      out.push_back(bail_out_unless(negated(is_reference(load_item(array, index, Holds::Boxed))), span_));
    // A padded list would lose an undef at its end.
    const bool is_doubtful = is_in_doubt(given);
    if (uses_.is_padded(place) && is_doubtful) out.push_back(bail_out_unless(negated(is_hole(item)), span_));
    for (const std::size_t whole : place.shared)
      draft_.source_of<PackedList>(shared_[whole])->gets_holes |= is_doubtful && !uses_.is_padded(place);
    emit(store_item(array, index, item, span_), out);
  }

  // Gives the place for the next item, and moves the cursor on.
  ExprPtr advance(ArrayId output, Block& out) {
    const VariableId cursor = draft_.cursors.at(output);
    ExprPtr place = held(ir::read(kernel_, cursor), out);
    out.push_back(assign(cursor, plus(place, word(1)), span_));
    return place;
  }

  Block checked_store(const ExprPtr& array, const ExprPtr& index, const ExprPtr& item) const {
    const ExprPtr fits = ir::apply(Op::InBounds, {index, extent_of(kernel_, array)});
    Block code{array->is(Op::Row) ? guess_that(fits, Guess::FitsPrivateArray, span_)
                                  : bail_out_unless(fits, span_)};
    ir::append(code, store_item(array, index, item, span_));
    return code;
  }

  DenseList dense_list(const ExprPtr& list, Block& out) {
    return {array_of(list), held(ir::call(Intrinsic::Length, {list}), out), uses_.holds_of(place_of(*list))};
  }

  void output(const Stmt& stmt, ArrayId array, Block& out) {
    const ir::Perform& perform = *stmt.as<ir::Perform>();
    const ListOutput output = *draft_.source_of<ListOutput>(array);
    const ExprPtr whole = ir::whole_array(kernel_, array);
    const auto push = [&](const ExprPtr&, const ExprPtr& item) {
      Block code;
      if (output.holds == Holds::Boxed) code.push_back(bail_out_unless(negated(is_reference(item)), span_));
      const ExprPtr place = advance(array, code);
      ir::append(code, checked_store(whole, place, item));
      return code;
    };
    draft_.source_of<ListOutput>(array)->gets_holes |=
        perform.routine == Routine::Splice || is_in_doubt(perform.operands.back());
    if (perform.routine == Routine::Splice)
      return emit({dense_list(perform.operands[3], out).for_each_item(kernel_, output.holds, span_, push)},
                  out);
    const ExprPtr& given = perform.operands.back();
    if (!output.lengths) return emit(push(nullptr, held(given, out)), out);

    const auto in_place = rows_in_place_.find(place_of(*given).own.value());
    if (in_place == rows_in_place_.end())
      require_unused(place_of(*given).own.value(), stmt, "keeps a row that the loop goes on using");
    emit({bail_out_unless(is_defined(given), span_)}, out);
    const ExprPtr place = output.appends ? advance(array, out) : held(perform.operands[1], out);
    const DenseList row = in_place == rows_in_place_.end() ? dense_list(given, out) : in_place->second;
    emit(checked_store(ir::whole_array(kernel_, *output.lengths), place, plus(row.length, word(1))), out);
    if (in_place != rows_in_place_.end())
      return void(in_place->second.items = ir::apply(Op::Row, {whole, place}));
    out.push_back(
        row.for_each_item(kernel_, output.holds, span_, [&](const ExprPtr& index, const ExprPtr& item) {
          return checked_store(ir::apply(Op::Row, {whole, place}), index, item);
        }));
  }

  void edit_private(const ir::Perform& perform, const PrivateArray& own, Block& out) {
    const std::vector<ExprPtr>& operands = perform.operands;
    switch (perform.routine) {
      case Routine::Add: return emit(own.push(held_item(operands[1], out), span_), out);
      case Routine::Pop: return emit(own.pop(span_), out);
      case Routine::Resize: return emit(own.resize(held(operands[1], out), span_), out);
      case Routine::Repeat: return emit(own.repeat(held(operands[1], out), span_), out);
      case Routine::Reach:
        return emit(own.resize(held(ir::apply(Op::WrapAdd, {operands[1], word(1)}), out), span_), out);
      default: break;
    }
    const DenseList source = dense_list(operands[3], out);
    if (!is_append(perform)) emit(own.clear(span_), out);
    emit(own.append(source, span_), out);
  }

  void rewrite_routine(const Stmt& stmt, Block& out) {
    const ir::Perform& perform = *stmt.as<ir::Perform>();
    if (perform.routine == Routine::NewList) {
      const ListPlace place = place_of(*ir::read(kernel_, *perform.result));
      require_unused(*place.own, stmt, "makes an array while the one that it made before is still in use");
      const ExprPtr length = held(perform.operands[2], out);
      out.push_back(assign(holder_of(*perform.result, place).is_defined, ir::boolean(true), span_));
      if (draft_.rows_in_place.contains(*perform.result))
        return void(rows_in_place_[*place.own].length = length);
      emit(own_[*place.own].clear(span_), out);
      return emit(own_[*place.own].resize(length, span_), out);
    }
    const ListPlace place = place_of(*perform.operands[0]);
    if (is_output(place)) return output(stmt, shared_[*place.shared.begin()], out);
    if (perform.routine == Routine::Set || perform.routine == Routine::Overwrite)
      return store(perform, place, out);
    edit_private(perform, own_[place.own.value()], out);
  }

  void rewrite_copy(const ir::Assign& copy, Block& out) {
    const Holder holder =
        holder_of(copy.variable, uses_.place_of(*ir::read(kernel_, copy.variable)).value_or(ListPlace{}));
    const ExprPtr defined = is_defined(copy.value);
    const ExprPtr row = holder.row ? array_of(copy.value) : nullptr;
    emit({assign(holder.is_defined, defined, span_)}, out);
    if (row) out.push_back(assign(*holder.row, row, span_));
  }

  void rewrite_result(const ir::Perform& pass, Block& out) {
    const ExprPtr& list = pass.operands[1];
    const ListPlace place = uses_.place_of(*list).value_or(ListPlace{});
    if (place.shared.empty() || place.depth > 0) {
      if (!refusal_)
        refusal_ = {
            fmt::format("which array {} is changes as it goes", draft_.name_of(variable_of(*list).value()))};
      return;
    }
    emit({bail_out_unless(is_defined(list), span_),
          {span_, ir::Perform{Routine::Pass, {pass.operands[0], array_of(list)}}}},
         out);
  }

  void rewrite(const Stmt& stmt, Block& out) {
    span_ = stmt.span;
    const auto* copy = stmt.as<ir::Assign>();
    const auto* perform = stmt.as<ir::Perform>();
    const std::optional<Growth> growth = as_growth(stmt);
    if (copy && may_be_hole(copy->value)) doubtful_.insert(copy->variable);
    if (const std::optional<Autovivification> made = as_autovivification(kernel_, stmt)) {
      emit({bail_out_unless(dense(made->is_defined), span_)}, out);
    } else if (growth && !place_of(*growth->list).own) {
      if (!is_output(place_of(*growth->list)))
        emit({bail_out_unless(dense(stmt.as<ir::If>()->condition->operands[0]), span_)}, out);
    } else if (copy && is_list(copy->value->type)) {
      rewrite_copy(*copy, out);
    } else if (perform && perform->routine == Routine::Pass && is_list(perform->operands[1]->type)) {
      rewrite_result(*perform, out);
    } else if (perform && perform->routine != Routine::Pass && perform->routine != Routine::Locate) {
      rewrite_routine(stmt, out);
    } else {
      rewrite_ordinary(stmt, out);
    }
  }

  void rewrite_ordinary(const Stmt& stmt, Block& out) {
    Stmt made = ir::with_blocks(stmt, [&](const Block& inner) {
      Block rewritten;
      for (const Stmt& one : inner) rewrite(one, rewritten);
      return rewritten;
    });
    span_ = stmt.span;
    const auto is_padding = [&](const ir::Expr& node) {
      return node.is(Intrinsic::Length) && uses_.is_padded(place_of(*node.operands[0]));
    };
    // Its message would have the length of the array.
    if (stmt.as<ir::Check>() && any_node(stmt, is_padding))
      made = bail_out_unless(stmt.as<ir::Check>()->condition, span_);
    ir::for_each_expr(made, [&](ExprPtr& expr) { expr = dense(expr); });
    emit({std::move(made)}, out);
  }

  Draft& draft_;
  ir::Kernel& kernel_;
  ListUses& uses_;
  const ir::Liveness liveness_;
  std::vector<ArrayId> shared_;
  std::deque<PrivateArray> own_;
  std::map<std::size_t, DenseList> rows_in_place_;  // By the private list that each would have been.
  std::map<VariableId, Holder> holders_;
  ir::VariableSet doubtful_;           // Items that may be holes.
  std::vector<ExprPtr> not_negative_;  // Indices to test before the statement that is being rewritten.
  Span span_;
  bool is_in_prologue_ = false;
  std::optional<Refusal> refusal_;
};

bool empties(const Stmt& stmt, VariableId list) {
  const auto* perform = stmt.as<ir::Perform>();
  if (!perform || perform->operands.empty() || variable_of(*perform->operands[0]) != list) return false;
  if (perform->routine == Routine::Resize) return perform->operands[1]->range == ir::Range::just(0);
  return perform->routine == Routine::Splice && replaces_all(*perform) &&
         variable_of(*perform->operands[3]) != list;
}

}  // namespace

std::optional<Refusal> make_lists_dense(Draft& draft, std::size_t first, bool may_grow) {
  erase_statements(draft.kernel.body, [](const Stmt& stmt) { return routine_in(stmt, Routine::Reserve); });
  ListUses uses(draft, first, may_grow);
  return uses.refusal() ? uses.refusal() : ListRewriter(draft, uses).run(first);
}

void privatise_scratch_lists(Draft& draft, Block& iteration) {
  for (const ir::Input& input : draft.kernel.inputs) {
    const VariableId list = input.variable;
    if (!is_list(draft.kernel[list].type)) continue;
    const auto mentions = [&](const Stmt& stmt) {
      return any_node(stmt, [&](const ir::Expr& node) { return variable_of(node) == list; });
    };
    const auto first =
        std::ranges::find_if(iteration, [&](const Stmt& stmt) { return find_stmt({stmt}, mentions); });
    if (first == iteration.end() || !empties(*first, list)) continue;
    const VariableId own = ir::add_variable(draft.kernel, draft.kernel[list].name, ir::Handle::List);
    draft.kernel[own].sigil = draft.kernel[list].sigil;
    // What it holds shows in its uses.
    const Stmt making{first->span,
                      ir::Perform{Routine::NewList, {word(-1), ir::boolean(false), word(0)}, own}};
    iteration.insert(first, making);
    ir::rename_variables(iteration, {{list, own}});
    draft.scratch_lists.push_back({input.position});
  }
}

}  // namespace percuda::parallel
