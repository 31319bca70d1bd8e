#pragma once

// The state of typing. Its methods are in this folder's files, by topic.
//
// A Perl variable becomes one typed variable for each sort that it holds, and is converted on the way into
// a point where paths meet. The whole kernel is typed again and again, remembering the kinds at those
// points, until they stop growing; the last round's tree is the result.

#include <functional>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "src/core/lifetimes.hpp"
#include "src/core/updates.hpp"
#include "src/typing/arithmetic.hpp"
#include "src/typing/array_table.hpp"

namespace percuda::typing {

class Typer {
 public:
  Typer(const core::Kernel& source, const Signature& signature);
  ir::Kernel finish() && { return std::move(kernel_); }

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
  };

  // assign_types.cpp
  void type_once();
  void bind_inputs();
  void grid();
  ir::VariableId add_input(std::string name, ir::Type type, ir::Input::From from, std::size_t position,
                           ir::Range range);

  // variables.cpp
  ir::VariableId slot(core::VariableId variable, const ir::Type& type, std::string_view suffix = {});
  bool is_one_whole_array(const Kind& kind) const;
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

  // values.cpp
  Value value(const core::Expr& expr, bool may_be_unsigned = false);
  Value number(const core::Expr& expr, bool may_be_unsigned = false);
  std::vector<Value> numbers(const std::vector<core::ExprPtr>& exprs, bool may_be_unsigned);
  ir::ExprPtr condition(const core::Expr& expr);
  Value operation(const core::Expr& expr, core::Apply apply, bool may_be_unsigned);
  Value form(const core::Expr& expr, core::Form form);
  Value choose(const ir::ExprPtr& condition, Span span, const std::function<Value()>& if_true,
               const std::function<Value()>& if_false);
  Value merge_arms(ir::If arms, const Value& yes, const Value& no, Span span);
  ir::ExprPtr truth(const Value& value) const;
  Value defined(Value value, const core::Expr& expr);
  void require_number(const Value& value, Span span) const;

  // elements.cpp
  Value array(const core::Expr& expr);
  Place place(const core::Expr& element);
  ir::ExprPtr checked_index(const Place& place, const core::Expr& element);
  Value load(const Value& array, const ir::ExprPtr& index, Span span);
  Value element_or_undef(const core::Expr& element);
  Value existing_element(const core::Expr& element);
  void require_writable(const Value& row, Span span);
  Value value_to_store(const Value& row, const core::Expr& source);
  ir::ExprPtr stored_form(const Value& row, const Value& value, Span span);
  void store(const core::Store& store, Span span);
  void store_at(const Value& row, const ir::ExprPtr& index, const Value& value, Span span);
  void update(const core::Update& update, Span span);
  Value new_array(const core::Expr& expr, const std::string& name);
  void fill(const Value& array, const core::Expr& made);

  const core::Kernel& source_;
  const Signature& signature_;
  const core::Lifetimes lifetimes_{source_};
  ir::Kernel kernel_;
  Writer writer_{kernel_};
  Arithmetic arithmetic_{writer_, signature_};
  ArrayTable arrays_{kernel_, signature_.precision};
  std::vector<ir::ArrayId> argument_arrays_;  // By argument; meaningless for scalars.
  std::map<Meeting, Kinds> meetings_;
  bool meetings_grew_ = false;

  // The rest lasts for one round.
  std::optional<Kinds> kinds_;  // Nothing where no path leads.
  std::multimap<core::VariableId, std::pair<std::string_view, ir::VariableId>> slots_;
  std::map<core::LabelId, const core::Stmt*> regions_;
  std::map<const core::Expr*, Value> stand_ins_;  // Inside an update: its old value and its operand.
  int conditional_depth_ = 0;                     // Inside an expression that may not be evaluated.
  std::optional<Diagnostic> error_;               // A later round may know better.
};

}  // namespace percuda::typing
