#include "src/parallel/drafting.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "src/analysis/counted_loop.hpp"
#include "src/analysis/uses.hpp"
#include "src/ir/extract.hpp"
#include "src/parallel/call_stacks.hpp"
#include "src/parallel/dense_lists.hpp"
#include "src/parallel/inline_calls.hpp"
#include "src/parallel/lists/boxes.hpp"
#include "src/parallel/lists/copies.hpp"
#include "src/parallel/lists/flatten.hpp"
#include "src/parallel/lists/maps.hpp"
#include "src/parallel/parsed_numbers.hpp"
#include "src/parallel/private_lists.hpp"
#include "src/parallel/shorthand.hpp"
#include "src/passes/fold_ranges.hpp"
#include "src/passes/forward_values.hpp"
#include "src/passes/prune.hpp"

namespace percuda::parallel {
namespace {

bool uses_class_of_array(const Stmt& stmt) {
  bool found = routine_in(stmt, Routine::BlessArray) != nullptr;
  ir::for_each_node(stmt, [&](const ir::ExprPtr& node) { found |= node->is(ir::Intrinsic::ClassOfArray); });
  return found;
}

std::optional<Refusal> refuse_effects(const ir::Kernel& host, const Block& statements) {
  if (find_stmt(statements, [](const Stmt& stmt) { return routine_in(stmt, Routine::CallHost); }))
    return Refusal{"it calls into perl"};
  if (find_stmt(statements, uses_class_of_array))
    return Refusal{"it blesses an array that outlasts it, or has arrays of several classes in one place"};
  const Stmt* effect = find_stmt(statements, [](const Stmt& stmt) {
    return stmt.as<ir::Print>() || stmt.as<ir::Call>() || routine_in(stmt, Routine::BuildText);
  });
  if (!effect) return std::nullopt;
  if (effect->as<ir::Perform>()) return Refusal{"it builds strings"};
  if (effect->as<ir::Print>()) return Refusal{"it prints"};
  return Refusal{fmt::format("it calls {}, which calls itself", host.subs[effect->as<ir::Call>()->sub].name)};
}

// The definitions that the statements need. A second name for a list is replaced instead, so that the two are
// seen to be one.
Block prologue_for(Block& statements, const std::vector<ir::Assign>& definitions) {
  const ir::VariableSet assigned = ir::variables_set_in(statements);
  ir::VariableSet needed = ir::Liveness(statements).at_start_of(statements);
  Block prologue;
  for (const ir::Assign& definition : definitions | std::views::reverse) {
    const std::optional<VariableId> source = variable_of(*definition.value);
    const bool is_list = definition.value->type == ir::Type{ir::Handle::List};
    if (is_list && (assigned.contains(definition.variable) || assigned.contains(source.value()))) continue;
    if (needed.erase(definition.variable) == 0) continue;
    ir::for_each_node(definition.value, [&](const ExprPtr& node) {
      if (node->as<ir::Read>()) needed.insert(*variable_of(*node));
    });
    if (is_list) {
      for (Block* code : {&prologue, &statements})
        ir::rename_variables(*code, {{definition.variable, *source}});
    } else {
      prologue.insert(prologue.begin(), Stmt{{}, definition});
    }
  }
  return prologue;
}

// Gives the draft the values that its code reads before it sets them.
class OperandBinder {
 public:
  OperandBinder(Draft& draft, const Surroundings& around, const ir::Extraction& extraction)
      : draft_(draft), around_(around), extraction_(extraction) {}

  // Gives the code that goes first.
  Block bind() {
    const ir::VariableSet assigned = ir::variables_set_in(draft_.kernel.body);
    const ir::VariableSet exposed = ir::Liveness(draft_.kernel.body).at_start_of(draft_.kernel.body);
    for (const auto& [original, variable] : extraction_.variables) {
      draft_.kernel[variable].owns = false;
      if (exposed.contains(variable)) bind(original, variable, assigned.contains(variable));
    }
    return std::move(code_);
  }

