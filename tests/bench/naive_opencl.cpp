// Takes the words of `percudac run`, and prints the least seconds of the kernel on the opencl engine and of
// its peer in naive.cl, with their arrays on the device. It fails if their answers differ.

#include <fmt/core.h>
#include <unistd.h>

#include <cmath>
#include <numeric>

#include "runtime/opencl/device.hpp"
#include "src/percudac/arguments.hpp"
#include "src/percudac/command_line.hpp"
#include "src/percudac/stopwatch.hpp"
#include "src/percudac/timing.hpp"
#include "tests/bench/naive_text.hpp"

namespace percuda::cli {
namespace {

using opencl::check;
using opencl::cl;
using runtime::Access;
using Numbers = std::vector<double>;

constexpr Repeats repeats{.fewest = 3, .most = 31, .seconds = 2};

void append_numbers(const Argument& value, Numbers& numbers) {
  if (const auto* scalar = std::get_if<Scalar>(&value)) return numbers.push_back(scalar->value().as_double());
  std::visit(
      [&]<class Item, class Allocator>(const std::vector<Item, Allocator>& items) {
        for (const Item& item : items) {
          if constexpr (std::is_arithmetic_v<Item>) {
            numbers.push_back(static_cast<double>(item));
          } else {
            append_numbers(item, numbers);
          }
        }
      },
      std::get<runtime::ListPtr>(value)->items);
}

// One run of a naive kernel, on arguments of its own.
class NaiveCall {
 public:
  NaiveCall(opencl::Device& device, cl_kernel kernel, std::vector<Argument> arguments)
      : device_(device), kernel_(kernel), arguments_(std::move(arguments)) {
    for (const Argument& argument : arguments_) {
      if (const auto* scalar = std::get_if<Scalar>(&argument)) {
        pass(scalars_.emplace_back(scalar->value().as_double()));
        continue;
      }
      runtime::Array& array = *std::get<runtime::ArrayPtr>(argument);
      pass(buffer_of(array));
      shape_ = {static_cast<std::size_t>(array.shape()[0]),
                array.rank() > 1 ? static_cast<std::size_t>(array.shape()[1]) : 1};
      for (const std::size_t extent : shape_) pass(static_cast<cl_int>(extent));
    }
    pass(buffer_of(result_));
  }

  const std::vector<Argument>& arguments() const { return arguments_; }

  // Gives what the sub returns.
  Numbers run(const std::string& name) {
    if (name == "relax") return relax();
    if (name == "total") shape_ = {4096, 1};
    const int launches = name == "binarise" ? 2 : name == "steps" ? static_cast<int>(scalars_[0]) : 1;
    for (int number = 0; number < launches; ++number)
      launch(launches > 1 ? std::optional(number) : std::nullopt);
    device_.synchronize({});
    if (name == "histogram") return results<cl_int>(256);
    if (name == "accelerations") return results<double>(3 * shape_[0]);
    if (name != "total") return {};
    const Numbers parts = results<double>(shape_[0]);
    return {std::accumulate(parts.begin(), parts.end(), 0.0)};
  }

 private:
  cl_mem buffer_of(runtime::Array& array) {
    return device_.place_of(array.on_device(device_, Access::Write)).buffer;
  }

  template <class Value>
  void pass(Value value) {
    const std::span<const std::byte> bytes = std::as_bytes(std::span(&value, 1));
    check(cl().set_argument(kernel_, passed_++, bytes.size(), bytes.data()), "pass a parameter");
  }

  // Over the last array, in work-groups of the driver's choice.
  void launch(std::optional<cl_int> number) {
    if (number) check(cl().set_argument(kernel_, passed_, sizeof *number, &*number), "pass a parameter");
    const std::array all = shape_[1] == 1 ? shape_ : std::array{shape_[1], shape_[0]};
    check(cl().launch(device_.queue(), kernel_, 2, nullptr, all.data(), nullptr, 0, nullptr, nullptr),
          "launch");
  }

  template <class Element>
  Numbers results(std::size_t count, std::size_t first = 0) {
    std::vector<Element> elements(count);
    device_.copy_to_host(std::as_writable_bytes(std::span(elements)),
                         result_.on_device(device_, Access::Read) + first * sizeof(Element));
    return {elements.begin(), elements.end()};
  }

  Numbers relax() {
    int round = 0;
    double change = 1e300;
    for (; change > scalars_[1] && round < scalars_[0]; ++round) {
      launch(round);
      change = results<double>(1, round)[0];
    }
    return {static_cast<double>(round), change};
  }

  opencl::Device& device_;
  cl_kernel kernel_;
  std::vector<Argument> arguments_;
  runtime::Array result_{Storage::F64, {1 << 20}};
  std::array<std::size_t, 2> shape_{};
  Numbers scalars_;
  cl_uint passed_ = 0;
};

cl_kernel build_naive(const opencl::Device& device, const std::string& name) {
  const char* text = naive_text.data();
  cl_int status = CL_SUCCESS;
  cl_program program = cl().create_program(device.context(), 1, &text, nullptr, &status);
  check(cl().build(program, 1, &device.listed().id, "", nullptr, nullptr), "compile naive.cl");
  cl_kernel kernel = cl().create_kernel(program, name.c_str(), &status);
  check(status, "find the naive " + name);
  return kernel;
}

void check_answers(const Results& ours, const std::vector<Argument>& arguments, const Numbers& returned) {
  Numbers wanted;
  for (const Argument& value : ours.report.returned) append_numbers(value, wanted);
  bool are_equal = std::ranges::equal(wanted, returned, [](double one, double other) {
    return std::fabs(one - other) <= 1e-9 * std::max(1.0, std::fabs(one));
  });
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const auto* array = std::get_if<runtime::ArrayPtr>(&arguments[at]);
    are_equal &=
        !array || std::ranges::equal((*array)->on_host(Access::Read),
                                     std::get<runtime::ArrayPtr>(ours.arguments[at])->on_host(Access::Read));
  }
  if (!are_equal) throw std::runtime_error("the naive kernel gives another answer\n");
}

void compare_times(const Invocation& invocation) {
  Writer printed(STDERR_FILENO, "standard error");
  KernelFile kernel(invocation, printed);
  runtime::Runner& runner = kernel.runner();
  const std::vector<Argument> arguments =
      load_arguments(runner, bind_arguments(runner, invocation.arguments));
  const Manner manner{.engine = Engine::OpenCl, .timed = true};
  const Results ours = kernel.call(kernel.copies_of(arguments), manner);
  const double our_seconds = repeat(repeats, [&] {
                               return kernel.call(kernel.copies_of(arguments), manner).report.run_seconds;
                             }).fastest;

  auto& device = static_cast<opencl::Device&>(opencl::open_device(0));
  cl_kernel naive = build_naive(device, runner.name());
  NaiveCall first(device, naive, kernel.copies_of(arguments));
  check_answers(ours, first.arguments(), first.run(runner.name()));
  const auto time_naive = [&] {
    NaiveCall call(device, naive, kernel.copies_of(arguments));
    const Stopwatch stopwatch;
    call.run(runner.name());
    return stopwatch.seconds();
  };
  fmt::print("{} {}\n", our_seconds, repeat(repeats, time_naive).fastest);
}

}  // namespace
}  // namespace percuda::cli

int main(int argc, char** argv) {
  using namespace percuda::cli;
  try {
    compare_times(std::get<Invocation>(parse_command_line({argv + 1, argv + argc})));
    return 0;
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);  // NOLINT(cert-err33-c): nothing is left to do if this fails.
    return 1;
  }
}
