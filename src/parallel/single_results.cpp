#include "src/parallel/single_results.hpp"

#include <algorithm>

#include "src/parallel/items.hpp"
#include "src/parallel/list_uses.hpp"

namespace percuda::parallel {
namespace {

// By sub: the type of its one number.
using Singles = std::map<std::size_t, Primitive>;

// The statement that makes the list which the sub returns first, if that starts empty and is for numbers.
const ir::Perform* maker_of_result(const ir::Kernel& sub) {
  const auto* yield = sub.body.empty() ? nullptr : sub.body.back().as<ir::Yield>();
  if (!yield || yield->values.empty()) return nullptr;
  for (const Stmt& stmt : sub.body) {
    const ir::Perform* const maker = routine_in(stmt, Routine::NewList);
    if (maker && maker->result == variable_of(*yield->values.front()) &&
        maker->operands[0]->range.within({0, ir::index_of(Holds::Fractions)}) &&
        maker->operands[2]->range == ir::Range::just(0))
      return maker;
  }
  return nullptr;
}

// Gives a sub that has a call of another form, if there is one.
std::optional<std::size_t> rewrite_calls(ir::Kernel& caller, const Singles& singles) {
  std::map<VariableId, int> reads = count_reads(caller.body);
  ir::rewrite_statements(caller.body, [&](Stmt stmt, Block& out) {
    auto* const call = out.empty() ? nullptr : out.back().as<ir::Call>();
    const ir::Perform* const splice = routine_in(stmt, Routine::Splice);
    if (!call || !splice || !singles.contains(call->sub) || !is_append(*splice) ||
        variable_of(*splice->operands[3]) != call->results.front() || reads[call->results.front()] != 1 ||
        splice->operands[4]->range != splice->operands[5]->range)
      return out.push_back(std::move(stmt));
    const ExprPtr item =
        ir::read(caller, call->results.front() = ir::add_variable(caller, "", singles.at(call->sub)));
    const ExprPtr& list = splice->operands[0];
    out.push_back({stmt.span, ir::Perform{Routine::Reserve,
                                          {list, plus(ir::call(Intrinsic::Length, {list}), word(1))}}});
    out.push_back({stmt.span, ir::Perform{Routine::Add, {list, item}}});
  });
  const Stmt* const other = find_stmt(caller.body, [&](const Stmt& stmt) {
    const auto* call = stmt.as<ir::Call>();
    return call && singles.contains(call->sub) &&
           caller[call->results.front()].type != ir::Type{singles.at(call->sub)};
  });
  return other ? std::optional(other->as<ir::Call>()->sub) : std::nullopt;
}

// False if the list is used in another way, or may get any other number of items.
bool rewrite_result(ir::Kernel& sub, Primitive type) {
  const VariableId list = maker_of_result(sub)->result.value();
  const auto edits = [&](const Stmt& stmt, Routine routine) {
    return routine_in(stmt, routine) && variable_of(*stmt.as<ir::Perform>()->operands[0]) == list;
  };
  if (count_assignments(sub.body)[list] != 1 ||
      !happens_once(sub.body, [&](const Stmt& stmt) { return edits(stmt, Routine::Add); }))
    return false;
  const VariableId item = ir::add_variable(sub, "", type);
  ir::rewrite_statements(sub.body, [&](Stmt stmt, Block& out) {
    const auto* perform = stmt.as<ir::Perform>();
    if (edits(stmt, Routine::Add))
      return out.push_back(assign(item, ir::convert(type, perform->operands[1]), stmt.span));
    if (!edits(stmt, Routine::Reserve) && (!perform || perform->result != list))
      out.push_back(std::move(stmt));
  });
  sub.body.back().as<ir::Yield>()->values.front() = ir::read(sub, item);
  sub.results.front() = type;
  return !count_reads(sub.body).contains(list);
}

// Gives a sub that is not as was assumed, if there is one.
std::optional<std::size_t> rewrite_all(ir::Kernel& kernel, const Singles& singles) {
  if (const std::optional<std::size_t> other = rewrite_calls(kernel, singles)) return other;
  for (std::size_t at = 0; at < kernel.subs.size(); ++at) {
    if (const std::optional<std::size_t> other = rewrite_calls(kernel.subs[at], singles)) return other;
    if (singles.contains(at) && !rewrite_result(kernel.subs[at], singles.at(at))) return at;
  }
  return std::nullopt;
}

}  // namespace

void return_single_results(ir::Kernel& kernel) {
  Singles singles;
  for (std::size_t at = 0; at < kernel.subs.size(); ++at) {
    if (const ir::Perform* const maker = maker_of_result(kernel.subs[at]))
      singles[at] = hole_for(static_cast<Holds>(maker->operands[0]->range.least))->primitive();
  }
  while (!singles.empty()) {
    ir::Kernel trial = kernel;
    const std::optional<std::size_t> other = rewrite_all(trial, singles);
    if (!other) return void(kernel = std::move(trial));
    singles.erase(*other);
  }
}

}  // namespace percuda::parallel
