#include "src/lower/lower.hpp"

#include "src/lower/lowerer.hpp"
#include "src/lower/parameters.hpp"

namespace percuda {

core::Kernel lower(const NamedSub& kernel, Names& names) { return core::Lowerer(kernel, names).finish(); }

namespace core {

Lowerer::Lowerer(const NamedSub& kernel, Names& names) : names_(names) {
  const ast::Sub& sub = *kernel.sub;
  if (sub.unparsed) throw Error(*sub.unparsed);
  kernel_.name = sub.name.empty() ? "kernel" : sub.name;
  kernel_.span = sub.name_span;
  for (const char* axis : {"$x", "$y", "$z"}) {
    kernel_.axes.push_back({axis, Span{}, builder_.declare(axis, Builder::Mutability::ReadOnly)});
  }
  frames_.push_back({.sub = &sub, .surroundings = kernel.surroundings, .exit = builder_.label()});

  Block cell = builder_.capture([&] {
    bind_kernel_parameters(sub);
    block(sub.body);
  });
  builder_.splice(std::move(prologue_));
  builder_.emit(sub.name_span, Region{frame().exit, std::move(cell)});
  builder_.check_known_numbers();
}

void Lowerer::bind_kernel_parameters(const ast::Sub& sub) {
  for (const KernelParameter& parameter : find_parameters(sub)) {
    const VariableId variable = builder_.declare(parameter.name, Builder::Mutability::ReadOnly);
    kernel_.inputs.push_back({parameter.name, parameter.span, variable, parameter.optional});
    frame().arguments.push_back(make(parameter.span, Read{variable}));
  }
  kernel_.parameter_count = kernel_.inputs.size();
  if (!sub.signature) return;

  for (std::size_t position = 0; position < sub.signature->size(); ++position) {
    const ast::Parameter& parameter = (*sub.signature)[position];
    const Span span = parameter.span;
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
