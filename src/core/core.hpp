#pragma once

// Core Perl: a kernel with its names resolved, its contexts decided, its lists flattened and its helpers
// inlined, but no types yet. It does not depend on the arguments of a call.
//
// A variable holds what a Perl scalar holds: a number, a string, undef, or a reference to an array, a hash or
// a sub. Expressions may fail, and change nothing but for filling in what is missing.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "src/core/table.hpp"
#include "src/support/builtins.hpp"
#include "src/support/channel.hpp"
#include "src/support/diagnostic.hpp"
#include "src/support/memory_kind.hpp"
#include "src/support/number.hpp"
#include "src/support/silence.hpp"
#include "src/support/source.hpp"
#include "src/support/storage.hpp"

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
  Signed,     // value, whether it is the first: as `sum` takes it, which matters above the signed 64-bit
              // integers.
  ToInteger,  // The signed 64-bit integer that perl takes for an index or the end of a range.
};

struct Expr;
using ExprPtr = std::shared_ptr<const Expr>;

struct Constant {
  Scalar value;
  bool is_boolean = false;  // Perl's own true, or its false, which is 0 as a number and empty as a string.
  bool operator==(const Constant&) const = default;
};
// Its bytes are in the kernel's `literals`.
struct Literal {
  std::string bytes;
  bool operator==(const Literal&) const = default;
};
// A reference to a sub. Calls through it are resolved already, so it only says that there is one.
struct Closure {
  std::size_t number;
  bool operator==(const Closure&) const = default;
};
struct Read {
  VariableId variable;
  bool operator==(const Read&) const = default;
};
struct Apply {
  Operator op;
  bool use_integer = false;
  bool is_fold =
      false;  // A step of List::Util's `sum` or `product`, which go on in doubles sooner than `+` and `*`.
  // Perl would work on the text of a string that is no number, as in `"az"++`, `-"a"`, `"a" .. "z"` and `"a"
  // ^ "b"`.
  bool works_on_text = false;
  // A bit operator without the feature `bitwise`, which does so even for numbers if all its operands are
  // strings.
  bool has_string_form = false;
  // In a plain kernel, `++` or an end of a range, where perl counts on from "az" or "007" as text. Such an
  // end has the range's first and last as two more operands. If they make a range of strings, it is a place
  // in that.
  bool counts_text = false;
  bool is_last = false;  // Of the two ends.
  // An end of the range that is all of a `for` loop's list, where perl dies of NaN instead of reading it as
  // 0.
  bool refuses_nan = false;
  bool operator==(const Apply&) const = default;
};
struct CallBuiltin {
  const Builtin* builtin;
  bool operator==(const CallBuiltin&) const = default;
};
// A new array of the operands, `repeat` times over. In a grid kernel, operands that are NewArrays make it one
// of higher rank; in a plain kernel it is only ever the whole value of an Assign.
struct NewArray {
  std::int64_t repeat = 1;
  bool is_outer = false;  // It stands for an array outside the kernel, which no cell may write.
  // The items are a hash's values, by their keys' places in the kernel's `keys`. A grid kernel has undef
  // for a key that is missing. In a plain kernel the operands are constant keys and their values, by turns.
  bool is_hash = false;
  bool is_shared = false;  // The threads of a block have one between them. The operands give only its shape.
  bool is_object = false;  // It is blessed before anything could tell that it is not.
  std::optional<Storage> type;  // Of a shared one, if it was given.
  bool operator==(const NewArray&) const = default;
};
enum class Form {
  Element,    // array, index
  Entry,      // hash, key
  Exists,     // An Element or an Entry.
  Length,     // array
  KeyCount,   // hash, whether `each` is then to start again
  ArrayIn,    // An Element or an Entry, which gets a new array first if it is undef. Only in plain kernels.
  HashIn,     // The same for a hash.
  Create,     // An Element or an Entry, which becomes undef if it is missing. It gives undef.
  MayBeSame,  // Any two values: whether they refer to one array or hash, or in a grid kernel whether they
              // may.
  Tied,       // Any value: itself if it is a typed array, and else undef. Only for MayBeSame and originals.
  Untied,     // The reverse.
  Choice,     // condition, if true, if false
  And,        // left, right: `&&`, which yields an operand
  Or,         // left, right
  DefinedOr,  // left, right
  IsRecord,   // value, constant key: whether it is a hash that has this one of the keys in records.hpp

  TextRange,  // first, last: the first if they make a range of strings, and else undef
  RangeItem,  // a TextRange, place: that string of the range, or the place itself if there is none
  HasRank,    // value, constant: whether it is a typed array with that many dimensions
  Wrapped,    // typed array, number: the number as C casts it to the array's type

