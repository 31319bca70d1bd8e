#include "src/schedule/cpu_products.hpp"

#include <algorithm>
#include <map>

#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"
#include "src/schedule/if_conversion.hpp"
#include "src/schedule/inspect.hpp"

namespace percuda::schedule {
namespace {

class PanelFinder {
 public:
  PanelFinder(ir::Kernel& kernel, const Places& places, const ir::For& loop, ProductAxes axes)
      : kernel_(kernel), places_(places), loop_(loop), axes_(axes) {}

  std::optional<PackedProduct> find(const ir::VariableSet& live) && {
    constexpr int heaviest_trip = 64;
    constexpr std::size_t most_panels = 8;
    ir::Block trip;
    if (weight_of(loop_.body) > heaviest_trip || !can_pack_all_loads() || !is_harmless() ||
        !turn_branches_into_selects(kernel_, loop_.body, trip))
      return std::nullopt;
    const ir::VariableSet carried = ir::Liveness(trip).at_start_of(trip);
    for (const ir::Stmt& stmt : trip) {
      const ir::VariableId variable = stmt.as<ir::Assign>()->variable;
      const ir::ExprPtr value = with_temporaries(stmt.as<ir::Assign>()->value);
      temporaries_.erase(variable);
      if (value->is(ir::Op::Load) && !carried.contains(variable) && !live.contains(variable)) {
        temporaries_[variable] = value;
      } else {
        product_.trip.push_back({stmt.span, ir::Assign{variable, with_operands_packed(value)}});
      }
    }
    const auto by_row = static_cast<std::size_t>(std::ranges::count_if(product_.panels, &Panel::is_by_row));
    if (by_row == 0 || by_row == product_.panels.size() || product_.panels.size() > most_panels)
      return std::nullopt;
    return std::move(product_);
  }

 private:
  struct Reads {
    int loads = 0;
    bool rows = false;
    bool lanes = false;
    bool more = false;  // Than loads and inputs.
  };

  bool can_pack_all_loads() const {
    ir::VariableSet own = ir::variables_set_in(grid_of(kernel_).body);
    own.erase(loop_.counter);
    const ir::VariableSet counters{axes_.rows, axes_.lanes, loop_.counter};
    return std::ranges::all_of(ir::accesses_in(loop_.body), [&](const ir::Access& access) {
      const std::optional<Place> place = places_.of(access);
      if (!place || !has_vector_elements(kernel_[place->array]) || mentions_any(place->offset, own))
        return false;
      const auto is_even = [&](ir::VariableId counter) {
        return !mentions_any(place->offset.stride(counter), counters);
      };
      return std::ranges::all_of(counters, is_even) &&
             !(place->offset.depends_on(axes_.rows) && place->offset.depends_on(axes_.lanes));
    });
  }

  bool is_harmless() const {
    bool suits = true;
    ir::for_each_stmt(loop_.body, [&](const ir::Stmt& stmt) {
      const auto* assign = stmt.as<ir::Assign>();
      suits &= !assign || std::holds_alternative<ir::Primitive>(assign->value->type);
      ir::for_each_node(stmt, [&](const ir::ExprPtr& node) {
        suits &= !node->is(ir::Op::Quotient) && !node->is(ir::Op::Remainder) && !node->is(ir::Op::Modulo) &&
                 node->type != ir::Type{ir::Primitive::I128};
      });
    });
    return suits;
  }

  ir::ExprPtr with_temporaries(const ir::ExprPtr& value) const {
    return ir::rewrite_bottom_up(value, [&](const ir::ExprPtr& expr) {
      const auto* named = expr->as<ir::Read>();
      return named && temporaries_.contains(named->variable) ? temporaries_.at(named->variable) : expr;
    });
  }

  Place place_of_load(const ir::Expr& load) const {
    return places_.of(load.operands[0], load.operands[1]).value();
  }

  void gather(const ir::Expr& expr, Reads& reads) const {
    if (expr.is(ir::Op::Load)) {
      const Polynomial offset = place_of_load(expr).offset;
      ++reads.loads;
      reads.rows |= offset.depends_on(axes_.rows);
      reads.lanes |= offset.depends_on(axes_.lanes);
      return;
    }
    if (const auto* named = expr.as<ir::Read>())
      reads.more |= std::ranges::count(kernel_.inputs, named->variable, &ir::Input::variable) == 0;
    for (const ir::ExprPtr& operand : expr.operands) gather(*operand, reads);
  }

  ir::ExprPtr with_operands_packed(const ir::ExprPtr& expr) {
    constexpr int most_loads = 3;
    Reads reads;
    gather(*expr, reads);
    if (reads.loads == 0) return expr;
    const bool is_number = ir::is_integer(expr->type) || ir::is_fraction(expr->type);
    if (is_number && reads.loads <= most_loads && !reads.more && !(reads.rows && reads.lanes))
      return ir::read(kernel_, operand_for(expr, !reads.lanes));
    std::vector<ir::ExprPtr> operands = expr->operands;
    for (ir::ExprPtr& operand : operands) operand = with_operands_packed(operand);
    return ir::with_operands(expr, std::move(operands));
  }

  ir::VariableId operand_for(const ir::ExprPtr& value, bool is_by_row) {
    for (std::size_t at = 0; at < packed_.size(); ++at) {
      if (ir::same_form(*packed_[at], *value)) return product_.panels[at].operand;
    }
    Panel panel{.is_by_row = is_by_row, .operand = ir::add_variable(kernel_, "operand", value->type)};
    panel.value = ir::rewrite_bottom_up(value, [&](const ir::ExprPtr& expr) {
      if (!expr->is(ir::Op::Load)) return expr;
      panel.loads.emplace_back(ir::add_variable(kernel_, "element", expr->type), place_of_load(*expr));
      return ir::read(kernel_, panel.loads.back().first);
    });
    packed_.push_back(value);
    return product_.panels.emplace_back(std::move(panel)).operand;
  }

  ir::Kernel& kernel_;
  const Places& places_;
  const ir::For& loop_;
  ProductAxes axes_;
  std::map<ir::VariableId, ir::ExprPtr> temporaries_;  // That only name an element.
  std::vector<ir::ExprPtr> packed_;                    // By panel.
  PackedProduct product_;
};

}  // namespace

std::optional<PackedProduct> pack_product(ir::Kernel& kernel, const Places& places, const ir::For& loop,
                                          ProductAxes axes, const ir::VariableSet& live) {
  return PanelFinder(kernel, places, loop, axes).find(live);
}

}  // namespace percuda::schedule
