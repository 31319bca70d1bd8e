#include <dlpack/dlpack.h>

#include "tests/api/fixtures.hpp"

namespace percuda::tests {
namespace {

template <class Container>
concept Viewable = requires { View::of(std::declval<Container>()); };

static_assert(Viewable<Ints&> && Viewable<const Ints&> && Viewable<std::span<float>>);
static_assert(!Viewable<Ints>, "a view must not outlive a temporary");
static_assert(!Viewable<std::vector<long double>&>);
static_assert(std::is_nothrow_move_constructible_v<Array<float>>);

TEST(CppArray, CopiesByAssignment) {
  auto original = Array<int>::iota({2, 2});
  Array<int> copy;
  copy = original;
  original.host()[0] = 9;
  EXPECT_EQ(copy.shape(), (Shape{2, 2}));
  EXPECT_EQ(copy.to_vector(), (Ints{0, 1, 2, 3}));
  copy = Ints{5};
  EXPECT_EQ(copy.to_vector(), Ints{5});
}

TEST(CppArray, MovesWithoutACopy) {
  auto original = Array<float>::random({8}, 1);
  const float* elements = original.host().data();
  const Array<float> moved = std::move(original);
  EXPECT_EQ(moved.host().data(), elements);
}

TEST(CppArray, ConvertsAsAStoreWould) {
  const Array<double> reals = std::vector{1.5, -2.9, 300.0};
  EXPECT_EQ(Array<int>(reals).to_vector(), (Ints{1, -2, 300}));
  EXPECT_EQ(Array<Half>(reals).to_vector()[0], Half{0x3E00});
  EXPECT_TRUE(fails_with(PERCUDA_ERROR_DOES_NOT_FIT, "300 does not fit",
                         [&] { const Array<std::int8_t> bytes(reals); }));
}

template <class... Elements>
std::string letters_of() {
  return (std::string() + ... + percuda_type_letter(percuda_array_type(Array<Elements>().handle())));
}

TEST(CppArray, HasTheTypeOfItsElements) {
  EXPECT_EQ((letters_of<std::int8_t, std::int16_t, std::int32_t, std::int64_t, long long>()), "csiqq");
  EXPECT_EQ((letters_of<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>()), "CSIQ");
  EXPECT_EQ((letters_of<float, double, Half>()), "fdf16");
}

TEST(CppArray, RefusesImpossibleShapes) {
  EXPECT_TRUE(fails_with(PERCUDA_ERROR_ARGUMENT, "negative", [] { Array<int>::zeros({-1}); }));
  EXPECT_TRUE(
      fails_with(PERCUDA_ERROR_MEMORY, "out of memory", [] { Array<char>::zeros({1LL << 60}).host(); }));
}

TEST(CppView, UsesTheContainersOwnMemory) {
  Ints values(6);
  DLManagedTensor* tensor = View::of(values, {2, 3}).to_dlpack();
  EXPECT_EQ(tensor->dl_tensor.data, values.data());
  EXPECT_EQ(Shape(tensor->dl_tensor.shape, tensor->dl_tensor.shape + tensor->dl_tensor.ndim), (Shape{2, 3}));
  tensor->deleter(tensor);
  EXPECT_THROW(View::of(values, {2, 4}), std::length_error);
}

TEST(CppView, DeletesATensorOnceAndOnlyIfItTookIt) {
  int deletions = 0;
  float element = 0;
  std::int64_t extent = 1;
  DLManagedTensor tensor{.dl_tensor = {.data = &element,
                                       .device = {kDLCPU, 0},
                                       .ndim = 1,
                                       .dtype = {kDLBfloat, 16, 1},
                                       .shape = &extent},
                         .manager_ctx = &deletions,
                         .deleter = [](DLManagedTensor* self) { ++*static_cast<int*>(self->manager_ctx); }};
  EXPECT_TRUE(
      fails_with(PERCUDA_ERROR_ARGUMENT, "a type that PerCUDA lacks", [&] { View::from_dlpack(&tensor); }));
  tensor.dl_tensor.dtype = {kDLFloat, 32, 1};
  {
    const View view = View::from_dlpack(&tensor);
    EXPECT_EQ(deletions, 0);
  }
  EXPECT_EQ(deletions, 1);
}

}  // namespace
}  // namespace percuda::tests
