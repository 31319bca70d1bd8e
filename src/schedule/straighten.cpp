#include "src/schedule/straighten.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "src/analysis/uses.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/passes/prune.hpp"
#include "src/schedule/inspect.hpp"

namespace percuda::schedule {
namespace {

class Straightener {
 public:
  Straightener(const ir::Kernel& kernel, const ir::ExprRewrite& simplify)
      : kernel_(kernel), simplify_(simplify), fixed_(fixed_for_a_cell(kernel)) {}

  void visit(const ir::Block& block, ir::Block& into) {
    for (ir::Stmt stmt : block) {
      if (!into.empty() && into.back().as<ir::Leave>()) return;
      ir::for_each_expr(stmt, [&](ir::ExprPtr& root) {
        root = ir::rewrite_bottom_up(root, [&](const ir::ExprPtr& expr) { return spelt_out(expr); });
      });
      const auto* branch = stmt.as<ir::If>();
      if (const std::optional<bool> taken = branch ? ir::constant_truth(*branch->condition) : std::nullopt) {
        visit(*taken ? branch->then : branch->otherwise, into);
      } else if (!unroll(stmt, into)) {
        keep(std::move(stmt), into);
      }
    }
  }

 private:
  static constexpr int most_trips = 16;
  static constexpr int heaviest_unrolling = 2000;

  std::optional<std::int64_t> constant_of(const ir::Expr& expr) const {
    const std::optional<Polynomial> polynomial = polynomial_of(kernel_, {}, expr);
    return polynomial ? polynomial->as_constant() : std::nullopt;
  }

  ir::ExprPtr spelt_out(const ir::ExprPtr& expr) const {
    if (const auto* named = expr->as<ir::Read>()) {
      const auto known = known_.find(named->variable);
      if (known == known_.end()) return expr;
      // A test may have shown more of the variable than is known of its value.
      const ir::Range range = overlap(known->second->range, expr->range);
      return range.empty() ? known->second : ir::with_range(known->second, range);
    }
    if (const std::optional<bool> truth = truth_of(*expr)) return ir::boolean(*truth);
    if (const std::optional<std::int64_t> value = expr->as<ir::Op>() ? constant_of(*expr) : std::nullopt) {
      // A value that the type cannot hold is on a path that no cell takes.
      if (ir::range_of(expr->type).contains(*value)) return ir::integer(expr->primitive(), *value);
    }
    return simplify_ ? simplify_(expr) : expr;
  }

  std::optional<bool> truth_of(const ir::Expr& test) const {
    if (test.operands.size() != 2 || test.type != ir::Type{ir::Primitive::Bool}) return std::nullopt;
    const std::optional<std::int64_t> left = constant_of(*test.operands[0]);
    const std::optional<std::int64_t> right = constant_of(*test.operands[1]);
    if (!left || !right) return std::nullopt;
    if (test.is(ir::Op::Less)) return *left < *right;
    if (test.is(ir::Op::LessEqual)) return *left <= *right;
    if (test.is(ir::Op::Equal)) return *left == *right;
    if (test.is(ir::Op::NotEqual)) return *left != *right;
    return std::nullopt;
  }

  // Whether it is cheap, and means the same wherever the variable that holds it is read.
  bool is_worth_spelling(const ir::ExprPtr& value) const {
    constexpr int most_nodes = 32;
    int nodes = 0;
    ir::for_each_node(value, [&](const ir::ExprPtr&) { ++nodes; });
    if (nodes > most_nodes) return false;
    if (value->is(ir::Op::Row))
      return std::ranges::all_of(value->operands, [&](auto& part) { return is_worth_spelling(part); });
    if (value->is(ir::Op::Convert) && ir::is_integer(value->type))
      return is_worth_spelling(value->operands[0]);
    return value->as<ir::WholeArray>() || ir::constant_truth(*value) ||
           polynomial_of(kernel_, fixed_, *value);
  }

  bool unroll(const ir::Stmt& stmt, ir::Block& into) {
    const auto* loop = stmt.as<ir::For>();
    const std::optional<std::int64_t> begin = loop ? constant_of(*loop->begin) : std::nullopt;
    const std::optional<std::int64_t> end = loop ? constant_of(*loop->end) : std::nullopt;
    if (!begin || !end || *end - *begin > most_trips) return false;
    const std::int64_t trips = std::max<std::int64_t>(*end - *begin, 1);
    if (copies_ * trips * (weight_of(loop->body) + 1) > heaviest_unrolling) return false;
    const std::int64_t outer_copies = std::exchange(copies_, copies_ * trips);
    for (std::int64_t at = *begin; at < *end; ++at) {
      known_[loop->counter] = ir::integer(loop->begin->primitive(), at);
      visit(loop->body, into);
    }
    known_.erase(loop->counter);
    copies_ = outer_copies;
    return true;
  }

  void keep(ir::Stmt stmt, ir::Block& into) {
    const ir::VariableSet assigned = ir::variables_set_in({&stmt, 1});
    const auto forget = [&] {
      std::erase_if(known_, [&](const auto& entry) { return assigned.contains(entry.first); });
    };
    if (stmt.as<ir::Loop>() || stmt.as<ir::For>()) forget();
    if (const auto* loop = stmt.as<ir::For>()) fixed_.insert(loop->counter);
    const Known before = stmt.as<ir::If>() ? known_ : Known{};
    ir::for_each_block(stmt, [&](ir::Block& inner) {
      if (stmt.as<ir::If>()) known_ = before;
      visit(std::exchange(inner, {}), inner);
    });

    if (auto* region = stmt.as<ir::Region>(); region && !has_way_out(region->body)) {
      return ir::append(into, std::move(region->body));
    }
    forget();
    const auto* assign = stmt.as<ir::Assign>();
    if (assign && assign->value->type == kernel_[assign->variable].type && is_worth_spelling(assign->value)) {
      known_[assign->variable] = assign->value;
    }
    into.push_back(std::move(stmt));
  }

  using Known = std::map<ir::VariableId, ir::ExprPtr>;

  const ir::Kernel& kernel_;
  const ir::ExprRewrite& simplify_;
  ir::VariableSet fixed_;
  Known known_;
  std::int64_t copies_ = 1;  // That the enclosing loops make of a statement.
};

}  // namespace

void straighten(ir::Kernel& kernel, const ir::ExprRewrite& simplify) {
  ir::Block straight;
  Straightener(kernel, simplify).visit(grid_of(kernel).body, straight);
  grid_of(kernel).body = std::move(straight);
  ir::prune(kernel);
}

}  // namespace percuda::schedule
