#pragma once

#define XBYAK_NO_OP_NAMES
#include <xbyak/xbyak.h>

#include <memory>
#include <vector>

#include "runtime/machine/code_space.hpp"

namespace percuda::machine {

// Encodes instructions for x86-64. The registers that the processor has no room for stay in `Registers`.
class X86Encoder {
 public:
  // A jump with four bytes of displacement, which end at `end`.
  struct ExitSite {
    ExitNumber exit;
    std::size_t end;
  };
  static constexpr std::size_t jump_size = 5;
  static constexpr std::size_t stub_size = 10;

  // The most bytes that one instruction takes.
  static constexpr std::size_t longest_encoding = 512;

  // For up to `count` instructions that are to stand at `base`. An exit jumps to its stub, of which the first
  // is at `stubs`.
  X86Encoder(std::size_t count, Address base, Address stubs);

  void encode(const Instruction& instruction);
  // A CodeSpace::Entry.
  void encode_entry();
  // The way back to the caller of that, which all stubs share.
  void encode_return();
  void encode_stub(ExitNumber exit, Address way_back);

  std::span<const std::uint8_t> bytes() const { return {out_.getCode(), size()}; }
  const std::vector<ExitSite>& exit_sites() const { return exit_sites_; }
  std::size_t size() const { return out_.getSize(); }

 private:
  using Gp = Xbyak::Reg64;
  using Xmm = Xbyak::Xmm;
  using Jump = void (Xbyak::CodeGenerator::*)(const void*);

  // These give the operand's own register, or else load it into `scratch`.
  Gp word(const Operand& operand, const Gp& scratch);
  Xmm real(const Operand& operand, const Xmm& scratch);
  Xbyak::Address memory(const Operand& operand);

  void load(const Gp& target, const Operand& operand);
  void load(const Xmm& target, const Operand& operand);
  void store(const Operand& target, const Gp& source);
  void store(const Operand& target, const Xmm& source);

  void move(const Operand& target, const Operand& source);
  template <class Right>
  void combine(Opcode opcode, const Gp& left, const Right& right);
  void shift(Opcode opcode, const Gp& left, const Operand& count);
  void divide(const Instruction& instruction);
  void select(const Instruction& instruction);
  void compute_word(const Instruction& instruction);
  void compute_real(const Instruction& instruction);
  void guard_word(const Instruction& instruction);
  void guard_real(const Instruction& instruction);
  void call(const Instruction& instruction);
  void spill(std::uint64_t words, std::uint64_t reals, bool is_restoring);
  void jump_to(Address target);
  void leave_if(Jump jump, ExitNumber exit);
  // Where the target would be if the code stood in the buffer.
  Address relative(Address target) const { return out_.getCode() + (target - base_); }

  std::unique_ptr<std::uint8_t[]> buffer_;  // NOLINT(modernize-avoid-c-arrays)
  Xbyak::CodeGenerator out_;
  Address base_;
  Address stubs_;
  std::vector<ExitSite> exit_sites_;
};

}  // namespace percuda::machine
