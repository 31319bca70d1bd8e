// Goes through the statements that every trip starts with. A value that no trip changes is computed in the
// guard, and a test of such values, or of an index that moves with the counter, is made there. The guard
// proves each of its own loads safe, since it runs ahead of checks that it did not take over. No list gets
// shorter in the loop, so an index that is in range stays so.

#include "src/passes/quick_loop.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <string>

#include "src/ir/make.hpp"
#include "src/ir/print.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"

namespace percuda::ir {
namespace {

// These trust a check that the divisor is not zero.
bool divides_integers(Op op) {
  using enum Op;
  return op == Quotient || op == Remainder || op == Modulo || op == Ratio || op == WholeRatio;
}

ExprPtr whole(Int128 value) { return integer(Primitive::I64, value); }

template <class Test>
bool any_statement(std::span<const Stmt> block, Test test) {
  bool found = false;
  for_each_stmt(block, [&](const Stmt& stmt) { found |= test(stmt); });
  return found;
}

bool is_routine(const Stmt& stmt, Routine routine) {
  return stmt.as<Perform>() && stmt.as<Perform>()->routine == routine;
}

bool replaces_row(const Stmt& stmt) {
  return is_routine(stmt, Routine::Set) && stmt.as<Perform>()->operands.back()->type == Type{Handle::List};
}

bool lengthens(const Stmt& stmt) {
  return is_routine(stmt, Routine::Reach) || is_routine(stmt, Routine::Add);
}

class QuickLoopMaker {
 public:
  QuickLoopMaker(Kernel& kernel, const For& loop, ExprPtr first, LabelId otherwise, bool rows_stay)
      : kernel_(kernel), loop_(loop), first_(std::move(first)), otherwise_(otherwise), rows_stay_(rows_stay) {
    for_each_stmt(loop.body, [&](const Stmt& stmt) {
      for (const VariableId set : variables_set_by(stmt)) ++sets_[set];
    });
    find_growing_lists();
  }

  std::optional<QuickLoop> make() && {
    const auto may_leave = [](const Stmt& stmt) {
      return any_statement({&stmt, 1}, [](const Stmt& inner) { return inner.as<Leave>() != nullptr; });
    };
    bool is_always_reached = true;
    for (const Stmt& stmt : loop_.body) {
      take(stmt, is_always_reached);
      is_always_reached &= !may_leave(stmt);
    }
    if (rows_stay_ && any_statement(quick_.body, replaces_row)) return std::nullopt;
    keep_last_item();
    if (is_always_reached) reserve_once();
    return tests_.empty() ? std::nullopt : std::optional(std::move(quick_));
  }

 private:
  // A name that is the same for two mentions of one list, as far as can easily be seen.
  std::string name_of_list(const Expr& expr, const std::map<VariableId, ExprPtr>& values) const {
    if (const auto* named = expr.as<Read>(); named && values.contains(named->variable)) {
      return name_of_list(*values.at(named->variable), values);
    }
    if (expr.is(Op::Select)) return name_of_list(*expr.operands[1], values);
    if (expr.is(Op::FromEnd)) return name_of_list(*expr.operands[0], values);
    std::string name =
        expr.operands.empty() ? to_string(kernel_, expr) : std::to_string(expr.is(Op::Subtract));
    for (const ExprPtr& operand : expr.operands) name += " " + name_of_list(*operand, values);
    return name;
  }

  void find_growing_lists() {
    // A variable that is read before it is set has two values in a trip.
    std::set<VariableId> read_so_far;
    for (const Stmt& stmt : loop_.body) {
      const auto* assign = stmt.as<Assign>();
      if (assign && sets_[assign->variable] == 1 && !reads_unset(assign->value) &&
          !read_so_far.contains(assign->variable))
        values_[assign->variable] = assign->value;
      const std::span<const Stmt> own(&stmt, 1);
      for_each_stmt(own, [&](const Stmt& inner) {
        for_each_node(inner, [&](const ExprPtr& expr) {
          if (const auto* named = expr->as<Read>()) read_so_far.insert(named->variable);
        });
      });
    }
    for_each_stmt(loop_.body, [&](const Stmt& stmt) {
      if (lengthens(stmt)) growing_.insert(name_of_list(*stmt.as<Perform>()->operands[0], values_));
    });
  }

