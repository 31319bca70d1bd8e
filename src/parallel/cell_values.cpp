#include "src/parallel/cell_values.hpp"

#include <algorithm>
#include <utility>

#include "src/analysis/invariants.hpp"
#include "src/analysis/liveness.hpp"
#include "src/analysis/uses.hpp"
#include "src/parallel/shorthand.hpp"

namespace percuda::parallel {
namespace {

constexpr Int128 most_scalarised_elements = 16;

bool share_origin(const ir::Expr& one, const ir::Expr& other) {
  return std::ranges::any_of(one.array_type().origins,
                             [&](ArrayId origin) { return is_part_of(other, origin); });
}

// Whether the statement may change the element, or which one it is.
bool disturbs(const Stmt& stmt, const ir::Store& store) {
  const ir::VariableSet assigned = ir::variables_set_in({&stmt, 1});
  const auto changes = [&](const ir::Expr& node) {
    return node.is(Op::Load) || (node.as<ir::Read>() && assigned.contains(*variable_of(node)));
  };
  const auto overwrites = [&](const ir::Access& access) {
    return !access.is_load && share_origin(*access.array, *store.array);
  };
  return any_node(store.array, changes) || any_node(store.index, changes) ||
         std::ranges::any_of(ir::accesses_in({&stmt, 1}), overwrites);
}

// Gives whether any load was replaced.
bool forward(const ir::Store& store, const ExprPtr& value, std::span<Stmt> rest) {
  bool is_used = false;
  for (Stmt& stmt : std::span(rest.begin(), std::ranges::find_if(rest, [&](const Stmt& later) {
                                return disturbs(later, store);
                              }))) {
    Block one{std::move(stmt)};
    ir::rewrite_bottom_up(one, [&](const ExprPtr& node) {
      const bool is_it = node->is(Op::Load) && ir::same_form(*node->operands[0], *store.array) &&
                         ir::same_form(*node->operands[1], *store.index);
      is_used |= is_it;
      return is_it ? value : node;
    });
    stmt = std::move(one.front());
  }
  return is_used;
}

std::optional<ArrayId> own_vector(const ir::Kernel& kernel, const ir::Expr& array) {
  const auto* whole = array.as<ir::WholeArray>();
  const ir::Array* found = whole ? &kernel[whole->array] : nullptr;
  const bool suits = found && found->role == ir::Array::Role::Local && found->rank == 1 &&
                     found->shape[0] <= most_scalarised_elements;
  return suits ? std::optional(whole->array) : std::nullopt;
}

// Those that only go through such arrays, element by element.
void unroll_copies(const ir::Kernel& kernel, Block& cell) {
  ir::rewrite_statements(cell, [&](Stmt stmt, Block& out) {
    const auto* loop = stmt.as<ir::For>();
    const auto is_straight = [](const Stmt& inner) {
      return inner.as<ir::Assign>() || inner.as<ir::Check>() || inner.as<ir::Store>();
    };
    const auto is_own = [&](const ir::Access& access) {
      return own_vector(kernel, *access.array).has_value();
    };
    const bool suits = loop && loop->begin->range.is_single() && loop->end->range.is_single() &&
                       loop->end->range.least - loop->begin->range.least <= most_scalarised_elements &&
                       std::ranges::all_of(loop->body, is_straight) &&
                       std::ranges::any_of(ir::accesses_in(loop->body), is_own);
    if (!suits) return out.push_back(std::move(stmt));
    for (Int128 at = loop->begin->range.least; at < loop->end->range.least; ++at) {
      Block copy = loop->body;
      substitute(copy, loop->counter, ir::integer(loop->begin->primitive(), at));
      ir::append(out, std::move(copy));
    }
  });
}

// The arrays that are used in no other way than by a known index.
std::set<ArrayId> find_scalarisable(const ir::Kernel& kernel, const Block& cell) {
  std::map<ArrayId, int> other_uses;
  ir::for_each_stmt(cell, [&](const Stmt& stmt) {
    ir::for_each_node(stmt, [&](const ExprPtr& node) {
      if (const std::optional<ArrayId> array = own_vector(kernel, *node)) ++other_uses[*array];
    });
  });
  for (const ir::Access& access : ir::accesses_in(cell)) {
    const std::optional<ArrayId> array = own_vector(kernel, *access.array);
    if (array && !access.update() && access.index->range.is_single() &&
        access.index->range.within({0, kernel[*array].shape[0] - 1}))
      --other_uses[*array];
  }
  std::set<ArrayId> found;
  for (const auto& [array, uses] : other_uses) {
    if (uses == 0) found.insert(array);
  }
  return found;
}

// Such as those of the holes that a new list starts with.
Block without_dead_assignments(const Block& cell) {
  const ir::Liveness liveness(cell);
  const auto is_dead = [&](const Stmt& stmt) {
    return stmt.as<ir::Assign>() && stmt.as<ir::Assign>()->value->operands.empty() &&
           !liveness.after(stmt).contains(stmt.as<ir::Assign>()->variable);
  };
  Block kept;
  std::ranges::remove_copy_if(cell, std::back_inserter(kept), is_dead);
  return kept;
}

}  // namespace

void forward_stores(ir::Kernel& kernel, Block& cell) {
  for (std::size_t at = 0; at < cell.size(); ++at) {
    auto* store = cell[at].as<ir::Store>();
    const Storage storage = store ? store->array->array_type().storage : Storage::U8;
    if (storage != Storage::F64 && storage != Storage::F32 && storage != Storage::I64) continue;
    const VariableId value = ir::add_variable(kernel, "", store->value->type);
    if (!forward(*store, ir::read(kernel, value), std::span(cell).subspan(at + 1))) continue;
    const Stmt holding = assign(value, std::exchange(store->value, ir::read(kernel, value)), cell[at].span);
    cell.insert(cell.begin() + static_cast<std::ptrdiff_t>(at++), holding);
  }
}

void scalarise_arrays(ir::Kernel& kernel, Block& cell) {
  Block unrolled = cell;
  unroll_copies(kernel, unrolled);
  const std::set<ArrayId> arrays = find_scalarisable(kernel, unrolled);
  if (arrays.empty()) return;
  cell.clear();
  std::map<ArrayId, std::vector<VariableId>> elements;
  for (const ArrayId array : arrays) {
    const Primitive type = ir::loaded_type(kernel[array].storage);
    for (std::int64_t at = 0; at < kernel[array].shape[0]; ++at)
      cell.push_back(
          assign(elements[array].emplace_back(ir::add_variable(kernel, "", type)), ir::integer(type, 0)));
  }
  const auto element_at = [&](const ExprPtr& array, const ExprPtr& index) -> std::optional<VariableId> {
    const auto found =
        array->as<ir::WholeArray>() ? elements.find(array->as<ir::WholeArray>()->array) : elements.end();
    return found == elements.end()
               ? std::nullopt
               : std::optional(found->second[static_cast<std::size_t>(index->range.least)]);
  };
  ir::rewrite_bottom_up(unrolled, [&](const ExprPtr& node) {
    const std::optional<VariableId> element =
        node->is(Op::Load) ? element_at(node->operands[0], node->operands[1]) : std::nullopt;
    return element ? ir::read(kernel, *element) : node;
  });
  ir::rewrite_statements(unrolled, [&](Stmt stmt, Block& out) {
    const auto* store = stmt.as<ir::Store>();
    const std::optional<VariableId> element = store ? element_at(store->array, store->index) : std::nullopt;
    out.push_back(element ? assign(*element, store->value, stmt.span) : std::move(stmt));
  });
  ir::append(cell, std::move(unrolled));
  cell = without_dead_assignments(cell);
}

}  // namespace percuda::parallel