  CellOf,  // An Element or an Entry: the cell that holds it from now on. One that is missing gets a cell
           // apart.
  ArgumentCount,  // How many of its parameters the call gave.
  WantsValue,     // Whether the kernel was called in other than void context.
  WantsList,      // Whether the kernel was called in list context.
  Random,         // seed, stream, draw: that number of Philox, from 0 up to 1
  PerlRandom,     // start, draw: that number of perl's own sequence
  Cell,           // The place of this cell in perl's order.
  Sample,         // texture, and a coordinate for each of its dimensions
};
// These take a number as perl spells it.
enum class TextOp {
  Whole,           // text: itself, as `"$v"` gives it
  Length,          // text
  Ordinal,         // text
  Character,       // code
  Substring,       // text, offset, and perhaps a length
  Equal,           // text, text
  Compare,         // text, text
  Find,            // text, text to find, position
  FindLast,        // text, text to find, position
  Count,           // text, the bytes to count
  Bits,            // text, index, width: `vec`. Lowering leaves none.
  Reference,       // anything: what `ref` gives
  RefType,         // anything: the same, as if it were no object
  ClassOfOperand,  // an operator's operand, which is defined unless it is an OrZero: its class, if it is an
                   // object
  Class,           // anything: the class of an object, a string itself, and else nothing
  Identical,       // text, text: whether they are one string of the pool, as the names of one class are
  // The rest make a new string, and are only in plain kernels.
  Concatenate,   // any number of texts
  Repeat,        // text, count
  FormatNumber,  // one conversion of `sprintf`, number
  FormatText,    // one conversion of `sprintf`, text
  Translate,     // text, table: see literals.hpp
  Unshared,      // text: a copy with bytes of its own
  Overwrite,     // text, offset, part: changes the bytes of an Unshared text, and gives it
  Reverse,       // text
  Upper,
  Lower,
  UpperFirst,
  LowerFirst,
};

struct Expr {
  Span span;
  std::variant<Constant, Literal, Closure, Read, Apply, CallBuiltin, NewArray, Form, TextOp> node;
  std::vector<ExprPtr> operands;

  template <class Node>
  const Node* as() const {
    return std::get_if<Node>(&node);
  }
  bool is(Form form) const { return as<Form>() && *as<Form>() == form; }
  bool is(Operator op) const { return as<Apply>() && as<Apply>()->op == op; }
  // Whether it is a place that a Store can write.
  bool is_part() const { return is(Form::Element) || is(Form::Entry); }
};

// Whether two expressions compute the same, wherever they were written.
bool same(const Expr& left, const Expr& right);
std::optional<Number> constant_number(const Expr& expr);
bool is_undef(const Expr& expr);

struct Stmt;
using Block = std::vector<Stmt>;

struct Assign {
  VariableId variable;
  ExprPtr value;
  bool declares = false;  // As `my` does, so that it is another variable each time.
};
// In a plain kernel, a hash or an array without a type grows as needed.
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
  // If not null, a Read of the array whose last index `last` is. If the body changes its length, the count
  // follows that.
  ExprPtr over;
  std::vector<Span> sites;  // The `for`, or each `map`, `grep` or the like, that it stands for.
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
  std::string help;
  // What follows the text in perl's own message. Only an `eval` looks.
  // With `Rethrown`, the one value is what a sub died of.
  enum class Ending { CallersPlace, Place, Newline, Rethrown };
  Ending ending = Ending::CallersPlace;
  Guess guess = Guess::None;  // If it guards one.
};

// Changes the array that is its first operand, in a plain kernel.
struct Edit {
  enum class How {
    Push,       // value
    PushAlias,  // cell
    Rebind,     // one of its parts, and the cell that is to be that part; or undef, for a scalar of its own
    Pop,        // Drops the last element, if there is one.
    Shift,      // Drops the first.
    Resize,     // length
    Reserve,    // count: makes room for that many more, and changes nothing else
    Append,     // another array
    Splice,     // offset, count, another array: replaces a stretch that is within the array
    Refill,    // As a Splice of the whole array, but a typed one stays where it is, and must keep its length.
    Repeat,    // how many times over
    SortUp,    // As `$a <=> $b` does.
    SortDown,  // As `$b <=> $a` does.
    Keys,      // hash: appends its keys
    Values,    // hash: appends its values
    Pairs,     // hash: appends its keys and values by turns
    NextPair,  // hash: appends what `each` gives
    Merge,     // hash: the first operand is a hash too, and gets this one's entries
    AddPairs,  // array: the first operand is a hash, and gets these keys and values
    Ask,       // Answers, array: appends what the host gives for a sub's name, a context and the arguments
    Delete,    // key: of the hash that is the first operand
  };
  How how;
  std::vector<ExprPtr> operands;
};
// What the host may give for an Ask.
enum class Answers { Integers, Texts, Anything };
// Whether the edit may give elements other indices.
inline bool shifts_elements(Edit::How how) {
  return how == Edit::How::Shift || how == Edit::How::Splice || how == Edit::How::Refill;
}
// Or take some out.
inline bool drops_elements(Edit::How how) {
  return shifts_elements(how) || how == Edit::How::Pop || how == Edit::How::Resize;
}
// Runs one of the kernel's `subs`.
struct Call {
  std::size_t sub;
  std::vector<ExprPtr> arguments;
  std::vector<VariableId> results;
  // Variables and parts that it may not change, since the caller has copies where perl has them themselves.
  // A part with an undef subscript stands for all the parts.
  std::vector<ExprPtr> originals;
  // Arrays whose elements it may not move, since an alias holds one by its index.
  std::vector<ExprPtr> held_by_index;
};
struct Print {
  Channel channel;
  std::string format;  // As `printf` takes it.
  std::vector<ExprPtr> values;
};

