// Holds runtime/cuda/api.hpp against NVIDIA's headers. All of it is checked as this file compiles.

#include "runtime/cuda/api.hpp"

#include <cuda.h>
#include <nvrtc.h>

#include <string_view>
#include <type_traits>

namespace percuda::cuda::api {
namespace {

// Each of our types, as NVIDIA spells it.
template <class Ours>
struct Theirs : std::type_identity<Ours> {};
template <class Ours>
using TheirType = typename Theirs<Ours>::type;
template <class Ours>
struct Theirs<Ours*> : std::type_identity<TheirType<Ours>*> {};
template <class Ours>
struct Theirs<const Ours> : std::type_identity<const TheirType<Ours>> {};
template <class Returned, class... Parameters>
struct Theirs<Returned(Parameters...)> : std::type_identity<TheirType<Returned>(TheirType<Parameters>...)> {};

#define STANDS_FOR(Ours, Type)                     \
  template <>                                      \
  struct Theirs<Ours> : std::type_identity<Type> { \
    static_assert(sizeof(Ours) == sizeof(Type));   \
  }

STANDS_FOR(Context, CUcontext);
STANDS_FOR(DeviceAttribute, CUdevice_attribute);
STANDS_FOR(DevicePointer, CUdeviceptr);
STANDS_FOR(Event, CUevent);
STANDS_FOR(Function, CUfunction);
STANDS_FOR(FunctionAttribute, CUfunction_attribute);
STANDS_FOR(Module, CUmodule);
STANDS_FOR(NvrtcResult, nvrtcResult);
STANDS_FOR(PointerAttribute, CUpointer_attribute);
STANDS_FOR(Program, nvrtcProgram);
STANDS_FOR(Result, CUresult);
STANDS_FOR(Stream, CUstream);
STANDS_FOR(Image, CUarray);
STANDS_FOR(ImageLayout, CUDA_ARRAY3D_DESCRIPTOR);
STANDS_FOR(Resource, CUDA_RESOURCE_DESC);
STANDS_FOR(Sampler, CUDA_TEXTURE_DESC);
STANDS_FOR(BoxCopy, CUDA_MEMCPY3D);
template <>
struct Theirs<ResourceView> : std::type_identity<CUDA_RESOURCE_VIEW_DESC> {};

static_assert(offsetof(ImageLayout, flags) == offsetof(CUDA_ARRAY3D_DESCRIPTOR, Flags));
static_assert(offsetof(Resource, image) == offsetof(CUDA_RESOURCE_DESC, res.array.hArray));
static_assert(offsetof(Sampler, filter) == offsetof(CUDA_TEXTURE_DESC, filterMode));
static_assert(offsetof(BoxCopy, target.side) == offsetof(CUDA_MEMCPY3D, dstMemoryType));
static_assert(offsetof(BoxCopy, target.device) == offsetof(CUDA_MEMCPY3D, dstDevice));
static_assert(offsetof(BoxCopy, target.image) == offsetof(CUDA_MEMCPY3D, dstArray));
static_assert(offsetof(BoxCopy, target.row_bytes) == offsetof(CUDA_MEMCPY3D, dstPitch));

// A macro in cuda.h renames each function that has a newer version. Only the timer may be the old one: its
// successor came with CUDA 12.8.
constexpr bool is_current(std::string_view symbol, std::string_view renamed) {
  return symbol == renamed || symbol == "cuEventElapsedTime";
}

#define SPELL(symbol) #symbol
#define CHECK_FUNCTION(name, symbol, signature)                          \
  static_assert(std::is_same_v<TheirType<signature>, decltype(symbol)>); \
  static_assert(is_current(#symbol, SPELL(symbol)));

PERCUDA_DRIVER_FUNCTIONS(CHECK_FUNCTION)
PERCUDA_NVRTC_FUNCTIONS(CHECK_FUNCTION)

template <auto Ours, auto Value>
constexpr bool equal = static_cast<long>(Ours) == static_cast<long>(Value);

static_assert(equal<Result::Success, CUDA_SUCCESS>);
static_assert(equal<Result::InvalidValue, CUDA_ERROR_INVALID_VALUE>);
static_assert(equal<Result::OutOfMemory, CUDA_ERROR_OUT_OF_MEMORY>);
static_assert(equal<Result::NotInitialized, CUDA_ERROR_NOT_INITIALIZED>);
static_assert(equal<Result::NoDevice, CUDA_ERROR_NO_DEVICE>);
static_assert(equal<Result::NoBinaryForGpu, CUDA_ERROR_NO_BINARY_FOR_GPU>);
static_assert(equal<Result::EccUncorrectable, CUDA_ERROR_ECC_UNCORRECTABLE>);
static_assert(equal<Result::UnsupportedPtxVersion, CUDA_ERROR_UNSUPPORTED_PTX_VERSION>);
static_assert(equal<Result::NotReady, CUDA_ERROR_NOT_READY>);
static_assert(equal<Result::IllegalAddress, CUDA_ERROR_ILLEGAL_ADDRESS>);
static_assert(equal<Result::LaunchTimeout, CUDA_ERROR_LAUNCH_TIMEOUT>);
static_assert(equal<Result::ContextIsDestroyed, CUDA_ERROR_CONTEXT_IS_DESTROYED>);
static_assert(equal<Result::Assert, CUDA_ERROR_ASSERT>);
static_assert(equal<Result::HardwareStackError, CUDA_ERROR_HARDWARE_STACK_ERROR>);
static_assert(equal<Result::IllegalInstruction, CUDA_ERROR_ILLEGAL_INSTRUCTION>);
static_assert(equal<Result::MisalignedAddress, CUDA_ERROR_MISALIGNED_ADDRESS>);
static_assert(equal<Result::InvalidAddressSpace, CUDA_ERROR_INVALID_ADDRESS_SPACE>);
static_assert(equal<Result::InvalidPc, CUDA_ERROR_INVALID_PC>);
static_assert(equal<Result::LaunchFailed, CUDA_ERROR_LAUNCH_FAILED>);
static_assert(equal<Result::StubLibrary, CUDA_ERROR_STUB_LIBRARY>);
static_assert(equal<Result::InvalidImage, CUDA_ERROR_INVALID_IMAGE>);
static_assert(equal<Result::InvalidPtx, CUDA_ERROR_INVALID_PTX>);
static_assert(equal<Result::NotFound, CUDA_ERROR_NOT_FOUND>);
static_assert(equal<Result::MpsClientTerminated, CUDA_ERROR_MPS_CLIENT_TERMINATED>);
static_assert(equal<Result::ExternalDevice, CUDA_ERROR_EXTERNAL_DEVICE>);
static_assert(equal<Result::Unknown, CUDA_ERROR_UNKNOWN>);
#if CUDA_VERSION >= 12080
static_assert(equal<Result::Contained, CUDA_ERROR_CONTAINED>);
static_assert(equal<Result::TensorMemoryLeak, CUDA_ERROR_TENSOR_MEMORY_LEAK>);
#endif
static_assert(
    equal<DeviceAttribute::MostSharedBytesPerBlock, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN>);
static_assert(equal<FunctionAttribute::LocalBytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES>);
static_assert(equal<FunctionAttribute::StaticSharedBytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES>);
static_assert(
    equal<FunctionAttribute::MostDynamicSharedBytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES>);
static_assert(equal<DeviceAttribute::MaxThreadsPerBlock, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK>);
static_assert(equal<DeviceAttribute::HasWatchdog, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT>);
static_assert(equal<DeviceAttribute::MaxGridX, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X>);
static_assert(equal<DeviceAttribute::MaxGridY, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y>);
static_assert(equal<DeviceAttribute::MaxGridZ, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z>);
static_assert(equal<DeviceAttribute::Multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT>);
static_assert(
    equal<DeviceAttribute::MaxThreadsPerMultiprocessor, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR>);
static_assert(equal<DeviceAttribute::ClockRate, CU_DEVICE_ATTRIBUTE_CLOCK_RATE>);
static_assert(equal<DeviceAttribute::MemoryClockRate, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE>);
static_assert(equal<DeviceAttribute::MemoryBusWidth, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH>);
static_assert(equal<DeviceAttribute::SharedBytesPerMultiprocessor,
                    CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR>);
static_assert(
    equal<DeviceAttribute::FloatsPerDouble, CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO>);
static_assert(equal<DeviceAttribute::CapabilityMajor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR>);
static_assert(equal<DeviceAttribute::CapabilityMinor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR>);
static_assert(equal<FunctionAttribute::MaxThreadsPerBlock, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK>);
static_assert(equal<PointerAttribute::DeviceOrdinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL>);
static_assert(equal<LaunchKey::End, CU_LAUNCH_PARAM_END_AS_INT>);
static_assert(equal<LaunchKey::BufferPointer, CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT>);
static_assert(equal<LaunchKey::BufferSize, CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT>);
static_assert(equal<NvrtcResult::Success, NVRTC_SUCCESS>);
static_assert(equal<NvrtcResult::OutOfMemory, NVRTC_ERROR_OUT_OF_MEMORY>);
static_assert(equal<ImageFormat::U8, CU_AD_FORMAT_UNSIGNED_INT8> &&
              equal<ImageFormat::U16, CU_AD_FORMAT_UNSIGNED_INT16> &&
              equal<ImageFormat::U32, CU_AD_FORMAT_UNSIGNED_INT32>);
static_assert(equal<ImageFormat::F16, CU_AD_FORMAT_HALF> && equal<ImageFormat::F32, CU_AD_FORMAT_FLOAT>);
static_assert(equal<Border::Clamp, CU_TR_ADDRESS_MODE_CLAMP>);
static_assert(equal<Filter::Nearest, CU_TR_FILTER_MODE_POINT> &&
              equal<Filter::Linear, CU_TR_FILTER_MODE_LINEAR>);
static_assert(equal<CopySide::Device, CU_MEMORYTYPE_DEVICE> && equal<CopySide::Image, CU_MEMORYTYPE_ARRAY>);
static_assert(equal<Resource{}.unused_type, CU_RESOURCE_TYPE_ARRAY>);
static_assert(equal<image_for_surface, CUDA_ARRAY3D_SURFACE_LDST>);
static_assert(equal<host_memory_mapped, CU_MEMHOSTALLOC_DEVICEMAP>);

}  // namespace
}  // namespace percuda::cuda::api
