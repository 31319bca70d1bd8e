#pragma once

// What the parts of lowering hand to each other.

#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "src/lower/builder.hpp"
#include "src/lower/hindsight.hpp"
#include "src/lower/lower.hpp"
#include "src/lower/names.hpp"
#include "src/lower/piece.hpp"
#include "src/lower/shapes.hpp"

namespace percuda::core {

using Expressions = std::span<const ast::ExprPtr>;
using EachItem = std::function<void(const ExprPtr&)>;
using Lexicals = std::vector<std::pair<std::string, ExprPtr>>;
using Need = Hindsight::Need;

enum class Context {
  Void,
  Scalar,
  List,
  PaddedList,  // Assigned to scalars alone, so missing values may be given as undef.
  Callers,     // That of a plain kernel's call: a list or a scalar.
};

// Collects the values of a sub, a block or a choice from each of the paths through it.
struct Result {
  Context context;
  Span site;
  ExprPtr list;  // If not null, the values are added to this array.
  std::vector<VariableId> values;
  std::optional<std::size_t> fewest;
  bool stands_in = false;     // Perl has the very variables, as from a choice but not from a sub.
  bool leaves_scope = false;  // The path at hand is through a block that perl copies the values out of.
};

struct LoopLabels {
  std::string name;
  LabelId next;
  LabelId last;
  std::optional<LabelId> redo;  // Made by the first `redo`.
  bool is_continuing = false;   // Inside its `continue` block.
};

// What a call runs: a sub, or a block that was passed as one, with the variables that it can see.
struct Callee {
  const ast::Sub* sub = nullptr;
  Surroundings surroundings;
  Lexicals captured;
  const ast::Block* block = nullptr;
  bool compares = false;  // The block is `sort`'s, and takes its arguments as $a and $b.
  bool is_inner = false;  // It is written inside another sub.
  std::optional<std::size_t> closure;

  Span span() const { return sub ? sub->span : block->span; }
};

// One call, or the kernel itself.
struct Frame {
  std::optional<Callee> callee;
  Surroundings surroundings;
  std::optional<Span> library_call;  // Errors inside the library are shown at the user's call.
  bool is_inlined = true;
  Lexicals lexicals;
  // What is left of @_: these, then the elements of `rest`, if that is not null.
  std::deque<ExprPtr> arguments;
  ExprPtr rest;
  Values copied;  // The caller's variables and arrays, of which @_ has copies where perl has aliases.
  VariableId first_own{};
  std::size_t shifted = 0;
  Span statement;  // Of the body's own, the one that is being lowered.
  int branch_depth = 0;
  std::optional<int> state_depth;  // That of the `state` initialiser at hand, which runs only once.
  std::vector<LoopLabels> loops;
  LabelId exit{};
  Result result{Context::Void};
};

// Whether a reference that is undef gets a new array or hash, as it does for a subscript or for `push`.
enum class IfUndef { Fail, Make };

// Which missing parts of a list perl creates. Each includes the one before.
enum class Creates { Rows, Slices, Elements };

void check_length(Int128 length, Span span);
// Fails with perl's words for a call with too few or too many arguments.
void require_count(const std::string& name, Span span, std::size_t given, std::size_t least,
                   std::size_t most);

// Whether its signature, if it has one, allows these arguments, or may.
bool can_take(const ast::Sub& sub, const Pieces& arguments);
// An error that ends the run if it is reached.
Stmt refusal(Span span, const std::string& construct, std::string way_round);

struct Lowering;
class ArgumentLowering;
class ArrayFunctions;
class AssignmentLowering;
class BlockFunctions;
class ByteEdits;
class CallLowering;
class ClosureValues;
class Containers;
class Exceptions;
class ExpressionLowering;
class Frames;
class HostCalls;
class Iteration;
class ListAssignmentLowering;
class ListFunctions;
class ListLowering;
class LocalLowering;
class MessageLowering;
class MissingElements;
class MoveGuards;
class Ndarrays;
class NewStrings;
class Objects;
class Overloads;
class Patterns;
class PieceLists;
class RandomDraws;
class Refusals;
class Results;
class StateVariables;
class StatementLowering;
class StringLowering;
class SubLowering;
class Variables;

}  // namespace percuda::core
