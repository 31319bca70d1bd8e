#include "src/passes/jam_rows.hpp"

#include <map>

#include "src/ir/make.hpp"
#include "src/ir/walk.hpp"

namespace percuda::ir {
namespace {

class RowJammer {
 public:
  RowJammer(Kernel& kernel, const Parallel& nest, std::size_t axis, int rows)
      : kernel_(kernel),
        axis_(nest.axes[axis]),
        along_axis_(kernel, nest.body, axis_.counter),
        copies_(rows) {}

  Block jam(const Block& body, Span span) {
    // A row past the end repeats the first, and stores nothing.
    Block jammed;
    for (std::size_t row = 1; row < copies_.size(); ++row) {
      const ExprPtr first = read(kernel_, axis_.counter);
      const ExprPtr own = apply(Op::Add, {first, integer(first->primitive(), static_cast<Int128>(row))});
      jammed.push_back(
          {span, Assign{copy_of(axis_.counter, row), apply(Op::Select, {exists(row), own, first})}});
    }
    append(jammed, visit(body));
    return jammed;
  }

 private:
  ExprPtr exists(std::size_t row) const {
    const ExprPtr left = apply(Op::Subtract, {axis_.extent, read(kernel_, axis_.counter)});
    return apply(Op::Less, {integer(left->primitive(), static_cast<Int128>(row)), left});
  }

  VariableId copy_of(VariableId variable, std::size_t row) {
    if (row == 0 || !along_axis_.varies(variable)) return variable;
    const auto [entry, is_new] =
        copies_[row].try_emplace(variable, static_cast<VariableId>(kernel_.variables.size()));
    if (is_new) kernel_.variables.push_back(kernel_[variable]);
    return entry->second;
  }

  Stmt for_row(Stmt stmt, std::size_t row) {
    for_each_expr(stmt, [&](ExprPtr& root) {
      root = rewrite_bottom_up(root, [&](const ExprPtr& expr) {
        const auto* named = expr->as<Read>();
        return named ? with_range(read(kernel_, copy_of(named->variable, row)), expr->range) : expr;
      });
    });
    if (auto* assign = stmt.as<Assign>()) assign->variable = copy_of(assign->variable, row);
    return stmt.as<Store>() && row > 0 ? Stmt{stmt.span, If{exists(row), {stmt}}} : stmt;
  }

  // Moves each load that all rows make ahead of them. One that is made only on a condition must stay.
  ExprPtr share_loads(const ExprPtr& expr, Span span, Block& ahead) {
    if (expr->is(Op::Select) || expr->is(Op::And) || expr->is(Op::Or)) return expr;
    if (expr->is(Op::Load) && !along_axis_.varies(*expr)) {
      const VariableId loaded = add_variable(kernel_, "", expr->type);
      ahead.push_back({span, Assign{loaded, expr}});
      return with_range(read(kernel_, loaded), expr->range);
    }
    std::vector<ExprPtr> operands = expr->operands;
    for (ExprPtr& operand : operands) operand = share_loads(operand, span, ahead);
    return with_operands(expr, std::move(operands));
  }

  Block visit(const Block& block) {
    Block jammed;
    for (const Stmt& stmt : block) {
      const auto* assign = stmt.as<Assign>();
      if (stmt.as<Store>() || (assign && along_axis_.varies(assign->variable))) {
        Stmt own = stmt;
        for_each_expr(own, [&](ExprPtr& expr) { expr = share_loads(expr, stmt.span, jammed); });
        for (std::size_t row = 0; row < copies_.size(); ++row) jammed.push_back(for_row(own, row));
      } else {
        jammed.push_back(stmt);
        for_each_block(jammed.back(), [&](Block& inner) { inner = visit(inner); });
      }
    }
    return jammed;
  }

  Kernel& kernel_;
  Parallel::Axis axis_;
  Divergence along_axis_;
  std::vector<std::map<VariableId, VariableId>> copies_;  // By row.
};

}  // namespace

bool can_jam(const Kernel& kernel, const Parallel& nest, const Divergence& along_axis) {
  bool is_plain = !along_axis.ever_diverges();
  for_each_stmt(nest.body, [&](const Stmt& stmt) {
    is_plain &= !stmt.as<Check>() && !stmt.as<Update>();
    if (const auto* store = stmt.as<Store>()) {
      for (const ArrayId origin : store->array->array_type().origins) {
        is_plain &= kernel[origin].comes_with_call();
      }
    }
  });
  return is_plain;
}

void jam_rows(Kernel& kernel, Parallel& nest, std::size_t axis, int rows) {
  nest.body = RowJammer(kernel, nest, axis, rows).jam(nest.body, kernel.span);
}

}  // namespace percuda::ir
