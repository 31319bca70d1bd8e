#pragma once

#include "runtime/perl/inplace/code_map.hpp"
#include "runtime/perl/inplace/step.hpp"

namespace percuda::perl::inplace {

class Compiler;

// Does ops from an exit on, and compiles them, until one is for perl or has been compiled before. Perl's
// stacks and PL_op are then as if perl had come that far.
class Recorder final : Recording {
 public:
  Recorder(pTHX_ Compiler& compiler, const Exit& start, const machine::Registers& registers);

  // Links the exit, if there is one, to the new code.
  void record(machine::CodeSpace& space, machine::ExitNumber from);

 private:
  void decide(std::size_t operands, const Value& left, Condition condition, const Value& right,
              bool is_negated) override;
  bool admit(OP* op) override;
  U8* bypass_of(OP* op) override;
  Prefetches& prefetches() override;
  Errand& errand() override;

  machine::ExitNumber guard_exit();
  machine::ExitNumber new_exit(Exit exit);
  void leave_by(machine::ExitNumber exit);

  void follow_ops();
  // Null once the code has ended.
  Version* begin_version();
  void forget_last_statement();
  bool is_crowded();
  // False if it is time to review the loops.
  bool count_work(bool is_first_attempt);
  bool count_down(bool counts);
  // What has perl do the op, and counts the work of a call or a sort.
  Perl_ppaddr_t counted_function();
  Next do_op(int attempt);
  void call_perl(Perl_ppaddr_t function);
  void hand_over();

  Compiler& compiler_;
  CodeMap& map_;
  Trace trace_;
  Interpreter perl_;
  Scalars scalars_;
  Stack stack_;

  OP* op_;
  Exit::Kind guard_kind_;
  int tried_;
  bool is_retry_;
  bool is_after_loop_op_ = false;
  machine::ExitNumber last_exit_ = machine::no_exit;
  std::vector<Version*> labelled_;
  std::optional<std::pair<machine::ExitNumber, const Version*>> back_edge_;
};

// Brings perl's stacks up to date, and compiles nothing.
void leave_by_exit(pTHX_ const Exit& exit, const machine::Registers& registers);

}  // namespace percuda::perl::inplace
