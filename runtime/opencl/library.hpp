#pragma once

// The OpenCL loader's entry points, and what is common to calling them.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <csignal>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace percuda::opencl {

#define PERCUDA_OPENCL_FUNCTIONS(ROW)                      \
  ROW(platforms, clGetPlatformIDs)                         \
  ROW(platform_info, clGetPlatformInfo)                    \
  ROW(extension, clGetExtensionFunctionAddressForPlatform) \
  ROW(devices, clGetDeviceIDs)                             \
  ROW(device_info, clGetDeviceInfo)                        \
  ROW(create_context, clCreateContext)                     \
  ROW(create_queue, clCreateCommandQueue)                  \
  ROW(flush, clFlush)                                      \
  ROW(finish, clFinish)                                    \
  ROW(create_buffer, clCreateBuffer)                       \
  ROW(release_buffer, clReleaseMemObject)                  \
  ROW(read, clEnqueueReadBuffer)                           \
  ROW(write, clEnqueueWriteBuffer)                         \
  ROW(copy, clEnqueueCopyBuffer)                           \
  ROW(fill, clEnqueueFillBuffer)                           \
  ROW(map, clEnqueueMapBuffer)                             \
  ROW(unmap, clEnqueueUnmapMemObject)                      \
  ROW(create_program, clCreateProgramWithSource)           \
  ROW(build, clBuildProgram)                               \
  ROW(build_info, clGetProgramBuildInfo)                   \
  ROW(release_program, clReleaseProgram)                   \
  ROW(create_kernel, clCreateKernel)                       \
  ROW(kernel_info, clGetKernelWorkGroupInfo)               \
  ROW(set_argument, clSetKernelArg)                        \
  ROW(launch, clEnqueueNDRangeKernel)                      \
  ROW(release_kernel, clReleaseKernel)                     \
  ROW(mark, clEnqueueMarkerWithWaitList)                   \
  ROW(wait, clWaitForEvents)                               \
  ROW(event_info, clGetEventInfo)                          \
  ROW(event_time, clGetEventProfilingInfo)                 \
  ROW(release_event, clReleaseEvent)

struct Library {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a declaration.
#define PERCUDA_DECLARE_ENTRY(name, symbol) std::add_pointer_t<decltype(symbol)> name = nullptr;
  PERCUDA_OPENCL_FUNCTIONS(PERCUDA_DECLARE_ENTRY)
#undef PERCUDA_DECLARE_ENTRY
};

// PERCUDA_OPENCL_LOADER, or else the system's. Throws Code::Unavailable or Code::Fork.
const Library& cl();
bool has_forked();

// Throws Code::Memory or Code::Device. `action` follows "cannot": "launch the kernel".
void check(cl_int status, std::string_view action);

// In a forked child the object is the parent's, and is left alone.
template <auto Library::*Release>
struct Releaser {
  template <class Handle>
  void operator()(Handle handle) const noexcept {
    if (!has_forked()) (cl().*Release)(handle);
  }
};

template <class Handle, auto Library::*Release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Release>>;

// The answer to one of the clGet...Info, whose last three arguments `ask` takes. Zero if there is none.
template <class Value, class Ask>
Value answer_to(Ask ask) {
  if constexpr (std::is_same_v<Value, std::string>) {
    std::size_t bytes = 0;
    ask(0, nullptr, &bytes);
    std::string text(bytes, '\0');
    ask(bytes, text.data(), nullptr);
    return text.substr(0, text.find('\0'));
  } else {
    Value value{};
    ask(sizeof value, &value, nullptr);
    return value;
  }
}

// A driver's threads must not take the program's signals, nor its compiler replace their handlers. While
// this lives, new threads get none; when it ends, those of LLVM and PoCL are taken out again.
class SignalsKept {
 public:
  SignalsKept();
  SignalsKept(const SignalsKept&) = delete;
  SignalsKept& operator=(const SignalsKept&) = delete;
  ~SignalsKept();

 private:
  sigset_t mask_{};
  std::vector<struct sigaction> actions_;
};

}  // namespace percuda::opencl
