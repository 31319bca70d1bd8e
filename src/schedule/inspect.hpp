#pragma once

// Small questions that the schedules ask of a grid kernel.

#include <set>
#include <span>

#include "src/schedule/polynomial.hpp"

namespace percuda::schedule {

// Whether the kernel is one parallel loop whose cells only compute, load, store and fail. Any other keeps one
// thread for each cell.
bool is_schedulable(const ir::Kernel& kernel);

// Whether it is one parallel loop over the call's grid, and not serial code around nests.
bool is_grid(const ir::Kernel& kernel);
const ir::Parallel& grid_of(const ir::Kernel& kernel);
ir::Parallel& grid_of(ir::Kernel& kernel);
// The inputs and the grid's counters.
ir::VariableSet fixed_for_a_cell(const ir::Kernel& kernel);
// Each counter's values in a call.
std::map<ir::VariableId, ir::Range> box_of(const ir::Kernel& kernel, const ir::CallShape& call);
// Whether no counter of the grid is multiplied by itself.
bool is_linear_in_grid(const ir::Kernel& kernel, const Polynomial& polynomial);

// Assigned or read.
ir::VariableSet mentioned_in(std::span<const ir::Stmt> block);
// Whether a jump may leave the block.
bool has_way_out(std::span<const ir::Stmt> block);
// The expression's variables.
ir::VariableSet mentioned_in(const ir::ExprPtr& expr);
ir::VariableSet inputs_of(const ir::Kernel& kernel);
bool has_loads(const ir::ExprPtr& expr);
// Whether only the first operand is sure to be evaluated.
bool is_lazy(const ir::Expr& expr);
// The loads that the statement makes whenever it is reached.
std::set<const ir::Expr*> certain_loads(const ir::Stmt& stmt);
// How many times the middle cell goes round its longest loop, as far as that is known before the call.
double typical_trips(const ir::Kernel& kernel, const ir::CallShape& call);
inline bool is_index_type(const ir::Type& type) {
  return type == ir::Type{ir::Primitive::I32} || type == ir::Type{ir::Primitive::I64};
}
// Of 32 bits.
int words_of(ir::Primitive type);
// About how many instructions the text compiles to. It bounds unrolling.
int weight_of(std::span<const ir::Stmt> block);
int weight_of(const ir::ExprPtr& expr);

}  // namespace percuda::schedule
