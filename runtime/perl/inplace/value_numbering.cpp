#include "runtime/perl/inplace/value_numbering.hpp"

#include <algorithm>

namespace percuda::perl::inplace {
namespace {

using machine::Instruction;
using machine::Opcode;
using machine::Operand;

constexpr std::size_t most_cells = 96;

bool is_absolute(const Operand& place) { return place.number == machine::no_register; }
bool is_indexed(const Operand& place) { return place.index != machine::no_register; }

// A variable of the interpreter or of ours, or an entry of a pad.
bool is_fixed(const Operand& place) {
  return (is_absolute(place) || place.number < machine::pinned_count) && !is_indexed(place);
}

// Perl reads each place as the type that it last wrote there.
bool have_one_type(const Operand& one, const Operand& other) {
  return one.size == other.size && one.is_real == other.is_real &&
         (one.is_signed == other.is_signed || one.size == 1);
}

// Flags and counts of references, which are reached from the start of their struct.
bool is_small_field(const Operand& place) {
  return place.size == 4 && !place.is_signed && !is_absolute(place) && !is_indexed(place);
}

// A pointer in a struct is no entry of a pad. Only a loop reaches one of those through a pointer to it.
bool is_pointer_field(const Operand& place) {
  return place.size == 8 && !place.is_signed && !place.is_real && !is_fixed(place) && !is_indexed(place) &&
         place.value != 0;
}

}  // namespace

ValueNumbering::Term ValueNumbering::in_register(std::uint8_t number, bool is_real) {
  if (number == machine::no_register) return {};
  Content& content = registers_[is_real][number];
  content.last_use = ++uses_;
  return content.term ? *content.term : content.term.emplace(new_value());
}

ValueNumbering::Cell& ValueNumbering::cell_at(const Operand& place) {
  const Term base = in_register(place.number, false);
  const Term index = in_register(place.index, false);
  const auto found = std::ranges::find_if(cells_, [&](const Cell& cell) {
    return cell.base == base && cell.index == index && cell.place.value == place.value &&
           have_one_type(cell.place, place) && cell.place.is_signed == place.is_signed;
  });
  if (found != cells_.end()) return *found;
  if (cells_.size() == most_cells) cells_.erase(cells_.begin());
  return cells_.emplace_back(Cell{place, base, index, new_value()});
}

ValueNumbering::Term ValueNumbering::term_of(const Operand& operand) {
  if (operand.kind == Operand::Kind::Register) return in_register(operand.number, operand.is_real);
  return operand.kind == Operand::Kind::Memory ? cell_at(operand).content : Term{.constant = operand.value};
}

ValueNumbering::Computation ValueNumbering::computation_of(const Instruction& instruction) {
  std::array<Term, 5> terms;
  std::ranges::transform(instruction.operands, terms.begin(),
                         [&](const Operand& operand) { return term_of(operand); });
  const bool is_checked = instruction.opcode != Opcode::Guard && instruction.exit != machine::no_exit;
  return {instruction.opcode, instruction.condition, is_checked, instruction.result.is_real, terms};
}

ValueNumbering::Term ValueNumbering::result_of(const Instruction& instruction) {
  if (instruction.opcode == Opcode::Call) return new_value();
  const Operand& first = instruction.operands[0];
  if (instruction.opcode == Opcode::Move && first.is_real == instruction.result.is_real)
    return term_of(first);
  const auto [found, is_new] = computed_.try_emplace(computation_of(instruction));
  return is_new ? found->second = new_value() : found->second;
}

std::optional<std::int64_t> ValueNumbering::constant_in(const Term& term) const {
  if (term.value == 0) return term.constant;
  const auto found = constants_.find(term.value);
  return found == constants_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::uint8_t> ValueNumbering::holder_of(const Instruction& instruction) {
  const bool is_real = instruction.result.is_real;
  const Term wanted = result_of(instruction);
  const std::uint8_t end = is_real ? machine::fast_real_count : machine::fast_word_count;
  for (std::uint8_t number = is_real ? 0 : machine::pinned_count; number < end; ++number) {
    if (registers_[is_real][number].term != wanted) continue;
    in_register(number, is_real);
    return number;
  }
  return std::nullopt;
}

bool ValueNumbering::implies(const Instruction& guard) {
  const Computation test = computation_of(guard);
  const auto& terms = test.terms;
  return computed_.contains(test) || (constant_in(terms[0]) && constant_in(terms[1]));
}

bool ValueNumbering::may_overlap(const Cell& one, const Cell& other) const {
  if (!have_one_type(one.place, other.place)) return false;
  const bool is_by_offset = (one.base == other.base && one.index == other.index) ||
                            (is_small_field(one.place) && is_small_field(other.place));
  if (is_by_offset && one.place.value != other.place.value) return false;
  if (is_fixed(one.place) && is_fixed(other.place)) return one.base == other.base;
  if ((is_fixed(one.place) && is_pointer_field(other.place)) ||
      (is_fixed(other.place) && is_pointer_field(one.place)))
    return false;
  // One place cannot hold two different constants. A guard and a store may widen four bytes differently.
  const std::optional<std::int64_t> first = constant_in(one.content);
  const std::optional<std::int64_t> second = constant_in(other.content);
  return !first || !second || one.place.size < 4 ||
         static_cast<std::uint32_t>(*first) == static_cast<std::uint32_t>(*second);
}

void ValueNumbering::learn_of_store(const Instruction& store) {
  const Operand& source = store.operands[0];
  const bool is_whole =
      store.opcode == Opcode::Move && (store.result.size == 8 || source.kind == Operand::Kind::Immediate);
  const Term content = is_whole ? term_of(source) : new_value();
  Cell written = cell_at(store.result);
  std::erase_if(cells_, [&](const Cell& cell) { return may_overlap(cell, written); });
  written.content = content;
  cells_.push_back(written);
}

void ValueNumbering::learn_of_call(const Instruction& call) {
  if (call.may_write) cells_.clear();
  for (std::uint8_t number = 0; number < machine::register_count; ++number) {
    if (!(call.live_words >> number & 1)) registers_[0][number] = {};
    if (!(call.live_reals >> number & 1)) registers_[1][number] = {};
  }
}

void ValueNumbering::learn(const Instruction& instruction) {
  const Operand& result = instruction.result;
  if (instruction.opcode == Opcode::Call) learn_of_call(instruction);
  if (result.kind == Operand::Kind::Memory) return learn_of_store(instruction);
  if (result.kind == Operand::Kind::Register)
    registers_[result.is_real][result.number] = {result_of(instruction), ++uses_};
  if (instruction.opcode != Opcode::Guard) return;
  const Computation test = computation_of(instruction);
  computed_[test] = {};
  const auto& [left, right, mask, fourth, fifth] = test.terms;
  const bool is_equal = instruction.condition == machine::Condition::Equal && instruction.expected &&
                        mask == Term{} && !instruction.operands[0].is_real;
  if (is_equal && right.value == 0 && left.value != 0) constants_[left.value] = right.constant;
}

}  // namespace percuda::perl::inplace