  // Whether it reads what an earlier trip left, or what has no single value in this one.
  bool reads_unset(const ExprPtr& root) const {
    bool found = false;
    for_each_node(root, [&](const ExprPtr& expr) {
      const auto* named = expr->as<Read>();
      found |= named && sets_.contains(named->variable) && !values_.contains(named->variable);
    });
    return found;
  }

  bool is_invariant(const Expr& expr) const {
    if (const auto* named = expr.as<Read>()) {
      return named->variable != loop_.counter &&
             (!sets_.contains(named->variable) || hoisted_.contains(named->variable));
    }
    const auto* op = expr.as<Op>();
    const bool is_safe = op ? !divides_integers(*op) && *op != Op::Load
                            : !expr.as<Intrinsic>() || expr.is(Intrinsic::IsList) ||
                                  expr.is(Intrinsic::NoList) || (rows_stay_ && expr.is(Intrinsic::ListAt));
    return is_safe &&
           std::ranges::all_of(expr.operands, [&](const ExprPtr& operand) { return is_invariant(*operand); });
  }

  // An index at some value of the counter, and how it moves with that.
  struct Line {
    ExprPtr value;
    int slope;
  };

  std::optional<Line> line_of(const ExprPtr& index, const ExprPtr& counter) const {
    if (!is_integer(index->type) || !index->range.within(range_of(Primitive::I64))) return std::nullopt;
    if (is_invariant(*index)) return Line{convert(Primitive::I64, index), 0};
    if (const auto* named = index->as<Read>()) {
      if (named->variable == loop_.counter) return Line{counter, 1};
      return assigned_.contains(named->variable) ? line_of(values_.at(named->variable), counter)
                                                 : std::nullopt;
    }
    if (is_exact_conversion(*index)) return line_of(index->operands[0], counter);
    if (!index->is(Op::Add) && !index->is(Op::Subtract)) return std::nullopt;
    const std::optional<Line> left = line_of(index->operands[0], counter);
    const std::optional<Line> right = left ? line_of(index->operands[1], counter) : std::nullopt;
    if (!left || !right || (left->slope != 0 && right->slope != 0)) return std::nullopt;
    return index->is(Op::Add)
               ? Line{apply(Op::WrapAdd, {left->value, right->value}), left->slope + right->slope}
               : Line{apply(Op::WrapSubtract, {left->value, right->value}), left->slope - right->slope};
  }

  void require(const ExprPtr& condition) {
    if (constant_truth(*condition) == true || !tests_.insert(to_string(kernel_, *condition)).second) return;
    secure(condition);
    quick_.guard.push_back({{}, If{apply(Op::Not, {condition}), {{{}, Leave{otherwise_}}}}});
  }

  // What is known of the index may come of checks that the guard lacks, so it goes through a wrapping
  // operation.
  void require_in_range(const ExprPtr& index, const ExprPtr& length) {
    const ExprPtr plain = apply(Op::WrapAdd, {convert(Primitive::I64, index), whole(0)});
    require(apply(Op::LessEqual, {whole(0), plain}));
    require(apply(Op::Less, {plain, convert(Primitive::I64, length)}));
  }

  // Makes it safe to evaluate in the guard.
  void secure(const ExprPtr& expr) {
    for (const ExprPtr& operand : expr->operands) secure(operand);
    if (expr->is(Intrinsic::Length)) require(call(Intrinsic::IsList, expr->operands));
    if (expr->is(Intrinsic::ListAt))
      require_in_range(expr->operands[1], call(Intrinsic::Length, {expr->operands[0]}));
  }

