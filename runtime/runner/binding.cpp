#include "runtime/runner/binding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "runtime/heap/tables.hpp"
#include "runtime/values/lists.hpp"
#include "runtime/values/rectangles.hpp"
#include "src/prelude/text.hpp"
#include "src/prelude/tower.hpp"
#include "src/support/overloaded.hpp"

namespace percuda::runtime {
namespace {

// As `1e6` is. A small one, as `2.0`, is taken for a fraction, so that it needs no compile of its own.
bool is_large_and_whole(Number number) {
  return std::fabs(number.as_double()) >= 1000 && pc::is_whole_below(number.as_double(), 0x1p53);
}

Argument as_argument(const core::Table& table) {
  std::vector<Argument> items;
  items.reserve(table.items.size());
  for (const core::Table::Item& item : table.items) {
    items.push_back(match(
        item, [](const Scalar& scalar) { return Argument{scalar}; },
        [](const std::string& bytes) { return Argument{Text{bytes}}; },
        [](const core::Table& inner) { return as_argument(inner); }));
  }
  if (!table.is_hash) return list_of(std::move(items));
  std::vector<std::pair<std::string, Argument>> entries;
  for (std::size_t at = 0; at < items.size(); at += 2)
    entries.emplace_back(std::move(std::get<Text>(items[at]).bytes), std::move(items[at + 1]));
  return hash_of(std::move(entries));
}

Signature signature_from_options(const Program& program) {
  const Settings& settings = program.options().settings;
  return {.precision = settings.precision.value_or(Precision::Double),
          .fast = settings.fast.value_or(false),
          .parallel = settings.parallel.value_or(true)};
}

}  // namespace

ScalarArgument classify(const Scalar& scalar) {
  if (!scalar) return ScalarArgument::Undef;
  if (!scalar->is_integer()) return ScalarArgument::Fraction;
  const Int128 value = scalar->as_integer();
  if (value > -small_limit && value < small_limit) return ScalarArgument::Small;
  return value <= INT64_MAX ? ScalarArgument::Signed : ScalarArgument::Unsigned;
}

bool are_small(std::span<const std::int64_t> extents) {
  return std::ranges::all_of(extents, [](std::int64_t extent) { return extent < small_limit; });
}

bool is_small(const Array& array) { return array.size() < small_limit && are_small(array.shape()); }

Binding::Binding(const Program& program, std::span<const Argument> arguments,
                 std::span<const Argument> host_values, bool wants_list)
    : program_(program),
      signature_(signature_from_options(program)),
      pool_(program.core(), program.text_use()) {
  const std::size_t count = program.parameters().size();
  const bool is_plain = program.core().is_plain();
  check_count(arguments.size());
  if (host_values.size() != program.outer_variables().size()) {
    fail(Code::Argument, "the call lacks the values of the kernel's outer variables");
  }
  signature_.given = std::min(arguments.size(), count);
  signature_.wants_list = wants_list || !is_plain;
  if (is_plain) keep_spellings_if_written(arguments.first(signature_.given), host_values);
  inputs_.reserve(count + host_values.size() + 1);
  for (const Argument& argument : arguments.first(signature_.given))
    inputs_.push_back(input_for(argument, inputs_.size()));
  inputs_.resize(count);
  for (const Argument& value : host_values) inputs_.push_back(input_for(value, inputs_.size()));

  find_aliases();
  if (!is_plain) find_grid();
  if (program.has_implied_extent() && arguments.size() < count) {
    inputs_[count - 1].scalar = Number::integer(grid_.front());
  }
  for (std::size_t position = 0; position < inputs_.size(); ++position) {
    apply_declared_type(position);
    shape_empty_array(position);
  }
  if (is_plain) {
    const std::span<const Argument> rest = arguments.subspan(signature_.given);
    inputs_.push_back({.reference = list_of({rest.begin(), rest.end()})});
    for (const auto& table : program.core().tables)
      inputs_.push_back({.reference = as_argument(table.second)});
    survey_references();
  }
  describe_types();
}

const Parameter& Binding::described(std::size_t position) const {
  const std::size_t count = program_.parameters().size();
  return position < count ? program_.parameters()[position] : program_.outer_variables()[position - count];
}

// Where all results go to typed arrays, they are rounded or tested anyway.
void Binding::allow_guesses(bool keeps_false) {
  const auto is_perl_result = [&](std::size_t position) {
    return inputs_[position].elements && !inputs_[position].is_typed && described(position).written;
  };
  const core::Kernel& kernel = program_.core();
  signature_.guards_rounding = kernel.is_plain();
  for (std::size_t at = 0; !kernel.is_plain() && kernel.block.empty() && at < signature_.given; ++at)
    signature_.guards_rounding |= is_perl_result(at);
  signature_.hands_back_false = keeps_false && kernel.is_plain();
}

void Binding::check_count(std::size_t given) const {
  const std::vector<Parameter>& parameters = program_.parameters();
  const core::Kernel& kernel = program_.core();
  if (given > parameters.size() && !kernel.takes_rest) {
    fail(Code::Argument, kernel.span,
         fmt::format("Too many arguments for {} (got {}; expected {})", kernel.name, given,
                     parameters.size()));
  }
  for (const Parameter& left_out : std::span(parameters).subspan(std::min(given, parameters.size()))) {
    if (left_out.optional) continue;
    fail(Code::Argument, left_out.span,
         fmt::format("Too few arguments for {} (got {}): ${} is missing", kernel.name, given, left_out.name));
  }
}

Binding::Input Binding::input_for(const Argument& argument, std::size_t position) {
  const bool takes_lists = program_.core().is_plain() && !described(position).declared_type;
  return match(
      argument, [](const Scalar& scalar) { return Input{scalar}; },
      [&](const Text& text) {
        const Scalar number = described(position).declared_type ? text.number() : std::nullopt;
        return number ? Input{number} : string_input(text);
      },
      [](const ArrayPtr& array) { return Input{.elements = array}; },
      [&](const UntypedArrayPtr& array) {
        if (takes_lists) return Input{.reference = to_list(*array)};
        if (has_boxed_fractions(*array)) return table_input(to_list(*array), position);
        return Input{.elements = array->values, .defined = array->defined, .is_typed = false};
      },
      [&](const auto&) {
        return takes_lists ? Input{.reference = argument} : table_input(argument, position);
      });
}

Binding::Input Binding::string_input(const Text& text) {
  if (const Scalar number = pool_.as_number(text)) return {number};
  signature_.texts_have_fractions |= core::may_hold_fraction(text.bytes);
  return {.scalar = Number::integer(pool_.add(text)), .is_text = true};
}

Binding::Input Binding::table_input(const Argument& reference, std::size_t position) {
  const Parameter& parameter = described(position);
  try {
    const Table table = table_of(reference, pool_);
    if (table.holds_text && (parameter.written || parameter.declared_type)) {
      fail(Code::Type, "an array that holds strings can only be read, and has no type");
    }
    signature_.texts_have_fractions |=
        table.holds_text &&
        (pool_.has_known_fractions() || core::may_hold_fraction(pool_.bytes().substr(pc::literals_place)));
    return {.elements = table.rectangle.values,
            .defined = table.rectangle.defined,
            .is_typed = false,
            .is_text = table.holds_text,
            .hash_levels = table.hash_levels};
  } catch (const Error& error) {
    fail(error.diagnostic().code, parameter.span, fmt::format("${}: {}", parameter.name, error.what()),
         error.diagnostic().help);
  }
}

// Names for one array stay apart if the kernel writes it under none of them, which cannot be told of
// a plain kernel.
void Binding::find_aliases() {
  for (std::size_t written = 0; written < inputs_.size(); ++written) {
    const Parameter& target = described(written);
    const ArrayPtr& elements = inputs_[written].elements;
    if (!elements || (!target.written && !program_.core().is_plain())) continue;
    std::optional<std::size_t> first;
    for (std::size_t position = 0; position < inputs_.size(); ++position) {
      Input& input = inputs_[position];
      if (input.elements == elements && described(position).declared_type == target.declared_type) {
        input.same_as = first;
        first = first.value_or(position);
      } else if (target.written && input.elements &&
                 (input.elements == elements || input.elements->overlaps(*elements))) {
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
  if (input.is_text) {
    fail(Code::Type, parameter.span,
         fmt::format("${} is declared as '{}', but isn't numeric", parameter.name, info(storage).letter));
  } else if (input.scalar) {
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
    if (UntypedArray{input.elements, input.defined}.has_undef()) {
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

// `[]` says nothing of its rank. If it is written, it becomes zeros in the grid's shape.
void Binding::shape_empty_array(std::size_t position) {
  Input& input = inputs_[position];
  if (!input.elements || input.same_as || input.elements->rank() != 1 || input.elements->size() != 0) return;
  const Parameter& parameter = described(position);
  const bool has_cells = !grid_.empty() && std::find(grid_.begin(), grid_.end(), 0) == grid_.end();
  Shape shape = parameter.written && !grid_.empty() ? grid_ : Shape{0};
  if (!parameter.written || !has_cells) shape.resize(std::max(parameter.rank_by_use, 1));
  if (shape == input.elements->shape()) return;
  input.elements = std::make_shared<Array>(input.elements->storage(), std::move(shape));
  input.defined = nullptr;
}

void Binding::describe_types() {
  signature_.grid_rank = static_cast<int>(grid_.size());
  signature_.sizes_are_small = are_small(grid_);
  signature_.arguments.clear();
  signature_.arguments.reserve(inputs_.size());
  for (const Input& given : inputs_) {
    const Input& input = given.same_as ? inputs_[*given.same_as] : given;
    if (input.reference) {
      signature_.arguments.emplace_back(
          ListArgument{survey_->found()[survey_->find(*input.reference).value()].shape});
      continue;
    }
    if (!input.elements) {
      const ScalarArgument type = input.is_text ? ScalarArgument::Text : classify(input.scalar);
      const bool is_whole = type == ScalarArgument::Fraction && survey_ && is_large_and_whole(*input.scalar);
      signature_.arguments.emplace_back(is_whole ? ScalarArgument::Whole : type);
      continue;
    }
    const Array& array = *input.elements;
    signature_.sizes_are_small &= is_small(array);
    signature_.arguments.emplace_back(ArrayArgument{array.storage(), static_cast<int>(array.rank()),
                                                    input.is_typed, input.defined != nullptr, given.same_as,
                                                    input.is_text, input.hash_levels});
  }
}

}  // namespace percuda::runtime
