// Takes the words of `percudac run`, calls the kernel ten times on the same arguments, and prints the seconds
// and the last engine. They include starting that engine and bringing back the arrays, and not making the
// arguments.

#include <fmt/core.h>
#include <unistd.h>

#include "runtime/engine/call.hpp"
#include "src/percudac/arguments.hpp"
#include "src/percudac/command_line.hpp"
#include "src/percudac/kernel_file.hpp"

namespace percuda::cli {
namespace {

void repeat_calls(const Invocation& invocation) {
  constexpr int calls = 10;
  Writer printed(STDERR_FILENO, "standard error");
  KernelFile kernel(invocation, printed);
  runtime::Runner& runner = kernel.runner();
  std::vector<runtime::Argument> arguments =
      load_arguments(runner, bind_arguments(runner, invocation.arguments));
  const runtime::Clock::time_point start = runtime::Clock::now();
  Engine last = Engine::Auto;
  for (int call = 0; call < calls; ++call)
    last = runner.run(arguments, {}, {.engine = invocation.engine}).engine;
  for (const runtime::Argument& argument : arguments) {
    if (const auto* array = std::get_if<runtime::ArrayPtr>(&argument))
      (*array)->on_host(runtime::Access::Read);
  }
  fmt::print("{} {}\n", runtime::seconds_since(start), name_of(last));
}

}  // namespace
}  // namespace percuda::cli

int main(int argc, char** argv) {
  using namespace percuda::cli;
  try {
    repeat_calls(std::get<Invocation>(parse_command_line({argv + 1, argv + argc})));
    return 0;
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);  // NOLINT(cert-err33-c): nothing is left to do if this fails.
    return 1;
  }
}
