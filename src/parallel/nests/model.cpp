// Cuts a nest in canonical form into statements, and finds what each touches.

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "src/analysis/invariants.hpp"
#include "src/analysis/uses.hpp"
#include "src/parallel/nests/nest.hpp"

namespace percuda::parallel::nests {
namespace {

constexpr int most_iterations_of_short_loop = 12;

// Finds the references to arrays in the code of one statement.
class ArrayReferences {
 public:
  ArrayReferences(const Site& site, Nest& nest, Statement& statement)
      : site_(site), nest_(nest), statement_(statement) {}

  void visit(const Block& block, const Scope& scope, bool is_certain) {
    for (const Stmt& stmt : block) {
      ir::for_each_expr(stmt, [&](const ExprPtr& expr) { visit(expr, scope); });
      if (const auto* store = stmt.as<ir::Store>())
        note({store->array, store->index}, true, scope, is_certain);
      if (const auto* region = stmt.as<ir::Region>()) visit(region->body, scope, false);
      if (const auto* branch = stmt.as<ir::If>()) {
        const Branches arms = site_.affine.branches_of(branch->condition, scope);
        visit(branch->then, scope.with(arms.holds), is_certain && arms.is_exact);
        visit(branch->otherwise, scope.with(arms.fails), is_certain && arms.is_exact);
      }
    }
  }

 private:
  void visit(const ExprPtr& expr, const Scope& scope) {
    const std::vector<ExprPtr>& operands = expr->operands;
    if (expr->is(Op::Select) || expr->is(Op::And) || expr->is(Op::Or)) {
      const Branches arms = site_.affine.branches_of(operands[0], scope);
      visit(operands[0], scope);
      visit(operands[1], scope.with(expr->is(Op::Or) ? arms.fails : arms.holds));
      if (expr->is(Op::Select)) visit(operands[2], scope.with(arms.fails));
      return;
    }
    for (const ExprPtr& operand : operands) visit(operand, scope);
    if (expr->is(Op::Load)) note({operands[0], operands[1]}, false, scope, false);
  }

  std::size_t location_of(ArrayId array) {
    const auto known = std::ranges::find(nest_.locations, array, &Location::array);
    if (known != nest_.locations.end()) return known - nest_.locations.begin();
    Location& made = nest_.locations.emplace_back(Location{array});
    for (int axis = 0; axis < site_.kernel[array].rank; ++axis)
      made.pitches.push_back(
          site_.guards.pitches_of(extent_of(site_.kernel, ir::whole_array(site_.kernel, array), axis)));
    return nest_.locations.size() - 1;
  }

  void add_coordinates(const Element& element, const Scope& scope, Reference& reference) {
    if (element.array->is(Op::Row))
      add_coordinates({element.array->operands[0], element.array->operands[1]}, scope, reference);
    for (const auto& [expr, value] :
         site_.guards.coordinates_of(element.index, extent_of(site_.kernel, element.array), scope)) {
      reference.coordinates.push_back(expr);
      reference.elements =
          value ? with_coordinate(reference.elements, *value) : with_any_coordinate(reference.elements);
    }
  }

  void note(const Element& element, bool writes, const Scope& scope, bool is_certain) {
    const std::size_t location = location_of(element.array->array_type().origins.front());
    const auto known = std::ranges::find_if(statement_.references, [&](const Reference& other) {
      return other.writes == writes && ir::same_form(*other.element.array, *element.array) &&
             ir::same_form(*other.element.index, *element.index);
    });
    const bool is_new = known == statement_.references.end();
    if (!is_new && !writes && scope.domain.is_subset(known->elements.domain())) return;
    Reference reference{location, writes, is_certain, {}, to_nothing(scope.domain), element};
    add_coordinates(element, scope, reference);
    if (is_new) return statement_.references.push_back(reference);
    known->elements = known->elements.unite(reference.elements).coalesce();
    known->is_certain &= is_certain;
  }

  const Site& site_;
  Nest& nest_;
  Statement& statement_;
};

bool is_diagonal(const isl::set& iterations) {
  const std::size_t depth = iterations.tuple_dim();
  return depth > 1 &&
         iterations.is_subset(dimension(iterations, depth - 2).eq_set(dimension(iterations, depth - 1)));
}

class Modeller {
 public:
  Modeller(const Site& site, const Block& block, const Scope& outside)
      : site_(site),
        liveness_(block, site.live),
        changing_(ir::variables_set_in(block)),
        nest_{{}, {}, outside.domain.params()} {
    visit(block, outside);
  }

  std::optional<Nest> finish() && { return suits_ ? std::optional(std::move(nest_)) : std::nullopt; }

 private:
  struct Enclosing {
    Statement::Loop loop;
    VariableId counter;
    ir::VariableSet carried;  // What is not private to one iteration.
  };

  void visit(const Block& block, const Scope& scope) {
    const auto has_loops = [](const Stmt& stmt) { return ir::has_loops({&stmt, 1}); };
    for (auto next = block.begin(); next != block.end();) {
      const auto end = std::find_if(next, block.end(), has_loops);
      add_statements({next, end}, scope);
      if (end == block.end()) return;
      if (const auto* branch = end->as<ir::If>()) {
        const Branches arms = site_.affine.branches_of(branch->condition, scope);
        visit(branch->then, scope.with(arms.holds));
        visit(branch->otherwise, scope.with(arms.fails));
      } else {
        visit_loop(*end, scope);
      }
      next = end + 1;
    }
  }

