#include "src/parallel/scans.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "src/analysis/dependents.hpp"
#include "src/analysis/invariants.hpp"
#include "src/analysis/uses.hpp"
#include "src/parallel/effects.hpp"

namespace percuda::parallel {
namespace {

struct Stretch {
  ExprPtr array;
  ExprPtr first;
};

void emit_scan(Iterations& loop, const Scan& scan, const Stretch& source, const Stretch& target,
               bool is_inclusive) {
  const Primitive type = std::get<Primitive>(loop.kernel[scan.amount].type);
  const ExprPtr start = loop.read(scan.variable);
  if (type == Primitive::I64) loop.control.require(is_within(start, ir::range_of(type)));
  const VariableId total = ir::add_variable(loop.kernel, "total", type);
  loop.control.perform(Routine::Scan,
                       {source.array, source.first, target.array, target.first, loop.read(loop.count),
                        ir::convert(type, start), ir::boolean(is_inclusive)},
                       total);
  loop.finals[scan.variable] = ir::convert(start->primitive(), loop.read(total));
}

bool plan_scan(Iterations& loop, const Scan& scan, const Unknowns& unknowns) {
  const ExprPtr amount = loop.read(scan.amount);
  const ArrayId amounts = loop.draft.add_array("@starts", storage_for(amount->primitive()), 1);
  const ExprPtr array = ir::whole_array(loop.kernel, amounts);
  const ExprPtr number = loop.read(loop.number);
  std::optional<Block> inspector = inspector_of(
      loop.kernel, loop.cell({{loop.span, ir::Store{array, number, amount}}}), {amounts}, unknowns);
  if (!inspector) return false;
  loop.control.perform(Routine::Allocate, {array, loop.read(loop.count)});
  loop.control.emit(loop.control.nest({{loop.number, loop.read(loop.count)}}, std::move(*inspector)));
  emit_scan(loop, scan, {array, word(0)}, {array, word(0)}, false);
  loop.body = ir::Dependents(loop.kernel, loop.body, {{scan.amount}}).remainder();
  loop.opening.push_back(assign(
      scan.variable, ir::convert(loop.read(scan.variable)->primitive(), ir::apply(Op::Load, {array, number})),
      loop.span));
  return true;
}

// Where the reference starts, if it goes up a vector one element at a time.
std::optional<ir::Polynomial> start_of(const ir::Reference& reference, VariableId number) {
  const ir::Symbolic& index = reference.subscripts.back();
  const bool is_vector =
      reference.root && reference.root->as<ir::WholeArray>() && reference.subscripts.size() == 1;
  if (!is_vector || !index.exact || !index.provisos.empty() ||
      index.exact->stride(number) != ir::Polynomial(1))
    return std::nullopt;
  return index.exact->with(number, {});
}

// `+=` takes an element past the end for zero, but a stretch has none.
ExprPtr in_bounds_value(const ExprPtr& term) {
  const ExprPtr& value = ir::without_exact_conversions(term);
  if (!value->is(Op::Select) || !value->operands[0]->is(Op::InBounds)) return value;
  const ExprPtr& load = ir::without_exact_conversions(value->operands[1]);
  const auto is_array = [&](const ir::Expr& node) { return ir::same_form(node, *load->operands[0]); };
  const std::vector<ExprPtr>& test = value->operands[0]->operands;
  return load->is(Op::Load) && ir::same_form(*test[0], *load->operands[1]) && any_node(test[1], is_array)
             ? load
             : value;
}

// A prefix sum between stretches that exist makes these tests itself.
bool is_implied(const Stmt& stmt, const Block& body, const std::vector<const ir::Reference*>& references) {
  const ir::Expr& condition = *stmt.as<ir::Check>()->condition;
  if (condition.is(Op::AddFits) || condition.is(Op::SubtractFits)) return true;
  const auto in_full = [&](const Stmt& place, const ExprPtr& expr) {
    return expanded_at(body, &place - body.data(), expr, [](VariableId) { return true; });
  };
  return condition.is(Op::InBounds) && std::ranges::any_of(references, [&](const ir::Reference* reference) {
           const ExprPtr index = in_full(*reference->stmt, reference->index);
           return ir::same_form(*in_full(stmt, condition.operands[0]),
                                index->is(Op::FromEnd) ? *index->operands[0] : *index) &&
                  any_node(condition.operands[1],
                           [&](const ir::Expr& node) { return ir::same_form(node, *reference->root); });
         });
}

}  // namespace

std::optional<Refusal> plan_scans(Iterations& loop, std::vector<Scan> scans, Unknowns& unknowns) {
  while (!scans.empty()) {
    const auto planned =
        std::ranges::find_if(scans, [&](const Scan& scan) { return plan_scan(loop, scan, unknowns); });
    if (planned == scans.end()) {
      const VariableId variable = scans.front().variable;
      return Refusal{loop.kernel[variable].name.empty()
                         ? "how much an iteration keeps depends on what it has stored"
                         : fmt::format("what an iteration adds to {} depends on what it has stored",
                                       loop.draft.name_of(variable))};
    }
    unknowns.variables.erase(planned->variable);
    scans.erase(planned);
  }
  return std::nullopt;
}

bool plan_as_one_scan(Iterations& loop, const Scan& scan, const Block& entry) {
  const Stmt whole = loop.as_loop();
  const Block& body = whole.as<ir::For>()->body;
  const auto is_straight = [](const Stmt& stmt) {
    return stmt.as<ir::Assign>() || stmt.as<ir::Check>() || stmt.as<ir::Store>();
  };
  const auto is_store = [](const Stmt& stmt) { return stmt.as<ir::Store>() != nullptr; };
  if (!std::ranges::all_of(body, is_straight) || std::ranges::count_if(body, is_store) != 1 ||
      !loop.closing.empty())
    return false;
  const ir::References references = ir::find_references(loop.kernel, whole, entry);
  const auto in_full = [&](const Stmt& place, const ExprPtr& expr) {
    return expanded_at(body, &place - body.data(), expr,
                       [&](VariableId variable) { return variable != scan.variable; });
  };

  const auto sets_total = [&](const Stmt& stmt) {
    return stmt.as<ir::Assign>() && stmt.as<ir::Assign>()->variable == scan.variable;
  };
  const auto step = std::ranges::find_if(body, sets_total);
  const ExprPtr sum = in_full(*step, step->as<ir::Assign>()->value);
  const ir::Reference& store =
      *std::ranges::find(references.all, ir::Reference::Mode::Store, &ir::Reference::mode);
  const ir::Reference& load = references.all.front();
  if (std::ranges::count_if(body, sets_total) != 1 || !sum->is(Op::Add) || !load.load ||
      sum->type != loop.kernel[scan.amount].type)
    return false;
  const bool total_is_left = variable_of(*sum->operands[0]) == scan.variable;
  const ExprPtr term = in_bounds_value(sum->operands[total_is_left ? 1 : 0]);
  const bool is_inclusive = store.stmt > &*step;
  const std::optional<ir::Polynomial> from = start_of(load, loop.number);
  const std::optional<ir::Polynomial> to = start_of(store, loop.number);
  const auto is_the_load = [&](const ir::Reference& one) {
    return &one == &store ||
           (&one < &store && one.origins == load.origins && one.subscripts == load.subscripts);
  };
  if (!term->is(Op::Load) || variable_of(*sum->operands[total_is_left ? 0 : 1]) != scan.variable || !from ||
      !to || !std::ranges::all_of(references.all, is_the_load) ||
      variable_of(*in_full(*store.stmt, store.stmt->as<ir::Store>()->value)) != scan.variable ||
      store.root->array_type().storage != storage_for(sum->primitive()) ||
      load.root->array_type().storage == Storage::I128 || std::ranges::any_of(body, [&](const Stmt& stmt) {
        return stmt.as<ir::Check>() && !is_implied(stmt, body, {&load, &store});
      }))
    return false;

  Control& control = loop.control;
  const auto stretch_at = [&](const ir::Reference& reference, const ir::Polynomial& start) {
    const ExprPtr first = control.hold(control.value_of(start, references.definitions));
    control.require(
        both(is_at_most(word(0), first),
             is_at_most(loop.read(loop.count),
                        control.speculate(minus(extent_of(loop.kernel, reference.root), first)))));
    return Stretch{reference.root, first};
  };
  const Stretch source = stretch_at(load, *from);
  emit_scan(loop, scan, source, stretch_at(store, *to), is_inclusive);
  loop.body.clear();
  return true;
}

}  // namespace percuda::parallel