 private:
  void bind(VariableId original, VariableId variable, bool is_assigned) {
    const ExprPtr host_value = ir::read(around_.host, original);
    const ir::Variable own = draft_.kernel[variable];
    if (std::holds_alternative<ir::ArrayType>(own.type))
      return code_.push_back(assign(variable, typed_operand(host_value, own)));
    const ir::Range known =
        ir::index_of(original) < around_.ranges.size() ? around_.ranges[ir::index_of(original)] : ir::Range{};
    const ir::Range range = known.empty() ? host_value->range : known;
    if (is_assigned) {
      const ExprPtr input = draft_.add_operand(host_value, own.name, range);
      draft_.kernel[*variable_of(*input)].sigil = own.sigil;
      return code_.push_back(assign(variable, input));
    }
    draft_.kernel.inputs.push_back({variable, ir::Input::From::Argument, draft_.operands.size(), range});
    draft_.operands.push_back(host_value);
  }

  // The runtime finds the array and the row by the address.
  ExprPtr typed_operand(const ExprPtr& host_value, const ir::Variable& own) {
    const ir::ArrayType& type = host_value->array_type();
    const std::size_t operand = draft_.operands.size();
    draft_.operands.push_back(host_value);
    const ir::Array& first = around_.host[type.origins.front()];
    ArrayId array = std::get<ir::ArrayType>(own.type).origins.front();
    if (type.origins.size() > 1)
      array =
          draft_.add_array(own.sigil + own.name, type.storage, first.rank, TypedOperand{operand, type.rank});
    ExprPtr row = ir::whole_array(draft_.kernel, array);
    for (int axis = 0; axis < first.rank - type.rank; ++axis) {
      const VariableId index = ir::add_variable(draft_.kernel, "row", Primitive::I64);
      code_.push_back(
          {{},
           ir::Perform{Routine::Locate,
                       {ir::whole_array(draft_.kernel, array), word(operand), word(type.rank), word(axis)},
                       index}});
      row = ir::apply(Op::Row, {row, ir::with_range(ir::read(draft_.kernel, index), draft_.kernel.extents)});
    }
    return row;
  }

