#include "src/specialise/specialise.hpp"

#include <fmt/core.h>

#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/specialise/typer.hpp"

namespace percuda {

Specialised specialise_kernel(const core::Kernel& kernel, const Signature& signature) {
  specialise::Typer typer(kernel, signature, false);
  return typer.loses_false() ? specialise::Typer(kernel, signature, true).finish()
                             : std::move(typer).finish();
}

namespace specialise {

Typer::Typer(const core::Kernel& source, const Signature& signature, bool keeps_false)
    : source_(source),
      signature_(signature),
      strings_(source, signature, writer_, arithmetic_, arrays_, keeps_false) {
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

  choose_block();
  argument_arrays_.resize(source.inputs.size());
  for (std::size_t position = 0; position < source.inputs.size(); ++position) {
    const auto* array = std::get_if<ArrayArgument>(&signature.arguments[position]);
    if (!array) continue;
    argument_arrays_[position] = array->same_as
                                     ? argument_arrays_[*array->same_as]
                                     : arrays_.add_argument(source.inputs[position].name, position, *array,
                                                            position >= source.parameter_count);
  }

  for (const core::Sub& sub : source.subs) lifetimes_.emplace_back(source, sub);
  lifetimes_.emplace_back(source);
  sub_kinds_.resize(source.subs.size());
  do {
    type_once();
    if (!arrays_.needs().arguments.empty()) return;
    has_grown_ |= arrays_.take_growth();
    has_grown_ |= lists_.take_growth();

  } while (has_grown_);
  for (const Kind& kind : lists_.handed_back()) {
    if (signature.hands_back_false) strings_.note_shown(kind);
    kernel_.guards_rounding |= kind.stands_for_integers && arithmetic_.guards().are_on();
  }
  if (loses_false()) return;
  if (error_) throw Error(*error_);
  refuse_handing_back_records();
  check_shared_memory();
  place_parameters();
}

// The subs were typed among the kernel's own variables.
Specialised Typer::finish() && {
  if (!arrays_.needs().arguments.empty()) return arrays_.needs();
  for (ir::Kernel& sub : kernel_.subs) {
    sub.variables = kernel_.variables;
    sub.arrays = kernel_.arrays;
    sub.lists = kernel_.lists;
    sub.extents = kernel_.extents;
    sub.allows_contraction = kernel_.allows_contraction;
  }
  return std::move(kernel_);
}

void Typer::type_once() {
  kernel_.variables.clear();
  kernel_.inputs.clear();
  kernel_.body.clear();
  kernel_.subs.clear();
  kinds_.emplace();
  slots_.clear();
  error_.reset();
  has_grown_ = false;
  own_labels_ = 0;
  lives_ = &lifetimes_.back();
  writer_.set_origin(source_.span);
  grid();
  for (std::size_t sub = 0; sub < source_.subs.size(); ++sub) type_sub(sub);
}

ir::VariableId Typer::add_input(std::string name, ir::Type type, ir::Input::From from, std::size_t position,
                                ir::Range range) {
  const ir::VariableId variable = writer_.declare(std::move(name), std::move(type));
  kernel_.inputs.push_back({variable, from, position, range});
  return variable;
}

void Typer::bind_input(core::VariableId variable, const std::string& name, std::size_t position, Span span) {
  const auto bind = [&](const Kind& kind, const ir::Range& range) {
    const ir::VariableId input =
        add_input(name.substr(1), type_of(kind, span).value(), ir::Input::From::Argument, position, range);
    kernel_[input].sigil = name.front();
    const bool is_boxed = kind.sort == Sort::Fraction && arithmetic_.fraction_sort() == Sort::Number;
    write(variable,
          is_boxed ? arithmetic_.fraction(ir::read(kernel_, input)) : Value{kind, ir::read(kernel_, input)},
          span);
  };
  const ArgumentType& argument = signature_.arguments[position];
  if (const auto* list = std::get_if<ListArgument>(&argument)) return bind(lists_.of_shape(list->shape), {});
  const auto* scalar = std::get_if<ScalarArgument>(&argument);
  if (!scalar) return write(variable, arrays_.whole(argument_arrays_[position]), span);
  switch (*scalar) {
    case ScalarArgument::Undef: return write(variable, value({span, core::Constant{}}), span);
    case ScalarArgument::Small: return bind({Sort::Int}, {1 - small_limit, small_limit - 1});
    case ScalarArgument::Signed: return bind({Sort::Int}, ir::range_of(ir::Primitive::I64));
    case ScalarArgument::Unsigned: return bind({Sort::Wide}, ir::range_of(ir::Primitive::U64));
    case ScalarArgument::Fraction: return bind({Sort::Fraction}, {});
    case ScalarArgument::Whole:
      return bind({.sort = Sort::Fraction, .is_whole = true, .stands_for_integers = true}, {});
    case ScalarArgument::Text: return bind({Sort::Text}, ir::range_of(ir::Primitive::U64));
  }
}

void Typer::bind_inputs() {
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
    write(*source_.returned, {lists_.returned(), ir::read(kernel_, input)}, span);
  }
  if (source_.seed) {
    const ir::VariableId input =
        add_input("seed", ir::Primitive::I64, ir::Input::From::Seed, 0, ir::range_of(ir::Primitive::I64));
    write(*source_.seed, plain(Sort::Int, ir::read(kernel_, input)), span);
  }
  kernel_.generator = generator_slots();
}

std::optional<ir::Generator> Typer::generator_slots() {
  if (!source_.generator) return std::nullopt;
  return ir::Generator{slot(source_.generator->start, ir::Primitive::I64),
                       slot(source_.generator->draws, ir::Primitive::I64)};
}

void Typer::grid() {
  ir::Parallel nest;
  cell_ = ir::integer(ir::Primitive::I64, 0);
  for (int axis = 0; axis < signature_.grid_rank; ++axis) {
    const core::Input& counter = source_.axes[axis];
    const ir::VariableId extent = add_input(counter.name.substr(1) + "_extent", ir::Primitive::I64,
                                            ir::Input::From::GridExtent, axis, kernel_.extents);
    nest.axes.push_back(
        {slot(counter.variable, ir::Primitive::I64), threads_along(axis, ir::read(kernel_, extent))});
    (*kinds_)[counter.variable] = {Sort::Int};
    cell_ = ir::apply(ir::Op::WrapAdd, {ir::apply(ir::Op::WrapMultiply, {cell_, nest.axes.back().extent}),
                                        ir::read(kernel_, nest.axes.back().counter)});
  }
  nest.body = writer_.capture([&] {
    bind_inputs();
    writer_.splice(block(source_.body));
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

}  // namespace specialise
}  // namespace percuda
