// Closures for statements.

#include "runtime/interp/interpret.hpp"

#include "runtime/engine/printing.hpp"
#include "runtime/engine/snapshots.hpp"
#include "runtime/heap/items.hpp"
#include "runtime/interp/blocks.hpp"
#include "runtime/interp/machine.hpp"
#include "runtime/interp/subs.hpp"
#include "src/ir/fault.hpp"
#include "src/ir/routines.hpp"

namespace percuda::interp {
namespace {

template <class Element>
using Loaded = std::conditional_t<
    std::is_same_v<Element, pc::Half>, float,
    std::conditional_t<
        (sizeof(Element) < 4), pc::i32,
        std::conditional_t<std::is_same_v<Element, std::uint32_t> || std::is_same_v<Element, std::int64_t>,
                           pc::i64,
                           std::conditional_t<std::is_same_v<Element, std::uint64_t>, pc::u64, Element>>>>;

ir::Touch::Mode mode_of(const ir::Update& update) {
  switch (update.asked) {
    case ir::Update::Asked::Combine: return ir::Touch::Mode::Atomic;
    case ir::Update::Asked::Swap: return ir::Touch::Mode::Swap;
    default: return ir::Touch::Mode::Update;
  }
}

}  // namespace

class StatementCompiler {
 public:
  StatementCompiler(Machine& machine, Subs& subs, const runtime::Interruption& interruption)
      : machine_(machine), subs_(subs), interruption_(&interruption) {}

  Step block(std::span<const ir::Stmt> body) {
    std::vector<Step> steps;
    for (const ir::Stmt& stmt : body) {
      steps.push_back(std::visit([&](const auto& node) { return compile_node(node, stmt.span); }, stmt.node));
    }
    if (steps.size() == 1) return steps.front();
    return step([steps = std::move(steps)] {
      for (const Step next : steps) {
        if (const Flow flow = next->run(); flow != goes_on) return flow;
      }
      return goes_on;
    });
  }

  void listen_to(const runtime::Interruption& interruption) { interruption_ = &interruption; }

  std::optional<Script::Server> server;

 private:
  template <class Function>
  Step step(Function function) {
    return machine_.step(std::move(function));
  }

  // False if a guard has failed.
  bool start_trip() {
    constexpr std::uint32_t trips_between_looks = 4096;
    if (++trips_ % trips_between_looks != 0) return true;
    interruption_->check(machine_.kernel().span);
    return !machine_.call().has_failed_guard();
  }

  // Where the caller sees the variable, if it is one of the generator's.
  pc::u64* place_in_generator(ir::VariableId variable) const {
    const std::optional<ir::Generator>& own = machine_.kernel().generator;
    if (own && variable == own->start) return &machine_.call().generator.start;
    return own && variable == own->draws ? &machine_.call().generator.draws : nullptr;
  }

  Step compile_node(const ir::Assign& node, const Span& /*span*/) {
    return with_type(node.value->type, [&]<class Value>(std::type_identity<Value>) {
      if constexpr (std::is_integral_v<Value>) {
        if (pc::u64* const reported = place_in_generator(node.variable)) {
          return step([reported, variable = machine_.variable<Value>(node.variable),
                       value = compile<Value>(machine_, *node.value)] {
            *variable = value();
            *reported = static_cast<pc::u64>(*variable);
            return goes_on;
          });
        }
      }
      return machine_.assignment(machine_.variable<Value>(node.variable),
                                 compile<Value>(machine_, *node.value),
                                 machine_.kernel()[node.variable].owns);
    });
  }

  Step compile_node(const ir::Perform& node, const Span& span) {
    if (!ir::asks_runtime(node.routine)) return compile_routine(machine_, node, span);
    std::vector<Code<Number>> codes;
    codes.reserve(node.operands.size());
    for (const ir::ExprPtr& operand : node.operands) codes.push_back(compile_number(*operand));
    return step([this, &node, codes] {
      std::vector<Number> operands;
      operands.reserve(codes.size());
      for (const Code<Number>& code : codes) operands.push_back(code());
      const Number answer = server.value()(node.routine, operands);
      if (node.result) machine_.set(*node.result, answer);
      return goes_on;
    });
  }

  Code<Number> compile_number(const ir::Expr& expr) {
    if (expr.type == ir::Type{ir::Handle::Boxed}) {
      return machine_.closure<Number>([code = compile<pc::Boxed>(machine_, expr)] {
        return runtime::unboxed(code()).value_or(Number{});
      });
    }
    return with_primitive(expr.primitive(), [&]<class Value>(std::type_identity<Value>) {
      return machine_.closure<Number>([code = compile<Value>(machine_, expr)] { return to_number(code()); });
    });
  }

