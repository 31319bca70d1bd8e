#include "src/schedule/term_logs.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>
#include <string>

#include "src/analysis/uses.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/ir/verify.hpp"
#include "src/ir/walk.hpp"
#include "src/passes/element_offsets.hpp"
#include "src/passes/instrument.hpp"
#include "src/passes/prune.hpp"
#include "src/passes/slice.hpp"
#include "src/schedule/contributions.hpp"
#include "src/schedule/inspect.hpp"

namespace percuda::schedule {
namespace {

using ir::ExprPtr;
using ir::Op;
using Site = TermSequence::Site;

// `replace` appends what stands for the Update.
void replace_sites(ir::Parallel& nest, const TermSequence& sequence,
                   const std::function<void(const Site&, const ir::Stmt&, ir::Block&)>& replace) {
  ir::rewrite_statements(nest.body, [&](ir::Stmt stmt, ir::Block& block) {
    if (const Site* site = sequence.site_of(stmt)) return replace(*site, stmt, block);
    block.push_back(std::move(stmt));
  });
}

void prepend(ir::Block& block, ir::Stmt stmt) { block.insert(block.begin(), std::move(stmt)); }

// What it is before any exact conversion and change of sign.
const ExprPtr& source_of(const ExprPtr& term) {
  const ExprPtr& inner = ir::without_exact_conversions(term);
  return inner->is(Op::Negate) ? source_of(inner->operands[0]) : inner;
}

// Sees through the variables that the cell's own statements assign once.
ExprPtr held_value(const ir::Block& body, const ExprPtr& expr) {
  const ExprPtr& inner = ir::without_exact_conversions(expr);
  const auto* named = inner->as<ir::Read>();
  ExprPtr value;
  int assignments = 0;
  ir::for_each_stmt(body, [&](const ir::Stmt& stmt) {
    const auto* assign = stmt.as<ir::Assign>();
    if (named && assign && assign->variable == named->variable && ++assignments == 1) value = assign->value;
  });
  return assignments == 1 && !reads(value, named->variable) ? held_value(body, value) : inner;
}

std::optional<double> most_of_cell(const ir::Parallel& nest, const TermSequence& sequence) {
  if (sequence.repeats || sequence.operation != pc::ordered::Operation::Sum) return std::nullopt;
  double most = 0;
  for (const Site& site : sequence.sites) {
    const ExprPtr term = held_value(nest.body, source_of(site.term));
    const auto* known = term->as<ir::Constant>();
    if (ir::is_discrete(term->type)) {
      most += static_cast<double>(std::max(-term->range.least, term->range.greatest));
    } else if (known && std::trunc(known->value.as_double()) == known->value.as_double()) {
      most += std::fabs(known->value.as_double());
    } else {
      return std::nullopt;
    }
  }
  return most;
}

// The term of the one Update in a body that otherwise only assigns, in terms of what the cell is given.
ExprPtr lone_term(const ir::Block& body, const TermSequence& sequence) {
  std::map<ir::VariableId, ExprPtr> values;
  const auto inlined = [&](const ExprPtr& root) {
    return rewrite_bottom_up(root, [&](const ExprPtr& expr) {
      const auto value = expr->as<ir::Read>() ? values.find(expr->as<ir::Read>()->variable) : values.end();
      return value == values.end() ? expr : value->second;
    });
  };
  ExprPtr term;
  for (const ir::Stmt& stmt : body) {
    if (const auto* assign = stmt.as<ir::Assign>()) {
      values.insert_or_assign(assign->variable, inlined(assign->value));
    } else if (const Site* site = sequence.site_of(stmt); site && !term && site->checks.empty()) {
      term = inlined(site->term);
    } else {
      return nullptr;
    }
  }
  return term;
}

// Adding zero changes at most the sign of a zero.
const ExprPtr& without_added_zero(const ExprPtr& term) {
  const ExprPtr& inner = ir::without_exact_conversions(term);
  const auto* first = inner->is(Op::Add) ? inner->operands[0]->as<ir::Constant>() : nullptr;
  return first && !first->value.is_true() ? ir::without_exact_conversions(inner->operands[1]) : inner;
}

std::optional<Place> ready_terms(const ir::Kernel& grid, const std::vector<TermSequence>& sequences) {
  const TermSequence& sequence = sequences[0];
  const ExprPtr term = sequence.is_keyed() ? nullptr : lone_term(grid_of(grid).body, sequence);
  if (!term) return std::nullopt;
  const ir::Expr& load = *without_added_zero(term);
  if (!load.is(Op::Load) || !ir::is_fraction(load.type) ||
      load.operands[0]->array_type().storage == Storage::F16)
    return std::nullopt;
  std::optional<Place> place = place_of(grid, fixed_for_a_cell(grid), *load.operands[0], *load.operands[1]);
  const bool suits = place && place->array != sequence.array && is_linear_in_grid(grid, place->offset);
  return suits ? place : std::nullopt;
}

TermLog add_log(ir::Kernel& kernel, const TermSequence& sequence) {
  const ir::Parallel& nest = grid_of(kernel);
  TermLog log{.sequence = sequence, .most_of_cell = most_of_cell(nest, sequence)};
  const bool is_narrow = !sequence.is_keyed() && std::ranges::all_of(sequence.sites, [&](const Site& site) {
    return held_value(nest.body, source_of(site.term))->type == ir::Type{ir::Primitive::F32};
  });
  log.terms = add_list(kernel, "@terms", is_narrow ? Storage::F32 : Storage::F64);
  if (sequence.is_keyed()) {
    log.keys = add_list(kernel, "@keys", Storage::U64);
  } else {
    log.offset = place_of(kernel, fixed_for_a_cell(kernel), *sequence.row, *sequence.index).value().offset;
  }
  if (sequence.repeats) {
    log.starts = add_list(kernel, "@starts", Storage::I64);
    kernel[*log.starts].written = false;
  }
  return log;
}

// Makes the cells of a grid write their logs. Positions are counted in terms of the box's own counters.
class Logger {
 public:
  explicit Logger(ir::Kernel& kernel)
      : kernel_(kernel), offsets_(kernel), cell_(add_variable(kernel, "cell_of_box", index_type(kernel))) {}

