#pragma once

#include "runtime/data/files.hpp"
#include "src/lower/project_options.hpp"
#include "src/percudac/data.hpp"
#include "src/percudac/invocation.hpp"

namespace percuda::cli {

// From -I, PERL5LIB and --set. Warnings about the values go to `err`.
ProjectOptions project_of(const Invocation& invocation, Writer& err);

}  // namespace percuda::cli