  Step compile_node(const ir::Yield& node, const Span& /*span*/) {
    return subs_.compile_yield(machine_, node);
  }

  Step compile_node(const ir::Call& node, const Span& /*span*/) {
    return step([this, call = subs_.compile_call(machine_, node)] {
      return start_trip() ? call->run() : has_failed;
    });
  }

  Step compile_node(const ir::Print& node, const Span& /*span*/) {
    std::vector<Code<pc::Boxed>> codes;
    codes.reserve(node.values.size());
    for (const ir::ExprPtr& value : node.values) codes.push_back(compile<pc::Boxed>(machine_, *value));
    return step([this, &node, codes] {
      std::vector<pc::Boxed> values;
      values.reserve(codes.size());
      for (const Code<pc::Boxed>& code : codes) values.push_back(code());
      if (machine_.call().has_failed_guard()) return has_failed;
      if (machine_.threads) {
        machine_.threads->print(*node.message, std::move(values));
      } else {
        runtime::print_now(machine_.call(), *node.message, values);
      }
      return goes_on;
    });
  }

  // Calls `build` with the element's type and the closure of a value to store in it.
  template <class Build>
  Step with_stored(const ir::Expr& array, const ir::Expr& value, Build build) {
    return with_element_type(array.array_type().storage,
                             [&]<class Element>(std::type_identity<Element> type) {
                               if constexpr (std::is_same_v<Element, pc::Half>) {
                                 if (value.primitive() == ir::Primitive::F64) {
                                   return build(type, compile<double>(machine_, value));
                                 }
                               }
                               return build(type, compile<Loaded<Element>>(machine_, value));
                             });
  }

  Step compile_node(const ir::Store& node, const Span& span) {
    const Code<View> array = compile<View>(machine_, *node.array);
    const Code<pc::i64> index = compile_index(machine_, node.index);
    const runtime::Call& call = machine_.call();
    const pc::SavedPages* const pages = call.snapshots ? call.snapshots->saved_pages() : nullptr;
    return with_stored(*node.array, *node.value, [&]<class Element>(std::type_identity<Element>, auto value) {
      return step([this, array, index, value, pages, &call, &span] {
        const auto stored = static_cast<Element>(value());
        const View row = array();
        auto& element =
            machine_.touch<Element>(row, index(), {.mode = ir::Touch::Mode::Write, .span = &span});
        if (call.has_failed_guard()) return has_failed;
        if (const std::size_t id = ir::index_of(row.memory->id); pages && pages[id].lacks(&element))
          call.snapshots->save_page(id, reinterpret_cast<const std::byte*>(&element));
        element = stored;
        return goes_on;
      });
    });
  }

  Step compile_node(const ir::Update& node, const Span& span) {
    const Code<View> array = compile<View>(machine_, *node.array);
    const Code<pc::i64> index = compile_index(machine_, node.index);
    const Step body = block(node.body);
    const ir::Touch touch{mode_of(node), node.combiner, 0, &span};
    return with_stored(*node.array, *node.value, [&]<class Element>(std::type_identity<Element>, auto value) {
      return step(
          [this, array, index, body, touch, value, old = machine_.variable<Loaded<Element>>(node.old)] {
            auto& element = machine_.touch<Element>(array(), index(), touch);
            *old = static_cast<Loaded<Element>>(element);
            if (body->run() == has_failed) return has_failed;
            element = static_cast<Element>(value());
            return goes_on;
          });
    });
  }

  Flow fail_check(const ir::Check& check) {
    std::vector<Number> values;
    values.reserve(check.values.size());
    for (const ir::ExprPtr& value : check.values) values.push_back(compile_number(*value)());
    const std::span<const std::int64_t> grid = machine_.call_shape().grid;
    machine_.call().end_with(ir::describe_fault(*check.fault, values, machine_.cell.value_or(0),
                                                grid.first(machine_.cell ? grid.size() : 0),
                                                machine_.call_shape().pool));
    return has_failed;
  }

  Step compile_node(const ir::Check& node, const Span& /*span*/) {
    return step([this, &node, holds = compile<bool>(machine_, *node.condition)] {
      return holds() ? goes_on : fail_check(node);
    });
  }

