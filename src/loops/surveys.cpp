// A survey is a cell without its effects, and without all that it could know only by them or by earlier
// trips.

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "src/loops/accumulation.hpp"
#include "src/loops/draft.hpp"

namespace percuda::loops {
namespace {

class Slicer {
 public:
  // `unknown` variables have no value in the survey.
  Slicer(const Footprint& footprint, Variables unknown)
      : footprint_(footprint), unknown_(std::move(unknown)) {}

  Block slice(const Block& block) {
    Block kept;
    for (std::size_t before = SIZE_MAX; before != unknown_.size() + labels_.size();) {
      before = unknown_.size() + labels_.size();
      kept = known_part(block);
    }
    return kept;
  }

  bool knows(const Variables& variables) const {
    return std::ranges::none_of(variables, [&](VariableId variable) { return unknown_.contains(variable); });
  }
  // The first statement that needs what the survey lacks.
  Span obstacle() const { return obstacle_; }

 private:
  bool needs_unknown(const Stmt& stmt) const {
    const auto is_unknown = [&](const Expr& node) {
      return footprint_.late_reads.contains(&node) ||
             (node.as<core::Read>() && unknown_.contains(*variable_of(node)));
    };
    const auto* region = stmt.as<core::Region>();
    return (region && labels_.contains(region->label)) ||
           std::ranges::any_of(core::expressions_of(stmt),
                               [&](const ExprPtr& expr) { return any_node(*expr, is_unknown); });
  }

  bool is_effect(const Stmt& stmt) const {
    const auto* store = stmt.as<core::Store>();
    const std::optional<Path> path = store ? path_of(*store->element) : std::nullopt;
    return store && !(path && footprint_.local.contains(path->root));
  }

  void drop(const Stmt& stmt) {
    if (!obstacle_.source) obstacle_ = stmt.span;
    unknown_.merge(assigned_in({stmt}));
    labels_.merge(labels_left_by({stmt}));
    // Any local array may be any other.
    if (any_stmt({stmt}, [&](const Stmt& inner) { return inner.as<core::Store>() && !is_effect(inner); })) {
      unknown_.insert(footprint_.local.begin(), footprint_.local.end());
    }
  }

  Block known_part(const Block& block) {
    Block kept;
    for (const Stmt& stmt : block) {
      if (is_effect(stmt)) continue;
      if (needs_unknown(stmt)) {
        drop(stmt);
        continue;
      }
      kept.push_back(stmt);
      for (Block* inner : blocks_in(kept.back())) *inner = known_part(*inner);
    }
    return kept;
  }

  const Footprint& footprint_;
  Variables unknown_;
  std::set<LabelId> labels_;  // Of regions that may be left for reasons unknown.
  Span obstacle_;
};

bool has_open_loop(const Block& block) {
  return any_stmt(block, [](const Stmt& stmt) { return stmt.as<core::Loop>() && !as_counted(stmt); });
}

class Surveyor {
 public:
  explicit Surveyor(Draft& draft) : draft_(draft), plan_(draft.plan) {}

  void run() {
    if (plan_.search) search();
    if (!plan_.scans.empty()) scans();
    for (std::size_t at = 0; at < plan_.selections.size(); ++at) {
      const Selection& selection = plan_.selections[at];
      plan_.selections[at].survey =
          survey(draft_.loop.trip, draft_.verdicts[at],
                 "which trip sets " + draft_.names.of(selection.outputs.front().variable));
    }
  }

 private:
  Block survey(Block trip, const Block& ending, const std::string& question, const Block& start = {}) const {
    Variables totals;
    for (const Scan& scan : plan_.scans) totals.insert({scan.variable, scan.starts});
    Block cell = draft_.opening;
    append(cell, start);
    append(cell, std::move(trip));
    Slicer slicer(plan_.footprint, totals);
    Block kept = slicer.slice(cell);
    if (!slicer.knows(read_in(ending))) {
      throw StaysSerial{fmt::format("{} depends on {}", question, cause(slicer, cell))};
    }
    // It may run trips that perl never reaches, and they must end.
    if (has_open_loop(kept) && (plan_.search || slicer.obstacle().source)) {
      throw StaysSerial{
          fmt::format("finding {} would run an inner `while` for trips that perl may never reach", question)};
    }
    append(kept, ending);
    return kept;
  }

  std::string cause(const Slicer& slicer, const Block& cell) const {
    for (const Scan& scan : plan_.scans) {
      const bool is_named = draft_.names.has_name(scan.variable);
      if (is_named && read_in(cell).contains(scan.variable)) {
        return fmt::format("the value of {} so far", draft_.names.of(scan.variable));
      }
    }
    return fmt::format("what the loop has stored, as line {} shows", slicer.obstacle().line());
  }

  void search() {
    const Span span = plan_.span;
    const VariableId leaves = draft_.names.declare();
    const LabelId end = draft_.names.label();
    Block trip = draft_.loop.trip;
    rewrite_statements(trip, [&](Stmt stmt, Block& out) {
      if (!is_exit(stmt)) return out.push_back(std::move(stmt));
      append(out, {assign(leaves, integer(1), stmt.span), {stmt.span, core::Leave{end}}});
    });
    const Stmt found = when(
        read(leaves), {fold_into(plan_.search->exit, Combiner::Least, draft_.trip_number(), span)}, span);
    Block cell = survey({{span, core::Region{end, std::move(trip)}}}, {found}, "where it ends",
                        {assign(leaves, integer(0), span)});
    const VariableId number = draft_.names.declare();
    rename(cell, {{plan_.axes.front().number, number}});
    cell.insert(cell.begin(), assign(number, plus(draft_.trip_number(), read(plan_.search->from)), span));
    plan_.search->survey = std::move(cell);
  }

  void scans() {
    Block trip = draft_.loop.trip;
    Block start;
    Block ending;
    for (const Scan& scan : plan_.scans) {
      const VariableId amount = draft_.names.declare();
      start.push_back(assign(amount, integer(0), plan_.span));
      ending.push_back(
          {plan_.span, core::Store{element(read(scan.amounts), draft_.trip_number()), read(amount)}});
      rewrite_sites(trip, scan.variable, [&](const Stmt& stmt, const Accumulation& site, Block& out) {
        for (const ExprPtr& operand : site.operands) {
          out.push_back(
              assign(amount, apply(Operator::Add, {read(amount), operand}, site.use_integer), stmt.span));
        }
      });
    }
    const bool only_keeps = plan_.scans.size() == 1 &&
                            std::ranges::count(plan_.sinks, plan_.scans[0].variable, &Sink::cursor) > 0;
    plan_.scan_survey =
        survey(std::move(trip), ending, only_keeps ? "what a trip keeps" : "what a trip adds", start);
  }

  Draft& draft_;
  Plan& plan_;
};

}  // namespace

void plan_surveys(Draft& draft) { Surveyor(draft).run(); }

}  // namespace percuda::loops
