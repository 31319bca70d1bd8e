#include "runtime/loops/compiled_loops.hpp"

#include <algorithm>
#include <cstdlib>

#include "src/analysis/sharing.hpp"
#include "src/ir/types.hpp"
#include "src/ir/verify.hpp"
#include "src/ir/walk.hpp"
#include "src/loops/outline.hpp"
#include "src/typing/assign_types.hpp"

namespace percuda::loops {
namespace {

bool asks_for_eagerness() {
  const char* const value = std::getenv("PERCUDA_ALWAYS_PARALLEL");
  return value && std::string_view(value) == "1";
}

// The plan has proved more than the typed tree shows. False if what many cells touch is not only updated.
bool mark_sharing(ir::Kernel& kernel, const CompiledLoops::Outline& outline) {
  const Plan& plan = outline.plan;
  Variables updated = plan.shared;
  for (const Reduction& one : plan.reductions) updated.insert({one.total, one.reached.value_or(one.total)});
  for (const Selection& selection : plan.selections) updated.insert({selection.best, selection.winner});
  if (plan.search) updated.insert(plan.search->exit);

  ir::find_sharing(kernel);
  for (ir::Array& array : kernel.arrays) {
    const bool is_argument = array.role == ir::Array::Role::Argument;
    const bool is_updated = (is_argument || array.role == ir::Array::Role::Definedness) && array.written &&
                            updated.contains(outline.kernel.inputs[array.argument].variable);
    if (is_updated && is_argument && array.sharing == ir::Sharing::Unproved && !plan.is_time_loop())
      return false;
    array.sharing = is_updated ? ir::Sharing::Updated : ir::Sharing::Disjoint;
  }
  return true;
}

template <class Test>
bool any_shared_update(const ir::Kernel& kernel, const Test& test) {
  bool found = false;
  ir::for_each_stmt(kernel.body, [&](const ir::Stmt& stmt) {
    const auto* update = stmt.as<ir::Update>();
    const bool is_arithmetic =
        update && (update->combiner == Combiner::Sum || update->combiner == Combiner::Product);
    if (is_arithmetic &&
        kernel[update->array->array_type().origins.front()].sharing == ir::Sharing::Updated) {
      found |= test(*update, info(update->array->array_type().storage).is_integer);
    }
  });
  return found;
}

// An array of integers truncates a fraction at each step.
bool truncates(const ir::Update& update, bool holds_integers) {
  bool has_fraction = false;
  const auto note = [&](const ir::ExprPtr& node) { has_fraction |= ir::is_fraction(node->type); };
  ir::for_each_node(update.value, note);
  ir::for_each_stmt(update.body, [&](const ir::Stmt& stmt) { ir::for_each_node(stmt, note); });
  return holds_integers && has_fraction;
}

}  // namespace

Signature signature_of_part(const Signature& host, std::size_t axes) {
  return {.given = host.given,
          .grid_rank = static_cast<int>(axes),
          .precision = host.precision,
          .fast = host.fast,
          .texts_have_fractions = host.texts_have_fractions,
          .wants_list = host.wants_list};
}

TypedPart::TypedPart(const Signature& signature, ir::Kernel typed) : kernel(signature, std::move(typed)) {
  const ir::Kernel& tree = kernel.kernel();
  adds_fractions =
      any_shared_update(tree, [](const ir::Update&, bool holds_integers) { return !holds_integers; });
  ir::for_each_stmt(tree.body, [&](const ir::Stmt& stmt) {
    const auto* check = stmt.as<ir::Check>();
    may_give_up |= check && check->fault->code == Code::Internal;
  });
  // Such an array does not grow as a list would.
  may_give_up |= std::ranges::count(tree.arrays, ir::Array::Role::Local, &ir::Array::role) > 0;
}

CompiledLoops::CompiledLoops(const core::Kernel& kernel)
    : is_eager_(asks_for_eagerness()),
      offers_(make_offers(kernel, {is_eager_})),
      progress_(offers_.plans.size()) {
  for (const Plan& plan : offers_.plans) {
    const Variables operands = plan.operands();
    operands_.emplace_back(operands.begin(), operands.end());
    most_operands_ = std::max(most_operands_, operands.size() + 1);
  }
}

CompiledLoops::Outline& CompiledLoops::outline_of(const Plan& plan, const Block& part,
                                                  const Variables& padded) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = outlines_.find({&part, padded}); known != outlines_.end()) return known->second;
  return outlines_.try_emplace({&part, padded}, Outline{plan, outline(offers_.host, plan, part, padded)})
      .first->second;
}

TypedPart* CompiledLoops::typed(Outline& outline, const Signature& signature) {
  const std::scoped_lock lock(mutex_);
  for (TypedPart& known : outline.typings) {
    if (known.kernel.signature() == signature) return &known;
  }
  if (std::ranges::count(outline.refused, signature) > 0) return nullptr;
  try {
    ir::Kernel kernel = assign_types(outline.kernel, signature);
    ir::verify(kernel, "typing");
    if (mark_sharing(kernel, outline) && !any_shared_update(kernel, truncates)) {
      return &outline.typings.emplace_back(signature, std::move(kernel));
    }
  } catch (const Error& error) {
    if (error.diagnostic().code == Code::Internal) throw;
  }
  outline.refused.push_back(signature);
  return nullptr;
}

}  // namespace percuda::loops
