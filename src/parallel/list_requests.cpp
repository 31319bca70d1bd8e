#include "src/parallel/list_requests.hpp"

#include <algorithm>

#include "src/analysis/uses.hpp"
#include "src/parallel/host_calls.hpp"
#include "src/parallel/list_uses.hpp"
#include "src/parallel/lists/classes.hpp"
#include "src/parallel/lists/copies.hpp"
#include "src/passes/fetch_arrays.hpp"

namespace percuda::parallel {
namespace {

bool is_loop(const Stmt& stmt) { return stmt.as<ir::For>() || stmt.as<ir::Loop>(); }

// The lists whose numbers a statement may use. No variable stands for all lists.
class ListNeeds {
 public:
  // With the statements in it, if it is a loop.
  explicit ListNeeds(const Stmt& stmt) {
    if (!is_loop(stmt)) {
      note(stmt);
      return;
    }
    const std::span whole(&stmt, 1);
    fresh_ = fresh_lists_in(whole);
    changing_ = ir::variables_set_in(whole);
    ir::for_each_stmt(whole, [&](const Stmt& inner) {
      note(inner);
      if (routine_in(inner, Routine::Offload)) are_written[std::nullopt] = true;
    });
  }

  std::map<std::optional<VariableId>, bool> are_written;

 private:
  void note(const ir::Expr& list, bool is_written) {
    const std::optional<VariableId> variable = variable_of(list);
    if (variable && fresh_.contains(*variable)) return;
    are_written[variable && !changing_.contains(*variable) ? variable : std::nullopt] |= is_written;
  }

  void note(const Stmt& stmt) {
    ir::for_each_node(stmt, [&](const ExprPtr& node) {
      if (node->is(Intrinsic::IntegerAt) || node->is(Intrinsic::FractionAt)) note(*node->operands[0], false);
    });
    if (stmt.as<ir::Call>()) are_written[std::nullopt] = true;
    const auto* const edit = stmt.as<ir::Perform>();
    if (!edit || edit->operands.empty() || !is_list_typed(*edit->operands[0])) return;
    const bool takes_item =
        stores_item(*edit) || edit->routine == Routine::Add || edit->routine == Routine::Reach;
    if (takes_item && std::holds_alternative<ir::Handle>(edit->operands.back()->type)) return;
    for (const ExprPtr& operand : edit->operands) {
      if (is_list_typed(*operand)) note(*operand, &operand == edit->operands.data());
    }
  }

  ir::VariableSet fresh_;
  ir::VariableSet changing_;
};

class RequestWriter {
 public:
  explicit RequestWriter(Parallelised& code) : code_(code), host_(code.host) {}

  std::set<std::size_t> run() && {
    host_.body = outside_steps(host_.body);
    return std::move(keepers_);
  }

 private:
  bool takes_steps(const Stmt& stmt) const {
    return is_loop(stmt) && std::ranges::count(code_.step_loops, stmt.span) > 0 && ir::has_offload({stmt});
  }

  Block outside_steps(const Block& block) {
    Block out;
    for (const Stmt& stmt : block) {
      if (!takes_steps(stmt)) {
        out.push_back(ir::with_blocks(stmt, [&](const Block& inner) { return outside_steps(inner); }));
        continue;
      }
      may_have_lists_ = ir::add_variable(host_, "may_have_lists", Primitive::Bool);
      exits_ = ir::labels_left_by({&stmt, 1});
      out.push_back(assign(may_have_lists_, ir::boolean(false), stmt.span));
      ir::append(out, within_steps({stmt}));
      if (stmt.as<ir::For>()) out.push_back(fetching(std::nullopt, true, stmt.span));
    }
    return out;
  }

  Block within_steps(const Block& block) {
    Block out;
    for (const Stmt& stmt : block) {
      const bool is_whole = is_loop(stmt) && !takes_steps(stmt);
      Block code;
      // The head of a loop of steps is like that of a branch.
      const Stmt head = is_whole ? stmt : ir::with_blocks(stmt, [](const Block&) { return Block{}; });
      std::map<std::optional<VariableId>, bool> needs = ListNeeds(head).are_written;
      if (std::ranges::any_of(ir::labels_left_by({&head, 1}),
                              [&](ir::LabelId label) { return exits_.contains(label); }))
        needs = {{std::nullopt, true}};
      for (const auto& [list, is_written] : needs) code.push_back(fetching(list, is_written, stmt.span));
      code.push_back(
          is_whole ? stmt : ir::with_blocks(stmt, [&](const Block& inner) { return within_steps(inner); }));
      if (const ir::Perform* const request = routine_in(stmt, Routine::Offload)) {
        keepers_.insert(static_cast<std::size_t>(request->operands[0]->range.least));
        code.push_back(assign(may_have_lists_, ir::boolean(true), stmt.span));
      }
      ir::append(out, copies_numbers(stmt) ? copying(stmt, std::move(code)) : std::move(code));
    }
    return out;
  }

  static bool copies_numbers(const Stmt& stmt) {
    const ir::Perform* const splice = routine_in(stmt, Routine::Splice);
    return splice && (is_append(*splice) || replaces_all(*splice)) && variable_of(*splice->operands[0]) &&
           variable_of(*splice->operands[3]) && splice->operands[4]->range == splice->operands[5]->range &&
           splice->operands[4]->range.greatest <= ir::index_of(Holds::Fractions);
  }

  Stmt fetching(std::optional<VariableId> list, bool is_written, Span span) {
    const ExprPtr address =
        list ? ir::call(Intrinsic::UnboxSigned, {boxed(ir::read(host_, *list))}) : word(0);
    Block code;
    const ExprPtr answer =
        request(host_, static_cast<std::int64_t>(is_written ? ListRequest::Write : ListRequest::Read),
                address, code, span);
    code.push_back(assign(may_have_lists_, as_type(Primitive::Bool, answer), span));
    return when(ir::read(host_, may_have_lists_), std::move(code), span);
  }

  Block copying(const Stmt& stmt, Block otherwise) {
    const std::vector<ExprPtr>& operands = stmt.as<ir::Perform>()->operands;
    const Span span = stmt.span;
    const VariableId is_done = ir::add_variable(host_, "", Primitive::Bool);
    Block asking{{span, ir::Perform{Routine::Pass, {word(0), boxed(operands[0])}}},
                 {span, ir::Perform{Routine::Pass, {word(1), boxed(operands[3])}}}};
    const ExprPtr answer =
        request(host_, static_cast<std::int64_t>(ListRequest::Copy), word(0), asking, span);
    asking.push_back(assign(is_done, as_type(Primitive::Bool, answer), span));
    const ExprPtr leaves_none = is_equal(operands[2], ir::call(Intrinsic::Length, {operands[0]}));
    return {assign(is_done, ir::boolean(false), span),
            when(both(ir::read(host_, may_have_lists_), leaves_none), std::move(asking), span),
            when(negated(ir::read(host_, is_done)), std::move(otherwise), span)};
  }

  Parallelised& code_;
  ir::Kernel& host_;
  std::set<std::size_t> keepers_;
  // Of the outermost loop of steps at hand.
  VariableId may_have_lists_{};
  std::set<ir::LabelId> exits_;
};

}  // namespace

std::set<std::size_t> add_list_requests(Parallelised& code) { return RequestWriter(code).run(); }

}  // namespace percuda::parallel
