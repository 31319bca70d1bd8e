#include "src/parallel/parallelise.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "src/analysis/counted_loop.hpp"
#include "src/analysis/uses.hpp"
#include "src/parallel/definitions.hpp"
#include "src/parallel/host_calls.hpp"
#include "src/parallel/nests/plan_nest.hpp"
#include "src/parallel/shorthand.hpp"
#include "src/parallel/single_results.hpp"
#include "src/parallel/sorts.hpp"
#include "src/parallel/temporaries.hpp"
#include "src/passes/fold_ranges.hpp"
#include "src/passes/forward_values.hpp"
#include "src/passes/prune.hpp"
#include "src/support/restore.hpp"
#include "src/support/text.hpp"

namespace percuda::parallel {
namespace {

// The host does not ask about a loop with none inside it until it has made this many iterations.
constexpr int least_flat_iterations = 32;
// Some of the analyses compare statements in pairs.
constexpr int most_nodes_of_loop = 20'000;
constexpr std::size_t most_fused_loops = 4;

// Only a single loop is planned again.
constexpr Assumptions for_good{.is_final = true};

// How many iterations the loop seems to have, from what costs the host nothing to compute.
ExprPtr size_of(const Stmt& loop) {
  if (const auto* counted = loop.as<ir::For>())
    return counted->end->range == ir::Range::just(INT64_MAX)
               ? word(least_flat_iterations)
               : ir::apply(Op::WrapSubtract, {counted->end, counted->begin});
  const Stmt& first = loop.as<ir::Loop>()->body.front();
  const ir::Expr* test = ir::conditional_exit(first) && first.as<ir::If>()->condition->is(Op::Not)
                             ? first.as<ir::If>()->condition->operands[0].get()
                             : nullptr;
  if (!test || (!test->is(Op::Less) && !test->is(Op::LessEqual))) return word(least_flat_iterations);
  const ExprPtr distance = ir::apply(Op::WrapSubtract, {ir::convert(Primitive::I64, test->operands[1]),
                                                        ir::convert(Primitive::I64, test->operands[0])});
  return ir::apply(Op::WrapAdd, {distance, word(1)});
}

std::vector<ir::Range> ranges_in(ir::Kernel kernel) {
  ir::fold_ranges(kernel);
  return ir::ranges_of_variables(kernel);
}

// A list is made in a temporary, which `explain` should call what the program does.
void name_lists(ir::Kernel& kernel) {
  std::vector<const ir::Assign*> copies;
  ir::for_each_stmt(kernel.body, [&](const Stmt& stmt) {
    const auto* copy = stmt.as<ir::Assign>();
    if (copy && copy->value->type == ir::Type{ir::Handle::List} && copy->value->as<ir::Read>())
      copies.push_back(copy);
  });
  for (const ir::Assign* copy : copies | std::views::reverse) {
    ir::Variable& made = kernel[*variable_of(*copy->value)];
    if (!made.name.empty()) continue;
    made.name = kernel[copy->variable].name;
    made.sigil = kernel[copy->variable].sigil;
  }
}

bool has_vector_of_list(const Offload& offload) {
  return std::ranges::any_of(offload.sources,
                             [](const Source& source) { return list_of_vector(source) != nullptr; });
}

class Paralleliser {
 public:
  Paralleliser(ir::Kernel kernel, bool is_eager, Nests nests, Assumptions assumed)
      : made_{std::move(kernel)},
        host_(made_.host),
        is_eager_(is_eager),
        nests_(nests),
        body_(host_.body),
        liveness_(body_),
        ranges_(ranges_in(host_)),
        assumed_(assumed),
        facts_(std::make_shared<const HostFacts>(HostFacts{host_, ranges_})),
        calls_(host_) {}

  Parallelised run() && {
    Block body = visit(body_, {});
    host_.body = calls_.take_prologue();
    ir::append(host_.body, std::move(body));
    for (const ir::Kernel& sub : host_.subs) {
      ir::for_each_stmt(sub.body, [&](const Stmt& stmt) {
        if (ir::loop_in(stmt) == &stmt)
          made_.verdicts.push_back(
              {stmt.span, false, fmt::format("it is in {}, which calls itself", sub.name)});
      });
    }
    return std::move(made_);
  }

 private:
  // The parallel loop that is being visited, if there is one.
  struct Outer {
    Span span;
    std::vector<Span> collapsed;
  };

