#include "src/loops/offers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "src/core/fold.hpp"
#include "src/loops/flow.hpp"
#include "src/loops/proof.hpp"
#include "src/support/restore.hpp"

namespace percuda::loops {
namespace {

// The host does not even ask about a plain loop that is shorter.
constexpr int least_flat_trips = 32;

// From the first value of the counter to the last, in arithmetic that cannot fail where the loop would not.
ExprPtr distance_of(const Range& range, bool is_count) {
  if (is_count) return apply(Operator::Subtract, {range.limit, range.first}, true);
  const ExprPtr limit =
      apply(Operator::Add, {range.limit, core::make({}, core::Constant{Number::fraction(0)})});
  return apply(Operator::Abs, {apply(Operator::Subtract, {limit, range.first})});
}

// Lowering holds an array in a temporary in case its variable should change. Where that never does, the
// second name would only hide that two loops use one array.
void drop_idle_copies(Block& body, const core::Kernel& kernel) {
  std::map<VariableId, int> assignments;
  core::for_each_stmt(body, [&](const Stmt& stmt) {
    for (const VariableId variable : core::variables_set_by(stmt))
      assignments[variable] += stmt.as<core::Assign>() ? 1 : 2;
  });
  for (const core::Input& input : kernel.inputs)
    assignments[input.variable] *= 2;  // The call has set it before.
  std::map<VariableId, VariableId> originals;
  rewrite_statements(body, [&](Stmt stmt, Block& out) {
    const auto* copy = stmt.as<core::Assign>();
    const std::optional<VariableId> source = copy ? variable_of(*copy->value) : std::nullopt;
    const bool is_idle = source && kernel[copy->variable].name.empty() && !kernel[*source].name.empty() &&
                         assignments[copy->variable] == 1 && assignments[*source] == 1 &&
                         kernel.seed != source && kernel.rest != source;
    if (is_idle) originals[copy->variable] = *source;
    if (!is_idle) out.push_back(std::move(stmt));
  });
  rename(body, originals);
}

class OfferMaker {
 public:
  OfferMaker(const core::Kernel& kernel, const OfferOptions& options)
      : options_(options),
        made_{kernel},
        names_(made_.host),
        sampler_(kernel, options.known),
        body_(kernel.body) {
    tighten_regions(body_);
    drop_idle_copies(body_, kernel);
    liveness_ = find_liveness(body_);
    judge(body_, nullptr);
    Block body = offered(body_, false);
    made_.sortings = offer_sorts(body, names_, made_.plans.size(), options.is_eager ? 1 : least_flat_trips);
    made_.host.body = std::move(body);
    for (const core::Sub& sub : kernel.subs) report_helper(sub);
  }

  Offers finish() && { return std::move(made_); }

 private:
  struct Outer {
    Span span;
    std::vector<Span> collapsed;
  };

  void report_helper(const core::Sub& sub) {
    core::for_each_stmt(sub.body, [&](const Stmt& stmt) {
      if (!is_loop(stmt)) return;
      made_.loops.push_back(
          {sites_of(stmt), false, fmt::format("it is in {}, which calls itself", sub.name)});
    });
  }

  void judge(const Block& block, const Outer* outer) {
    for (const Stmt& stmt : block) {
      if (const Stmt* loop = loop_in(stmt)) {
        judge_loop(stmt, *loop, outer);
        continue;
      }
      const auto* edit = stmt.as<core::Edit>();
      if (edit && (edit->how == core::Edit::How::SortUp || edit->how == core::Edit::How::SortDown)) {
        made_.loops.push_back({{stmt.span}, true, "it sorts numbers by their values"});
      }
      for (const Block* inner : core::blocks_of(stmt)) judge(*inner, outer);
    }
  }

