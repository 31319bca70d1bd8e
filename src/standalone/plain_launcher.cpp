#include "src/standalone/plain_launcher.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "src/ir/routines.hpp"
#include "src/parallel/parallelise.hpp"
#include "src/parallel/shorthand.hpp"
#include "src/passes/fetch_arrays.hpp"
#include "src/schedule/inspect.hpp"
#include "src/standalone/choose_loops.hpp"
#include "src/standalone/fractional_sizes.hpp"
#include "src/standalone/host_code_printer.hpp"
#include "src/standalone/loop_launcher.hpp"
#include "src/standalone/refusals.hpp"
#include "src/standalone/requests.hpp"
#include "src/standalone/spelling.hpp"
#include "src/standalone/tidy.hpp"

namespace percuda::standalone {
namespace {

using LoopNames = std::map<std::size_t, std::string>;

class SerialPrinter final : public HostCodePrinter {
 public:
  SerialPrinter(const ir::Kernel& host, const Loops& loops, const LoopNames& names,
                const Interface& interface)
      : HostCodePrinter(host),
        loops_(loops),
        names_(names),
        interface_(interface),
        returns_lists_(!interface.array_type().empty()) {}

  // It takes the call, and these inputs.
  std::string print(const std::vector<ir::Input>& inputs, bool has_lists) {
    std::string parameters = "pc::PlainCall& " + call_;
    for (const ir::Input& input : inputs)
      parameters += fmt::format(", {} {}", spelling().type(input.variable), spelling().name(input.variable));
    const std::string body = with_initialisers(function_body(kernel().body));
    std::string setup = views() + own_arrays(1);
    if (has_lists) setup += fmt::format("pc::ListHeap {};\n", heap_);
    if (most_results_ > 0) setup += fmt::format("pc::Boxed {}[{}]{{}};\n", results_, most_results_);
    return fmt::format("// The serial code.\nvoid run({}) {{\n{}if ({}.error()) return;\n\n{}}}\n\n",
                       parameters, setup, call_, body);
  }

 private:
  // Without offloads, the code has no statements that fetch its arrays.
  std::string views() {
    std::string text;
    for (std::size_t at = 0; at < kernel().arrays.size(); ++at) {
      const auto id = static_cast<ir::ArrayId>(at);
      const ir::Array& array = kernel()[id];
      if (!array.comes_with_call() || !spelling().is_mentioned(id)) continue;
      const int number = number_of_argument(interface_, array);
      text += fmt::format("const auto {} = {}.view<{}, {}, {}>({});\n", spelling().name(id), call_,
                          spelling().element_type(id), array.rank, spelling().type(ir::index_type(kernel())),
                          number);
      if (!ir::has_offload(kernel().body))
        text += fmt::format("{}.fetch({}, /*for_writing=*/{});\n", call_, number, array.written);
    }
    return text;
  }

  std::string failure(const ir::Check& check) override {
    emit::FaultSite site{check.fault};
    for (const ir::ExprPtr& value : check.values) site.value_types.push_back(value->primitive());
    return fmt::format("return {}.die({}{}{});\n", call_, message_of(site), check.values.empty() ? "" : ", ",
                       spelling().arguments(check.values));
  }

  std::string request(const ir::Perform& offload) {
    const std::size_t number = number_in(offload.operands[0]);
    const std::size_t results = loops_.at(number).offload.results;
    most_results_ = std::max(most_results_, results);
    return fmt::format("{0}::try_{1}({2}, {3}{4});\nif ({2}.error()) return;\n", assigned(offload),
                       names_.at(number), call_,
                       spelling().arguments({offload.operands.begin() + 1, offload.operands.end()}),
                       results > 0 ? ", " + results_ : "");
  }

  std::string assigned(const ir::Perform& routine) {
    return routine.result ? spelling().name(*routine.result) + " = " : "";
  }

  std::string list_routine(const ir::Perform& routine, Span span) {
    const std::string called =
        fmt::format("pc::{}({}{})", ir::name_of(routine.routine), routine.result ? "&" + heap_ + ", " : "",
                    spelling().arguments(routine.operands));
    if (!ir::may_fail(routine.routine)) return called + ";\n";
    const std::string fails = fmt::format("return void({}.require(false, {}, {}.problem));\n", call_,
                                          emit::as_string_literal(place_of(span)), heap_);
    if (!routine.result) return fmt::format("if (!{}) {}", called, fails);
    return fmt::format("{}{};\nif (!{}) {}", assigned(routine), called,
                       spelt(ir::read(kernel(), *routine.result)), fails);
  }

