#pragma once

// A trace does what it is told at once, on the real data, and writes down the instructions that do the same
// again. Each question about a value becomes a guard that the answer is the same next time. So code that uses
// it reads like an interpreter, and yields machine code for the path that it took.

#include <bit>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "runtime/perl/inplace/value_numbering.hpp"

namespace percuda::perl::inplace {

using machine::Condition;
using machine::Opcode;
using machine::Operand;

// A register or an immediate, and the bits that it has now. The register is free once no copy is left.
class Value {
 public:
  Value() = default;
  Value(const Operand& operand, std::int64_t bits, unsigned* users = nullptr)
      : operand_(operand), bits_(bits), users_(users) {
    if (users_) ++*users_;
  }
  Value(const Value& other) : Value(other.operand_, other.bits_, other.users_) {}
  Value& operator=(Value other) {
    std::swap(operand_, other.operand_);
    std::swap(bits_, other.bits_);
    std::swap(users_, other.users_);
    return *this;
  }
  ~Value() {
    if (users_) --*users_;
  }

  const Operand& operand() const { return operand_; }
  std::int64_t bits() const { return bits_; }
  bool is_constant() const { return operand_.kind == Operand::Kind::Immediate; }
  explicit operator bool() const { return operand_.kind != Operand::Kind::None; }

 private:
  Operand operand_;
  std::int64_t bits_ = 0;
  unsigned* users_ = nullptr;
};

// For a 64-bit integer, a double or a pointer. A pointer converts, so that perl's macros take it.
template <class Type>
struct Traced : Value {
  Traced(Type constant)
      : Value({.kind = Operand::Kind::Immediate,
               .is_real = std::is_floating_point_v<Type>,
               .value = std::bit_cast<std::int64_t>(constant)},
              std::bit_cast<std::int64_t>(constant)) {}
  explicit Traced(const Value& value) : Value(value) {}

  // Code that acts on this must also guard it.
  Type now() const { return std::bit_cast<Type>(bits()); }
  operator Type() const
    requires std::is_pointer_v<Type>
  {
    return now();
  }
  Type operator->() const { return now(); }
};

using Word = Traced<std::int64_t>;
using Real = Traced<double>;

template <class Type>
using TracedAs = Traced<std::conditional_t<std::is_integral_v<Type>, std::int64_t, Type>>;

template <class Type>
inline constexpr std::uint8_t size_of = sizeof(std::array<Type, 1>);

template <class Type>
struct Place {
  Operand operand;
  Type* address;
  Value base;
  Value index;
};

class Trace {
 public:
  // `guard_exit` gives the exit for a guard at this point. Without one, nothing is written down.
  Trace(const machine::Registers& registers, std::function<machine::ExitNumber()> guard_exit);

  const std::vector<machine::Instruction>& code() const { return code_; }
  void emit(machine::Instruction instruction);
  // Whether the code from here on may lean on that before it. At a label it does not.
  bool has_numbered_values() const { return !numbering_.is_empty(); }
  // From now on it only does what it is told.
  void stop_writing() { guard_exit_ = nullptr; }

  // What the register had when the trace began, or has now if it is pinned.
  Value held_in(const Operand& operand);
  Value pinned(std::uint8_t number) { return held_in({.kind = Operand::Kind::Register, .number = number}); }
  void pin(std::uint8_t number, const Value& value);

  // A copy in a slow register, for a value that is kept long and used seldom.
  Value park(const Value& value);
  // Changes what is in that register. No other copy of it may be in use.
  void update(Value& parked, const Word& word);

  // A field of what `base` points to.
  template <class Type>
  static Place<Type> at(const Value& base, Type& field) {
    return {memory(base, std::bit_cast<std::int64_t>(&field), layout<Type>()), &field, base, {}};
  }
  template <class Type>
  static Place<Type> fixed(Type& variable) {
    return at(Traced(&variable), variable);
  }
  template <class Type>
  Place<Type> element(const Traced<Type*>& first, const Word& index) {
    Type& item = first.now()[index.now()];
    if (index.is_constant() && std::in_range<std::int16_t>(index.now())) return at(first, item);
    const Value count = index.is_constant() ? in_register(index) : Value(index);
    Operand operand = memory(first, first.bits(), layout<Type>());
    operand.index = count.operand().number;
    return {operand, &item, first, count};
  }
  template <class Type>
  Traced<Type*> advanced(const Traced<Type*>& pointer, const Word& count) {
    return Traced<Type*>(
        compute(Opcode::Add, Word(pointer), compute(Opcode::Multiply, count, size_of<Type>)));
  }

