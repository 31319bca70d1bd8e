#pragma once

// The names that the rules share with the code that reads their results. Free of PEGTL.

#include <cstdint>

namespace percuda::grammar {

// The kinds of node in a parse tree, each with its children. `[x]` is x or an Absent node; `x?` is x or
// nothing.
enum class Kind : std::uint8_t {
  Absent,
  Name,
  Operator,
  Text,
  Skipped,  // Text that could only be stepped over.

  Number,
  Version,
  Bareword,
  PlainString,   // Text
  Interpolated,  // Text and expressions
  Words,         // Text
  Regex,         // Text
  Substitution,
  Transliteration,  // Text, Text
  Command,
  Heredoc,
  Readline,

  // A sigil and its referent: a Name, a Scalar or a Block.
  Scalar,
  Array,
  Hash,
  Code,
  Glob,
  LastIndex,

  Index,           // head, subscript
  ArrowIndex,      // head, subscript
  Key,             // head, subscript
  ArrowKey,        // head, subscript
  CodeCall,        // head, arguments?
  AmpersandCall,   // Code, arguments?
  MethodCall,      // head, ...
  ArrowArray,      // head
  ArrowLastIndex,  // head
  ArrowSlice,      // head, subscript
  ArrowHash,       // head
  ArrowHashSlice,  // head, subscript
  ArrowOther,      // head, ...

  Parentheses,     // expression?
  AnonymousArray,  // expression?
  AnonymousHash,   // expression?, or a Block that holds it
  Declaration,     // Operator, target, Attribute?
  Call,            // Name, (Block, Handle or Comparator)?, arguments?
  BareCall,        // Name, Operator?: an unknown word that no sure term follows, and whether a sign does.
  Handle,
  Comparator,  // Name or Scalar
  FileTest,
  Do,  // Block or expression
  Eval,
  Goto,
  Return,       // expression?
  LoopControl,  // Operator, (Name or expression)?

  Prefix,      // Operator, operand
  Not,         // operand?
  Postfix,     // operand, Operator
  Binary,      // left, Operator, right
  Relational,  // likewise; these two chain
  Equality,
  Ternary,     // condition, if true, if false
  Assignment,  // target, Operator, value
  Comma,       // items

  Block,     // statements
  Labelled,  // Name, statement?
  Modified,  // expression, Operator, expression
  If,        // Operator, condition, Block, (If or Block)?
  While,     // Operator, [condition], Block, [continuation]
  For,       // [variable], [list], Block, [continuation]; or Absent, [first], [test], [step], Block, [...]
  Use,       // Operator, [Name], [Version], [imports]
  Package,   // Name, Block?
  Format,
  PhaseBlock,
  Try,
  Switch,
  Ellipsis,

  Sub,        // Operator, [Name], Prototype?, attributes, Signature?, [Block or Skipped]
  Prototype,  // Text
  Attribute,  // Name, (Text or Parentheses)?
  Signature,  // Parameters
  Parameter,  // Name, (Operator, default?)?
};

// How a bare word takes its arguments.
enum class WordClass : std::uint8_t {
  Reserved,   // Has a rule of its own, or starts no term.
  Nullary,    // time, pi, a constant
  Unary,      // sqrt: binds tighter than `<`
  List,       // push, floor: takes everything up to `and`
  BlockList,  // map, first: a list after an optional block
  Sort,
  Output,  // print: a list after an optional handle
  Unknown,
};

// What can be wrong with a text. Each has its message in src/syntax/messages.cpp.
enum class Problem : std::uint8_t {
  Expression,
  Operand,
  Colon,
  Semicolon,
  Statement,
  Block,
  Condition,
  LoopList,
  ForSemicolon,
  CloseParenthesis,
  CloseBracket,
  CloseBrace,
  AfterArrow,
  Variable,
  Parameter,
  Module,
  Package,
  Attribute,
  Sub,
  Quote,
  LateAttribute,
  BadDigit,
  UnclosedQuote,
  UnclosedHeredoc,
  TooDeep,
  TooLong,
};

// What a marked rule asks for beyond matching its body. See markers.hpp.
namespace role {
struct Node {
  Kind kind;
  bool adopts_previous;
};
struct Raise {
  Problem problem;
};
struct Word {
  WordClass word_class;
};
struct Delimited {
  bool shares_closer;
};
struct Lookahead {};
struct Nested {};
struct Scope {};
struct Strict {};
struct Recover {};
struct Gap {};
struct LineStart {};
struct LineBreak {};
struct Heredoc {};
struct Prototype {};
struct SubName {};
}  // namespace role

}  // namespace percuda::grammar