  // What has been found of a loop, for the sake of its neighbours and of the loop around it.
  struct Outcome {
    std::size_t verdict;
    bool can_fuse = false;
  };

  // What the statements set, of what may be read after them. So is the state of `rand`.
  std::vector<VariableId> results_of(std::span<const Stmt> statements, ir::VariableSet live) const {
    if (host_.generator) live.insert({host_.generator->start, host_.generator->draws});
    std::vector<VariableId> results;
    std::ranges::set_intersection(ir::variables_set_in(statements), live, std::back_inserter(results));
    return results;
  }

  // A statement of a block, with its offloads in place, and what was known before it.
  struct Piece {
    std::span<const Stmt> original;
    Block code;
    Definitions definitions;
  };

  Block visit(const Block& block, Definitions definitions) {
    std::vector<Piece> pieces;
    for (std::span<const Stmt> rest = block; !rest.empty();) {
      Piece piece{rest.first(1)};
      if (ir::loop_in(rest.front())) piece.definitions = definitions;
      if (std::optional<SortPlan> sort = plan_sort(host_, rest, liveness_)) {
        piece.original = rest.first(sort->statements);
        piece.code = std::move(sort->first);
        ir::append(piece.code, offering(std::move(sort->planned), std::move(sort->serial), word(1)));
      } else {
        piece.code = visit(rest.front(), definitions);
      }
      for (const Stmt& stmt : piece.original) {
        if (routine_in(stmt, Routine::Sort))
          made_.verdicts.push_back({stmt.span, true, "it sorts numbers by their values"});
        definitions.pass(stmt);
      }
      rest = rest.subspan(piece.original.size());
      pieces.push_back(std::move(piece));
    }
    Block code;
    for (std::span<Piece> rest = pieces; !rest.empty();) rest = rest.subspan(fuse_first(rest, code));
    return code;
  }

  Block visit(const Stmt& stmt, Definitions definitions) {
    const Stmt* loop = ir::loop_in(stmt);
    if (!loop) return {ir::with_blocks(stmt, [&](const Block& inner) { return visit(inner, definitions); })};
    OrRefusal<Planned> outcome = plan(*loop, definitions);
    const bool is_serial = std::holds_alternative<Refusal>(outcome);
    const bool can_be_whole =
        !outer_ && ir::labels_left_by({&stmt, 1}).empty() && ir::count_nodes({stmt}) <= most_nodes_of_loop;
    std::optional<Planned> nest =
        can_be_whole ? plan_as_nest(stmt, definitions, std::get_if<Planned>(&outcome)) : std::nullopt;
    const int simple_before = simple_loops_;
    const Restore inside(nests_, nest && !nest->offload.deferred ? Nests::Ignored : nests_);
    Block code = with_loop_offered(stmt, definitions, outcome);
    if (can_be_whole && is_serial && simple_loops_ > simple_before)
      code = with_time_loop_offered(stmt, definitions, std::move(code));
    return nest ? with_nest_offered(*loop, std::move(*nest), std::move(code)) : code;
  }

  Block with_time_loop_offered(const Stmt& stmt, const Definitions& definitions, Block step_by_step) {
    const Stmt& loop = *ir::loop_in(stmt);
    std::vector<Span> parallel_loops;
    for (const Verdict& inner : std::span(made_.verdicts).subspan(outcomes_.at(&loop).verdict)) {
      if (inner.is_parallel) parallel_loops.push_back(inner.loop);
    }
    std::optional<Planned> steps =
        plan_time_loop({host_, ranges_, definitions.all(), for_good}, stmt,
                       results_of({&stmt, 1}, liveness_.after(stmt)), parallel_loops);
    if (!steps) return step_by_step;
    add_detail(
        loop,
        "on a GPU it runs as one kernel with the parallel loops in it, and no step returns to the host");
    made_.verdicts[outcomes_.at(&loop).verdict].is_time_loop = true;
    return offering(std::move(*steps), std::move(step_by_step), word(1));
  }

