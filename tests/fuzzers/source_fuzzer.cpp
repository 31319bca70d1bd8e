// Any text gives a tree or an Error, and so does lowering its first kernel, in either form.

#include <cstddef>
#include <cstdint>
#include <string>

#include "src/lower/file_names.hpp"
#include "src/lower/lower.hpp"
#include "src/syntax/children.hpp"
#include "src/syntax/parse.hpp"
#include "src/syntax/print.hpp"

namespace percuda {
namespace {

void lower_or_refuse(const NamedSub& kernel, KernelForm form, FileNames& names) {
  try {
    lower(kernel, {.form = form}, names);
  } catch (const Error& error) {
    if (error.diagnostic().code == Code::Internal) throw;
    render(error.diagnostic());
  }
}

void read_source(const Source& source) {
  const ast::Block file = parse_file(source);
  ast::to_string(file);
  Project project({});
  FileNames names(file, project);
  for (const NamedSub& named : names.subs()) {
    if (!ast::kernel_attribute(*named.sub)) continue;
    names.set_kernel(*named.sub);
    lower_or_refuse(named, KernelForm::Plain, names);
    lower_or_refuse(named, KernelForm::Grid, names);
    return;
  }
}

}  // namespace
}  // namespace percuda

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer asks for this name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  try {
    percuda::read_source(percuda::Source("fuzz.pl", std::string(bytes, bytes + size)));
  } catch (const percuda::Error& error) {
    if (error.diagnostic().code == percuda::Code::Internal) throw;
    render(error.diagnostic());
  }
  return 0;
}
