#include "runtime/runner/listing.hpp"

#include <algorithm>
#include <utility>

#include "runtime/runner/binding.hpp"
#include "src/analysis/races.hpp"
#include "src/core/print.hpp"
#include "src/emit/cuda.hpp"
#include "src/emit/plain_listing.hpp"
#include "src/ir/print.hpp"
#include "src/parallel/parallelise.hpp"

namespace percuda::runtime {
namespace {

// Any extent would do that is too long for a kernel to be right only by its shortness.
constexpr std::int64_t nominal_extent = 16;

std::vector<ir::Kernel> parts_of(const ir::Kernel& plain) {
  std::vector<ir::Kernel> kernels;
  for (parallel::Offload& offload : parallel::parallelise(plain, false).offloads) {
    if (offload.is_only_for_cpu) continue;
    for (parallel::Part& part : offload.parts) kernels.push_back(std::move(part.kernel));
  }
  std::ranges::stable_sort(kernels, {}, [](const ir::Kernel& kernel) { return kernel.span.line(); });
  return kernels;
}

std::string offloads_text(const ir::Kernel& plain) {
  std::string text;
  for (const parallel::Offload& offload : parallel::parallelise(plain, false).offloads)
    text += "\n" + parallel::to_string(offload);
  return text;
}

struct Typed {
  ir::Kernel kernel;
  Call call;
};

Typed typed_for(const Program& program, Binding& binding, bool knows_scalars, std::string_view name) {
  Typed typed{binding.specialise()};
  typed.call = binding.call_for(typed.kernel);
  for (std::size_t at = 0; !knows_scalars && at < typed.kernel.inputs.size(); ++at) {
    if (typed.kernel.inputs[at].from == ir::Input::From::Argument) typed.call.shape.inputs[at].reset();
  }
  if (!program.core().is_plain()) ir::refuse_provable_races(typed.kernel, typed.call.shape);
  if (!name.empty()) typed.kernel.name = name;
  return typed;
}

std::string list(const Program& program, Listing listing, Binding& binding, bool knows_scalars,
                 std::string_view name) {
  const ir::Kernel kernel = typed_for(program, binding, knows_scalars, name).kernel;
  const bool is_plain = program.core().is_plain();
  const bool has_offloads = is_plain && binding.signature().parallel;
  if (listing == Listing::Ir) return ir::to_string(kernel) + (has_offloads ? offloads_text(kernel) : "");
  std::vector<ir::Kernel> loops = has_offloads ? parts_of(kernel) : std::vector<ir::Kernel>{};
  if (listing == Listing::CudaForOpenCl) return emit::list_for_opencl(is_plain ? loops : std::vector{kernel});
  if (is_plain) return emit::list_plain(std::move(loops), kernel);
  return emit::list_cuda(ir::make_plan(kernel));
}

int rank_without_call(const Program& program, std::size_t position) {
  const Parameter& parameter = program.parameters()[position];
  if (program.size() != std::vector<SizeItem>{position}) return parameter.rank_by_use;
  const int axes = program.options().dim.value_or(grid_rank_by_use(program, position));
  // A `size` that is never subscripted may still be an array, if the grid has more than one dimension.
  return parameter.rank_by_use == 0 && axes == 1 ? 0 : std::max(parameter.rank_by_use, axes);
}

Number nominal_scalar(Storage storage) {
  if (!info(storage).is_integer) return Number::fraction(nominal_extent);
  return Number::integer(info(storage).bytes < sizeof(std::int64_t) ? nominal_extent
                                                                    : info(storage).greatest);
}

}  // namespace

std::string list_for_call(const Program& program, Listing listing, std::span<const Argument> arguments,
                          std::span<const Argument> host_values, std::string_view name) {
  if (listing == Listing::Ast) return program.syntax_tree();
  if (listing == Listing::Core) return core::to_string(program.core());
  Binding binding(program, arguments, host_values);
  if (listing == Listing::Ir && program.core().is_plain()) binding.allow_guesses(false);
  return list(program, listing, binding, true, name);
}

standalone::Files files_for(const Program& program, std::span<const Argument> arguments, bool is_real,
                            std::string_view name) {
  Binding binding(program, arguments, {});
  const Typed typed = typed_for(program, binding, is_real, name);
  return standalone::make_files(
      {program, binding.signature(), typed.kernel, is_real ? &typed.call.shape : nullptr});
}

std::vector<Argument> nominal_arguments(const Program& program,
                                        std::span<const std::optional<Storage>> types) {
  std::vector<Argument> arguments;
  for (const Parameter& parameter : program.parameters()) {
    const std::size_t position = arguments.size();
    const std::optional<Storage> given = position < types.size() ? types[position] : std::nullopt;
    const Storage storage = given.value_or(parameter.declared_type.value_or(Storage::F64));
    const std::vector<SizeItem>& size = program.size();
    if (const int rank = rank_without_call(program, position); rank > 0) {
      arguments.emplace_back(std::make_shared<Array>(storage, Shape(rank, nominal_extent)));
    } else if (std::find(size.begin(), size.end(), SizeItem{position}) != size.end() &&
               info(storage).is_integer) {
      arguments.emplace_back(Number::integer(nominal_extent));
    } else {
      arguments.emplace_back(nominal_scalar(storage));
    }
  }
  return arguments;
}

std::string list_for_types(const Program& program, Listing listing,
                           std::span<const std::optional<Storage>> types,
                           std::span<const Argument> host_values, std::string_view name) {
  if (listing == Listing::Ast) return program.syntax_tree();
  if (listing == Listing::Core) return core::to_string(program.core());
  const std::vector<Argument> arguments = nominal_arguments(program, types);
  Binding binding(program, arguments, host_values);
  return list(program, listing, binding, false, name);
}

}  // namespace percuda::runtime
