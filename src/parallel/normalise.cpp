#include "src/parallel/normalise.hpp"

#include <algorithm>
#include <utility>

#include "src/analysis/invariants.hpp"
#include "src/analysis/uses.hpp"

namespace percuda::parallel {
namespace {

// Each one nests what follows it a level deeper.
constexpr int most_nested_exits = 16;

bool ends_by_leaving(const Block& block, ir::LabelId label) {
  return !block.empty() && block.back().as<ir::Leave>() && block.back().as<ir::Leave>()->label == label;
}

// The block ends the region.
void nest_exits(Block& block, ir::LabelId label, int allowed) {
  if (ends_by_leaving(block, label)) block.pop_back();
  const auto exit = std::ranges::find_if(block, [&](const Stmt& stmt) {
    return ir::labels_left_by({&stmt, 1}).contains(label);
  });
  auto* branch = exit == block.end() ? nullptr : exit->as<ir::If>();
  if (!branch || allowed == 0) return;
  if (exit + 1 != block.end()) {
    const bool then_leaves = ends_by_leaving(branch->then, label);
    if (!then_leaves && !ends_by_leaving(branch->otherwise, label)) return;
    std::move(exit + 1, block.end(), std::back_inserter(then_leaves ? branch->otherwise : branch->then));
    block.erase(exit + 1, block.end());
  }
  for (Block* arm : {&branch->then, &branch->otherwise}) nest_exits(*arm, label, allowed - 1);
}

// Whether each way through the statement ends by assigning the variable.
bool ends_by_assigning(const Stmt& stmt, VariableId variable) {
  if (const auto* last = stmt.as<ir::Assign>()) return last->variable == variable;
  const auto* branch = stmt.as<ir::If>();
  return branch && !branch->then.empty() && !branch->otherwise.empty() &&
         ends_by_assigning(branch->then.back(), variable) &&
         ends_by_assigning(branch->otherwise.back(), variable);
}

void add_assignment(VariableId variable, const ExprPtr& value, Span span, Block& block) {
  if (variable_of(*value) == variable) return;
  const auto is_own = [&](const ExprPtr& arm) { return ir::reads(arm, variable); };
  const bool chooses = value->is(Op::Select) && std::holds_alternative<Primitive>(value->type) &&
                       (is_own(value->operands[1]) || is_own(value->operands[2]));
  if (!chooses) return block.push_back(assign(variable, value, span));
  ir::If branch{value->operands[0]};
  add_assignment(variable, value->operands[1], span, branch.then);
  add_assignment(variable, value->operands[2], span, branch.otherwise);
  block.push_back({span, std::move(branch)});
}

void redirect_last_assignments(Block& block, VariableId variable) {
  if (auto* branch = block.back().as<ir::If>()) {
    for (Block* arm : {&branch->then, &branch->otherwise}) redirect_last_assignments(*arm, variable);
    return;
  }
  const Stmt last = std::move(block.back());
  block.pop_back();
  add_assignment(variable, last.as<ir::Assign>()->value, last.span, block);
}

}  // namespace

void nest_early_exits(Block& block) {
  ir::rewrite_statements(block, [](Stmt stmt, Block& out) {
    auto* region = stmt.as<ir::Region>();
    if (region) nest_exits(region->body, region->label, most_nested_exits);
    if (region && !ir::labels_left_by(region->body).contains(region->label))
      return ir::append(out, std::move(region->body));
    out.push_back(std::move(stmt));
  });
}

void assign_in_branches(Block& block, const ir::VariableSet& live) {
  std::map<VariableId, int> reads = count_reads(block);
  ir::rewrite_statements(block, [&](Stmt stmt, Block& out) {
    const auto* copy = stmt.as<ir::Assign>();
    if (!copy) return out.push_back(std::move(stmt));
    const std::optional<VariableId> source = variable_of(*copy->value);
    const bool is_chosen = source && reads[*source] == 1 && !live.contains(*source) && !out.empty() &&
                           out.back().as<ir::If>() && ends_by_assigning(out.back(), *source);
    if (!is_chosen) return add_assignment(copy->variable, copy->value, stmt.span, out);
    redirect_last_assignments(out, copy->variable);
  });
}

namespace {

// Those of the element that the iteration before has stored, or that was loaded ahead of the loop.
void drop_bounds_checks(Iterations& loop, const ir::References& references, ArrayId array,
                        const ir::Polynomial& place) {
  const ExprPtr length = extent_of(loop.kernel, ir::whole_array(loop.kernel, array));
  const auto is_assigned_once = [&](const ir::Expr& index) {
    int assignments = 0;
    ir::for_each_stmt(loop.body, [&](const Stmt& stmt) {
      assignments += static_cast<int>(std::ranges::count(ir::variables_set_by(stmt), variable_of(index)));
    });
    return assignments == 1;
  };
  for (const ir::Reference& load : references.all) {
    const ExprPtr& index = load.index->is(Op::FromEnd) ? load.index->operands[0] : load.index;
    if (!load.touches(array) || load.origins.size() > 1 || load.subscripts.back().exact != place ||
        !load.subscripts.back().provisos.empty() || !is_assigned_once(*index))
      continue;
    std::erase_if(loop.body, [&](const Stmt& stmt) {
      const ir::Expr* test = stmt.as<ir::Check>() ? stmt.as<ir::Check>()->condition.get() : nullptr;
      return test && test->is(Op::InBounds) && ir::same_form(*test->operands[0], *index) &&
             ir::same_form(*test->operands[1], *length);
    });
  }
}

}  // namespace

void carry_element_in_variable(Iterations& loop, const ir::References& references) {
  const auto is_write = [](const ir::Reference& one) { return one.mode != ir::Reference::Mode::Load; };
  for (const ir::Reference& store : references.all) {
    const ir::Symbolic& place = store.subscripts.back();
    if (!is_write(store) || store.subscripts.size() > 1 || !store.root || !store.root->as<ir::WholeArray>() ||
        !place.exact || !place.provisos.empty())
      continue;
    const ArrayId array = store.origins.front();
    const auto writes_it = [&](const Stmt& stmt) {
      return target_of(stmt) && is_part_of(*target_of(stmt), array);
    };
    const auto site = std::ranges::find_if(loop.body, writes_it);
    const std::int64_t stride = place.exact->stride(loop.number).as_constant().value_or(0);
    if (site == loop.body.end() || stride == 0 || !loop.kernel[array].comes_with_call() ||
        loop.kernel[array].storage == Storage::F16 ||
        std::ranges::count_if(references.all, [&](const ir::Reference& one) {
          return is_write(one) && one.touches(array);
        }) > 1)
      continue;
    const ir::Polynomial before = *place.exact + -stride;
    std::set<const ir::Expr*> loads;
    for (const ir::Reference& load : std::span(references.all.data(), &store)) {
      if (load.touches(array) && load.origins.size() == 1 && load.subscripts.back().exact == before &&
          load.subscripts.back().provisos.empty())
        loads.insert(load.load);
    }
    if (loads.empty()) continue;

    const ExprPtr first = loop.control.value_of(before.with(loop.number, {}), references.definitions);
    const VariableId carried =
        loop.control.variable(loop.kernel[array].name.substr(1) + "[...]",
                              loop.control.speculate(ir::apply(Op::Load, {store.root, first})));
    loop.kernel[carried].sigil = loop.kernel[array].name.front();
    // A negative index would be another name for an element.
    if (stride < 0)
      loop.control.require(is_at_most(
          word(0), loop.control.value_of(place.exact->with(loop.number, ir::Polynomial(loop.count) + -1),
                                         references.definitions)));
    ir::Store& stored = *site->as<ir::Store>();
    const Stmt carrying = assign(carried, std::exchange(stored.value, loop.read(carried)), site->span);
    loop.body.insert(site, carrying);
    const std::function<ExprPtr(const ExprPtr&)> replaced = [&](const ExprPtr& expr) {
      if (loads.contains(expr.get())) return loop.read(carried);
      std::vector<ExprPtr> operands;
      for (const ExprPtr& operand : expr->operands) operands.push_back(replaced(operand));
      return ir::with_operands(expr, std::move(operands));
    };
    ir::for_each_stmt(loop.body, [&](Stmt& stmt) {
      ir::for_each_expr(stmt, [&](ExprPtr& expr) { expr = replaced(expr); });
    });
    drop_bounds_checks(loop, references, array, before);
    return;
  }
}

}  // namespace percuda::parallel
