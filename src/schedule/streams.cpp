#include "src/schedule/streams.hpp"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "src/analysis/uses.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"
#include "src/schedule/inspect.hpp"

namespace percuda::schedule {
namespace {

class StreamFinder {
 public:
  StreamFinder(ir::Kernel& kernel, const Values& values, TilePlan& plan)
      : kernel_(kernel), values_(values), plan_(plan), fixed_(fixed_for_a_cell(kernel)) {
    fixed_.insert(plan.counter);
    const std::vector<ir::Parallel::Axis>& axes = grid_of(kernel).axes;
    column_ = axes.back().counter;
    if (axes.size() > 1) row_ = axes[axes.size() - 2].counter;
  }

  bool find() {
    const std::vector<Place> certain = certain_places();
    ir::rewrite_bottom_up(
        plan_.trip, [&](const ir::ExprPtr& expr) { return expr->is(ir::Op::Load) ? taken_out(expr) : expr; });
    for (Stream& stream : plan_.streams) {
      stream.is_certain = std::ranges::count(certain, stream.place) != 0;
      // A stream that no cells share gains nothing by either.
      if ((row_ || stream.varies == Stream::Varies::Never) && !prepare_once(stream)) convert_once(stream);
    }
    // Registers hold many cells of a plane, and each would make such a load for itself.
    return !plan_.streams.empty() && !(row_ && has_private_load_);
  }

 private:
  std::vector<Place> certain_places() const {
    std::vector<Place> places;
    if (plan_.runs_on_any_values()) return places;
    for (const ir::Stmt& stmt : plan_.trip) {
      for (const ir::Expr* load : certain_loads(stmt)) {
        if (const auto place = place_of(kernel_, fixed_, *load->operands[0], *load->operands[1]))
          places.push_back(*place);
      }
    }
    return places;
  }

  // Its array may be written: the cell's own stores come after the loop, and another cell's would be a race.
  ir::ExprPtr taken_out(const ir::ExprPtr& load) {
    const std::optional<Place> place = place_of(kernel_, fixed_, *load->operands[0], *load->operands[1]);
    if (!place || !is_linear_in_grid(kernel_, place->offset) ||
        place->offset.stride(plan_.counter).depends_on(plan_.counter)) {
      has_private_load_ |=
          kernel_[load->operands[0]->array_type().origins.front()].role != ir::Array::Role::Table;
      return load;
    }
    const auto known = std::ranges::find(taken_, *place, &Taken::first);
    if (known != taken_.end()) return ir::read(kernel_, known->second);

    const bool is_invariant = !place->offset.depends_on(plan_.counter);
    std::optional<Stream> stream = is_invariant ? std::nullopt : as_stream(*place);
    if (!is_invariant && !stream) {
      has_private_load_ = true;
      return load;
    }
    const std::string suffix = is_invariant ? "own" : kernel_[plan_.counter].name;
    const ir::VariableId element =
        ir::add_variable(kernel_, kernel_[place->array].name + "_" + suffix, load->type);
    taken_.emplace_back(*place, element);
    if (stream) {
      plan_.streams.push_back({*place, stream->varies, stream->runs_along_trips, element, load->primitive()});
    } else {
      plan_.touched.push_back(*place);
      plan_.before.insert(plan_.before.begin(), {load->span, ir::Assign{element, load}});
      plan_.state.push_back(element);
    }
    return ir::read(kernel_, element);
  }

