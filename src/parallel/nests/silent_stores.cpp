#include "src/parallel/nests/silent_stores.hpp"

#include <algorithm>
#include <utility>

#include "src/analysis/invariants.hpp"
#include "src/analysis/uses.hpp"
#include "src/parallel/nests/expressions.hpp"
#include "src/parallel/nests/graph.hpp"

namespace percuda::parallel::nests {
namespace {

// It reads the element, and chooses what to store or whether to.
bool may_be_silent(const Statement& statement, const Reference& store) {
  const auto is_old_value = [&](const Reference& other) {
    return !other.writes && other.location == store.location &&
           ir::same_form(*other.element.array, *store.element.array) &&
           ir::same_form(*other.element.index, *store.element.index);
  };
  const auto chooses = [](const Stmt& stmt) {
    return stmt.as<ir::If>() || (!stmt.as<ir::Check>() && any_node(stmt, [](const ir::Expr& node) {
             return node.is(Op::Select) || node.is(Op::BitOr) || node.is(Op::Or);
           }));
  };
  return !store.is_certain ||
         (std::ranges::any_of(statement.references, is_old_value) && find_stmt(statement.code, chooses));
}

// The iterations whose store another one reads, within one iteration of the outer loops.
isl::set stores_in_the_way(const Statement& statement, const Reference& store, std::size_t outer) {
  isl::set found = isl::set::empty(statement.scope.domain.space());
  for (const Reference& other : statement.references) {
    if (other.location != store.location) continue;
    const isl::map pairs = agreeing_in(meetings_of(store, other), outer);
    found = found.unite(pairs.subtract(agreeing_in(pairs, statement.depth())).domain());
  }
  return found;
}

// The planes on which an inner counter equals the last outer one, if they hold all of the set.
std::optional<isl::set> planes_around(const isl::set& stores, const Statement& statement, std::size_t outer) {
  isl::set planes = isl::set::empty(stores.space());
  for (std::size_t counter = outer; counter < statement.depth(); ++counter)
    planes = planes.unite(dimension(stores, counter).eq_set(dimension(stores, outer - 1)));
  return !stores.is_empty() && stores.is_subset(planes) ? std::optional(planes) : std::nullopt;
}

bool speculate(const Site& site, Statement& statement, const isl::set& context) {
  if (std::ranges::count(statement.references, true, &Reference::writes) != 1 || statement.depth() < 3)
    return false;
  Reference& store = *std::ranges::find(statement.references, true, &Reference::writes);
  if (!store.element.array || !store.is_exact() || !may_be_silent(statement, store)) return false;
  const std::size_t outer = statement.depth() - 2;
  const std::optional<isl::set> planes =
      planes_around(stores_in_the_way(statement, store, outer), statement, outer);
  if (!planes) return false;
  const ExprPtr is_on_plane = test_of(site.kernel, as_parameters(*planes, statement.scope.counters), context);
  ir::rewrite_statements(statement.code, [&](Stmt stmt, Block& out) {
    const auto* made = stmt.as<ir::Store>();
    if (!made) return out.push_back(std::move(stmt));
    const ExprPtr old = ir::apply(Op::Load, {made->array, made->index});
    const Stmt test =
        bail_out_unless(is_equal(ir::convert(made->value->primitive(), old), made->value), stmt.span);
    out.push_back({stmt.span, ir::If{is_on_plane, {test}, {stmt}}});
  });
  Reference old = store;
  old.writes = false;
  store.elements = store.elements.intersect_domain(planes->complement());
  statement.references.push_back(old);
  return true;
}

}  // namespace

bool speculate_on_silent_stores(const Site& site, Nest& nest) {
  bool has_changed = false;
  for (Statement& statement : nest.statements) has_changed |= speculate(site, statement, nest.context);
  return has_changed;
}

}  // namespace percuda::parallel::nests
