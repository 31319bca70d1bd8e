#include "src/parallel/call_loop.hpp"

#include <algorithm>
#include <ranges>

#include "src/analysis/uses.hpp"
#include "src/parallel/lists/boxes.hpp"
#include "src/parallel/lists/classes.hpp"
#include "src/parallel/lists/copies.hpp"

namespace percuda::parallel {
namespace {

bool has_call(const Stmt& stmt) {
  return find_stmt(std::span(&stmt, 1), [](const Stmt& inner) { return inner.as<ir::Call>(); });
}

// Replaces each variable that has one short formula in terms of `fixed` with that formula.
void forward_formulas(SubCopy& sub, const ir::VariableSet& fixed) {
  constexpr int most_nodes = 8;
  Block& body = sub.body;
  std::map<VariableId, int> assignments = count_assignments(body);
  for (const VariableId result : sub.results) ++assignments[result];
  for (const auto& [position, parameter] : sub.parameters) ++assignments[parameter];
  std::map<VariableId, ExprPtr> formulas;
  const auto in_full = [&](const ExprPtr& node) {
    const auto formula = node->as<ir::Read>() ? formulas.find(*variable_of(*node)) : formulas.end();
    return formula == formulas.end() ? node : formula->second;
  };
  const auto varies = [&](const ir::Expr& node) {
    return node.is(Op::Load) || (node.as<Intrinsic>() && ir::reads_lists(*node.as<Intrinsic>())) ||
           (node.as<ir::Read>() && !fixed.contains(*variable_of(node)));
  };
  ir::for_each_stmt(body, [&](const Stmt& stmt) {
    const auto* const only = stmt.as<ir::Assign>();
    if (!only || assignments[only->variable] != 1) return;
    const ExprPtr value = ir::rewrite_bottom_up(only->value, in_full);
    if (!any_node(value, varies) && ir::count_nodes({assign(only->variable, value)}) <= most_nodes)
      formulas[only->variable] = value;
  });
  erase_statements(body, [&](const Stmt& stmt) {
    return stmt.as<ir::Assign>() && formulas.contains(stmt.as<ir::Assign>()->variable);
  });
  ir::rewrite_bottom_up(body, in_full);
}

// A parameter that a sub only hands on to itself is the same in all its calls. Gives the code that sets
// those.
Block take_fixed_parameters(SubCopy& sub, const ir::Call& first_call, Span span) {
  Block code;
  ir::VariableSet fixed;
  const SubCopy original = sub;
  std::erase_if(sub.parameters, [&](const auto& parameter) {
    SubCopy trial = original;
    forward_formulas(trial, {parameter.second});
    const auto changes_it = [&](const Stmt& stmt) {
      const auto* call = stmt.as<ir::Call>();
      return call && variable_of(*call->arguments[parameter.first]) != parameter.second;
    };
    if (ir::variables_set_in(trial.body).contains(parameter.second) || find_stmt(trial.body, changes_it))
      return false;
    code.push_back(assign(parameter.second, first_call.arguments[parameter.first], span));
    fixed.insert(parameter.second);
    return true;
  });
  forward_formulas(sub, fixed);
  return code;
}

// Whether a reference may get out of a call, to a list that it has not made or as its result.
bool lets_lists_out(const ir::Kernel& kernel, const SubCopy& sub) {
  const ir::VariableSet fresh = fresh_lists_in(sub.body);
  const auto stores_reference = [&](const Stmt& stmt) {
    const auto* perform = stmt.as<ir::Perform>();
    if (!perform || perform->operands.size() < 2 || !is_list_typed(*perform->operands[0])) return false;
    const std::optional<VariableId> target = variable_of(*perform->operands[0]);
    if (target && fresh.contains(*target)) return false;
    if (perform->routine == Routine::Splice)
      return perform->operands[4]->range.least >= ir::index_of(Holds::Lists);
    const ir::Expr& item = *perform->operands.back();
    return is_list_typed(item) || (is_boxed(item) && !number_boxed_by(item));
  };
  const auto is_handle = [&](VariableId result) {
    return std::holds_alternative<ir::Handle>(kernel[result].type);
  };
  return std::ranges::any_of(sub.results, is_handle) || find_stmt(sub.body, stores_reference);
}

class LoopWriter {
 public:
  LoopWriter(ir::Kernel& kernel, std::map<std::size_t, SubCopy> subs, Span span, std::uint32_t& next_label)
      : kernel_(kernel), subs_(std::move(subs)), span_(span), next_label_(next_label) {
    for (const auto& [number, sub] : subs_) {
      for (const auto& [position, parameter] : sub.parameters) arguments_[parameter] = twin_of(parameter);
      const ExprPtr is_called = is_equal(read(callee_), word(number));
      body_ = body_.empty() ? sub.body : Block{{span, ir::If{is_called, sub.body, body_}}};
    }
    liveness_.emplace(body_);
    own_ = ir::variables_set_in(body_);
    for (const auto& [parameter, argument] : arguments_) own_.insert(parameter);
  }

