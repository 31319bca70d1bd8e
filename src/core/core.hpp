#pragma once

// Core Perl: a kernel with its names resolved, its contexts decided, its lists flattened and its helpers
// inlined, but no types yet. It does not depend on the arguments of a call.
//
// Expressions change nothing, though they may fail. A variable holds what a Perl scalar holds: a number,
// undef or a reference to an array.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "src/core/builtins.hpp"
#include "src/support/diagnostic.hpp"
#include "src/support/number.hpp"
#include "src/support/source.hpp"

namespace percuda::core {

enum class VariableId : std::uint32_t {};
enum class LabelId : std::uint32_t {};

enum class Operator {
  Add,
  Subtract,
  Multiply,
  Divide,
  Modulo,
  Power,
  Negate,
  ShiftLeft,
  ShiftRight,
  BitAnd,
  BitOr,
  BitXor,
  Complement,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Equal,
  NotEqual,
  Compare,
  Not,
  Defined,
  Int,
  Abs,
  Min,
  Max,        // Of two, as List::Util picks.
  OrZero,     // The operand, or 0 for undef.
  Signed,     // The operand, which may not be an integer above the signed 64-bit ones.
  ToInteger,  // The signed 64-bit integer that perl takes for an index or the end of a range.
};

struct Expr;
using ExprPtr = std::shared_ptr<const Expr>;

struct Constant {
  Scalar value;
  bool operator==(const Constant&) const = default;
};
struct Read {
  VariableId variable;
  bool operator==(const Read&) const = default;
};
struct Apply {
  Operator op;
  bool use_integer = false;
  bool operator==(const Apply&) const = default;
};
struct CallBuiltin {
  const Builtin* builtin;
  bool operator==(const CallBuiltin&) const = default;
};
// A new array of the operands, `repeat` times over. Operands that are NewArrays make it one of higher rank.
struct NewArray {
  std::int64_t repeat = 1;
  bool is_outer = false;  // It stands for an array outside the kernel, which no cell may write.
  bool operator==(const NewArray&) const = default;
};
enum class Form {
  Element,        // array, index
  Length,         // array
  Choice,         // condition, if true, if false
  And,            // left, right: `&&`, which yields an operand
  Or,             // left, right
  DefinedOr,      // left, right
  ArgumentCount,  // How many arguments the call gave.
};

struct Expr {
  Span span;
  std::variant<Constant, Read, Apply, CallBuiltin, NewArray, Form> node;
  std::vector<ExprPtr> operands;

  template <class Node>
  const Node* as() const {
    return std::get_if<Node>(&node);
  }
  bool is(Form form) const { return as<Form>() && *as<Form>() == form; }
  bool is(Operator op) const { return as<Apply>() && as<Apply>()->op == op; }
};

// Whether two expressions compute the same, wherever they were written.
bool same(const Expr& left, const Expr& right);
std::optional<Number> constant_number(const Expr& expr);

struct Stmt;
using Block = std::vector<Stmt>;

struct Assign {
  VariableId variable;
  ExprPtr value;
};
struct Store {
  ExprPtr element;
  ExprPtr value;
};
struct If {
  ExprPtr condition;
  Block then;
  Block otherwise;
};
// Repeats until a Leave.
struct Loop {
  Block body;
};
// Counts from `first` to `last`, which are integers and are evaluated once. The body leaves the counter
// alone.
struct Count {
  VariableId counter;
  ExprPtr first;
  ExprPtr last;
  Block body;
};
// A block that a Leave may end early: all that `next`, `last` and `return` need.
struct Region {
  LabelId label;
  Block body;
};
struct Leave {
  LabelId label;
};
// The message is text[0], values[0], text[1] and so on.
struct Die {
  std::vector<std::string> text;
  std::vector<ExprPtr> values;
  Code code = Code::Died;
};

struct Stmt {
  Span span;
  std::variant<Assign, Store, If, Loop, Count, Region, Leave, Die> node;

  template <class Node>
  const Node* as() const {
    return std::get_if<Node>(&node);
  }
};

// The expressions and the blocks directly under a statement, in the order that they run.
std::vector<ExprPtr> expressions_of(const Stmt& stmt);
std::vector<const Block*> blocks_of(const Stmt& stmt);

struct Variable {
  std::string name;  // With its sigil; empty for a temporary.
};

// A value that comes with each call.
struct Input {
  std::string name;  // With its sigil.
  Span span;
  VariableId variable;
  bool optional = false;
};

struct Kernel {
  std::string name;
  Span span;
  std::vector<Variable> variables;
  // The parameters, then the host's variables.
  std::vector<Input> inputs;
  std::size_t parameter_count = 0;
  std::vector<std::size_t> host_ids;
  // $x, $y and $z, each with its first use if it has one.
  std::vector<Input> axes;
  Block body;  // Of one cell.

  const Variable& operator[](VariableId id) const { return variables[static_cast<std::size_t>(id)]; }
};

}  // namespace percuda::core
