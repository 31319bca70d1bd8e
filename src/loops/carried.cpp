#include <fmt/core.h>

#include <algorithm>

#include "src/core/fold.hpp"
#include "src/loops/accumulation.hpp"
#include "src/loops/draft.hpp"

namespace percuda::loops {
namespace {

using Hazard = Accumulation::Hazard;

ExprPtr is_defined(VariableId variable) { return apply(Operator::Defined, {read(variable)}); }

std::string_view noun_for(Combiner combiner) {
  switch (combiner) {
    case Combiner::Sum: return "a sum";
    case Combiner::Product: return "a product";
    case Combiner::Least: return "a minimum";
    case Combiner::Greatest: return "a maximum";
    default: return "a combination of bits";
  }
}

bool only_stores(const Stmt& reader, VariableId variable) {
  const auto* store = reader.as<core::Store>();
  return store && variable_of(*store->value) == variable && !mentions(*store->element, variable);
}

class Classifier {
 public:
  explicit Classifier(Draft& draft) : draft_(draft), plan_(draft.plan), trip_(draft.loop.trip) {}

  void run() {
    const Flow flow = flow_of(trip_);
    const Variables assigned = assigned_in(trip_);
    for (const VariableId variable : assigned) {
      if (flow.exposed.contains(variable)) carry(variable, assigned);
    }
    for (const VariableId variable : assigned) {
      if (flow.exposed.contains(variable) || selected_.contains(variable) || !draft_.live.contains(variable))
        continue;
      if (flow.sure.contains(variable)) {
        plan_.leaves_last_trip = true;
      } else {
        keep_last(variable);
      }
    }
  }

 private:
  void note(VariableId variable, std::string_view what) {
    draft_.traits.push_back(fmt::format("{} is {}", draft_.names.of(variable), what));
  }

  [[noreturn]] void refuse(VariableId variable, std::string_view why, const Stmt& where) const {
    const bool is_named = draft_.names.has_name(variable);
    throw StaysSerial{fmt::format("each trip needs {} from the one before: line {} {}",
                                  is_named ? draft_.names.of(variable) : "a value", where.span.line(), why)};
  }

  void carry(VariableId variable, const Variables& assigned) {
    const Uses uses = find_uses(trip_, variable);
    if (uses.other_assignment)
      refuse(variable, "assigns it, and not as a sum or an extreme", *uses.other_assignment);
    const Accumulation& first = uses.sites.front();
    const auto differs = [&](const Accumulation& site) {
      return site.combiner != first.combiner || site.use_integer != first.use_integer;
    };
    if (std::ranges::any_of(uses.sites, differs)) {
      throw StaysSerial{
          fmt::format("it combines values into {} in more than one way", draft_.names.of(variable))};
    }
    if (!uses.readers.empty()) {
      if (first.combiner != Combiner::Sum) refuse(variable, "reads it", *uses.readers.front());
      return run_total(variable, uses);
    }
    const bool selects = std::ranges::any_of(uses.sites, [&](const Accumulation& site) {
      return site.holds_place || !kept_companions(site).empty();
    });
    if (selects) return select(variable, uses, assigned);
    reduce(variable, first.combiner, first.use_integer);
  }

  // A cell gives up where the order of the operands would show.
  void guard(VariableId variable) {
    rewrite_sites(trip_, variable, [](Stmt stmt, const Accumulation& site, Block& out) {
      for (const ExprPtr& operand : std::span(site.operands).first(site.arm ? 1 : site.operands.size())) {
        if (site.hazard == Hazard::None) break;
        const ExprPtr is_safe =
            site.hazard == Hazard::NotANumber
                ? apply(Operator::Equal, {operand, operand})
                : apply(Operator::Less, {apply(Operator::Abs, {operand}),
                                         core::make({}, core::Constant{Number::fraction(0x1p53)})});
        out.push_back(give_up_unless(is_safe, stmt.span));
      }
      out.push_back(std::move(stmt));
    });
  }

