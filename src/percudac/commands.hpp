#pragma once

#include "runtime/data/files.hpp"
#include "src/percudac/data.hpp"
#include "src/percudac/invocation.hpp"

namespace percuda::cli {

struct Console {
  Writer& out;
  Writer& err;
};

// Each is the command of its name. They throw Error.
void compile_command(const Invocation& invocation, Console console);
void run_command(const Invocation& invocation, Console console);
// Failure if the engines disagree.
Status compare_command(const Invocation& invocation, Console console);
void explain_command(const Invocation& invocation, Console console);
void bench_command(const Invocation& invocation, Console console);
void tune_command(const Invocation& invocation, Console console);
void devices_command(Console console);

}  // namespace percuda::cli
