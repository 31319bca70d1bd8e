#pragma once

// The state of typing. Its methods are in this folder's files, by topic.
//
// A Perl variable becomes one typed variable for each sort that it holds, and is converted on the way into
// a point where paths meet. The whole kernel is typed again and again, remembering the kinds at those
// points, until they stop growing; the last round's tree is the result.

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include "src/core/lifetimes.hpp"
#include "src/core/updates.hpp"
#include "src/specialise/arithmetic.hpp"
#include "src/specialise/array_table.hpp"
#include "src/specialise/list_table.hpp"
#include "src/specialise/strings.hpp"

namespace percuda::specialise {

class Typer {
 public:
  Typer(const core::Kernel& source, const Signature& signature, bool keeps_false);
  // Whether a false that it took for 0 shows, so that it must be typed with `keeps_false`.
  bool loses_false() const { return strings_.shows_false() && !strings_.keeps_false(); }
  Specialised finish() &&;

 private:
  using Kinds = std::map<core::VariableId, Kind>;
  enum class Side { Into, Past };
  // A point where paths meet: the head of a loop, or the end of a statement.
  using Meeting = std::pair<const core::Stmt*, Side>;

  // An element or a row, not yet known to exist.
  struct Place {
    Value array;
    ir::ExprPtr index;
    ir::ExprPtr length;
    ListTable::Field field;
  };

  // Whether a row that is undef is filled in, or is an error because the element's value is needed.
  enum class IfMissing { Make, Fail };

  // All that the calls of a sub pass it, and all that it returns.
  struct SubKinds {
    std::optional<std::vector<Kind>> parameters;  // Nothing until a call is reached.
    std::optional<std::vector<Kind>> results;     // Nothing until its end is.
  };

  // What has an element assigned.
  struct Stored {
    std::set<ListId> lists;
    std::set<ir::ArrayId> arrays;
  };

  // specialise.cpp
  void type_once();
  void bind_inputs();
  std::optional<ir::Generator> generator_slots();
  void bind_input(core::VariableId variable, const std::string& name, std::size_t position, Span span);
  void grid();
  ir::VariableId add_input(std::string name, ir::Type type, ir::Input::From from, std::size_t position,
                           ir::Range range);

  // variables.cpp
  ir::VariableId slot(core::VariableId variable, const ir::Type& type, std::string_view suffix = {});
  bool is_one_whole_array(const Kind& kind) const;
  std::optional<ir::Type> type_of(const Kind& kind, Span span);
  void refuse_mixed(const Kind& kind, Span span);
  Value read(core::VariableId variable, Span span);
  void write(core::VariableId variable, const Value& value, Span span);
  Value widen(const Value& value, const Kind& kind, Span span);
  void go_to(Meeting meeting);
  void continue_from(Meeting meeting);

  // statements.cpp
  ir::Block block(const core::Block& block, std::optional<Meeting> then_to = std::nullopt);
  void statement(const core::Stmt& stmt);
  void branch(const core::Stmt& stmt, const core::If& branch);
  void count(const core::Stmt& stmt, const core::Count& count);
  void die(const core::Die& die, Span span);
  ir::ExprPtr to_format(const Value& given, Span span);
  void print(const core::Print& print, Span span);

  // blocks.cpp
  void choose_block();
  ir::ExprPtr threads_along(int axis, const ir::ExprPtr& cells) const;
  void block_call(const core::BlockCall& call, Span span);
  Value meet(const core::BlockCall& call, Span span);
  Value atomic(const core::BlockCall& call, Span span);
  void check_shared_memory() const;

  // memory_kinds.cpp
  Value sample(const core::Expr& expr);
  void place_parameters();

  // subs.cpp
  void call(const core::Call& call, Span span);
  void type_sub(std::size_t place);
  std::vector<ir::ExprPtr> pass(const std::vector<Value>& values, std::optional<std::vector<Kind>>& kinds,
                                Span span);
  Value receive(const Kind& kind, const std::function<ir::VariableId(const ir::Type&)>& declare, Span span);

  // values.cpp
  Value value(const core::Expr& expr, bool may_be_unsigned = false);
  Value node_value(const core::Expr& expr, bool may_be_unsigned);
  Value number(const core::Expr& expr, bool may_be_unsigned = false);
  std::vector<Value> numbers(const std::vector<core::ExprPtr>& exprs, bool may_be_unsigned);
  ir::ExprPtr condition(const core::Expr& expr);
  Value operation(const core::Expr& expr, core::Apply apply, bool may_be_unsigned);
  Value or_zero(const core::Expr& expr);
  Value equality(const core::Expr& expr, core::Apply apply);
  Value extreme(const core::Expr& expr, core::Apply apply);
  ir::ExprPtr exists_at(const Place& found, const core::Expr& part);
  Value form(const core::Expr& expr, core::Form form);
  Value short_circuit(const core::Expr& expr, core::Form form);
  Value string_operation(const core::Expr& expr, core::TextOp op);
  Value existing(const core::Expr& expr, bool may_be_unsigned = false);
  Value choose(const ir::ExprPtr& condition, Span span, const std::function<Value()>& if_true,
               const std::function<Value()>& if_false);
  Value merge_arms(ir::If arms, const Value& yes, const Value& no, Span span);
  ir::ExprPtr truth(const Value& value);
  Guess guess_of_undef() const;
  bool coerces_undef() const { return silence_.of_undef && signature_.widening.coerces(); }
  Value coerced(Value value, Span span);
  Value given_value(const core::Expr& expr, bool may_be_unsigned = false);
  Value defined(Value value, const core::Expr& expr);
  Value numeric(const Value& value, Span span);