  // Whether the guard shows the index to be in range and not negative on every trip. It may be told to.
  bool is_in_range(const ExprPtr& index, const ExprPtr& length, bool may_require) {
    const bool is_of_list = length->is(Intrinsic::Length);
    const std::optional<Line> first = line_of(index, first_);
    if (!first || index->range.greatest < 0 || !is_invariant(is_of_list ? *length->operands[0] : *length))
      return false;
    const std::string access = to_string(kernel_, *first->value) + " by " + std::to_string(first->slope) +
                               " in " + to_string(kernel_, *length);
    if (accesses_.contains(access)) return true;
    if (!may_require ||
        (first->slope != 0 && is_of_list && growing_.contains(name_of_list(*length->operands[0], values_))))
      return false;
    require_in_range(first->value, length);
    if (first->slope != 0) {
      require(apply(Op::Less, {whole(0), apply(Op::WrapSubtract, {loop_.end, first_})}));
      require_in_range(line_of(index, apply(Op::WrapSubtract, {loop_.end, whole(1)})).value().value, length);
    }
    accesses_.insert(access);
    return true;
  }

  ExprPtr simplified(const ExprPtr& expr, bool is_always_reached) {
    const bool is_lazy = expr->is(Op::Select) || expr->is(Op::And) || expr->is(Op::Or);
    std::vector<ExprPtr> operands;
    operands.reserve(expr->operands.size());
    for (const ExprPtr& operand : expr->operands)
      operands.push_back(simplified(operand, is_always_reached && (!is_lazy || operands.empty())));
    const bool is_subscript = expr->is(Op::InBounds) || expr->is(Op::FromEnd);
    if (!is_subscript || !is_in_range(operands[0], operands[1], is_always_reached))
      return with_operands(expr, std::move(operands));
    return expr->is(Op::InBounds) ? boolean(true) : operands[0];
  }

  void take(Stmt stmt, bool is_always_reached) {
    for_each_expr(stmt, [&](ExprPtr& expr) { expr = simplified(expr, is_always_reached); });
    for_each_block(stmt, [&](Block& inner) {
      for_each_stmt(inner, [&](Stmt& nested) {
        for_each_expr(nested, [&](ExprPtr& expr) { expr = simplified(expr, false); });
      });
    });
    const auto* assign = stmt.as<Assign>();
    const auto* check = stmt.as<Check>();
    const auto* branch = stmt.as<If>();
    const bool is_single = assign && values_.contains(assign->variable);
    if (is_single) assigned_.insert(assign->variable);
    if (is_always_reached && is_single && kernel_[assign->variable].name.empty() &&
        !kernel_[assign->variable].owns && is_invariant(*assign->value)) {
      secure(assign->value);
      hoisted_.insert(assign->variable);
      quick_.guard.push_back(std::move(stmt));
    } else if (is_always_reached && check && is_invariant(*check->condition)) {
      require(check->condition);
    } else if (is_always_reached && branch && branch->otherwise.empty() &&
               any_statement(branch->then, replaces_row) && is_invariant(*branch->condition)) {
      require(apply(Op::Not, {branch->condition}));
    } else {
      quick_.body.push_back(std::move(stmt));
    }
  }

