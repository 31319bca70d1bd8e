#include "src/core/print.hpp"

#include <fmt/format.h>

#include <array>

#include "src/support/overloaded.hpp"

namespace percuda::core {
namespace {

// Each table is in the order of its enumeration.
constexpr std::array operator_names{
    "add",           "subtract", "multiply",  "divide",  "modulo",     "power",   "negate",     "shift_left",
    "shift_right",   "bit_and",  "bit_or",    "bit_xor", "complement", "less",    "less_equal", "greater",
    "greater_equal", "equal",    "not_equal", "compare", "not",        "defined", "int",        "abs",
    "min",           "max",      "or_zero",   "signed",  "to_integer"};
constexpr std::array form_names{
    "element",        "entry",       "exists",     "length",     "key_count",   "array_in", "hash_in",
    "create",         "may_be_same", "tied",       "untied",     "choice",      "and",      "or",
    "defined_or",     "is_record",   "text_range", "range_item", "has_rank",    "wrapped",  "cell_of",
    "argument_count", "wants_value", "wants_list", "random",     "perl_random", "cell",     "sample"};
constexpr std::array text_names{"text",
                                "text_length",
                                "ord",
                                "chr",
                                "substr",
                                "eq",
                                "cmp",
                                "index",
                                "rindex",
                                "count",
                                "vec",
                                "ref",
                                "reftype",
                                "class_of_operand",
                                "class",
                                "identical",
                                "concatenate",
                                "repeat",
                                "format_number",
                                "format_text",
                                "translate",
                                "unshared",
                                "overwrite",
                                "reverse",
                                "uc",
                                "lc",
                                "ucfirst",
                                "lcfirst"};
constexpr std::array edit_names{"push",      "push_alias", "rebind", "pop",    "shift",     "resize",
                                "reserve",   "append",     "splice", "refill", "repeat",    "sort_up",
                                "sort_down", "keys",       "values", "pairs",  "next_pair", "merge",
                                "add_pairs", "ask",        "delete"};
constexpr std::array block_names{"sync_threads", "shuffle",    "shuffle_up", "shuffle_down", "shuffle_xor",
                                 "ballot",       "atomic_add", "atomic_min", "atomic_max",   "atomic_cas"};

template <class Id>
constexpr std::size_t number_of(Id id) {
  return static_cast<std::size_t>(id);
}

static_assert(operator_names.size() == number_of(Operator::ToInteger) + 1);
static_assert(form_names.size() == number_of(Form::Sample) + 1);
static_assert(text_names.size() == number_of(TextOp::LowerFirst) + 1);
static_assert(edit_names.size() == number_of(Edit::How::Delete) + 1);
static_assert(block_names.size() == number_of(BlockCall::Function::AtomicCas) + 1);

std::string in_quotes(std::string_view bytes) {
  std::string text = "\"";
  for (const char byte : bytes) {
    const bool is_plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
    text += is_plain ? std::string(1, byte) : fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
  }
  return text + '"';
}

class Printer {
 public:
  explicit Printer(const Kernel& kernel) : kernel_(kernel) {}

  std::string print() && {
    std::vector<VariableId> inputs;
    inputs.reserve(kernel_.inputs.size());
    for (const Input& input : kernel_.inputs) inputs.push_back(input.variable);
    nest(fmt::format("kernel {}({})", kernel_.name, list(inputs)), kernel_.body);
    for (const auto& [variable, table] : kernel_.tables)
      line(fmt::format("table {} of {}", spelt(variable), table.items.size()));
    for (std::size_t at = 0; at < kernel_.subs.size(); ++at) {
      const Sub& sub = kernel_.subs[at];
      nest(fmt::format("sub {}.{}({}) gives ({})", sub.name, at, list(sub.parameters), list(sub.results)),
           sub.body);
    }
    return std::move(text_);
  }

 private:
  std::string spelt(VariableId variable) const {
    const std::string& name = kernel_[variable].name;
    return fmt::format("{}.{}", name.empty() ? "t" : name, number_of(variable));
  }

  template <class Item>
  std::string list(const std::vector<Item>& items) const {
    std::string text;
    for (const Item& item : items) text += (text.empty() ? "" : ", ") + spelt(item);
    return text;
  }

  std::string spelt(const ExprPtr& expr) const {
    const auto call = [&](std::string_view name) {
      return fmt::format("{}({})", name, list(expr->operands));
    };
    return match(
        expr->node,
        [](const Constant& known) -> std::string {
          if (!known.value) return "undef";
          if (known.is_boolean) return known.value->is_true() ? "true" : "false";
          return to_exact_string(*known.value);
        },
        [](const Literal& literal) { return in_quotes(literal.bytes); },
        [](const Closure& closure) { return fmt::format("closure.{}", closure.number); },
        [&](const Read& read) { return spelt(read.variable); },
        [&](const Apply& apply) {
          return (apply.use_integer ? "integer_" : "") + call(operator_names.at(number_of(apply.op)));
        },
        [&](const CallBuiltin& called) { return call(called.builtin->name); },
        [&](const NewArray& made) {
          return call(made.is_hash ? "hash" : "array") +
                 (made.repeat == 1 ? "" : fmt::format(" x {}", made.repeat));
        },
        [&](Form form) { return call(form_names.at(number_of(form))); },
        [&](TextOp op) { return call(text_names.at(number_of(op))); });
  }

  void line(const std::string& text) { text_ += fmt::format("{:{}}{}\n", "", 2 * depth_, text); }

  void nest(const std::string& head, const Block& body) {
    line(head);
    ++depth_;
    for (const Stmt& stmt : body) print(stmt);
    --depth_;
  }

  void print(const Stmt& stmt) {
    match(
        stmt.node,
        [&](const Assign& assign) {
          line(fmt::format("{}{} = {}", assign.declares ? "my " : "", spelt(assign.variable),
                           spelt(assign.value)));
        },
        [&](const Store& store) { line(spelt(store.element) + " = " + spelt(store.value)); },
        [&](const If& branch) {
          nest("if " + spelt(branch.condition), branch.then);
          if (!branch.otherwise.empty()) nest("else", branch.otherwise);
        },
        [&](const Loop& loop) { nest("loop", loop.body); },
        [&](const Count& count) {
          nest(fmt::format("count {} from {} to {}", spelt(count.counter), spelt(count.first),
                           spelt(count.last)),
               count.body);
        },
        [&](const Region& region) { nest(fmt::format("region {}", number_of(region.label)), region.body); },
        [&](const Leave& leave) { line(fmt::format("leave {}", number_of(leave.label))); },
        [&](const Die& die) {
          line(fmt::format("die {} with ({})", in_quotes(fmt::format("{}", fmt::join(die.text, "{}"))),
                           list(die.values)));
        },
        [&](const Edit& edit) {
          line(fmt::format("{}({})", edit_names.at(number_of(edit.how)), list(edit.operands)));
        },
        [&](const Call& call) {
          line(fmt::format("({}) = {}.{}({})", list(call.results), kernel_.subs[call.sub].name, call.sub,
                           list(call.arguments)));
        },
        [&](const Print& output) {
          line(fmt::format("print {} with ({})", in_quotes(output.format), list(output.values)));
        },
        [&](const BlockCall& call) {
          line(fmt::format("{} = {}({})", spelt(call.result), block_names.at(number_of(call.function)),
                           list(call.operands)));
        });
  }

  const Kernel& kernel_;
  std::string text_;
  int depth_ = 0;
};

}  // namespace

std::string to_string(const Kernel& kernel) { return Printer(kernel).print(); }

}  // namespace percuda::core
