#include "src/ir/extract.hpp"

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "src/ir/make.hpp"
#include "src/ir/walk.hpp"

namespace percuda::ir {
namespace {

ExprPtr remade(const Expr& expr, Type type, const decltype(Expr::node)& node) {
  return std::make_shared<const Expr>(Expr{expr.span, std::move(type), node, expr.operands, expr.range});
}

void mark_written(Kernel& kernel) {
  for (Array& array : kernel.arrays) array.written = false;
  for_each_stmt(kernel.body, [&](const Stmt& stmt) {
    const ExprPtr target = stmt.as<Store>()    ? stmt.as<Store>()->array
                           : stmt.as<Update>() ? stmt.as<Update>()->array
                                               : nullptr;
    if (!target) return;
    for (const ArrayId origin : target->array_type().origins) kernel[origin].written = true;
  });
}

std::vector<ArrayId> united(const std::vector<ArrayId>& one, const std::vector<ArrayId>& other) {
  std::vector<ArrayId> both;
  std::ranges::set_union(one, other, std::back_inserter(both));
  return both;
}

std::vector<ArrayId> origins_of(const Kernel& kernel, const Expr& array) {
  if (const auto* whole = array.as<WholeArray>()) return {whole->array};
  if (const auto* named = array.as<Read>()) return std::get<ArrayType>(kernel[named->variable].type).origins;
  if (array.is(Op::Row)) return origins_of(kernel, *array.operands[0]);
  return united(origins_of(kernel, *array.operands[1]), origins_of(kernel, *array.operands[2]));
}

using ArrayRenaming = std::function<ArrayId(ArrayId)>;

Type with_origins(Type type, const ArrayRenaming& renamed) {
  if (auto* array = std::get_if<ArrayType>(&type))
    std::ranges::transform(array->origins, array->origins.begin(), renamed);
  return type;
}

void rename_arrays(Block& block, const ArrayRenaming& renamed) {
  rewrite_bottom_up(block, [&](const ExprPtr& expr) {
    if (!std::holds_alternative<ArrayType>(expr->type)) return expr;
    const auto* whole = expr->as<WholeArray>();
    return remade(*expr, with_origins(expr->type, renamed),
                  whole ? WholeArray{renamed(whole->array)} : expr->node);
  });
}

void renumber_arrays(Extraction& made, const Kernel& whole) {
  std::set<ArrayId> used;
  const auto note = [&](const Type& type) {
    if (const auto* array = std::get_if<ArrayType>(&type))
      used.insert(array->origins.begin(), array->origins.end());
  };
  for (const Variable& variable : made.kernel.variables) note(variable.type);
  for_each_stmt(made.kernel.body, [&](const Stmt& stmt) {
    for_each_node(stmt, [&](const ExprPtr& expr) { note(expr->type); });
  });
  made.arrays.assign(used.begin(), used.end());
  for (const ArrayId array : used) made.kernel.arrays.push_back(whole[array]);

  const auto renumbered = [&](ArrayId origin) {
    return static_cast<ArrayId>(std::ranges::lower_bound(made.arrays, origin) - made.arrays.begin());
  };
  for (Variable& variable : made.kernel.variables) variable.type = with_origins(variable.type, renumbered);
  rename_arrays(made.kernel.body, renumbered);
}

}  // namespace

void rename_variables(Block& block, const Renaming& names) {
  const auto rename = [&](VariableId& variable) {
    if (const auto found = names.find(variable); found != names.end()) variable = found->second;
  };
  for_each_stmt(block, [&](Stmt& stmt) { for_each_variable_set(stmt, rename); });
  rewrite_bottom_up(block, [&](const ExprPtr& expr) {
    const auto* named = expr->as<Read>();
    const auto found = named ? names.find(named->variable) : names.end();
    return found == names.end() ? expr : remade(*expr, expr->type, Read{found->second});
  });
}

Extraction extract(const Kernel& whole, Block body) {
  Extraction made{{.name = whole.name,
                   .span = whole.span,
                   .extents = whole.extents,
                   .allows_contraction = whole.allows_contraction,
                   .body = std::move(body)}};
  const auto note = [&](VariableId variable) {
    if (made.variables.try_emplace(variable, static_cast<VariableId>(made.variables.size())).second)
      made.kernel.variables.push_back(whole[variable]);
  };
  for_each_stmt(made.kernel.body, [&](const Stmt& stmt) {
    for_each_node(stmt, [&](const ExprPtr& expr) {
      if (const auto* named = expr->as<Read>()) note(named->variable);
    });
    for_each_variable_set(stmt, note);
  });
  rename_variables(made.kernel.body, made.variables);
  renumber_arrays(made, whole);
  mark_written(made.kernel);
  return made;
}

void replace_array(Kernel& kernel, Block& block, ArrayId old, ArrayId replacement) {
  const auto renamed = [&](ArrayId origin) { return origin == old ? replacement : origin; };
  for_each_stmt(block, [&](const Stmt& stmt) {
    for_each_variable_set(
        stmt, [&](VariableId set) { kernel[set].type = with_origins(kernel[set].type, renamed); });
  });
  rename_arrays(block, renamed);
}

void infer_origins(Kernel& kernel) {
  for (Variable& variable : kernel.variables) {
    if (auto* array = std::get_if<ArrayType>(&variable.type)) array->origins.clear();
  }
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for_each_stmt(kernel.body, [&](const Stmt& stmt) {
      const auto* assign = stmt.as<Assign>();
      auto* array = assign ? std::get_if<ArrayType>(&kernel[assign->variable].type) : nullptr;
      if (!array) return;
      std::vector<ArrayId> origins = united(array->origins, origins_of(kernel, *assign->value));
      has_grown |= origins != array->origins;
      array->origins = std::move(origins);
    });
  }
  rewrite_bottom_up(kernel.body, [&](const ExprPtr& expr) {
    if (const auto* length = expr->as<Extent>()) return extent(kernel, expr->operands[0], length->axis);
    const auto* array = std::get_if<ArrayType>(&expr->type);
    return array
               ? remade(*expr, ArrayType{array->storage, array->rank, origins_of(kernel, *expr)}, expr->node)
               : expr;
  });
  mark_written(kernel);
}

}  // namespace percuda::ir