  ir::VariableId cell() const { return cell_; }

  void write(const TermLog& log) { log.starts ? append_terms(log) : fill_slots(log); }

  void count(const TermLog& log) {
    const ir::VariableId count = add_variable(kernel_, "terms", ir::Primitive::I64);
    replace_sites(nest(), log.sequence, [&](const Site&, const ir::Stmt& stmt, ir::Block& block) {
      block.push_back({stmt.span, increment(count)});
    });
    prepend(nest().body, {{}, ir::Assign{count, integer(ir::Primitive::I64, 0)}});
    kernel_[*log.starts].written = true;
    nest().body.push_back(store(*log.starts, read(kernel_, cell_), read(kernel_, count)));
  }

 private:
  ir::Parallel& nest() { return grid_of(kernel_); }

  ir::Assign increment(ir::VariableId variable) const {
    const ExprPtr value = read(kernel_, variable);
    return {variable, apply(Op::Add, {value, integer(value->primitive(), 1)})};
  }

  ir::Stmt store(ir::ArrayId array, const ExprPtr& position, const ExprPtr& value) const {
    return {{},
            ir::Store{whole_array(kernel_, array), position,
                      convert(ir::loaded_type(kernel_[array].storage), value)}};
  }

  ir::Stmt store_key(const TermLog& log, const ExprPtr& position, const ExprPtr& offset) const {
    constexpr ir::Primitive type = ir::Primitive::I64;
    const ExprPtr high =
        apply(Op::Multiply, {convert(type, offset), integer(type, Int128{1} << pc::ordered::position_bits)});
    return store(*log.keys, position, apply(Op::Add, {high, convert(type, position)}));
  }

  ExprPtr offset_of(const ir::Stmt& update) const {
    return offsets_.offset(update.as<ir::Update>()->array, update.as<ir::Update>()->index);
  }

  ExprPtr size_of(ir::ArrayId array) const {
    const ExprPtr whole = whole_array(kernel_, array);
    ExprPtr size = extent(kernel_, whole);
    for (int axis = 1; axis < kernel_[array].rank; ++axis)
      size = apply(Op::Multiply, {size, extent(kernel_, whole, axis)});
    return size;
  }

  // Gives each site a variable for the offset of its element, which is past the end until the site is
  // reached.
  std::vector<ir::VariableId> hold_offsets(const TermSequence& sequence) {
    std::vector<ir::VariableId> held;
    while (held.size() < sequence.sites.size()) {
      held.push_back(add_variable(kernel_, "offset", index_type(kernel_)));
      prepend(nest().body, {{}, ir::Assign{held.back(), size_of(sequence.array)}});
    }
    replace_sites(nest(), sequence, [&](const Site& site, const ir::Stmt& stmt, ir::Block& block) {
      block.push_back({stmt.span, ir::Assign{held[&site - sequence.sites.data()], offset_of(stmt)}});
      block.push_back(stmt);
    });
    return held;
  }

  void fill_slots(const TermLog& log) {
    const std::vector<ir::VariableId> offsets =
        log.keys ? hold_offsets(log.sequence) : std::vector<ir::VariableId>{};
    const std::vector<ir::VariableId> terms =
        hold_terms(kernel_, nest(), log.sequence, ir::loaded_type(kernel_[log.terms].storage));
    const ir::Primitive type = index_type(kernel_);
    for (std::size_t slot = 0; slot < terms.size(); ++slot) {
      ExprPtr position = read(kernel_, cell_);
      if (terms.size() > 1) {
        position = apply(Op::Add,
                         {apply(Op::Multiply, {position, integer(type, terms.size())}), integer(type, slot)});
      }
      nest().body.push_back(store(log.terms, position, read(kernel_, terms[slot])));
      if (log.keys) nest().body.push_back(store_key(log, position, read(kernel_, offsets[slot])));
    }
  }

