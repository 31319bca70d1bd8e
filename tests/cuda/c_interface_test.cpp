// The percuda_module_ and percuda_device_ functions of the shared library, on the fake driver.

#include <gmock/gmock.h>
#include <percuda.h>

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "tests/cuda/fake_fixtures.hpp"

namespace percuda::cuda {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// The text of the error; empty if there is none.
template <class Function, class... Arguments>
std::string complaint_of(Function function, Arguments... arguments) {
  percuda_error* error = nullptr;
  if (function(arguments..., &error) == PERCUDA_OK) return "";
  std::string text = percuda_error_text(error);
  percuda_error_free(error);
  return text;
}

class CInterface : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    constexpr std::string_view ptx = ".version 8.0\n.entry pair(.param .u64 first, .param .u64 second) {}";
    ASSERT_EQ(complaint_of(percuda_module_create, "k.ptx", ptx.data(), ptx.size(), gpu, &module), "");
  }

  void TearDown() override {
    for (percuda_value& value : borrowed_) percuda_value_release(&value);
    percuda_module_free(module);
  }

  percuda_value borrow(std::span<int> elements) {
    const std::int64_t length = std::ssize(elements);
    const percuda_buffer buffer{sizeof buffer, elements.data(), PERCUDA_INT32, 1, &length};
    percuda_value value{PERCUDA_VALUE_ARRAY};
    EXPECT_EQ(complaint_of(percuda_array_borrow, &buffer, &value.as.array), "");
    return borrowed_.emplace_back(value);
  }

  std::string launch(percuda_value first, percuda_value second) const {
    const std::array arguments{first, second};
    const percuda_launch how{sizeof how, {1, 1, 1}, {1, 1, 1}, 0, arguments.data(), arguments.size()};
    return complaint_of(percuda_module_launch, module, nullptr, &how);
  }

  // The library has a pool of its own, which would take memory that other tests count on the first device.
  static constexpr int gpu = 1;
  static constexpr percuda_value null{PERCUDA_VALUE_UNDEF};
  percuda_module* module = nullptr;

 private:
  const tests::ScopedVariable fake_driver_{"PERCUDA_CUDA_DRIVER", fake_driver_file};
  std::vector<percuda_value> borrowed_;
};

void step_first_element(void** parameters) { ++**static_cast<int**>(parameters[0]); }

TEST_F(CInterface, AModuleNamesWhatIsNullOrOutOfRange) {
  EXPECT_STREQ(percuda_module_kernel_name(module, 0), "pair");
  EXPECT_EQ(percuda_module_kernel_name(module, 1), nullptr);
  percuda_parameter parameter{sizeof parameter};
  std::size_t count = 0;
  EXPECT_THAT(complaint_of(percuda_module_create, nullptr, nullptr, 0, gpu, &module),
              HasSubstr("`contents` is null"));
  EXPECT_THAT(complaint_of(percuda_module_parameter_count, nullptr, nullptr, &count),
              HasSubstr("`module` is null"));
  EXPECT_THAT(complaint_of(percuda_module_parameter_count, module, "par", &count),
              HasSubstr("has no kernel 'par'"));
  EXPECT_THAT(complaint_of(percuda_module_parameter, module, nullptr, 2, &parameter),
              HasSubstr("`index` is past"));
  EXPECT_THAT(complaint_of(percuda_module_launch, module, nullptr, nullptr), HasSubstr("`launch` is null"));
  const percuda_launch zeroed{sizeof zeroed, {4}, {32}};
  EXPECT_THAT(complaint_of(percuda_module_launch, module, nullptr, &zeroed),
              HasSubstr("give 1 to an axis that is not used"));
  EXPECT_THAT(launch({PERCUDA_VALUE_ARRAY}, null), HasSubstr("`array` is null"));
}

TEST_F(CInterface, BorrowedMemoryIsItsOwnersAgainAfterAFailedLaunch) {
  fake::controls().kernel = step_first_element;
  std::array elements{1, 2};
  const percuda_value array = borrow(elements);
  fake::controls().failures["cuLaunchKernel"] = api::Result::OutOfMemory;
  EXPECT_THAT(launch(array, null), HasSubstr("out of GPU memory"));
  fake::controls().failures.clear();
  elements = {10, 20};
  EXPECT_EQ(launch(array, null), "");
  EXPECT_THAT(elements, ElementsAre(11, 20));
}

TEST_F(CInterface, ALaunchRefusesTwoLoansOfMemoryThatItMayWrite) {
  fake::controls().kernel = step_first_element;
  std::array elements{1, 2};
  const percuda_value whole = borrow(elements);
  const percuda_value start = borrow(std::span(elements).first(1));
  EXPECT_THAT(launch(whole, start), HasSubstr("`p1` and `p2` share memory"));
  EXPECT_EQ(launch(whole, whole), "");
  EXPECT_EQ(launch(borrow(std::span(elements).last(1)), start), "");
  EXPECT_THAT(elements, ElementsAre(2, 3));
}

TEST_F(CInterface, ThreadsShareAModuleThatIsLoadedOnce) {
  {
    std::array<std::jthread, 4> threads;
    for (std::jthread& thread : threads) thread = std::jthread([&] { EXPECT_EQ(launch(null, null), ""); });
  }
  EXPECT_EQ(calls_to("cuModuleLoadData"), 1);
  EXPECT_EQ(calls_to("cuLaunchKernel"), 4);
}

TEST_F(CInterface, ACopyByHandIsChecked) {
  std::array elements{1, 2};
  void* memory = nullptr;
  ASSERT_EQ(complaint_of(percuda_device_allocate, gpu, 3 * sizeof(int), &memory), "");
  int* const first = static_cast<int*>(memory);
  const auto copy = [](percuda_direction direction, int* target, const int* source, std::size_t count = 2) {
    return complaint_of(percuda_device_copy, gpu, direction, target, source, count * sizeof(int));
  };
  EXPECT_EQ(copy(PERCUDA_TO_DEVICE, first, elements.data()), "");
  EXPECT_EQ(copy(PERCUDA_ON_DEVICE, first + 2, first, 1), "");
  EXPECT_EQ(copy(PERCUDA_ON_DEVICE, first, first), "");
  EXPECT_EQ(copy(PERCUDA_TO_HOST, elements.data(), first + 1), "");
  EXPECT_THAT(elements, ElementsAre(2, 1));

  EXPECT_THAT(copy(PERCUDA_ON_DEVICE, first + 1, first), HasSubstr("`target` overlaps `source`"));
  EXPECT_THAT(copy(PERCUDA_TO_DEVICE, first + 2, elements.data()), HasSubstr("has only 4"));
  EXPECT_THAT(copy(PERCUDA_TO_HOST, nullptr, first), HasSubstr("`target` is null"));
  EXPECT_THAT(copy(percuda_direction{3}, first, elements.data()), HasSubstr("`direction` is not"));
  EXPECT_EQ(complaint_of(percuda_device_free, gpu, first), "");
  EXPECT_THAT(complaint_of(percuda_device_free, gpu, first), HasSubstr("freed already"));
}

TEST_F(CInterface, OnlyFreeingNullNeedsNoGpu) {
  void* memory = nullptr;
  EXPECT_THAT(complaint_of(percuda_device_allocate, 2, 8, &memory), HasSubstr("there is no GPU 2"));
  EXPECT_THAT(complaint_of(percuda_device_wait, -1), HasSubstr("there is no GPU -1"));
  EXPECT_EQ(complaint_of(percuda_device_free, 2, nullptr), "");
}

}  // namespace
}  // namespace percuda::cuda
