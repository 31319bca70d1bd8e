// What only a GPU can show.

#include <array>
#include <atomic>
#include <cstring>

#include "runtime/array/generate.hpp"
#include "runtime/cuda/compile.hpp"
#include "runtime/cuda/memory.hpp"
#include "runtime/cuda/stream.hpp"
#include "tests/common/user_stream.hpp"
#include "tests/cuda/fixtures.hpp"

namespace percuda::cuda {

void OnDevice::SetUp() {
  try {
    device();
    require_nvrtc();
  } catch (const Error& error) {
    tests::skip_for_want_of_gpu(error.what());
  }
}

namespace {

using runtime::Access;

constexpr const char* kernels = R"(
  extern "C" __global__ void add(int* values, int amount) {
    values[blockIdx.x * blockDim.x + threadIdx.x] += amount;
  }
  // Gives up after some seconds, so that a failing test cannot hang the GPU.
  extern "C" __global__ void echo(volatile int* flags) {
    for (long long start = clock64(); flags[0] == 0 && clock64() - start < 10'000'000'000;) {}
    flags[1] = flags[0];
  })";

constexpr unsigned block_threads = 256;

// Adds 1 by pointers and 2 by packed parameters, to an array that is large enough to be staged.
void expect_additions(const Module& module, Stream stream) {
  constexpr unsigned blocks = 8000;
  Device& device = Device::get(0);
  const auto array = runtime::iota(Storage::I32, {blocks, block_threads});
  const Launch how{.grid = {blocks}, .block = {block_threads}, .stream = stream};

  DevicePointer values = array->on_device(device, Access::Write);
  int amount = 1;
  std::array<void*, 2> pointers{&values, &amount};
  module.function("add").launch(how, pointers);
  amount = 2;
  std::array<std::byte, sizeof values + sizeof amount> packed{};
  std::memcpy(packed.data(), &values, sizeof values);
  std::memcpy(&packed[sizeof values], &amount, sizeof amount);
  module.function("add").launch(how, packed);
  device.synchronize(stream);

  const auto* results = reinterpret_cast<const unsigned*>(array->on_host(Access::Read).data());
  for (unsigned index = 0; index < array->size(); ++index) ASSERT_EQ(results[index], index + 3);
}

TEST_F(OnDevice, RunsAKernelFreshAndFromTheCache) {
  expect_additions(build_module(device(), kernels, false), Stream::Default);
  expect_additions(build_module(device(), kernels, false), Stream::Default);
}

TEST_F(OnDevice, RunsPtx) {
  const CompileOptions options{.architecture = device().properties().architecture, .output = Output::Ptx};
  expect_additions(Module(device(), compile(kernels, options)), Stream::Default);
}

TEST_F(OnDevice, CopiesAreOrderedWithANonBlockingStream) {
  const tests::UserStream stream(device());
  const Module module = build_module(device(), kernels, false);
  for (int round = 0; round < 3; ++round) expect_additions(module, stream.handle());
}

TEST_F(OnDevice, ARunningKernelSharesFlagsWithTheHost) {
  const Module module = build_module(device(), kernels, false);
  const MappedBuffer shared(device(), 2 * sizeof(int));
  auto* flags = reinterpret_cast<int*>(shared.host().data());
  DevicePointer pointer = shared.pointer();
  std::array<void*, 1> parameters{&pointer};
  Event start(device());
  Event end(device());

  start.record(Stream::Default);
  module.function("echo").launch({}, parameters);
  end.record(Stream::Default);
  EXPECT_FALSE(device().is_idle(Stream::Default));
  std::atomic_ref(flags[0]).store(42);
  EXPECT_GT(end.seconds_since(start), 0);
  EXPECT_EQ(flags[1], 42);
}

TEST_F(OnDevice, AKernelKnowsItsLimits) {
  const Module module = build_module(device(), kernels, false);
  const Function add = module.function("add");
  EXPECT_EQ(add.max_threads_per_block(), device().properties().max_threads_per_block);
  int most_resident = 0;
  driver().device_attribute(&most_resident, api::DeviceAttribute::MaxThreadsPerMultiprocessor, 0);
  EXPECT_EQ(add.resident_blocks(block_threads, 0), most_resident / 256);
  EXPECT_TRUE(fails_with(Code::Device, "cannot find the kernel absent", [&] { module.function("absent"); }));
}

}  // namespace
}  // namespace percuda::cuda
