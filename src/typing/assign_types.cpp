#include "src/typing/assign_types.hpp"

#include <fmt/core.h>

#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/typing/typer.hpp"

namespace percuda {

ir::Kernel assign_types(const core::Kernel& kernel, const Signature& signature) {
  return typing::Typer(kernel, signature).finish();
}

namespace typing {

Typer::Typer(const core::Kernel& source, const Signature& signature)
    : source_(source), signature_(signature) {
  kernel_.name = source.name;
  kernel_.span = source.span;
  kernel_.extents = {0, signature.sizes_are_small ? small_limit - 1 : INT64_MAX / 2};
  kernel_.allows_contraction = signature.fast;
  for (const core::Input& axis : std::span(source.axes).subspan(signature.grid_rank)) {
    if (!axis.span.source) continue;
    fail(Code::Type, axis.span,
         fmt::format("wrong rank: {} has no value in a grid of {} dimension{}", axis.name,
                     signature.grid_rank, signature.grid_rank == 1 ? "" : "s"),
         "`size` and `dim` give the grid its dimensions");
  }

  argument_arrays_.resize(source.inputs.size());
  for (std::size_t position = 0; position < source.inputs.size(); ++position) {
    const auto* array = std::get_if<ArrayArgument>(&signature.arguments[position]);
    if (!array) continue;
    argument_arrays_[position] = array->same_as
                                     ? argument_arrays_[*array->same_as]
                                     : arrays_.add_argument(source.inputs[position].name, position, *array,
                                                            position >= source.parameter_count);
  }

  do {
    type_once();
  } while (arrays_.take_growth() || meetings_grew_);
  if (error_) throw Error(*error_);
}

void Typer::type_once() {
  kernel_.variables.clear();
  kernel_.inputs.clear();
  kernel_.body.clear();
  kinds_.emplace();
  slots_.clear();
  error_.reset();
  meetings_grew_ = false;
  writer_.set_origin(source_.span);
  grid();
}

ir::VariableId Typer::add_input(std::string name, ir::Type type, ir::Input::From from, std::size_t position,
                                ir::Range range) {
  const ir::VariableId variable = writer_.declare(std::move(name), std::move(type));
  kernel_.inputs.push_back({variable, from, position, range});
  return variable;
}

void Typer::bind_inputs() {
  for (std::size_t position = 0; position < source_.inputs.size(); ++position) {
    const core::Input& input = source_.inputs[position];
    const auto* scalar = std::get_if<ScalarArgument>(&signature_.arguments[position]);
    if (!scalar) {
      write(input.variable, arrays_.whole(argument_arrays_[position]), input.span);
    } else if (*scalar == ScalarArgument::Undef) {
      write(input.variable, value({input.span, core::Constant{}}), input.span);
    } else {
      const Sort sort = *scalar == ScalarArgument::Fraction   ? Sort::Fraction
                        : *scalar == ScalarArgument::Unsigned ? Sort::Wide
                                                              : Sort::Int;
      const ir::Primitive type = arithmetic_.type_of(sort);
      const ir::Range range = *scalar == ScalarArgument::Small ? ir::Range{1 - small_limit, small_limit - 1}
                              : *scalar == ScalarArgument::Unsigned ? ir::range_of(ir::Primitive::U64)
                                                                    : ir::range_of(type);
      const ir::VariableId variable =
          add_input(input.name.substr(1), type, ir::Input::From::Argument, position, range);
      write(input.variable, plain(sort, ir::read(kernel_, variable)), input.span);
    }
  }
}

void Typer::grid() {
  ir::Parallel nest;
  for (int axis = 0; axis < signature_.grid_rank; ++axis) {
    const core::Input& counter = source_.axes[axis];
    const ir::VariableId extent = add_input(counter.name.substr(1) + "_extent", ir::Primitive::I64,
                                            ir::Input::From::GridExtent, axis, kernel_.extents);
    nest.axes.push_back({slot(counter.variable, ir::Primitive::I64), ir::read(kernel_, extent)});
    (*kinds_)[counter.variable] = {Sort::Int};
  }
  nest.body = writer_.capture([&] {
    bind_inputs();
    writer_.splice(block(source_.body));
  });
  if (signature_.parallel) return writer_.emit(std::move(nest));

  for (auto axis = nest.axes.rbegin(); axis != nest.axes.rend(); ++axis) {
    nest.body = writer_.capture([&] {
      writer_.emit(
          ir::For{axis->counter, ir::integer(ir::Primitive::I64, 0), axis->extent, std::move(nest.body)});
    });
  }
  writer_.splice(std::move(nest.body));
}

}  // namespace typing
}  // namespace percuda
