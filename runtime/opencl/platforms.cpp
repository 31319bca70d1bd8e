#include "runtime/opencl/platforms.hpp"

#include <CL/cl_ext.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <functional>

#include "src/support/deadline.hpp"
#include "src/support/diagnostic.hpp"
#include "src/support/text.hpp"

namespace percuda::opencl {
namespace {

// PERCUDA_OPENCL_WITHOUT names what a device is to do without, even if it has it.
bool is_switched_off(std::string_view feature) {
  const char* const names = std::getenv("PERCUDA_OPENCL_WITHOUT");
  return names && std::ranges::count(split(names, ','), feature) > 0;
}

class Inquiry {
 public:
  Inquiry(cl_platform_id platform, cl_device_id device) : platform_(platform), device_(device) {}

  bool can_run_kernels() const {
    return ask<cl_bool>(CL_DEVICE_AVAILABLE) && ask<cl_bool>(CL_DEVICE_COMPILER_AVAILABLE) &&
           ask<cl_bool>(CL_DEVICE_ENDIAN_LITTLE) && !version_.starts_with("OpenCL 1.0") &&
           !version_.starts_with("OpenCL 1.1");
  }

  Listed listed() const {
    const devices::DeviceProperties device = properties();
    const auto platform =
        answer_to<std::string>(std::bind_front(cl().platform_info, platform_, CL_PLATFORM_NAME));
    const bool rounds_floats =
        (ask<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
    // PTX adds doubles atomically only from sm_60 on.
    const Dialect dialect{device.architecture >= 60 ? device.architecture : 0, device.has_warps,
                          device.has_doubles, rounds_floats, device.is_processor};
    const std::vector<std::string_view> version = split(version_, ' ');
    return {platform_, device_,       {device, platform, std::string(version.size() > 1 ? version[1] : "")},
            dialect,   rates(device), ask<std::size_t>(CL_DEVICE_MAX_PARAMETER_SIZE)};
  }

 private:
  template <class Value>
  Value ask(cl_device_info what) const {
    return answer_to<Value>(std::bind_front(cl().device_info, device_, what));
  }

  bool has(std::string_view extension) const {
    return std::ranges::count(split(extensions_, ' '), extension) > 0;
  }

  int subgroup_width() const {
    constexpr cl_device_info preferred_multiple = 0x1067;  // Of OpenCL 3.0.
    if (has("cl_nv_device_attribute_query")) return static_cast<int>(ask<cl_uint>(CL_DEVICE_WARP_SIZE_NV));
    if (has("cl_amd_device_attribute_query"))
      return static_cast<int>(ask<cl_uint>(CL_DEVICE_WAVEFRONT_WIDTH_AMD));
    return std::max(static_cast<int>(ask<std::size_t>(preferred_multiple)), 1);
  }

  devices::DeviceProperties properties() const {
    const bool is_nvidia = has("cl_nv_device_attribute_query");
    const std::size_t threads = std::min({ask<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE), std::size_t{1024},
                                          ask<std::array<std::size_t, 8>>(CL_DEVICE_MAX_WORK_ITEM_SIZES)[0]});
    devices::DeviceProperties device{
        .name = std::string(trimmed(ask<std::string>(CL_DEVICE_NAME))),
        .memory_bytes = ask<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE),
        .multiprocessors = static_cast<int>(ask<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS)),
        .max_threads_per_block = static_cast<int>(std::bit_floor(threads)),
        .max_grid = {(1U << 22) - 1, 65535, 65535},  // Many drivers count a launch's threads in 32 bits.
        .most_shared_bytes_per_block =
            static_cast<int>(std::min<cl_ulong>(ask<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE), INT32_MAX)),
        .api = devices::Api::OpenCl,
        .subgroup_width = subgroup_width(),
        .has_doubles = has("cl_khr_fp64") && !is_switched_off("doubles"),
        .shares_host_memory = ask<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY) && !is_switched_off("host-memory"),
        .is_processor = (ask<cl_device_type>(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0};
    if (is_nvidia) {
      device.architecture = static_cast<int>(ask<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) * 10 +
                                             ask<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
    }
    // Other makers' drivers do not say, and most of them reset a GPU that seems to hang.
    device.has_watchdog = is_nvidia ? ask<cl_bool>(CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV) : !device.is_processor;
    device.has_warps = device.architecture >= 70 && device.subgroup_width == 32 && device.has_doubles &&
                       !is_switched_off("warps");
    return device;
  }

  // OpenCL tells neither how wide a compute unit is nor how quick its memory, so these are low guesses.
  devices::DeviceRates rates(const devices::DeviceProperties& device) const {
    const double lanes = device.shares_host_memory ? 8 : 64;
    const double floats = lanes * device.multiprocessors * ask<cl_uint>(CL_DEVICE_MAX_CLOCK_FREQUENCY) * 1e6;
    return {device.shares_host_memory ? 30e9 : floats / 20, floats, floats / 16, true};
  }

  cl_platform_id platform_;
  cl_device_id device_;
  std::string extensions_ = ask<std::string>(CL_DEVICE_EXTENSIONS);
  std::string version_ = ask<std::string>(CL_DEVICE_VERSION);
};

template <class Handle, class Ask>
std::vector<Handle> all_of(Ask ask) {
  cl_uint count = 0;
  if (ask(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Handle> handles(count);
  check(ask(count, handles.data(), nullptr), "list OpenCL's devices");
  return handles;
}

std::vector<Listed> list_devices() {
  const Deadline::Pause pause;
  const SignalsKept signals;
  std::vector<Listed> found;
  for (cl_platform_id platform : all_of<cl_platform_id>(cl().platforms)) {
    for (cl_device_id device :
         all_of<cl_device_id>(std::bind_front(cl().devices, platform, CL_DEVICE_TYPE_ALL))) {
      if (const Inquiry inquiry(platform, device); inquiry.can_run_kernels())
        found.push_back(inquiry.listed());
    }
  }
  std::ranges::stable_sort(found, {}, [](const Listed& device) {
    return std::pair(device.description.properties.is_processor,
                     device.description.properties.shares_host_memory);
  });
  return found;
}

}  // namespace

std::span<const Listed> listed_devices() {
  cl();  // A forked child stops here.
  static const std::vector<Listed>& all = *new std::vector<Listed>(list_devices());
  if (!all.empty()) return all;
  fail(Code::Unavailable, "no device of OpenCL 1.2 or later was found, though the loader is installed",
       "install your device's OpenCL driver, and check that clinfo lists it");
}

std::vector<Description> describe_devices() {
  std::vector<Description> descriptions;
  for (const Listed& device : listed_devices()) descriptions.push_back(device.description);
  return descriptions;
}

}  // namespace percuda::opencl