  // The offer goes inside the regions that the loop's own test leaves.
  Block with_loop_offered(const Stmt& stmt, Definitions definitions, OrRefusal<Planned>& outcome) {
    if (stmt.as<ir::Region>())
      return {ir::with_blocks(
          stmt, [&](const Block& inner) { return with_loop_offered(inner.front(), definitions, outcome); })};
    auto* planned = std::get_if<Planned>(&outcome);
    const std::size_t verdict = made_.verdicts.size();
    made_.verdicts.push_back(verdict_on(stmt.span, outcome));
    outcomes_[&stmt] = {verdict, planned && planned->can_fuse};
    simple_loops_ += planned && planned->is_simple ? 1 : 0;

    const std::size_t offloads_before = made_.offloads.size();
    Block serial;
    {
      const Restore inside(outer_,
                           planned && !outer_ ? std::optional(Outer{stmt.span, planned->collapsed}) : outer_);
      definitions.pass(stmt);
      serial = {ir::with_blocks(stmt, [&](const Block& inner) { return visit(inner, definitions); })};
    }
    if (!planned && !outer_ &&
        std::any_of(made_.offloads.begin() + static_cast<std::ptrdiff_t>(offloads_before),
                    made_.offloads.end(), has_vector_of_list))
      made_.step_loops.push_back(stmt.span);
    if (!planned || is_short(stmt, *planned)) return serial;
    planned->offload.has_inner_offload = made_.offloads.size() > offloads_before;
    if (!outer_) made_.verdicts[verdict].offload = made_.offloads.size();
    return offering(std::move(*planned), std::move(serial), size_of(stmt));
  }

  std::optional<Planned> plan_as_nest(const Stmt& stmt, const Definitions& definitions,
                                      const Planned* as_written) const {
    std::size_t loops = 0;
    const std::span whole(&stmt, 1);
    ir::for_each_stmt(whole, [&](const Stmt& one) { loops += ir::loop_in(one) == &one ? 1 : 0; });
    if (nests_ == Nests::Ignored || loops <= 1 + (as_written ? as_written->collapsed.size() : 0))
      return std::nullopt;
    const std::optional<NestDraft> draft =
        NestDraft::of({host_, ranges_, definitions.all(), for_good}, stmt,
                      results_of(whole, liveness_.after(stmt)), as_written);
    if (!draft) return std::nullopt;
    return nests_ == Nests::Deferred ? draft->deferred() : draft->plan();
  }

  // The loops as they are written come next, in case a guard fails. Each keeps the verdict on its own
  // iterations.
  Block with_nest_offered(const Stmt& loop, Planned nest, Block as_written) {
    Verdict& verdict = made_.verdicts[outcomes_.at(&loop).verdict];
    verdict.is_reordered = !nest.offload.deferred && !nest.offload.is_only_for_cpu;
    if (verdict.is_reordered) {
      verdict.details = {
          "the whole nest is reordered into parallel grids, with each element's operations in order"};
      verdict.offload = made_.offloads.size();
      for (const std::string& that : nest.tests)
        nest.notes.push_back("tested before the launch: that " + that);
    }
    verdict.details.insert(verdict.details.end(), nest.notes.begin(), nest.notes.end());
    return offering(std::move(nest), std::move(as_written), word(1));
  }

  OrRefusal<Planned> plan(const Stmt& loop, const Definitions& definitions) const {
    if (ir::count_nodes({loop}) > most_nodes_of_loop) return Refusal{"its body is too long to analyse"};
    ir::VariableSet live = liveness_.after(loop);
    ir::for_each_block(loop,
                       [&](const Block& body) { live.merge(ir::VariableSet(liveness_.at_start_of(body))); });
    if (const auto* counted = loop.as<ir::For>()) live.erase(counted->counter);
    OrRefusal<Planned> outcome =
        plan_parallel_loop({host_, ranges_, definitions.all(), assumed_}, loop, results_of({&loop, 1}, live));
    if (auto* planned = std::get_if<Planned>(&outcome))
      allow_replanning(*planned, facts_, definitions.all(), loop);
    return outcome;
  }

  bool is_short(const Stmt& loop, const Planned& planned) const {
    const auto* counted = loop.as<ir::For>();
    const auto range_of = [&](const ExprPtr& limit) {
      return limit->as<ir::Read>() ? ranges_[ir::index_of(*variable_of(*limit))] : limit->range;
    };
    return !is_eager_ && counted && !planned.has_inner_loops &&
           range_of(counted->end).greatest - range_of(counted->begin).least < least_flat_iterations;
  }

