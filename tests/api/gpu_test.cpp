// The test's own copy of runtime/cuda plays the host program, which uses CUDA beside the library.

#include "runtime/cuda/memory.hpp"
#include "runtime/cuda/stream.hpp"
#include "runtime/devices/buffer.hpp"
#include "tests/api/fixtures.hpp"
#include "tests/common/environment.hpp"
#include "tests/common/new_process.hpp"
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
  gpu().copy_to_host(std::as_writable_bytes(std::span(values)), std::bit_cast<cuda::DevicePointer>(elements));
  return values;
}

TEST_F(OnEngine, AnArrayGivesADevicePointer) {
  Array<int> array = Ints{1, 2};
  const int* elements = array.device_pointer();
  kernel("add")(array, array, array);
  EXPECT_EQ(read_from_gpu(elements, 2), (Ints{2, 4}));
  gpu().fill(std::bit_cast<cuda::DevicePointer>(array.device_pointer()), std::byte{0}, sizeof(int));
  EXPECT_EQ(array.to_vector(), (Ints{0, 4}));
}

TEST_F(OnEngine, TheProgramsDeviceMemoryIsWrittenByEitherEngine) {
  const devices::DeviceBuffer memory(gpu(), 2 * sizeof(int));
  auto* elements = std::bit_cast<int*>(memory.pointer());
  const View view = View::on_device(elements, {2});
  kernel("set")(view, 3);
  EXPECT_EQ(read_from_gpu(elements, 2), (Ints{3, 3}));
  kernel("add").run({.engine = PERCUDA_ENGINE_INTERP}, view, view, view);
  EXPECT_EQ(read_from_gpu(elements, 2), (Ints{6, 6}));
}

// Keeps a stream busy for milliseconds, and leaves each byte of `memory` at a new value.
class BusyStream {
 public:
  void enqueue_work() {
    for (int round = 0; round < 50; ++round)
      gpu().enqueue_fill(memory.pointer(), static_cast<std::byte>(++fills_), bytes, handle());
  }
  int last_byte() const { return fills_; }
  int last_int() const { return fills_ * 0x01010101; }
  cuda::Stream handle() const { return stream_.handle(); }

  static constexpr std::size_t bytes = std::size_t{256} << 20;
  const devices::DeviceBuffer memory{gpu(), bytes};

 private:
  const UserStream stream_{gpu()};
  int fills_ = 0;
};

TEST_F(OnEngine, AKernelStartsAfterTheWorkOnItsStream) {
  BusyStream stream;
  const View last_byte = View::on_device(
      std::bit_cast<const std::uint8_t*>(stream.memory.pointer() + (BusyStream::bytes - 1)), {1});
  const Kernel divide = kernel("divide");
  for (const percuda_engine chosen : {engine, engine, PERCUDA_ENGINE_INTERP, PERCUDA_ENGINE_INTERP}) {
    Array<int> out = Ints(1);
    out.device_pointer();
    stream.enqueue_work();
    divide.run({.engine = chosen, .stream = std::bit_cast<void*>(stream.handle())}, last_byte, 1, out);
    EXPECT_EQ(out.host()[0], stream.last_byte()) << percuda_engine_name(chosen);
  }
}

TEST_F(OnEngine, AStridedTensorIsGatheredAfterTheWorkOnItsStream) {
  BusyStream stream;
  Tensor every_other(std::bit_cast<int*>(stream.memory.pointer()), {kDLCUDA, 0}, 2, 2);
  const Kernel divide = kernel("divide");
  for (int round = 0; round < 2; ++round) {
    Ints out(2);
    stream.enqueue_work();
    divide.run({.stream = std::bit_cast<void*>(stream.handle())}, every_other.view(), 1, out);
    EXPECT_EQ(out, Ints(2, stream.last_int()));
  }
}

TEST_F(OnEngine, APinnedTensorIsUploadedAfterTheWorkOnItsStream) {
  BusyStream stream;
  const cuda::MappedBuffer pinned(gpu(), 2 * sizeof(int));
  Tensor tensor(pinned.host().data(), {kDLCUDAHost, 0}, 2, 1);
  const Kernel divide = kernel("divide");
  for (int round = 0; round < 2; ++round) {
    Array<int> out;
    stream.enqueue_work();
    cuda::ContextScope(gpu())->copy_to_host(pinned.host().data(), stream.memory.pointer(),
                                            pinned.host().size(), stream.handle());
    divide.run({.stream = std::bit_cast<void*>(stream.handle())}, tensor.view(), 1, out);
    EXPECT_EQ(out.to_vector(), Ints(2, stream.last_int()));
  }
}

TEST_F(OnEngine, StartedCallsQueueBehindTheWorkOnTheirStream) {
  BusyStream stream;
  const CallSettings settings{.stream = std::bit_cast<void*>(stream.handle())};
  const View in = View::on_device(std::bit_cast<const std::uint8_t*>(stream.memory.pointer()), {1000});
  const Kernel add = kernel("add");
  const Kernel check(
      "sub f :Kernel(size => 'v') ($v, $total) { die 'odd' if $v->[$x] % 2; $total->[0] += $v->[$x] }");
  // The first round compiles, and makes what a launch needs, for which the driver may wait.
  for (const bool is_warm : {false, true}) {
    auto sums = Array<int>::zeros({1000});
    auto total = Array<std::int64_t>::zeros({1});
    sums.device_pointer();
    total.device_pointer();
    stream.enqueue_work();
    Pending doubling = add.start(settings, in, in, sums);
    Pending summing = check.start(settings, sums, total);
    EXPECT_TRUE(!is_warm || !doubling.is_done());
    EXPECT_EQ(total.host()[0], 2000 * stream.last_byte());
    EXPECT_TRUE(summing.is_done());
    summing.wait();
  }
  Array<int> odd = Ints{1};
  Array<std::int64_t> total = std::vector<std::int64_t>{0};
  Pending failing = check.start({.engine = engine, .stream = settings.stream}, odd, total);
  EXPECT_TRUE(fails_with(PERCUDA_ERROR_DIED, "odd", [&] { failing.wait(); }));
}

