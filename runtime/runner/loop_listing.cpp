#include "runtime/runner/loop_listing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "runtime/loops/compiled_loops.hpp"
#include "src/ir/walk.hpp"

namespace percuda::runtime {
namespace {

using loops::Plan;
using loops::VariableId;

// The operands of each Pass before an Offer: the place, the boxed value, its rank, and what its rows hold.
using Passes = std::vector<const ir::Perform*>;

std::size_t constant_in(const ir::ExprPtr& expr) {
  return static_cast<std::size_t>(expr->as<ir::Constant>()->value.as_integer());
}

// By the number of the plan.
std::map<std::size_t, Passes> offers_in(const ir::Kernel& host) {
  std::map<std::size_t, Passes> offers;
  Passes passes;
  ir::for_each_stmt(host.body, [&](const ir::Stmt& stmt) {
    const auto* perform = stmt.as<ir::Perform>();
    if (perform && perform->routine == ir::Routine::Pass) passes.push_back(perform);
    if (perform && perform->routine == ir::Routine::Offer)
      offers[constant_in(perform->operands[0])] = std::exchange(passes, {});
  });
  for (const ir::Kernel& sub : host.subs) offers.merge(offers_in(sub));
  return offers;
}

ArrayArgument perl_array(int rank, Storage storage = Storage::I64) { return {storage, rank, false}; }

// A list that the serial code does not show to hold integers is taken to hold fractions.
ArgumentType type_passed(const ir::Perform& pass, int rank_by_use) {
  ir::ExprPtr boxed = pass.operands[1];
  if (boxed->is(ir::Op::Select)) boxed = boxed->operands[1];
  if (boxed->is(ir::Intrinsic::BoxArray)) {
    const ir::ArrayType& array = boxed->operands[0]->array_type();
    return ArrayArgument{array.storage, array.rank};
  }
  if (boxed->is(ir::Intrinsic::BoxList) || rank_by_use > 0) {
    const bool has_whole_rows =
        rank_by_use > 1 && constant_in(pass.operands[3]) == ir::index_of(ir::ListClass::Holds::Integers);
    return perl_array(std::max(rank_by_use, 1), has_whole_rows ? Storage::I64 : Storage::F64);
  }
  if (boxed->is(ir::Intrinsic::BoxText)) return ScalarArgument::Text;
  if (boxed->is(ir::Intrinsic::BoxUndef)) return ScalarArgument::Undef;
  return boxed->is(ir::Intrinsic::BoxInteger) ? ScalarArgument::Small : ScalarArgument::Fraction;
}

// Types the parts of one loop in the order in which they run, as the earlier decide what the later are given.
class LoopTyper {
 public:
  LoopTyper(loops::CompiledLoops& compiled, std::size_t number, const Passes& passes, const Signature& host)
      : compiled_(compiled), plan_(compiled.offers().plans[number]), host_(host) {
    const std::vector<VariableId>& operands = compiled.operands_of(number);
    for (std::size_t place = 0; place < operands.size(); ++place) {
      types_[operands[place]] =
          type_passed(*passes.at(place), static_cast<int>(plan_.footprint.rank_by_use(operands[place])));
    }
    for (const VariableId variable : plan_.from_zero) types_[variable] = ScalarArgument::Small;
    add_own_arrays();
  }

  void add_parts(std::vector<ir::Kernel>& kernels) {
    const std::size_t axes = plan_.axes.size();
    if (plan_.search) add_part(plan_.search->survey, 1, "_search", kernels);
    if (!plan_.scans.empty()) add_part(plan_.scan_survey, axes, "_amounts", kernels);
    for (const loops::Scan& scan : plan_.scans) {
      const bool is_whole = holds_integers(scan.amounts) && !is_fraction(scan.variable);
      types_[scan.starts] = perl_array(static_cast<int>(axes), is_whole ? Storage::I64 : Storage::F64);
    }
    for (const loops::Selection& selection : plan_.selections) {
      types_[selection.goal] = ScalarArgument::Fraction;
      add_part(selection.survey, 1, "_selection", kernels);
    }
    if (plan_.needs_cells()) add_part(plan_.cell, axes, "", kernels);
  }

 private:
  bool is_fraction(VariableId scalar) { return types_[scalar] == ArgumentType{ScalarArgument::Fraction}; }
  bool holds_integers(VariableId array) {
    return info(std::get<ArrayArgument>(types_[array]).storage).is_integer;
  }

  void add_own_arrays() {
    for (const loops::Workspace& workspace : plan_.workspaces) types_[workspace.rows] = perl_array(2);
    for (const loops::Sink& sink : plan_.sinks) types_[sink.buffer] = perl_array(sink.row_length ? 2 : 1);
    for (const loops::Scan& scan : plan_.scans)
      types_[scan.amounts] = perl_array(static_cast<int>(plan_.axes.size()));
    if (plan_.search) add_slots({plan_.search->exit});
    for (const loops::Selection& selection : plan_.selections) add_slots(selection.slots());
    add_slots(plan_.slots());
    for (const loops::Reduction& reduction : plan_.reductions) {
      if (!plan_.is_time_loop() && is_fraction(reduction.variable))
        types_[reduction.total] = perl_array(1, Storage::F64);
    }
  }

  void add_slots(const std::vector<VariableId>& slots) {
    for (const VariableId slot : slots) types_[slot] = perl_array(1);
  }

  void add_part(const loops::Block& part, std::size_t axes, std::string_view suffix,
                std::vector<ir::Kernel>& kernels) {
    loops::CompiledLoops::Outline& outline = compiled_.outline_of(plan_, part, {});
    Signature signature = loops::signature_of_part(host_, axes);
    for (const core::Input& input : outline.kernel.inputs) {
      signature.arguments.push_back(types_.try_emplace(input.variable, ScalarArgument::Small).first->second);
    }
    const loops::TypedPart* typed = compiled_.typed(outline, signature);
    if (!typed) return;
    ir::Kernel& kernel = kernels.emplace_back(typed->kernel.kernel());
    kernel.name = fmt::format("{}_line{}{}", kernel.name, plan_.span.line(), suffix);
    for (const ir::Array& array : kernel.arrays) {
      if (array.role != ir::Array::Role::Argument) continue;
      std::get<ArrayArgument>(types_[outline.kernel.inputs[array.argument].variable]).storage = array.storage;
    }
  }

  loops::CompiledLoops& compiled_;
  const Plan& plan_;
  const Signature& host_;
  std::map<VariableId, ArgumentType> types_;
};

}  // namespace

std::vector<ir::Kernel> kernels_of_loops(const Program& program, Binding& binding) {
  if (!binding.signature().parallel) return {};
  loops::CompiledLoops compiled(program.core());
  const ir::Kernel host = binding.specialise(compiled.offers().host);
  std::vector<ir::Kernel> kernels;
  for (const auto& [number, passes] : offers_in(host)) {
    // The rest are sorts, whose kernels are the runtime's own.
    if (number < compiled.offers().plans.size())
      LoopTyper(compiled, number, passes, binding.signature()).add_parts(kernels);
  }
  return kernels;
}

}  // namespace percuda::runtime
