#pragma once

#include "runtime/perl/inplace/scalars.hpp"

namespace percuda::perl::inplace {

// Perl's stacks as an op sees them: the real ones, with a State on top. Whatever may guard leaves a state
// from which perl could still do the op.
class Stack : Interpreter {
 public:
  // Takes over the registers that the snapshot names.
  Stack(const Interpreter& interpreter, Scalars& scalars, State snapshot);

  State& state() { return state_; }

  // Makes sure that the top `count` are items of the state, and gives them.
  std::span<Item> top(std::size_t count);
  // The same for all above the top mark, or above the one that is `depth` below it. Nothing if they are many.
  std::optional<std::span<Item>> list(std::size_t depth = 0);
  static constexpr std::size_t longest_list = 6;

  void push(Item item) { state_.items.push_back(std::move(item)); }
  void pop(std::size_t count) { state_.items.resize(state_.items.size() - count); }
  void replace(std::size_t count, Item item);

  // The running sub's pad, and an entry of it.
  Traced<SV**> pad();
  Operand pad_entry(PADOFFSET index);
  Item pad_sv(PADOFFSET index) { return {.kind = Item::Kind::Sv, .home = pad_entry(index)}; }
  // A constant or a glob of an op: in the pad under threads, and else the op's own.
  Item op_sv(SV* own, PADOFFSET index);
  void introduce(PADOFFSET index) { state_.scopes.push_back({.variable = pad_entry(index)}); }

  // The innermost frame that is put off, and the innermost such call.
  Scope* frame();
  Scope* call();
  // What @_ has in that call.
  std::span<Item> arguments();
  // G_VOID, G_SCALAR or G_LIST.
  std::optional<U8> context_of(const OP* op);

  // Gives the item a value that outlasts the variable or the op that it came from, and lasts for as long as a
  // statement inside that many frames.
  bool detach(Item& item, std::size_t frames);
  // For the last use of one of the state's items. It is expiring if it is a temporary that no other item has.
  Item consumed(const Item& item) const;
  // Makes the item an Sv, as perl would have it.
  void make_scalar(Item& item);
  // A reference to the referent, for the rest of the statement.
  Item hold(const Value& referent);
  // The same for an Sv or a Reference, but it takes over a count.
  Item adopt(const Item& item);
  // FREETMPS, for those inside at least that many frames, but for that of one item.
  bool free_temporaries(std::size_t lowest, const Item& spared = {});
  bool end_statement(const Item& spared = {}) { return free_temporaries(state_.frames(), spared); }

  // For an entry of a pad that is about to get another SV.
  void load_from(const Operand& entry);

  // It takes its height and its statement from the state.
  void enter(Scope frame);
  Place<SV*> variable_of(const Scope& loop);
  std::size_t depth_of(const Scope& scope) const { return &scope - state_.scopes.data(); }
  // Ends scopes until `depth` are left. Of the frames' items, only the top `kept` stay.
  bool unwind(std::size_t depth, std::size_t kept = 0);
  // Ends the frame, whose results are on top, perhaps with a mark.
  bool leave(const Scope& frame, std::size_t results, bool is_marked = false);

  // Does all that was put off.
  void flush();

 private:
  bool end_variable(const Operand& entry);
  bool end_innermost_scope();

  Scalars& scalars_;
  State state_;
};

}  // namespace percuda::perl::inplace