// Under a watchdog each of these takes several launches.
TEST_F(OnEngine, LongGridsAndReductionsAgreeWithTheCpu) {
  constexpr std::string_view text = R"(
sub steps ($n) { my $steps = 0; while ($n > 1) { $n = $n % 2 ? 3 * $n + 1 : $n >> 1; ++$steps } $steps }
sub uneven :Kernel(size => 'in') ($in, $out) { $out->[$x][$y] += steps($in->[$x][$y]) }
sub total :Kernel(size => 'in') ($in, $out) { $out->[0][0] += steps($in->[$x][$y]) }
sub counts :Kernel(size => 'in') ($in, $out) { ++$out->[0][ steps($in->[$x][$y]) ] }
sub product :Kernel(size => 'out') ($in, $out) {
    my $sum = 0;
    $sum += $in->[$x][$_] * $in->[$_][$y] for 0 .. $#$in;
    $out->[$x][$y] += $sum;
})";
  const Shape shape{1500, 1500};
  const auto check = [&]<class T>(const char* name, const Array<T>& in) {
    const Kernel kernel(text, {.name = name});
    auto expected = Array<T>::zeros(shape);
    auto found = Array<T>::zeros(shape);
    for (int round = 0; round < 2; ++round) {
      kernel.run({.engine = PERCUDA_ENGINE_CPU}, in, expected);
      kernel.run({.engine = engine}, in, found);
    }
    EXPECT_TRUE(found.to_vector() == expected.to_vector()) << name;
  };
  for (const char* name : {"uneven", "total", "counts"}) check(name, Array<std::int64_t>::iota(shape));
  check("product", Array<double>::random(shape, 1));
}

constexpr std::size_t too_many_ints = 60'000'000;  // For what `fill_card` leaves.

// Takes all but about 200 MB of the card.
devices::DeviceBuffer fill_card() { return {gpu(), gpu().free_bytes() - 200'000'000}; }

void expect_auto_to_take(percuda_engine engine, std::size_t count) {
  for (const char* name : {"grid", "plain"}) {
    Ints values(count, 1);
    EXPECT_EQ(Kernel(seeming_long, {.name = name}).run({}, values, long_count), engine) << name;
    EXPECT_TRUE(values == Ints(count, 2)) << name;
  }
}

TEST_F(OnEngine, AutoTakesTheCpuWhileTheDataDoNotFit) {
  expect_auto_to_take(PERCUDA_ENGINE_GPU, 100'000);
  {
    const devices::DeviceBuffer taken = fill_card();
    expect_auto_to_take(PERCUDA_ENGINE_CPU, too_many_ints);
  }
  expect_auto_to_take(PERCUDA_ENGINE_GPU, too_many_ints);
}

TEST_F(OnEngine, AutoTakesTheCpuIfAnotherProcessHasFilledTheCard) {
  const devices::DeviceBuffer taken = std::getenv("CARD_IS_FULL") ? devices::DeviceBuffer() : fill_card();
  const ScopedVariable for_child("CARD_IS_FULL", "1");
  in_new_process([&] {
    expect_auto_to_take(PERCUDA_ENGINE_CPU, too_many_ints);
    EXPECT_TRUE(fails_with(PERCUDA_ERROR_MEMORY, "out of GPU memory",
                           [&] { kernel("set")(Ints(too_many_ints), 1); }));
  });
}

TEST_F(OnEngine, AutoPrintsAllOfWhatTheGpusLogCannotHold) {
  const Kernel chatty(
      "sub f :Kernel(size => 'v') ($v) { my $n = ++$v->[$x]; print $n, $n, $n, $n, $n, $n, $n, $n }");
  for (const auto& [cells, wanted] : {std::pair{10, engine}, {500'000, PERCUDA_ENGINE_CPU}}) {
    auto values = Array<int>::zeros({cells});
    values.device_pointer();
    std::string printed;
    EXPECT_EQ(chatty.run({.print = [&](percuda_channel, std::string_view text) { printed += text; }}, values),
              wanted);
    EXPECT_TRUE(printed == std::string(8 * cells, '1'));
  }
}

TEST_F(OnEngine, AMemoryLimitAndATimeoutHoldOnTheGpu) {
  const Kernel fill("sub f :Kernel(size => 'n') ($n, $out) { $out->[$x] = 1 }",
                    {.engine = engine, .timeout_seconds = 60, .memory_limit_bytes = 1'000'000});
  Array<int> out;
  fill(1000, out);
  EXPECT_EQ(out.to_vector(), Ints(1000, 1));
  EXPECT_TRUE(fails_with(PERCUDA_ERROR_MEMORY, "its limit", [&] { fill(1'000'000, Array<int>()); }));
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
