// Follows what the caller gave through the kernel's variables, in no order. Whatever has been put into any
// array or hash may come out of every one. A form or an edit that is not named here may do anything.

#include "src/core/data_uses.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "src/core/core.hpp"
#include "src/core/records.hpp"
#include "src/support/overloaded.hpp"

namespace percuda::core {
namespace {

using Depths = DataUse::Depths;

// For each input, the depths in it at which a value may lie. It is empty for a value that the kernel has
// made.
using Sources = std::vector<Depths>;

bool merge(Sources& into, const Sources& more) {
  into.resize(std::max(into.size(), more.size()));
  bool has_grown = false;
  for (std::size_t input = 0; input < more.size(); ++input) {
    has_grown |= (more[input] & ~into[input]) != 0;
    into[input] |= more[input];
  }
  return has_grown;
}

class DataUseFinder {
 public:
  DataUseFinder(const Kernel& kernel, DataUses& uses)
      : kernel_(kernel), uses_(uses), held_(kernel.variables.size()) {
    for (std::size_t input = 0; input <= kernel.inputs.size(); ++input) {
      Sources& own =
          held_by(input < kernel.inputs.size() ? kernel.inputs[input].variable : kernel.rest.value());
      own.resize(input + 1);
      own[input] = 1;
    }
  }

  void find() {
    do {
      has_grown_ = false;
      const auto look_into = [&](const Stmt& stmt) { visit(stmt); };
      for_each_stmt(kernel_.body, look_into);
      for (const Sub& sub : kernel_.subs) for_each_stmt(sub.body, look_into);
    } while (has_grown_);
  }

 private:
  Sources& held_by(VariableId variable) { return held_[static_cast<std::size_t>(variable)]; }
  void flow(Sources& into, const Sources& value) { has_grown_ |= merge(into, value); }

  template <class... Sets>
  void note(const Sources& value, Sets... sets) {
    for (std::size_t input = 0; input < value.size(); ++input) {
      uses_.inputs[input].seen |= value[input];
      ((uses_.inputs[input].*sets |= value[input]), ...);
    }
  }

  void keep(const Sources& value) {
    note(value);
    flow(kept_, value);
  }

  Sources items_of(Sources whole) const {
    for (Depths& depths : whole) depths = static_cast<Depths>(depths << 1 | (depths & 0x80));
    merge(whole, kept_);
    return whole;
  }

  Sources open(const Expr& container, const Expr* subscript) {
    Sources whole = visit(container);
    note(whole, &DataUse::opened);
    if (!subscript || !subscript->as<Literal>()) note(whole, &DataUse::whole);
    if (subscript) note(visit(*subscript));
    return whole;
  }

  Sources any_of(std::span<const ExprPtr> values) {
    Sources all;
    for (const ExprPtr& value : values) merge(all, visit(*value));
    return all;
  }

  Sources visit_form(Form form, const Expr& expr) {
    switch (form) {
      case Form::Element:
      case Form::Entry: return items_of(open(*expr.operands[0], expr.operands[1].get()));
      case Form::KeyCount:
      case Form::Length: open(*expr.operands[0], nullptr); return {};
      case Form::Exists:
      case Form::Create:
      case Form::MayBeSame:
      case Form::TextRange:
      case Form::RangeItem:
      case Form::HasRank:
      case Form::Wrapped:
      case Form::IsRecord: note(any_of(expr.operands)); return {};
      case Form::Choice: note(visit(*expr.operands[0])); return any_of(std::span(expr.operands).subspan(1));
      case Form::And:
      case Form::Or:
      case Form::DefinedOr: note(visit(*expr.operands[0])); return any_of(expr.operands);
      case Form::ArrayIn:
      case Form::HashIn: return visit(*expr.operands[0]);
      case Form::CellOf: {
        // What comes out of the cell is an item of its container, so it passes for that.
        Sources container = visit(*expr.operands[0]->operands[0]);
        note(container, &DataUse::stored);
        note(visit(*expr.operands[0]));
        return container;
      }
      default: break;
    }
    Sources all = any_of(expr.operands);
    note(all, &DataUse::opened, &DataUse::whole, &DataUse::named);
    merge(all, items_of(all));
    return all;
  }

