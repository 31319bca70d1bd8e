#include "src/schedule/cpu_phases.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "src/analysis/reuse.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/ir/verify.hpp"
#include "src/ir/walk.hpp"
#include "src/passes/count_loops.hpp"
#include "src/passes/prune.hpp"
#include "src/prelude/task.hpp"
#include "src/schedule/inspect.hpp"
#include "src/schedule/row_windows.hpp"

namespace percuda::schedule {
namespace {

// A gang's strip of a panel stays in the first cache, and a block's in the second.
constexpr int strip_of_product = 128;
constexpr int widest_product = 192;
// The hardware follows a few dozen streams, and each for no more than a page.
constexpr int strip_of_sweep = 8;
constexpr int widest_sweep = 1024;

// Subscripts are cheaper to compute again than to keep.
void spell_out_subscripts(ir::Kernel& kernel) {
  const Places places(kernel);
  ir::rewrite_bottom_up(grid_of(kernel).body, [&](const ir::ExprPtr& expr) {
    const bool is_subscript = ir::is_integer(expr->type) || std::holds_alternative<ir::ArrayType>(expr->type);
    const ir::ExprPtr spelt = is_subscript && expr->as<ir::Read>() ? places.spelt_out(expr) : nullptr;
    return spelt && !ir::same_form(*spelt, *expr) ? spelt : expr;
  });
  ir::prune(kernel);
}

// Opens the regions and branches with loops that the cell ends in. A cell that would skip one leaves `exit`.
void open_last_statements(const ir::Block& block, ir::LabelId exit, ir::Block& into) {
  ir::append(into, block);
  if (block.empty() || !ir::has_loops({&block.back(), 1})) return;
  if (const auto* region = block.back().as<ir::Region>()) {
    into.pop_back();
    ir::Block inside = region->body;
    ir::for_each_stmt(inside, [&](ir::Stmt& stmt) {
      if (auto* jump = stmt.as<ir::Leave>(); jump && jump->label == region->label) jump->label = exit;
    });
    open_last_statements(inside, exit, into);
  } else if (const auto* branch = block.back().as<ir::If>()) {
    const bool goes_on_if_true = weight_of(branch->then) >= weight_of(branch->otherwise);
    ir::Block other = goes_on_if_true ? branch->otherwise : branch->then;
    other.push_back({block.back().span, ir::Leave{exit}});
    into.back().node = ir::If{
        goes_on_if_true ? ir::apply(ir::Op::Not, {branch->condition}) : branch->condition, std::move(other)};
    open_last_statements(goes_on_if_true ? branch->then : branch->otherwise, exit, into);
  }
}

bool has_only_scalars_of_its_own(const ir::Kernel& kernel) {
  return std::ranges::none_of(ir::accesses_in(kernel.body), [&](const ir::Access& access) {
    return access.update() || kernel[access.origins().front()].role == ir::Array::Role::Local;
  });
}

class PhasePlanner {
 public:
  PhasePlanner(ir::Kernel& kernel, std::size_t lane_axis)
      : kernel_(kernel),
        grid_(grid_of(kernel)),
        cell_(grid_.body.front().as<ir::Region>()->body),
        places_(kernel),
        lanes_(kernel, grid_.body, grid_.axes[lane_axis].counter),
        liveness_(grid_.body) {
    phases_.schedule.lane_axis = lane_axis;
    for (const ir::Parallel::Axis& axis : grid_.axes) counters_.insert(axis.counter);
  }

  std::optional<Phases> plan(int register_bytes) && {
    ir::Block cell;
    for (std::size_t axis = grid_.axes.size(); axis-- > 0 && phases_.loops.empty();) {
      if (axis != phases_.schedule.lane_axis) cell = with_products(axis);
    }
    if (phases_.loops.empty()) cell = with_sweeps();
    if (phases_.loops.empty()) return std::nullopt;
    cell_ = std::move(cell);
    if (phases_.schedule.band_axis) choose_register_tile(register_bytes);
    return choose_block() ? std::optional(std::move(phases_)) : std::nullopt;
  }

