#pragma once

// What libpercuda offers only to the Perl module. It is C++, and changes from release to release, so the
// module is always built and installed with its own library.

#include <optional>
#include <string>
#include <string_view>

#include "runtime/include/percuda.h"
#include "runtime/machine/code_space.hpp"
#include "runtime/runner/runner.hpp"
#include "runtime/threads/threads.hpp"
#include "src/core/data_uses.hpp"
#include "src/lower/host.hpp"

namespace percuda {

// As Host, but a HostSub's tree may be a draft: see src/syntax/listing.hpp.
class PerlHost {
 public:
  virtual ~PerlHost() = default;
  virtual HostSub kernel() = 0;
  // The text in the parentheses of the kernel's attribute, if it has one and is a tree.
  virtual std::optional<std::string> options() const = 0;
  // Only in a grid kernel are `$x`, `$y` and `$z` axes.
  virtual HostAnswer look_up(HostScope scope, std::string_view name, bool is_grid) = 0;
  virtual std::vector<std::string> classes_with(const std::string& method) = 0;
  virtual std::string package_of(HostScope scope) = 0;
  virtual HostOffer offer() const = 0;
};

// What the module must know of a plain kernel, to give it Perl's data.
struct KernelFacts {
  core::DataUses uses;
  bool keeps_using_arguments = false;  // It may read @_ after it has changed something.
  std::size_t statements = 0;
};

}  // namespace percuda

extern "C" {
// As machine::new_code_space. The caller owns the result.
PERCUDA_API percuda::machine::CodeSpace* percuda_private_new_code_space();
// As threads::for_each_chunk, for a body that does not throw.
PERCUDA_API void percuda_private_for_each_chunk(
    std::int64_t total, std::int64_t grain, percuda::FunctionRef<void(std::int64_t, std::int64_t, int)> body,
    percuda::threads::Dealing dealing, const std::function<void()>& meanwhile);
// The host is asked only during this call, and on this thread.
PERCUDA_API percuda_status percuda_private_kernel_from_perl(percuda::PerlHost& host, percuda_kernel** kernel,
                                                            percuda::KernelFacts& facts,
                                                            percuda_error** error);
// As percuda_kernel_run. With `keeps_strings`, each string among the call's values is a Text that
// `stays_text`.
PERCUDA_API percuda_status percuda_private_kernel_run(percuda_kernel* kernel, const percuda_call* call,
                                                      bool keeps_strings,
                                                      percuda::runtime::Embedder& embedder,
                                                      percuda::runtime::CallReport& report,
                                                      percuda_engine& engine, percuda_error** error);
}
