#include "runtime/jit/opencl_entry.hpp"

#include <fmt/core.h>

#include <sstream>

namespace percuda::jit {

std::string entry_for(const OpenClProgram& program) {
  std::string entry;
  for (const OpenClKernel& kernel : program.kernels) {
    entry += fmt::format("{} {} {} {} {:d} {:d}", kernel.name, kernel.threads, kernel.resident_blocks,
                         kernel.private_bytes, kernel.has_dynamic_shared_memory, kernel.is_one_work_item);
    for (const auto& [bytes, is_pointer] : kernel.parameters)
      entry += fmt::format(" {} {:d}", bytes, is_pointer);
    entry += "\n";
  }
  return entry + "\n" + program.text;
}

OpenClProgram program_in(const std::string& entry) {
  OpenClProgram program;
  std::istringstream lines(entry);
  for (std::string line; std::getline(lines, line) && !line.empty();) {
    OpenClKernel& kernel = program.kernels.emplace_back();
    std::istringstream fields(line);
    fields.imbue(std::locale::classic());
    fields >> kernel.name >> kernel.threads >> kernel.resident_blocks >> kernel.private_bytes >>
        kernel.has_dynamic_shared_memory >> kernel.is_one_work_item;
    for (OpenClKernel::Parameter parameter; fields >> parameter.bytes >> parameter.is_pointer;)
      kernel.parameters.push_back(parameter);
  }
  std::getline(lines, program.text, '\0');
  return program;
}

}  // namespace percuda::jit