  void judge_loop(const Stmt& stmt, const Stmt& loop, const Outer* outer) {
    Verdict verdict = prove(loop, liveness_.at(&loop), names_, sampler_);
    if (verdict.plan && loop.as<core::Loop>() && labels_left_by({stmt}).contains(exit_of(loop))) {
      verdict = {.reason = "its test leaves a loop around it"};
    }
    LoopReport report{sites_of(loop), verdict.plan.has_value(), verdict.reason, verdict.details};
    if (outer && std::ranges::count(outer->collapsed, loop.span) > 0) {
      report = {sites_of(loop), true,
                fmt::format("it is one more axis of the grid of line {}", outer->span.line())};
    } else if (outer && verdict.plan) {
      report.details = {fmt::format("only if the loop on line {} is not; else each cell runs it alone",
                                    outer->span.line())};
    }
    reports_[&stmt] = made_.loops.size();
    const Outer own{loop.span, verdict.collapsed};
    if (verdict.plan) {
      verdict.plan->keeps_order = outer != nullptr;
      plans_[&stmt] = add(std::move(*verdict.plan));
      if (!outer) report.plan = plans_[&stmt];
    }
    made_.loops.push_back(std::move(report));
    judge(*core::blocks_of(loop).front(), !outer && plans_.contains(&stmt) ? &own : outer);
  }

  static LabelId exit_of(const Stmt& counted_loop) {
    const Stmt& test = counted_loop.as<core::Loop>()->body.front();
    return test.as<core::If>()->otherwise.front().as<core::Leave>()->label;
  }

  std::size_t add(Plan plan) {
    made_.plans.push_back(std::move(plan));
    return made_.plans.size() - 1;
  }

  const Plan* plan_of(const Stmt& stmt) const {
    const auto found = plans_.find(&stmt);
    return found == plans_.end() ? nullptr : &made_.plans[found->second];
  }

  void add_detail(const Stmt& stmt, std::string detail) {
    made_.loops[reports_.at(&stmt)].details.push_back(std::move(detail));
  }

  Block offered(const Block& block, bool is_in_grid) {
    Block made;
    for (std::size_t at = 0; at < block.size();) {
      std::size_t end = at + 1;
      const std::optional<std::size_t> fused = is_in_grid ? std::nullopt : fuse_from(block, at, end);
      Block serial;
      for (const Stmt& stmt : std::span(block).subspan(at, end - at))
        append(serial, offered(stmt, is_in_grid));
      if (fused) serial = offer(*fused, *loop_in(block[at]), std::move(serial));
      if (!is_in_loop_) append(made, std::exchange(thresholds_, {}));
      append(made, std::move(serial));
      at = end;
    }
    return made;
  }

  Block offered(const Stmt& stmt, bool is_in_grid) {
    const Stmt* loop = loop_in(stmt);
    const Plan* plan = plan_of(stmt);
    const Restore inside(is_in_loop_, is_in_loop_ || loop);
    Stmt serial = stmt;
    Stmt& inner = loop && loop != &stmt ? blocks_in(serial).front()->front() : serial;
    const std::vector<const Block*> blocks = core::blocks_of(loop ? *loop : stmt);
    for (std::size_t at = 0; at < blocks.size(); ++at)
      *blocks_in(inner)[at] = offered(*blocks[at], is_in_grid || plan);
    if (!plan) return loop && !is_in_grid ? as_time_loop(stmt, std::move(serial)) : Block{std::move(serial)};

    Block made;
    if (auto* count = std::get_if<core::Count>(&inner.node); count && plan->position) {
      made.push_back(assign(*plan->position, std::exchange(count->first, read(*plan->position)), loop->span));
    }
    append(made, offer(plans_.at(&stmt), *loop, {std::move(serial)}));
    return made;
  }

  Block as_time_loop(const Stmt& stmt, Stmt serial) {
    std::optional<Plan> plan = plan_time_loop(
        stmt, liveness_.at(loop_in(stmt)), [&](const Stmt& inner) { return plan_of(inner); }, names_,
        sampler_);
    if (!plan) return {std::move(serial)};
    add_detail(
        stmt,
        "on a GPU it runs as one kernel with the parallel loops in it, and no step returns to the host");
    return offer(add(std::move(*plan)), *loop_in(stmt), {std::move(serial)});
  }

