#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/data/files.hpp"
#include "src/percudac/data.hpp"
#include "src/support/diagnostic.hpp"
#include "src/support/function_ref.hpp"

namespace percuda::cli {

// The `perl` of the PATH.
std::optional<std::string> find_perl();
std::optional<Diagnostic> why_no_perl();

enum class PerlScript {
  Call,       // call.pl, with a stand-in for the module.
  TimeCalls,  // time_calls.pl, with the module that was built or installed with percudac, or else perl's own.
};

// Starts a perl on the script, with the request that `write_request` writes, and returns its reply.
// `print` gets its output as that comes. Throws Code::Interrupted if the time runs out.
std::string ask_perl(PerlScript script, const std::function<void(Writer&)>& write_request,
                     FunctionRef<void(std::string_view)> print, std::optional<double> timeout_seconds);

}  // namespace percuda::cli
