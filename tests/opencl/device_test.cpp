#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/wait.h>

#include <csignal>

#include "tests/common/environment.hpp"
#include "tests/common/new_process.hpp"
#include "tests/compiler/trial.hpp"
#include "tests/opencl/fixtures.hpp"

namespace percuda::opencl {
namespace {

using testing::HasSubstr;
using tests::error_of;

// The first argument after the call.
std::string outcome(const std::string& options, const std::string& body, std::string_view words,
                    Settings settings = {}) {
  settings.engine = settings.engine.value_or(Engine::OpenCl);
  runtime::Runner runner("k.pl", tests::kernel_file("size => 'v'" + options, "$v", body), "", settings);
  std::vector<runtime::Argument> arguments = tests::arguments_from(words);
  runner.run(arguments);
  return tests::text_of(arguments[0]);
}

TEST(OpenCl, SaysThatItsLoaderIsMissing) {
  const tests::ScopedVariable loader("PERCUDA_OPENCL_LOADER", "./none.so");
  tests::in_new_process([] {
    EXPECT_THAT(
        error_of([] { outcome("", "$v->[$x] = 1;", "v:i=[0]"); }),
        testing::AnyOf(HasSubstr("the OpenCL loader was not found"), HasSubstr("built without OpenCL")));
  });
}

TEST_F(OnOpenCl, RefusesADeviceThatIsNotThere) {
  EXPECT_THAT(error_of([] { outcome("", "$v->[$x] = 1;", "v:i=[0]", {.device = 99}); }),
              HasSubstr("there is no OpenCL device 99"));
}

TEST_F(OnOpenCl, WorksInTheHostsOwnMemory) {
  devices::Device& device = open_device(0);
  if (!device.properties().shares_host_memory) GTEST_SKIP() << "this device has memory of its own";
  runtime::Runner runner("k.pl", tests::kernel_file("size => 'v'", "$v", "$v->[$x] += 7;"), "",
                         {.engine = Engine::OpenCl});
  const auto array = std::make_shared<runtime::Array>(Storage::U8, runtime::Shape{1 << 20});
  std::vector<runtime::Argument> arguments{array};
  const std::span<std::byte> bytes = array->on_host(runtime::Access::Write);
  runner.run(arguments);
  EXPECT_EQ(bytes.back(), std::byte{7});
  EXPECT_LT(device.pool().usage().bytes_in_use, bytes.size());
  array->on_host(runtime::Access::Write).back() = std::byte{1};
  runner.run(arguments);
  EXPECT_EQ(array->on_host(runtime::Access::Read).back(), std::byte{8});
}

TEST(OpenCl, CopiesToADeviceWithMemoryOfItsOwn) {
  with_variable("PERCUDA_OPENCL_WITHOUT", "host-memory", [] {
    EXPECT_FALSE(open_device(0).properties().shares_host_memory);
    EXPECT_EQ(outcome("", "$v->[$x] += $x;", "v:i=[5,5,5]"), "[5,6,7]");
  });
}

TEST(OpenCl, ADeviceWithoutDoublesRunsIntegersAndSinglePrecision) {
  with_variable("PERCUDA_OPENCL_WITHOUT", "doubles", [] {
    EXPECT_EQ(outcome("", "$v->[$x] = int($v->[$x] / 3) % 5;", "v:q=[10,-20,300]"), "[3,4,0]");
    const std::string body = "$v->[$x] = sqrt($v->[$x]) * 0.1 + $v->[$x]**3 / ($x + 1);";
    EXPECT_EQ(outcome("", body, "v:f=[1,2,3]", {.precision = Precision::Single}),
              outcome("", body, "v:f=[1,2,3]", {.engine = Engine::Interp, .precision = Precision::Single}));
    EXPECT_THAT(error_of([&] { outcome("", body, "v:f=[1,-2.5]", {.precision = Precision::Single}); }),
                HasSubstr("-2.5"));
    EXPECT_THAT(
        error_of([&] { outcome("", body, "v:f=[1]"); }),
        testing::ContainsRegex("^3:[0-9]+: this needs doubles, .* only integers and single precision"));
  });
}

TEST(OpenCl, KeepsToTheBlocksThatADeviceAllows) {
  with_variable("POCL_MAX_WORK_GROUP_SIZE", "128", [] {
    if (open_device(0).properties().max_threads_per_block != 128) return;
    EXPECT_EQ(outcome("", "$v->[0] += 1 for 1 .. 2;", "v:i=zeros:3"), "[6,0,0]");
    EXPECT_THAT(error_of([] { outcome(", block => [256]", "$v->[$x] = 1;", "v:i=[0]"); }),
                testing::ContainsRegex("needs blocks of 256 threads, and .* allows 128"));
  });
}

TEST(OpenCl, LeavesTheProgramsSignalHandlersAlone) {
  tests::in_new_process([] {
    void (*const handler)(int) = [](int) {};
    for (const int number : {SIGFPE, SIGINT, SIGTERM, SIGUSR1}) std::signal(number, handler);
    if (runtime::why_unavailable(Engine::OpenCl)) return;
    outcome("", fmt::format("$v->[$x] = {};", getpid()), "v:i=[0]");  // No cache has it.
    for (const int number : {SIGFPE, SIGINT, SIGTERM, SIGUSR1})
      EXPECT_EQ(std::signal(number, SIG_DFL), handler) << number;
  });
}

TEST_F(OnOpenCl, AForkedChildIsToldThatItCannotUseIt) {
  const auto call = [] { outcome("", "$v->[$x] = 1;", "v:i=[0]"); };
  call();
  const pid_t child = fork();
  if (child == 0) _exit(error_of(call).find("OpenCL cannot be used after fork") == std::string::npos ? 1 : 0);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace percuda::opencl
