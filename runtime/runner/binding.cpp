#include "runtime/runner/binding.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "src/ir/types.hpp"
#include "src/support/overloaded.hpp"
#include "src/support/text.hpp"

namespace percuda::runtime {
namespace {

constexpr std::size_t most_axes = 3;

ScalarArgument classify(const Scalar& scalar) {
  if (!scalar) return ScalarArgument::Undef;
  if (!scalar->is_integer()) return ScalarArgument::Fraction;
  const Int128 value = scalar->as_integer();
  if (value > -small_limit && value < small_limit) return ScalarArgument::Small;
  return value <= INT64_MAX ? ScalarArgument::Signed : ScalarArgument::Unsigned;
}

bool are_small(std::span<const std::int64_t> extents) {
  return std::all_of(extents.begin(), extents.end(),
                     [](std::int64_t extent) { return extent < small_limit; });
}

bool has_undef(const ArrayPtr& defined) {
  if (!defined) return false;
  const std::span<const std::byte> flags = defined->on_host(Access::Read);
  return std::find(flags.begin(), flags.end(), std::byte{0}) != flags.end();
}

ArrayPtr all_defined(const Shape& shape) {
  auto flags = std::make_shared<Array>(Storage::U8, shape);
  std::ranges::fill(flags->on_host(Access::Overwrite), std::byte{1});
  return flags;
}

// A Perl array in the wider storage that a kernel needs for it.
ArrayPtr widened(Array& array, Storage storage, const Parameter& parameter) {
  const std::byte* elements = array.on_host(Access::Read).data();
  for (std::size_t at = 0; storage == Storage::F64 && at < array.size(); ++at) {
    const Number element = load_element(array.storage(), elements, at);
    if (ir::exact_integers(ir::Primitive::F64).contains(element.as_integer())) continue;
    fail(Code::Overflow, parameter.span,
         fmt::format("overflow: ${} holds {}, which is past 2**53, and may get fractions too", parameter.name,
                     to_exact_string(element)),
         "keep large integers in an array of their own");
  }
  return array.converted(storage);
}

}  // namespace

int grid_rank_by_use(const Program& program, std::size_t size_parameter) {
  int rank = std::clamp(program.parameters()[size_parameter].rank_by_use, 1, static_cast<int>(most_axes));
  for (int axis = rank; axis < static_cast<int>(most_axes); ++axis) {
    if (program.core().axes[axis].span.source) rank = axis + 1;
  }
  return rank;
}

Signature signature_from_options(const Program& program) {
  const Settings& settings = program.options().settings;
  return {.precision = settings.precision.value_or(Precision::Double),
          .fast = settings.fast.value_or(false),
          .parallel = settings.parallel.value_or(true)};
}

Binding::Binding(const Program& program, std::span<const Argument> arguments,
                 std::span<const Argument> host_values)
    : program_(program), signature_(signature_from_options(program)) {
  const std::size_t count = program.parameters().size();
  check_count(arguments.size());
  if (host_values.size() != program.outer_variables().size()) {
    fail(Code::Argument, "the call lacks the values of the kernel's outer variables");
  }
  signature_.given = arguments.size();
  inputs_.reserve(count + host_values.size());
  for (const Argument& argument : arguments) add(argument);
  inputs_.resize(count);
  for (const Argument& value : host_values) add(value);

  find_aliases();
  find_grid();
  if (program.has_implied_extent() && arguments.size() < count) {
    inputs_[count - 1].scalar = Number::integer(grid_.front());
  }
  for (std::size_t position = 0; position < inputs_.size(); ++position) {
    apply_declared_type(position);
    shape_empty_array(position);
  }
  describe_types();
}

const Parameter& Binding::described(std::size_t position) const {
  const std::size_t count = program_.parameters().size();
  return position < count ? program_.parameters()[position] : program_.outer_variables()[position - count];
}

void Binding::check_count(std::size_t given) const {
  const std::vector<Parameter>& parameters = program_.parameters();
  const core::Kernel& kernel = program_.core();
  if (given > parameters.size()) {
    fail(Code::Argument, kernel.span,
         fmt::format("Too many arguments for {} (got {}; expected {})", kernel.name, given,
                     parameters.size()));
  }
  for (const Parameter& left_out : std::span(parameters).subspan(given)) {
    if (left_out.optional) continue;
    fail(Code::Argument, left_out.span,
         fmt::format("Too few arguments for {} (got {}): ${} is missing", kernel.name, given, left_out.name));
  }
}

void Binding::add(const Argument& argument) {
  inputs_.push_back(match(
      argument, [](const Scalar& scalar) { return Input{scalar}; },
      [](const ArrayPtr& array) { return Input{.elements = array}; },
      [](const UntypedArrayPtr& array) {
        return Input{.elements = array->values, .defined = array->defined, .is_typed = false};
      },
      [](const auto&) -> Input { fail(Code::Type, "a grid kernel takes numbers and rectangular arrays"); }));
}

// Names for one array stay apart if the kernel writes it under none of them.
void Binding::find_aliases() {
  for (std::size_t written = 0; written < inputs_.size(); ++written) {
    const Parameter& target = described(written);
    const ArrayPtr& elements = inputs_[written].elements;
    if (!target.written || !elements) continue;
    std::optional<std::size_t> first;
    for (std::size_t position = 0; position < inputs_.size(); ++position) {
      Input& input = inputs_[position];
      if (input.elements == elements && described(position).declared_type == target.declared_type) {
        input.same_as = first;
        first = first.value_or(position);
      } else if (input.elements && (input.elements == elements || input.elements->overlaps(*elements))) {
        fail(Code::Alias, target.span,
             fmt::format("alias: ${} and ${} share memory, and the kernel writes it",
                         described(position).name, target.name),
             "pass a copy");
      }
    }
  }
}

void Binding::apply_declared_type(std::size_t position) {
  const Parameter& parameter = described(position);
  Input& input = inputs_[position];
  if (!parameter.declared_type || input.same_as) return;
  const Storage storage = *parameter.declared_type;
  if (input.scalar) {
    const Scalar stored = as_stored(storage, *input.scalar);
    if (!stored) {
      fail(Code::DoesNotFit, parameter.span,
           fmt::format("${}: {}", parameter.name,
                       does_not_fit_message(storage, to_exact_string(*input.scalar))));
    }
    input.scalar = stored;
  } else if (input.elements && input.is_typed && input.elements->storage() != storage) {
    fail(Code::Type, parameter.span,
         fmt::format("${} is declared as '{}', but its array has type '{}'", parameter.name,
                     info(storage).letter, info(input.elements->storage()).letter));
  } else if (input.elements && !input.is_typed) {
    if (has_undef(input.defined)) {
      fail(Code::Uninitialized, parameter.span,
           fmt::format("${} has an uninitialized element, which type '{}' cannot hold", parameter.name,
                       info(storage).letter));
    }
    try {
      input = {.elements = input.elements->storage() == storage ? input.elements
                                                                : input.elements->converted(storage)};
    } catch (const Error& error) {
      fail(error.diagnostic().code, parameter.span, fmt::format("${}: {}", parameter.name, error.what()));
    }
  }
}

std::int64_t Binding::extent_from(std::size_t position) const {
  const Parameter& parameter = described(position);
  const Scalar& scalar = inputs_[position].scalar;
  const Scalar whole = scalar ? as_stored(Storage::I64, *scalar) : std::nullopt;
  if (!whole || whole->as_integer() < 0 || whole->as_integer() > INT64_MAX / 2) {
    fail(Code::Type, parameter.span,
         fmt::format("${} is an extent of the grid, so it must be a number from 0 up, not {}", parameter.name,
                     inputs_[position].elements ? "an array"
                     : scalar                   ? to_exact_string(*scalar)
                                                : "undef"));
  }
  return static_cast<std::int64_t>(whole->as_integer());
}

void Binding::find_grid() {
  const std::vector<SizeItem>& size = program_.size();
  const KernelOptions& options = program_.options();
  const auto* named = size.size() == 1 ? std::get_if<std::size_t>(&size.front()) : nullptr;
  if (named && inputs_[*named].elements) {
    grid_ = inputs_[*named].elements->shape();
    if (grid_ == Shape{0}) grid_.resize(options.dim.value_or(grid_rank_by_use(program_, *named)));
  } else {
    for (const SizeItem& item : size) {
      grid_.push_back(match(
          item, [](std::int64_t number) { return number; },
          [&](std::size_t position) { return extent_from(position); }));
    }
  }
  const std::size_t axes = options.dim.value_or(grid_.size());
  if (axes > grid_.size() || axes > most_axes || axes == 0) {
    fail(Code::Type, options.span,
         fmt::format("wrong rank: `size` gives {}, and {}", counted(grid_.size(), "dimension"),
                     options.dim ? fmt::format("`dim` asks for {}", axes) : "a grid has one to three"),
         options.dim ? "" : "say with `dim` how many to use");
  }
  grid_.resize(axes);
  double cells = 1;
  for (const std::int64_t extent : grid_) cells *= static_cast<double>(extent);
  if (cells >= 0x1p62) fail(Code::Overflow, options.span, "overflow: the grid has 2**62 cells or more");
}

// `[]` says nothing of its rank. If it is written, it becomes zeros in the grid's shape.
void Binding::shape_empty_array(std::size_t position) {
  Input& input = inputs_[position];
  if (!input.elements || input.same_as || input.elements->rank() != 1 || input.elements->size() != 0) return;
  const Parameter& parameter = described(position);
  const bool has_cells = std::find(grid_.begin(), grid_.end(), 0) == grid_.end();
  Shape shape = parameter.written ? grid_ : Shape{0};
  if (!parameter.written || !has_cells) shape.resize(std::max(parameter.rank_by_use, 1));
  if (shape == input.elements->shape()) return;
  input.elements = std::make_shared<Array>(input.elements->storage(), std::move(shape));
  input.defined = nullptr;
}

void Binding::describe_types() {
  signature_.grid_rank = static_cast<int>(grid_.size());
  signature_.sizes_are_small = are_small(grid_);
  signature_.arguments.reserve(inputs_.size());
  for (const Input& given : inputs_) {
    const Input& input = given.same_as ? inputs_[*given.same_as] : given;
    if (!input.elements) {
      signature_.arguments.emplace_back(classify(input.scalar));
      continue;
    }
    const Array& array = *input.elements;
    signature_.sizes_are_small &= array.size() < small_limit && are_small(array.shape());
    signature_.arguments.emplace_back(ArrayArgument{array.storage(), static_cast<int>(array.rank()),
                                                    input.is_typed, input.defined != nullptr, given.same_as});
  }
}

Call Binding::call_for(const ir::Kernel& kernel) {
  Call call{{.grid = grid_}};
  call.arrays.reserve(kernel.arrays.size());
  call.shape.shapes.reserve(kernel.arrays.size());
  for (const ir::Array& array : kernel.arrays) {
    ArrayPtr held;
    if (array.role == ir::Array::Role::Argument) {
      ArrayPtr& elements = inputs_[array.argument].elements;
      if (elements->storage() != array.storage) {
        elements = widened(*elements, array.storage, described(array.argument));
      }
      held = elements;
    } else if (array.role == ir::Array::Role::Definedness) {
      Input& input = inputs_[array.argument];
      if (!input.defined) input.defined = all_defined(input.elements->shape());
      held = input.defined;
    }
    call.shape.shapes.emplace_back(held ? held->shape() : array.shape);
    call.arrays.push_back(std::move(held));
  }
  call.shape.inputs.reserve(kernel.inputs.size());
  for (const ir::Input& input : kernel.inputs) {
    call.shape.inputs.push_back(input.from == ir::Input::From::Argument
                                    ? inputs_[input.position].scalar
                                    : Number::integer(grid_[input.position]));
  }
  return call;
}

void Binding::hand_back(std::span<Argument> arguments) const {
  for (std::size_t position = 0; position < arguments.size(); ++position) {
    if (!described(position).written) continue;
    const Input& input = inputs_[inputs_[position].same_as.value_or(position)];
    match(
        arguments[position], [](auto&) {}, [&](ArrayPtr& array) { array = input.elements; },
        [&](UntypedArrayPtr& array) {
          *array = {input.elements, input.defined};
        });
  }
}

}  // namespace percuda::runtime
