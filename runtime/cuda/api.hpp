// What we call of NVIDIA's two libraries, declared here so that the build needs no CUDA Toolkit.
// tests/cuda/api_test.cpp holds these declarations against cuda.h and nvrtc.h.

#pragma once

#include <array>
#include <cstddef>

#include "runtime/cuda/handles.hpp"

namespace percuda::cuda::api {

enum class Context : std::uintptr_t {};
enum class Event : std::uintptr_t {};
enum class Function : std::uintptr_t {};
enum class Image : std::uintptr_t {};
enum class Module : std::uintptr_t {};
enum class Program : std::uintptr_t {};

enum class Result {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  NotInitialized = 3,
  StubLibrary = 34,
  NoDevice = 100,
  InvalidImage = 200,
  NoBinaryForGpu = 209,
  EccUncorrectable = 214,
  InvalidPtx = 218,
  UnsupportedPtxVersion = 222,
  Contained = 226,
  NotFound = 500,
  NotReady = 600,
  IllegalAddress = 700,
  LaunchTimeout = 702,
  ContextIsDestroyed = 709,
  Assert = 710,
  HardwareStackError = 714,
  IllegalInstruction = 715,
  MisalignedAddress = 716,
  InvalidAddressSpace = 717,
  InvalidPc = 718,
  LaunchFailed = 719,
  TensorMemoryLeak = 721,
  MpsClientTerminated = 810,
  ExternalDevice = 911,
  Unknown = 999,
};

enum class DeviceAttribute {
  MaxThreadsPerBlock = 1,
  MaxGridX = 5,
  MaxGridY = 6,
  MaxGridZ = 7,
  ClockRate = 13,
  Multiprocessors = 16,
  HasWatchdog = 17,
  MemoryClockRate = 36,
  MemoryBusWidth = 37,
  MaxThreadsPerMultiprocessor = 39,
  CapabilityMajor = 75,
  CapabilityMinor = 76,
  SharedBytesPerMultiprocessor = 81,
  FloatsPerDouble = 87,
  MostSharedBytesPerBlock = 97,
};

enum class FunctionAttribute {
  MaxThreadsPerBlock = 0,
  StaticSharedBytes = 1,
  LocalBytes = 3,
  MostDynamicSharedBytes = 8
};
enum class PointerAttribute { DeviceOrdinal = 9 };
// The keys in the last argument of cuLaunchKernel.
enum class LaunchKey : std::uintptr_t { End = 0, BufferPointer = 1, BufferSize = 2 };
enum class NvrtcResult { Success = 0, OutOfMemory = 1 };

inline constexpr unsigned host_memory_mapped = 0x2;
inline constexpr unsigned image_for_surface = 0x2;

enum class ImageFormat { U8 = 0x01, U16 = 0x02, U32 = 0x03, F16 = 0x10, F32 = 0x20 };
enum class Border { Clamp = 1 };
enum class Filter { Nearest = 0, Linear = 1 };
enum class CopySide { Device = 2, Image = 3 };

struct ImageLayout {
  std::size_t width;
  std::size_t height;
  std::size_t depth;  // Zero for two dimensions.
  ImageFormat format;
  unsigned channels;
  unsigned flags;
};

// In these, what is `unused` is zero for our purposes.
struct Resource {
  int unused_type = 0;
  Image image{};
  std::array<int, 31> unused{};
};

struct ResourceView;

struct Sampler {
  std::array<Border, 3> borders{};
  Filter filter{};
  std::array<int, 22> unused{};
};

struct CopyEnd {
  std::array<std::size_t, 4> unused_origin{};
  CopySide side{};
  std::uintptr_t unused_host = 0;
  DevicePointer device{};
  Image image{};
  std::uintptr_t unused = 0;
  std::size_t row_bytes = 0;
  std::size_t rows = 0;
};

struct BoxCopy {
  CopyEnd source;
  CopyEnd target;
  std::size_t row_bytes;
  std::size_t rows;
  std::size_t planes;
};

// Each row is our name, the library's symbol, and its type. All are in CUDA 12.0 and later.
#define PERCUDA_DRIVER_FUNCTIONS(ROW)                                                                        \
  ROW(init, cuInit, Result(unsigned))                                                                        \
  ROW(version, cuDriverGetVersion, Result(int*))                                                             \
  ROW(error_name, cuGetErrorName, Result(Result, const char**))                                              \
  ROW(error_text, cuGetErrorString, Result(Result, const char**))                                            \
  ROW(device_count, cuDeviceGetCount, Result(int*))                                                          \
  ROW(device_get, cuDeviceGet, Result(int*, int))                                                            \
  ROW(device_name, cuDeviceGetName, Result(char*, int, int))                                                 \
  ROW(device_attribute, cuDeviceGetAttribute, Result(int*, DeviceAttribute, int))                            \
  ROW(device_memory, cuDeviceTotalMem_v2, Result(std::size_t*, int))                                         \
  ROW(context_retain, cuDevicePrimaryCtxRetain, Result(Context*, int))                                       \
  ROW(context_id, cuCtxGetId, Result(Context, unsigned long long*))                                          \
  ROW(context_get, cuCtxGetCurrent, Result(Context*))                                                        \
  ROW(context_set, cuCtxSetCurrent, Result(Context))                                                         \
  ROW(memory_info, cuMemGetInfo_v2, Result(std::size_t*, std::size_t*))                                      \
  ROW(memory_allocate, cuMemAlloc_v2, Result(DevicePointer*, std::size_t))                                   \
  ROW(memory_free, cuMemFree_v2, Result(DevicePointer))                                                      \
  ROW(memory_range, cuMemGetAddressRange_v2, Result(DevicePointer*, std::size_t*, DevicePointer))            \
  ROW(pinned_allocate, cuMemHostAlloc, Result(void**, std::size_t, unsigned))                                \
  ROW(pinned_free, cuMemFreeHost, Result(void*))                                                             \
  ROW(pinned_address, cuMemHostGetDevicePointer_v2, Result(DevicePointer*, void*, unsigned))                 \
  ROW(pointer_attribute, cuPointerGetAttribute, Result(void*, PointerAttribute, DevicePointer))              \
  ROW(copy_to_device, cuMemcpyHtoDAsync_v2, Result(DevicePointer, const void*, std::size_t, Stream))         \
  ROW(copy_to_host, cuMemcpyDtoHAsync_v2, Result(void*, DevicePointer, std::size_t, Stream))                 \
  ROW(copy_on_device, cuMemcpyDtoDAsync_v2, Result(DevicePointer, DevicePointer, std::size_t, Stream))       \
  ROW(fill, cuMemsetD8Async, Result(DevicePointer, unsigned char, std::size_t, Stream))                      \
  ROW(module_load, cuModuleLoadData, Result(Module*, const void*))                                           \
  ROW(module_unload, cuModuleUnload, Result(Module))                                                         \
  ROW(module_function, cuModuleGetFunction, Result(Function*, Module, const char*))                          \
  ROW(module_global, cuModuleGetGlobal_v2, Result(DevicePointer*, std::size_t*, Module, const char*))        \
  ROW(image_create, cuArray3DCreate_v2, Result(Image*, const ImageLayout*))                                  \
  ROW(image_destroy, cuArrayDestroy, Result(Image))                                                          \
  ROW(copy_box, cuMemcpy3DAsync_v2, Result(const BoxCopy*, Stream))                                          \
  ROW(texture_create, cuTexObjectCreate,                                                                     \
      Result(unsigned long long*, const Resource*, const Sampler*, const ResourceView*))                     \
  ROW(texture_destroy, cuTexObjectDestroy, Result(unsigned long long))                                       \
  ROW(surface_create, cuSurfObjectCreate, Result(unsigned long long*, const Resource*))                      \
  ROW(surface_destroy, cuSurfObjectDestroy, Result(unsigned long long))                                      \
  ROW(function_attribute, cuFuncGetAttribute, Result(int*, FunctionAttribute, Function))                     \
  ROW(function_configure, cuFuncSetAttribute, Result(Function, FunctionAttribute, int))                      \
  ROW(function_occupancy, cuOccupancyMaxActiveBlocksPerMultiprocessor,                                       \
      Result(int*, Function, int, std::size_t))                                                              \
  ROW(launch, cuLaunchKernel,                                                                                \
      Result(Function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Stream, void**, \
             void**))                                                                                        \
  ROW(launch_cooperative, cuLaunchCooperativeKernel,                                                         \
      Result(Function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Stream,         \
             void**))                                                                                        \
  ROW(stream_wait, cuStreamSynchronize, Result(Stream))                                                      \
  ROW(stream_query, cuStreamQuery, Result(Stream))                                                           \
  ROW(event_create, cuEventCreate, Result(Event*, unsigned))                                                 \
  ROW(event_destroy, cuEventDestroy_v2, Result(Event))                                                       \
  ROW(event_record, cuEventRecord, Result(Event, Stream))                                                    \
  ROW(event_query, cuEventQuery, Result(Event))                                                              \
  ROW(event_wait, cuEventSynchronize, Result(Event))                                                         \
  ROW(event_elapsed, cuEventElapsedTime, Result(float*, Event, Event))

#define PERCUDA_NVRTC_FUNCTIONS(ROW)                                                                \
  ROW(version, nvrtcVersion, NvrtcResult(int*, int*))                                               \
  ROW(error_text, nvrtcGetErrorString, const char*(NvrtcResult))                                    \
  ROW(architecture_count, nvrtcGetNumSupportedArchs, NvrtcResult(int*))                             \
  ROW(architectures, nvrtcGetSupportedArchs, NvrtcResult(int*))                                     \
  ROW(create, nvrtcCreateProgram,                                                                   \
      NvrtcResult(Program*, const char*, const char*, int, const char* const*, const char* const*)) \
  ROW(destroy, nvrtcDestroyProgram, NvrtcResult(Program*))                                          \
  ROW(compile, nvrtcCompileProgram, NvrtcResult(Program, int, const char* const*))                  \
  ROW(log_size, nvrtcGetProgramLogSize, NvrtcResult(Program, std::size_t*))                         \
  ROW(log, nvrtcGetProgramLog, NvrtcResult(Program, char*))                                         \
  ROW(ptx_size, nvrtcGetPTXSize, NvrtcResult(Program, std::size_t*))                                \
  ROW(ptx, nvrtcGetPTX, NvrtcResult(Program, char*))                                                \
  ROW(cubin_size, nvrtcGetCUBINSize, NvrtcResult(Program, std::size_t*))                            \
  ROW(cubin, nvrtcGetCUBIN, NvrtcResult(Program, char*))

template <class Signature>
using Entry = Signature*;

#define PERCUDA_DECLARE_ENTRY(name, symbol, signature) Entry<signature> name = nullptr;

struct Driver {
  PERCUDA_DRIVER_FUNCTIONS(PERCUDA_DECLARE_ENTRY)
};

struct Nvrtc {
  PERCUDA_NVRTC_FUNCTIONS(PERCUDA_DECLARE_ENTRY)
};

#undef PERCUDA_DECLARE_ENTRY

}  // namespace percuda::cuda::api
