#pragma once

// The instructions of a small register machine, for code that must be ready within microseconds. Such code
// is straight: it goes elsewhere only by its exits, which can be linked to other code later.

#include <array>
#include <cstdint>

namespace percuda::machine {

// There are this many registers for words, and as many for doubles. Only the first few are the processor's.
inline constexpr std::uint8_t register_count = 64;
inline constexpr std::uint8_t fast_word_count = 11;
inline constexpr std::uint8_t fast_real_count = 14;
inline constexpr std::uint8_t no_register = register_count;
// The first two words keep their values from one piece of code to the next.
inline constexpr std::uint8_t pinned_count = 2;

// The registers while no code is running.
struct Registers {
  std::array<std::int64_t, register_count> words{};
  std::array<std::int64_t, register_count> reals{};
};

struct Operand {
  enum class Kind : std::uint8_t { None, Register, Immediate, Memory };

  Kind kind = Kind::None;
  bool is_real = false;
  std::uint8_t number = no_register;  // The register, or for memory the one that has its base.
  std::uint8_t index = no_register;   // A register that counts items of `size` bytes from there.
  std::uint8_t size = 8;
  bool is_signed = false;  // How fewer than eight bytes are widened.
  std::int64_t value = 0;  // An immediate's bits, or the offset in memory.

  bool operator==(const Operand&) const = default;
};

// `Below` is for unsigned words. With a NaN, none holds.
enum class Condition : std::uint8_t { Equal, Less, LessOrEqual, Below };

enum class Opcode : std::uint8_t {
  Label,
  // Between a word and a double it keeps the bits. Memory may be its result or its operand, but not both.
  Move,
  // With an exit, the first three leave by it if signed words overflow. `Add` may also be to memory.
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  And,
  Or,
  Xor,
  ShiftLeft,
  ShiftRight,
  ShiftRightSigned,
  SquareRoot,
  ToReal,
  // What does not fit gives the lowest word.
  Truncate,
  // The third operand if the first two are equal, and else the fourth.
  Select,
  // Leaves by its exit unless the condition's truth is as expected. A third operand masks the first.
  Guard,
  // The first operand is the function. It takes up to four words and two doubles.
  Call,
  Jump,
  Exit,
};

using ExitNumber = std::uint32_t;
inline constexpr ExitNumber no_exit = ~ExitNumber{0};

struct Instruction {
  Opcode opcode = Opcode::Label;
  Operand result;
  std::array<Operand, 5> operands;
  ExitNumber exit = no_exit;
  Condition condition = Condition::Equal;
  bool expected = true;
  bool may_write = true;  // Of a call.
  // The registers that a call must preserve, a bit for each.
  std::uint64_t live_words = 0;
  std::uint64_t live_reals = 0;
};

}  // namespace percuda::machine
