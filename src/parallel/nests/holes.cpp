#include "src/parallel/nests/holes.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "src/analysis/invariants.hpp"
#include "src/analysis/uses.hpp"
#include "src/parallel/items.hpp"
#include "src/parallel/nests/launches.hpp"
#include "src/parallel/nests/storage.hpp"

namespace percuda::parallel::nests {
namespace {

bool is_load_of(const ir::Expr& load, const Element& element) {
  return ir::same_form(*load.operands[0], *element.array) && ir::same_form(*load.operands[1], *element.index);
}

// The tests of one list's items.
class ItemTests {
 public:
  ItemTests(ArrayId array, const Block& block, const Site& site) : array_(array) {
    std::map<VariableId, int> assignments;
    ir::for_each_stmt(block, [&](const Stmt& stmt) {
      ir::for_each_variable_set(stmt, [&](VariableId set) { ++assignments[set]; });
    });
    ir::for_each_stmt(block, [&](const Stmt& stmt) {
      const auto* copy = stmt.as<ir::Assign>();
      const bool is_only_value = copy && assignments[copy->variable] == 1 &&
                                 !site.exposed.contains(copy->variable) &&
                                 !site.live.contains(copy->variable);
      if (const ExprPtr load = is_only_value ? load_of(copy->value) : nullptr) copies_[copy->variable] = load;
      if (const auto* store = stmt.as<ir::Store>()) stored_.push_back({store->array, store->index});
    });
    ir::for_each_stmt(block, [&](const Stmt& stmt) { visit(stmt); });
  }

  // A test may give a default only where the hole would be an error anyway.
  bool can_go() const {
    const auto is_checked = [&](const ExprPtr& load) {
      return std::ranges::any_of(checked_,
                                 [&](const ExprPtr& other) { return ir::same_form(*load, *other); });
    };
    return (has_updates_ || !checked_.empty()) && std::ranges::all_of(otherwise_tested_, is_checked);
  }
  const std::vector<ExprPtr>& strict_loads() const { return strict_loads_; }

  void drop(Block& block) const {
    ir::rewrite_bottom_up(
        block, [&](const ExprPtr& node) { return load_tested_by(*node) ? ir::boolean(true) : node; });
  }

 private:
  bool is_item(const ir::Expr& value) const {
    return value.is(Op::Load) && value.operands[0]->array_type().origins.front() == array_;
  }

  ExprPtr load_of(const ExprPtr& value) const {
    const std::optional<VariableId> variable = variable_of(*value);
    if (variable && copies_.contains(*variable)) return copies_.at(*variable);
    if (!value->is(Op::Select)) return is_item(*value) ? value : nullptr;
    // An item that is copied as it is, even if it is a hole.
    const ExprPtr load = load_or_default(*value);
    return load && ir::same_form(*value->operands[2],
                                 *hole_for(ir::is_fraction(load->type) ? Holds::Fractions : Holds::Integers))
               ? load
               : nullptr;
  }

  ExprPtr load_tested_by(const ir::Expr& test) const {
    const ExprPtr tested = tested_for_hole(test);
    return tested ? load_of(tested) : nullptr;
  }

  // The load in a choice between it and what stands in for a hole.
  ExprPtr load_or_default(const ir::Expr& choice) const {
    const ExprPtr load = load_tested_by(*choice.operands[0]);
    const ExprPtr taken = load ? load_of(ir::without_exact_conversions(choice.operands[1])) : nullptr;
    return taken && ir::same_form(*load, *taken) ? load : nullptr;
  }

  bool is_update(const ir::Expr& node) const {
    const ExprPtr load = node.is(Op::Select) ? load_or_default(node) : nullptr;
    const auto* otherwise = load ? node.operands[2]->as<ir::Constant>() : nullptr;
    return otherwise && !otherwise->value.is_true() &&
           std::ranges::any_of(stored_, [&](const Element& element) { return is_load_of(*load, element); });
  }

  void visit(const Stmt& stmt) {
    const auto* assignment = stmt.as<ir::Assign>();
    if (assignment && copies_.contains(assignment->variable)) return;
    ir::for_each_expr(stmt, [&](const ExprPtr& expr) {
      // A scalar that takes an item gets a flag for whether it is defined, which is checked where it is used.
      if (const ExprPtr load = stmt.as<ir::Check>() || assignment ? load_tested_by(*expr) : nullptr) {
        checked_.push_back(load);
        strict_loads_.push_back(load);
      } else {
        visit(expr);
      }
    });
  }

  void visit(const ExprPtr& node) {
    if (is_update(*node)) {
      has_updates_ = true;
    } else if (const ExprPtr load = load_of(node)) {
      strict_loads_.push_back(load);
    } else {
      if (const ExprPtr tested = load_tested_by(*node)) otherwise_tested_.push_back(tested);
      for (const ExprPtr& operand : node->operands) visit(operand);
    }
  }