// A function of `use PerCUDA ':block'` that involves other threads.
struct BlockCall {
  enum class Function {
    SyncThreads,
    Shuffle,  // value, lane or distance, width
    ShuffleUp,
    ShuffleDown,
    ShuffleXor,
    Ballot,     // condition
    AtomicAdd,  // value, element
    AtomicMin,
    AtomicMax,
    AtomicCas,  // value, expected value, element
  };
  Function function;
  std::vector<ExprPtr> operands;
  VariableId result;

  bool is_atomic() const {
    using enum Function;
    return function == AtomicAdd || function == AtomicMin || function == AtomicMax || function == AtomicCas;
  }
};

struct Stmt {
  Span span;
  std::variant<Assign, Store, If, Loop, Count, Region, Leave, Die, Edit, Call, Print, BlockCall> node;
  Silence silence;

  template <class Node>
  const Node* as() const {
    return std::get_if<Node>(&node);
  }
};

// The expressions and the blocks directly under a statement, in the order that they run.
std::vector<ExprPtr> expressions_of(const Stmt& stmt);
std::vector<ExprPtr*> expressions_in(Stmt& stmt);
std::vector<const Block*> blocks_of(const Stmt& stmt);
std::vector<Block*> blocks_in(Stmt& stmt);
// The variables that the statement itself sets.
std::vector<VariableId> variables_set_by(const Stmt& stmt);

// Every statement at any depth, each before those inside it.
void for_each_stmt(const Block& block, const std::function<void(const Stmt&)>& visit);
// Every node of the statement's own expressions.
void for_each_node(const Stmt& stmt, const std::function<void(const Expr&)>& visit);

// Replaces each node of each expression at any depth, after its operands.
void rewrite_expressions(Block& block, const std::function<ExprPtr(const ExprPtr&)>& rewrite);

struct Variable {
  std::string name;  // With its sigil; empty for a temporary.
};

// A helper that calls itself, and so is not inlined. A variable of the code around it that it uses is one
// more parameter, and one more result if it assigns to it.
struct Sub {
  std::string name;
  Span span;
  std::vector<VariableId> parameters;
  std::vector<VariableId> results;
  Block body;
};

// A value that comes with each call.
struct Input {
  std::string name;  // With its sigil.
  Span span;
  VariableId variable;
  bool optional = false;
  MemoryKind memory;
};

// The variables that hold the state of perl's own `rand`. See ir::Generator.
struct Generator {
  VariableId start;
  VariableId draws;
};

// A class that overloads operators. Lowering writes out the calls of its methods, and typing refuses the uses
// of its objects that would otherwise pass for those of plain references.
struct OverloadedClass {
  std::string name;
  bool has_own_truth = false;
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
  std::optional<VariableId> seed;  // The call's seed for `rand`, if that is used.
  Block body;                      // Of one cell, unless the kernel is plain.

  std::vector<int> block;  // The threads of a block along each axis, if the kernel fixes them.
  bool has_atomics = false;
  bool fills_blocks = false;  // Its threads work together, so the grid is rounded up to whole blocks.
  Span beyond_perl;           // The first use of something that perl itself cannot do, if there is one.

  // Only in a plain kernel.
  bool takes_rest = false;             // Whether a call may have more arguments than parameters.
  std::optional<VariableId> rest;      // An array of the arguments after the parameters.
  std::optional<VariableId> returned;  // An array, to which the kernel adds what it returns.
  // The host's scalars that it assigns, by their places in `host_ids`. It returns their values last of all.
  std::vector<std::size_t> assigned_host_values;
  bool tells_void = false;  // It asks `wantarray`, so void context is not just scalar context.
  std::vector<Sub> subs;
  // It has the very scalars wherever perl does, in cells. Otherwise it has copies and indices, under guards.
  bool has_aliases = false;
  bool uses_each = false;
  bool calls_code = false;     // Through a reference that may be its caller's.
  bool minds_classes = false;  // It must have been lowered for the class of each object that it meets.
  std::vector<OverloadedClass> overloaded_classes;
  std::vector<std::pair<VariableId, Table>> tables;  // Each variable refers to its table from the start.
  std::optional<Generator> generator;  // If it draws perl's own numbers. `seed` is then the first start.

  std::string literals;           // Holds the bytes of each Literal and each key.
  std::vector<std::string> keys;  // The constant keys of hashes.

  bool is_plain() const { return returned.has_value(); }
  const Variable& operator[](VariableId id) const { return variables[static_cast<std::size_t>(id)]; }
};

}  // namespace percuda::core