  std::string host_statement(const ir::Stmt& stmt) override {
    const auto& routine = std::get<ir::Perform>(stmt.node);
    switch (routine.routine) {
      case ir::Routine::Offload: return request(routine);
      case ir::Routine::Take:
        return fmt::format("{}{}[{}];\n", assigned(routine), results_, number_in(routine.operands[0]));
      case ir::Routine::Pass:
        return fmt::format(fmt::runtime(returns_lists_ ? "pc::give_with_items({}, {});\n" : "{}.give({});\n"),
                           call_, spelt(routine.operands[0]));
      case ir::Routine::Fetch:
        return fmt::format("if (!{}.fetch({}, /*for_writing=*/{})) return;\n", call_,
                           number_of_argument(interface_, kernel()[array_in(routine.operands[0])]),
                           spelt(routine.operands[1]));
      default: return list_routine(routine, stmt.span);
    }
  }

  const Loops& loops_;
  const LoopNames& names_;
  const Interface& interface_;
  const bool returns_lists_;
  const std::string call_ = spelling().claim("call");
  const std::string heap_ = spelling().claim("heap");
  const std::string results_ = spelling().claim("results");
  std::size_t most_results_ = 0;
};

// The statement that asks for each offload.
std::map<std::size_t, const ir::Stmt*> requests_in(const ir::Kernel& host) {
  std::map<std::size_t, const ir::Stmt*> requests;
  ir::for_each_stmt(host.body, [&](const ir::Stmt& stmt) {
    if (const ir::Perform* request = parallel::routine_in(stmt, ir::Routine::Offload))
      requests[number_in(request->operands[0])] = &stmt;
  });
  return requests;
}

// Those that the code reads.
std::vector<ir::Input> inputs_of(const ir::Kernel& host) {
  const ir::VariableSet mentioned = schedule::mentioned_in(host.body);
  std::vector<ir::Input> inputs;
  for (const ir::Input& input : host.inputs) {
    if (!mentioned.contains(input.variable)) continue;
    if (!std::holds_alternative<ir::Primitive>(host[input.variable].type))
      refuse(host.span, "a kernel that takes a list of arguments",
             "give each parameter a name, and pass a list as an array");
    inputs.push_back(input);
  }
  return inputs;
}

std::string start_of(const ir::Kernel& host, const std::vector<ir::Input>& inputs,
                     const Interface& interface) {
  std::string text;
  for (std::size_t position = 0; position < interface.arguments.size(); ++position) {
    text += interface.arguments[position].elements
                ? fmt::format("{}.borrow({});\n", interface.call, interface.lent(position))
                : interface.check_of_scalar(position);
  }
  text += "::run(" + interface.call;
  for (const ir::Input& input : inputs) {
    if (input.from != ir::Input::From::Seed) {
      text += ", " + interface.arguments.at(input.position).name;
    } else {
      text += fmt::format(fmt::runtime(host.generator ? ", pc::drand48_seeded({})" : ", {}"), interface.seed);
    }
  }
  return text + ");\n";
}

}  // namespace

Launcher launcher_of_plain(const Subject& subject, Interface& interface) {
  Launcher file;
  parallel::Parallelised made =
      subject.signature.parallel
          ? parallel::parallelise(subject.kernel, false, parallel::Nests::Planned, {.is_final = true})
          : parallel::Parallelised{subject.kernel};
  const Loops loops = choose_loops(made, subject.signature.sizes_are_small, file.warnings);
  if (!loops.empty()) warn_of_fractional_sizes(subject, file.warnings);
  simplify_requests(made.host, loops);
  const std::vector<Result> results = take_results(made.host);
  interface.add_results(results);
  file.can_enqueue = results.empty() && !loops.empty() && !needs_host(made.host.body, loops);

  // No caller goes on with the generator, so its last state need not be kept.
  ir::Kernel serial = made.host;
  serial.generator.reset();
  const ir::Plan plan = ir::make_plan(std::move(serial));
  ir::Kernel host =
      ir::make_variant(plan, std::vector<bool>(plan.preconditions.margins.size()), ir::Audience::People);
  inline_last_indices(host);
  join_constants(host.body);
  join_opposite_tests(host.body);
  file.has_lists = parallel::find_stmt(
      host.body, [](const ir::Stmt& stmt) { return parallel::routine_in(stmt, ir::Routine::NewList); });

  LoopNames names;
  std::map<std::string, int> taken;
  for (const auto& [number, request] : requests_in(host)) {
    const std::string& name = names[number] = numbered(fmt::format("line{}", request->span.line()), taken);
    add_loop_launcher(loops.at(number), name, *request, host, interface, file);
  }
  const std::vector<ir::Input> inputs = inputs_of(host);
  file.functions += SerialPrinter(host, loops, names, interface).print(inputs, file.has_lists);
  file.start = start_of(made.host, inputs, interface);
  return file;
}

}  // namespace percuda::standalone
