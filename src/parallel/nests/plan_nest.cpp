#include "src/parallel/nests/plan_nest.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "src/analysis/counted_loop.hpp"
#include "src/analysis/uses.hpp"
#include "src/parallel/nests/expressions.hpp"
#include "src/parallel/nests/holes.hpp"
#include "src/parallel/nests/launches.hpp"
#include "src/parallel/nests/scheduler.hpp"
#include "src/parallel/nests/silent_stores.hpp"
#include "src/parallel/nests/staging.hpp"
#include "src/parallel/nests/storage.hpp"

namespace percuda::parallel {
namespace nests {
namespace {

constexpr std::size_t most_statements = 40;

std::string describe(Technique technique) {
  switch (technique) {
    case Technique::Privatisation: return "each iteration gets a scratch array of its own";
    case Technique::Copy: return "what it overwrites is read from a copy";
    case Technique::SilentStores: return "it tests that the row and column of each step do not change";
    case Technique::Blocking:
      return "it runs in blocks: the diagonal, its panels, and a product for the rest";
    case Technique::Panels:
      return "on a processor, each column goes through several steps while it is in the cache";
    case Technique::Wavefront: return "it runs as a wavefront";
    case Technique::TimeTiling:
      return "on a processor, bands of rows go through several steps while they are in the cache";
  }
  return {};
}

bool is_only_for_cpu(Technique technique) {
  return technique == Technique::Panels || technique == Technique::TimeTiling;
}

// Whether the steps are the outermost loop, around a grid for each loop that is in it.
bool follows_text(const Steps& steps) {
  const Step& loop = steps.front().kind == Step::Kind::Choice ? steps.front().body.front() : steps.front();
  if (steps.size() > 1 || loop.kind != Step::Kind::Loop || loop.span) return false;
  std::map<int, const Step*> homes;
  for (const Step& step : loop.body) {
    if (step.kind != Step::Kind::Grid && step.kind != Step::Kind::Tiles) return false;
    for (const auto& [statement, instances, pinned] : step.pieces) {
      if (pinned.front() != loop.coordinates.front()) return false;
      if (statement->depth() < 2 || statement->loops[1].is_short) continue;
      if (homes.try_emplace(statement->loops[1].number, &step).first->second != &step) return false;
      if (step.kind == Step::Kind::Grid && !pinned[1]) return false;
    }
  }
  return true;
}

// Against an outermost loop that is parallel already, the steps must have more axes for the heaviest work, or
// be plain grids where that loop needs more.
bool beats(const Steps& steps, std::size_t work, const NestDraft::Rival& as_written) {
  const auto is_heavy = [&](const Step& step) {
    return step.coordinates.size() + degree_of(step.pieces) == work;
  };
  const auto is_grid = [](const Step& step) { return step.kind == Step::Kind::Grid; };
  const auto is_wider = [&](const Step& step) {
    return is_grid(step) && is_heavy(step) && step.coordinates.size() > as_written.axes &&
           (steps.size() == 1 || degree_of(step.pieces) > 0);
  };
  return std::ranges::any_of(steps, is_wider) ||
         (!as_written.is_simple && std::ranges::all_of(steps, is_grid));
}

class NestPlanner {
 public:
  NestPlanner(Draft& draft, const Block& entry, const Stmt& loops, const IslContext& isl)
      : control_(draft, ir::loop_in(loops)->span),
        affine_(draft.kernel, control_, entry, loops),
        guards_(draft, control_, affine_),
        loops_{loops},
        live_(passed_by(draft)),
        exposed_(ir::Liveness(loops_, live_).at_start_of(loops_)),
        next_label_(ir::first_free_label(loops_)),
        site_{draft, draft.kernel, control_, affine_, guards_, entry, exposed_, live_, next_label_},
        outside_(Scope::outermost(isl.everywhere())) {}

