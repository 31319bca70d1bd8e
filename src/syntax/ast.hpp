#pragma once

// Perl as it was written, with spellings of one thing made the same. Nothing is resolved or checked.

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "src/support/diagnostic.hpp"
#include "src/support/number.hpp"
#include "src/support/source.hpp"

namespace percuda::ast {

struct Expr;
struct Stmt;
struct Sub;
using ExprPtr = std::shared_ptr<const Expr>;
using SubPtr = std::shared_ptr<const Sub>;

struct Block {
  Span span;
  std::vector<Stmt> statements;
};

struct NumberLiteral {
  Number value;
};

// Any quoted text, or a bare word before `=>` or alone in a hash subscript. Escapes are decoded;
// interpolated variables and elements are expressions. `qw(a b)` is a List of these.
struct StringLiteral {
  std::vector<std::variant<std::string, ExprPtr>> parts;
};

// The name keeps its sigil: "$v", "@v", "%v", "@_", "$main::x".
struct Variable {
  std::string name;
};

enum class Declarator { My, Our, State, Local };

// `my $v` or `my ($p, undef, @rest)`. Each target is a Variable or a Call of `undef`, or for `local`
// anything.
struct Declaration {
  Declarator declarator;
  std::vector<ExprPtr> targets;
  bool parenthesised = false;
  ExprPtr shared;  // The List in `:Shared(...)`, or null.
};

// Parentheses, even around one item or none, or the comma operator.
struct List {
  std::vector<ExprPtr> items;
};

// `$$r`, `${...}` or `$r->$*`.
struct ScalarDeref {
  ExprPtr reference;
};

// `@$r`, `@{...}` or `$r->@*`.
struct ArrayDeref {
  ExprPtr reference;
};

// In the next three, `array` is a Variable with `@` or an ArrayDeref: `$v[0]` is Element{"@v", 0},
// and `$r->[0]`, `$$r[0]` and `${$r}[0]` are Element{ArrayDeref{"$r"}, 0}. The span of such an
// implied array is the text before the subscript, without the arrow.
struct Element {
  ExprPtr array;
  ExprPtr index;
};
struct LastIndex {
  ExprPtr array;
};
// `array` may also be a List, as in `(1, 2, 3)[$i]`.
struct Slice {
  ExprPtr array;
  ExprPtr indices;
};

// `%$r`, `%{...}` or `$r->%*`.
struct HashDeref {
  ExprPtr reference;
};

// In the next two, `hash` is a Variable with `%` or a HashDeref, in the same way as for arrays.
struct HashElement {
  ExprPtr hash;
  ExprPtr key;
};
struct HashSlice {
  ExprPtr hash;
  ExprPtr keys;
};

struct AnonymousHash {
  std::vector<ExprPtr> items;
};
struct AnonymousArray {
  std::vector<ExprPtr> items;
};
struct AnonymousSub {
  SubPtr sub;
};

// `\&name`.
struct SubReference {
  std::string name;
};

// A `tr` or `y` that changes nothing.
struct CountCharacters {
  ExprPtr target;       // Null for `$_`.
  std::string members;  // Each byte that counts, once and in order.
};

// Any other `tr` or `y`.
struct Transliterate {
  ExprPtr target;            // Null for `$_`.
  std::string members;       // Each byte that it finds, once.
  std::string replacements;  // Of the first members. The others are deleted.
  bool squeezes = false;
  bool gives_copy = false;  // With `r`, it leaves the target alone.
};

// `!` and `not` are both Not. Unary plus leaves no node.
enum class UnaryOp {
  Negate,
  Not,
  Complement,
  Reference,
  PreIncrement,
  PreDecrement,
  PostIncrement,
  PostDecrement
};

struct Unary {
  UnaryOp op;
  ExprPtr operand;
};

// `and` and `or` are And and Or. `^^` is Xor, and `...` is Range. Those up to ShiftRight bind tighter than
// a named unary operator.
enum class BinaryOp {
  Add,
  Subtract,
  Multiply,
  Divide,
  Modulo,
  Power,
  Repeat,
  Concatenate,
  ShiftLeft,
  ShiftRight,
  BitAnd,
  BitOr,
  BitXor,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Equal,
  NotEqual,
  Compare,
  TextLess,
  TextLessEqual,
  TextGreater,
  TextGreaterEqual,
  TextEqual,
  TextNotEqual,
  TextCompare,
  And,
  Or,
  DefinedOr,
  Xor,
  Range,
};

struct Binary {
  BinaryOp op;
  ExprPtr left;
  ExprPtr right;
};

// Two or more chained comparisons, as in `$p < $q <= $r`.
struct Chain {
  std::vector<ExprPtr> operands;
  std::vector<BinaryOp> ops;
};

struct Ternary {
  ExprPtr condition;
  ExprPtr if_true;
  ExprPtr if_false;
};

// `=`, or with an operator `+=` and its like.
struct Assignment {
  std::optional<BinaryOp> op;
  ExprPtr target;
  ExprPtr value;
};

// A call of a sub or of one of perl's functions, with or without parentheses or `&`, or a bare word.
// `block` is the leading block of `map`, `first` and their like; a comparison that `sort` names becomes a
// block that calls it. The first argument of `split` is always a StringLiteral that stands for itself, with "
// " for any run of blanks, or else Unsupported.
struct Call {
  std::string name;
  std::vector<ExprPtr> arguments;
  std::optional<Block> block;
  // `&name(...)` calls the user's sub even if perl has a function of that name, and ignores its prototype.
  bool ampersand = false;
  // The text never declares this bare word, and a sign follows it, as in
  // `name -1`. It was read as a constant. If it proves to be a sub without a `()` prototype, perl read it
  // otherwise.
  bool assumed_constant = false;
  // "STDOUT" or "STDERR", if `print`, `say` or `printf` names one.
  std::string handle;
  // `&name` without parentheses. The one argument is `@_`, and the sub gets that very array, not a copy.
  bool shares_arguments = false;

