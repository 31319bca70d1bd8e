#pragma once

#include <memory>
#include <span>
#include <vector>

#include "runtime/machine/instructions.hpp"

namespace percuda::machine {

using Address = const std::uint8_t*;

// Machine code that grows a piece at a time, for one thread. No page is writable and executable at once.
class CodeSpace {
 public:
  virtual ~CodeSpace() = default;

  // Whether there is room for one more piece, of up to `longest_piece` instructions.
  virtual bool has_room() const = 0;
  static constexpr std::size_t longest_piece = 1 << 14;

  // Exits are numbered from 0, without gaps. The exit `from`, if there is one, is linked to the new code.
  // Gives the addresses of the labels.
  virtual std::vector<Address> append(std::span<const Instruction> code, ExitNumber from) = 0;
  virtual void link(ExitNumber exit, Address target) = 0;

  // Runs code until it takes an exit that is not linked. It starts with the pinned registers, and leaves all
  // of them.
  using Entry = ExitNumber (*)(Address code, Registers* registers);
  virtual Entry entry() const = 0;
};

// Null on a processor other than x86-64, and where the system allows no executable memory.
std::unique_ptr<CodeSpace> new_code_space();

}  // namespace percuda::machine