  Sources visit(const Expr& expr) {
    if (is_result(expr)) flow(kept_, returned_);
    if (const auto* read = expr.as<Read>()) return held_by(read->variable);
    if (const auto* form = expr.as<Form>()) return visit_form(*form, expr);
    Sources operands = any_of(expr.operands);
    if (expr.as<NewArray>()) {
      keep(operands);
    } else if (const auto* op = expr.as<TextOp>(); op && *op >= TextOp::Reference && *op <= TextOp::Class) {
      note(operands, &DataUse::named);
      if (std::ranges::count(kernel_.keys, class_key) > 0) note(operands, &DataUse::opened);
    } else {
      note(operands);
    }
    const bool yields_operand = expr.is(Operator::Min) || expr.is(Operator::Max) || expr.is(Operator::OrZero);
    return yields_operand ? operands : Sources{};
  }

  bool is_result(const Expr& expr) const {
    return expr.as<Read>() && expr.as<Read>()->variable == kernel_.returned;
  }

  void visit_edit(const Edit& edit) {
    using How = Edit::How;
    const bool returns = is_result(*edit.operands[0]);
    const Sources edited =
        returns ? Sources{}
                : open(*edit.operands[0], edit.how == How::Delete ? edit.operands[1].get() : nullptr);
    if (edit.how != How::Push && edit.how != How::Reserve && edit.how != How::Append)
      note(edited, &DataUse::moved);
    if (edit.how == How::Delete) return;
    for (const ExprPtr& operand : std::span(edit.operands).subspan(1)) {
      Sources added = visit(*operand);
      if (edit.how != How::Push) added = items_of(open(*operand, nullptr));
      note(added);
      flow(returns ? returned_ : kept_, added);
    }
  }

  void visit_call(const Call& call) {
    const Sub& sub = kernel_.subs[call.sub];
    for (std::size_t at = 0; at < call.arguments.size(); ++at)
      flow(held_by(sub.parameters.at(at)), visit(*call.arguments[at]));
    for (std::size_t at = 0; at < call.results.size(); ++at)
      flow(held_by(call.results[at]), Sources(held_by(sub.results.at(at))));
  }

  void visit(const Stmt& stmt) {
    uses_.prints |= stmt.as<Print>() != nullptr;
    match(
        stmt.node, [&](const Assign& assign) { flow(held_by(assign.variable), visit(*assign.value)); },
        [&](const Store& store) {
          visit(*store.element);
          note(visit(*store.element->operands[0]), &DataUse::stored);
          keep(visit(*store.value));
        },
        [&](const Edit& edit) { visit_edit(edit); }, [&](const Call& call) { visit_call(call); },
        [&](const If& choice) { note(visit(*choice.condition)); },
        [&](const Count& count) {
          note(any_of(std::array{count.first, count.last}));
          if (count.over) open(*count.over, nullptr);
        },
        [&](const auto&) { note(any_of(expressions_of(stmt))); });
  }

  const Kernel& kernel_;
  DataUses& uses_;
  std::vector<Sources> held_;
  Sources kept_;
  Sources returned_;  // Apart from those, unless the kernel reads its own results.
  bool has_grown_ = false;
};

}  // namespace

void add_data_uses(const Kernel& kernel, DataUses& uses) {
  uses.inputs.resize(kernel.inputs.size() + 1);
  for (const std::string& key : kernel.keys) {
    if ((!is_record_key(key) || key == class_key) && std::ranges::count(uses.keys, key) == 0)
      uses.keys.push_back(key);
  }
  uses.calls_code |= kernel.calls_code;
  uses.minds_classes |= kernel.minds_classes;
  uses.takes_opaque |= std::ranges::count(kernel.keys, opaque_key) > 0;
  uses.assigns = uses.assigns || !kernel.assigned_host_values.empty();
  DataUseFinder(kernel, uses).find();
  // An array or a hash that is opened is copied with its items.
  for (DataUse& use : uses.inputs) use.seen |= static_cast<Depths>(use.opened << 1 | (use.opened & 0x80));
}

}  // namespace percuda::core