  Verdict verdict_on(Span loop, const OrRefusal<Planned>& outcome) const {
    if (outer_ && std::ranges::count(outer_->collapsed, loop) > 0)
      return {loop, true, fmt::format("it is one more axis of the grid of line {}", outer_->span.line())};
    if (const auto* refusal = std::get_if<Refusal>(&outcome))
      return {loop, false, refusal->reason, {}, refusal->is_dependence};
    const auto& planned = std::get<Planned>(outcome);
    std::vector<std::string> reasons = planned.notes;
    reasons.insert(reasons.begin(), "its iterations are independent");
    Verdict verdict{loop, true, joined(reasons, "; ")};
    if (outer_)
      verdict.details.push_back(fmt::format(
          "only if the loop on line {} is not; else each cell runs it alone", outer_->span.line()));
    for (const std::string& that : outer_ ? std::vector<std::string>{} : planned.tests)
      verdict.details.push_back("tested before the launch: that " + that);
    return verdict;
  }

  void add_detail(const Stmt& loop, std::string detail) {
    made_.verdicts[outcomes_.at(&loop).verdict].details.push_back(std::move(detail));
  }

  bool can_fuse(const Piece& piece) const {
    const Stmt* loop = ir::loop_in(piece.original.front());
    return !outer_ && loop && outcomes_.contains(loop) && outcomes_.at(loop).can_fuse &&
           ir::labels_left_by(piece.original).empty();
  }

  // Appends the first piece, with as many after it as can be fused with it, and gives how many that makes.
  std::size_t fuse_first(std::span<Piece> pieces, Block& code) {
    std::optional<Planned> fused;
    std::vector<const Stmt*> loops{ir::loop_in(pieces.front().original.front())};
    std::size_t count = 1;
    for (std::size_t next = 1;
         can_fuse(pieces.front()) && next < pieces.size() && loops.size() < most_fused_loops; ++next) {
      const Stmt& last = pieces[next].original.back();
      if (last.as<ir::Assign>() || last.as<ir::Check>()) continue;
      const std::span<const Stmt> all(pieces.front().original.data(), &last + 1);
      std::optional<Planned> longer =
          can_fuse(pieces[next])
              ? plan_fusion({host_, ranges_, pieces.front().definitions.all(), for_good},
                            {all.begin(), all.end()}, results_of(all, liveness_.after(last)))
              : std::nullopt;
      if (!longer) break;
      fused = std::move(longer);
      loops.push_back(ir::loop_in(last));
      count = next + 1;
    }
    Block serial;
    for (Piece& piece : pieces.first(count)) ir::append(serial, std::move(piece.code));
    for (const Stmt* other : std::span(loops).subspan(1)) {
      add_detail(*loops.front(),
                 fmt::format("fused with the loop on line {}, if their ranges agree", other->span.line()));
      add_detail(*other, fmt::format("fused with the loop on line {}, if their ranges agree",
                                     loops.front()->span.line()));
    }
    ir::append(code, fused ? offering(std::move(*fused), std::move(serial), word(1)) : std::move(serial));
    return count;
  }

  Block offering(Planned planned, Block serial, const ExprPtr& size) {
    // An error must leave the generator where the serial loop would.
    planned.offload.needs_serial_errors |=
        host_.generator && std::ranges::count(planned.results, host_.generator->draws) > 0;
    const int credit = is_eager_ || planned.has_inner_loops ? 0 : least_flat_iterations;
    Block code = calls_.offering(made_.offloads.size(), planned, std::move(serial), size, credit);
    made_.offloads.push_back(std::move(planned.offload));
    return code;
  }

  Parallelised made_;
  ir::Kernel& host_;
  bool is_eager_;
  Nests nests_;
  const Block body_;
  const ir::Liveness liveness_;
  const std::vector<ir::Range> ranges_;
  const Assumptions assumed_;
  const std::shared_ptr<const HostFacts> facts_;
  HostCalls calls_;
  std::optional<Outer> outer_;
  std::map<const Stmt*, Outcome> outcomes_;
  int simple_loops_ = 0;
};

}  // namespace

Parallelised parallelise(ir::Kernel kernel, bool is_eager, Nests nests, Assumptions assumed) {
  define_conditional_temporaries(kernel);
  name_lists(kernel);
  ir::prune(kernel);
  ir::forward_values(kernel);
  for (ir::Kernel& sub : kernel.subs) {
    ir::prune(sub);
    ir::forward_values(sub);
  }
  return_single_results(kernel);
  return Paralleliser(std::move(kernel), is_eager, nests, assumed).run();
}

}  // namespace percuda::parallel