  void reduce(VariableId variable, Combiner combiner, bool use_integer) {
    const std::string& name = draft_.names.kernel()[variable].name;
    Reduction reduction{variable, combiner, use_integer,
                        draft_.names.declare(name.empty() ? "@total" : name + "_total")};
    const Span span = plan_.span;
    Block folding{fold_into(reduction.total, combiner, read(variable), span, use_integer)};
    if (!flow_of(trip_).sure.contains(variable)) {
      const VariableId start = draft_.names.declare();
      reduction.reached = draft_.names.declare("@reached");
      draft_.opening.push_back(assign(start, read(variable), span));
      folding.push_back(
          {span, core::If{is_defined(start),
                          {},
                          {fold_into(*reduction.reached, Combiner::Greatest, integer(1), span)}}});
    }
    // The other combiners may meet the starting value any number of times.
    if (combiner == Combiner::Sum || combiner == Combiner::Product || combiner == Combiner::BitXor) {
      const ExprPtr neutral = integer(combiner == Combiner::Product ? 1 : 0);
      draft_.opening.push_back(assign(
          variable, core::make(span, Form::Choice, {is_defined(variable), neutral, read(variable)}), span));
    }
    draft_.closing.push_back(when(is_defined(variable), std::move(folding), span));
    guard(variable);
    note(variable, noun_for(combiner));
    plan_.reductions.push_back(reduction);
  }

  void run_total(VariableId variable, const Uses& uses) {
    std::vector<ExprPtr> terms;
    const bool is_cursor = std::ranges::count(plan_.sinks, variable, &Sink::cursor) > 0;
    if (const ExprPtr step = step_of(variable, trip_, draft_.invariants(), terms)) {
      if (std::ranges::any_of(terms, [](const ExprPtr& term) {
            return core::constant_number(*term) && !as_whole(core::constant_number(*term));
          })) {
        refuse(variable, "reads it, and its steps are rounded", *uses.readers.front());
      }
      draft_.opening.push_back(
          assign(variable, plus(read(variable), times(step, draft_.trip_number())), plan_.span));
      plan_.inductions.push_back({variable, step, std::move(terms)});
      if (draft_.names.has_name(variable)) note(variable, "known from the trip's number");
      return;
    }
    const Scan scan{
        variable, draft_.names.declare("@amounts"), draft_.names.declare("@starts"),
        !uses.sites.front().use_integer &&
            std::ranges::all_of(uses.readers, [&](const Stmt* one) { return only_stores(*one, variable); })};
    draft_.opening.push_back(assign(variable, element(read(scan.starts), draft_.trip_number()), plan_.span));
    plan_.scans.push_back(scan);
    if (is_cursor) {
      draft_.traits.emplace_back("it counts first, so that what it keeps stays in order");
    } else if (draft_.names.has_name(variable)) {
      note(variable, scan.allows_fractions ? "a prefix sum" : "a prefix sum, if of integers");
    }
  }

  // What a branch assigns along with its extreme, and is wanted outside the branch.
  Variables kept_companions(const Accumulation& site) const {
    Variables kept;
    for (const VariableId companion : site.companions) {
      const Uses all = find_uses(trip_, companion);
      const Uses inside = find_uses(*site.arm, companion);
      if (all.readers.size() + all.sites.size() > inside.readers.size()) {
        throw StaysSerial{
            fmt::format("{} follows a running extreme, and the loop reads it", draft_.names.of(companion))};
      }
      if (draft_.live.contains(companion)) kept.insert(companion);
    }
    return kept;
  }

