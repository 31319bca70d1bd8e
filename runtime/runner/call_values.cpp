// Binding: the values that a typed kernel takes, and those that it gives back.

#include <fmt/core.h>

#include <algorithm>

#include "runtime/heap/items.hpp"
#include "runtime/runner/binding.hpp"
#include "runtime/values/rectangles.hpp"
#include "src/ir/types.hpp"
#include "src/support/deadline.hpp"
#include "src/support/overloaded.hpp"

namespace percuda::runtime {
namespace {

ArrayPtr all_defined(const Shape& shape) {
  auto flags = std::make_shared<Array>(Storage::U8, shape);
  constexpr std::size_t bytes_between_polls = 1 << 24;
  for (std::span<std::byte> rest = flags->on_host(Access::Overwrite); !rest.empty(); Deadline::poll()) {
    const std::size_t bytes = std::min(rest.size(), bytes_between_polls);
    std::ranges::fill(rest.first(bytes), std::byte{1});
    rest = rest.subspan(bytes);
  }
  return flags;
}

constexpr std::size_t elements_between_polls = 1 << 16;

ArrayPtr in_boxes(Array& doubles) {
  auto boxes = std::make_shared<Array>(Storage::I128, doubles.shape());
  const auto* const from = reinterpret_cast<const double*>(doubles.on_host(Access::Read).data());
  auto* const to = reinterpret_cast<Int128*>(boxes->on_host(Access::Overwrite).data());
  for (std::size_t at = 0; at < doubles.size(); ++at) {
    if (at % elements_between_polls == 0) Deadline::poll();
    to[at] = pc::pack_number(among_doubles(from[at]));
  }
  return boxes;
}

// If a Perl array of integers is to hold doubles, and one of them cannot be one.
std::optional<Diagnostic> why_not_doubles(Array& array, const Parameter& parameter, bool guards_rounding) {
  const std::byte* elements = array.on_host(Access::Read).data();
  for (std::size_t at = 0; at < array.size(); ++at) {
    if (at % elements_between_polls == 0) Deadline::poll();
    const Int128 element = load_element(array.storage(), elements, at).as_integer();
    if (guards_rounding ? prints_in_full(element) : ir::exact_integers(ir::Primitive::F64).contains(element))
      continue;
    return Diagnostic{
        .code = Code::Overflow,
        .location = locate(parameter.span),
        .message = fmt::format("overflow: ${} holds {}, which is past 2**53, and may get fractions too",
                               parameter.name, element),
        .help = "keep large integers in an array of their own",
        .guess = Guess::DoubleIsExact};
  }
  return std::nullopt;
}

// Puts a Perl array in the wider storage that a kernel needs for it, unless it or an earlier one fails a
// guard.
void widen_array(ArrayPtr& array, Storage storage, const Parameter& parameter, bool guards_rounding,
                 std::optional<Diagnostic>& failed_guard) {
  if (!failed_guard && storage == Storage::F64)
    failed_guard = why_not_doubles(*array, parameter, guards_rounding);
  if (!failed_guard) array = array->storage() == Storage::F64 ? in_boxes(*array) : array->converted(storage);
}

void require_writable(const Array& array, const Parameter& parameter) {
  if (array.is_writable()) return;
  fail(Code::Argument, parameter.span,
       fmt::format("the kernel writes ${}, which is read-only", parameter.name));
}

}  // namespace

Call Binding::call_for(const ir::Kernel& kernel, std::uint64_t seed) {
  Call call{{.grid = grid_}};
  call.generator.start = seed;
  failed_guard_.reset();
  pool_.close();
  if (survey_) call.heap = &exchange_.emplace(kernel, *survey_, pool_, signature_.hands_back_false).heap();
  call.arrays.reserve(kernel.arrays.size());
  call.shape.shapes.reserve(kernel.arrays.size());
  for (const ir::Array& array : kernel.arrays) {
    ArrayPtr held;
    if (array.role == ir::Array::Role::Argument) {
      ArrayPtr& elements = inputs_[array.argument].elements;
      if (array.written && array.argument < program_.parameters().size())
        require_writable(*elements, described(array.argument));
      if (elements->storage() != array.storage) {
        widen_array(elements, array.storage, described(array.argument), signature_.guards_rounding,
                    failed_guard_);
      }
      held = elements;
    } else if (array.role == ir::Array::Role::Definedness) {
      Input& input = inputs_[array.argument];
      if (!input.defined) input.defined = all_defined(input.elements->shape());
      held = input.defined;
    } else if (array.role == ir::Array::Role::Text) {
      held = call.heap && kernel.builds_strings ? call.heap->open_texts() : pool_.finish();
    }
    call.shape.shapes.emplace_back(held ? held->shape() : array.shape);
    call.arrays.push_back(std::move(held));
  }
  call.shape.inputs.reserve(kernel.inputs.size());
  for (const ir::Input& input : kernel.inputs) call.shape.inputs.push_back(value_of(input, seed));
  if (survey_ || pool_.is_used()) call.shape.pool = pool_.bytes();
  return call;
}

Scalar Binding::value_of(const ir::Input& input, std::uint64_t seed) const {
  const auto address_of = [](const pc::List* list) {
    return Number::integer(reinterpret_cast<std::uintptr_t>(list));
  };
  switch (input.from) {
    case ir::Input::From::GridExtent: return Number::integer(grid_[input.position]);
    case ir::Input::From::Seed: return Number::integer(static_cast<std::int64_t>(seed));
    case ir::Input::From::Returned: return address_of(exchange_.value().returned());
    default: break;
  }
  const Input& given = inputs_[input.position];
  if (!given.reference) return given.scalar;
  return address_of(exchange_.value().list_at(survey_.value().find(*given.reference).value()));
}

std::vector<Argument> Binding::hand_back(const ir::Kernel& kernel, std::span<Argument> arguments) {
  if (exchange_) return hand_back_lists(kernel, arguments);
  for (std::size_t position = 0; position < arguments.size(); ++position) {
    if (!described(position).written) continue;
    const Input& input = inputs_[inputs_[position].same_as.value_or(position)];
    match(
        arguments[position], [](auto&) {}, [&](ArrayPtr& array) { array = input.elements; },
        [&](UntypedArrayPtr& array) {
          *array = {input.elements, input.defined};
        },
        [&](ListPtr& list) {
          assign(*list, {input.elements, input.defined});
        });
    const auto* rectangle = std::get_if<UntypedArrayPtr>(&arguments[position]);
    if (rectangle && has_boxed_fractions(**rectangle)) arguments[position] = to_list(**rectangle);
  }
  return {};
}

}  // namespace percuda::runtime
