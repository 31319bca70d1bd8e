#include "src/standalone/requests.hpp"

#include <algorithm>
#include <utility>

#include "src/analysis/uses.hpp"
#include "src/parallel/shorthand.hpp"

namespace percuda::standalone {
namespace {

ir::ExprPtr as_operand(const ir::ExprPtr& box, const Loop& loop, std::size_t place) {
  using enum ir::Intrinsic;
  if (box->is(BoxList)) return box->operands[0];
  const std::optional<ir::VariableId> input = loop.input_for(place);
  if (!input) return box;
  const auto type = std::get<ir::Primitive>(loop.offload.control[*input].type);
  if (box->is(BoxInteger) || box->is(BoxFraction))
    return parallel::as_type(type, ir::without_exact_conversions(box->operands[0]));
  return parallel::as_type(type, ir::call(ir::is_fraction(type) ? UnboxFraction : UnboxInteger, {box}));
}

// The size is `max(size, 0)` only for the sake of the credit.
void drop_lower_bound(ir::VariableId size, ir::Block& block) {
  for (ir::Stmt& stmt : block) {
    auto* setting = stmt.as<ir::Assign>();
    if (setting && setting->variable == size && setting->value->is(ir::Op::Select))
      setting->value = setting->value->operands[2];
  }
}

// `asking` has the Passes, the Offload, what deals with its answer and, last, the taking of the results.
void put_request(ir::Block asking, const Loop& loop, ir::Kernel& host, ir::Block& block) {
  std::vector<ir::ExprPtr> operands;
  for (ir::Stmt& stmt : asking) {
    if (const ir::Perform* pass = parallel::routine_in(stmt, ir::Routine::Pass))
      operands.push_back(as_operand(pass->operands[1], loop, operands.size()));
    const ir::Perform* offload = parallel::routine_in(stmt, ir::Routine::Offload);
    if (!offload) continue;
    operands.insert(operands.begin(), offload->operands.begin(), offload->operands.end());
    drop_lower_bound(*parallel::variable_of(*offload->operands[1]), block);
    ir::Block& taking = asking.back().as<ir::If>()->then;
    // Unless the offload may stop early, the loop is finished if that has run.
    const ir::Assign finishing = *taking.back().as<ir::Assign>();
    const bool always_finishes = ir::constant_truth(*finishing.value) == true;
    if (always_finishes) {
      taking.pop_back();
      std::erase_if(block, [&](const ir::Stmt& earlier) {
        return earlier.as<ir::Assign>() && earlier.as<ir::Assign>()->variable == finishing.variable;
      });
    }
    const ir::VariableId has_run =
        always_finishes ? finishing.variable : ir::add_variable(host, "has_run", ir::Primitive::Bool);
    block.push_back({stmt.span, ir::Perform{ir::Routine::Offload, operands, has_run}});
    block.push_back(parallel::when(ir::read(host, has_run), std::move(taking), stmt.span));
  }
}

}  // namespace

void simplify_requests(ir::Kernel& host, const Loops& loops) {
  const auto is_request = [](const ir::Stmt& stmt) {
    return parallel::routine_in(stmt, ir::Routine::Offload) != nullptr;
  };
  ir::rewrite_statements(host.body, [&](ir::Stmt stmt, ir::Block& block) {
    auto* credit = stmt.as<ir::If>();
    // The blocks inside have been rewritten, and their requests do not follow a test of credit.
    const auto is_unchanged = [&](const ir::Stmt& inner) {
      return is_request(inner) &&
             host[*inner.as<ir::Perform>()->result].type != ir::Type{ir::Primitive::Bool};
    };
    if (!credit || std::ranges::none_of(credit->then, is_unchanged)) return block.push_back(std::move(stmt));
    const auto loop =
        loops.find(number_in(std::ranges::find_if(credit->then, is_request)->as<ir::Perform>()->operands[0]));
    if (loop != loops.end()) put_request(std::move(credit->then), loop->second, host, block);
  });
}

bool needs_host(const ir::Block& block, const Loops& loops) {
  for (std::size_t at = 0; at < block.size(); ++at) {
    const ir::Stmt& stmt = block[at];
    const ir::Perform* request = parallel::routine_in(stmt, ir::Routine::Offload);
    const Loop* loop = request ? &loops.at(number_in(request->operands[0])) : nullptr;
    // The steps of a time loop may run one by one.
    if (loop && loop->offload.kind != parallel::Offload::Kind::TimeLoop) {
      if (loop->waits || at + 2 >= block.size()) return true;
      // Its serial form is either in the test after the results, or all that follows that test.
      at += 2;
      if (ir::conditional_exit(block[at])) return false;
      continue;
    }
    bool needs = !ir::accesses_of(stmt).empty();
    ir::for_each_block(stmt, [&](const ir::Block& inner) { needs = needs || needs_host(inner, loops); });
    if (needs) return true;
  }
  return false;
}

}  // namespace percuda::standalone
