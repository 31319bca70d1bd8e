#include "src/parallel/inspector.hpp"

#include <algorithm>

#include "src/analysis/dependents.hpp"
#include "src/analysis/uses.hpp"

namespace percuda::parallel {
namespace {

// A test that there is room for a store. What follows it may read the element unchecked.
std::optional<ArrayId> room_tested_by(const Stmt& stmt, const Unknowns& unknowns) {
  std::optional<ArrayId> tested;
  if (!is_bail_out(stmt)) return tested;
  ir::for_each_node(stmt, [&](const ExprPtr& node) {
    const auto* whole = node->as<ir::Extent>() ? node->operands[0]->as<ir::WholeArray>() : nullptr;
    if (whole && unknowns.unsized.contains(whole->array)) tested = whole->array;
  });
  return tested;
}

// Finds the loads that may follow a store to their array in the same iteration, which an inspector leaves
// out.
class StaleLoadFinder {
 public:
  StaleLoadFinder(const ir::Kernel& kernel, const Unknowns& unknowns)
      : kernel_(kernel), unknowns_(unknowns) {}

  std::set<const ir::Expr*> find(const Block& cell) && {
    ir::for_each_stmt(cell, [&](const Stmt& stmt) {
      if (stmt.as<ir::For>() || stmt.as<ir::Loop>())
        ir::for_each_block(stmt, [&](const Block& body) {
          ir::for_each_stmt(body, [&](const Stmt& inner) { note_write(inner); });
        });
      ir::for_each_node(stmt, [&](const ExprPtr& node) {
        const auto is_written = [&](ArrayId origin) { return written_.contains(origin); };
        if (node->is(Op::Load) && std::ranges::any_of(node->operands[0]->array_type().origins, is_written))
          loads_.insert(node.get());
      });
      note_write(stmt);
    });
    return std::move(loads_);
  }

 private:
  void note_write(const Stmt& stmt) {
    if (const std::optional<ArrayId> grown = room_tested_by(stmt, unknowns_)) written_.insert(*grown);
    const ExprPtr array = target_of(stmt);
    for (const ArrayId origin : array ? array->array_type().origins : std::vector<ArrayId>{}) {
      if (kernel_[origin].comes_with_call()) written_.insert(origin);
    }
  }

  const ir::Kernel& kernel_;
  const Unknowns& unknowns_;
  std::set<ArrayId> written_;
  std::set<const ir::Expr*> loads_;
};

}  // namespace

std::optional<Block> inspector_of(const ir::Kernel& kernel, const Block& cell,
                                  const std::set<ArrayId>& outputs, const Unknowns& unknowns) {
  const auto array_of = [](const Stmt& stmt) { return target_of(stmt)->array_type().origins.front(); };
  const ir::Dependents unknown(
      kernel, cell, {unknowns.variables, unknowns.contended, StaleLoadFinder(kernel, unknowns).find(cell)});
  if (find_stmt(cell, [&](const Stmt& stmt) {
        return target_of(stmt) && outputs.contains(array_of(stmt)) && unknown.contains(stmt);
      }))
    return std::nullopt;
  Block slice = unknown.remainder();
  erase_statements(slice, [&](const Stmt& stmt) {
    if (!target_of(stmt)) return room_tested_by(stmt, unknowns).has_value();
    return kernel[array_of(stmt)].comes_with_call() && !outputs.contains(array_of(stmt));
  });
  return slice;
}

}  // namespace percuda::parallel
