#include "src/parallel/selections.hpp"

#include <fmt/core.h>

#include "src/analysis/dependents.hpp"

namespace percuda::parallel {

std::optional<Refusal> plan_selection(Iterations& loop, const Selection& selection, Unknowns unknowns) {
  Control& control = loop.control;
  ir::Kernel& kernel = loop.kernel;
  std::set<ArrayId> outputs;
  const auto slot = [&](std::string name, Primitive type, ir::Sharing sharing) {
    ExprPtr made = control.slot(std::move(name), type, sharing);
    outputs.insert(made->as<ir::WholeArray>()->array);
    return made;
  };
  const ExprPtr number = loop.read(loop.number);
  const ExprPtr winner = slot("winner", Primitive::I64, ir::Sharing::Updated);
  const ExprPtr nobody = selection.takes_last ? word(-1) : loop.read(loop.count);
  const VariableId chosen = control.variable("chosen", word(-1));
  Block judging{update_of(kernel, selection.takes_last ? Combiner::Greatest : Combiner::Least, Op::Less,
                          winner, word(0), number, loop.span)};
  Block after_pass;
  if (selection.key) {
    const Primitive type = selection.key->primitive();
    const ExprPtr best = slot("best", type, ir::Sharing::Updated);
    const ExprPtr key = loop.read(ir::add_variable(kernel, "key", type));
    const VariableId goal = control.variable("goal", identity_of(selection.order, type));
    control.put(best, loop.read(goal));
    judging = {assign(*variable_of(*key), selection.key),
               update_of(kernel, selection.order, Op::Less, best, word(0), key, loop.span),
               when(is_equal(key, loop.read(goal)), std::move(judging))};
    after_pass.push_back(assign(goal, ir::convert(type, Control::value_in(best))));
  }
  Block handing;
  Block taking;
  for (const VariableId output : selection.outputs) {
    const ExprPtr value = loop.read(output);
    const ExprPtr kept = slot(kernel[output].name + "_kept", value->primitive(), ir::Sharing::Disjoint);
    handing.push_back(control.store(kept, value));
    taking.push_back(assign(output, as_type(value->primitive(), Control::value_in(kept))));
  }
  judging.push_back(when(is_equal(number, loop.read(chosen)), std::move(handing)));

  for (const VariableId variable : selection.carried) unknowns.variables.erase(variable);
  std::optional<Block> inspector = inspector_of(
      kernel, loop.cell({when(loop.read(selection.is_taken), std::move(judging))}), outputs, unknowns);
  if (!inspector)
    return Refusal{fmt::format("which iteration sets {} last depends on what it has stored",
                               loop.draft.name_of(*selection.outputs.begin()))};

  const VariableId pass = ir::add_variable(kernel, "pass", Primitive::I64);
  const VariableId offset = ir::add_variable(kernel, "offset", Primitive::I64);
  const int searches = selection.key ? 2 : 1;
  Block passes = control.capture([&] {
    const ExprPtr is_last = is_equal(loop.read(pass), word(searches));
    control.emit(when(both(is_last, ir::apply(Op::NotEqual, {Control::value_in(winner), nobody})),
                      {assign(chosen, Control::value_in(winner))}));
    const ExprPtr from = control.hold(larger(loop.read(chosen), word(0)));
    inspector->insert(inspector->begin(), assign(loop.number, plus(from, loop.read(offset))));
    control.put(winner, nobody);
    control.emit(control.nest(
        {{offset, control.hold(ir::apply(Op::Select, {is_last, word(1), loop.read(loop.count)}))}},
        std::move(*inspector)));
    control.emit(std::move(after_pass));
  });
  control.emit({loop.span, ir::For{pass, word(0), word(searches + 1), std::move(passes)}});
  loop.after.push_back(when(is_at_most(word(0), loop.read(chosen)), std::move(taking)));
  if (!selection.carried.empty())
    loop.body = ir::Dependents(kernel, loop.body, {selection.carried}).remainder();
  return std::nullopt;
}

}  // namespace percuda::parallel
