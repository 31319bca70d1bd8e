// Binding: the lists and hashes of a plain kernel.

#include <algorithm>

#include "runtime/runner/binding.hpp"
#include "runtime/values/nesting.hpp"
#include "runtime/values/rectangles.hpp"
#include "src/specialise/specialise.hpp"

namespace percuda::runtime {

// A list that is changed goes back whole, with the strings that were left alone.
void Binding::keep_spellings_if_written(std::span<const Argument> arguments,
                                        std::span<const Argument> host_values) {
  const auto look_at = [&](std::span<const Argument> values, const std::vector<Parameter>& described) {
    for (std::size_t at = 0; at < values.size(); ++at) {
      if (described[at].written && holds_text(values[at])) pool_.keep_spellings();
    }
  };
  look_at(arguments, program_.parameters());
  look_at(host_values, program_.outer_variables());
}

// A typed array that is also inside a list must be that one list under both names.
void Binding::survey_references() {
  if (!survey_) survey_.emplace(pool_);
  for (const Input& input : inputs_) {
    if (input.reference) survey_->add(*input.reference);
  }
  for (Input& input : inputs_) {
    if (input.elements && survey_->find(input.elements)) input = {.reference = input.elements};
  }
  signature_.shapes = survey_->shapes_for_signature();
  signature_.texts_have_fractions |= survey_->has_fraction_in_text();
}

void Binding::use_lists_for(std::span<const std::size_t> positions) {
  for (const std::size_t position : positions) survey_.value().add(inputs_[position].elements);
  survey_references();
  describe_types();
}

ir::Kernel Binding::specialise() {
  while (true) {
    Specialised typed = program_.specialise(signature_);
    if (auto* kernel = std::get_if<ir::Kernel>(&typed)) return std::move(*kernel);
    use_lists_for(std::get<NeedsLists>(typed).arguments);
  }
}

bool Binding::writes_within(const ir::Kernel& kernel, std::size_t shape, std::vector<bool>& seen) const {
  if (seen[shape]) return false;
  seen[shape] = true;
  const auto writes = [&](const Contents& contents) {
    return std::ranges::any_of(contents.shapes,
                               [&](std::size_t inner) { return writes_within(kernel, inner, seen); });
  };
  const ListShape& own = signature_.shapes[shape];
  return kernel.lists[shape].written || writes(own.items) ||
         std::ranges::any_of(own.fields, [&](const auto& field) { return writes(field.second); });
}

std::vector<bool> Binding::may_write(const ir::Kernel& kernel, std::span<const Argument> arguments) const {
  std::vector<bool> written;
  for (std::size_t position = 0; position < arguments.size(); ++position) {
    const Input* input = position < signature_.given ? &inputs_[position] : nullptr;
    const std::optional<std::size_t> found =
        survey_ ? survey_->find(input && input->reference ? *input->reference : arguments[position])
                : std::nullopt;
    std::vector<bool> seen(signature_.shapes.size());
    const auto is_written = [&](const ir::Array& array) {
      return array.written && array.role == ir::Array::Role::Argument &&
             array.argument == input->same_as.value_or(position);
    };
    written.push_back(found ? writes_within(kernel, survey_->found()[*found].shape, seen)
                            : input && std::ranges::any_of(kernel.arrays, is_written));
  }
  return written;
}

std::vector<Argument> Binding::hand_back_lists(const ir::Kernel& kernel, std::span<Argument> arguments) {
  std::vector<ArrayPtr> typed;
  for (const ir::Array& array : kernel.arrays) {
    if (array.role == ir::Array::Role::Argument) typed.push_back(inputs_[array.argument].elements);
  }
  std::vector<Argument> returned = exchange_.value().hand_back(typed);
  if (failed_guard()) return {};

  // A Perl array for a parameter with a declared type ran as a typed one.
  const std::vector<bool> written = may_write(kernel, arguments);
  for (std::size_t position = 0; position < signature_.given; ++position) {
    const auto* list = std::get_if<ListPtr>(&arguments[position]);
    if (!list || !described(position).declared_type) continue;
    const Input& input = inputs_[position];
    const ArrayPtr elements = input.reference ? std::get<ArrayPtr>(*input.reference) : input.elements;
    if (written[position]) assign(**list, {elements});
    for (Argument& value : returned) {
      if (const auto* array = std::get_if<ArrayPtr>(&value); array && *array == elements) value = *list;
    }
  }
  return returned;
}

}  // namespace percuda::runtime
