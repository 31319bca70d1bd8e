// The parts of percuda.h that percuda.hpp does not reach.

#include <array>

#include "tests/api/fixtures.hpp"

namespace percuda::tests {
namespace {

// Throws what a C function reports.
using detail::call;

constexpr std::int64_t two = 2;

percuda_buffer buffer_over(Ints& values) {
  return {.struct_size = sizeof(percuda_buffer),
          .data = values.data(),
          .type = PERCUDA_INT32,
          .rank = 1,
          .shape = &two};
}

void borrow_and_free(const percuda_buffer* buffer) {
  percuda_array_free(detail::make<percuda_array>(percuda_array_borrow, buffer));
}

percuda_call call_with(std::span<const percuda_value> arguments) {
  return {.struct_size = sizeof(percuda_call),
          .arguments = arguments.data(),
          .argument_count = arguments.size(),
          .engine = PERCUDA_ENGINE_INTERP};
}

TEST(CInterface, AFailureLeavesItsOutputAloneAndNeedsNoErrorObject) {
  percuda_array* array = nullptr;
  EXPECT_EQ(percuda_array_zeros(PERCUDA_NO_TYPE, 1, &two, &array, nullptr), PERCUDA_ERROR_ARGUMENT);
  EXPECT_EQ(array, nullptr);
}

TEST(CInterface, ANullPointerIsNamed) {
  EXPECT_TRUE(fails_with(PERCUDA_ERROR_ARGUMENT, "`buffer`", [] { borrow_and_free(nullptr); }));
  EXPECT_TRUE(fails_with(PERCUDA_ERROR_ARGUMENT, "`array`",
                         [] { call(percuda_array_zeros, PERCUDA_INT8, 1, &two, nullptr); }));
  const percuda_call empty = call_with({});
  EXPECT_TRUE(fails_with(PERCUDA_ERROR_ARGUMENT, "`kernel`",
                         [&] { call(percuda_kernel_run, nullptr, &empty, nullptr); }));
}

TEST(CInterface, AStructMayBeOlderOrNewerThanTheLibrary) {
  Ints values(2);
  struct {
    percuda_buffer buffer;
    std::int64_t later_field;
  } newer{buffer_over(values), 0};
  const auto borrow = [&] { borrow_and_free(&newer.buffer); };

  newer.buffer.struct_size = sizeof newer;
  EXPECT_NO_THROW(borrow());
  newer.later_field = 1;
  EXPECT_TRUE(fails_with(PERCUDA_ERROR_ARGUMENT, "a later version", borrow));
  newer.buffer.struct_size = 0;
  EXPECT_TRUE(fails_with(PERCUDA_ERROR_ARGUMENT, "struct_size", borrow));
  newer.buffer.struct_size = offsetof(percuda_buffer, release);
  newer.buffer.release = [](void*) { ADD_FAILURE() << "a field past struct_size was read"; };
  EXPECT_NO_THROW(borrow());
}

TEST(CInterface, ReleaseIsCalledOnceAndOnlyAfterSuccess) {
  Ints values(2);
  int releases = 0;
  percuda_buffer buffer = buffer_over(values);
  buffer.release = [](void* count) { ++*static_cast<int*>(count); };
  buffer.context = &releases;
  borrow_and_free(&buffer);
  EXPECT_EQ(releases, 1);
  buffer.data = nullptr;
  EXPECT_TRUE(fails_with(PERCUDA_ERROR_ARGUMENT, "null", [&] { borrow_and_free(&buffer); }));
  EXPECT_EQ(releases, 1);
}

TEST(CInterface, AKernelDescribesItsParameters) {
  const Kernel transpose(kernels, {.name = "transpose"});
  EXPECT_STREQ(percuda_kernel_name(transpose.handle()), "transpose");
  ASSERT_EQ(percuda_kernel_parameter_count(transpose.handle()), 2U);
  percuda_parameter out{.struct_size = sizeof out};
  call(percuda_kernel_parameter, transpose.handle(), 1, &out);
  EXPECT_STREQ(out.name, "out");
  EXPECT_EQ(out.rank, 2U);
  EXPECT_TRUE(out.written);
  EXPECT_EQ(percuda_kernel_parameter(transpose.handle(), 2, &out, nullptr), PERCUDA_ERROR_ARGUMENT);
}

TEST(CInterface, AListHoldsWhatPerlWouldPutInIt) {
  const Array<std::int64_t> integers = std::vector<std::int64_t>{1, 2};
  auto* list = detail::make<percuda_list>(percuda_list_from_arrays, integers.handle(), nullptr);
  const percuda_value values{PERCUDA_VALUE_LIST, {.list = list}};
  const std::array arguments{values, percuda_value{PERCUDA_VALUE_INTEGER, {.integer = 2}}, values};
  const percuda_call halving = call_with(arguments);
  call(percuda_kernel_run, Kernel(kernels, {.name = "divide"}).handle(), &halving, nullptr);

  percuda_array* halves = nullptr;
  percuda_array* defined = nullptr;
  call(percuda_list_to_arrays, list, &halves, &defined);
  percuda_list_free(list);
  const detail::ArrayHandle owner(halves);
  EXPECT_EQ(defined, nullptr);
  ASSERT_EQ(percuda_array_type(halves), PERCUDA_FLOAT64);
  EXPECT_EQ(*static_cast<double*>(detail::make<void>(percuda_array_host_data, halves, PERCUDA_READ)), 0.5);
}

using LookUp = decltype(percuda_host::look_up);

percuda_kernel* kernel_from_host(LookUp look_up) {
  constexpr std::string_view text = "sub :Kernel(size => 'out') ($out) { $out->[$x] = $gain * $x }";
  const percuda_sub sub{.struct_size = sizeof sub,
                        .file = "host.pl",
                        .first_line = 1,
                        .text = text.data(),
                        .text_size = text.size()};
  const percuda_host host{.struct_size = sizeof host, .look_up = look_up};
  return detail::make<percuda_kernel>(percuda_kernel_from_host, &sub, &host, nullptr);
}

TEST(CInterface, AHostSuppliesOuterVariables) {
  percuda_kernel* kernel = kernel_from_host([](void*, std::size_t, const char* name, percuda_name* answer) {
    if (name == std::string_view("$x")) answer->kind = PERCUDA_NAME_GRID_AXIS;
    if (name == std::string_view("$gain")) {
      *answer = {.struct_size = sizeof *answer, .kind = PERCUDA_NAME_VARIABLE, .variable = 42};
    }
    return true;
  });
  std::size_t count = 0;
  const std::size_t* variables = percuda_kernel_variables(kernel, &count);
  EXPECT_EQ(std::vector(variables, variables + count), std::vector<std::size_t>{42});

  const auto out = Array<int>::zeros({3});
  const percuda_value argument{PERCUDA_VALUE_ARRAY, {.array = out.handle()}};
  const percuda_value gain{PERCUDA_VALUE_INTEGER, {.integer = 5}};
  percuda_call scaling = call_with({&argument, 1});
  scaling.variables = &gain;
  scaling.variable_count = 1;
  call(percuda_kernel_run, kernel, &scaling, nullptr);
  percuda_kernel_free(kernel);
  EXPECT_EQ(out.to_vector(), (Ints{0, 5, 10}));
}

TEST(CInterface, AHostThatCannotAnswerEndsTheCompilation) {
  const LookUp broken = [](void*, std::size_t, const char*, percuda_name*) { return false; };
  EXPECT_TRUE(fails_with(PERCUDA_ERROR_HOST, "could not look up", [&] { kernel_from_host(broken); }));
}

}  // namespace
}  // namespace percuda::tests