  template <class Type>
  TracedAs<Type> load(const Place<Type>& place) {
    return TracedAs<Type>(result({Opcode::Move, {}, {place.operand}}, TracedAs<Type>(*place.address)));
  }
  template <class Type>
  void store(const Place<Type>& place, const std::type_identity_t<TracedAs<Type>>& value) {
    *place.address = static_cast<Type>(value.now());
    emit({Opcode::Move, place.operand, {value.operand()}});
  }
  template <class Type>
  void add(const Place<Type>& place, int amount) {
    *place.address += amount;
    emit({Opcode::Add, place.operand, {place.operand, Word(amount).operand()}});
  }

  // Words wrap around. A divisor must be safe.
  Word compute(Opcode opcode, const Word& left, const Word& right);
  // Nothing if it overflows.
  std::optional<Word> compute_exactly(Opcode opcode, const Word& left, const Word& right);
  Real compute_real(Opcode opcode, const Real& left, const Real& right);
  Real square_root(const Real& value);
  Real to_real(const Word& value);
  Word truncate(const Real& value);
  // Without a branch.
  Word select_if_equal(const Word& left, const Word& right, const Word& if_equal, const Word& otherwise);
  Word bits_of(const Real& value);
  Real from_bits(const Word& value);

  static bool holds(const Value& left, Condition condition, const Value& right);
  bool test(const Word& left, Condition condition, const Word& right) {
    return guard(left, condition, right);
  }
  bool test_real(const Real& left, Condition condition, const Real& right) {
    return guard(left, condition, right);
  }
  template <class Type>
  bool test(const Place<Type>& left, Condition condition, const std::type_identity_t<TracedAs<Type>>& right) {
    return guard(Value(left.operand, TracedAs<Type>(*left.address).bits()), condition, right);
  }
  template <class Type>
  bool is(const Traced<Type*>& pointer, const std::type_identity_t<Traced<Type*>>& other) {
    return guard(pointer, Condition::Equal, other);
  }
  // The bits that the mask selects.
  template <class Type>
  std::uint32_t observe(const Place<Type>& place, std::uint32_t mask) {
    return observe(place.operand, *place.address, mask);
  }
  // The very value.
  template <class Type>
  Type observe(const Traced<Type>& value) {
    guard(value, Condition::Equal, Traced<Type>(value.now()));
    return value.now();
  }

  // For a function of words, doubles and pointers that neither dies nor runs Perl code.
  template <class Result, class... Parameters>
  auto call(Result (*function)(Parameters...), const std::type_identity_t<Traced<Parameters>>&... arguments) {
    return call_that<Result, Parameters...>(!(std::is_floating_point_v<Parameters> && ...), function,
                                            arguments...);
  }
  // The same, for one that changes nothing that a trace reads.
  template <class Result, class... Parameters>
  auto ask(Result (*function)(Parameters...), const std::type_identity_t<Traced<Parameters>>&... arguments) {
    return call_that<Result, Parameters...>(false, function, arguments...);
  }
  // Only writes down a call and the store of its result. No register but the pinned ones survives it.
  void call_later(const Value& function, const Value& argument, const Operand& result);

 private:
  template <class Result, class... Parameters>
  auto call_that(bool may_write, Result (*function)(Parameters...), const Traced<Parameters>&... arguments) {
    machine::Instruction instruction{Opcode::Call, {}, {Traced(function).operand(), arguments.operand()...}};
    instruction.may_write = may_write;
    note_live_registers(instruction);
    if constexpr (std::is_void_v<Result>) {
      function(arguments.now()...);
      emit(instruction);
    } else {
      return Traced<Result>(result(instruction, Traced<Result>(function(arguments.now()...))));
    }
  }

  template <class Type>
  static Operand layout() {
    return {.is_real = std::is_floating_point_v<Type>,
            .size = size_of<Type>,
            .is_signed = std::is_signed_v<Type>};
  }
  static Operand memory(const Value& base, std::int64_t address, Operand layout);

  // Emits the instruction, with a free register for its result, which is like `now`.
  Value result(machine::Instruction instruction, const Value& now);
  // The same, but constant operands give a constant.
  Value folded(const machine::Instruction& instruction, const Value& now);
  Value in_register(const Value& value) { return result({Opcode::Move, {}, {value.operand()}}, value); }
  bool guard(const Value& left, Condition condition, const Value& right);
  std::uint32_t observe(const Operand& place, std::uint32_t bits, std::uint32_t mask);
  void emit_guard(machine::Instruction guard);
  std::uint8_t free_register(bool is_real) const;
  void note_live_registers(machine::Instruction& call) const;

  const machine::Registers& registers_;
  std::function<machine::ExitNumber()> guard_exit_;
  std::array<std::int64_t, machine::pinned_count> pinned_{};
  std::array<unsigned, machine::register_count> word_users_{};
  std::array<unsigned, machine::register_count> real_users_{};
  std::vector<machine::Instruction> code_;
  ValueNumbering numbering_;
};

}  // namespace percuda::perl::inplace