  CallLoop write(const ir::Call& call) && {
    stack_.frees_lists =
        std::ranges::none_of(subs_, [&](const auto& sub) { return lets_lists_out(kernel_, sub.second); });
    Block running = resumable(body_);
    running.push_back(when(is_equal(read(caller_), word(0)), {{span_, ir::Leave{stack_.whole}}}, span_));
    running.push_back(assign(site_, read(caller_), span_));

    Block trip{choice_of_start(), {span_, ir::Region{trip_, std::move(running)}}};
    Block code{assign(site_, word(0), span_), assign(caller_, word(0), span_)};
    ir::append(code, passing(call));
    code.push_back(
        {span_, ir::Region{stack_.whole, {{span_, ir::Loop{with_blanks(std::move(trip), within_call())}}}}});
    ir::append(code, taking_results(call));
    const ir::VariableSet all =
        ir::variables_set_in(std::span(code).first(code.size() - call.results.size()));
    return {with_blanks(std::move(code), all), std::move(stack_)};
  }

 private:
  ExprPtr read(VariableId variable) const { return ir::read(kernel_, variable); }
  ExprPtr is_starting() const { return is_equal(read(site_), word(0)); }
  // Whether the trip is not on its way to a site that is yet to be numbered.
  ExprPtr is_not_later() const { return is_at_most(read(site_), word(stack_.frames.size())); }
  ir::LabelId new_label() { return static_cast<ir::LabelId>(next_label_++); }
  VariableId twin_of(VariableId variable) {
    return ir::add_variable(kernel_, "", ir::Type(kernel_[variable].type));
  }

  // The variables that no trip gets from the one before.
  ir::VariableSet within_call() const {
    ir::VariableSet within = own_;
    for (const SubCopy& sub : subs_ | std::views::values) {
      for (const VariableId result : sub.results) within.erase(result);
    }
    return within;
  }

  // A variable that is set in code which may be skipped would seem to come from before.
  Block with_blanks(Block code, const ir::VariableSet& variables) const {
    Block blanks;
    for (const VariableId variable : ir::VariableSet(ir::Liveness(code).at_start_of(code))) {
      const ir::Type& type = kernel_[variable].type;
      if (variables.contains(variable) && !std::holds_alternative<ir::ArrayType>(type))
        blanks.push_back(assign(variable, blank_of(type), span_));
    }
    ir::append(blanks, std::move(code));
    return blanks;
  }

  Block passing(const ir::Call& call) const {
    Block code{assign(callee_, word(call.sub), span_)};
    for (const auto& [position, parameter] : subs_.at(call.sub).parameters)
      code.push_back(assign(arguments_.at(parameter), call.arguments[position], span_));
    return code;
  }

  Block taking_results(const ir::Call& call) const {
    Block code;
    for (std::size_t at = 0; at < call.results.size(); ++at)
      code.push_back(assign(call.results[at], read(subs_.at(call.sub).results[at]), span_));
    return code;
  }

  Stmt choice_of_start() const {
    Block entering;
    for (const auto& [parameter, argument] : arguments_)
      entering.push_back(assign(parameter, read(argument), span_));
    Block returning;
    for (std::size_t at = 0; at < restorers_.size(); ++at) {
      const ExprPtr is_site = is_equal(read(site_), word(at + 1));
      returning = {at == 0 ? restorers_[at] : Stmt{span_, ir::If{is_site, {restorers_[at]}, returning}}};
    }
    return {span_, ir::If{is_starting(), std::move(entering), std::move(returning)}};
  }