  // The control code.
  std::optional<Block> plan(const std::optional<NestDraft::Rival>& as_written) {
    std::optional<Nest> nest = model();
    if (!nest) return std::nullopt;
    const Steps copying = rename_storage(*nest);
    const Dependences dependences(*nest);
    Steps steps = schedule({site_, *nest, dependences, techniques_});

    Pieces all;
    for (const Statement& statement : nest->statements)
      all.push_back(Piece::all_of(statement, nest->context));
    keeps_outer_loop_ = follows_text(steps) && std::ranges::all_of(techniques_, is_only_for_cpu);
    if (span_of(steps) >= degree_of(all) || (as_written && !beats(steps, degree_of(all), *as_written)) ||
        (keeps_outer_loop_ && techniques_.empty()))
      return std::nullopt;
    steps.insert(steps.begin(), copying.begin(), copying.end());
    return code_for(*nest, steps);
  }

  bool keeps_outer_loop() const { return keeps_outer_loop_; }
  const std::set<Technique>& techniques() const { return techniques_; }
  VariableId is_on_gpu() const { return is_on_gpu_; }

 private:
  std::optional<Nest> model() {
    std::optional<Block> block = canonical_form(site_, loops_.front(), outside_);
    const std::vector<UntestedList> lists =
        block ? drop_tests_for_holes(site_, *block) : std::vector<UntestedList>{};
    std::optional<Nest> nest =
        block && guards_.find_pitches() ? model_of(site_, *block, outside_) : std::nullopt;
    if (!nest || nest->statements.empty() || nest->statements.size() > most_statements ||
        std::ranges::any_of(nest->statements, [](const Statement& one) { return one.depth() == 0; }))
      return std::nullopt;
    control_.require(test_of(site_.kernel, nest->context, outside_.domain.params()));
    if (!guards_.emit(nest->context)) return std::nullopt;
    for (const UntestedList& list : lists) settle_holes(site_, *nest, list);
    return nest;
  }

  Steps rename_storage(Nest& nest) {
    if (privatise_scratch_arrays(site_, nest)) techniques_.insert(Technique::Privatisation);
    Steps copying = read_from_copies(site_, nest, added_);
    if (!copying.empty()) techniques_.insert(Technique::Copy);
    if (speculate_on_silent_stores(site_, nest)) techniques_.insert(Technique::SilentStores);
    return copying;
  }

  Block code_for(Nest& nest, Steps& steps) {
    const Block after = expand_scalars(site_, nest, steps);
    for_each_step(steps, [&](Step& step) {
      if (step.is_staged) stage_in_shared_memory(site_, nest, step, added_);
    });
    is_on_gpu_ = ir::add_variable(site_.kernel, "is_on_gpu", Primitive::I64);
    const ExprPtr asked = as_type(Primitive::Bool, ir::read(site_.kernel, is_on_gpu_));
    const Block launches = launches_for(site_, nest, steps, asked);
    if (count_reads(launches).contains(is_on_gpu_)) control_.perform(Routine::IsOnGpu, {word(0)}, is_on_gpu_);
    control_.emit(launches);
    control_.emit(after);
    return control_.take();
  }

