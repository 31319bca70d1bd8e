#include "src/lower/lower.hpp"

#include "src/core/records.hpp"
#include "src/core/refills.hpp"
#include "src/core/verify.hpp"
#include "src/lower/lowerer.hpp"
#include "src/lower/parameters.hpp"

namespace percuda {

namespace {

std::variant<core::Kernel, Diagnostic> lower_once(const NamedSub& kernel, const LoweringOptions& options,
                                                  Names& names, core::Hindsight& hindsight) {
  try {
    return core::Lowerer(kernel, options, names, hindsight).finish();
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

namespace core {

Lowerer::Lowerer(const NamedSub& kernel, const LoweringOptions& options, Names& names, Hindsight& hindsight)
    : names_(names), hindsight_(hindsight), random_source_(options.random) {
  const ast::Sub& sub = *kernel.sub;
  if (sub.unparsed) throw Error(*sub.unparsed);
  kernel_.name = sub.name.empty() ? "kernel" : sub.name;
  kernel_.span = sub.name_span;
  kernel_.block = options.block;
  kernel_.has_aliases = hindsight.has(Need::Aliases);
  for (const std::string_view key : {cell_key, fixed_key}) {
    if (kernel_.has_aliases) builder_.key(sub.name_span, key);
  }
  frames_.push_back({.callee = Callee{&sub, kernel.surroundings},
                     .surroundings = kernel.surroundings,
                     .is_inlined = false,
                     .exit = builder_.label()});
  if (options.form == KernelForm::Grid) {
    for (const char* axis : {"$x", "$y", "$z"}) {
      kernel_.axes.push_back({axis, Span{}, builder_.declare(axis, Builder::Mutability::ReadOnly)});
    }
  } else {
    kernel_.rest = builder_.declare("@_", Builder::Mutability::ReadOnly);
    kernel_.returned = builder_.declare("@returned", Builder::Mutability::ReadOnly);
    frame().rest = standing_for_aliases(make(sub.name_span, Read{*kernel_.rest}));
    frame().result = {.context = Context::Callers, .list = make(sub.name_span, Read{*kernel_.returned})};
  }

  try {
    lower_body(sub);
  } catch (const Error&) {
    // Once something is refused, another error is most likely its consequence.
    raise_refusals();
    throw;
  }
  raise_refusals();
  builder_.check_known_numbers();
  refuse_printing_beside_unbuilt_message();
  move_into_cells(kernel_, builder_.cells(), builder_.owners());
  pass_captures(kernel_, builder_.owners());
}

void Lowerer::lower_body(const ast::Sub& sub) {
  Block body = builder_.capture([&] {
    bind_kernel_parameters(sub);
    block(sub.body, is_plain() ? &frame().result : nullptr);
  });
  finish_dispatchers();
  builder_.splice(std::move(prologue_));
  builder_.emit(sub.name_span, Region{frame().exit, std::move(body)});
  if (is_plain()) return_assigned_host_values(sub.name_span);
}

void Lowerer::return_assigned_host_values(Span span) {
  for (std::size_t place = 0; place < kernel_.host_ids.size(); ++place) {
    const VariableId variable = kernel_.inputs[kernel_.parameter_count + place].variable;
    if (!builder_.is_assigned(variable)) continue;
    kernel_.assigned_host_values.push_back(place);
    edit(Edit::How::Push, {frame().result.list, make(span, Read{variable})}, span);
  }
}

void Lowerer::bind_kernel_parameters(const ast::Sub& sub) {
  for (const KernelParameter& parameter : find_parameters(sub, is_plain())) {
    const VariableId variable = builder_.declare(parameter.name, Builder::Mutability::ReadOnly);
    const bool is_optional = parameter.optional || (is_plain() && !sub.signature);
    kernel_.inputs.push_back({parameter.name, parameter.span, variable, is_optional});
    frame().arguments.push_back(make(parameter.span, Read{variable}));
  }
  kernel_.parameter_count = kernel_.inputs.size();
  kernel_.takes_rest = is_plain() && (!sub.signature || sub.signature->size() > kernel_.parameter_count);
  if (!sub.signature) return;

  for (std::size_t position = 0; position < sub.signature->size(); ++position) {
    const ast::Parameter& parameter = (*sub.signature)[position];
    const Span span = parameter.span;
    if (position == kernel_.parameter_count) {
      declare_whole(parameter.name, elements_of(frame().rest), span);
      break;
    }
    ExprPtr value = frame().arguments[position];
    if (parameter.default_value) {
      const VariableId chosen = builder_.temporary();
      const ExprPtr is_given =
          make(span, Apply{Operator::Less}, {make_integer(span, position), make(span, Form::ArgumentCount)});
      Block given = in_branch([&] { builder_.emit(span, Assign{chosen, value}); });
      builder_.branch(is_given, std::move(given), in_branch([&] {
                        builder_.emit(span, Assign{chosen, scalar(*parameter.default_value)});
                      }));
      value = make(span, Read{chosen});
    }
    declare(parameter.name, value, span);
  }
}

}  // namespace core
}  // namespace percuda
