// Hand-written CUDA.

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/api/boundary.hpp"
#include "runtime/api/enums.hpp"
#include "runtime/api/list_arguments.hpp"
#include "runtime/api/streams.hpp"
#include "runtime/api/values.hpp"
#include "runtime/handwritten/program.hpp"
#include "src/support/diagnostic.hpp"

struct percuda_module {
  percuda::handwritten::Program program;
};

namespace percuda::api {
namespace {

const handwritten::Kernel& kernel_in(const percuda_module* module, const char* name) {
  return required(module, "module").program.kernel(name ? name : "");
}

// Borrowed memory is the only valid copy on the way in and on the way out, since its owner may write it.
void bring_home(std::span<const runtime::Argument> arguments) {
  for (const runtime::Argument& argument : arguments) {
    if (const auto* array = std::get_if<runtime::ArrayPtr>(&argument)) (*array)->bring_home();
  }
}

runtime::Argument to_launch_argument(const percuda_value& value, bool written, ListArguments& lists) {
  if (value.kind == PERCUDA_VALUE_LIST) return lists.add(required(value.as.list, "list"), written);
  if (value.kind != PERCUDA_VALUE_ARRAY) return to_item(value);
  return dense_array(value.as.array).memory;
}

// Each array that is borrowed from the host has its own copy on the GPU, so one would undo the other's
// writes.
void check_written_apart(const handwritten::Kernel& kernel, std::span<const percuda_value> values) {
  std::vector<std::pair<const runtime::Array*, std::string_view>> written;
  for (std::size_t index = 0; index < std::min(values.size(), kernel.parameters.size()); ++index) {
    const handwritten::Parameter& parameter = kernel.parameters[index];
    if (values[index].kind != PERCUDA_VALUE_ARRAY || !parameter.is_written()) continue;
    const percuda_array& array = *values[index].as.array;
    if (!array.memory->is_borrowed() || array.home_device) continue;
    for (const auto& [earlier, name] : written) {
      if (earlier == array.memory.get() || !earlier->overlaps(*array.memory)) continue;
      fail(Code::Alias,
           fmt::format("alias: `{}` and `{}` share memory, and {} may write both", name, parameter.name,
                       kernel.name),
           "pass one array twice, or a copy");
    }
    written.emplace_back(array.memory.get(), parameter.name);
  }
}

void launch(handwritten::Program& program, const handwritten::Kernel& kernel, const percuda_launch& given) {
  if (given.argument_count > 0) required(given.arguments, "arguments");
  const std::span values(given.arguments, given.argument_count);
  ListArguments lists;
  std::vector<runtime::Argument> arguments;
  for (const percuda_value& value : values) {
    const std::size_t index = arguments.size();
    const bool written = index < kernel.parameters.size() && kernel.parameters[index].is_written();
    arguments.push_back(to_launch_argument(value, written, lists));
  }
  lists.check_unshared();
  check_written_apart(kernel, values);
  const handwritten::Launch how{std::to_array(given.grid), std::to_array(given.block), given.shared_bytes,
                                std::bit_cast<cuda::Stream>(given.stream)};
  wait_before_moving(values, how.stream, program.device());
  bring_home(arguments);
  try {
    program.launch(kernel, how, arguments);
  } catch (...) {
    // The launch's error is the one to report.
    guarded(nullptr, [&] { bring_home(arguments); });
    throw;
  }
  bring_home(arguments);
  lists.deliver();
}

}  // namespace
}  // namespace percuda::api

using namespace percuda;

percuda_status percuda_module_create(const char* file, const char* contents, size_t size, int device,
                                     percuda_module** module, percuda_error** error) {
  return api::guarded(error, api::deep_stack, [&] {
    percuda_module*& result = api::required(module, "module");
    result =
        new percuda_module{{file ? file : "<cuda>", {&api::required(contents, "contents"), size}, device}};
  });
}

void percuda_module_free(percuda_module* module) { delete module; }

const char* percuda_module_kernel_name(const percuda_module* module, size_t index) {
  const std::vector<handwritten::Kernel>& kernels = module->program.kernels();
  return index < kernels.size() ? kernels[index].name.c_str() : nullptr;
}

percuda_status percuda_module_parameter_count(const percuda_module* module, const char* kernel, size_t* count,
                                              percuda_error** error) {
  return api::guarded(
      error, [&] { api::required(count, "count") = api::kernel_in(module, kernel).parameters.size(); });
}

percuda_status percuda_module_parameter(const percuda_module* module, const char* kernel, size_t index,
                                        percuda_parameter* parameter, percuda_error** error) {
  return api::guarded(error, [&] {
    const std::vector<handwritten::Parameter>& parameters = api::kernel_in(module, kernel).parameters;
    api::check_output_struct(parameter, "parameter");
    if (index >= parameters.size()) api::refuse("index", "is past the kernel's last parameter");
    const handwritten::Parameter& found = parameters[index];
    api::write_struct(parameter, {.name = found.name.c_str(),
                                  .type = found.storage ? api::from_storage(*found.storage) : PERCUDA_NO_TYPE,
                                  .rank = found.takes_arrays() ? 1U : 0U,
                                  .written = found.is_written()});
  });
}

percuda_status percuda_module_launch(percuda_module* module, const char* kernel, const percuda_launch* launch,
                                     percuda_error** error) {
  return api::guarded(error, api::deep_stack, [&] {
    const handwritten::Kernel& found = api::kernel_in(module, kernel);
    api::launch(module->program, found, api::read_struct(launch, "launch"));
  });
}