  ArrayId array_;
  std::map<VariableId, ExprPtr> copies_;  // The variables that only ever hold one load.
  std::vector<Element> stored_;
  std::vector<ExprPtr> strict_loads_;
  std::vector<ExprPtr> checked_;
  std::vector<ExprPtr> otherwise_tested_;
  bool has_updates_ = false;
};

// Without the tests, a flag that says whether a scalar is defined may only ever be true. False if none is.
bool drop_flags_that_stay_true(const Site& site, Block& block) {
  ir::VariableSet flags = ir::variables_set_in(block);
  std::erase_if(flags, [&](VariableId flag) {
    return site.kernel[flag].type != ir::Type{Primitive::Bool} || site.exposed.contains(flag) ||
           site.live.contains(flag);
  });
  ir::for_each_stmt(block, [&](const Stmt& stmt) {
    const auto* set = stmt.as<ir::Assign>();
    if (set && ir::constant_truth(*set->value) == true) return;
    ir::for_each_variable_set(stmt, [&](VariableId other) { flags.erase(other); });
  });
  ir::rewrite_bottom_up(block, [&](const ExprPtr& node) {
    const std::optional<VariableId> variable = variable_of(*node);
    return variable && flags.contains(*variable) ? ir::boolean(true) : node;
  });
  ir::rewrite_statements(block, [&](Stmt stmt, Block& out) {
    const auto* set = stmt.as<ir::Assign>();
    const auto* check = stmt.as<ir::Check>();
    if (set ? !flags.contains(set->variable) : !check || ir::constant_truth(*check->condition) != true)
      out.push_back(std::move(stmt));
  });
  return !flags.empty();
}

// The elements that it may read while they are as the nest found them.
isl::set exposed_by(const Use& read, const std::vector<Use>& uses, const isl::set& context) {
  isl::set instances = read.reference->elements.domain().intersect_params(context);
  for (const Use& write : uses) {
    if (write.reference->writes && write.reference->is_certain)
      instances = instances.subtract(flow_between(write, read).range());
  }
  return instances.apply(read.reference->elements);
}

enum class Remedy { BailOut, Zero };

Block launch_over(const Site& site, const Nest& nest, const Location& list, const isl::set& elements,
                  Remedy remedy) {
  if (elements.is_empty()) return {};
  const Span span = nest.statements.front().code.front().span;
  Statement statement = copy_statement(site, elements.coalesce(), list, list, span);
  ir::Store store = *statement.code.front().as<ir::Store>();
  const ExprPtr test = is_hole(store.value);
  store.value = ir::apply(Op::Select, {test, ir::integer(store.value->primitive(), 0), store.value});
  statement.code = {remedy == Remedy::Zero ? Stmt{span, store} : bail_out_unless(negated(test), span)};
  return launches_for(site, nest, {grid_over(site, statement, nest.context)}, nullptr);
}

}  // namespace

std::vector<UntestedList> drop_tests_for_holes(const Site& site, Block& block) {
  std::vector<UntestedList> lists;
  for (std::size_t number = 0; number < site.draft.sources.size(); ++number) {
    const auto array = static_cast<ArrayId>(number);
    const auto* list = site.draft.source_of<PackedList>(array);
    if (!list || list->gets_holes || list->levels.back().holds == Holds::Boxed) continue;
    const ItemTests tests(array, block, site);
    if (!tests.can_go()) continue;
    tests.drop(block);
    lists.push_back({array, tests.strict_loads()});
  }
  for (bool has_dropped = !lists.empty(); has_dropped;) has_dropped = drop_flags_that_stay_true(site, block);
  return lists;
}

void settle_holes(const Site& site, Nest& nest, const UntestedList& list) {
  const auto location = std::ranges::find(nest.locations, list.array, &Location::array);
  const VariableId answer = ir::add_variable(site.kernel, "has_holes", Primitive::I64);
  site.control.perform(Routine::HasHoles, {ir::whole_array(site.kernel, list.array)}, answer);
  const ExprPtr is_complete = is_equal(ir::read(site.kernel, answer), word(0));
  const std::vector<Use> uses = uses_of(nest, location - nest.locations.begin());
  if (uses.empty() || std::ranges::any_of(uses, [](const Use& use) { return !use.reference->is_exact(); }))
    return site.control.require(is_complete);

  isl::set written = isl::set::empty(uses.front().reference->elements.range().space());
  isl::set needed = written;
  isl::set updated = written;
  for (const Use& use : uses) {
    const Reference& reference = *use.reference;
    if (reference.writes) {
      if (reference.is_certain) written = written.unite(reference.elements.range());
      continue;
    }
    const bool is_strict = std::ranges::any_of(
        list.strict_loads, [&](const ExprPtr& load) { return is_load_of(*load, reference.element); });
    isl::set& exposed = is_strict ? needed : updated;
    exposed = exposed.unite(exposed_by(use, uses, nest.context));
  }
  Block launches =
      launch_over(site, nest, *location, needed.unite(updated.subtract(written)), Remedy::BailOut);
  ir::append(launches, launch_over(site, nest, *location, updated, Remedy::Zero));
  site.control.emit(when(negated(is_complete), std::move(launches), {}));
}

}  // namespace percuda::parallel::nests
