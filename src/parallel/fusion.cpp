#include <algorithm>
#include <utility>

#include "src/analysis/counted_loop.hpp"
#include "src/analysis/dependents.hpp"
#include "src/analysis/uses.hpp"
#include "src/ir/extract.hpp"
#include "src/parallel/control.hpp"
#include "src/parallel/plan_loop.hpp"
#include "src/parallel/planning.hpp"

namespace percuda::parallel {
namespace {

// Gathers the control code of several loops before and after one nest.
class Fuser {
 public:
  Fuser(Draft& draft, Span span) : draft_(draft), control_(draft, span) {}

  // Code between the loops moves up, ahead of the nest.
  bool add_early(Block code) {
    const ir::VariableSet assigned = ir::variables_set_in(code);
    const auto is_overwritten = [&](const auto& read) { return assigned.contains(read.first); };
    Block late = after_;
    if (nest_) late.push_back(*nest_);
    if (depends_on_nest(code, true) || std::ranges::any_of(count_reads(late), is_overwritten) ||
        std::ranges::any_of(ir::variables_set_in(after_),
                            [&](VariableId set) { return assigned.contains(set); }))
      return false;
    control_.emit(std::move(code));
    return true;
  }

  bool add_loop(LoopPlan plan) {
    if (!plan.is_simple || !plan.cells || depends_on_nest({*plan.cells}, false)) return false;
    plan.counting.push_back(bail_out_unless(plan.has_iterations, plan.cells->span));
    ir::append(plan.counting, std::move(plan.before));
    if (!add_early(std::move(plan.counting))) return false;
    ir::append(after_, std::move(plan.after));
    if (!nest_) return nest_ = std::move(plan.cells), true;

    ir::Parallel& first = *nest_->as<ir::Parallel>();
    ir::Parallel& second = *plan.cells->as<ir::Parallel>();
    if (first.axes.size() != second.axes.size()) return false;
    for (std::size_t axis = 0; axis < first.axes.size(); ++axis) {
      control_.require(is_equal(first.axes[axis].extent, second.axes[axis].extent));
      ir::rename_variables(second.body, {{second.axes[axis].counter, first.axes[axis].counter}});
    }
    ir::append(first.body, std::move(second.body));
    return true;
  }

  // Nothing if the cells of the one nest depend on each other.
  std::optional<Block> finish(Block& sketch) {
    if (!nest_) return std::nullopt;
    const ir::References references = ir::find_references(draft_.kernel, *nest_, control_.code());
    DependenceTest test(references);
    for (const ArrayId array : arrays_written()) {
      const bool is_slot = draft_.source_of<Temporary>(array) != nullptr;
      for (std::size_t level = 0; level < nest_->as<ir::Parallel>()->axes.size() && !is_slot; ++level) {
        const std::variant<Guard, Conflict> outcome = test.test(array, level);
        if (!std::holds_alternative<Guard>(outcome)) return std::nullopt;
        control_.enforce(std::get<Guard>(outcome), references.definitions, {});
      }
    }
    control_.emit(std::move(*nest_));
    sketch = control_.code();
    control_.emit(std::move(after_));
    return control_.take();
  }

 private:
  std::set<ArrayId> arrays_written() const {
    std::set<ArrayId> written;
    for (const ir::Access& access : nest_ ? ir::accesses_in({&*nest_, 1}) : std::vector<ir::Access>{}) {
      if (!access.is_load) written.insert(access.origins().begin(), access.origins().end());
    }
    return written;
  }

  bool depends_on_nest(const Block& code, bool through_elements) const {
    const ir::Dependents slice(
        draft_.kernel, code,
        {ir::variables_set_in(after_), through_elements ? arrays_written() : std::set<ArrayId>{}});
    return find_stmt(code, [&](const Stmt& stmt) { return slice.contains(stmt); });
  }

  Draft& draft_;
  Control control_;
  std::optional<Stmt> nest_;
  Block after_;
};

}  // namespace

std::optional<Planned> plan_fusion(const Surroundings& around, Block loops, std::vector<VariableId> results) {
  const Span span = loops.front().span;
  const auto is_number = [&](VariableId result) {
    return std::holds_alternative<Primitive>(around.host[result].type);
  };
  if (!std::ranges::all_of(results, is_number)) return std::nullopt;
  OrRefusal<Draft> drafted = draft_of(around, std::move(loops), results, Form::Neighbours);
  auto* draft = std::get_if<Draft>(&drafted);
  if (!draft) return std::nullopt;

  const Block whole = draft->kernel.body;
  const ir::Liveness liveness(whole);
  const auto end = std::find_if(whole.rbegin(), whole.rend(), ir::loop_in).base();
  Fuser fuser(*draft, span);
  for (const Stmt& stmt : std::span(whole.begin(), end)) {
    const Stmt* loop = ir::loop_in(stmt);
    OrRefusal<LoopPlan> plan = loop ? plan_loop(*draft, *loop, {}, liveness.after(stmt)) : Refusal{};
    const bool is_added =
        loop ? std::holds_alternative<LoopPlan>(plan) && fuser.add_loop(std::get<LoopPlan>(std::move(plan)))
             : fuser.add_early({stmt});
    if (!is_added) return std::nullopt;
  }
  Block sketch;
  std::optional<Block> code = fuser.finish(sketch);
  if (!code) return std::nullopt;
  code->insert(code->end(), end, whole.end());
  draft->kernel.body = std::move(*code);
  OrRefusal<Planned> planned = finish_plan({.results = std::move(results), .has_inner_loops = true},
                                           std::move(*draft), std::move(sketch));
  auto* made = std::get_if<Planned>(&planned);
  // Of two errors, the grid may meet the second loop's first.
  if (made) made->offload.needs_serial_errors = true;
  return made ? std::optional(std::move(*made)) : std::nullopt;
}

}  // namespace percuda::parallel
