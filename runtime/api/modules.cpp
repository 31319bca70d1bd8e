// Hand-written CUDA, and GPU memory that the caller manages.

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

#include "runtime/api/boundary.hpp"
#include "runtime/api/enums.hpp"
#include "runtime/api/list_arguments.hpp"
#include "runtime/api/values.hpp"
#include "runtime/cuda/allocations.hpp"
#include "runtime/cuda/memory.hpp"
#include "runtime/cuda/stream.hpp"
#include "runtime/handwritten/program.hpp"

struct percuda_module {
  percuda::handwritten::Program program;
};

namespace percuda::api {
namespace {

const handwritten::Kernel& kernel_in(const percuda_module* module, const char* name) {
  return required(module, "module").program.kernel(name ? name : "");
}

// Borrowed memory is the only valid copy on the way in and on the way out.
void bring_home(std::span<const runtime::Argument> arguments) {
  for (const runtime::Argument& argument : arguments) {
    if (const auto* array = std::get_if<runtime::ArrayPtr>(&argument)) (*array)->bring_home();
  }
}

runtime::Argument to_launch_argument(const percuda_value& value, bool written, ListArguments& lists) {
  if (value.kind == PERCUDA_VALUE_LIST) return lists.add(required(value.as.list, "list"), written);
  if (value.kind != PERCUDA_VALUE_ARRAY) return to_item(value);
  if (required(value.as.array, "array").layout)
    refuse("array", "is not dense; percuda_array_copy makes one that is");
  return value.as.array->memory;
}

void launch(handwritten::Program& program, const handwritten::Kernel& kernel, const percuda_launch& given) {
  if (given.argument_count > 0) required(given.arguments, "arguments");
  ListArguments lists;
  std::vector<runtime::Argument> arguments;
  for (const percuda_value& value : std::span(given.arguments, given.argument_count)) {
    const std::size_t index = arguments.size();
    const bool written = index < kernel.parameters.size() && kernel.parameters[index].is_written();
    arguments.push_back(to_launch_argument(value, written, lists));
  }
  lists.check_unshared();
  bring_home(arguments);
  program.launch(kernel,
                 {std::to_array(given.grid), std::to_array(given.block), given.shared_bytes,
                  std::bit_cast<cuda::Stream>(given.stream)},
                 arguments);
  bring_home(arguments);
  lists.deliver();
}

void transfer(const cuda::Device& device, percuda_direction direction, void* target, const void* source,
              std::size_t size) {
  const auto device_target = std::bit_cast<cuda::DevicePointer>(target);
  const auto device_source = std::bit_cast<cuda::DevicePointer>(source);
  if (direction != PERCUDA_TO_HOST) device.allocations().check_room(device_target, size, "target");
  if (direction != PERCUDA_TO_DEVICE) device.allocations().check_room(device_source, size, "source");
  switch (direction) {
    case PERCUDA_TO_DEVICE:
      return cuda::copy_to_device(device, device_target,
                                  {&required(static_cast<const std::byte*>(source), "source"), size});
    case PERCUDA_TO_HOST:
      return cuda::copy_to_host(device, {&required(static_cast<std::byte*>(target), "target"), size},
                                device_source);
    case PERCUDA_ON_DEVICE: return cuda::copy_on_device(device, device_target, device_source, size);
  }
  refuse("direction", "is not a percuda_direction");
}

}  // namespace
}  // namespace percuda::api

using namespace percuda;

percuda_status percuda_module_create(const char* file, const char* contents, size_t size, int device,
                                     percuda_module** module, percuda_error** error) {
  return api::guarded(error, [&] {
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
  return api::guarded(error, [&] {
    const handwritten::Kernel& found = api::kernel_in(module, kernel);
    api::launch(module->program, found, api::read_struct(launch, "launch"));
  });
}

percuda_status percuda_device_allocate(int device, size_t size, void** memory, percuda_error** error) {
  return api::guarded(error, [&] {
    void*& result = api::required(memory, "memory");
    result = std::bit_cast<void*>(cuda::Device::get(device).allocations().allocate(size));
  });
}

percuda_status percuda_device_free(int device, void* memory, percuda_error** error) {
  return api::guarded(error, [&] {
    cuda::Device::get(device).allocations().free(std::bit_cast<cuda::DevicePointer>(memory));
  });
}

percuda_status percuda_device_copy(int device, percuda_direction direction, void* target, const void* source,
                                   size_t size, percuda_error** error) {
  return api::guarded(error, [&] {
    if (size > 0) api::transfer(cuda::Device::get(device), direction, target, source, size);
  });
}

percuda_status percuda_device_wait(int device, percuda_error** error) {
  return api::guarded(error, [&] { cuda::synchronize(cuda::Device::get(device), cuda::Stream::Default); });
}
