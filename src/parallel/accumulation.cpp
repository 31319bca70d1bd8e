#include "src/parallel/accumulation.hpp"

#include <algorithm>
#include <utility>

#include "src/analysis/invariants.hpp"
#include "src/analysis/uses.hpp"

namespace percuda::parallel {
namespace {

class SiteFinder {
 public:
  SiteFinder(const Iterations& loop, VariableId variable)
      : slice_(loop.kernel, loop.body, {{variable}}), found_{variable} {}

  std::optional<Accumulation> find(const Block& body) && {
    if (!visit(body, false, false) || !found_.sample.term) return std::nullopt;
    return std::move(found_);
  }

 private:
  bool visit(const Block& block, bool is_in_loop, bool is_controlled) {
    bool suits = true;
    for (std::size_t at = 0; at < block.size() && suits; ++at) {
      const Stmt& stmt = block[at];
      const auto* site = stmt.as<ir::Assign>();
      if (site && site->variable == found_.variable) {
        suits = add_site(block, at, is_in_loop);
        found_.depends_on_itself |= is_controlled;
      }
      ir::for_each_block(stmt, [&](const Block& inner) {
        suits = suits &&
                visit(inner, is_in_loop || stmt.as<ir::For>() || stmt.as<ir::Loop>(), slice_.contains(stmt));
      });
    }
    return suits;
  }

  bool add_site(const Block& block, std::size_t at, bool is_in_loop) {
    const ExprPtr value = expanded_at(block, at, block[at].as<ir::Assign>()->value, [&](VariableId other) {
      return other != found_.variable && slice_.contains(other);
    });
    std::optional<std::vector<Step>> steps =
        steps_from(found_.variable, value, [&](const ir::Expr& expr) { return slice_.contains(expr); });
    if (!steps) return false;
    for (const Step& step : *steps) {
      found_.repeats |= is_in_loop || found_.sample.term;
      if (!found_.sample.term) found_.sample = step;
      if (!step.can_mix_with(found_.sample)) return false;
    }
    found_.sites[&block[at]] = std::move(*steps);
    return true;
  }