  // elements.cpp
  Value container(const core::Expr& expr, Sort wanted, IfMissing if_missing = IfMissing::Make);
  ir::ExprPtr length(const Value& array);
  Place place(const core::Expr& element, IfMissing if_missing = IfMissing::Make);
  ir::ExprPtr checked_index(const Place& place, const core::Expr& element);
  Value load(const Value& array, const ir::ExprPtr& index, Span span);
  Value element_at(const Place& found, const core::Expr& element);
  Value element_or_undef(const core::Expr& element) { return element_at(place(element), element); }
  Value existing_element(const core::Expr& element, IfMissing if_missing = IfMissing::Fail);
  void require_writable(const Value& row, Span span);
  Value unboxed_for(const Value& row, const Value& number, Span span);
  Value value_to_store(const Value& row, const core::Expr& source);
  ir::ExprPtr stored_form(const Value& row, const Value& value, Span span);
  void store(const core::Store& store, Span span);
  void store_at(const Value& row, const ir::ExprPtr& index, const Value& value, Span span);
  void update(const core::Update& update, Span span);
  Value new_array(const core::Expr& expr, const std::string& name);
  void fill(const Value& array, const core::Expr& made);

  // lists.cpp
  Value as_list(const Value& given, Sort wanted, const core::Expr& expr);
  ir::ExprPtr hole_of(const Kind& list);
  Value item(const Place& place, const ir::ExprPtr& index, const ir::ExprPtr& exists);
  Value made_if_undef(const core::Expr& expr, Sort wanted);
  ir::ExprPtr item_for(const Kind& list, Value value, ListTable::Field field, Span span);
  const core::Stmt* loop_through(const core::Expr& element) const;
  ir::ExprPtr reach(const Place& place, const core::Expr& element);
  void store_in_list(const core::Store& store, const Place& place, ir::Block locate, Span span);
  Value make_list(const Kind& list, const ir::ExprPtr& length);
  Value new_list(const core::Expr& expr);

  // aliases.cpp
  ir::ExprPtr may_be_same(const core::Expr& one, const core::Expr& other);
  ir::ExprPtr may_be_same(const Value& one, const Value& other);
  void refuse_moving_aliased(const Value& list, Span span);
  void guard_moves_in_subs(const core::Expr& array, Span span);
  void create(const core::Expr& part);
  // Each notes an original as it is, and gives what checks it after the call, if the call may change it.
  std::function<void()> watch_variable(const core::Expr& variable, const core::Call& call, Span span);
  std::function<void()> watch_parts(const core::Expr& part, Span span);
  void require_unchanged(const ir::ExprPtr& before, const Value& now, Span span);

  // cells.cpp
  Value cell_of(const core::Expr& expr);
  void push_alias(const Value& list, const core::Expr& cell);
  void require_changeable(const Value& cell, Span span);
  void set_item(const Place& place, const ir::ExprPtr& index, const Value& value, Span span);

  // records.cpp
  ir::ExprPtr is_record(const Value& value, std::string_view key);
  Value reference_name(const core::ExprPtr& operand);
  void refuse_handing_back_records() const;

  // edits.cpp
  void edit(const core::Edit& edit, Span span);
  Value list_to_read(const core::Expr& expr);
  void refill(const Value& typed, const core::Edit& edit, Span span);
  void insert(const Value& list, const core::Edit& edit, Span span);
  void for_each_index(const ir::ExprPtr& first, const ir::ExprPtr& end,
                      const std::function<void(const ir::ExprPtr&)>& trip);
  void note_resize(const Kind& list);

  const core::Kernel& source_;
  const Signature& signature_;
  std::vector<core::Lifetimes> lifetimes_;  // Of each sub, and last of the kernel.
  ir::Kernel kernel_;
  Writer writer_{kernel_};
  Arithmetic arithmetic_{writer_, signature_};
  ArrayTable arrays_{source_, kernel_, signature_.precision};
  ListTable lists_{kernel_, signature_.shapes, source_.keys.size(), arithmetic_.fraction_sort()};
  Strings strings_;
  std::vector<ir::ArrayId> argument_arrays_;  // By argument; meaningless for scalars.
  std::set<ListId> moved_by_subs_;
  std::map<Meeting, Kinds> meetings_;
  std::vector<SubKinds> sub_kinds_;
  std::set<const core::Stmt*> live_counts_;  // Those whose body may change the length of their array.
  std::set<ListId> resized_by_subs_;
  Stored stored_by_subs_;

  bool has_grown_ = false;  // Any of the last six, in this round.

  // The rest lasts for one round.
  const core::Lifetimes* lives_ = nullptr;
  ir::ExprPtr cell_;
  Silence silence_;                               // Of the statement at hand. A grid kernel has none.
  std::set<ListId> resized_;                      // In the innermost Count so far.
  std::vector<const core::Stmt*> loops_through_;  // The Counts around here that go through an array.
  Stored stored_;                                 // In this sub so far.
  std::uint32_t own_labels_ = 0;
  std::optional<Kinds> kinds_;  // Nothing where no path leads.
  std::multimap<core::VariableId, std::pair<std::string_view, ir::VariableId>> slots_;
  std::map<core::LabelId, const core::Stmt*> regions_;
  std::map<const core::Expr*, Value> stand_ins_;  // Inside an update: its old value and its operand.
  int conditional_depth_ = 0;                     // Inside an expression that may not be evaluated.
  std::optional<Diagnostic> error_;               // A later round may know better.
};

}  // namespace percuda::specialise
