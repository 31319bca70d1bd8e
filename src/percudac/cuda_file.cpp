#include "src/percudac/cuda_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "runtime/data/array_view.hpp"
#include "runtime/data/files.hpp"
#include "src/percudac/data.hpp"

namespace percuda::cli {
namespace {

handwritten::Launch launch_in(const Invocation& invocation, const std::string& path) {
  if (!invocation.grid || !invocation.block) {
    wrong_usage(
        fmt::format("{} is hand-written CUDA, so its launch needs --grid and --block", path),
        "give the blocks and the threads of each, as in --grid 40 --block 256, or --grid 8x8 --block 16x16");
  }
  return {*invocation.grid, *invocation.block, invocation.shared_bytes.value_or(0)};
}

const handwritten::Kernel& kernel_in(const handwritten::Program& program, const std::string& name,
                                     const std::string& usual_name) {
  const bool has_usual = std::ranges::count(program.kernels(), usual_name, &handwritten::Kernel::name) > 0;
  return program.kernel(name.empty() && has_usual ? usual_name : name);
}

Callee callee_for(const handwritten::Kernel& kernel) {
  Callee callee(kernel.name);
  for (const handwritten::Parameter& parameter : kernel.parameters) {
    if (parameter.is_written()) callee.returned.push_back(callee.parameters.size());
    // With its type, a number would be truncated before the launch could refuse it.
    const bool is_pointer = parameter.kind == handwritten::Parameter::Kind::Pointer;
    callee.parameters.push_back({.name = parameter.name,
                                 .declared_type = is_pointer ? parameter.storage : std::nullopt,
                                 .rank_by_use = is_pointer ? 1 : 0,
                                 .written = parameter.is_written()});
  }
  return callee;
}

}  // namespace

CudaFile::CudaFile(const Invocation& invocation, const std::string& path, const std::string& name,
                   const std::string& usual_name)
    : launch_(launch_in(invocation, path)),
      program_(path, read_file(path), 0),
      compile_seconds_(stopwatch_.seconds()),
      kernel_(kernel_in(program_, name, usual_name)),
      callee_(callee_for(kernel_)) {}

runtime::Argument CudaFile::typed(std::size_t index, runtime::Argument argument,
                                  std::optional<Storage> type) const {
  const auto* scalar = std::get_if<Scalar>(&argument);
  if (!scalar || !*scalar || !type || kernel_.parameters[index].kind != handwritten::Parameter::Kind::Unknown)
    return argument;
  std::string packed(info(*type).bytes, '\0');
  if (!store_element(*type, reinterpret_cast<std::byte*>(packed.data()), 0, **scalar)) return argument;
  return runtime::Text{packed};
}

std::vector<runtime::Argument> CudaFile::load(std::span<const Binding> bindings) const {
  std::vector<runtime::Argument> arguments = load_arguments(callee_, bindings);
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    arguments[index] = typed(index, std::move(arguments[index]), bindings[index].type);
  }
  return arguments;
}

Results CudaFile::call(std::vector<runtime::Argument> arguments) {
  handwritten::Timing timing;
  program_.launch(kernel_, launch_, arguments, &timing);
  runtime::CallReport report{Engine::Gpu, compile_seconds_, timing.copy_seconds, timing.run_seconds};
  for (const Parameter& parameter : callee_.parameters) report.written.push_back(parameter.written);
  return {std::move(arguments), std::move(report)};
}

Rival::Rival(const Invocation& invocation, const Callee& original)
    : file_(invocation, invocation.against.value(), invocation.against_kernel, original.name) {
  Callee both = original;
  both.takes_more_arguments = false;
  bool shares_a_result = false;
  for (const Parameter& parameter : file_.callee().parameters) {
    places_.push_back(std::ranges::find(both.parameters, parameter.name, &Parameter::name) -
                      both.parameters.begin());
    if (places_.back() == both.parameters.size()) both.parameters.push_back(parameter);
    Parameter& common = both.parameters[places_.back()];
    if (!common.declared_type) common.declared_type = parameter.declared_type;
    common.optional = false;
    shares_a_result |= parameter.written && places_.back() < original.parameters.size();
  }
  if (!shares_a_result) {
    wrong_usage(
        fmt::format(
            "nothing can be compared: no array that {} writes has the name of a parameter of the Perl kernel",
            *invocation.against),
        "give the arrays the same names in both");
  }
  const std::vector<Binding> bindings = bind_arguments(both, invocation.arguments);
  arguments_ = load_arguments(both, bindings);
  for (const std::size_t place : places_) {
    own_arguments_.push_back(
        file_.typed(own_arguments_.size(), copy_of(arguments_[place]), bindings[place].type));
  }
  arguments_.resize(std::min(arguments_.size(), original.parameters.size()));
}

Results Rival::call() {
  std::vector<Argument> copies;
  std::ranges::transform(own_arguments_, std::back_inserter(copies), copy_of);
  const Results own = file_.call(std::move(copies));
  Results results{arguments_, own.report};
  results.report.written.assign(arguments_.size(), false);
  for (std::size_t index = 0; index < places_.size(); ++index) {
    if (places_[index] >= arguments_.size()) continue;
    results.arguments[places_[index]] = own.arguments[index];
    results.report.written[places_[index]] = own.report.written[index];
  }
  return results;
}

void check_no_launch(const Invocation& invocation) {
  if (!invocation.grid && !invocation.block && !invocation.shared_bytes) return;
  wrong_usage("--grid, --block and --shared are for hand-written CUDA",
              "a Perl kernel has them in its :Kernel options");
}

}  // namespace percuda::cli