  void visit_loop(const Stmt& stmt, const Scope& outside) {
    const ir::For& loop = *stmt.as<ir::For>();
    const Scope scope = scope_of(loop, outside, site_.affine);
    const isl::set entered = nest_.context.intersect(shadow_of(scope.domain)).coalesce();
    if (entered.n_basic_set() == 1 && !entered.is_empty()) nest_.context = entered;
    const isl::pw_aff trips = site_.affine.value_of(loop.end, outside)
                                  .value()
                                  .sub(site_.affine.value_of(loop.begin, outside).value());
    const bool is_short =
        outside.domain.is_subset(trips.le_set(constant(outside.domain, most_iterations_of_short_loop)));
    ir::VariableSet carried = liveness_.after(stmt);
    carried.merge(ir::VariableSet(liveness_.at_start_of(loop.body)));
    enclosing_.push_back({{numbers_++, is_short, stmt.span}, loop.counter, std::move(carried)});
    visit(loop.body, scope);
    enclosing_.pop_back();
  }

  // A statement ends after a store or an assignment, unless the code that follows needs a value from it.
  void add_statements(std::span<const Stmt> run, const Scope& scope) {
    const auto has_effect = [](const Stmt& stmt) {
      return !ir::variables_set_in({&stmt, 1}).empty() || find_stmt({stmt}, target_of);
    };
    for (std::size_t length = 1; !run.empty(); ++length) {
      const Block rest(run.begin() + static_cast<std::ptrdiff_t>(length), run.end());
      const ir::VariableSet needed = ir::Liveness(rest).at_start_of(rest);
      const bool can_end = has_effect(run[length - 1]) && std::ranges::any_of(rest, has_effect) &&
                           std::ranges::none_of(ir::variables_set_in(run.first(length)),
                                                [&](VariableId set) { return needed.contains(set); });
      if (!can_end && !rest.empty()) continue;
      for (const isl::set& part : parts_for(run.first(length), scope))
        add_statement(run.first(length), scope.with(part));
      run = run.subspan(std::exchange(length, 0));
    }
  }

  // A diagonal that takes a branch of its own, as in Cholesky's method, is a statement of its own. What the
  // rest needs of it then keeps nothing else serial.
  std::vector<isl::set> parts_for(std::span<const Stmt> code, const Scope& scope) const {
    for (const Stmt& stmt : code) {
      const auto* branch = stmt.as<ir::If>();
      if (!branch) continue;
      const Branches arms = site_.affine.branches_of(branch->condition, scope);
      if (arms.is_exact && is_diagonal(arms.holds) != is_diagonal(arms.fails))
        return {arms.holds, arms.fails};
    }
    return {scope.domain};
  }

  void add_statement(std::span<const Stmt> code, const Scope& scope) {
    if (scope.domain.is_empty()) return;
    Statement& made =
        nest_.statements.emplace_back(Statement{{}, numbers_++, scope, {code.begin(), code.end()}});
    for (const Enclosing& around : enclosing_) made.loops.push_back(around.loop);
    ArrayReferences(site_, nest_, made).visit(made.code, scope, true);
    ir::VariableSet given;
    std::ranges::set_intersection(ir::variables_set_in(code), liveness_.after(code.back()),
                                  std::inserter(given, given.end()));
    for (const VariableId taken : ir::VariableSet(ir::Liveness(made.code, given).at_start_of(made.code))) {
      if (changing_.contains(taken) && std::ranges::count(scope.counters, taken) == 0)
        note(made, taken, false);
    }
    for (const VariableId variable : given) note(made, variable, true);
  }

  void note(Statement& statement, VariableId variable, bool writes) {
    suits_ &= std::holds_alternative<Primitive>(site_.kernel[variable].type);
    std::size_t depth = enclosing_.size();
    while (depth > 0 && enclosing_[depth - 1].carried.contains(variable)) --depth;
    const auto [entry, is_new] = scalars_.try_emplace(
        {variable, depth > 0 ? enclosing_[depth - 1].loop.number : -1}, nest_.locations.size());
    if (is_new) nest_.locations.push_back({.scalar = variable});
    Reference reference{entry->second, writes, true, {}, to_nothing(statement.scope.domain)};
    for (std::size_t at = 0; at < depth; ++at) {
      reference.coordinates.push_back(ir::read(site_.kernel, enclosing_[at].counter));
      reference.elements = with_coordinate(reference.elements, dimension(statement.scope.domain, at));
    }
    statement.references.push_back(reference);
  }

  const Site& site_;
  const ir::Liveness liveness_;
  const ir::VariableSet changing_;
  Nest nest_;
  std::vector<Enclosing> enclosing_;
  std::map<std::pair<VariableId, int>, std::size_t> scalars_;  // With the loop that each is private to.
  int numbers_ = 0;
  bool suits_ = true;
};

}  // namespace

std::optional<Nest> model_of(const Site& site, const Block& block, const Scope& outside) {
  return Modeller(site, block, outside).finish();
}

}  // namespace percuda::parallel::nests