  // Moves `end` past the loops that can join the one at `at`.
  std::optional<std::size_t> fuse_from(const Block& block, std::size_t at, std::size_t& end) {
    if (!plan_of(block[at])) return std::nullopt;
    std::optional<Plan> all;
    for (std::size_t next = end; next < block.size(); ++next) {
      if (block[next].as<core::Assign>()) continue;
      const auto from = [&](std::size_t place) { return block.begin() + static_cast<std::ptrdiff_t>(place); };
      const Block between(from(end), from(next));
      const Variables changed = assigned_in(Block(from(at), from(end)));
      const auto is_changed = [&](VariableId variable) { return changed.contains(variable); };
      const Plan* second = plan_of(block[next]);
      if (!second || std::ranges::any_of(flow_of(between).exposed, is_changed)) break;
      std::optional<Plan> more = fuse(all ? *all : *plan_of(block[at]), between, *second, names_, sampler_);
      if (!more) break;
      all = std::move(more);
      end = next + 1;
      add_detail(block[at],
                 fmt::format("fused with the loop on line {}, if their ranges agree", second->span.line()));
      add_detail(block[next],
                 fmt::format("fused with the loop on line {}, if their ranges agree", all->span.line()));
    }
    return all ? std::optional(add(std::move(*all))) : std::nullopt;
  }

  Block offer(std::size_t number, const Stmt& loop, Block serial) {
    const Plan& plan = made_.plans[number];
    const bool is_flat = plan.footprint.levels.size() == 1 && !options_.is_eager;
    const ExprPtr distance =
        plan.is_time_loop() ? integer(1) : distance_of(plan.courses[0].range, loop.as<core::Count>());
    const int least = is_flat ? least_flat_trips : 1;
    if (const Scalar known = core::constant_number(*distance); known && known->as_double() < least)
      return serial;

    core::Offer made{number, names_.declare()};
    thresholds_.push_back(assign(made.threshold, integer(least), loop.span));
    made.condition = apply(Operator::GreaterEqual, {distance, read(made.threshold)});
    const Variables operands = plan.operands();
    const Variables results = plan.results();
    made.operands.assign(operands.begin(), operands.end());
    made.results.assign(results.begin(), results.end());
    made.body = std::move(serial);
    Block block = plan.preamble;
    for (const Plan::Swap& swap : plan.swaps) block.push_back(assign(swap.place, integer(-1), loop.span));
    block.push_back({loop.span, std::move(made)});
    if (!plan.swaps.empty()) block.push_back(swap_as_told(plan));
    return block;
  }

  Stmt swap_as_told(const Plan& plan) {
    Block holding;
    Block giving;
    for (const Plan::Swap& swap : plan.swaps) {
      ExprPtr chosen = read(plan.swaps.front().variable);
      for (std::size_t place = 1; place < plan.swaps.size(); ++place) {
        const ExprPtr is_this = apply(Operator::Equal, {read(swap.place), integer(place)});
        chosen = core::make(plan.span, Form::Choice, {is_this, read(plan.swaps[place].variable), chosen});
      }
      const VariableId held = names_.declare();
      holding.push_back(assign(held, chosen, plan.span));
      giving.push_back(assign(swap.variable, read(held), plan.span));
    }
    append(holding, std::move(giving));
    return when(apply(Operator::GreaterEqual, {read(plan.swaps.front().place), integer(0)}),
                std::move(holding), plan.span);
  }

  const OfferOptions& options_;
  Offers made_;
  Names names_;
  const Sampler sampler_;
  Block body_;
  Liveness liveness_;
  std::map<const Stmt*, std::size_t> plans_;
  std::map<const Stmt*, std::size_t> reports_;
  bool is_in_loop_ = false;
  Block thresholds_;  // They are set before the outermost loop around their offers.
};

}  // namespace

std::vector<Span> sites_of(const Stmt& loop) {
  return loop.as<core::Count>() ? loop.as<core::Count>()->sites : std::vector{loop.span};
}

Offers make_offers(const core::Kernel& kernel, const OfferOptions& options) {
  return OfferMaker(kernel, options).finish();
}

}  // namespace percuda::loops