  Block call_site(const Stmt& stmt) {
    const auto& call = *stmt.as<ir::Call>();
    ir::VariableSet needed{caller_};
    std::ranges::set_intersection(liveness_->after(stmt), own_, std::inserter(needed, needed.end()));
    Block leaving = passing(call);
    for (const auto& [counter, position] : positions_) {
      needed.erase(counter);
      needed.insert(position);
      leaving.push_back(assign(position, read(counter), stmt.span));
    }
    for (const VariableId result : call.results) needed.erase(result);
    const CallStack::Frame frame = stack_.frames.emplace_back(CallStack::Frame{new_label(), new_label()});
    ir::Region saving{frame.saving};
    ir::Region restoring{frame.restoring};
    for (const VariableId variable : needed) {
      const VariableId saved = twin_of(variable);
      saving.body.push_back(assign(saved, read(variable), stmt.span));
      restoring.body.push_back(assign(variable, read(saved), stmt.span));
    }
    restorers_.push_back({stmt.span, std::move(restoring)});

    ir::append(leaving, {{stmt.span, std::move(saving)},
                         assign(caller_, word(stack_.frames.size()), stmt.span),
                         {stmt.span, ir::Leave{trip_}}});
    Block code{when(is_starting(), std::move(leaving), stmt.span), assign(site_, word(0), stmt.span)};
    ir::append(code, taking_results(call));
    return code;
  }

  // The statement has a call in it.
  Block resumable(const Stmt& stmt) {
    if (stmt.as<ir::Call>()) return call_site(stmt);
    if (const auto* branch = stmt.as<ir::If>()) {
      Block then = resumable(branch->then);
      const ExprPtr condition = ir::apply(Op::Select, {is_starting(), branch->condition, is_not_later()});
      return {{stmt.span, ir::If{condition, std::move(then), resumable(branch->otherwise)}}};
    }
    const auto* const counted = stmt.as<ir::For>();
    if (counted) positions_[counted->counter] = twin_of(counted->counter);
    Stmt made = ir::with_blocks(stmt, [&](const Block& inner) { return resumable(inner); });
    if (!counted) return {std::move(made)};
    const VariableId position = *own_.insert(positions_.extract(counted->counter).mapped()).first;
    Block code;
    const ExprPtr first = ir::apply(Op::Select, {is_starting(), counted->begin, read(position)});
    made.as<ir::For>()->begin = hold(kernel_, first, code, stmt.span);
    code.push_back(std::move(made));
    return code;
  }

  // A trip that goes back in does so before the end of the last statement that has a call.
  Block resumable(const Block& block) {
    Block code;
    auto rest = block.begin();
    for (auto next = std::ranges::find_if(block, has_call); next != block.end();) {
      if (next != rest) code.push_back(when(is_starting(), Block(rest, next), rest->span));
      Block calling = resumable(*next);
      rest = next + 1;
      next = std::find_if(rest, block.end(), has_call);
      ir::append(code, next == block.end() ? std::move(calling)
                                           : Block{when(is_not_later(), std::move(calling), span_)});
    }
    code.insert(code.end(), rest, block.end());
    return code;
  }

  ir::Kernel& kernel_;
  const std::map<std::size_t, SubCopy> subs_;
  Span span_;
  std::uint32_t& next_label_;
  CallStack stack_{new_label()};
  const ir::LabelId trip_ = new_label();
  // Sites count from 1. These are the one that the trip is going back to, and the one that made the running
  // call.
  const VariableId site_ = ir::add_variable(kernel_, "site", Primitive::I64);
  const VariableId caller_ = ir::add_variable(kernel_, "caller", Primitive::I64);
  const VariableId callee_ = ir::add_variable(kernel_, "callee", Primitive::I64);
  std::map<VariableId, VariableId> arguments_;  // By parameter.
  Block body_;
  std::optional<ir::Liveness> liveness_;
  ir::VariableSet own_;
  // For the counter of each loop around the statement at hand: where it is to go on.
  std::map<VariableId, VariableId> positions_;
  Block restorers_;  // By site.
};

}  // namespace

CallLoop loop_for(ir::Kernel& kernel, std::map<std::size_t, SubCopy> subs, const ir::Call& call, Span span,
                  std::uint32_t& next_label) {
  for (SubCopy& sub : subs | std::views::values) {
    erase_statements(sub.body, [](const Stmt& stmt) { return routine_in(stmt, Routine::Reserve); });
    drop_copies_of_lists(sub.body, {sub.results.begin(), sub.results.end()});
  }
  const Block fixing = subs.size() == 1 ? take_fixed_parameters(subs.at(call.sub), call, span) : Block{};
  CallLoop loop = LoopWriter(kernel, std::move(subs), span, next_label).write(call);
  loop.code.insert(loop.code.begin(), fixing.begin(), fixing.end());
  return loop;
}

}  // namespace percuda::parallel
