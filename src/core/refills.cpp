#include "src/core/refills.hpp"

#include <algorithm>
#include <ranges>
#include <span>

#include "src/core/fold.hpp"

namespace percuda::core {
namespace {

bool is_edit(const Stmt& stmt, Edit::How how) { return stmt.as<Edit>() && stmt.as<Edit>()->how == how; }
bool is_copy(const Stmt& stmt) { return stmt.as<Assign>() && stmt.as<Assign>()->value->as<Read>(); }

bool replaces_all(const Edit& splice) {
  const std::vector<ExprPtr>& parts = splice.operands;
  const auto* offset = parts[1]->as<Constant>();
  return offset && offset->value == Number{} && parts[2]->is(Form::Length) &&
         same(*parts[2]->operands[0], *parts[0]);
}

// What the expression is a copy of, by the copies among the statements.
ExprPtr original_of(ExprPtr expr, std::span<const Stmt> before) {
  for (const Stmt& stmt : before | std::views::reverse) {
    if (is_copy(stmt) && expr->as<Read>() && stmt.as<Assign>()->variable == expr->as<Read>()->variable)
      expr = stmt.as<Assign>()->value;
  }
  return expr;
}

class RefillFinder {
 public:
  // Goes backwards, so as to know what follows each statement.
  void visit(Block& block, bool is_in_loop) {
    for (std::size_t at = block.size(); at-- > 0;) {
      const bool repeats = is_in_loop || block[at].as<Loop>() || block[at].as<Count>();
      const std::vector<Block*> blocks = blocks_in(block[at]);
      for (Block* inner : blocks | std::views::reverse) visit(*inner, repeats);
      const bool is_splice = is_edit(block[at], Edit::How::Splice);
      if (is_splice) consider(std::get<Edit>(block[at].node), std::span(block).first(at), is_in_loop);
      may_write_later_ |= is_splice || block[at].as<Store>() || block[at].as<Call>();
    }
  }

 private:
  // Lowering makes a new list, appends the array to it, and sorts that.
  void consider(Edit& splice, std::span<const Stmt> before, bool is_in_loop) const {
    const auto sort = std::find_if_not(before.rbegin(), before.rend(), is_copy);
    if (before.rend() - sort < 3 || !replaces_all(splice)) return;
    const bool is_sort = is_edit(sort[0], Edit::How::SortUp) || is_edit(sort[0], Edit::How::SortDown);
    const auto* made = sort[2].as<Assign>();
    if (!is_sort || !is_edit(sort[1], Edit::How::Append) || !made || !made->value->as<NewArray>() ||
        !made->value->operands.empty())
      return;
    const std::vector<ExprPtr>& filling = sort[1].as<Edit>()->operands;
    const auto is_list = [&](const ExprPtr& expr) {
      return expr->as<Read>() && expr->as<Read>()->variable == made->variable;
    };
    if (!is_list(filling[0]) || !is_list(sort[0].as<Edit>()->operands[0]) || !is_list(splice.operands[3]))
      return;
    const std::span<const Stmt> near(std::find_if_not(sort + 3, before.rend(), is_copy).base(), before.end());
    const bool is_in_place = same(*original_of(filling[1], near), *original_of(splice.operands[0], near));
    if (is_in_place || (!is_in_loop && !may_write_later_)) splice.how = Edit::How::Refill;
  }

  bool may_write_later_ = false;
};

}  // namespace

void find_refills(Block& body) { RefillFinder().visit(body, false); }

}  // namespace percuda::core