  Draft& draft_;
  const Surroundings& around_;
  const ir::Extraction& extraction_;
  Block code_;
};

Block& body_of(Stmt& loop) {
  return loop.as<ir::For>() ? loop.as<ir::For>()->body : loop.as<ir::Loop>()->body;
}

// A plan may stop before the loop's end, and what is known to hold at that end then does not.
void restore_results(Block& folded, const Block& unfolded) {
  std::erase_if(folded, [](const Stmt& stmt) { return routine_in(stmt, Routine::Pass); });
  std::ranges::copy_if(unfolded, std::back_inserter(folded),
                       [](const Stmt& stmt) { return routine_in(stmt, Routine::Pass); });
}

// Ranges that come from following a loop round hold only for iterations that the serial loop reaches, and a
// grid runs the others too. So each loop that may become one starts its iterations knowing nothing.
void fold_within_iterations(ir::Kernel& kernel, bool of_every_loop) {
  const auto unknown = static_cast<std::uint32_t>(kernel.variables.size());
  const ir::Liveness liveness(kernel.body);
  const std::function<void(Block&)> forget = [&](Block& block) {
    for (Stmt& stmt : block) {
      const bool is_loop = stmt.as<ir::For>() || stmt.as<ir::Loop>();
      if (!is_loop || of_every_loop) ir::for_each_block(stmt, forget);
      if (!is_loop) continue;
      Block& body = body_of(stmt);
      Block forgetting;
      const ir::VariableSet assigned = ir::variables_set_in(body);
      for (const VariableId variable : liveness.at_start_of(body)) {
        const ir::Type type = kernel[variable].type;
        if (assigned.contains(variable) && ir::is_discrete(type))
          forgetting.push_back(assign(variable, ir::read(kernel, ir::add_variable(kernel, "", type))));
      }
      body.insert(body.begin(), forgetting.begin(), forgetting.end());
    }
  };
  forget(kernel.body);
  const Block unfolded = kernel.body;
  ir::fold_ranges(kernel);
  if (!of_every_loop) restore_results(kernel.body, unfolded);
  erase_statements(kernel.body, [&](const Stmt& stmt) {
    const std::optional<VariableId> source =
        stmt.as<ir::Assign>() ? variable_of(*stmt.as<ir::Assign>()->value) : std::nullopt;
    return source && ir::index_of(*source) >= unknown;
  });
}

// Control code takes only numbers.
void split_boxed_inputs(Draft& draft) {
  const auto is_boxed = [&](const ir::Input& input) {
    return draft.kernel[input.variable].type == ir::Type{ir::Handle::Boxed};
  };
  for (const ir::Input& input : std::vector(draft.kernel.inputs)) {
    if (!is_boxed(input)) continue;
    std::vector<ExprPtr> words;
    for (const Intrinsic part : {Intrinsic::UnboxSigned, Intrinsic::TagOf}) {
      const ExprPtr value = ir::call(part, {draft.operands[input.position]});
      words.push_back(draft.add_operand(value, "", value->range));
    }
    substitute(draft.kernel.body, input.variable, ir::call(Intrinsic::Box, words));
  }
  std::erase_if(draft.kernel.inputs, is_boxed);
}

// A row or a boxed value that the prologue names is put where it is used: no part can take one as an input.
void inline_handles(ir::Kernel& kernel) {
  for (std::size_t at = 0; at < kernel.body.size() && !ir::loop_in(kernel.body[at]);) {
    const auto* definition = kernel.body[at].as<ir::Assign>();
    const auto rest = std::span(kernel.body).subspan(at + 1);
    if (!definition || std::holds_alternative<Primitive>(definition->value->type)) {
      ++at;
      continue;
    }
    const ir::VariableSet changed = ir::variables_set_in(rest);
    const auto is_changed = [&](const ir::Expr& node) {
      return node.as<ir::Read>() && changed.contains(*variable_of(node));
    };
    if (changed.contains(definition->variable) || any_node(definition->value, is_changed)) {
      ++at;
      continue;
    }
    const ir::Assign inlined = *definition;
    kernel.body.erase(kernel.body.begin() + static_cast<std::ptrdiff_t>(at));
    substitute(kernel.body, inlined.variable, inlined.value);
  }
  ir::infer_origins(kernel);
}

// The forms of lists are tried from the quickest to the most general.
std::optional<Refusal> lay_out_lists(Draft& draft, std::size_t first, Form form) {
  const bool may_grow = form == Form::Loop || form == Form::Nest;
  if (form != Form::Loop || draft.assumed.is_final) return make_lists_dense(draft, first, may_grow);
  const Draft original = draft;
  if (draft.assumed.has_rectangles && !make_lists_dense(draft, first, may_grow) && !make_call_stacks(draft))
    return std::nullopt;
  std::optional<Refusal> refusal;
  for (const bool needs_arena : {false, true}) {
    draft = original;
    std::size_t loop = first;
    refusal = flatten_lists(draft, loop, needs_arena);
    if (!refusal) refusal = make_lists_dense(draft, loop, may_grow);
    if (!refusal) refusal = make_call_stacks(draft);
    if (!refusal ||
        !find_stmt(original.kernel.body, [](const Stmt& stmt) { return routine_in(stmt, Routine::NewList); }))
      break;
  }
  return refusal;
}

Block& iteration_of(Stmt& loop) {
  return loop.as<ir::Region>() ? iteration_of(loop.as<ir::Region>()->body.front()) : body_of(loop);
}

// Leaves an iteration fewer lists to make.
void simplify_lists(Draft& draft, Block& iteration) {
  erase_statements(iteration, [](const Stmt& stmt) { return routine_in(stmt, Routine::Reserve); });
  if (!draft.assumed.is_final) {
    const Block& whole = draft.kernel.body;
    ir::VariableSet outer;
    std::map<VariableId, int> inner = count_reads(iteration);
    for (const auto& [variable, reads] : count_reads(whole)) {
      if (reads > inner[variable]) outer.insert(variable);
    }
    drop_copies_of_lists(iteration, outer);
    fuse_maps(draft, iteration);
  }
  privatise_scratch_lists(draft, iteration);
}

OrRefusal<Draft> draft_without_calls(const Surroundings& around, Block statements,
                                     const std::vector<VariableId>& results, Form form,
                                     std::vector<CallStack> stacks) {
  if (std::optional<Refusal> refusal = refuse_effects(around.host, statements)) return *refusal;
  for (const ir::LabelId label : ir::labels_left_by(statements))
    statements = {{{}, ir::Region{label, std::move(statements)}}};
  for (const VariableId& result : results)
    statements.push_back(
        {{}, ir::Perform{Routine::Pass, {word(&result - results.data()), ir::read(around.host, result)}}});
  Block body = prologue_for(statements, around.definitions);
  const std::size_t length = statements.size();
  ir::append(body, std::move(statements));

  ir::Extraction extraction = ir::extract(around.host, std::move(body));
  Draft draft{.kernel = std::move(extraction.kernel), .assumed = around.assumed, .stacks = std::move(stacks)};
  ir::Kernel& kernel = draft.kernel;
  for (const ArrayId array : extraction.arrays) draft.sources.emplace_back(TypedArray{array});
  for (ir::Array& array : kernel.arrays) array.sharing = ir::Sharing::Disjoint;
  const Block binding = OperandBinder(draft, around, extraction).bind();
  kernel.body.insert(kernel.body.begin(), binding.begin(), binding.end());

  const std::size_t first = kernel.body.size() - length;
  if (form == Form::Loop) simplify_lists(draft, iteration_of(kernel.body[first]));
  if (std::optional<Refusal> refusal = lay_out_lists(draft, first, form)) return *refusal;
  if (form == Form::Loop) count_lengths_by_trips(draft);
  split_boxed_inputs(draft);
  inline_handles(kernel);
  if (form == Form::Loop) split_boxes(kernel);

  // Capacities are not known yet, so for now they are inputs.
  const std::size_t inputs = kernel.inputs.size();
  for (const auto& [array, capacities] : draft.capacities)
    kernel.inputs.push_back({capacities.front(), ir::Input::From::Argument, 0, kernel.extents});
  fold_within_iterations(kernel, form == Form::TimeLoop || form == Form::Nest);
  ir::prune(kernel);
  ir::forward_values(kernel);
  kernel.inputs.resize(inputs);
  return draft;
}

}  // namespace

OrRefusal<Draft> draft_of(const Surroundings& around, Block statements,
                          const std::vector<VariableId>& results, Form form) {
  const auto needs_rewriting = [&](const Stmt& stmt) {
    return (form == Form::Loop && stmt.as<ir::Call>()) || parses_number(stmt);
  };
  if ((around.assumed.is_final && form == Form::Loop) || !find_stmt(statements, needs_rewriting))
    return draft_without_calls(around, std::move(statements), results, form, {});
  ir::Kernel whole = around.host;
  OrRefusal<std::vector<CallStack>> stacks =
      form == Form::Loop ? inline_calls(whole, statements) : std::vector<CallStack>{};
  if (auto* refusal = std::get_if<Refusal>(&stacks)) return *refusal;
  const std::map<VariableId, ExprPtr> parsed = hoist_parsed_numbers(whole, statements, results);
  OrRefusal<Draft> made =
      draft_without_calls({whole, around.ranges, around.definitions, around.assumed}, std::move(statements),
                          results, form, std::get<std::vector<CallStack>>(std::move(stacks)));
  auto* const draft = std::get_if<Draft>(&made);
  for (ExprPtr& operand : draft ? std::span(draft->operands) : std::span<ExprPtr>{}) {
    for (const auto& [variable, value] : parsed) operand = substituted(operand, variable, value);
  }
  return made;
}

}  // namespace percuda::parallel
