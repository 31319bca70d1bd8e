#include "runtime/perl/inplace/trace.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>
#include <stdexcept>

namespace percuda::perl::inplace {
namespace {

std::int64_t wrapped(Opcode opcode, std::int64_t left, std::int64_t right) {
  const auto bits = static_cast<std::uint64_t>(left);
  switch (opcode) {
    case Opcode::Add: return bits + right;
    case Opcode::Subtract: return bits - right;
    case Opcode::Multiply: return bits * right;
    case Opcode::Divide: return left / right;
    case Opcode::Remainder: return left % right;
    case Opcode::And: return left & right;
    case Opcode::Or: return left | right;
    case Opcode::Xor: return left ^ right;
    case Opcode::ShiftLeft: return bits << right;
    case Opcode::ShiftRight: return bits >> right;
    default: return left >> right;
  }
}

template <class Number>
bool compare(Number left, Condition condition, Number right) {
  if (condition == Condition::Equal) return left == right;
  return condition == Condition::LessOrEqual ? left <= right : left < right;
}

}  // namespace

Trace::Trace(const machine::Registers& registers, std::function<machine::ExitNumber()> guard_exit)
    : registers_(registers), guard_exit_(std::move(guard_exit)) {
  std::copy_n(registers.words.begin(), pinned_.size(), pinned_.begin());
  std::fill_n(word_users_.begin(), pinned_.size(), 1);
}

void Trace::emit(machine::Instruction instruction) {
  if (!guard_exit_) return;
  instruction.opcode == Opcode::Label ? void(numbering_ = {}) : numbering_.learn(instruction);
  // The first pinned register never changes, and much lies near what it points to.
  const auto shorten = [&](Operand& place) {
    if (place.kind != Operand::Kind::Memory || place.number != machine::no_register ||
        !std::in_range<std::int32_t>(place.value - pinned_[0]))
      return;
    place.number = 0;
    place.value -= pinned_[0];
  };
  shorten(instruction.result);
  shorten(instruction.operands[0]);
  code_.push_back(instruction);
}

void Trace::emit_guard(machine::Instruction guard) {
  if (!guard_exit_ || numbering_.implies(guard)) return;
  guard.exit = guard_exit_();
  emit(guard);
}

Value Trace::held_in(const Operand& operand) {
  const std::uint8_t number = operand.number;
  if (operand.kind != Operand::Kind::Register) return {operand, operand.value};
  if (operand.is_real) return {operand, registers_.reals[number], &real_users_[number]};
  return {operand, number < pinned_.size() ? pinned_[number] : registers_.words[number],
          &word_users_[number]};
}

void Trace::pin(std::uint8_t number, const Value& value) {
  pinned_[number] = value.bits();
  emit({Opcode::Move, pinned(number).operand(), {value.operand()}});
}

Value Trace::park(const Value& value) {
  const auto unused = std::find(word_users_.rbegin(), word_users_.rend(), 0U);
  if (unused == word_users_.rend()) throw std::logic_error("a trace holds too many values");
  const Operand place{.kind = Operand::Kind::Register,
                      .number = static_cast<std::uint8_t>(word_users_.rend() - unused - 1)};
  emit({Opcode::Move, place, {value.operand()}});
  return {place, value.bits(), &*unused};
}

void Trace::update(Value& parked, const Word& word) {
  emit({Opcode::Move, parked.operand(), {word.operand()}});
  parked = {parked.operand(), word.now(), &word_users_[parked.operand().number]};
}

Operand Trace::memory(const Value& base, std::int64_t address, Operand layout) {
  layout.kind = Operand::Kind::Memory;
  layout.number = base.operand().number;
  layout.value = base.is_constant() ? address : address - base.bits();
  return layout;
}

std::uint8_t Trace::free_register(bool is_real) const {
  const auto& users = is_real ? real_users_ : word_users_;
  const auto rank = [&](std::uint8_t number) {
    const bool is_slow = number >= (is_real ? machine::fast_real_count : machine::fast_word_count);
    return std::tuple(users[number] > 0, is_slow,
                      is_slow ? 0 : numbering_.last_use({.is_real = is_real, .number = number}));
  };
  const std::uint8_t best =
      std::ranges::min(std::views::iota(std::uint8_t{0}, machine::register_count), {}, rank);
  if (users[best] > 0) throw std::logic_error("a trace holds too many values");
  return best;
}

Value Trace::result(machine::Instruction instruction, const Value& now) {
  const bool is_real = now.operand().is_real;
  instruction.result = {.kind = Operand::Kind::Register, .is_real = is_real};
  const std::optional<std::uint8_t> holder = guard_exit_ ? numbering_.holder_of(instruction) : std::nullopt;
  instruction.result.number = holder ? *holder : free_register(is_real);
  if (!holder) emit(instruction);
  return {instruction.result, now.bits(), &(is_real ? real_users_ : word_users_)[instruction.result.number]};
}

Value Trace::folded(const machine::Instruction& instruction, const Value& now) {
  const bool varies = std::ranges::count(instruction.operands, Operand::Kind::Register, &Operand::kind) > 0;
  return varies ? result(instruction, now) : now;
}

Word Trace::compute(Opcode opcode, const Word& left, const Word& right) {
  return Word(folded({opcode, {}, {left.operand(), right.operand()}},
                     Word(wrapped(opcode, left.now(), right.now()))));
}

std::optional<Word> Trace::compute_exactly(Opcode opcode, const Word& left, const Word& right) {
  const __int128 one = left.now();
  const __int128 other = opcode == Opcode::Subtract ? -static_cast<__int128>(right.now()) : right.now();
  const auto exact = opcode == Opcode::Multiply ? one * other : one + other;
  if (exact != static_cast<std::int64_t>(exact)) return std::nullopt;
  const machine::ExitNumber exit = guard_exit_ ? guard_exit_() : machine::no_exit;
  return Word(
      folded({opcode, {}, {left.operand(), right.operand()}, exit}, Word(static_cast<std::int64_t>(exact))));
}

Real Trace::compute_real(Opcode opcode, const Real& left, const Real& right) {
  const double one = left.now();
  const double other = right.now();
  double now = one / other;
  if (opcode == Opcode::Add) now = one + other;
  if (opcode == Opcode::Subtract) now = one - other;
  if (opcode == Opcode::Multiply) now = one * other;
  return Real(folded({opcode, {}, {left.operand(), right.operand()}}, Real(now)));
}

Real Trace::square_root(const Real& value) {
  return Real(folded({Opcode::SquareRoot, {}, {value.operand()}}, Real(std::sqrt(value.now()))));
}

Real Trace::to_real(const Word& value) {
  return Real(folded({Opcode::ToReal, {}, {value.operand()}}, Real(static_cast<double>(value.now()))));
}

Word Trace::truncate(const Real& value) {
  const bool fits = std::abs(value.now()) < 0x1p63;
  const std::int64_t now =
      fits ? static_cast<std::int64_t>(value.now()) : std::numeric_limits<std::int64_t>::min();
  return Word(folded({Opcode::Truncate, {}, {value.operand()}}, Word(now)));
}

Word Trace::select_if_equal(const Word& left, const Word& right, const Word& if_equal,
                            const Word& otherwise) {
  return Word(
      folded({Opcode::Select, {}, {left.operand(), right.operand(), if_equal.operand(), otherwise.operand()}},
             Word(left.now() == right.now() ? if_equal.now() : otherwise.now())));
}

Word Trace::bits_of(const Real& value) {
  return Word(folded({Opcode::Move, {}, {value.operand()}}, Word(value.bits())));
}

Real Trace::from_bits(const Word& value) {
  return Real(folded({Opcode::Move, {}, {value.operand()}}, Real(std::bit_cast<double>(value.now()))));
}

bool Trace::holds(const Value& left, Condition condition, const Value& right) {
  if (left.operand().is_real) return compare(Real(left).now(), condition, Real(right).now());
  if (condition == Condition::Below) return compare<std::uint64_t>(left.bits(), condition, right.bits());
  return compare(left.bits(), condition, right.bits());
}

bool Trace::guard(const Value& left, Condition condition, const Value& right) {
  const bool truth = holds(left, condition, right);
  emit_guard({Opcode::Guard, {}, {left.operand(), right.operand()}, machine::no_exit, condition, truth});
  return truth;
}

std::uint32_t Trace::observe(const Operand& place, std::uint32_t bits, std::uint32_t mask) {
  const bool is_whole = mask == ~std::uint32_t{0};
  const Word expected = static_cast<std::int32_t>(bits & mask);
  emit_guard({Opcode::Guard, {}, {place, expected.operand(), is_whole ? Operand{} : Word(mask).operand()}});
  return bits & mask;
}

void Trace::note_live_registers(machine::Instruction& call) const {
  for (std::size_t number = 0; number < machine::register_count; ++number) {
    call.live_words |= static_cast<std::uint64_t>(word_users_[number] > 0) << number;
    call.live_reals |= static_cast<std::uint64_t>(real_users_[number] > 0) << number;
  }
}

void Trace::call_later(const Value& function, const Value& argument, const Operand& result) {
  emit({Opcode::Call, result, {function.operand(), argument.operand()}});
}

}  // namespace percuda::perl::inplace
