#include "src/lower/lower.hpp"

#include "src/core/records.hpp"
#include "src/core/refills.hpp"
#include "src/core/verify.hpp"
#include "src/lower/lowering.hpp"
#include "src/lower/new_objects.hpp"
#include "src/lower/parameters.hpp"

namespace percuda {
namespace core {
namespace {

void bind_kernel_parameters(Lowering& all, const ast::Sub& sub) {
  for (const KernelParameter& parameter : find_parameters(sub, all.kernel.is_plain())) {
    const VariableId variable = all.builder.declare(parameter.name, Builder::Mutability::ReadOnly);
    const bool is_optional = parameter.optional || (all.kernel.is_plain() && !sub.signature);
    all.kernel.inputs.push_back({parameter.name, parameter.span, variable, is_optional});
    all.frames.top().arguments.push_back(make(parameter.span, Read{variable}));
  }
  all.kernel.parameter_count = all.kernel.inputs.size();
  all.kernel.takes_rest =
      all.kernel.is_plain() && (!sub.signature || sub.signature->size() > all.kernel.parameter_count);
  if (!sub.signature) return;

  for (std::size_t position = 0; position < sub.signature->size(); ++position) {
    const ast::Parameter& parameter = (*sub.signature)[position];
    const Span span = parameter.span;
    if (position == all.kernel.parameter_count) {
      all.list_assignments.declare_whole(parameter.name, elements_of(all.frames.top().rest), span);
      break;
    }
    ExprPtr value = all.frames.top().arguments[position];
    if (parameter.default_value) {
      const VariableId chosen = all.builder.temporary();
      const ExprPtr is_given =
          make(span, Apply{Operator::Less}, {make_integer(span, position), make(span, Form::ArgumentCount)});
      Block given = all.frames.in_branch([&] { all.builder.emit(span, Assign{chosen, value}); });
      all.builder.branch(is_given, std::move(given), all.frames.in_branch([&] {
        all.builder.emit(span, Assign{chosen, all.expressions.scalar(*parameter.default_value)});
      }));
      value = make(span, Read{chosen});
    }
    all.frames.declare(parameter.name, value, span);
  }
}

void return_assigned_host_values(Lowering& all, Span span) {
  for (std::size_t place = 0; place < all.kernel.host_ids.size(); ++place) {
    const VariableId variable = all.kernel.inputs[all.kernel.parameter_count + place].variable;
    if (!all.builder.is_assigned(variable)) continue;
    all.kernel.assigned_host_values.push_back(place);
    all.containers.edit(Edit::How::Push, {all.frames.top().result.list, make(span, Read{variable})}, span);
  }
}

void lower_body(Lowering& all, const ast::Sub& sub) {
  all.objects.meet_known_classes(sub.name_span);
  Block body = all.builder.capture([&] {
    bind_kernel_parameters(all, sub);
    all.statements.block(sub.body, all.kernel.is_plain() ? &all.frames.top().result : nullptr);
  });
  all.closure_values.finish_dispatchers(body);
  all.builder.splice(std::move(all.builder.prologue));
  all.builder.emit(sub.name_span, Region{all.frames.top().exit, std::move(body)});
  if (all.kernel.is_plain()) return_assigned_host_values(all, sub.name_span);
}

Kernel lower_kernel(Lowering& all, const NamedSub& kernel) {
  const ast::Sub& sub = *kernel.sub;
  if (sub.unparsed) throw Error(*sub.unparsed);
  all.kernel.name = sub.name.empty() ? "kernel" : sub.name;
  all.kernel.span = sub.name_span;
  all.kernel.block = all.options.block;
  all.kernel.has_aliases = all.hindsight.has(Need::Aliases);
  for (const std::string_view key : {cell_key, fixed_key}) {
    if (all.kernel.has_aliases) all.builder.key(sub.name_span, key);
  }
  all.frames.push({.callee = Callee{&sub, kernel.surroundings},
                   .surroundings = kernel.surroundings,
                   .is_inlined = false,
                   .exit = all.builder.label()});
  if (all.options.form == KernelForm::Grid) {
    for (const char* axis : {"$x", "$y", "$z"}) {
      all.kernel.axes.push_back({axis, Span{}, all.builder.declare(axis, Builder::Mutability::ReadOnly)});
    }
  } else {
    all.kernel.rest = all.builder.declare("@_", Builder::Mutability::ReadOnly);
    all.kernel.returned = all.builder.declare("@returned", Builder::Mutability::ReadOnly);
    all.frames.top().rest = all.containers.standing_for_aliases(make(sub.name_span, Read{*all.kernel.rest}));
    all.frames.top().result = {.context = Context::Callers,
                               .list = make(sub.name_span, Read{*all.kernel.returned})};
  }

  try {
    lower_body(all, sub);
  } catch (const Error&) {
    // Once something is refused, another error is most likely its consequence.
    all.refusals.raise_refusals();
    throw;
  }
  all.refusals.raise_refusals();
  all.builder.check_known_numbers();
  all.exceptions.refuse_printing_beside_unbuilt_message();
  all.byte_edits.finish();
  find_new_objects(all.kernel);
  move_into_cells(all.kernel, all.builder.cells(), all.builder.owners());
  pass_captures(all.kernel, all.builder.owners());
  return std::move(all.kernel);
}

}  // namespace
}  // namespace core

namespace {

std::variant<core::Kernel, Diagnostic> lower_once(const NamedSub& kernel, const LoweringOptions& options,
                                                  Names& names, core::Hindsight& hindsight) {
  try {
    core::Lowering all{options, names, hindsight};
    return core::lower_kernel(all, kernel);
  } catch (const Error& error) {
    return error.diagnostic();
  }
}

}  // namespace

core::Kernel lower(const NamedSub& kernel, const LoweringOptions& options, Names& names) {
  core::Hindsight hindsight;
  if (options.needs_aliases) hindsight.learn(core::Hindsight::Need::Aliases);
  hindsight.take_growth();
  while (true) {
    std::variant<core::Kernel, Diagnostic> round = lower_once(kernel, options, names, hindsight);
    if (hindsight.take_growth()) continue;
    if (auto* refusal = std::get_if<Diagnostic>(&round)) throw Error(std::move(*refusal));
    auto& lowered = std::get<core::Kernel>(round);
    core::find_refills(lowered.body);
    core::verify(lowered);
    return std::move(lowered);
  }
}

}  // namespace percuda
