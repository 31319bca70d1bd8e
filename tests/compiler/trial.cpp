#include "tests/compiler/trial.hpp"

#include <fmt/core.h>

#include <fstream>

#include "runtime/data/json.hpp"
#include "runtime/data/value.hpp"
#include "runtime/interp/interpret.hpp"
#include "src/ir/make.hpp"
#include "src/ir/print.hpp"
#include "src/ir/types.hpp"
#include "src/support/text.hpp"

namespace percuda::tests {
namespace {

ir::Check range_check(const ir::Kernel& kernel, const ir::Stmt& stmt, const ir::Assign& assign) {
  const ir::ExprPtr value = ir::convert(ir::Primitive::I128, ir::read(kernel, assign.variable));
  const ir::Range range = assign.value->range;
  const ir::Fault fault{stmt.span, Code::Internal, {"", " breaks the range of " + to_string(kernel, stmt)}};
  return {
      ir::apply(ir::Op::And,
                {ir::apply(ir::Op::LessEqual, {ir::integer(ir::Primitive::I128, range.least), value}),
                 ir::apply(ir::Op::LessEqual, {value, ir::integer(ir::Primitive::I128, range.greatest)})}),
      std::make_shared<const ir::Fault>(fault),
      {value}};
}

void check_ranges(ir::Kernel& kernel) {
  ir::rewrite_statements(kernel.body, [&](const ir::Stmt& stmt, ir::Block& block) {
    block.push_back(stmt);
    const auto* assign = stmt.as<ir::Assign>();
    if (assign && assign->value->range != ir::range_of(assign->value->type)) {
      block.push_back({stmt.span, range_check(kernel, stmt, *assign)});
    }
  });
}

ir::Kernel first_form_to_take_arguments(runtime::Binding& binding) {
  while (true) {
    ir::Kernel typed = binding.specialise();
    binding.call_for(typed);
    Widening wider = binding.signature().widening;
    if (!binding.failed_guard()) return typed;
    if (!wider.learn_from(binding.failed_guard().value())) throw Error(binding.failed_guard().value());
    binding.widen(wider);
  }
}

}  // namespace

std::string kernel_file(std::string_view options, std::string_view parameters, std::string_view body) {
  return fmt::format(
      "use v5.36; use PerCUDA; use List::Util qw(max min sum);\nsub k :Kernel({}) ({}) {{\n{}\n}}\n", options,
      parameters, body);
}

std::vector<runtime::Argument> arguments_from(std::string_view words) {
  std::vector<runtime::Argument> arguments;
  for (const std::string_view word : split(words, ' ')) {
    if (word.empty()) continue;
    const std::size_t equals = word.find('=');
    const std::size_t colon = word.find(':');
    data::Expected expected;
    if (colon < equals) expected.type = storage_from_letter(word.substr(colon + 1, equals - colon - 1));
    arguments.push_back(data::read_value(word.substr(equals + 1), expected, arguments.size()));
  }
  return arguments;
}

KernelFile::KernelFile(const std::string& path) {
  constexpr std::string_view marker = "# args:";
  std::ifstream file(PERCUDA_TESTS_FOLDER "/" + path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(marker)) calls.emplace_back(trimmed(std::string_view(line).substr(marker.size())));
    text += line + "\n";
  }
}

std::string text_of(const runtime::Argument& argument) {
  if (const auto* scalar = std::get_if<Scalar>(&argument)) return data::json_scalar(*scalar);
  const data::ArrayView array(argument);
  std::vector<std::string> items;
  for (std::size_t at = 0; at < array.size(); ++at) items.push_back(data::json_scalar(array[at]));
  if (items.empty()) return "[]";
  for (std::size_t axis = array.shape().size(); axis-- > 0;) {
    const std::int64_t extent = array.shape()[axis];
    std::vector<std::string> rows;
    for (auto first = items.begin(); first != items.end(); first += extent) {
      rows.push_back("[" + joined({first, first + extent}, ",") + "]");
    }
    items = std::move(rows);
  }
  return items.front();
}

Trial::Trial(std::string text, std::string_view words, const Settings& settings)
    : program_("k.pl", std::move(text), "", settings),
      words_(words),
      arguments_(arguments_from(words)),
      binding_(program_, arguments_, {}),
      typed_(first_form_to_take_arguments(binding_)),
      call_(binding_.call_for(typed_)) {}

std::vector<bool> Trial::holding(const ir::Plan& plan) const {
  std::vector<bool> holds;
  std::vector<Int128> scratch;
  plan.preconditions.test(shape(), holds, scratch);
  return holds;
}

ir::Kernel Trial::optimised() const {
  const ir::Plan planned = plan();
  return ir::make_variant(planned, holding(planned));
}

std::string Trial::outcome(ir::Kernel tree) const {
  check_ranges(tree);
  return outcome(tree, [&](const runtime::Call& call) {
    interp::interpret(tree, call, {nullptr, std::nullopt});
  });
}

std::string Trial::outcome(const ir::Kernel& tree,
                           const std::function<void(const runtime::Call&)>& run) const {
  std::vector<runtime::Argument> arguments = arguments_from(words_);
  runtime::Binding binding(program_, arguments, {});
  try {
    run(binding.call_for(tree));
  } catch (const Error& error) {
    return render(error.diagnostic());
  }
  binding.hand_back(tree, arguments);
  std::string text;
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const Parameter& parameter = program_.parameters()[at];
    if (parameter.written) text += fmt::format("{}={} ", parameter.name, text_of(arguments[at]));
  }
  return text;
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    const Location place = error.diagnostic().location.value_or(Location{});
    return fmt::format("{}:{}: {}", place.line, place.column, error.what());
  }
  return "";
}

int count_operations(const ir::Kernel& kernel, ir::Op op) {
  int count = 0;
  ir::for_each_stmt(kernel.body, [&](const ir::Stmt& stmt) {
    ir::for_each_node(stmt, [&](const ir::ExprPtr& expr) { count += expr->is(op) ? 1 : 0; });
  });
  return count;
}

}  // namespace percuda::tests