  Control control_;
  Affine affine_;
  Guards guards_;
  const Block loops_;
  const ir::VariableSet live_;
  const ir::VariableSet exposed_;
  std::uint32_t next_label_;
  const Site site_;
  const Scope outside_;
  std::deque<Statement> added_;  // Those that have no part in the dependences.
  std::set<Technique> techniques_;
  VariableId is_on_gpu_{};
  bool keeps_outer_loop_ = false;
};

// The cost model counts the work as a GPU would have it.
Block sketch_of(Block code, VariableId is_on_gpu) {
  ir::rewrite_statements(code, [&](Stmt stmt, Block& out) {
    auto* choice = stmt.as<ir::If>();
    if (choice && ir::reads(choice->condition, is_on_gpu)) return ir::append(out, std::move(choice->then));
    out.push_back(std::move(stmt));
  });
  return code;
}

bool has_only_dense_arrays(const Draft& draft) {
  return draft.capacities.empty() && std::ranges::none_of(draft.sources, [](const Source& source) {
           return std::holds_alternative<ListOutput>(source);
         });
}

}  // namespace
}  // namespace nests

std::optional<NestDraft> NestDraft::of(const Surroundings& around, const Stmt& nest,
                                       std::vector<VariableId> results, const Planned* as_written) {
  const auto is_number = [&](VariableId result) {
    return std::holds_alternative<Primitive>(around.host[result].type);
  };
  if (!std::ranges::all_of(results, is_number)) return std::nullopt;
  OrRefusal<Draft> drafted = draft_of(around, {nest}, results, Form::Nest);
  auto* draft = std::get_if<Draft>(&drafted);
  if (!draft || !nests::has_only_dense_arrays(*draft)) return std::nullopt;
  const Block& whole = draft->kernel.body;
  const auto has_loops = [](const Stmt& stmt) { return ir::has_loops({&stmt, 1}); };
  if (std::ranges::count_if(whole, has_loops) != 1 || std::ranges::none_of(whole, ir::loop_in))
    return std::nullopt;
  NestDraft made;
  made.draft_ = std::move(*draft);
  made.results_ = std::move(results);
  if (as_written) made.rival_ = {as_written->collapsed.size() + 1, as_written->is_simple};
  return made;
}

std::optional<Planned> NestDraft::plan() const {
  Draft draft = draft_;
  const Block& whole = draft_.kernel.body;
  const auto place = std::ranges::find_if(whole, ir::loop_in);
  Block code(whole.begin(), place);
  Planned planned{.results = results_, .has_inner_loops = true};
  const nests::IslContext isl;
  Block sketch;
  bool keeps_outer_loop = false;
  try {
    nests::NestPlanner planner(draft, code, *place, isl);
    std::optional<Block> launches = planner.plan(rival_);
    if (!launches) return std::nullopt;
    ir::append(code, std::move(*launches));
    sketch = nests::sketch_of(code, planner.is_on_gpu());
    keeps_outer_loop = planner.keeps_outer_loop();
    std::ranges::transform(planner.techniques(), std::back_inserter(planned.notes), nests::describe);
  } catch (const isl::exception& problem) {
    if (isl.is_spent()) return std::nullopt;
    fail(Code::Internal, ir::loop_in(*place)->span, std::string("internal error: ") + problem.what());
  }
  code.insert(code.end(), place + 1, whole.end());
  draft.kernel.body = std::move(code);

  OrRefusal<Planned> outcome = finish_plan(std::move(planned), std::move(draft), std::move(sketch));
  auto* made = std::get_if<Planned>(&outcome);
  if (!made) return std::nullopt;
  Offload& offload = made->offload;
  offload.needs_serial_errors = offload.has_inner_offload = true;
  offload.is_only_for_cpu = keeps_outer_loop;
  offload.as_written = draft_.kernel;
  // Its guards all come first.
  offload.may_fail_after_writing =
      std::ranges::any_of(offload.parts, [](const Part& part) { return ir::has_checks(part.kernel.body); });
  // A failure must not leave the work of later iterations behind.
  offload.reads_what_it_writes |= offload.may_fail_after_writing;
  return std::move(*made);
}

Planned NestDraft::deferred() const {
  Planned planned{.operands = draft_.operands, .results = results_, .has_inner_loops = true};
  planned.offload = {.arrays = draft_.kernel.arrays,
                     .sources = draft_.sources,
                     .control = {.inputs = draft_.kernel.inputs},
                     .operands = draft_.operands.size(),
                     .results = results_.size(),
                     .deferred = [draft = *this]() -> std::optional<Offload> {
                       std::optional<Planned> made = draft.plan();
                       return made ? std::optional(std::move(made->offload)) : std::nullopt;
                     },
                     .sketch = draft_.kernel};
  return planned;
}

}  // namespace percuda::parallel
