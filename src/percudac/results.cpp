#include "src/percudac/results.hpp"

#include "runtime/data/array_view.hpp"
#include "src/percudac/data.hpp"

namespace percuda::cli {

bool Results::is_result(std::size_t index) const {
  return index < report.written.size() && report.written[index] && is_reference(arguments[index]);
}

std::optional<std::string> name_of_argument(const Callee& kernel, std::size_t index) {
  if (index >= kernel.parameters.size() || kernel.parameters[index].name.empty()) return std::nullopt;
  return kernel.parameters[index].name;
}

std::string label_of_argument(const Callee& kernel, std::size_t index) {
  return name_of_argument(kernel, index).value_or("$_[" + std::to_string(index) + "]");
}

}  // namespace percuda::cli
