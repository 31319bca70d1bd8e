#pragma once

#include <string>
#include <vector>

#include "src/emit/serial_printer.hpp"

namespace percuda::emit {

// Prints a plain kernel and its subs as C++ functions that run on one thread.
class HostPrinter final : public SerialPrinter {
 public:
  // The result's text lacks the prelude.
  static Emitted print(const ir::Kernel& kernel);

 private:
  HostPrinter(const ir::Kernel& function, const ir::Kernel& whole, Emitted& so_far);

  std::string sub_name(std::size_t sub) const;
  std::string prototype(std::size_t sub) const;
  // The function of this name. Its fault sites and messages join `so_far`.
  std::string definition(const std::string& name, bool is_sub, Emitted& so_far);
  std::string generator_declarations();
  std::optional<std::string> power(const ir::Expr& expr);
  std::string after_assignment(ir::VariableId variable) override;
  std::string host_statement(const ir::Stmt& stmt) override;
  std::string perform(const ir::Perform& perform, Span span);
  std::string call(const ir::Call& call);
  std::string poll(const std::string& trips) override;
  std::string start_of_trip() override;

  const ir::Kernel& whole_;
  std::vector<std::string> results_;
  std::string generator_name_;
};

}  // namespace percuda::emit
