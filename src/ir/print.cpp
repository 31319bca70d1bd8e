#include "src/ir/print.hpp"

#include <fmt/core.h>

#include <array>

#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"
#include "src/support/overloaded.hpp"

namespace percuda::ir {
namespace {

class TreePrinter {
 public:
  explicit TreePrinter(const Kernel& kernel) : kernel_(kernel) {}

  std::string heading() const {
    constexpr std::array roles{"argument", "definedness", "local", "table", "text", "shared"};
    constexpr std::array sharings{"disjoint", "updated", "unproved"};
    std::string text = fmt::format("kernel {}\n", kernel_.name);
    for (std::size_t at = 0; at < kernel_.arrays.size(); ++at) {
      const Array& array = kernel_.arrays[at];
      text += fmt::format(
          "  {} {}: {}{}\n", roles.at(index_of(array.role)), name(static_cast<ArrayId>(at)),
          type(ArrayType{array.storage, array.rank}),
          array.written ? fmt::format(", written, {}", sharings.at(index_of(array.sharing))) : "");
    }
    for (const Input& input : kernel_.inputs) {
      text += fmt::format("  input {}{}\n", typed(input.variable), range(input.range));
    }
    return text;
  }

  std::string expr(const Expr& expr) const {
    const auto call = [&](std::string_view function) {
      return fmt::format("{}({})", function, list(expr.operands));
    };
    return match(
        expr.node, [&](Op op) { return call(op == Op::Convert ? name_of(expr.primitive()) : info(op).name); },
        [&](const Constant& known) {
          if (expr.primitive() == Primitive::Bool) {
            return std::string(known.value.is_true() ? "true" : "false");
          }
          return to_exact_string(known.value);
        },
        [&](const Read& read) { return name(read.variable); },
        [&](const CallBuiltin& called) { return call(called.builtin->c_name); },
        [&](const WholeArray& whole) { return name(whole.array); },
        [&](const Extent& extent) { return call(fmt::format("extent{}", extent.axis)); },
        [&](const Assumed& assumed) { return fmt::format("assumed{}", assumed.precondition); },
        [&](Intrinsic intrinsic) { return call(info(intrinsic).name); });
  }

  std::string block(const Block& block, int depth) const {
    std::string text;
    for (const Stmt& inner : block) text += stmt(inner, depth);
    return text;
  }

  std::string stmt(const Stmt& stmt, int depth) const {
    constexpr std::array combiners{"sum", "product", "least", "greatest", "and", "or", "xor"};
    const auto line = [&](const std::string& text) { return fmt::format("{:{}}{}\n", "", 2 * depth, text); };
    const auto nest = [&](const std::string& head, const Block& body) {
      return line(head) + block(body, depth + 1);
    };
    return match(
        stmt.node,
        [&](const Assign& assign) {
          const Range known = assign.value->range;
          return line(fmt::format("{}{} = {}", typed(assign.variable),
                                  known == range_of(assign.value->type) ? "" : range(known),
                                  expr(*assign.value)));
        },
        [&](const Store& store) {
          return line(fmt::format("store({})", list({store.array, store.index, store.value})));
        },
        [&](const Update& update) {
          return nest(fmt::format("update {} {} = load({})", combiners.at(index_of(update.combiner)),
                                  typed(update.old), list({update.array, update.index})),
                      update.body) +
                 line("  yield " + expr(*update.value));
        },
        [&](const Check& check) {
          return line(fmt::format("check {} else line {}", expr(*check.condition), check.fault->span.line()));
        },
        [&](const If& branch) {
          return nest("if " + expr(*branch.condition), branch.then) +
                 (branch.otherwise.empty() ? "" : nest("else", branch.otherwise));
        },
        [&](const Loop& loop) { return nest("loop", loop.body); },
        [&](const For& loop) {
          return nest(
              fmt::format("for {} from {} below {}", typed(loop.counter), expr(*loop.begin), expr(*loop.end)),
              loop.body);
        },
        [&](const Parallel& parallel) {
          std::string head = "parallel";
          for (const Parallel::Axis& axis : parallel.axes) {
            head += fmt::format(" ({} below {})", typed(axis.counter), expr(*axis.extent));
          }
          return nest(head, parallel.body);
        },
        [&](const Region& region) {
          return nest(fmt::format("region {}", index_of(region.label)), region.body);
        },
        [&](const Leave& leave) { return line(fmt::format("leave {}", index_of(leave.label))); },
        [&](const Perform& perform) {
          return line(
              fmt::format("{}{}({})", results_of(stmt), name_of(perform.routine), list(perform.operands)));
        },
        [&](const Call& call) {
          return line(fmt::format("{}call {}({})", results_of(stmt), call.sub, list(call.arguments)));
        },
        [&](const Yield& yield) { return line("yield " + list(yield.values)); },
        [&](const Print& print) { return line(fmt::format("print({})", list(print.values))); });
  }

 private:
  static std::string type(const Type& type) {
    return match(
        type, [](Primitive primitive) { return std::string(name_of(primitive)); },
        [](const ArrayType& array) {
          return fmt::format("{}[rank {}]", info(array.storage).letter, array.rank);
        },
        [](Handle handle) { return std::string(handle == Handle::List ? "list" : "boxed"); });
  }

  static std::string range(Range range) {
    if (range.empty()) return "";
    return fmt::format(" in {}..{}", to_exact_string(Number::integer(range.least)),
                       to_exact_string(Number::integer(range.greatest)));
  }

  std::string name(VariableId id) const { return fmt::format("{}%{}", kernel_[id].name, index_of(id)); }
  std::string name(ArrayId id) const { return fmt::format("{}#{}", kernel_[id].name, index_of(id)); }
  std::string typed(VariableId id) const { return name(id) + ": " + type(kernel_[id].type); }

  std::string results_of(const Stmt& stmt) const {
    std::string text;
    for (const VariableId result : variables_set_by(stmt)) text += (text.empty() ? "" : ", ") + typed(result);
    return text.empty() ? text : text + " = ";
  }

  std::string list(const std::vector<ExprPtr>& exprs) const {
    std::string text;
    for (const ExprPtr& item : exprs) text += (text.empty() ? "" : ", ") + expr(*item);
    return text;
  }

  const Kernel& kernel_;
};

}  // namespace

std::string to_string(const Kernel& kernel) {
  const TreePrinter printer(kernel);
  std::string text = printer.heading() + printer.block(kernel.body, 1);
  for (const Kernel& sub : kernel.subs)
    text += fmt::format("\nsub {} is ", &sub - kernel.subs.data()) + to_string(sub);
  return text;
}

std::string to_string(const Kernel& kernel, const Stmt& stmt) { return TreePrinter(kernel).stmt(stmt, 0); }

std::string to_string(const Kernel& kernel, const Expr& expr) { return TreePrinter(kernel).expr(expr); }

}  // namespace percuda::ir
