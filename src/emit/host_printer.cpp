#include "src/emit/host_printer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "src/analysis/repeatable.hpp"
#include "src/analysis/rounding.hpp"
#include "src/emit/identifiers.hpp"
#include "src/ir/routines.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"
#include "src/prelude/boxed.hpp"
#include "src/support/restore.hpp"
#include "src/support/text.hpp"

namespace percuda::emit {
namespace {

std::string_view pattern_of(ir::Op op) {
  switch (op) {
    case ir::Op::Add: return "{} + {}";
    case ir::Op::Subtract: return "{} - {}";
    case ir::Op::Multiply: return "pc::mul({}, {})";
    case ir::Op::Square: return "pc::square({}, {})";
    default: return "pc::library_power({}, {})";
  }
}

// `min` of three is two Leasts.
void spell_extremes_at_once(CExpressions& spelling) {
  spelling.add_shortcut([&spelling](const ir::Expr& expr) -> std::optional<std::string> {
    if (!expr.is(ir::Intrinsic::Least) && !expr.is(ir::Intrinsic::Greatest)) return std::nullopt;
    std::vector<ir::ExprPtr> rivals = expr.operands;
    while (rivals.front()->is(*expr.as<ir::Intrinsic>())) {
      const ir::ExprPtr inner = rivals.front();
      rivals.front() = inner->operands[1];
      rivals.insert(rivals.begin(), inner->operands[0]);
    }
    // Then LLVM knows that the plain function needs no test, and can use vectors.
    const auto is_short = [](const ir::ExprPtr& rival) {
      return rival->range.within(ir::range_of(ir::Primitive::I32));
    };
    if (std::ranges::all_of(rivals, is_short)) return std::nullopt;
    return fmt::format("pc::extreme_of<{}>({})", expr.is(ir::Intrinsic::Least), spelling.arguments(rivals));
  });
}

bool is_test_of_definedness(const ir::Expr& expr) {
  return expr.is(ir::Op::Less) && expr.operands[0]->is(ir::Intrinsic::TagOf) &&
         expr.operands[1]->range == ir::Range::just(static_cast<pc::i64>(pc::Tag::Undef));
}

// The reads of boxed items of which only the double matters, and whether there is one.
std::set<const ir::Expr*> items_wanted_as_fractions(const ir::Kernel& function) {
  std::map<const ir::Expr*, int> other_uses_of_item;
  std::map<ir::VariableId, int> other_uses;
  std::set<ir::VariableId> unboxed;
  const auto count = [&](const ir::Expr& boxed, int uses) {
    if (boxed.is(ir::Intrinsic::BoxedAt)) other_uses_of_item[&boxed] += uses;
    if (const auto* read = boxed.as<ir::Read>()) other_uses[read->variable] += uses;
  };
  ir::for_each_stmt(function.body, [&](const ir::Stmt& stmt) {
    ir::for_each_node(stmt, [&](const ir::ExprPtr& expr) {
      count(*expr, 1);
      if (is_test_of_definedness(*expr) && expr->operands[0]->operands[0]->as<ir::Read>())
        count(*expr->operands[0]->operands[0], -1);
      if (!expr->is(ir::Intrinsic::UnboxFraction)) return;
      count(*expr->operands[0], -1);
      if (const auto* read = expr->operands[0]->as<ir::Read>()) unboxed.insert(read->variable);
    });
  });
  ir::for_each_stmt(function.body, [&](const ir::Stmt& stmt) {
    const auto* assign = stmt.as<ir::Assign>();
    if (assign && assign->value->is(ir::Intrinsic::BoxedAt) && unboxed.contains(assign->variable) &&
        other_uses[assign->variable] == 0)
      count(*assign->value, -1);
  });
  std::set<const ir::Expr*> items;
  for (const auto& [item, uses] : other_uses_of_item) {
    if (uses == 0) items.insert(item);
  }
  return items;
}

void spell_fraction_items(CExpressions& spelling, std::set<const ir::Expr*> items) {
  spelling.add_shortcut(
      [&spelling, items = std::move(items)](const ir::Expr& expr) -> std::optional<std::string> {
        if (!items.contains(&expr)) return std::nullopt;
        return fmt::format("pc::fraction_item_at({})", spelling.arguments(expr.operands));
      });
}

}  // namespace

void spell_powers_as_perl(CExpressions& spelling) {
  spelling.add_shortcut([&spelling](const ir::Expr& expr) -> std::optional<std::string> {
    if (!expr.is(ir::Op::Power) || expr.primitive() != ir::Primitive::F64) return std::nullopt;
    const auto* exponent = expr.operands[1]->as<ir::Constant>();
    if (exponent && exponent->value.as_double() == 0.5)
      return fmt::format("pc::power_of_half({})", spelling.expr(*expr.operands[0]));
    return fmt::format("pc::library_power({})", spelling.arguments(expr.operands));
  });
}

HostPrinter::HostPrinter(const ir::Kernel& function, const ir::Kernel& whole, ir::Audience audience,
                         std::vector<bool> to_save, Emitted& so_far)
    : SerialPrinter(function, {}, std::vector<bool>(function.arrays.size())),
      whole_(whole),
      is_for_people_(audience == ir::Audience::People),
      to_save_(std::move(to_save)) {
  result().sites = std::move(so_far.sites);
  result().messages = std::move(so_far.messages);
  for (const ir::Type& type : function.results) {
    const std::string plain = spelling().type(type);
    add_pointer(Parameter::Meaning::Input,
                (std::holds_alternative<ir::Handle>(type) ? "pc::Held<" + plain + ">" : plain) + "&",
                results_.emplace_back(spelling().claim("result")));
  }
  add_pointer(Parameter::Meaning::Fault, "pc::Task*", fault_name());
  if (!is_for_people_) {
    suspects_ = ir::find_rounding_suspects(function);
    spell_extremes_at_once(spelling());
    spell_fraction_items(spelling(), items_wanted_as_fractions(function));
  }
  spelling().add_shortcut([this](const ir::Expr& expr) {
    if (!is_guarded(expr) || covered_.contains(&expr)) return std::optional<std::string>{};
    std::set<const ir::Expr*> parts =
        spells_each_test_ ? std::set<const ir::Expr*>{} : ir::parts_no_larger_than(expr);
    return std::optional(parts.empty() ? guarded_arithmetic(expr) : guarded_at_once(expr, std::move(parts)));
  });
  if (!function.allows_contraction) spell_powers_as_perl(spelling());
}

// A statement expression, which Clang lets return from the function.
std::string HostPrinter::guarded_arithmetic(const ir::Expr& suspect) {
  const std::string left = spelling().claim("left");
  const std::string right = spelling().claim("right");
  const std::string value = spelling().claim("value");
  const bool converts = suspect.is(ir::Op::Convert);
  const std::string first = spelling().expr(*suspect.operands[0]);
  const std::string second =
      converts || suspect.is(ir::Op::Square) ? left : spelling().expr(*suspect.operands[1]);
  const std::string result =
      converts ? left : fmt::format(fmt::runtime(pattern_of(*suspect.as<ir::Op>())), left, right);
  return fmt::format(
      "({{ const double {0} = {1}, {2} = {3}, {4} = {5}; if (pc::may_be_rounded({0}, {2}, {4})) {6}{4}; }})",
      left, converts ? "pc::convert<double>(" + first + ")" : first, right, second, value, result,
      failure({nullptr, std::make_shared<const ir::Fault>(ir::rounding_fault(whole_.span))}));
}

// Only if the sum is large is it computed again, with a test of each part.
std::string HostPrinter::guarded_at_once(const ir::Expr& sum, std::set<const ir::Expr*> parts) {
  const std::string value = spelling().claim("value");
  const auto spelt = [&](std::set<const ir::Expr*> covered, bool with_each_test) {
    const Restore untested(covered_, std::move(covered));
    const Restore tested(spells_each_test_, with_each_test);
    return spelling().expr(sum);
  };
  return fmt::format("({{ const double {0} = {1}; __builtin_expect({0} >= 0x1p53, false) ? {2} : {0}; }})",
                     value, spelt(std::move(parts), false), spelt({}, true));
}

std::string HostPrinter::target_of(const ir::Store& store) {
  std::string element = SerialPrinter::target_of(store);
  for (const ir::ArrayId origin : store.array->array_type().origins) {
    if (to_save_[ir::index_of(origin)])
      element = fmt::format("pc::saved({}, {}, {})", fault_name(), ir::index_of(origin), element);
  }
  return element;
}

Emitted HostPrinter::print(const ir::Kernel& kernel, ir::Audience audience) {
  Emitted emitted;
  const std::vector<bool> to_save =
      audience == ir::Audience::People ? std::vector<bool>(kernel.arrays.size()) : ir::arrays_to_save(kernel);
  std::string prototypes;
  std::string definitions;
  for (std::size_t sub = 0; sub < kernel.subs.size(); ++sub) {
    HostPrinter printer(kernel.subs[sub], kernel, audience, to_save, emitted);
    prototypes += printer.prototype(sub);
    definitions += "\n" + printer.definition(printer.sub_name(sub), true, emitted);
  }
  HostPrinter printer(kernel, kernel, audience, to_save, emitted);
  const std::string name = printer.spelling().claim(kernel.name + "_body");
  std::string text = printer.definition(name, false, emitted);
  if (!printer.is_for_people_) text += printer.entry(name);
  emitted.entry = printer.result().entry;
  emitted.parameters = printer.result().parameters;
  emitted.text = kernel.subs.empty()
                     ? text
                     : fmt::format("namespace subs {{\n{}{}}}\n\n{}", prototypes, definitions, text);
  return emitted;
}

std::string HostPrinter::sub_name(std::size_t sub) const {
  return fmt::format("{}_{}", Identifiers().claim(whole_.subs[sub].name), sub);
}

std::string HostPrinter::prototype(std::size_t sub) const {
  std::vector<std::string> types;
  for (const Declared& parameter : declared()) types.push_back(parameter.type);
  return fmt::format("static void {}({});\n", sub_name(sub), joined(types, ", "));
}

std::string HostPrinter::definition(const std::string& name, bool is_sub, Emitted& so_far) {
  // A sub may run for long without a loop, so its calls count too.
  std::string body =
      is_sub ? fmt::format("pc::u32& {} = {}->calls;\n{}", trips_name(), fault_name(), start_of_trip())
             : fmt::format("pc::u32 {} = 0;\n", trips_name());
  if (kernel().generator) body += generator_declarations();
  body += function_body(kernel().body);
  so_far.sites = result().sites;
  so_far.messages = result().messages;
  return function("static void " + name, body);
}

std::string HostPrinter::generator_declarations() {
  generator_name_ = spelling().claim("generator");
  const std::string cursor = spelling().claim("cursor");
  spelling().add_shortcut([this, cursor](const ir::Expr& expr) -> std::optional<std::string> {
    if (!expr.is(ir::Intrinsic::Drand48At)) return std::nullopt;
    return fmt::format("{}.at({})", cursor, spelling().arguments(expr.operands));
  });
  return fmt::format("pc::Generator& {} = *{}->generator;\npc::Drand48Cursor {};\n", generator_name_,
                     fault_name(), cursor);
}

std::string HostPrinter::after_assignment(ir::VariableId variable) {
  const std::optional<ir::Generator>& own = kernel().generator;
  if (!own || (variable != own->start && variable != own->draws)) return "";
  return fmt::format("{}.{} = {};\n", generator_name_, variable == own->start ? "start" : "draws",
                     spelling().name(variable));
}

CPrinter::LoopFrame HostPrinter::frame_of(const ir::For& loop) {
  // NOLINTNEXTLINE(bugprone-parent-virtual-call): strips serve only the vectoriser.
  return is_for_people_ ? CpuPrinter::frame_of(loop) : SerialPrinter::frame_of(loop);
}

std::string HostPrinter::start_of_trip() {
  if (is_for_people_) return "";
  return fmt::format("if (pc::must_stop({}, {})) return;\n", fault_name(), trips_name());
}

std::string HostPrinter::poll(const std::string& trips) {
  return fmt::format("if (pc::must_stop({}, {}, {})) return;\n", fault_name(), trips_name(), trips);
}

std::string HostPrinter::host_statement(const ir::Stmt& stmt) {
  if (const auto* routine = stmt.as<ir::Perform>()) return perform(*routine, stmt.span);
  if (const auto* called = stmt.as<ir::Call>()) return call(*called);
  const std::vector<ir::ExprPtr>& values = std::get<ir::Yield>(stmt.node).values;
  std::string text;
  for (std::size_t at = 0; at < values.size(); ++at) {
    text += fmt::format("{} = {};\n", results_[at], spelling().expr(*values[at]));
  }
  return text;
}

std::string HostPrinter::perform(const ir::Perform& perform, Span span) {
  const std::string server = ir::asks_runtime(perform.routine) ? fault_name() + "->offloads, "
                             : perform.result                  ? fault_name() + "->heap, "
                                                               : "";
  const std::string called = fmt::format("pc::{}({}{})", ir::name_of(perform.routine), server,
                                         spelling().arguments(perform.operands));
  if (!ir::may_fail(perform.routine)) {
    return fmt::format("{}{};\n", perform.result ? spelling().name(*perform.result) + " = " : "", called);
  }
  // The heap supplies the words.
  const std::string fails =
      failure({nullptr, std::make_shared<const ir::Fault>(ir::Fault{span, Code::Memory, {""}})});
  if (!perform.result) return fmt::format("if (!{}) {}", called, fails);
  return fmt::format("{0} = {1};\nif (!{0}.get()) {2}", spelling().name(*perform.result), called, fails);
}

std::string HostPrinter::call(const ir::Call& call) {
  std::vector<std::string> arguments;
  for (std::size_t at = 0; result().parameters[at].meaning <= Parameter::Meaning::Extent; ++at) {
    arguments.push_back(declared()[at].name);
  }
  if (!call.arguments.empty()) arguments.push_back(spelling().arguments(call.arguments));
  for (const ir::VariableId variable : call.results) arguments.push_back(spelling().name(variable));
  arguments.push_back(fault_name());
  return fmt::format("if (!pc::has_stack_room({0})) {1}::subs::{2}({3});\nif (pc::has_failed({0})) return;\n",
                     fault_name(), failure({nullptr, call.too_deep}), sub_name(call.sub),
                     joined(arguments, ", "));
}

}  // namespace percuda::emit
