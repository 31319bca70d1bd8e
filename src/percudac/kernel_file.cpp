#include "src/percudac/kernel_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <utility>

#include "runtime/data/array_view.hpp"
#include "runtime/handwritten/program.hpp"
#include "src/percudac/data.hpp"
#include "src/percudac/perl/perl_engine.hpp"
#include "src/percudac/project.hpp"
#include "src/percudac/status_line.hpp"
#include "src/percudac/stopwatch.hpp"

namespace percuda::cli {
namespace {

std::string activity_text(const std::string& kernel, Engine engine, const runtime::Progress& progress) {
  if (engine != Engine::Perl && !progress.is_compiled) return "compiling " + kernel;
  std::string text = "running " + kernel;
  if (engine != Engine::Auto) text += fmt::format(" on {}", name_of(engine));
  if (const std::uint64_t cells = progress.cells; cells > 1) {
    text += fmt::format(": {}% of {} cells", std::min<Int128>(Int128{progress.cells_done} * 100 / cells, 100),
                        cells);
  }
  return text;
}

std::string read_perl(const std::string& path) {
  if (!handwritten::is_cuda_file(path)) return read_file(path);
  wrong_usage(
      path + " is hand-written CUDA, and this command takes a Perl file",
      "`percudac run` launches it, and `percudac compare PERL_FILE --against " + path + "` checks it");
}

}  // namespace

KernelFile::KernelFile(const Invocation& invocation, Writer& printed)
    : KernelFile(
          {invocation.file, read_perl(invocation.file), invocation.kernel, invocation.settings,
           project_of(invocation, printed), invocation.seed ? *invocation.seed : std::random_device()()},
          printed) {}

KernelFile::KernelFile(Origin origin, Writer& printed)
    : origin_(std::move(origin)),
      printed_(printed),
      runner_(origin_.path, origin_.text, origin_.name, origin_.settings, origin_.project) {}

KernelFile KernelFile::afresh(const Settings& overrides) const {
  Origin origin = origin_;
  origin.settings = origin.settings.overridden_by(overrides);
  return {std::move(origin), printed_};
}

Results KernelFile::call(std::vector<Argument> arguments, const Manner& manner) {
  Results results{std::move(arguments)};
  run(results, manner);
  if (!runner_.is_plain()) results.report.written = may_write(results.arguments);
  return results;
}

void KernelFile::run(Results& results, const Manner& manner) {
  runtime::Progress progress;
  runtime::CallOptions options{
      .engine = manner.engine, .timed = manner.timed, .seed = origin_.seed, .progress = &progress};
  const Engine engine = runner_.requested_engine(options);
  StatusLine status([&] { return activity_text(runner_.name(), engine, progress); });
  const auto print = [&](std::string_view text) {
    try {
      status.print(text, printed_);
    } catch (const std::exception&) {
      // As in perl, a print that fails does not stop the kernel.
    }
  };
  if (engine == Engine::Perl) {
    results.report = run_in_perl(Source(origin_.path, origin_.text), runner_, results.arguments,
                                 {manner.timed, manner.quiet, origin_.seed, print});
    results.call_seconds = results.report.run_seconds;
    return;
  }
  if (!manner.quiet) options.print = [&](Channel /*channel*/, std::string_view text) { print(text); };
  const Stopwatch call;
  results.report = runner_.run(results.arguments, {}, options);
  results.call_seconds = call.seconds();
}

std::vector<bool> KernelFile::may_write(std::span<const Argument> arguments) {
  std::vector<bool> written(arguments.size(), true);
  if (runner_.is_plain()) {
    try {
      return runner_.compile(arguments, {}, {.engine = Engine::Interp});
    } catch (const Error&) {
      return written;  // The call reports the error, unless it is perl's and perl has none.
    }
  }
  for (std::size_t index = 0; index < written.size(); ++index)
    written[index] = runner_.parameters()[index].written;
  return written;
}

std::vector<Argument> KernelFile::copies_of(std::span<const Argument> arguments) {
  const std::vector<bool> written = may_write(arguments);
  std::vector<Argument> copies;
  copies.reserve(arguments.size());
  for (const Argument& argument : arguments)
    copies.push_back(written[copies.size()] ? copy_of(argument) : argument);
  return copies;
}

}  // namespace percuda::cli
