#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "src/core/captures.hpp"
#include "src/core/core.hpp"
#include "src/core/fold.hpp"
#include "src/core/records.hpp"
#include "src/lower/cells.hpp"
#include "src/lower/hindsight.hpp"

namespace percuda::core {

using Values = std::vector<ExprPtr>;

// Whether perl may give a variable or an element itself for it.
bool may_be_alias(const Expr& value);
// `min` or `max`. Perl gives one of the operands itself, but Core only its value.
bool is_extreme(const Expr& value);
// As an original, a part with an undef subscript stands for all the parts of its array or hash.
ExprPtr any_part_of(const ExprPtr& whole, Form part);
bool may_be_string(const ExprPtr& value);

// Builds a kernel's statements in order.
//
// An expression is evaluated where it is used, not where it was made. One that must outlast a side effect
// is first settled or copied.
class Builder {
 public:
  Builder(Kernel& kernel, Hindsight& hindsight)
      : kernel_(kernel), hindsight_(hindsight), block_(&kernel.body) {}

  enum class Mutability { Writable, ReadOnly };
  VariableId declare(std::string name, Mutability mutability = Mutability::Writable);
  // One from outside the kernel, which precedes all code wherever it is first mentioned.
  VariableId declare_outer(std::string name, Mutability mutability);
  VariableId temporary() { return declare({}, Mutability::ReadOnly); }
  // The sub that the variables declared from now on belong to; nothing for the kernel.
  std::optional<std::size_t> owner;
  // That of the statements that are emitted from now on.
  Silence silence;
  // The code at hand belongs to a class that overloads operators, and so its parts are taken for plain
  // numbers.
  bool parts_are_plain = false;
  // Sets up the outer variables and constants that the kernel reads, ahead of its own code.
  Block prologue;
  const Owners& owners() const { return owners_; }
  LabelId label() { return LabelId{labels_++}; }
  bool is_writable(VariableId variable) const { return history(variable).mutability == Mutability::Writable; }

  ExprPtr literal(Span span, std::string bytes);
  // A constant as the Literal that it is as a hash's key, which joins the kernel's keys. Anything else as it
  // is.
  ExprPtr key(const ExprPtr& value);
  ExprPtr key(Span span, std::string_view bytes) { return key(literal(span, std::string(bytes))); }
  ExprPtr entry(const ExprPtr& hash, std::string_view bytes);
  // A test for one of the keys in core/records.hpp.
  ExprPtr is_record(const ExprPtr& value, std::string_view bytes);

  // A reference to a writable variable, which will live in a cell.
  ExprPtr cell_of(const ExprPtr& variable);
  // In a kernel that has aliases: a reference to the very scalar that perl has for the value.
  ExprPtr cell_for(const ExprPtr& value);
  ExprPtr content_of(const ExprPtr& cell) { return entry(cell, cell_key); }
  // Asks for a kernel with aliases. False if this is one already, or a grid kernel.
  bool ask_for_aliases() const;
  const Cells& cells() const { return cells_; }
  ExprPtr new_cell(const ExprPtr& value, bool is_fixed);
  // `local` makes another scalar. If the variable has a cell too, that calls for Need::LocalCells.
  void note_local(const ExprPtr& variable);
  // With that need, an outer scalar as the content of its present cell. Anything else as it is.
  ExprPtr through_local_cell(const ExprPtr& scalar);
  bool is_outer(VariableId variable) const { return history(variable).is_outer; }

  void emit(Span span, decltype(Stmt::node) node);
  std::size_t statement_count() const { return statements_; }
  bool is_full() const;  // Then every `emit` is refused.
  void splice(Block block);
  // Runs `build` and returns what it emitted, in place of emitting it.
  Block capture(const std::function<void()>& build);
  // Emits what `build` does. If that is anything at all, `earlier` are settled first.
  void after(Values& earlier, const std::function<void()>& build);
  // The same for a variable or an element that is still to be assigned. Gives it, settled if need be.
  ExprPtr place_before(const ExprPtr& place, const std::function<void()>& build);
  void branch(const ExprPtr& condition, Block then, Block otherwise = {});

  // The value as it is now.
  ExprPtr copy(const ExprPtr& value);
  // What perl would have on its stack now: a variable or an element stays itself, and sees later changes.
  ExprPtr settle(const ExprPtr& value);
  // For a value that is mentioned twice: settles it if it is large, since nesting would double it each time.
  ExprPtr share(const ExprPtr& value);
  // As `copy`, for an array. In a grid kernel rows never change, so a row stays a row of its array.
  ExprPtr hold_array(const ExprPtr& array);

  // stand_ins.cpp. `max`, `first`, `grep` and `sort` give perl the very variables that they were given, and
  // us only copies. The holder is a temporary, or an array, with a copy of the item, which is settled.
  void note_stand_in(const Expr& holder, const ExprPtr& item);
  // The holder has copies of any of the elements or entries of a held array or hash.
  void note_stand_ins(const Expr& holder, const ExprPtr& whole, Form part);
  // A copy that is noted as one; or with aliases, the very scalar.
  ExprPtr stand_in(const ExprPtr& value);
  bool stands_in(VariableId holder) const { return !history(holder).originals.empty(); }
  void forget_originals(VariableId holder) { history(holder).originals.clear(); }
  // What the value is such a copy of, or will be once it is copied.
  Values originals_of(const ExprPtr& value, bool is_copied = false) const;
  // Fails if the effects assign to one of those, or has them fail where only the run can tell.
  void refuse_changing_originals(const ExprPtr& value, Block& effects) const;
  // The same for the loop that makes the copies, which may change its own variables and its `$_`.
  void refuse_changing_originals(const ExprPtr& value, Block& effects, VariableId first_own) const;
  // A test of whether a store to the place would change the original, which is an element or an entry.
  ExprPtr test_of_change(const ExprPtr& place, const ExprPtr& original) const;

