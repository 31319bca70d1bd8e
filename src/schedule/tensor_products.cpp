#include "src/schedule/tensor_products.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "src/ir/make.hpp"
#include "src/ir/walk.hpp"
#include "src/schedule/inspect.hpp"

namespace percuda::schedule {
namespace {

// The sum's value after the trip. Null unless the trip only assigns.
ir::ExprPtr value_after(const ir::Block& trip, ir::VariableId sum) {
  constexpr std::size_t most_statements = 8;
  if (trip.size() > most_statements) return nullptr;
  std::map<ir::VariableId, ir::ExprPtr> values;
  for (const ir::Stmt& stmt : trip) {
    const auto* assign = stmt.as<ir::Assign>();
    if (!assign) return nullptr;
    ir::ExprPtr value = ir::rewrite_bottom_up(assign->value, [&](const ir::ExprPtr& expr) {
      const auto* named = expr->as<ir::Read>();
      return named && values.contains(named->variable) ? values.at(named->variable) : expr;
    });
    values[assign->variable] = std::move(value);
  }
  return values[sum];
}

class ProductFinder {
 public:
  ProductFinder(const ir::Kernel& kernel, const TilePlan& plan, ir::VariableId sum)
      : plan_(plan), inputs_(inputs_of(kernel)), sum_(sum) {}

  std::vector<Product> find(const ir::ExprPtr& value) && {
    return add_summand(value, 1) && sums_ == 1 ? std::move(products_) : std::vector<Product>{};
  }

 private:
  struct Factors {
    std::optional<std::size_t> by_row;
    std::optional<std::size_t> by_column;
    ir::ExprPtr rest;
  };

  bool add_summand(const ir::ExprPtr& expr, double sign) {
    if (expr->is(ir::Op::Add) || expr->is(ir::Op::Subtract)) {
      return add_summand(expr->operands[0], sign) &&
             add_summand(expr->operands[1], expr->is(ir::Op::Add) ? sign : -sign);
    }
    if (const auto* named = expr->as<ir::Read>(); named && named->variable == sum_) {
      ++sums_;
      return sign > 0;
    }
    Factors factors{.rest = ir::constant(ir::Primitive::F64, Number::fraction(sign))};
    if (!add_factor(expr, factors) || !factors.by_row || !factors.by_column) return false;
    products_.push_back({*factors.by_row, *factors.by_column, factors.rest});
    return true;
  }

  bool add_factor(const ir::ExprPtr& expr, Factors& factors) const {
    if (std::ranges::includes(inputs_, mentioned_in(expr)) && !has_loads(expr)) {
      factors.rest = ir::apply(ir::Op::Multiply, {factors.rest, expr});
      return true;
    }
    if (expr->is(ir::Op::Multiply))
      return add_factor(expr->operands[0], factors) && add_factor(expr->operands[1], factors);
    const auto* named = ir::without_exact_conversions(expr)->as<ir::Read>();
    if (!named) return false;
    const auto stream = std::ranges::find(plan_.streams, named->variable, &Stream::element);
    if (stream == plan_.streams.end() || stream->held != ir::Primitive::F64 ||
        stream->varies == Stream::Varies::Never) {
      return false;
    }
    std::optional<std::size_t>& side =
        stream->varies == Stream::Varies::ByRow ? factors.by_row : factors.by_column;
    return !std::exchange(side, stream - plan_.streams.begin());
  }

  const TilePlan& plan_;
  ir::VariableSet inputs_;
  ir::VariableId sum_;
  int sums_ = 0;
  std::vector<Product> products_;
};

}  // namespace

std::vector<Product> find_products(const ir::Kernel& kernel, const TilePlan& plan) {
  if (!kernel.allows_contraction || plan.results.size() != 1) return {};
  const ir::VariableId sum = plan.results.front().first;
  const ir::ExprPtr value = value_after(plan.trip, sum);
  if (!value || value->type != ir::Type{ir::Primitive::F64}) return {};
  return ProductFinder(kernel, plan, sum).find(value);
}

}  // namespace percuda::schedule
