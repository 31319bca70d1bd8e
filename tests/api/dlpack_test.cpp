#include <gmock/gmock.h>

#include "tests/api/fixtures.hpp"

namespace percuda::tests {
namespace {

using testing::ElementsAre;

TEST(Dlpack, AnExportHasStrides) {
  DLManagedTensor* tensor = Array<float>::zeros({2, 3, 4}).to_dlpack();
  EXPECT_THAT(Shape(tensor->dl_tensor.strides, tensor->dl_tensor.strides + 3), ElementsAre(12, 4, 1));
  tensor->deleter(tensor);
}

TEST(Dlpack, AVersionedTensorSaysThatItIsReadOnly) {
  const Ints values{6};
  EXPECT_TRUE(fails_with(PERCUDA_ERROR_ARGUMENT, "only a versioned", [&] { View::of(values).to_dlpack(); }));
  DLManagedTensorVersioned* tensor = View::of(values).to_dlpack_versioned();
  EXPECT_EQ(tensor->version.major, 1U);
  EXPECT_EQ(tensor->flags, dlpack::read_only_flag);
  const View view = View::from_dlpack(tensor);
  Ints out(1);
  Kernel(kernels, {.name = "divide"})(view, 2, out);
  EXPECT_EQ(out[0], 3);
  EXPECT_TRUE(fails_with(PERCUDA_ERROR_ARGUMENT, "$out, which is read-only",
                         [&] { Kernel(kernels, {.name = "set"})(view, 1); }));
}

TEST(Dlpack, ALaterMajorVersionIsRefused) {
  DLManagedTensorVersioned tensor{.version = {2, 0}};
  EXPECT_TRUE(fails_with(PERCUDA_ERROR_ARGUMENT, "is of DLPack 2.0", [&] { View::from_dlpack(&tensor); }));
}

TEST(Dlpack, BoolsStayBools) {
  std::array<std::uint8_t, 5> flags{1, 0, 1, 0, 1};
  Tensor every_other(flags.data(), {kDLCPU, 0}, 3, 2);
  every_other.managed.dl_tensor.dtype = dlpack::bool_type;
  View view = every_other.view();
  Kernel(kernels, {.name = "add"})(view, Ints{-1, 0, 1}, view);
  EXPECT_THAT(flags, ElementsAre(0, 0, 1, 0, 1));
  DLManagedTensorVersioned* again = view.to_dlpack_versioned();
  EXPECT_EQ(again->dl_tensor.dtype.code, dlpack::bool_type.code);
  again->deleter(again);
}

TEST(Dlpack, RankZeroIsANumberUnlessItIsSubscripted) {
  int element = 4;
  Tensor tensor(&element, {kDLCPU, 0}, 1, 1);
  tensor.managed.dl_tensor.ndim = 0;
  tensor.managed.dl_tensor.shape = tensor.managed.dl_tensor.strides = nullptr;
  View view = tensor.view();
  EXPECT_EQ(view.shape(), Shape{});
  Ints out(1);
  Kernel(kernels, {.name = "divide"})(Ints{12}, view, out);
  EXPECT_EQ(out[0], 3);
  Kernel(kernels, {.name = "set"})(view, 9);
  EXPECT_EQ(element, 9);
  EXPECT_EQ(Kernel("sub twice :Kernel ($n) { 2 * $n }")(view)[0].number(), 18);
  DLManagedTensor* again = view.to_dlpack();
  EXPECT_EQ(again->dl_tensor.ndim, 0);
  again->deleter(again);
}

}  // namespace
}  // namespace percuda::tests
