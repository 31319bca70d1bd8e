#include "src/lower/cells.hpp"

#include <algorithm>
#include <set>

#include "src/core/fold.hpp"
#include "src/core/records.hpp"

namespace percuda::core {
namespace {

class CellMover {
 public:
  explicit CellMover(const Cells& cells) : cells_(cells) {}

  void visit(Block& block) {
    rewrite_expressions(block, [&](const ExprPtr& expr) {
      const auto* read = expr->as<Read>();
      return read && cells_.contains(read->variable) ? content_of(read->variable, expr->span) : expr;
    });
    move_assignments(block);
  }

  bool is_declared(VariableId variable) const { return declared_.contains(variable); }

  Assign new_cell(VariableId variable, const ExprPtr& value) const {
    return {cells_.at(variable), make(value->span, NewArray{.is_hash = true}, {key(value->span), value})};
  }

 private:
  static ExprPtr key(Span span) { return make(span, Literal{std::string(cell_key)}); }

  ExprPtr content_of(VariableId variable, Span span) const {
    return make(span, Form::Entry, {make(span, Read{cells_.at(variable)}), key(span)});
  }

  void move_assignments(Block& block) {
    for (Stmt& stmt : block) {
      for (Block* inner : blocks_in(stmt)) move_assignments(*inner);
      if (!stmt.as<Assign>() || !cells_.contains(stmt.as<Assign>()->variable)) continue;
      const Assign assign = *stmt.as<Assign>();
      if (assign.declares) {
        declared_.insert(assign.variable);
        stmt.node = new_cell(assign.variable, assign.value);
      } else {
        stmt.node = Store{content_of(assign.variable, stmt.span), assign.value};
      }
    }
  }

  const Cells& cells_;
  std::set<VariableId> declared_;
};

}  // namespace

void move_into_cells(Kernel& kernel, const Cells& cells, const Owners& owners) {
  if (cells.empty()) return;
  CellMover mover(cells);
  mover.visit(kernel.body);
  for (Sub& sub : kernel.subs) mover.visit(sub.body);

  // One with no declaration, as an outer variable, has a cell from the start.
  for (const auto& entry : cells) {
    const VariableId variable = entry.first;
    if (mover.is_declared(variable)) continue;
    const bool is_input = std::ranges::count(kernel.inputs, variable, &Input::variable) > 0;
    const ExprPtr value = is_input ? make(kernel.span, Read{variable}) : make(kernel.span, Constant{});
    const std::optional<std::size_t> owner = owners[static_cast<std::size_t>(variable)];
    Block& body = owner ? kernel.subs[*owner].body : kernel.body;
    body.insert(body.begin(), {kernel.span, mover.new_cell(variable, value)});
  }
}

}  // namespace percuda::core
