#include "runtime/runner/explain.hpp"

#include <algorithm>

#include "runtime/runner/binding.hpp"
#include "runtime/runner/engine_choice.hpp"
#include "runtime/runner/listing.hpp"
#include "src/driver/explain.hpp"

namespace percuda::runtime {
namespace {

Explanation explain_any_call(const Program& program, std::span<const Argument> host_values) {
  if (!program.core().is_plain()) return explain(program, nullptr, nullptr);
  std::vector<std::optional<Storage>> types;
  for (const Parameter& parameter : program.parameters())
    types.push_back(parameter.rank_by_use > 0 || parameter.declared_type ? std::nullopt
                                                                         : std::optional(Storage::I32));
  const std::vector<Argument> arguments = nominal_arguments(program, types);
  Binding binding(program, arguments, host_values);
  binding.allow_guesses(false);
  const ir::Kernel kernel = binding.specialise();
  return explain(program, &kernel, nullptr);
}

}  // namespace

Explanation explain(const Program& program, std::span<const Argument> arguments,
                    std::span<const Argument> host_values, std::string_view card) {
  const cost::Card& named = card.empty() ? cost::usual_card() : cost::card_named(card);
  if (arguments.empty()) return explain_any_call(program, host_values);
  Binding binding(program, arguments, host_values);
  if (program.core().is_plain()) binding.allow_guesses(false);
  const ir::Kernel kernel = binding.specialise();
  const Call call = binding.call_for(kernel);
  KnownCall known{call.shape, arrays_of(kernel, call), this_machine()};
  known.machine.card = named;
  for (std::size_t at = 0; at < kernel.inputs.size(); ++at) {
    if (kernel[kernel.inputs[at].variable].type != ir::Type{ir::Handle::List}) continue;
    const pc::List* const list =
        pc::unbox_list({static_cast<pc::u64>(call.shape.inputs[at].value().as_integer()), pc::Tag::List});
    known.shape.inputs[at] = Number::integer(list ? list->length : 0);
  }
  return explain(program, &kernel, &known);
}

}  // namespace percuda::runtime