  void select(VariableId variable, const Uses& uses, Variables changing) {
    const Accumulation site = uses.sites.front();
    Variables outputs = kept_companions(site);
    outputs.insert(variable);
    changing.insert(draft_.loop.counter);
    changing.erase(variable);
    const bool has_stores = any_stmt(trip_, [](const Stmt& stmt) { return stmt.as<core::Store>(); });
    const auto assignments = [&](const Block& block) {
      int count = 0;
      core::for_each_stmt(block, [&](const Stmt& stmt) {
        for (const VariableId set : core::variables_set_by(stmt)) count += outputs.contains(set) ? 1 : 0;
      });
      return count;
    };
    if (assignments(trip_) != assignments(*site.arm) ||
        (site.holds_place && (has_stores || mentions(*site.operands.back(), changing)))) {
      throw StaysSerial{
          fmt::format("which trip sets {} last depends on those before it", draft_.names.of(variable))};
    }

    const VariableId key = draft_.names.declare();
    const VariableId taken = add_selection(outputs, site.combiner, site.takes_ties, key);
    guard(variable);
    rewrite_sites(trip_, variable, [&](Stmt stmt, const Accumulation& found, Block& out) {
      Block* arm = nullptr;
      for (Stmt* inner = &stmt; inner->as<core::If>(); inner = &arm->front()) {
        const std::vector<Block*> arms = blocks_in(*inner);
        arm = arms[0]->empty() ? arms[1] : arms[0];
      }
      arm->insert(arm->begin(),
                  {assign(key, found.operands[0], stmt.span), assign(taken, integer(1), stmt.span)});
      out.push_back(std::move(stmt));
    });
    note(variable, site.holds_place ? fmt::format("the place of {}", noun_for(site.combiner))
                                    : fmt::format("{}, with what goes with it", noun_for(site.combiner)));
  }

  void keep_last(VariableId variable) {
    const VariableId taken = add_selection({variable}, std::nullopt, true, {});
    rewrite_statements(trip_, [&](Stmt stmt, Block& out) {
      const Span span = stmt.span;
      const bool is_set = sets(stmt, variable);
      out.push_back(std::move(stmt));
      if (is_set) out.push_back(assign(taken, integer(1), span));
    });
    note(variable, "left by the last trip to assign it");
  }

  // Gives the variable by which a cell says that it has assigned the outputs.
  VariableId add_selection(const Variables& outputs, std::optional<Combiner> order, bool takes_last,
                           VariableId key) {
    Names& names = draft_.names;
    const Span span = plan_.span;
    Selection selection{order,
                        takes_last,
                        {},
                        names.declare("@best"),
                        names.declare("$goal"),
                        names.declare("@winner"),
                        names.declare("$chosen")};
    const VariableId taken = names.declare();
    draft_.opening.push_back(assign(taken, integer(0), span));
    const Variables exposed = flow_of(trip_).exposed;
    Block handing;
    for (const VariableId variable : outputs) {
      selection.outputs.push_back({variable, names.declare("@kept")});
      handing.push_back(store_in_slot(selection.outputs.back().array, read(variable), span));
      if (!exposed.contains(variable)) draft_.opening.push_back(assign(variable, integer(0), span));
      selected_.insert(variable);
    }
    Block verdict{fold_into(selection.winner, takes_last ? Combiner::Greatest : Combiner::Least,
                            draft_.trip_number(), span)};
    if (order) {
      draft_.opening.push_back(assign(key, integer(0), span));
      verdict = {fold_into(selection.best, *order, read(key), span),
                 when(apply(Operator::Equal, {read(key), read(selection.goal)}), verdict, span)};
    }
    verdict.push_back(
        when(apply(Operator::Equal, {draft_.trip_number(), read(selection.chosen)}), handing, span));
    draft_.verdicts.push_back({when(read(taken), std::move(verdict), span)});
    plan_.selections.push_back(std::move(selection));
    return taken;
  }

  Draft& draft_;
  Plan& plan_;
  Block& trip_;
  Variables selected_;
};

}  // namespace

void classify_scalars(Draft& draft) { Classifier(draft).run(); }

}  // namespace percuda::loops
