#include "src/passes/element_offsets.hpp"

#include "src/analysis/uses.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"

namespace percuda::ir {

ElementOffsets::ElementOffsets(Kernel& kernel) : kernel_(kernel) {
  for (const VariableId variable : variables_set_in(kernel.body)) {
    if (!std::holds_alternative<ArrayType>(kernel[variable].type)) continue;
    const VariableId number = add_variable(kernel, "row_number", Primitive::I64);
    companions_[variable] = {number, add_variable(kernel, "row_origin", Primitive::I32)};
  }
  rewrite_statements(kernel.body, [&](Stmt stmt, Block& block) {
    if (const auto* assign = stmt.as<Assign>(); assign && companions_.contains(assign->variable)) {
      const auto [number, origin] = companions_.at(assign->variable);
      block.push_back({stmt.span, Assign{number, number_of(assign->value)}});
      block.push_back({stmt.span, Assign{origin, origin_of(assign->value)}});
    }
    block.push_back(std::move(stmt));
  });
}

// Among the parts of its rank. A row that is held may be out of bounds, so this wraps.
ExprPtr ElementOffsets::number_of(const ExprPtr& row) const {
  const std::vector<ExprPtr>& operands = row->operands;
  if (const auto* named = row->as<Read>(); named && companions_.contains(named->variable))
    return read(kernel_, companions_.at(named->variable).number);
  if (row->is(Op::Select))
    return select(Primitive::I64, operands[0], number_of(operands[1]), number_of(operands[2]));
  if (!row->is(Op::Row)) return integer(Primitive::I64, 0);
  const ExprPtr before = apply(
      Op::WrapMultiply, {number_of(operands[0]), convert(Primitive::I64, extent(kernel_, operands[0]))});
  return apply(Op::WrapAdd, {before, convert(Primitive::I64, operands[1])});
}

ExprPtr ElementOffsets::origin_of(const ExprPtr& row) const {
  const std::vector<ExprPtr>& operands = row->operands;
  if (const auto* named = row->as<Read>(); named && companions_.contains(named->variable))
    return read(kernel_, companions_.at(named->variable).origin);
  if (row->is(Op::Select))
    return select(Primitive::I32, operands[0], origin_of(operands[1]), origin_of(operands[2]));
  if (row->is(Op::Row)) return origin_of(operands[0]);
  return integer(Primitive::I32, index_of(row->array_type().origins[0]));
}

ExprPtr ElementOffsets::offset(const ExprPtr& row, const ExprPtr& index) const {
  const Primitive type = index_type(kernel_);
  if (row->as<WholeArray>()) return convert(type, index);
  const ExprPtr number =
      row->is(Op::Row) ? offset(row->operands[0], row->operands[1]) : convert(type, number_of(row));
  return apply(Op::Add, {apply(Op::Multiply, {number, extent(kernel_, row)}), convert(type, index)});
}

ExprPtr ElementOffsets::is_in(const ExprPtr& row, ArrayId array) const {
  if (row->array_type().origins.size() == 1) return boolean(row->array_type().origins[0] == array);
  return apply(Op::Equal, {origin_of(row), integer(Primitive::I32, index_of(array))});
}

}  // namespace percuda::ir