  // A call of a named method has `->` before its name, and the invocant as its first argument.
  static constexpr std::string_view method_mark = "->";
  std::optional<std::string> method() const {
    return name.starts_with(method_mark) ? std::optional(name.substr(method_mark.size())) : std::nullopt;
  }
};

// `$f->(...)`, `&$f(...)`, `&{...}(...)` or `&$f`.
struct CodeCall {
  ExprPtr code;
  std::vector<ExprPtr> arguments;
  bool shares_arguments = false;  // As in Call.
};

struct Do {
  Block block;
};

// Of a block.
struct Eval {
  Block block;
};

struct Return {
  ExprPtr value;  // May be null.
};

enum class LoopJump { Next, Last, Redo };

struct LoopControl {
  LoopJump jump;
  std::string label;
};

// Valid Perl that has no node of its own, such as a regular expression.
struct Unsupported {
  std::string construct;
  std::string way_round;
  // Only for a call of a method that is in a variable. The operands are the invocant and the arguments, and
  // are not among its children.
  std::string method;
  std::vector<ExprPtr> operands;
};

struct Expr {
  Span span;
  std::variant<NumberLiteral, StringLiteral, Variable, Declaration, List, ArrayDeref, Element, LastIndex,
               Slice, HashDeref, HashElement, HashSlice, AnonymousHash, AnonymousArray, AnonymousSub,
               SubReference, CountCharacters, Transliterate, Unary, Binary, Chain, Ternary, Assignment, Call,
               CodeCall, Do, Eval, ScalarDeref, Return, LoopControl, Unsupported>
      node;

  template <class Node>
  const Node* as() const {
    return std::get_if<Node>(&node);
  }
};

struct ExprStmt {
  ExprPtr expr;
};

// A statement modifier makes an If, While or Foreach that has `is_modifier` set and one statement in its
// body. `elsif` is an If alone in `otherwise`.
struct If {
  ExprPtr condition;
  bool negated = false;  // `unless`
  Block then;
  std::optional<Block> otherwise;
  bool is_modifier = false;
};

// `while`, `until` and the three-part `for`. `do {...} while` is a modifier on a Do.
struct While {
  ExprPtr initialiser;  // Each of the three may be null.
  ExprPtr condition;
  ExprPtr step;
  bool negated = false;  // `until`
  Block body;
  std::optional<Block> continuation;
  bool is_modifier = false;
};

struct Foreach {
  ExprPtr variable;  // A Declaration, a Variable, or null for `$_`.
  ExprPtr list;
  Block body;
  std::optional<Block> continuation;
  bool is_modifier = false;
};

struct BareBlock {
  Block block;
};

// `try {...} catch ($variable) {...}`.
struct Try {
  Block body;
  std::string variable;
  Block handler;
};

// `use` or `no`. For `use v5.36` the module is empty.
struct Use {
  bool enables = true;
  std::string module;
  // Null without a list. The pairs of `use constant {...}` come as a List, with `braced` set.
  ExprPtr imports;
  bool braced = false;
  std::string version;  // As written; may be empty.
  bool implies_strict = false;
  bool implies_warnings = false;  // As `use v5.36` does.
  bool implies_bitwise = false;   // That feature, as `use v5.28` does.
  // The functions of `builtin` that it imports for the rest of the block, by their short names.
  std::vector<std::string_view> builtins;
};

struct Package {
  std::string name;
  std::optional<Block> block;
};

struct SubDefinition {
  SubPtr sub;
};

// A statement outside any sub that the grammar could only step over.
struct Unparsed {
  Diagnostic reason;
};

struct Stmt {
  Span span;
  std::string label;
  std::variant<ExprStmt, If, While, Foreach, BareBlock, Try, Use, Package, SubDefinition, Unparsed> node;

  template <class Node>
  const Node* as() const {
    return std::get_if<Node>(&node);
  }
};

struct Parameter {
  Span span;
  std::string name;       // With its sigil; only the sigil for a placeholder.
  ExprPtr default_value;  // May be null.
};

struct Attribute {
  Span span;
  std::string name;
  std::vector<ExprPtr> arguments;  // Parsed only for `Kernel`.
};

struct Sub {
  Span span;
  Span name_span;    // The word `sub` for an anonymous sub.
  std::string name;  // Empty for an anonymous sub.
  std::optional<std::string> prototype;
  std::optional<std::vector<Parameter>> signature;
  std::vector<Attribute> attributes;
  Block body;
  // Set, with an empty body, if the body could only be stepped over. It matters once a kernel needs the sub.
  std::optional<Diagnostic> unparsed;
};

}  // namespace percuda::ast
