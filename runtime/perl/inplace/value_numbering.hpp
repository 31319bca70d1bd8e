#pragma once

#include <map>
#include <optional>
#include <vector>

#include "runtime/machine/instructions.hpp"

namespace percuda::perl::inplace {

// What straight code has loaded, computed and tested so far, so that it need not do so again.
class ValueNumbering {
 public:
  // A fast register that already has the instruction's result.
  std::optional<std::uint8_t> holder_of(const machine::Instruction& instruction);
  bool implies(const machine::Instruction& guard);
  // Call it for each instruction that is written down.
  void learn(const machine::Instruction& instruction);

  // Grows with each use of the register. The one that has waited longest is the best to overwrite.
  int last_use(const machine::Operand& place) const {
    return registers_[place.is_real][place.number].last_use;
  }
  bool is_empty() const { return values_ == 0; }

 private:
  // Equal terms have equal values at run time.
  struct Term {
    int value = 0;  // Zero for a constant.
    std::int64_t constant = 0;
    auto operator<=>(const Term&) const = default;
  };
  struct Content {
    std::optional<Term> term;
    int last_use = 0;
  };
  struct Cell {
    machine::Operand place;
    Term base;
    Term index;
    Term content;
  };
  struct Computation {
    machine::Opcode opcode;
    machine::Condition condition;
    bool is_checked;  // For overflow.
    bool is_real;
    std::array<Term, 5> terms;
    auto operator<=>(const Computation&) const = default;
  };

  Term new_value() { return {++values_}; }
  Term in_register(std::uint8_t number, bool is_real);
  Cell& cell_at(const machine::Operand& place);
  Term term_of(const machine::Operand& operand);
  Computation computation_of(const machine::Instruction& instruction);
  Term result_of(const machine::Instruction& instruction);
  std::optional<std::int64_t> constant_in(const Term& term) const;
  bool may_overlap(const Cell& one, const Cell& other) const;
  void learn_of_store(const machine::Instruction& store);
  void learn_of_call(const machine::Instruction& call);

  int values_ = 0;
  int uses_ = 0;
  std::array<std::array<Content, machine::register_count>, 2> registers_;
  std::vector<Cell> cells_;
  std::map<Computation, Term> computed_;
  std::map<int, std::int64_t> constants_;  // Values that a guard has found equal to one.
};

}  // namespace percuda::perl::inplace