  // Where each trip pushes one item, and no list grows otherwise, the guard makes room for all. The loop then
  // calls nothing, and so keeps its values in registers.
  void reserve_once() {
    constexpr Int128 most_trips = 1 << 24;  // It may die long before it has filled more.
    Block& body = quick_.body;
    const auto reserve =
        std::ranges::find_if(body, [](const Stmt& stmt) { return is_routine(stmt, Routine::Reserve); });
    int growths = 0;
    for_each_stmt(body, [&](const Stmt& stmt) {
      growths += lengthens(stmt) || is_routine(stmt, Routine::Reserve) ? 1 : 0;
    });
    if (reserve == body.end() || growths != 2) return;
    const ExprPtr list = reserve->as<Perform>()->operands[0];
    const ExprPtr length = call(Intrinsic::Length, {list});
    if (!is_invariant(*list) || to_string(kernel_, *reserve->as<Perform>()->operands[1]) !=
                                    to_string(kernel_, *apply(Op::Add, {length, whole(1)})))
      return;
    const ExprPtr trips = apply(Op::WrapSubtract, {loop_.end, first_});
    require_in_range(trips, whole(most_trips));
    secure(length);
    quick_.guard.push_back(
        {reserve->span, Perform{Routine::Reserve, {list, apply(Op::WrapAdd, {length, trips})}}});
    body.erase(reserve);
  }

  // Where each trip reads `$v[-1]` and pushes one number, and changes no list otherwise, that number stays in
  // a variable.
  void keep_last_item() {
    Block& body = quick_.body;
    const auto push =
        std::ranges::find_if(body, [](const Stmt& stmt) { return is_routine(stmt, Routine::Add); });
    const auto changes_more = [&](const Stmt& stmt) {
      return stmt.as<Perform>() && &stmt != &*push && !is_routine(stmt, Routine::Reserve);
    };
    if (push == body.end() || any_statement(body, changes_more)) return;
    const ExprPtr list = push->as<Perform>()->operands[0];
    const ExprPtr item = push->as<Perform>()->operands[1];
    if (!is_invariant(*list) || !std::holds_alternative<Primitive>(item->type)) return;

    const ExprPtr length = call(Intrinsic::Length, {list});
    const ExprPtr load = call(is_fraction(item->type) ? Intrinsic::FractionAt : Intrinsic::IntegerAt,
                              {list, apply(Op::Add, {whole(-1), length})});
    const std::string last_item = to_string(kernel_, *load);
    const std::string has_last = to_string(kernel_, *apply(Op::InBounds, {whole(-1), length}));
    const VariableId last = add_variable(kernel_, "", item->type);
    bool is_read = false;
    Block rewritten = body;
    rewrite_bottom_up(rewritten, [&](const ExprPtr& expr) {
      if (expr->is(Op::InBounds) && to_string(kernel_, *expr) == has_last) return boolean(true);
      if (!expr->is(*load->as<Intrinsic>()) || to_string(kernel_, *expr) != last_item) return expr;
      is_read = true;
      return with_range(read(kernel_, last), expr->range);
    });
    if (!is_read) return;
    require(apply(Op::Less, {whole(0), length}));
    quick_.guard.push_back({{}, Assign{last, load}});
    const auto own_push = rewritten.begin() + (push - body.begin());
    const Stmt keep{own_push->span,
                    Assign{last, std::exchange(own_push->as<Perform>()->operands[1], read(kernel_, last))}};
    rewritten.insert(own_push, keep);
    body = std::move(rewritten);
  }

  Kernel& kernel_;
  const For& loop_;
  ExprPtr first_;
  LabelId otherwise_;
  bool rows_stay_;  // It is assumed that no trip replaces a row.
  std::map<VariableId, int> sets_;
  std::map<VariableId, ExprPtr> values_;  // Of the variables that each trip sets once, from its own values.
  std::set<VariableId> assigned_;         // Those of them that have been set by now.
  std::set<VariableId> hoisted_;
  std::set<std::string> growing_;
  std::set<std::string> accesses_;
  std::set<std::string> tests_;
  QuickLoop quick_;
};

}  // namespace

std::optional<QuickLoop> make_quick_loop(Kernel& kernel, const For& loop, const ExprPtr& first,
                                         LabelId otherwise) {
  std::optional<QuickLoop> quick = QuickLoopMaker(kernel, loop, first, otherwise, true).make();
  return quick ? quick : QuickLoopMaker(kernel, loop, first, otherwise, false).make();
}

}  // namespace percuda::ir
