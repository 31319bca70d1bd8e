#pragma once

// The typed tree that every engine runs or prints.
//
// An expression has no effect and cannot fail: whatever perl would die of is a Check before it. So it may be
// dropped or repeated, though not moved above the checks and tests that guard it. Nothing is undef: that
// is a Bool beside the value. Control flow is structured, and the only jump leaves a Region.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "src/ir/intrinsics.hpp"
#include "src/ir/range.hpp"
#include "src/support/builtins.hpp"
#include "src/support/channel.hpp"
#include "src/support/combiner.hpp"
#include "src/support/diagnostic.hpp"
#include "src/support/memory_kind.hpp"
#include "src/support/storage.hpp"

namespace percuda::ir {

enum class VariableId : std::uint32_t {};
enum class ArrayId : std::uint32_t {};
enum class LabelId : std::uint32_t {};

// I128 holds perl's integers, -2**63 to 2**64 - 1, and no others.
enum class Primitive { Bool, I32, I64, U64, I128, F32, F64 };

// A rectangular array, or a row of one.
struct ArrayType {
  Storage storage;
  int rank;
  std::vector<ArrayId> origins;  // The arrays that it may be part of.
  bool operator==(const ArrayType&) const = default;
};

// A reference to one of a plain kernel's lists, which may be null; or a scalar with a tag for its sort.
enum class Handle { List, Boxed };

using Type = std::variant<Primitive, ArrayType, Handle>;

// Numeric operands have one type, which is the result's unless that is Bool or stated here.
enum class Op {
  Add,
  Subtract,
  Multiply,  // Exact for integers: the result is known to fit.
  AddFits,
  SubtractFits,
  MultiplyFits,  // Whether it would.
  WrapAdd,
  WrapSubtract,
  WrapMultiply,  // Of I64.
  Quotient,
  Remainder,   // As in C. No divisor is zero.
  Modulo,      // With the sign of the divisor.
  Ratio,       // Perl's `/` of integers, an F64.
  WholeRatio,  // Perl's `int` of that, in I128.
  Divide,
  Power,
  Square,  // A fraction, given twice, to the power of 2. In serial code it has the very bits of a Power.
  Negate,
  Absolute,
  Truncate,  // Of fractions.
  BitAnd,
  BitOr,
  BitXor,
  ShiftLeft,
  ShiftRight,  // By an I64 of any size and sign.
  Less,
  LessEqual,
  Equal,
  NotEqual,
  Not,
  And,
  Or,       // And, Or and Select evaluate only what they need.
  Select,   // condition, if true, if false
  Convert,  // To the result's type: truncates a fraction, wraps an integer.
  InBounds,
  FromEnd,  // index, length: by perl's rule for negative indices
  Row,      // array, index. If the index is out of bounds or negative, nothing is loaded through the row.
  Load,     // array, index: in bounds and not negative
};

struct Expr;
using ExprPtr = std::shared_ptr<const Expr>;

struct Constant {
  Number value;
};
struct Read {
  VariableId variable;
};
struct CallBuiltin {
  const Builtin* builtin;
};
struct WholeArray {
  ArrayId array;
};
// Of its one operand, an array.
struct Extent {
  int axis;
};
// Whether a test before the launch has passed. See passes/hoist_checks.hpp.
struct Assumed {
  std::size_t precondition;
};

struct Expr {
  Span span;
  Type type;
  std::variant<Op, Constant, Read, CallBuiltin, WholeArray, Extent, Assumed, Intrinsic> node;
  std::vector<ExprPtr> operands;
  Range range;  // Of an integer or a Bool: it takes no value outside this.

  template <class Node>
  const Node* as() const {
    return std::get_if<Node>(&node);
  }
  bool is(Op op) const { return as<Op>() && *as<Op>() == op; }
  bool is(Intrinsic intrinsic) const { return as<Intrinsic>() && *as<Intrinsic>() == intrinsic; }
  Primitive primitive() const { return std::get<Primitive>(type); }
  const ArrayType& array_type() const { return std::get<ArrayType>(type); }
};

struct Stmt;
using Block = std::vector<Stmt>;

struct Assign {
  VariableId variable;
  ExprPtr value;
};

// The value has the type that a Load of the element has. An integer is cut to the storage's width.
struct Store {
  ExprPtr array;
  ExprPtr index;
  ExprPtr value;
};

// As one step, even among parallel iterations: loads the element into `old`, runs `body`, which may be run
// again, and stores `value`.
struct Update {
  // Whether the kernel asked for an atomic function. Its body then assigns `old` to the result.
  enum class Asked { No, Combine, Swap };

