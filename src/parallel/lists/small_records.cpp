#include "src/parallel/lists/small_records.hpp"

#include <algorithm>

#include "src/analysis/liveness.hpp"
#include "src/analysis/uses.hpp"
#include "src/parallel/items.hpp"
#include "src/parallel/lists/boxes.hpp"
#include "src/parallel/lists/classes.hpp"

namespace percuda::parallel {
namespace {

constexpr std::size_t most_fields = 32;
constexpr std::int64_t length_field = -1;

// Finds the classes that are changed through a variable which may not be the only one to hold its list.
class SharedStores {
 public:
  SharedStores(const ir::Kernel& kernel, ListClasses& classes) : classes_(classes), liveness_(kernel.body) {
    visit(kernel.body, {});
  }

  std::set<std::size_t> found;

 private:
  // Those that the statement gives another value, or whose value it passes on.
  static void forget(const Stmt& whole, ir::VariableSet& sole) {
    const std::span<const Stmt> alone(&whole, 1);
    for (const VariableId set : ir::variables_set_in(alone)) sole.erase(set);
    const std::function<void(const ir::Expr&)> pass_on = [&](const ir::Expr& value) {
      if (const std::optional<VariableId> variable = variable_of(value)) sole.erase(*variable);
      if (!std::holds_alternative<ir::Handle>(value.type) || loads_item(value)) return;
      for (const ExprPtr& operand : value.operands) pass_on(*operand);
    };
    ir::for_each_stmt(alone, [&](const Stmt& stmt) {
      if (const auto* copy = stmt.as<ir::Assign>()) pass_on(*copy->value);
      if (const auto* perform = stmt.as<ir::Perform>(); perform && perform->operands.size() > 1)
        pass_on(*perform->operands.back());
    });
  }

  void visit(const Block& block, ir::VariableSet sole) {
    for (const Stmt& stmt : block) {
      const auto* copy = stmt.as<ir::Assign>();
      const std::optional<VariableId> source = copy ? variable_of(*copy->value) : std::nullopt;
      const bool is_move = source && sole.contains(*source) && !liveness_.after(stmt).contains(*source);
      forget(stmt, sole);
      if (is_move) sole.insert(copy->variable);
      if (grows_record(stmt)) continue;
      ir::for_each_block(stmt, [&](const Block& inner) { visit(inner, sole); });
      if (const auto* perform = stmt.as<ir::Perform>()) visit(*perform, sole);
    }
  }

  void visit(const ir::Perform& perform, ir::VariableSet& sole) {
    if (perform.routine == Routine::NewList) sole.insert(*perform.result);
    if (perform.operands.empty() || !is_list_typed(*perform.operands[0])) return;
    const std::optional<VariableId> target = variable_of(*perform.operands[0]);
    if (!stores_item(perform) || !target || !sole.contains(*target))
      found.insert(classes_.of(*perform.operands[0]));
  }

  ListClasses& classes_;
  const ir::Liveness liveness_;
};

class RecordSplitter {
 public:
  explicit RecordSplitter(ir::Kernel& kernel)
      : kernel_(kernel), classes_(kernel), assigned_(ir::variables_set_in(kernel.body)) {
    const std::set<std::size_t> changed = SharedStores(kernel, classes_).found;
    for (const std::size_t id : classes_.all()) {
      if (!changed.contains(id) && can_split(classes_[id])) chosen_.insert(id);
    }
  }

  // Whether there was any to split.
  bool run() {
    if (!chosen_.empty()) kernel_.body = rewritten(kernel_.body);
    return !chosen_.empty();
  }

 private:
  static bool can_split(const ListClass& list) {
    const auto has_known_length = [](const ir::Perform* maker) {
      return maker->operands[2]->as<ir::Constant>() != nullptr;
    };
    return !list.makers.empty() && list.is_made_alike() && list.holds &&
           std::ranges::all_of(list.makers, has_known_length) && !list.parts.contains(ListClass::any_place) &&
           list.parts.size() <= most_fields && !list.is_stored && !list.is_compared && !list.has_lookups &&
           !list.is_counted;
  }

  bool is_split(const ir::Expr& value) {
    return std::holds_alternative<ir::Handle>(value.type) && chosen_.contains(classes_.of(value));
  }

  static ExprPtr blank(const ListClass& list, std::int64_t field) {
    if (field == length_field) return word(0);
    return list.is_hash() ? ir::call(Intrinsic::BoxMissing) : hole_for(*list.holds);
  }

  static std::vector<std::int64_t> fields_of(const ListClass& list) {
    std::vector<std::int64_t> fields{length_field};
    for (const auto& [place, part] : list.parts) fields.push_back(place);
    return fields;
  }

  // With no field, it is the one that has the reference's tag.
  VariableId variable_for(VariableId whole, std::optional<std::int64_t> field) {
    const auto [entry, is_new] = variables_.try_emplace({whole, field});
    if (is_new)
      entry->second = ir::add_variable(
          kernel_, "", field ? blank(classes_[classes_.of(whole)], *field)->type : ir::Handle::Boxed);
    return entry->second;
  }