  std::optional<Stream> as_stream(const Place& place) const {
    const Polynomial per_trip = place.offset.stride(plan_.counter);
    const bool by_row = row_ && place.offset.depends_on(*row_);
    const bool by_column = place.offset.depends_on(column_);
    if (!by_row && !by_column) return Stream{place, Stream::Varies::Never, true};
    const ir::VariableId counter = by_row ? *row_ : column_;
    if ((by_row && by_column) || per_trip.depends_on(counter)) return std::nullopt;
    const auto distance = [&](const Polynomial& stride) {
      return std::max(values_.of(stride), -values_.of(stride));
    };
    const bool runs_along_trips = distance(per_trip) < distance(place.offset.stride(counter));
    // In one dimension no other cell wants it, so all there is to gain is a better order.
    if (!row_ && !runs_along_trips && !plan_.runs_on_any_values()) return std::nullopt;
    return Stream{place, by_row ? Stream::Varies::ByRow : Stream::Varies::ByColumn, runs_along_trips};
  }

  // Whether it is arithmetic on fractions, which cannot trap, of nothing but the element and inputs.
  bool is_function_of(ir::VariableId element, const ir::ExprPtr& expr) const {
    if (const auto* named = expr->as<ir::Read>())
      return named->variable == element || inputs_.contains(named->variable);
    const bool is_arithmetic = ir::is_fraction(expr->type) && !expr->is(ir::Op::Load) &&
                               !expr->is(ir::Op::Ratio) && !expr->is(ir::Op::Select);
    return expr->as<ir::Constant>() ||
           (is_arithmetic && std::ranges::all_of(expr->operands, [&](const ir::ExprPtr& operand) {
              return is_function_of(element, operand);
            }));
  }

  // `$alpha * $a->[$x][$k]` is the same for a whole row of cells, so it is done on the way into shared
  // memory.
  bool prepare_once(Stream& stream) {
    int reads = 0;
    ir::ExprPtr widest;
    ir::for_each_stmt(plan_.trip, [&](const ir::Stmt& stmt) {
      ir::for_each_node(stmt, [&](const ir::ExprPtr& expr) {
        if (!ir::reads(expr, stream.element) || !is_function_of(stream.element, expr)) return;
        reads += expr->as<ir::Read>() ? 1 : 0;
        if (weight_of(expr) > (widest ? weight_of(widest) : 0)) widest = expr;
      });
    });
    if (reads != 1 || !widest) return false;
    stream.loaded = stream.element;
    stream.prepared = widest;
    stream.held = widest->primitive();
    stream.element = ir::add_variable(kernel_, kernel_[stream.loaded].name + "_prepared", widest->type);
    ir::rewrite_bottom_up(plan_.trip, [&](const ir::ExprPtr& expr) {
      return expr == widest ? ir::read(kernel_, stream.element) : expr;
    });
    return true;
  }

  // A conversion is several times as slow as a product, so it is made on the way into shared memory.
  void convert_once(Stream& stream) const {
    const auto is_element = [&](const ir::Expr& expr) {
      return expr.as<ir::Read>() && expr.as<ir::Read>()->variable == stream.element;
    };
    int reads = 0;
    std::vector<ir::Primitive> conversions;
    ir::for_each_stmt(plan_.trip, [&](const ir::Stmt& stmt) {
      ir::for_each_node(stmt, [&](const ir::ExprPtr& expr) {
        reads += is_element(*expr) ? 1 : 0;
        if (ir::is_exact_conversion(*expr) && ir::is_fraction(expr->type) && is_element(*expr->operands[0])) {
          conversions.push_back(expr->primitive());
        }
      });
    });
    if (!conversions.empty() && std::ranges::count(conversions, conversions.front()) == reads)
      stream.held = conversions.front();
  }

  using Taken = std::pair<Place, ir::VariableId>;

  ir::Kernel& kernel_;
  const Values& values_;
  TilePlan& plan_;
  ir::VariableSet fixed_;
  ir::VariableSet inputs_ = inputs_of(kernel_);
  std::optional<ir::VariableId> row_;
  ir::VariableId column_{};
  std::vector<Taken> taken_;
  bool has_private_load_ = false;
};

}  // namespace

bool find_streams(ir::Kernel& kernel, const Values& values, TilePlan& plan) {
  return StreamFinder(kernel, values, plan).find();
}

}  // namespace percuda::schedule