  ir::Dependents slice_;
  Accumulation found_;
};

// Puts what `make` gives for each step before its site.
Block with_steps(const Block& block, const Accumulation& sum,
                 const std::function<Block(const Step&, Span)>& make) {
  Block made;
  for (const Stmt& stmt : block) {
    if (const auto site = sum.sites.find(&stmt); site != sum.sites.end()) {
      for (const Step& step : site->second) ir::append(made, make(step, stmt.span));
    }
    made.push_back(ir::with_blocks(stmt, [&](const Block& inner) { return with_steps(inner, sum, make); }));
  }
  return made;
}

// No run is long enough for such counts to overflow from a start that leaves them room.
bool only_counts(const Accumulation& sum) {
  constexpr ir::Range small{-(1 << 16), 1 << 16};
  const auto is_small = [&](const Step& step) {
    return ir::is_integer(step.term->type) && step.term->range.within(small);
  };
  return sum.sample.combiner() == Combiner::Sum && sum.sample.term->type == ir::Type{Primitive::I64} &&
         std::ranges::all_of(sum.sites,
                             [&](const auto& site) { return std::ranges::all_of(site.second, is_small); });
}

}  // namespace

// A prefix sum rounds once for each iteration, in doubles.
bool Accumulation::can_be_scanned(const ir::Kernel& kernel) const {
  const Primitive type = sample.term->primitive();
  return sample.combiner() == Combiner::Sum &&
         (ir::is_integer(type) || kernel.allows_contraction || (type == Primitive::F64 && !repeats));
}

std::optional<Accumulation> find_accumulation(const Iterations& loop, VariableId variable) {
  return SiteFinder(loop, variable).find(loop.body);
}

bool starts_from_first_term(const Iterations& loop, const Carried& carried) {
  const auto [variable, flag] = carried;
  const ir::VariableSet group{variable, flag.value()};
  const ir::Dependents slice(loop.kernel, loop.body, {group});
  const ExprPtr is_defined = loop.read(*flag);
  return std::ranges::all_of(
      effects_on(loop.kernel, loop.body, variable, group, slice),
      [&, variable = variable, flag = *flag](const Effect& effect) {
        // An effect that was too long to follow does not show the flag.
        if (!effect.contains(flag) || !ir::reads(effect.at(variable), flag)) return false;
        const ExprPtr first = assuming(effect.at(variable), *is_defined, false);
        const ExprPtr terms =
            ir::rewrite_bottom_up(assuming(effect.at(variable), *is_defined, true), [&](const ExprPtr& node) {
              const bool has_identity = node->is(Op::Add) || node->is(Op::Multiply) ||
                                        node->is(Op::WrapAdd) || node->is(Op::WrapMultiply);
              return has_identity && variable_of(*node->operands[0]) == variable ? node->operands[1] : node;
            });
        return are_same_if_defined(terms, first) &&
               ir::same_form(*when_changed(first, variable), *assuming(effect.at(flag), *is_defined, false));
      });
}

void reduce(Iterations& loop, const Accumulation& sum, std::optional<VariableId> flag) {
  Control& control = loop.control;
  const VariableId variable = sum.variable;
  const Combiner combiner = sum.sample.combiner();
  const Primitive type = sum.sample.term->primitive();
  const Primitive own = std::get<Primitive>(loop.kernel[variable].type);
  const std::string name = loop.kernel[variable].name;
  const ExprPtr slot = control.slot(name.empty() ? "total" : name, type, ir::Sharing::Updated);
  const ExprPtr start = ir::convert(type, loop.read(variable));
  const bool counts = only_counts(sum);
  if (type != own) control.require(is_equal(ir::convert(own, start), loop.read(variable)));
  if (counts) control.require(is_within(start, {-(Int128{1} << 62), Int128{1} << 62}));
  control.put(slot, flag ? ir::select(type, loop.read(*flag), start, identity_of(combiner, type)) : start);

  const Block body = with_steps(loop.body, sum, [&](const Step& step, Span span) {
    const bool adds = step.op == Op::Add || step.op == Op::WrapAdd;
    return Block{update_of(loop.kernel, combiner, counts ? (adds ? Op::WrapAdd : Op::WrapSubtract) : step.op,
                           slot, word(0), step.term, span)};
  });
  loop.body = ir::Dependents(loop.kernel, body, {{variable}}).remainder();

  const VariableId total = ir::add_variable(loop.kernel, "", type);
  loop.after.push_back(assign(total, Control::value_in(slot)));
  // On its way to a zero, the serial product may have overflowed.
  if (sum.sample.op == Op::Multiply && ir::is_integer(type))
    loop.after.push_back(
        bail_out_unless(ir::apply(Op::NotEqual, {loop.read(total), ir::integer(type, 0)}), loop.span));
  if (ir::is_integer(type) && combiner <= Combiner::Product && type != own)
    loop.after.push_back(bail_out_unless(is_within(loop.read(total), ir::range_of(own)), loop.span));
  const Stmt result = assign(variable, ir::convert(own, loop.read(total)));
  // What is undef holds zero.
  if (flag) loop.last.push_back(when(loop.read(*flag), {result}));
  if (!flag) loop.after.push_back(result);
  loop.note(variable, noun_for(combiner));
}

Scan prepare_scan(Iterations& loop, const Accumulation& sum) {
  const Primitive type = ir::is_fraction(sum.sample.term->type) ? Primitive::F64 : Primitive::I64;
  const VariableId amount = ir::add_variable(loop.kernel, "amount", type);
  Block body = with_steps(loop.body, sum, [&](const Step& step, Span span) {
    const bool adds = step.op == Op::Add || step.op == Op::WrapAdd;
    const std::vector<ExprPtr> operands{loop.read(amount), ir::convert(type, step.term)};
    const Stmt adding = assign(amount, ir::apply(adds ? Op::Add : Op::Subtract, operands), span);
    if (type == Primitive::F64) return Block{adding};
    const ExprPtr fits = ir::apply(adds ? Op::AddFits : Op::SubtractFits, operands);
    return Block{bail_out_unless(both(is_within(step.term, ir::range_of(type)), fits), span), adding};
  });
  body.insert(body.begin(), assign(amount, identity_of(Combiner::Sum, type), loop.span));
  loop.body = std::move(body);
  loop.wanted.insert(amount);
  loop.note(sum.variable, "a prefix sum");
  return {sum.variable, amount};
}

}  // namespace percuda::parallel