  // ties.cpp. Perl sees a typed array through a tie. Its scalar for an element keeps the first value that it
  // fetches, whatever is then stored by another name.
  void note_fetched(const ExprPtr& item);
  // The same if the test surely reads the item.
  void note_fetched(const ExprPtr& item, const Expr& test);
  void note_fetched_originals(const Expr& holder);
  // Mentioning this one, unlike `$v[0]`, fetches nothing.
  void note_alias(const ExprPtr& item) {
    if (item->is(Form::Element)) aliases_.insert(item->operands[1]);
  }
  // Has the code fail if it stores to that element of a typed array between two reads of the alias.
  void refuse_stale_alias(const ExprPtr& alias, Block& code) const;
  // The same for an operand that is read before the effects, and used after them.
  void refuse_stale_operand(const ExprPtr& operand, Block& effects) const;
  // Guards each store to the typed array, unless it goes through this very node.
  void guard_fetched_elements(const ExprPtr& array, Block& code) const;

  VariableId next_variable() const { return static_cast<VariableId>(histories_.size()); }
  bool is_own_array(const Expr& part, VariableId first_own) const;
  // Whether it is a list of the lowering's own, which no code of the user's can name.
  bool is_made_for_list(const Expr& array) const;
  // Whether the block may change a variable or an array that it did not make.
  bool changes_what_precedes(const Block& block, VariableId first_own) const;
  // Whether it may move the elements of an array that it did not make.
  bool edits_what_precedes(const Block& block, VariableId first_own) const;
  // Whether it assigns to an element of such an array, and surely takes none away.
  bool stores_without_moving(const Block& block, VariableId first_own) const;

  // The number of the closure that the value is, if it is known to be one.
  std::optional<std::size_t> closure_in(const Expr& value) const;
  bool is_assigned(VariableId variable) const { return history(variable).assignments > 0; }
  bool was_given_undef(VariableId variable) const { return history(variable).was_given_undef; }

  // These two are guesses, from what has been lowered so far.
  bool may_be_object(const Expr& value) const;
  ExprPtr likely_literal(const ExprPtr& value) const;  // Null if there is none.
  void note_counter(VariableId counter) { history(counter).has_value = true; }

  // The constant, if the value is a finished temporary that was given one and nothing else.
  ExprPtr constant_held_by(const ExprPtr& value) const;
  // The value of an expression of constants and, in a grid kernel, of variables that were only ever given
  // one.
  std::optional<Number> known_number(const ExprPtr& value);
  // Fails if a variable that `known_number` relied on was changed afterwards.
  void check_known_numbers() const;

 private:
  struct History {
    Mutability mutability;
    int assignments = 0;
    ExprPtr first_value;
    std::optional<Span> relied_on;
    std::optional<std::size_t> closure;
    bool was_given_undef = false;
    bool has_value = false;  // It was given something else.
    bool was_given_object = false;
    bool is_outer = false;
    bool is_localised = false;
    Values originals;
  };

  const History& history(VariableId variable) const { return histories_[static_cast<std::size_t>(variable)]; }
  History& history(VariableId variable) { return histories_[static_cast<std::size_t>(variable)]; }
  void find_originals(const ExprPtr& value, bool is_copied, Values& originals) const;
  static bool is_among(const Expr& value, const std::set<ExprPtr>& subscripts) {
    return value.is(Form::Element) && subscripts.contains(value.operands[1]);
  }
  ExprPtr unless_tied(const ExprPtr& original) const;
  void refuse_stale(const ExprPtr& alias, Block& code, bool is_read_before, bool is_read_after) const;
  void guard_store(const Stmt& stmt, const ExprPtr& original, const Die& guard, Block& guards) const;
  bool is_own(VariableId variable, VariableId first_own) const {
    return variable >= first_own && !history(variable).is_outer;
  }
  bool stores_closure(const Stmt& stmt) const;
  bool is_callers(const Expr& value) const;
  void refuse_changing(const Values& originals, Block& effects, bool spares_topic) const;
  void check_localised_cell(VariableId variable) const;
  void note_assignment(const Assign& assign, Span span);
  ExprPtr with_known_variables(const ExprPtr& value, int depth, Values& relied_on) const;
  std::vector<const Edit*> outer_edits(const Block& block, VariableId first_own) const;
  ExprPtr settle_choice(Span span, const ExprPtr& condition, const ExprPtr& if_true, const ExprPtr& if_false);
  void branch_on(const ExprPtr& condition, bool truth, Block body);

  Kernel& kernel_;
  Hindsight& hindsight_;
  Block* block_;
  Cells cells_;
  std::vector<History> histories_;
  // These two have elements by the nodes of their subscripts.
  std::set<ExprPtr> fetched_;
  std::set<ExprPtr> aliases_;
  Owners owners_;
  std::uint32_t labels_ = 0;
  std::size_t statements_ = 0;
};

}  // namespace percuda::core
