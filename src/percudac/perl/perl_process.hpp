#pragma once

#include <functional>
#include <optional>
#include <string>

#include "src/percudac/data/files.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::cli {

// The `perl` of the PATH.
std::optional<std::string> find_perl();
std::optional<Diagnostic> why_no_perl();

// Starts a perl on call.pl, with the request that `write_request` writes, and returns its reply.
// Throws Code::Interrupted if the time runs out.
std::string ask_perl(const std::function<void(Writer&)>& write_request,
                     std::optional<double> timeout_seconds);

}  // namespace percuda::cli
