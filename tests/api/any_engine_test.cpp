#include <malloc.h>

#include <array>
#include <chrono>
#include <thread>

#include "tests/api/fixtures.hpp"

namespace percuda::tests {

void call_repeatedly(const Kernel& divide, int count) {
  const Array<int> in = Ints{10, 20};
  for (int call = 0; call < count; ++call) {
    Array<int> out;
    if (call % 10 == 0) {
      ASSERT_TRUE(fails_with(PERCUDA_ERROR_ARITHMETIC, "division by zero", [&] { divide(in, 0, out); }));
    } else {
      divide(in, 5, out);
      ASSERT_EQ(out.host()[1], 4);
    }
  }
}

namespace {

TEST_F(OnEngine, WritesContainersInPlace) {
  const Ints p{1, 2, 3};
  std::array<double, 3> q{0.5, 0.25, 0};
  std::vector<float> sum(4);
  EXPECT_EQ(kernel("add").run({}, p, q, std::span(sum).subspan(1)), engine);
  EXPECT_EQ(sum, (std::vector<float>{0, 1.5, 2.25, 3}));
}

TEST_F(OnEngine, TakesOneContainerTwice) {
  Ints values{1, 2};
  kernel("add")(values, values, values);
  EXPECT_EQ(values, (Ints{2, 4}));
}

TEST_F(OnEngine, AViewHasAShapeAndSeesItsOwnersWrites) {
  Ints in{1, 2, 3, 4, 5, 6};
  Ints out(6);
  const View matrix = View::of(in, {2, 3});
  const Kernel transpose = kernel("transpose");
  transpose(matrix, View::of(out, {3, 2}));
  EXPECT_EQ(out, (Ints{1, 4, 2, 5, 3, 6}));
  in[0] = 9;
  transpose(matrix, View::of(out, {3, 2}));
  EXPECT_EQ(out[0], 9);
}

TEST_F(OnEngine, ArraysPassFromKernelToKernel) {
  const auto counted = Array<int>::iota({3});
  Array<double> halves;
  kernel("divide")(counted, 2, halves);
  const Array<double> before = halves;
  kernel("add")(halves, counted, halves);
  EXPECT_EQ(before.to_vector(), (std::vector<double>{0, 0.5, 1}));
  EXPECT_EQ(halves.to_vector(), (std::vector<double>{0, 1.5, 3}));
}

TEST_F(OnEngine, PassesEveryKindOfScalar) {
  const Kernel set = kernel("set");
  std::array<std::uint64_t, 1> wide{};
  set(wide, UINT64_MAX);
  EXPECT_EQ(wide[0], UINT64_MAX);
  std::array<double, 1> real{};
  set(real, -3);
  EXPECT_EQ(real[0], -3);
  set(real, 0.25F);
  EXPECT_EQ(real[0], 0.25);
  set(real, std::nullopt);
  EXPECT_EQ(real[0], 7);
}

TEST_F(OnEngine, AnErrorNamesItsPlaceAndTheNextCallWorks) {
  const Kernel divide = kernel("divide");
  Ints out(1);
  EXPECT_TRUE(fails_with(PERCUDA_ERROR_ARITHMETIC, "kernels.pl:4:", [&] { divide(Ints{6}, 0, out); }));
  EXPECT_TRUE(fails_with(PERCUDA_ERROR_DOES_NOT_FIT, "does not fit", [&] { divide(Ints{6}, 1e-10, out); }));
  EXPECT_TRUE(fails_with(PERCUDA_ERROR_OUT_OF_RANGE, "out of range", [&] { divide(Ints{6, 6}, 1, out); }));
  EXPECT_TRUE(fails_with(PERCUDA_ERROR_ARGUMENT, "out", [&] { divide(Ints{6}, 1); }));
  divide(Ints{6}, 2, out);
  EXPECT_EQ(out[0], 3);
}

TEST_F(OnEngine, RefusesToWriteWhatIsConst) {
  const Ints container{1};
  const Array<int> array = container;
  EXPECT_TRUE(
      fails_with(PERCUDA_ERROR_ARGUMENT, "$out, which is read-only", [&] { kernel("set")(container, 5); }));
  EXPECT_THROW(kernel("set")(array, 5), std::invalid_argument);
  EXPECT_EQ(array.to_vector(), Ints{1});
}

TEST_F(OnEngine, AnotherThreadCancelsARunningKernel) {
  const Kernel spin = kernel("spin");
  Cancellation cancellation;
  const CallSettings settings{.cancellation = &cancellation};
  Ints out(1);
  spin.compile(settings, out, 0);
  {
    const std::jthread canceller([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      cancellation.set();
    });
    EXPECT_TRUE(fails_with(PERCUDA_ERROR_INTERRUPTED, "interrupted", [&] { spin.run(settings, out, 0); }));
  }
  cancellation.set(false);
  spin.run(settings, out, 1);
  EXPECT_EQ(out[0], 1);
}

TEST_F(OnEngine, AStartedCallGivesItsResultOrItsError) {
  const Array<int> in = Ints{6, 8};
  Array<int> halves;
  Ints on_host(2);
  // The kernels are gone before their calls are waited for.
  Pending first = kernel("divide").start({}, in, 2, halves);
  Pending second = kernel("add").start({}, halves, halves, on_host);
  EXPECT_TRUE(second.is_done());
  EXPECT_EQ(on_host, (Ints{6, 8}));
  EXPECT_EQ(first.wait().kind(), PERCUDA_VALUE_UNDEF);
  EXPECT_TRUE(fails_with(PERCUDA_ERROR_ARITHMETIC,
                         "kernels.pl:4:", [&] { kernel("divide").start({}, in, 0, halves).wait(); }));
  EXPECT_EQ(Kernel("sub f :Kernel ($n) { $n + 1 }").start({}, 1).wait()[0].number(), 2);
}

TEST_F(OnEngine, ATimeoutStopsAKernel) {
  const Kernel spin(kernels, {.name = "spin", .engine = engine, .timeout_seconds = 0.05});
  EXPECT_TRUE(fails_with(PERCUDA_ERROR_INTERRUPTED, "interrupted", [&] { spin(Ints(1), 0); }));
}

// One thread's failures must not show in another's calls.
TEST_F(OnEngine, ManyThreadsShareAKernelAndAnInput) {
  const Kernel divide = kernel("divide");
  const Array<int> in = Ints(100, 840);
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (int by = 1; by <= 8; ++by) {
    threads.emplace_back([&, by] {
      Ints out(100);
      for (int call = 0; call < 20; ++call) {
        divide(in, by, out);
        ASSERT_EQ(out, Ints(100, 840 / by));
        call_repeatedly(divide, 10);
      }
    });
  }
}

TEST_F(OnEngine, ATensorAndItsArraySeeEachOthersWrites) {
  auto array = Array<int>::zeros({2});
  const Kernel set = kernel("set");
  set(array, 1);
  DLManagedTensor* tensor = array.to_dlpack();
  EXPECT_EQ(tensor->dl_tensor.device.device_type, engine == PERCUDA_ENGINE_GPU ? kDLCUDA : kDLCPU);
  const View view = View::from_dlpack(tensor);
  set(view, 2);
  EXPECT_EQ(array.to_vector(), (Ints{2, 2}));
  set(array, 3);
  array = Array<int>();
  EXPECT_EQ(Array<int>(view).to_vector(), (Ints{3, 3}));
}

TEST_F(OnEngine, WritesAStridedTensor) {
  Ints memory(5);
  Tensor backwards(memory.data(), {kDLCPU, 0}, 2, -2);
  backwards.managed.dl_tensor.byte_offset = 3 * sizeof(int);
  kernel("divide")(Ints{1, 2}, 1, backwards.view());
  EXPECT_EQ(memory, (Ints{0, 2, 0, 1, 0}));
}

// Under AddressSanitizer, which has its own heap, the leak check at exit takes the place of this count.
TEST_F(OnEngine, AHundredThousandCallsLeakNoHostMemory) {
  const auto heap_bytes = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  const Kernel divide = kernel("divide");
  call_repeatedly(divide, 2'000);
#ifdef PERCUDA_ADDRESS_SANITIZER
  GTEST_SKIP() << "the leak check at exit judges the calls so far";
#endif
  const std::size_t before = heap_bytes();
  call_repeatedly(divide, 100'000);
  // Less than the smallest block for each failing call.
  EXPECT_LT(heap_bytes(), before + 10'000 * 16);
}

}  // namespace
}  // namespace percuda::tests
