#include "src/percudac/perl/perl_process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <utility>
#include <vector>

#include "runtime/jit/module_file.hpp"
#include "src/percudac/perl/call_script.hpp"
#include "src/percudac/perl/reference_module.hpp"
#include "src/percudac/perl/stand_in_module.hpp"
#include "src/percudac/perl/timing_script.hpp"
#include "src/percudac/perl/typed_row_module.hpp"
#include "src/percudac/perl/wire_module.hpp"
#include "src/percudac/stopwatch.hpp"
#include "src/support/text.hpp"

namespace percuda::cli {
namespace {

constexpr int cannot_execute = 127;  // The status that a shell gives.

// Each comes after those that it uses.
constexpr auto perl_modules =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"PerCUDA/TypedRow.pm", typed_row_module},
                                                                  {"PerCUDA/Reference.pm", reference_module},
                                                                  {"PerCUDA/Wire.pm", wire_module}});

Diagnostic no_perl() {
  return {.code = Code::Unavailable,
          .message = "the perl engine needs a perl, and there is none on the PATH",
          .help = "install the package perl"};
}

[[noreturn]] void fail_to_start_perl(int error) {
  fail(Code::Unavailable, "cannot start perl: " + std::generic_category().message(error));
}

// A file in memory, which the child inherits. Unlike a pipe it never makes either side wait.
int open_exchange_file() {
  const int file = ::memfd_create("percudac", 0);
  if (file < 0) fail_to_start_perl(errno);
  return file;
}

// Perl that loads a module from its text, so that a later `use` finds it done.
std::string preloaded(std::string_view file, std::string_view text) {
  return fmt::format("BEGIN {{ $INC{{'{0}'}} = 1;\n#line 1 {0}\n{1}}}", file, text);
}

std::vector<std::string> switches_for(PerlScript script) {
  std::vector<std::string> words;
  if (script == PerlScript::Call) words = {"-e", preloaded("PerCUDA.pm", stand_in_module)};
  for (const char* place : {"perl/blib/arch/PerCUDA.pm", "../../PerCUDA.pm"}) {
    const auto path = script == PerlScript::TimeCalls ? jit::find_module_path(place) : std::nullopt;
    if (path) words.push_back("-I" + std::filesystem::path(*path).parent_path().string());
  }
  for (const auto& [file, text] : perl_modules) words.insert(words.end(), {"-e", preloaded(file, text)});
  words.insert(words.end(), {"-e", std::string(script == PerlScript::Call ? call_script : timing_script)});
  return words;
}

pid_t start_perl(PerlScript script, const Descriptor& request, const Descriptor& reply,
                 const Descriptor& output) {
  const std::optional<std::string> perl = find_perl();
  if (!perl) throw Error(no_perl());
  std::vector<std::string> words = switches_for(script);
  words.insert(words.begin(), *perl);
  words.insert(words.end(), {std::to_string(request.number()), std::to_string(reply.number())});

  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  const pid_t parent = ::getpid();
  const pid_t child = ::fork();
  if (child < 0) fail_to_start_perl(errno);
  if (child > 0) return child;

  // However percudac ends, the system then kills perl. It may have ended already.
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() == parent && ::dup2(output.number(), STDERR_FILENO) >= 0) ::execv(argv[0], argv.data());
  ::_exit(cannot_execute);
}

// False if nothing came in that time.
bool relay(const Descriptor& output, FunctionRef<void(std::string_view)> print, int milliseconds) {
  pollfd wanted{.fd = output.number(), .events = POLLIN};
  if (::poll(&wanted, 1, milliseconds) <= 0) return false;
  std::array<char, 4096> buffer{};
  const ssize_t count = ::read(output.number(), buffer.data(), buffer.size());
  if (count > 0) print({buffer.data(), static_cast<std::size_t>(count)});
  return count > 0;
}

// The child's status, as `waitpid` gives it.
int wait_for_perl(pid_t child, const Descriptor& output, FunctionRef<void(std::string_view)> print,
                  std::optional<double> timeout_seconds) {
  const Stopwatch waited;
  int status = 0;
  while (::waitpid(child, &status, WNOHANG) == 0) {
    if (timeout_seconds && waited.seconds() > *timeout_seconds) {
      ::kill(child, SIGKILL);
      ::waitpid(child, &status, 0);
      fail(Code::Interrupted,
           fmt::format("interrupted: perl ran past the timeout of {} s", *timeout_seconds));
    }
    relay(output, print, 2);
  }
  while (relay(output, print, 0)) continue;
  return status;
}

}  // namespace

std::optional<std::string> find_perl() {
  const char* const path = std::getenv("PATH");
  for (const std::string_view folder : split(path ? path : "/usr/bin:/bin", ':')) {
    const std::filesystem::path perl = std::filesystem::path(folder) / "perl";
    std::error_code missing;
    if (std::filesystem::is_regular_file(perl, missing) && ::access(perl.c_str(), X_OK) == 0) return perl;
  }
  return std::nullopt;
}

std::optional<Diagnostic> why_no_perl() {
  if (find_perl()) return std::nullopt;
  return no_perl();
}

std::string ask_perl(PerlScript script, const std::function<void(Writer&)>& write_request,
                     FunctionRef<void(std::string_view)> print, std::optional<double> timeout_seconds) {
  const Descriptor request(open_exchange_file());
  const Descriptor reply(open_exchange_file());
  Writer writer(request.number(), "the arguments for perl");
  write_request(writer);
  writer.flush();

  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) fail_to_start_perl(errno);
  const Descriptor output(ends[0]);
  const Descriptor perls_end(ends[1]);
  const int status =
      wait_for_perl(start_perl(script, request, reply, perls_end), output, print, timeout_seconds);
  if (WIFSIGNALED(status)) fail(Code::Died, fmt::format("perl was ended by signal {}", WTERMSIG(status)));
  ::lseek(reply.number(), 0, SEEK_SET);
  std::string text = read_to_end(reply, "perl's results");
  if (status != 0 || text.empty()) {
    fail(Code::Died,
         fmt::format("perl ended with status {} before the kernel had finished", WEXITSTATUS(status)));
  }
  return text;
}

}  // namespace percuda::cli
