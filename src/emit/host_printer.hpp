#pragma once

#include <set>
#include <string>
#include <vector>

#include "src/emit/serial_printer.hpp"
#include "src/passes/pipeline.hpp"

namespace percuda::emit {

// Serial code has the very bits of perl's `**`.
void spell_powers_as_perl(CExpressions& spelling);

// Prints a plain kernel and its subs as C++ functions that run on one thread.
class HostPrinter final : public SerialPrinter {
 public:
  // The result's text lacks the prelude. For people, it has no entry and never looks for the signal to stop.
  static Emitted print(const ir::Kernel& kernel, ir::Audience audience = ir::Audience::Compiler);

 private:
  HostPrinter(const ir::Kernel& function, const ir::Kernel& whole, ir::Audience audience,
              std::vector<bool> to_save, Emitted& so_far);

  std::string sub_name(std::size_t sub) const;
  std::string prototype(std::size_t sub) const;
  // The function of this name. Its fault sites and messages join `so_far`.
  std::string definition(const std::string& name, bool is_sub, Emitted& so_far);
  std::string generator_declarations();
  std::string guarded_arithmetic(const ir::Expr& suspect);
  std::string guarded_at_once(const ir::Expr& sum, std::set<const ir::Expr*> parts);
  bool is_guarded(const ir::Expr& node) const override { return suspects_.contains(&node); }
  std::string target_of(const ir::Store& store) override;
  LoopFrame frame_of(const ir::For& loop) override;
  std::string after_assignment(ir::VariableId variable) override;
  std::string host_statement(const ir::Stmt& stmt) override;
  std::string perform(const ir::Perform& perform, Span span);
  std::string call(const ir::Call& call);
  std::string poll(const std::string& trips) override;
  std::string start_of_trip() override;

  const ir::Kernel& whole_;
  const bool is_for_people_;
  const std::vector<bool> to_save_;  // By array.
  std::set<const ir::Expr*> suspects_;
  std::set<const ir::Expr*> covered_;  // Those of them that the test of a sum around them serves for.
  bool spells_each_test_ = false;
  std::vector<std::string> results_;
  std::string generator_name_;
};

}  // namespace percuda::emit
