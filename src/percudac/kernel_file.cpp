#include "src/percudac/kernel_file.hpp"

#include <utility>

#include "src/percudac/data/array_view.hpp"
#include "src/percudac/data/files.hpp"
#include "src/percudac/perl/perl_engine.hpp"

namespace percuda::cli {

KernelFile::KernelFile(const Invocation& invocation)
    : KernelFile(invocation.file, read_file(invocation.file), invocation.kernel, invocation.settings) {}

KernelFile::KernelFile(std::string path, std::string text, std::string name, const Settings& settings)
    : path_(std::move(path)),
      text_(std::move(text)),
      name_(std::move(name)),
      settings_(settings),
      runner_(path_, text_, name_, settings_) {}

KernelFile KernelFile::afresh(const Settings& overrides) const {
  return {path_, text_, name_, settings_.overridden_by(overrides)};
}

runtime::CallReport KernelFile::call(std::span<Argument> arguments, std::optional<Engine> engine,
                                     bool timed) {
  const runtime::CallOptions options{.engine = engine, .timed = timed};
  if (runner_.requested_engine(options) != Engine::Perl) return runner_.run(arguments, {}, options);
  return run_in_perl(Source(path_, text_), runner_, arguments, timed);
}

std::vector<Argument> KernelFile::copies_of(std::span<const Argument> arguments) const {
  std::vector<Argument> copies;
  for (const Argument& argument : arguments) {
    const bool written = runner_.parameters()[copies.size()].written;
    copies.push_back(written ? copy_of(argument) : argument);
  }
  return copies;
}

}  // namespace percuda::cli