 private:
  // Bounds that come from data could leave most of a block idle for most of its trips.
  const ir::For* as_candidate(const ir::Stmt& stmt) const {
    const auto* loop = stmt.as<ir::For>();
    if (!loop || ir::has_loops(loop->body) || is_too_short_to_stage(*loop)) return nullptr;
    const ir::Invariants invariants(grid_.body);
    const bool is_narrow = loop->end->type == ir::Type{ir::Primitive::I32} ||
                           loop->end->range.within({INT64_MIN / 2, INT64_MAX / 2});
    const bool is_signed =
        loop->end->type == ir::Type{ir::Primitive::I32} || loop->end->type == ir::Type{ir::Primitive::I64};
    return is_narrow && is_signed && invariants.lifted(loop->begin) && invariants.lifted(loop->end) ? loop
                                                                                                    : nullptr;
  }

  ir::Block with_products(std::size_t row_axis) {
    ir::Block cell;
    for (const ir::Stmt& stmt : cell_) {
      const ir::For* loop = as_candidate(stmt);
      const ProductAxes axes{grid_.axes[row_axis].counter, lanes_.counter()};
      std::optional<PackedProduct> product =
          loop ? pack_product(kernel_, places_, *loop, axes, liveness_.after(stmt)) : std::nullopt;
      if (!product) {
        cell.push_back(stmt);
        continue;
      }
      share(stmt, std::move(product->trip), strip_of_product, cell).panels = std::move(product->panels);
      phases_.schedule.band_axis = row_axis;
    }
    return cell;
  }

  ir::Block with_sweeps() {
    ir::Block cell;
    for (const ir::Stmt& stmt : cell_) {
      const ir::For* loop = as_candidate(stmt);
      if (loop && walks_down_columns(*loop) && find_row_windows(kernel_, places_, lanes_, stmt).empty()) {
        share(stmt, loop->body, strip_of_sweep, cell);
      } else {
        cell.push_back(stmt);
      }
    }
    return cell;
  }

  // A column that other rows of the grid walk too is better left in the cache for them.
  bool walks_down_columns(const ir::For& loop) const {
    return std::ranges::any_of(ir::accesses_in(loop.body), [&](const ir::Access& access) {
      const std::optional<Place> place = places_.of(access);
      const auto moves = [&](ir::VariableId counter) { return place->offset.depends_on(counter); };
      return place && place->offset.stride(lanes_.counter()) == Polynomial(1) &&
             !place->offset.stride(loop.counter).as_constant() && std::ranges::all_of(counters_, moves);
    });
  }

  SharedLoop& share(const ir::Stmt& stmt, ir::Block trip, int strip, ir::Block& cell) {
    const ir::For& loop = *stmt.as<ir::For>();
    const auto new_bound = [&](const char* name) { return ir::add_variable(kernel_, name, loop.end->type); };
    const auto read = [&](ir::VariableId variable) { return ir::read(kernel_, variable); };
    const ir::VariableId begin = new_bound("begin");
    const ir::VariableId end = new_bound("end");
    cell.push_back({stmt.span, ir::Assign{begin, loop.begin}});
    cell.push_back({stmt.span, ir::Assign{end, loop.end}});
    const ir::Invariants invariants(grid_.body);
    const bool is_ragged = std::ranges::any_of(counters_, [&](ir::VariableId counter) {
      return ir::reads(invariants.lifted(loop.begin), counter) ||
             ir::reads(invariants.lifted(loop.end), counter);
    });
    if (is_ragged) {
      const ir::ExprPtr is_own =
          ir::apply(ir::Op::And, {ir::apply(ir::Op::LessEqual, {read(begin), read(loop.counter)}),
                                  ir::apply(ir::Op::Less, {read(loop.counter), read(end)})});
      trip = {{stmt.span, ir::If{is_own, std::move(trip)}}};
    }
    const ir::ExprPtr first = read(new_bound("strip_begin"));
    cell.push_back({stmt.span, ir::For{loop.counter, first, read(new_bound("strip_end")), std::move(trip)}});
    return phases_.loops.emplace_back(SharedLoop{cell.size() - 1, begin, end, is_ragged, strip});
  }