  Combiner combiner;
  ExprPtr array;
  ExprPtr index;
  // If not null, `value` is `old` plus this, but for rounding; or, only if it is `asked` for, the least or
  // the greatest of the two.
  ExprPtr addend;
  VariableId old;
  Block body;
  ExprPtr value;
  Asked asked = Asked::No;
};

// The message is text[0], the first value, text[1] and so on.
struct Fault {
  Span span;
  Code code;
  std::vector<std::string> text;
  std::string help;
  std::vector<std::size_t> strings;  // The places of the values that are strings.
  Guess guess = Guess::None;
};

// Ends the whole kernel with the fault unless the condition holds.
struct Check {
  ExprPtr condition;
  std::shared_ptr<const Fault> fault;
  std::vector<ExprPtr> values;
};

struct If {
  ExprPtr condition;
  Block then;
  Block otherwise;
};

// Repeats until a Leave.
struct Loop {
  Block body;
  bool is_short = false;  // As a For of `most_short_trips` is.
};

// A loop of no more trips is over too soon to need a look for the signal to stop.
inline constexpr int most_short_trips = 128;

// From `begin` up to, and not including, `end`. The body changes neither the counter nor what `end` reads.
struct For {
  VariableId counter;
  ExprPtr begin;
  ExprPtr end;
  Block body;
};

// A nest of loops from zero whose iterations may run in any order, or at once. Their order is that of
// nested For loops where an error is concerned. Nothing that the body assigns is read outside it.
struct Parallel {
  struct Axis {
    VariableId counter;
    ExprPtr extent;
  };
  std::vector<Axis> axes;
  Block body;
};

struct Region {
  LabelId label;
  Block body;
};

// Goes to the end of the enclosing Region that has the label.
struct Leave {
  LabelId label;
};

// If it fails, the kernel ends with the error that the runtime knows of.
struct Perform {
  Routine routine;
  std::vector<ExprPtr> operands;
  std::optional<VariableId> result;
};

// Runs one of the kernel's `subs`. The kernel ends with `too_deep` if the stack has no room for that.
struct Call {
  std::size_t sub;
  std::vector<ExprPtr> arguments;
  std::vector<VariableId> results;
  std::shared_ptr<const Fault> too_deep;
};

// The last statement of a sub that returns.
struct Yield {
  std::vector<ExprPtr> values;
};

struct Message {
  Span span;
  Channel channel;
  std::string format;  // As `printf` takes it.
};

// The values are boxed. What parallel iterations print comes out in their order.
struct Print {
  std::shared_ptr<const Message> message;
  std::vector<ExprPtr> values;
};

struct Stmt {
  Span span;
  std::variant<Assign, Store, Update, Check, If, Loop, For, Parallel, Region, Leave, Perform, Call, Yield,
               Print>
      node;

  template <class Node>
  const Node* as() const {
    return std::get_if<Node>(&node);
  }
  template <class Node>
  Node* as() {
    return std::get_if<Node>(&node);
  }
};

struct Variable {
  std::string name;  // Perl's, without the sigil; empty for a temporary. Several may have one name.
  Type type;
  // It keeps alive the list that it refers to. One that does not is used only while some other does.
  bool owns = false;
  char sigil = '$';
  bool is_flag = false;  // It says whether the value of the same name is defined.
};

// How parallel iterations use an array.
enum class Sharing {
  Disjoint,  // No element that one writes is touched by another.
  Updated,   // Only by Updates with one combiner.
  Unproved,
};

struct Array {
  enum class Role {
    Argument,
    Definedness,  // Comes with an argument: 1 for each element that is not undef.
    Local,        // Each iteration has its own.
    Table,        // Holds `values`.
    Text,         // The pool of the call's strings.
    Shared,       // Each block has its own.
  };

  std::string name;  // As Perl spells the variable: "$out", "@window".
  Role role;
  Storage storage;
  int rank;
  std::size_t argument = 0;
  std::vector<std::int64_t> shape;  // Unless it comes with the call.
  std::vector<Number> values;
  bool written = false;
  Sharing sharing = Sharing::Unproved;
  MemoryKind memory;

  bool comes_with_call() const { return role != Role::Local && role != Role::Table && role != Role::Shared; }
};

// The lists that one place in a plain kernel makes, or those at one place in its arguments.
struct ListClass {
  enum class Holds { Integers, Fractions, Lists, Boxed };  // As in the prelude.

  Holds holds = Holds::Integers;
  bool written = false;
  // These two are set for arrays that the caller gets to see.
  bool may_store_undef = false;
};

// A variable that is set before the kernel or the sub runs.
struct Input {
  enum class From { Argument, GridExtent, Seed, Returned, Caller };

  VariableId variable;
  From from;
  std::size_t position;
  Range range;
};

// The state of perl's own `rand` in a plain kernel, as two ordinary I64 variables. A draw is
// `drand48_at(start, draws)` and then `draws = draws + 1`, and only `srand` assigns them otherwise.
//
// The caller's generator goes on from the last values that serial code assigned, however the kernel ends. So
// no assignment to them is dead.
struct Generator {
  VariableId start;
  VariableId draws;
};

struct Kernel {
  std::string name;
  Span span;
  std::vector<Variable> variables;
  std::vector<Array> arrays;
  std::vector<Input> inputs;
  Range extents;  // No array has more elements than its greatest, either.
  bool allows_contraction = false;
  // The arrays' `sharing` was set by whoever proved the loops parallel, so no race is looked for.
  bool is_race_free = false;
  // Each cell of its grid is a tile, with loops of its own for the vector units.
  bool has_coarse_cells = false;
  Block body;

  // Only in a plain kernel. Its subs have its arrays, and no lists or subs of their own.
  std::vector<ListClass> lists;  // Those of the signature's shapes come first.
  std::vector<Kernel> subs;
  std::vector<Type> results;           // Of a sub.
  std::optional<Generator> generator;  // Each sub has its own variables for it.
  // The doubles in the lists that it hands back may stand for integers, so a large whole one fails a guard.
  bool guards_rounding = false;
  bool builds_strings = false;

  std::vector<int> block;  // Only in a block-level kernel: its threads along each axis. See block.hpp.

  bool is_block_level() const { return !block.empty(); }
  const Variable& operator[](VariableId id) const { return variables[static_cast<std::size_t>(id)]; }
  Variable& operator[](VariableId id) { return variables[static_cast<std::size_t>(id)]; }
  const Array& operator[](ArrayId id) const { return arrays[static_cast<std::size_t>(id)]; }
  Array& operator[](ArrayId id) { return arrays[static_cast<std::size_t>(id)]; }
};

template <class Id>
constexpr std::size_t index_of(Id id) {
  return static_cast<std::size_t>(id);
}

}  // namespace percuda::ir
