#pragma once

// What a piece of the typed tree holds, and which variables and elements it uses.

#include <set>
#include <span>
#include <vector>

#include "src/ir/ir.hpp"

namespace percuda::ir {

bool reads(const ExprPtr& expr, VariableId variable);
bool has_loops(std::span<const Stmt> block);
bool prints(const Block& block);
// Of its expressions.
int count_nodes(const Block& block);
std::set<VariableId> variables_set_in(std::span<const Stmt> block);
// The regions around the block that a jump in it may leave.
std::set<LabelId> labels_left_by(std::span<const Stmt> block);

// A use of one element: a Load, a Store or an Update.
struct Access {
  const Stmt* stmt;
  ExprPtr array;
  ExprPtr index;
  bool is_load;

  const std::vector<ArrayId>& origins() const { return array->array_type().origins; }
  // Null for a Load or a Store.
  const Update* update() const { return is_load ? nullptr : stmt->as<Update>(); }
};

// Those of the statement itself, and those at any depth of a block.
std::vector<Access> accesses_of(const Stmt& stmt);
std::vector<Access> accesses_in(std::span<const Stmt> block);
std::set<ArrayId> arrays_written_in(std::span<const Stmt> block);
// Those that may touch the array.
std::vector<Access> accesses_to(ArrayId array, const Block& block);

// By variable: the hull of all that it is given, as far as the ranges in the tree show.
std::vector<Range> ranges_of_variables(const Kernel& kernel);

}  // namespace percuda::ir
