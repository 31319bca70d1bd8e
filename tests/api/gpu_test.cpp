// The test's own copy of runtime/cuda plays the host program, which uses CUDA beside the library.

#include "runtime/cuda/memory.hpp"
#include "runtime/cuda/stream.hpp"
#include "tests/api/fixtures.hpp"
#include "tests/common/environment.hpp"
#include "tests/common/user_stream.hpp"

namespace percuda::tests {

void OnEngine::SetUp() {
  engine = PERCUDA_ENGINE_GPU;
  unsetenv("PERCUDA_ENGINE");
  try {
    detail::call(percuda_engine_check, engine);
  } catch (const Error& error) {
    skip_for_want_of_gpu(std::string(error.message()));
  }
}

namespace {

const cuda::Device& gpu() { return cuda::Device::get(0); }

Ints read_from_gpu(const int* elements, std::size_t count) {
  Ints values(count);
  cuda::copy_to_host(gpu(), std::as_writable_bytes(std::span(values)),
                     std::bit_cast<cuda::DevicePointer>(elements));
  return values;
}

TEST_F(OnEngine, AnArrayGivesADevicePointer) {
  Array<int> array = Ints{1, 2};
  const int* elements = array.device_pointer();
  kernel("add")(array, array, array);
  EXPECT_EQ(read_from_gpu(elements, 2), (Ints{2, 4}));
  cuda::fill(gpu(), std::bit_cast<cuda::DevicePointer>(array.device_pointer()), std::byte{0}, sizeof(int));
  EXPECT_EQ(array.to_vector(), (Ints{0, 4}));
}

TEST_F(OnEngine, TheProgramsDeviceMemoryIsWrittenByEitherEngine) {
  const cuda::DeviceBuffer memory(gpu(), 2 * sizeof(int));
  auto* elements = std::bit_cast<int*>(memory.pointer());
  const View view = View::on_device(elements, {2});
  kernel("set")(view, 3);
  EXPECT_EQ(read_from_gpu(elements, 2), (Ints{3, 3}));
  kernel("add").run({.engine = PERCUDA_ENGINE_INTERP}, view, view, view);
  EXPECT_EQ(read_from_gpu(elements, 2), (Ints{6, 6}));
}

TEST_F(OnEngine, AKernelStartsAfterTheWorkOnItsStream) {
  constexpr std::size_t bytes = std::size_t{256} << 20;
  const UserStream stream(gpu());
  const cuda::DeviceBuffer memory(gpu(), bytes);
  const View last_byte =
      View::on_device(std::bit_cast<const std::uint8_t*>(memory.pointer() + (bytes - 1)), {1});
  const Kernel divide = kernel("divide");
  Ints out(1);
  int fills = 0;
  for (const percuda_engine chosen : {engine, engine, PERCUDA_ENGINE_INTERP, PERCUDA_ENGINE_INTERP}) {
    for (int round = 0; round < 50; ++round) {
      cuda::enqueue_fill(gpu(), memory.pointer(), static_cast<std::byte>(++fills), bytes, stream.handle());
    }
    divide.run({.engine = chosen, .stream = std::bit_cast<void*>(stream.handle())}, last_byte, 1, out);
    EXPECT_EQ(out[0], fills) << percuda_engine_name(chosen);
  }
}

TEST_F(OnEngine, WorksOnAfterARequestPastTheGpusMemory) {
  auto huge = Array<double>::zeros({static_cast<std::int64_t>(gpu().properties().memory_bytes)});
  EXPECT_TRUE(fails_with(PERCUDA_ERROR_MEMORY, "out of GPU memory", [&] { kernel("set")(huge, 1); }));
  call_repeatedly(kernel("divide"), 10);
}

TEST_F(OnEngine, AHundredThousandCallsLeakNoDeviceMemory) {
  const Kernel divide = kernel("divide");
  call_repeatedly(divide, 100);
  const std::size_t before = gpu().free_bytes();
  call_repeatedly(divide, 100'000);
  // Less than the smallest block for each failing call.
  EXPECT_LT(before, gpu().free_bytes() + 10'000 * 256);
}

}  // namespace
}  // namespace percuda::tests
