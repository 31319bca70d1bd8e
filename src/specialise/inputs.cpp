#include "src/specialise/inputs.hpp"

#include <fmt/core.h>

#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/specialise/typing.hpp"

namespace percuda::specialise {

Inputs::Inputs(Typing& all)
    : source_(all.source),
      signature_(all.signature),
      kernel_(all.kernel),
      writer_(all.writer),
      arithmetic_(all.arithmetic),
      arrays_(all.arrays),
      lists_(all.lists),
      representations_(all.representations),
      variables_(all.variables),
      statements_(all.statements),
      blocks_(all.blocks),
      values_(all.values) {}

void Inputs::add_arrays() {
  argument_arrays_.resize(source_.inputs.size());
  for (std::size_t position = 0; position < source_.inputs.size(); ++position) {
    const auto* array = std::get_if<ArrayArgument>(&signature_.arguments[position]);
    if (!array) continue;
    argument_arrays_[position] = array->same_as
                                     ? argument_arrays_[*array->same_as]
                                     : arrays_.add_argument(source_.inputs[position].name, position, *array,
                                                            position >= source_.parameter_count);
  }
}

void Inputs::check_axes() const {
  for (const core::Input& axis : std::span(source_.axes).subspan(signature_.grid_rank)) {
    if (!axis.span.source) continue;
    fail(Code::Type, axis.span,
         fmt::format("wrong rank: {} has no value in a grid of {} dimension{}", axis.name,
                     signature_.grid_rank, signature_.grid_rank == 1 ? "" : "s"),
         "`size` and `dim` give the grid its dimensions");
  }
}

ir::VariableId Inputs::add_input(std::string name, ir::Type type, ir::Input::From from, std::size_t position,
                                 ir::Range range) {
  const ir::VariableId variable = writer_.declare(std::move(name), std::move(type));
  kernel_.inputs.push_back({variable, from, position, range});
  return variable;
}

void Inputs::bind_input(core::VariableId variable, const std::string& name, std::size_t position, Span span) {
  const auto bind = [&](const Kind& kind, const ir::Range& range) {
    const ir::VariableId input = add_input(name.substr(1), representations_.type_of(kind, span).value(),
                                           ir::Input::From::Argument, position, range);
    kernel_[input].sigil = name.front();
    const bool is_boxed = kind.sort == Sort::Fraction && arithmetic_.fraction_sort() == Sort::Number;
    variables_.write(
        variable,
        is_boxed ? arithmetic_.fraction(ir::read(kernel_, input)) : Value{kind, ir::read(kernel_, input)},
        span);
  };
  const ArgumentType& argument = signature_.arguments[position];
  if (const auto* list = std::get_if<ListArgument>(&argument)) return bind(lists_.of_shape(list->shape), {});
  const auto* scalar = std::get_if<ScalarArgument>(&argument);
  if (!scalar) return variables_.write(variable, arrays_.whole(argument_arrays_[position]), span);
  switch (*scalar) {
    case ScalarArgument::Undef:
      return variables_.write(variable, values_.value({span, core::Constant{}}), span);
    case ScalarArgument::Small: return bind({Sort::Int}, {1 - small_limit, small_limit - 1});
    case ScalarArgument::Signed: return bind({Sort::Int}, ir::range_of(ir::Primitive::I64));
    case ScalarArgument::Unsigned: return bind({Sort::Wide}, ir::range_of(ir::Primitive::U64));
    case ScalarArgument::Fraction: return bind({.sort = Sort::Fraction, .provenance = Provenance::Data}, {});
    case ScalarArgument::Whole:
      return bind({.sort = Sort::Fraction, .is_whole = true, .stands_for_integers = true}, {});
    case ScalarArgument::Text: return bind({Sort::Text}, ir::range_of(ir::Primitive::U64));
  }
}

void Inputs::bind_inputs() {
  const Span span = source_.span;
  for (std::size_t position = 0; position < source_.inputs.size(); ++position) {
    const core::Input& input = source_.inputs[position];
    bind_input(input.variable, input.name, position, input.span);
  }
  if (source_.rest) bind_input(*source_.rest, "@rest", source_.inputs.size(), span);
  for (std::size_t at = 0; at < source_.tables.size(); ++at)
    bind_input(source_.tables[at].first, "@table", source_.inputs.size() + 1 + at, span);
  if (source_.returned) {
    const ir::VariableId input = add_input("returned", ir::Handle::List, ir::Input::From::Returned, 0, {});
    variables_.write(*source_.returned, {lists_.returned(), ir::read(kernel_, input)}, span);
  }
  if (source_.seed) {
    const ir::VariableId input =
        add_input("seed", ir::Primitive::I64, ir::Input::From::Seed, 0, ir::range_of(ir::Primitive::I64));
    variables_.write(*source_.seed, plain(Sort::Int, ir::read(kernel_, input)), span);
  }
  kernel_.generator = generator_slots();
}

std::optional<ir::Generator> Inputs::generator_slots() {
  if (!source_.generator) return std::nullopt;
  return ir::Generator{variables_.slot(source_.generator->start, ir::Primitive::I64),
                       variables_.slot(source_.generator->draws, ir::Primitive::I64)};
}

void Inputs::grid() {
  ir::Parallel nest;
  cell_ = ir::integer(ir::Primitive::I64, 0);
  for (int axis = 0; axis < signature_.grid_rank; ++axis) {
    const core::Input& counter = source_.axes[axis];
    const ir::VariableId extent = add_input(counter.name.substr(1) + "_extent", ir::Primitive::I64,
                                            ir::Input::From::GridExtent, axis, kernel_.extents);
    nest.axes.push_back({variables_.slot(counter.variable, ir::Primitive::I64),
                         blocks_.threads_along(axis, ir::read(kernel_, extent))});
    variables_.set_kind(counter.variable, {Sort::Int});
    cell_ = ir::apply(ir::Op::WrapAdd, {ir::apply(ir::Op::WrapMultiply, {cell_, nest.axes.back().extent}),
                                        ir::read(kernel_, nest.axes.back().counter)});
  }
  nest.body = writer_.capture([&] {
    bind_inputs();
    writer_.splice(statements_.block(source_.body));
  });
  if (signature_.parallel && !nest.axes.empty()) return writer_.emit(std::move(nest));

  for (auto axis = nest.axes.rbegin(); axis != nest.axes.rend(); ++axis) {
    nest.body = writer_.capture([&] {
      writer_.emit(
          ir::For{axis->counter, ir::integer(ir::Primitive::I64, 0), axis->extent, std::move(nest.body)});
    });
  }
  writer_.splice(std::move(nest.body));
}

}  // namespace percuda::specialise
