
#include <vector>

#include "src/percudac/arguments.hpp"
#include "src/percudac/commands.hpp"
#include "src/percudac/engines.hpp"
#include "src/percudac/kernel_file.hpp"
#include "src/percudac/performance_text.hpp"

namespace percuda::cli {

void tune_command(const Invocation& invocation, Console console) {
  Invocation tuned = invocation;
  tuned.settings.tune = true;
  KernelFile kernel(tuned, console.err);
  const std::vector<Binding> bindings = bind_arguments(kernel.runner(), invocation.arguments);
  const Engine engine = invocation.engine.value_or(Engine::Gpu);
  choose_engines({engine});
  const Results results = kernel.call(load_arguments(kernel.runner(), bindings),
                                      {.engine = engine, .timed = true, .quiet = true});
  console.out.write(search_text(results.report.grids));
}

}  // namespace percuda::cli
