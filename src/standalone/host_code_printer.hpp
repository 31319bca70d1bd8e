#pragma once

#include "src/emit/c_printer.hpp"

namespace percuda::standalone {

// Prints code that the host runs on one thread, for any compiler that nvcc may use.
class HostCodePrinter : public emit::CPrinter {
 protected:
  explicit HostCodePrinter(const ir::Kernel& kernel);

  std::string spelt(const ir::ExprPtr& expr) { return spelling().expr(*expr); }
  // Makes one line of a declaration and the assignment that follows it, as for a routine's result.
  static std::string with_initialisers(std::string_view code);

  std::string parallel(const ir::Parallel& /*parallel*/) final { not_for_host(); }
  std::string update(const ir::Update& /*update*/) final { not_for_host(); }
  std::string print_statement(const ir::Print& /*print*/) final { not_for_host(); }
  std::string start_of_trip() final { return ""; }

 private:
  [[noreturn]] void not_for_host() const;
};

}  // namespace percuda::standalone
