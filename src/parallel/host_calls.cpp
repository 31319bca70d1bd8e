#include "src/parallel/host_calls.hpp"

#include <utility>

#include "src/parallel/shorthand.hpp"
#include "src/prelude/offload.hpp"

namespace percuda::parallel {

ExprPtr request(ir::Kernel& host, std::int64_t number, const ExprPtr& size, Block& code, Span span) {
  const VariableId answer = ir::add_variable(host, "answer", Primitive::I64);
  code.push_back({span, ir::Perform{Routine::Offload, {word(number), size}, answer}});
  code.push_back({span, ir::Check{ir::apply(Op::NotEqual, {ir::read(host, answer), word(pc::offload_failed)}),
                                  std::make_shared<const ir::Fault>(ir::Fault{span, Code::Memory, {""}})}});
  return ir::read(host, answer);
}

ExprPtr HostCalls::taken(std::size_t place, Primitive type, Block& code) {
  const VariableId box = ir::add_variable(host_, "", ir::Handle::Boxed);
  code.push_back({{}, ir::Perform{Routine::Take, {word(place)}, box}});
  const Intrinsic unboxing = ir::is_fraction(type)     ? Intrinsic::UnboxFraction
                             : type == Primitive::I128 ? Intrinsic::UnboxInteger
                                                       : Intrinsic::UnboxSigned;
  return as_type(type, ir::call(unboxing, {ir::read(host_, box)}));
}

// Arrays that have traded places are all chosen before any is assigned.
Block HostCalls::take_results(const Planned& planned) {
  Block code;
  Block assigning;
  for (std::size_t place = 0; place < planned.results.size(); ++place) {
    const VariableId result = planned.results[place];
    const ir::Variable variable = host_[result];
    if (const auto* type = std::get_if<Primitive>(&variable.type)) {
      assigning.push_back(assign(result, taken(place, *type, code)));
      continue;
    }
    const std::vector<ExprPtr>& choices = planned.choices.at(result);
    const ExprPtr which = taken(place, Primitive::I64, code);
    ExprPtr chosen = choices.front();
    for (std::size_t at = 1; at < choices.size(); ++at)
      chosen = ir::select(variable.type, is_equal(which, word(at)), choices[at], chosen);
    const VariableId held = ir::add_variable(host_, "", variable.type);
    host_[held].owns = variable.owns;
    code.push_back(assign(held, chosen));
    assigning.push_back(assign(result, ir::read(host_, held)));
  }
  ir::append(code, std::move(assigning));
  return code;
}

Block HostCalls::offering(std::size_t number, const Planned& planned, Block serial, const ExprPtr& size,
                          int first_credit) {
  const Span span = serial.front().span;
  const auto variable = [&](std::string name, const ExprPtr& value, Block& code) {
    const VariableId made = ir::add_variable(host_, std::move(name), value->type);
    code.push_back(assign(made, value, span));
    return made;
  };
  Block code;
  const VariableId credit = variable("credit", word(first_credit), prologue_);
  const VariableId is_finished = variable("is_finished", ir::boolean(false), code);
  const ExprPtr visit = ir::read(host_, variable("", larger(size, word(0)), code));

  Block taking = take_results(planned);
  const std::size_t results = planned.results.size();
  const ExprPtr has_finished =
      planned.may_stop_early ? taken(results, Primitive::Bool, taking) : ir::boolean(true);
  taking.push_back(assign(is_finished, has_finished));
  if (auto* loop = serial.front().as<ir::For>(); loop && planned.may_stop_early) {
    const VariableId begin = variable("", loop->begin, code);
    loop->begin = ir::read(host_, begin);
    const ExprPtr done = ir::with_range(taken(results + 1, Primitive::I64, taking), {0, INT64_MAX});
    taking.push_back(assign(begin, plus(loop->begin, done)));
  }

  Block asking;
  for (const ExprPtr& operand : planned.operands)
    asking.push_back(
        {span, ir::Perform{Routine::Pass, {word(&operand - planned.operands.data()), boxed(operand)}}});
  const ExprPtr given = request(host_, static_cast<std::int64_t>(number), visit, asking, span);
  asking.push_back(assign(credit, larger(given, word(0))));
  asking.push_back(when(is_equal(given, word(pc::offload_ran)), std::move(taking), span));
  const ExprPtr left = ir::read(host_, credit);
  code.push_back(
      {span, ir::If{is_at_most(left, visit), std::move(asking), {assign(credit, minus(left, visit))}}});

  const ExprPtr finished = ir::read(host_, is_finished);
  if (!planned.exit) return code.push_back(when(negated(finished), std::move(serial), span)), code;
  code.push_back(when(finished, {{span, ir::Leave{*planned.exit}}}, span));
  ir::append(code, std::move(serial));
  return code;
}

}  // namespace percuda::parallel
