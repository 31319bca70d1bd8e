#include "runtime/machine/x86.hpp"

#include <bit>
#include <tuple>
#include <utility>

namespace percuda::machine {
namespace {

namespace x86 = Xbyak::util;
using Generator = Xbyak::CodeGenerator;
using Kind = Operand::Kind;

// rax, rcx, rdx, xmm0 and xmm1 are scratch, and r15 points to `Registers`.
const std::array<Xbyak::Reg64, fast_word_count> word_registers{x86::rbx, x86::rbp, x86::r12, x86::r13,
                                                               x86::r14, x86::rsi, x86::rdi, x86::r8,
                                                               x86::r9,  x86::r10, x86::r11};
constexpr std::size_t first_clobbered_word = 5;
const std::array callee_saved{x86::rbx, x86::rbp, x86::r12, x86::r13, x86::r14, x86::r15};

Xbyak::Xmm real_register(std::size_t number) { return Xbyak::Xmm(number + 2); }

Xbyak::Address home_of(std::size_t number, bool is_real) {
  return x86::qword[x86::r15 + (is_real ? offsetof(Registers, reals) : 0) + sizeof(std::int64_t) * number];
}

bool is_in_word_register(const Operand& operand) {
  return operand.kind == Kind::Register && !operand.is_real && operand.number < word_registers.size();
}
bool is_in_real_register(const Operand& operand) {
  return operand.kind == Kind::Register && operand.is_real && operand.number < fast_real_count;
}
bool is_short_immediate(const Operand& operand) {
  return operand.kind == Kind::Immediate && std::in_range<std::int32_t>(operand.value);
}

// Where to compute a result, which shares its register with no operand.
Xbyak::Reg64 word_for(const Operand& result) {
  return is_in_word_register(result) ? word_registers[result.number] : x86::rax;
}

}  // namespace

X86Encoder::X86Encoder(std::size_t count, Address base, Address stubs)
    : buffer_(new std::uint8_t[count * longest_encoding]),
      out_(count * longest_encoding, buffer_.get()),
      base_(base),
      stubs_(stubs) {}

Xbyak::Address X86Encoder::memory(const Operand& operand) {
  const auto in_register = [&](std::uint8_t number, const Gp& scratch) {
    return word({.kind = Kind::Register, .number = number}, scratch);
  };
  const bool is_absolute = operand.number == no_register;
  if (is_absolute) out_.mov(x86::rdx, operand.value);
  Xbyak::RegExp place = is_absolute ? x86::rdx + 0 : in_register(operand.number, x86::rdx) + operand.value;
  if (operand.index != no_register) place = place + in_register(operand.index, x86::rcx) * operand.size;
  return Xbyak::AddressFrame(8 * operand.size)[place];
}

void X86Encoder::load(const Gp& target, const Operand& operand) {
  if (operand.kind == Kind::Immediate) {
    out_.mov(target, operand.value);
  } else if (is_in_word_register(operand)) {
    if (word_registers[operand.number] != target) out_.mov(target, word_registers[operand.number]);
  } else if (is_in_real_register(operand)) {
    out_.movq(target, real_register(operand.number));
  } else if (operand.kind == Kind::Register) {
    out_.mov(target, home_of(operand.number, operand.is_real));
  } else if (operand.size == 8 || (operand.size == 4 && !operand.is_signed)) {
    out_.mov(target.changeBit(8 * operand.size), memory(operand));
  } else if (operand.size == 4) {
    out_.movsxd(target, memory(operand));
  } else if (operand.is_signed) {
    out_.movsx(target, memory(operand));
  } else {
    out_.movzx(target, memory(operand));
  }
}

void X86Encoder::load(const Xmm& target, const Operand& operand) {
  if (is_in_real_register(operand)) {
    if (real_register(operand.number) != target) out_.movaps(target, real_register(operand.number));
  } else if (operand.kind == Kind::Memory) {
    out_.movsd(target, memory(operand));
  } else {
    out_.movq(target, word(operand, x86::rax));
  }
}

Xbyak::Reg64 X86Encoder::word(const Operand& operand, const Gp& scratch) {
  if (is_in_word_register(operand)) return word_registers[operand.number];
  load(scratch, operand);
  return scratch;
}

Xbyak::Xmm X86Encoder::real(const Operand& operand, const Xmm& scratch) {
  if (is_in_real_register(operand)) return real_register(operand.number);
  load(scratch, operand);
  return scratch;
}

void X86Encoder::store(const Operand& target, const Gp& source) {
  if (is_in_word_register(target)) {
    if (word_registers[target.number] != source) out_.mov(word_registers[target.number], source);
  } else if (is_in_real_register(target)) {
    out_.movq(real_register(target.number), source);
  } else if (target.kind == Kind::Register) {
    out_.mov(home_of(target.number, target.is_real), source);
  } else {
    out_.mov(memory(target), source.changeBit(8 * target.size));
  }
}

void X86Encoder::store(const Operand& target, const Xmm& source) {
  if (is_in_real_register(target)) {
    if (real_register(target.number) != source) out_.movaps(real_register(target.number), source);
  } else {
    out_.movsd(target.kind == Kind::Register ? home_of(target.number, true) : memory(target), source);
  }
}

void X86Encoder::move(const Operand& target, const Operand& source) {
  if (is_in_word_register(target)) {
    load(word_registers[target.number], source);
  } else if (is_in_real_register(target)) {
    load(real_register(target.number), source);
  } else if (target.kind == Kind::Memory && is_in_real_register(source)) {
    store(target, real_register(source.number));
  } else if (target.kind == Kind::Memory && is_short_immediate(source)) {
    out_.mov(memory(target), source.value);
  } else {
    store(target, word(source, x86::rax));
  }
}

void X86Encoder::jump_to(Address target) { out_.jmp(relative(target), Generator::T_NEAR); }

void X86Encoder::leave_if(Jump jump, ExitNumber exit) {
  const Address stub = stubs_ + exit * stub_size;
  jump ? (out_.*jump)(relative(stub)) : jump_to(stub);
  exit_sites_.push_back({exit, size()});
}

template <class Right>
void X86Encoder::combine(Opcode opcode, const Gp& left, const Right& right) {
  switch (opcode) {
    case Opcode::Add: return out_.add(left, right);
    case Opcode::Subtract: return out_.sub(left, right);
    case Opcode::And: return out_.and_(left, right);
    case Opcode::Or: return out_.or_(left, right);
    case Opcode::Xor: return out_.xor_(left, right);
    default:
      if constexpr (std::is_integral_v<Right>) {
        out_.imul(left, left, right);
      } else {
        out_.imul(left, right);
      }
  }
}

void X86Encoder::shift(Opcode opcode, const Gp& left, const Operand& count) {
  const auto by = [&](const auto& bits) {
    if (opcode == Opcode::ShiftLeft) return out_.shl(left, bits);
    opcode == Opcode::ShiftRight ? out_.shr(left, bits) : out_.sar(left, bits);
  };
  if (count.kind == Kind::Immediate) return by(static_cast<int>(count.value));
  load(x86::rcx, count);
  by(x86::cl);
}

void X86Encoder::divide(const Instruction& instruction) {
  load(x86::rax, instruction.operands[0]);
  const Gp divisor = word(instruction.operands[1], x86::rcx);
  out_.cqo();
  out_.idiv(divisor);
  store(instruction.result, instruction.opcode == Opcode::Remainder ? x86::rdx : x86::rax);
}

void X86Encoder::compute_word(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  const auto& [left, right] = std::tie(instruction.operands[0], instruction.operands[1]);
  if (instruction.result.kind == Kind::Memory) return out_.add(memory(instruction.result), right.value);
  if (opcode == Opcode::Divide || opcode == Opcode::Remainder) return divide(instruction);
  const Gp result = word_for(instruction.result);
  if (opcode == Opcode::Add && instruction.exit == no_exit && is_short_immediate(right)) {
    out_.lea(result, x86::ptr[word(left, result) + right.value]);
    return store(instruction.result, result);
  }
  load(result, left);
  if (opcode >= Opcode::ShiftLeft) {
    shift(opcode, result, right);
  } else if (is_short_immediate(right)) {
    combine(opcode, result, static_cast<std::int32_t>(right.value));
  } else {
    combine(opcode, result, word(right, x86::rcx));
  }
  if (instruction.exit != no_exit) leave_if(&Generator::jo, instruction.exit);
  store(instruction.result, result);
}

void X86Encoder::compute_real(const Instruction& instruction) {
  const Operand& first = instruction.operands[0];
  const Xmm result =
      is_in_real_register(instruction.result) ? real_register(instruction.result.number) : x86::xmm0;
  if (instruction.opcode == Opcode::ToReal) {
    out_.xorps(result, result);  // Else it waits for the register's last value.
    out_.cvtsi2sd(result, word(first, x86::rax));
    return store(instruction.result, result);
  }
  load(result, first);
  const Xmm right =
      instruction.opcode == Opcode::SquareRoot ? result : real(instruction.operands[1], x86::xmm1);
  switch (instruction.opcode) {
    case Opcode::Add: out_.addsd(result, right); break;
    case Opcode::Subtract: out_.subsd(result, right); break;
    case Opcode::Multiply: out_.mulsd(result, right); break;
    case Opcode::Divide: out_.divsd(result, right); break;
    default: out_.sqrtsd(result, right);
  }
  store(instruction.result, result);
}

void X86Encoder::select(const Instruction& instruction) {
  const auto& [left, right, if_equal, otherwise, unused] = instruction.operands;
  const Gp first = word(left, x86::rax);
  out_.cmp(first, word(right, x86::rcx));
  const Gp result = word_for(instruction.result);
  load(result, otherwise);
  out_.cmove(result, word(if_equal, x86::rcx));
  store(instruction.result, result);
}

void X86Encoder::guard_word(const Instruction& instruction) {
  const Operand& left = instruction.operands[0];
  const Operand& right = instruction.operands[1];
  const Operand& mask = instruction.operands[2];
  if (mask.kind != Kind::None && right.value == 0 && left.size == 4) {
    out_.test(memory(left), static_cast<std::uint32_t>(mask.value));
  } else if (mask.kind != Kind::None) {
    load(x86::rax, left);
    out_.and_(x86::eax, mask.value);
    out_.cmp(x86::eax, right.value);
  } else if (!is_short_immediate(right)) {
    const Gp first = word(left, x86::rax);
    out_.cmp(first, word(right, x86::rcx));
  } else if (left.kind == Kind::Memory &&
             (left.size == 8 || (left.size == 4 && instruction.condition == Condition::Equal))) {
    out_.cmp(memory(left), right.value);
  } else {
    out_.cmp(word(left, x86::rax), right.value);
  }
  constexpr std::array<Jump, 4> if_true{&Generator::je, &Generator::jl, &Generator::jle, &Generator::jb};
  constexpr std::array<Jump, 4> if_false{&Generator::jne, &Generator::jge, &Generator::jg, &Generator::jae};
  leave_if((instruction.expected ? if_false : if_true)[static_cast<int>(instruction.condition)],
           instruction.exit);
}

// The operands are swapped, since a NaN compares as below. It also sets the parity flag.
void X86Encoder::guard_real(const Instruction& instruction) {
  const Xmm left = real(instruction.operands[0], x86::xmm0);
  out_.ucomisd(real(instruction.operands[1], x86::xmm1), left);
  if (instruction.condition != Condition::Equal) {
    constexpr std::array<Jump, 2> if_true{&Generator::jae, &Generator::ja};
    constexpr std::array<Jump, 2> if_false{&Generator::jb, &Generator::jbe};
    leave_if((instruction.expected ? if_false : if_true)[instruction.condition == Condition::Less ? 1 : 0],
             instruction.exit);
  } else if (instruction.expected) {
    leave_if(&Generator::jp, instruction.exit);
    leave_if(&Generator::jne, instruction.exit);
  } else {
    Xbyak::Label unordered;
    out_.jp(unordered, Generator::T_SHORT);
    leave_if(&Generator::je, instruction.exit);
    out_.L(unordered);
  }
}

void X86Encoder::spill(std::uint64_t words, std::uint64_t reals, bool is_restoring) {
  for (std::size_t number = 0; number < word_registers.size(); ++number) {
    if (!(words >> number & 1)) continue;
    const Gp& held = word_registers[number];
    is_restoring ? out_.mov(held, home_of(number, false)) : out_.mov(home_of(number, false), held);
  }
  for (std::size_t number = 0; number < fast_real_count; ++number) {
    if (!(reals >> number & 1)) continue;
    const Xmm held = real_register(number);
    is_restoring ? out_.movsd(held, home_of(number, true)) : out_.movsd(home_of(number, true), held);
  }
}

void X86Encoder::call(const Instruction& instruction) {
  const std::uint64_t clobbered = instruction.live_words >> first_clobbered_word << first_clobbered_word;
  spill(clobbered, instruction.live_reals, false);
  std::vector<Operand> words;
  int reals = 0;
  for (const Operand& argument : std::span(instruction.operands).subspan(1)) {
    if (argument.is_real) {
      load(Xmm(reals++), argument);
    } else if (argument.kind != Kind::None) {
      words.push_back(argument);
    }
  }
  // rsi may hold the first argument, so the second waits in rax.
  const std::array parameters{x86::rdi, x86::rax, x86::rdx, x86::rcx};
  for (std::size_t index = words.size(); index-- > 0;) load(parameters[index], words[index]);
  if (words.size() > 1) out_.mov(x86::rsi, x86::rax);
  out_.call(word(instruction.operands[0], x86::rax));
  spill(clobbered, instruction.live_reals, true);
  if (instruction.result.kind == Kind::None) return;
  instruction.result.is_real ? store(instruction.result, x86::xmm0) : store(instruction.result, x86::rax);
}

void X86Encoder::encode(const Instruction& instruction) {
  const Operand& first = instruction.operands[0];
  switch (instruction.opcode) {
    case Opcode::Label: return;
    case Opcode::Move: return move(instruction.result, first);
    case Opcode::Guard: return first.is_real ? guard_real(instruction) : guard_word(instruction);
    case Opcode::Call: return call(instruction);
    case Opcode::Exit: return leave_if(nullptr, instruction.exit);
    case Opcode::Jump: return jump_to(std::bit_cast<Address>(first.value));
    case Opcode::Select: return select(instruction);
    case Opcode::Truncate:
      out_.cvttsd2si(word_for(instruction.result), real(first, x86::xmm0));
      return store(instruction.result, word_for(instruction.result));
    default: return instruction.result.is_real ? compute_real(instruction) : compute_word(instruction);
  }
}

void X86Encoder::encode_entry() {
  for (const Gp& saved : callee_saved) out_.push(saved);
  out_.push(x86::rax);  // Aligns the stack.
  out_.mov(x86::r15, x86::rsi);
  spill((1 << pinned_count) - 1, 0, true);
  out_.jmp(x86::rdi);
}

void X86Encoder::encode_return() {
  spill(~std::uint64_t{0}, ~std::uint64_t{0}, false);
  out_.pop(x86::rcx);
  for (std::size_t index = callee_saved.size(); index-- > 0;) out_.pop(callee_saved[index]);
  out_.ret();
}

void X86Encoder::encode_stub(ExitNumber exit, Address way_back) {
  out_.mov(x86::eax, exit);
  jump_to(way_back);
}

}  // namespace percuda::machine