  // The count comes from a slice, so a race in the kernel could make it wrong; no term goes past the end.
  void append_terms(const TermLog& log) {
    const ir::VariableId next = add_variable(kernel_, "next_term", index_type(kernel_));
    const ExprPtr position = read(kernel_, next);
    const ExprPtr has_room = apply(Op::Less, {position, extent(kernel_, whole_array(kernel_, log.terms))});
    replace_sites(nest(), log.sequence, [&](const Site& site, const ir::Stmt& stmt, ir::Block& block) {
      ir::append(block, site.checks);
      ir::Block logged{store(log.terms, position, site.term)};
      if (log.keys) logged.push_back(store_key(log, position, offset_of(stmt)));
      logged.push_back({stmt.span, increment(next)});
      block.push_back({stmt.span, ir::If{has_room, std::move(logged)}});
    });
    const ExprPtr start = apply(Op::Load, {whole_array(kernel_, *log.starts), read(kernel_, cell_)});
    prepend(nest().body, {{}, ir::Assign{next, convert(index_type(kernel_), start)}});
  }

  ir::Kernel& kernel_;
  ir::ElementOffsets offsets_;
  ir::VariableId cell_;
};

// `change` has the logger rewrite the grid.
ir::Kernel boxed_after(ir::Kernel kernel, const std::function<void(Logger&)>& change) {
  Logger logger(kernel);
  change(logger);
  const ir::VariableId cell = logger.cell();
  kernel = over_a_box(std::move(kernel));
  const ExprPtr number = ir::cell_number(kernel, grid_of(kernel), index_type(kernel));
  ir::rewrite_bottom_up(kernel.body, [&](const ExprPtr& expr) {
    return expr->as<ir::Read>() && reads(expr, cell) ? number : expr;
  });
  ir::prune(kernel);
  ir::verify(kernel, "plan_logging");
  return kernel;
}

}  // namespace

ir::Kernel over_a_box(ir::Kernel grid) {
  const auto add_input = [&](const std::string& name, const ir::Parallel::Axis& axis) {
    const ir::Range range{0, std::max<Int128>(axis.extent->range.greatest, 0)};
    const ir::VariableId variable =
        add_variable(grid, grid[axis.counter].name + name, axis.extent->primitive());
    grid.inputs.push_back({variable, ir::Input::From::Argument, 0, range});
    return with_range(read(grid, variable), range);
  };
  std::map<ir::VariableId, ExprPtr> firsts;
  for (ir::Parallel::Axis& axis : grid_of(grid).axes) {
    firsts[axis.counter] = add_input("_of_box", axis);
    axis.extent = add_input("_side", axis);
  }
  ir::rewrite_bottom_up(grid_of(grid).body, [&](const ExprPtr& expr) {
    const auto first = expr->as<ir::Read>() ? firsts.find(expr->as<ir::Read>()->variable) : firsts.end();
    if (first == firsts.end()) return expr;
    return with_range(apply(Op::Add, {with_range(expr, first->second->range), first->second}), expr->range);
  });
  return grid;
}

LoggingPlan plan_logging(const ir::Kernel& grid, const std::vector<TermSequence>& sequences) {
  LoggingPlan plan{.ready_terms = ready_terms(grid, sequences)};
  ir::Kernel kernel = grid;
  std::set<ir::ArrayId> counts;
  for (const TermSequence& sequence : sequences) {
    if (const TermLog& log = plan.logs.emplace_back(add_log(kernel, sequence)); log.starts)
      counts.insert(*log.starts);
  }
  plan.logging = boxed_after(kernel, [&](Logger& logger) {
    for (const TermLog& log : plan.logs) logger.write(log);
  });
  if (counts.empty()) return plan;
  plan.counting = boxed_after(std::move(kernel), [&](Logger& logger) {
    for (const TermLog& log : plan.logs) {
      if (log.starts) logger.count(log);
    }
  });
  plan.counting->name += "_counts";
  ir::slice(*plan.counting, counts);
  return plan;
}

std::vector<ir::VariableId> hold_terms(ir::Kernel& kernel, ir::Parallel& nest, const TermSequence& sequence,
                                       ir::Primitive type) {
  const bool multiplies = sequence.operation == pc::ordered::Operation::Product;
  const ExprPtr identity =
      Fold{multiplies ? Combiner::Product : Combiner::Sum, ir::Primitive::F64}.identity();
  std::vector<ir::VariableId> held;
  while (held.size() < sequence.sites.size()) {
    held.push_back(add_variable(kernel, kernel[sequence.array].name + "_term", type));
    prepend(nest.body, {{}, ir::Assign{held.back(), convert(type, identity)}});
  }
  replace_sites(nest, sequence, [&](const Site& site, const ir::Stmt& stmt, ir::Block& block) {
    ir::append(block, site.checks);
    block.push_back({stmt.span, ir::Assign{held[&site - sequence.sites.data()], convert(type, site.term)}});
  });
  return held;
}

}  // namespace percuda::schedule
