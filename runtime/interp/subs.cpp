#include "runtime/interp/subs.hpp"

#include <algorithm>
#include <set>

#include "runtime/engine/deep_stack.hpp"
#include "src/analysis/uses.hpp"
#include "src/ir/fault.hpp"

namespace percuda::interp {
namespace {

void run_all(const std::vector<Step>& steps) {
  for (const Step step : steps) step->run();
}

template <class Value>
Value* cell_of(const AnyCode& code) {
  return const_cast<Value*>(
      std::get<Code<Value>>(code).cell);  // NOLINT(*-const-cast): it was made to be written.
}

}  // namespace

Subs::Sub::Sub(const ir::Kernel& kernel, const runtime::Call& call) : machine(kernel, call) {
  std::set<ir::VariableId> variables = ir::variables_set_in(kernel.body);
  for (const ir::Input& input : kernel.inputs) variables.insert(input.variable);
  for (const ir::VariableId id : variables) {
    cells.push_back(machine.bytes_of(id));
    if (!kernel[id].owns) continue;
    if (kernel[id].type == ir::Type{ir::Handle::List}) {
      held_lists.push_back(machine.variable<pc::List*>(id));
    } else {
      held_boxes.push_back(machine.variable<pc::Boxed>(id));
    }
  }
  for (const ir::Type& type : kernel.results) {
    results.push_back(with_type(
        type, [&]<class Value>(std::type_identity<Value>) -> AnyCode { return machine.constant(Value{}); }));
  }
}

Subs::Subs(const ir::Kernel& kernel, const runtime::Call& call) {
  for (const ir::Kernel& sub : kernel.subs) subs_.emplace_back(sub, call);
}

void Subs::compile_bodies(const std::function<Step(Machine&)>& compile_body) {
  for (Sub& sub : subs_) sub.body = compile_body(sub.machine);
}

Flow Subs::enter(Sub& sub, const std::vector<Step>& take_arguments) {
  const std::size_t mark = put_aside_.size();
  Flow flow = has_failed;
  try {
    for (const std::span<std::byte> cell : sub.cells)
      put_aside_.insert(put_aside_.end(), cell.begin(), cell.end());
    for (pc::List** held : sub.held_lists) *held = nullptr;
    for (pc::Boxed* held : sub.held_boxes) *held = {};
    run_all(take_arguments);
    flow = sub.body->run();
  } catch (...) {
    thrown_ = std::current_exception();
  }
  if (flow == has_failed) return flow;

  for (pc::List** held : sub.held_lists) pc::release(*held);
  for (const pc::Boxed* held : sub.held_boxes) pc::release(pc::unbox_list(*held));
  const std::byte* saved = put_aside_.data() + mark;
  for (const std::span<std::byte> cell : sub.cells)
    saved = std::ranges::copy_n(saved, std::ssize(cell), cell.begin()).in;
  put_aside_.resize(mark);
  return goes_on;
}

Step Subs::compile_call(Machine& caller, const ir::Call& call) {
  Sub& sub = subs_[call.sub];
  // The caller may be the sub itself, so the arguments wait in cells of their own.
  std::vector<Step> evaluate;
  std::vector<Step> take_arguments;
  std::vector<Step> take_results;
  for (std::size_t at = 0; at < call.arguments.size(); ++at) {
    with_type(call.arguments[at]->type, [&]<class Value>(std::type_identity<Value>) {
      auto* const waiting = caller.new_cell<Value>();
      evaluate.push_back(caller.assignment(waiting, compile<Value>(caller, *call.arguments[at]), false));
      auto* const parameter = sub.machine.variable<Value>(sub.machine.kernel().inputs[at].variable);
      take_arguments.push_back(caller.assignment(parameter, {waiting}, false));
    });
  }
  for (std::size_t at = 0; at < call.results.size(); ++at) {
    with_type(caller.kernel()[call.results[at]].type, [&]<class Value>(std::type_identity<Value>) {
      auto* const result = cell_of<Value>(sub.results[at]);
      take_results.push_back(caller.assignment(caller.variable<Value>(call.results[at]), {result}, true));
      if (Handle<Value>) take_results.push_back(caller.assignment(result, caller.constant(Value{}), true));
    });
  }
  return caller.step([=, this, &sub, &call] {
    if (reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) < stack_limit_) {
      throw Error(ir::describe_fault(*call.too_deep, {}, 0, {}));
    }
    run_all(evaluate);
    const Flow flow = enter(sub, take_arguments);
    if (flow == goes_on) run_all(take_results);
    return flow;
  });
}

Step Subs::compile_yield(Machine& callee, const ir::Yield& yield) {
  const Sub& sub = *std::ranges::find(subs_, &callee, [](const Sub& known) { return &known.machine; });
  std::vector<Step> steps;
  steps.reserve(yield.values.size());
  for (const ir::ExprPtr& value : yield.values) {
    steps.push_back(with_type(value->type, [&]<class Value>(std::type_identity<Value>) {
      return callee.assignment(cell_of<Value>(sub.results[steps.size()]), compile<Value>(callee, *value),
                               true);
    }));
  }
  return callee.step([steps] { return run_all(steps), goes_on; });
}

void Subs::run(Step body) {
  if (subs_.empty()) {
    body->run();
    return;
  }
  runtime::on_deep_stack([&](std::uintptr_t limit) {
    stack_limit_ = limit;
    body->run();
  });
  if (thrown_) std::rethrow_exception(thrown_);
}

}  // namespace percuda::interp