  // A field of the record, or with no field a box that has its tag.
  ExprPtr part(const ExprPtr& value, const ListClass& list, std::optional<std::int64_t> field) {
    const std::vector<ExprPtr>& operands = value->operands;
    if (const std::optional<VariableId> variable = variable_of(*value);
        variable && assigned_.contains(*variable))
      return ir::read(kernel_, variable_for(*variable, field));
    if (value->is(Op::Select))
      return ir::apply(Op::Select, {rewritten(operands[0]), part(operands[1], list, field),
                                    part(operands[2], list, field)});
    if (value->is(Intrinsic::BoxList) || value->is(Intrinsic::UnboxList))
      return part(operands[0], list, field);
    if (!field)
      return value->is(Intrinsic::NoList) ? ir::call(Intrinsic::BoxUndef)
                                          : boxed(with_rewritten_operands(value));
    if (!variable_of(*value) && !loads_item(*value)) return blank(list, *field);

    const ExprPtr source = with_rewritten_operands(value);
    const ExprPtr shared = is_boxed(*source) ? ir::call(Intrinsic::UnboxList, {source}) : source;
    ExprPtr length = ir::apply(
        Op::Select, {ir::call(Intrinsic::IsList, {shared}), ir::call(Intrinsic::Length, {shared}), word(0)});
    if (*field == length_field) return length;
    return ir::apply(Op::Select, {is_less(word(*field), length), item_in(shared, word(*field), *list.holds),
                                  blank(list, *field)});
  }

  ExprPtr with_rewritten_operands(const ExprPtr& expr) {
    if (loads_item(*expr) && is_split(*expr->operands[0])) {
      const ExprPtr item = part(expr->operands[0], classes_[classes_.of(*expr->operands[0])],
                                constant_place(*expr->operands[1]));
      return ir::is_integer(item->type) && item->as<ir::Read>() ? ir::with_range(item, expr->range) : item;
    }
    std::vector<ExprPtr> operands;
    for (const ExprPtr& operand : expr->operands) operands.push_back(rewritten(operand));
    return ir::with_operands(expr, std::move(operands));
  }

  ExprPtr rewritten(const ExprPtr& expr) {
    if (is_split(*expr)) return part(expr, classes_[classes_.of(*expr)], std::nullopt);
    if (std::ranges::none_of(expr->operands, [&](const ExprPtr& operand) { return is_split(*operand); }))
      return with_rewritten_operands(expr);
    const ExprPtr& record = expr->operands[0];
    if (expr->is(Intrinsic::MayBeSame)) return ir::boolean(false);
    if (expr->is(Intrinsic::IsList)) return is_reference(rewritten(record));
    if (!expr->is(Intrinsic::Length)) return with_rewritten_operands(expr);
    const ListClass& list = classes_[classes_.of(*record)];
    return list.is_hash() ? word(INT32_MAX) : part(record, list, length_field);
  }

  // The value may read the variable, so all its fields are computed first.
  void copy(const ir::Assign& whole, Span span, Block& out) {
    const ListClass& list = classes_[classes_.of(whole.variable)];
    const bool reads_itself = ir::reads(whole.value, whole.variable);
    Block assigning;
    const auto copy_part = [&](std::optional<std::int64_t> field) {
      const ExprPtr value = part(whole.value, list, field);
      assigning.push_back(assign(variable_for(whole.variable, field),
                                 reads_itself ? hold(kernel_, value, out, span) : value, span));
    };
    copy_part(std::nullopt);
    for (const std::int64_t field : fields_of(list)) copy_part(field);
    ir::append(out, std::move(assigning));
  }

  void make(const ir::Perform& maker, Span span, Block& out) {
    const VariableId made = maker.result.value();
    const ListClass& list = classes_[classes_.of(made)];
    out.push_back(assign(
        variable_for(made, std::nullopt),
        ir::call(Intrinsic::Box, {word(1), tag_word(list.is_hash() ? pc::Tag::Hash : pc::Tag::List)}), span));
    for (const std::int64_t field : fields_of(list))
      out.push_back(assign(variable_for(made, field),
                           field == length_field ? maker.operands[2] : blank(list, field), span));
  }

  Block rewritten(const Block& block) {
    Block out;
    for (const Stmt& stmt : block) {
      const auto* assignment = stmt.as<ir::Assign>();
      const auto* perform = stmt.as<ir::Perform>();
      if (grows_record(stmt) && is_split(*stmt.as<ir::If>()->then.back().as<ir::Perform>()->operands[0]))
        continue;
      if (assignment && std::holds_alternative<ir::Handle>(assignment->value->type) &&
          chosen_.contains(classes_.of(assignment->variable))) {
        copy(*assignment, stmt.span, out);
      } else if (perform && perform->routine == Routine::NewList &&
                 chosen_.contains(classes_.of(*perform->result))) {
        make(*perform, stmt.span, out);
      } else if (perform && stores_item(*perform) && is_split(*perform->operands[0])) {
        const VariableId field =
            variable_for(*variable_of(*perform->operands[0]), constant_place(*perform->operands[1]));
        out.push_back(assign(field, rewritten(perform->operands[2]), stmt.span));
      } else {
        out.push_back(ir::with_blocks(stmt, [&](const Block& inner) { return rewritten(inner); }));
        ir::for_each_expr(out.back(), [&](ExprPtr& expr) { expr = rewritten(expr); });
      }
    }
    return out;
  }

  ir::Kernel& kernel_;
  ListClasses classes_;
  const ir::VariableSet assigned_;
  std::set<std::size_t> chosen_;
  std::map<std::pair<VariableId, std::optional<std::int64_t>>, VariableId> variables_;
};

}  // namespace

// A record that was only in another is then in a variable, and may follow.
void split_small_records(ir::Kernel& kernel) {
  while (RecordSplitter(kernel).run()) {
  }
}

}  // namespace percuda::parallel
