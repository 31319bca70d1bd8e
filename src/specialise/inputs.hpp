#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/specialise/context.hpp"

namespace percuda::specialise {

// Types what comes with a call, and puts the kernel's body in its grid.
class Inputs {
 public:
  explicit Inputs(Typing& all);

  std::optional<ir::Generator> generator_slots();
  void grid();
  // Once, before the first round.
  void add_arrays();
  void check_axes() const;

  ir::ArrayId array_at(std::size_t argument) const { return argument_arrays_[argument]; }
  // The place of the cell in perl's order.
  const ir::ExprPtr& cell() const { return cell_; }

 private:
  void bind_inputs();
  void bind_input(core::VariableId variable, const std::string& name, std::size_t position, Span span);
  ir::VariableId add_input(std::string name, ir::Type type, ir::Input::From from, std::size_t position,
                           ir::Range range);

  const core::Kernel& source_;
  const Signature& signature_;
  ir::Kernel& kernel_;
  Writer& writer_;
  Arithmetic& arithmetic_;
  ArrayTable& arrays_;
  ListTable& lists_;
  Representations& representations_;
  Variables& variables_;
  StatementTyping& statements_;
  BlockTyping& blocks_;
  ValueTyping& values_;

  std::vector<ir::ArrayId> argument_arrays_;  // By argument; meaningless for scalars.
  ir::ExprPtr cell_;
};

}  // namespace percuda::specialise