  Step compile_node(const ir::If& node, const Span& /*span*/) {
    const Step then = node.then.empty() ? nullptr : block(node.then);
    const Step otherwise = node.otherwise.empty() ? nullptr : block(node.otherwise);
    return step([then, otherwise, test = compile<bool>(machine_, *node.condition)] {
      const Step taken = test() ? then : otherwise;
      return taken ? taken->run() : goes_on;
    });
  }

  Step compile_node(const ir::Loop& node, const Span& /*span*/) {
    return step([this, body = block(node.body)] {
      while (true) {
        if (!start_trip()) return has_failed;
        if (const Flow flow = body->run(); flow != goes_on) return flow;
      }
    });
  }

  Step count(ir::VariableId counter, const ir::Expr* begin, const ir::Expr& end, Step body) {
    return with_primitive(end.primitive(), [&]<class Value>(std::type_identity<Value>) {
      const Code<Value> first = begin ? compile<Value>(machine_, *begin) : machine_.constant(Value{});
      return step([this, body, first, limit = compile<Value>(machine_, end),
                   variable = machine_.variable<Value>(counter)] {
        const Value stop = limit();
        for (*variable = first(); *variable < stop; *variable = static_cast<Value>(*variable + 1)) {
          if (!start_trip()) return has_failed;
          if (const Flow flow = body->run(); flow != goes_on) return flow;
        }
        return goes_on;
      });
    });
  }

  Step compile_node(const ir::For& node, const Span& /*span*/) {
    return count(node.counter, node.begin.get(), *node.end, block(node.body));
  }

  Step compile_node(const ir::Parallel& node, const Span& /*span*/) {
    Step nest = step([this, body = block(node.body), cells_done = machine_.call().cells_done] {
      machine_.cell = machine_.cell ? *machine_.cell + 1 : 0;
      const Flow flow = body->run();
      if (cells_done) cells_done->store(*machine_.cell + 1, std::memory_order_relaxed);
      return flow;
    });
    for (std::size_t axis = node.axes.size(); axis-- > 0;) {
      nest = count(node.axes[axis].counter, nullptr, *node.axes[axis].extent, nest);
    }
    return nest;
  }

  Step compile_node(const ir::Region& node, const Span& /*span*/) {
    return step([body = block(node.body), label = static_cast<Flow>(node.label)] {
      const Flow flow = body->run();
      return flow == label ? goes_on : flow;
    });
  }

  Step compile_node(const ir::Leave& node, const Span& /*span*/) {
    return step([label = static_cast<Flow>(node.label)] { return label; });
  }

  Machine& machine_;
  Subs& subs_;
  const runtime::Interruption* interruption_;
  std::uint32_t trips_ = 0;
};

void interpret(const ir::Kernel& kernel, const runtime::Call& call,
               const runtime::Interruption& interruption) {
  runtime::watch_heap(call, interruption, kernel.span);
  Machine machine(kernel, call);
  Subs subs(kernel, call);
  if (kernel.is_block_level()) {
    StatementCompiler compiler(machine, subs, interruption);
    return run_blocks(
        machine, [&](std::span<const ir::Stmt> body) { return compiler.block(body); }, interruption);
  }
  std::deque<StatementCompiler> compilers;
  const auto compile_body = [&](Machine& own) {
    return compilers.emplace_back(own, subs, interruption).block(own.kernel().body);
  };
  subs.compile_bodies(compile_body);
  subs.run(compile_body(machine));
}

struct Script::State {
  State(const ir::Kernel& kernel, const runtime::Interruption& interruption)
      : call{{std::vector<Scalar>(kernel.inputs.size(), Number{})}},
        machine(kernel, call),
        subs(kernel, call),
        compiler(machine, subs, interruption),
        body(compiler.block(kernel.body)) {}

  runtime::Call call;
  Machine machine;
  Subs subs;
  StatementCompiler compiler;
  Step body;
};

Script::Script(const ir::Kernel& kernel, const runtime::Interruption& interruption)
    : state_(std::make_unique<State>(kernel, interruption)) {}
Script::~Script() = default;

void Script::run(const std::vector<Scalar>& inputs, const runtime::Interruption& interruption,
                 Server server) {
  state_->compiler.listen_to(interruption);
  Machine& machine = state_->machine;
  for (std::size_t at = 0; at < inputs.size(); ++at)
    machine.set(machine.kernel().inputs[at].variable, inputs[at].value());
  state_->compiler.server.emplace(server);
  state_->body->run();
}

}  // namespace percuda::interp
