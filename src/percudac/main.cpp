#include <unistd.h>

#include <csignal>
#include <new>

#include "runtime/mpi/server.hpp"
#include "runtime/threads/abandonable.hpp"
#include "src/percudac/command_line.hpp"
#include "src/percudac/commands.hpp"

namespace percuda::cli {
namespace {

Status carry_out(const Invocation& invocation, Console console) {
  switch (invocation.command) {
    case Command::Compile: compile_command(invocation, console); break;
    case Command::Run: run_command(invocation, console); break;
    case Command::Compare: return compare_command(invocation, console);
    case Command::Explain: explain_command(invocation, console); break;
    case Command::Bench: bench_command(invocation, console); break;
    case Command::Tune: tune_command(invocation, console); break;
    case Command::Devices: devices_command(console); break;
  }
  return Status::Success;
}

Status carry_out_and_report(std::vector<std::string> words, Console console) {
  Status status = Status::Success;
  try {
    const std::variant<Invocation, std::string> request = parse_command_line(std::move(words));
    if (const auto* invocation = std::get_if<Invocation>(&request)) {
      status = carry_out(*invocation, console);
    } else {
      console.out.write(std::get<std::string>(request));
    }
    console.out.flush();
    return status;
  } catch (const ClosedPipe&) {
    return status;
  } catch (const UsageError& error) {
    console.err.write(render(error.diagnostic()));
    return Status::WrongCommandLine;
  } catch (const Error& error) {
    console.err.write(render(error.diagnostic()));
  } catch (const std::bad_alloc&) {
    console.err.write("error: out of memory\n");
  } catch (const std::exception& error) {
    console.err.write(render({.message = std::string("internal error: ") + error.what()}));
  }
  return Status::Failure;
}

}  // namespace
}  // namespace percuda::cli

int main(int argc, char** argv) {
  using namespace percuda::cli;
  // A closed pipe and a limit on file size then come as failed writes, after which we tidy up.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  if (percuda::mpi::serve_if_not_leading()) return static_cast<int>(Status::Success);

  Status status = Status::Failure;
  try {
    Writer out(STDOUT_FILENO, "standard output");
    Writer err(STDERR_FILENO, "standard error");
    status = carry_out_and_report({argv + 1, argv + argc}, {out, err});
    err.flush();
  } catch (const std::exception&) {
    // Standard error has failed, so only the status can still be told.
    return static_cast<int>(status);
  }
  // A compile that has reached its timeout would keep `exit` waiting.
  if (status != Status::Success && percuda::threads::has_abandoned_work()) _exit(static_cast<int>(status));
  return static_cast<int>(status);
}