  void choose_register_tile(int register_bytes) {
    int carried_bytes = 0;
    for (const SharedLoop& loop : phases_.loops) {
      const ir::VariableSet state = state_after(kernel_, loop.position - 1);
      int bytes = 0;
      for (const ir::VariableId set : ir::variables_set_in({&cell_[loop.position], 1}))
        bytes += state.contains(set) ? ir::bytes_in_lane(kernel_[set].type) : 0;
      carried_bytes = std::max(carried_bytes, bytes);
    }
    const int rows = ir::rows_in_registers(register_bytes, std::max(carried_bytes, 1));
    phases_.schedule.jammed_rows = static_cast<int>(std::bit_floor(static_cast<unsigned>(rows)));
  }

  // The largest whose state and panels fit the scratch memory, were they all vectors of doubles.
  bool choose_block() {
    ir::VariableSet state;
    std::size_t panels = 0;
    for (const SharedLoop& loop : phases_.loops) {
      state.merge(state_after(kernel_, loop.position - 1));
      state.merge(state_after(kernel_, loop.position));
      panels += loop.panels.size();
    }
    ir::CpuSchedule& schedule = phases_.schedule;
    for (int side = schedule.band_axis ? widest_product : widest_sweep; side > 0; side -= ir::gang_size) {
      schedule.most_lanes = side;
      schedule.band = schedule.band_axis ? side : 1;
      const std::size_t words = side * ((state.size() + 1) * schedule.band + panels * strip_of_product);
      if (words * sizeof(double) <= pc::scratch_bytes * 7 / 8) return true;
    }
    return false;
  }

  ir::Kernel& kernel_;
  ir::Parallel& grid_;
  ir::Block& cell_;
  Places places_;
  ir::Divergence lanes_;
  ir::Liveness liveness_;
  ir::VariableSet counters_;
  Phases phases_;
};

}  // namespace

std::optional<Phases> cut_into_phases(ir::Kernel& kernel, std::size_t lane_axis, int register_bytes) {
  if (!ir::has_loops(kernel.body) || !ir::runs_in_lanes(kernel, lane_axis) ||
      !has_only_scalars_of_its_own(kernel))
    return std::nullopt;
  ir::Kernel phased = kernel;
  ir::count_loops(phased);
  spell_out_subscripts(phased);
  if (!ir::parallel_loop_of(phased)) return std::nullopt;
  ir::Region cell{ir::LabelId{ir::first_free_label(phased.body)}};
  open_last_statements(grid_of(phased).body, cell.label, cell.body);
  grid_of(phased).body = {{kernel.span, std::move(cell)}};
  std::optional<Phases> phases = PhasePlanner(phased, lane_axis).plan(register_bytes);
  if (!phases || !ir::runs_in_lanes(phased, lane_axis)) return std::nullopt;
  ir::verify(phased, "cut_into_phases");
  kernel = std::move(phased);
  return phases;
}

const ir::Region& cell_of(const ir::Kernel& phased) { return *grid_of(phased).body.front().as<ir::Region>(); }

ir::VariableSet state_after(const ir::Kernel& phased, std::size_t position) {
  const ir::Block& body = grid_of(phased).body;
  const ir::VariableSet own = ir::variables_set_in(body);
  ir::VariableSet state = ir::Liveness(body).after(cell_of(phased).body[position]);
  std::erase_if(state, [&](ir::VariableId variable) { return !own.contains(variable); });
  return state;
}

}  // namespace percuda::schedule
