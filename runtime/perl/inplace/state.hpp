#pragma once

// What in-place code has put off doing to perl's stacks. Most of it is undone again before perl would notice:
// a sum is stored, a variable goes out of scope, a call returns.

#include "runtime/perl/inplace/interpreter.hpp"

namespace percuda::perl::inplace {

// Something on the argument stack.
struct Item {
  enum class Kind : std::uint8_t {
    Mark,
    Sv,  // Also an array, a hash, a glob or a sub.
    Integer,
    Unsigned,
    Double,
    Reference,  // Its value is the referent, on which it has no count. In-place code frees nothing.
    Immortal,   // A copy of undef or of a truth value.
  };

  Kind kind = Kind::Mark;
  Value value;  // An Sv has none until it is loaded from its home.
  // The entry of a pad, or the address, of the SV that perl would have here. With none, a number becomes a
  // new mortal.
  Operand home;
  bool is_literal = false;  // The SV at home is a constant of the program.

  static Item sv(const Value& pointer) { return {Kind::Sv, pointer}; }
  static Item integer(const Word& word) { return {Kind::Integer, word}; }
  static Item real(const Real& real) { return {Kind::Double, real}; }

  Word word() const { return Word(value); }
  bool is_number() const { return kind == Kind::Integer || kind == Kind::Unsigned || kind == Kind::Double; }

  bool operator==(const Item& other) const {
    return kind == other.kind && value.operand() == other.value.operand() && home == other.home &&
           is_literal == other.is_literal;
  }
};

// Something on the save stack or the context stack.
struct Scope {
  enum class Kind : std::uint8_t { Variable, Block, Call };

  Kind kind = Kind::Variable;
  Operand variable;  // The entry in the pad of a `my` variable.

  // Of a block or a call:
  OP* entry = nullptr;
  COP* statement = nullptr;  // As in State, at the entry.
  std::size_t height = 0;    // How many items lie below it.
  U8 context = 0;

  // Of a call, whose arguments are the items just below it:
  CV* code = nullptr;
  SV** pad = nullptr;
  std::size_t arguments = 0;
  std::size_t shifted = 0;

  bool operator==(const Scope&) const = default;
};

struct State {
  std::vector<Item> items;  // They belong on top of what perl's stack has.
  std::vector<Scope> scopes;
  COP* statement = nullptr;  // What PL_curcop should be, unless it is.
  // Perl's own stack is as at the start of a statement, and there are no temporaries to free.
  bool is_settled = false;

  bool operator==(const State&) const = default;

  // A copy that outlives the trace.
  State snapshot() const {
    State copy = *this;
    for (Item& item : copy.items) item.value = Value(item.value.operand(), 0);
    return copy;
  }
};

}  // namespace percuda::perl::inplace
