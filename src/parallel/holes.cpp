#include "src/parallel/holes.hpp"

#include <algorithm>
#include <utility>

#include "src/analysis/liveness.hpp"
#include "src/parallel/shorthand.hpp"

namespace percuda::parallel {
namespace {

class HoleTests {
 public:
  HoleTests(Draft& draft, Block& before) : draft_(draft), kernel_(draft.kernel), before_(before) {}

  void rewrite(Block& cell) {
    std::map<VariableId, int> assignments = count_assignments(cell);
    ir::rewrite_bottom_up(cell, [&](const ExprPtr& node) {
      if (node->is(Intrinsic::IsFractionHole) && node->operands[0]->as<ir::Read>())
        tested_.insert(*variable_of(*node->operands[0]));
      return node->is(Intrinsic::IsFractionHole) && is_item(*node->operands[0]) ? test_of(node->operands[0])
                                                                                : node;
    });
    std::map<VariableId, VariableId> flags;
    ir::rewrite_statements(cell, [&](Stmt stmt, Block& out) {
      const auto* load = stmt.as<ir::Assign>();
      if (load && assignments[load->variable] == 1 && tested_.contains(load->variable) &&
          is_item(*load->value)) {
        const VariableId is_hole = flags[load->variable] =
            ir::add_variable(kernel_, "is_hole", Primitive::Bool);
        out.push_back(assign(is_hole, test_of(load->value), stmt.span));
      }
      out.push_back(std::move(stmt));
    });
    ir::rewrite_bottom_up(cell, [&](const ExprPtr& node) {
      const std::optional<VariableId> item =
          node->is(Intrinsic::IsFractionHole) ? variable_of(*node->operands[0]) : std::nullopt;
      return item && flags.contains(*item) ? ir::read(kernel_, flags.at(*item)) : node;
    });
  }

 private:
  // A load from lists into which the loop puts no holes, perhaps under a test that it is in bounds.
  bool is_item(const ir::Expr& value) {
    if (value.is(Op::Select))
      return value.operands[2]->is(Intrinsic::FractionHole) && is_item(*value.operands[1]);
    return value.is(Op::Load) &&
           std::ranges::all_of(value.operands[0]->array_type().origins, [&](ArrayId origin) {
             const auto* list = draft_.source_of<PackedList>(origin);
             return list && !list->gets_holes;
           });
  }

  ExprPtr test_of(const ExprPtr& item) {
    if (item->is(Op::Select))
      return ir::apply(Op::Or, {negated(item->operands[0]), test_of(item->operands[1])});
    ExprPtr is_complete = ir::boolean(true);
    for (const ArrayId origin : item->operands[0]->array_type().origins)
      is_complete = both(is_complete, is_equal(has_holes(origin), word(0)));
    return both(negated(is_complete), ir::call(Intrinsic::IsFractionHole, {item}));
  }

  ExprPtr has_holes(ArrayId array) {
    const auto [entry, is_new] = flags_.try_emplace(array);
    if (is_new) {
      entry->second = ir::add_variable(kernel_, "has_holes", Primitive::I64);
      before_.push_back(
          {{}, ir::Perform{Routine::HasHoles, {ir::whole_array(kernel_, array)}, entry->second}});
    }
    return ir::with_range(ir::read(kernel_, entry->second), {0, 1});
  }

  Draft& draft_;
  ir::Kernel& kernel_;
  Block& before_;
  ir::VariableSet tested_;
  std::map<ArrayId, VariableId> flags_;
};

void visit(Draft& draft, Block& control) {
  for (Stmt& stmt : std::exchange(control, {})) {
    if (auto* nest = stmt.as<ir::Parallel>()) {
      HoleTests(draft, control).rewrite(nest->body);
    } else {
      ir::for_each_block(stmt, [&](Block& inner) { visit(draft, inner); });
    }
    control.push_back(std::move(stmt));
  }
}

}  // namespace

void skip_tests_for_holes(Draft& draft) { visit(draft, draft.kernel.body); }

}  // namespace percuda::parallel
