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
    Reference,  // Its value is the referent, which a Temporary keeps alive.
    Immortal,   // A copy of undef or of a truth value.
  };

  Kind kind = Kind::Mark;
  Value value;  // An Sv has none until it is loaded from its home.
  // The entry of a pad, or the address, of the SV that perl would have here. With none, a number becomes a
  // new mortal.
  Operand home;
  bool is_literal = false;   // The SV at home is a constant of the program.
  bool is_expiring = false;  // A copy may take its string. That is never so for an item of a State.

  static Item sv(const Value& pointer) { return {Kind::Sv, pointer}; }
  static Item integer(const Word& word) { return {Kind::Integer, word}; }
  static Item real(const Real& real) { return {Kind::Double, real}; }

  static Item none() { return sv(Traced<SV*>(nullptr)); }

  static bool is_mark(const Item& item) { return item.kind == Kind::Mark; }

  bool is_none() const { return value.is_constant() && value.bits() == 0; }
  Word word() const { return Word(value); }
  bool is_number() const { return kind == Kind::Integer || kind == Kind::Unsigned || kind == Kind::Double; }

  bool operator==(const Item& other) const {
    return kind == other.kind && value.operand() == other.value.operand() && home == other.home &&
           is_literal == other.is_literal;
  }
};

// Something on the save stack or the context stack. All but a variable are frames.
struct Scope {
  enum class Kind : std::uint8_t {
    Variable,
    Block,
    Loop,     // With a condition, or a bare block.
    Foreach,  // Over a range or an array.
    Sum,      // `sum map {...}` over one of those. The sum so far is the item below its own.
    Call,
  };

  Kind kind = Kind::Variable;
  Operand variable;  // The entry in the pad of a `my` variable, or of a loop's.

  // Of a frame:
  OP* entry = nullptr;        // For a Sum, the op that would have pushed the list.
  COP* statement = nullptr;   // As in State, at the entry.
  std::size_t height = 0;     // How many items lie below it.
  std::size_t own_items = 0;  // How many of those are its Iterator, or a call's mark and arguments.
  U8 context = 0;

  // Of a call:
  CV* code = nullptr;
  SV** pad = nullptr;
  std::size_t shifted = 0;

  bool is_frame() const { return kind != Kind::Variable; }
  bool has_iterator() const { return kind == Kind::Foreach || kind == Kind::Sum; }
  std::size_t bottom() const { return height - own_items; }
  bool operator==(const Scope&) const = default;
};

// The items that keep the place of a Foreach or a Sum. What is not needed is a constant null.
struct Iterator {
  Item saved;     // The SV that the variable had. A range counts in the SV of a `my` variable itself.
  Item position;  // The present number, or index.
  Item last;
  Item array;  // It has a count on that.
  Item glob;   // Of a variable that is not in the pad.

  static constexpr std::size_t size = 5;
};

// An Iterator's values, on their way to perl.
struct Progress {
  SV* saved;
  IV position;
  IV last;
  SV* array;
  GV* glob;
  SV* hidden;  // The present item, if an inner loop has `$_` now.
};

// One count on what perl would keep alive until the end of the statement.
struct Temporary {
  Value referent;
  bool is_reference = true;  // Perl would have a reference to it as its temporary, and not the very scalar.
  std::size_t frames = 0;    // How many are around that statement.
  // It was passed to a sub. Perl then keeps it past the end of the next block or call that gives a value.
  bool was_argument = false;

  bool operator==(const Temporary& other) const {
    return referent.operand() == other.referent.operand() && is_reference == other.is_reference &&
           frames == other.frames && was_argument == other.was_argument;
  }
};

struct State {
  std::vector<Item> items;  // They belong on top of what perl's stack has.
  std::vector<Scope> scopes;
  std::vector<Temporary> temporaries;
  COP* statement = nullptr;  // What PL_curcop should be, unless it is.
  // Perl's own stack is as at the start of a statement, and it has no temporaries to free.
  bool is_reset = false;

  bool operator==(const State&) const = default;

  std::size_t frames() const { return std::ranges::count_if(scopes, &Scope::is_frame); }

  Iterator iterator_of(const Scope& scope) const {
    const Item* const own = &items[scope.bottom()];
    return {own[0], own[1], own[2], own[3], own[4]};
  }

  // A copy that outlives the trace.
  State snapshot() const {
    State copy = *this;
    for (Item& item : copy.items) item.value = Value(item.value.operand(), 0);
    for (Temporary& held : copy.temporaries) held.referent = Value(held.referent.operand(), 0);
    return copy;
  }
};

}  // namespace percuda::perl::inplace
