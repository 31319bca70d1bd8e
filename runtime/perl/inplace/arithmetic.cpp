// Operators on numbers. Perl computes with integers whenever both operands are whole, so that is guarded.
// What passes 63 bits, and a whole double from 1e15 on, which prints unlike its integer, is left to perl.

#include "runtime/perl/inplace/step.hpp"
#include "src/prelude/numbers.hpp"

namespace percuda::perl::inplace {
namespace {

constexpr IV largest_plain_whole = 999'999'999'999'999;

double squared(double base) { return pc::square(base, base); }
double draw(pTHX) { return Drand01(); }

class Arithmetic : Step {
 public:
  explicit Arithmetic(const Step& step) : Step(step) {}

  Next run() {
    switch (op->op_type) {
      case OP_ADD: return combine(Opcode::Add);
      case OP_SUBTRACT: return combine(Opcode::Subtract);
      case OP_MULTIPLY: return combine(Opcode::Multiply);
      case OP_DIVIDE: return divide();
      case OP_MODULO: return modulo();
      case OP_POW: return raise();
      case OP_I_ADD: return wrap(Opcode::Add);
      case OP_I_SUBTRACT: return wrap(Opcode::Subtract);
      case OP_I_MULTIPLY: return wrap(Opcode::Multiply);
      case OP_I_DIVIDE: return wrap(Opcode::Divide);
      case OP_I_MODULO: return wrap(Opcode::Remainder);
      case OP_BIT_AND:
      case OP_NBIT_AND: return combine_bits(Opcode::And);
      case OP_BIT_OR:
      case OP_NBIT_OR: return combine_bits(Opcode::Or);
      case OP_BIT_XOR:
      case OP_NBIT_XOR: return combine_bits(Opcode::Xor);
      case OP_LEFT_SHIFT: return combine_bits(Opcode::ShiftLeft);
      case OP_RIGHT_SHIFT:
        return combine_bits(uses_integer() ? Opcode::ShiftRightSigned : Opcode::ShiftRight);
      case OP_COMPLEMENT:
      case OP_NCOMPLEMENT: return complement();
      case OP_LT: return compare(Condition::Less, Left, false);
      case OP_LE: return compare(Condition::LessOrEqual, Left, false);
      case OP_GT: return compare(Condition::Less, Right, false);
      case OP_GE: return compare(Condition::LessOrEqual, Right, false);
      case OP_EQ: return compare(Condition::Equal, Left, false);
      case OP_NE: return compare(Condition::Equal, Left, true);
      case OP_I_LT: return compare_integers(Condition::Less, false);
      case OP_I_LE: return compare_integers(Condition::LessOrEqual, false);
      case OP_I_GT: return compare_integers(Condition::LessOrEqual, true);
      case OP_I_GE: return compare_integers(Condition::Less, true);
      case OP_I_EQ: return compare_integers(Condition::Equal, false);
      case OP_I_NE: return compare_integers(Condition::Equal, true);
      case OP_NCMP: return order();
      case OP_NEGATE: return negate();
      case OP_ABS: return absolute();
      case OP_INT: return truncate();
      case OP_SQRT:
      case OP_LOG: return root_or_logarithm();
      case OP_EXP: return apply(::exp);
      case OP_SIN: return apply(::sin);
      case OP_COS: return apply(::cos);
      case OP_ATAN2: return angle();
      case OP_RAND: return random();
      case OP_PREINC:
      case OP_I_PREINC: return count(1, false);
      case OP_PREDEC:
      case OP_I_PREDEC: return count(-1, false);
      case OP_POSTINC:
      case OP_I_POSTINC: return count(1, true);
      case OP_POSTDEC:
      case OP_I_POSTDEC: return count(-1, true);
      default: return std::nullopt;
    }
  }

 private:
  enum Side { Left, Right };
  using Pair = std::array<Item, 2>;

  static bool is_integer(const Item& number) { return number.kind == Item::Kind::Integer; }
  bool uses_integer() const { return (op->op_private & OPpUSEINT) != 0; }
  const Item& operand() const { return stack.top(1)[0]; }

  // `+=` and `-=` take undef for zero, without a warning.
  std::optional<Pair> numbers(bool may_start_undefined = false) const {
    const std::span<Item> operands = stack.top(2);
    std::optional<Item> left = scalars.number(operands[Left]);
    if (!left && may_start_undefined && scalars.is_defined(operands[Left]) == false) left = Item::integer(0);
    const std::optional<Item> right = left ? scalars.number(operands[Right]) : std::nullopt;
    return right ? std::optional(Pair{*left, *right}) : std::nullopt;
  }

  bool is_within(const Word& value, IV size) const {
    return trace.test(trace.compute(Opcode::Add, value, size), Condition::Below, 2 * size + 1);
  }

  // What is too large for an integer counts as a fraction, and so does a NaN.
  bool is_fraction(const Item& number) const {
    if (is_integer(number)) return false;
    const Real value(number.value);
    return !trace.test_real(trace.to_real(trace.truncate(value)), Condition::Equal, value);
  }

  // It guards no more than the operand that settles it.
  bool has_fraction(const Pair& pair) const {
    const auto seems_fraction = [](const Item& number) {
      return !is_integer(number) && Real(number.value).now() != std::trunc(Real(number.value).now());
    };
    const bool right_first =
        seems_fraction(pair[Right]) && !(seems_fraction(pair[Left]) && pair[Left].value.is_constant());
    return is_fraction(pair[right_first ? Right : Left]) || is_fraction(pair[right_first ? Left : Right]);
  }

  // Of a number that is no fraction. A negative zero is left to perl too.
  std::optional<Word> whole(const Item& number) const {
    if (is_integer(number)) return number.word();
    const Real value(number.value);
    const Word word = trace.truncate(value);
    if (!is_within(word, largest_plain_whole) || trace.test(trace.bits_of(value), Condition::Equal, IV_MIN)) {
      return std::nullopt;
    }
    return word;
  }

  Next yield_real(const Pair& pair, Opcode opcode) const {
    return yield(
        2, Item::real(trace.compute_real(opcode, scalars.real_of(pair[Left]), scalars.real_of(pair[Right]))));
  }

  Next combine(Opcode opcode) const {
    const std::optional<Pair> pair = numbers(is_stacked() && opcode != Opcode::Multiply);
    if (!pair) return std::nullopt;
    if (has_fraction(*pair)) return yield_real(*pair, opcode);
    const std::optional<Word> left = whole((*pair)[Left]);
    const std::optional<Word> right = left ? whole((*pair)[Right]) : std::nullopt;
    const std::optional<Word> result = right ? trace.compute_exactly(opcode, *left, *right) : std::nullopt;
    return result ? yield(2, Item::integer(*result)) : std::nullopt;
  }

  // Past 2**53 perl tries an integer division first.
  Next divide() const {
    const std::optional<Pair> pair = numbers();
    if (!pair || (is_integer((*pair)[Left]) && !is_within((*pair)[Left].word(), IV{1} << 53)))
      return std::nullopt;
    if (!scalars.truth((*pair)[Right]).value()) return std::nullopt;
    return yield_real(*pair, Opcode::Divide);
  }

  std::optional<std::array<Word, 2>> integers() const {
    const std::span<Item> operands = stack.top(2);
    const std::optional<Word> left = scalars.integer(operands[Left]);
    const std::optional<Word> right = left ? scalars.integer(operands[Right]) : std::nullopt;
    return right ? std::optional(std::array{*left, *right}) : std::nullopt;
  }

  Next modulo() const {
    const auto pair = integers();
    if (!pair || !trace.test(0, Condition::Less, (*pair)[Right])) return std::nullopt;
    const auto& [left, right] = *pair;
    if (right.is_constant() && std::has_single_bit<UV>(right.now())) {
      return yield(2, Item::integer(trace.compute(Opcode::And, left, right.now() - 1)));
    }
    const Word rest = trace.compute(Opcode::Remainder, left, right);
    return yield(
        2,
        Item::integer(trace.test(rest, Condition::Less, 0) ? trace.compute(Opcode::Add, rest, right) : rest));
  }

  Next raise() const {
    const std::optional<Pair> pair = numbers();
    if (!pair) return std::nullopt;
    const auto& [base, exponent] = *pair;
    const bool is_square = is_integer(exponent) && exponent.value.is_constant() && exponent.word().now() == 2;
    if (has_fraction(*pair)) {
      const Real real_base = scalars.real_of(base);
      return yield(
          2, Item::real(is_square ? trace.call(squared, real_base)
                                  : trace.call(pc::library_power, real_base, scalars.real_of(exponent))));
    }
    const std::optional<Word> side = is_square ? whole(base) : std::nullopt;
    if (!side || !is_within(*side, IV{1} << 24)) return std::nullopt;
    // Perl raises a power of two as a double.
    const Word square = trace.compute(Opcode::Multiply, *side, *side);
    const Word other_bits = trace.compute(Opcode::And, square, trace.compute(Opcode::Subtract, square, 1));
    return yield(2, trace.test(other_bits, Condition::Equal, 0) ? Item::real(trace.to_real(square))
                                                                : Item::integer(square));
  }

  // Under `use integer`.
  Next wrap(Opcode opcode) const {
    const auto pair = integers();
    const bool divides = opcode == Opcode::Divide || opcode == Opcode::Remainder;
    if (!pair || (divides && !trace.test(0, Condition::Less, (*pair)[Right]))) return std::nullopt;
    return yield(2, Item::integer(trace.compute(opcode, (*pair)[Left], (*pair)[Right])));
  }

  Next yield_bits(std::size_t operands, const Word& bits) const {
    return yield(operands, {uses_integer() ? Item::Kind::Integer : Item::Kind::Unsigned, bits});
  }

  Next combine_bits(Opcode opcode) const {
    const std::span<Item> operands = stack.top(2);
    const std::optional<Word> left = scalars.bits(operands[Left]);
    const std::optional<Word> right = left ? scalars.bits(operands[Right]) : std::nullopt;
    if (!right || (opcode >= Opcode::ShiftLeft && !trace.test(*right, Condition::Below, 64)))
      return std::nullopt;
    return yield_bits(2, trace.compute(opcode, *left, *right));
  }

  Next complement() const {
    const std::optional<Word> bits = scalars.bits(operand());
    return bits ? yield_bits(1, trace.compute(Opcode::Xor, *bits, -1)) : std::nullopt;
  }

  std::optional<std::array<Value, 2>> addresses() const {
    const std::span<Item> operands = stack.top(2);
    const auto left = scalars.referent(operands[Left]);
    const auto right = left ? scalars.referent(operands[Right]) : std::nullopt;
    return right ? std::optional(std::array<Value, 2>{*left, *right}) : std::nullopt;
  }

  // Two words or two doubles.
  std::optional<std::array<Value, 2>> comparable() const {
    const std::optional<Pair> pair = numbers();
    if (!pair) return addresses();
    const auto& [left, right] = *pair;
    if (is_integer(left) && is_integer(right)) return std::array{left.value, right.value};
    return std::array<Value, 2>{scalars.real_of(left), scalars.real_of(right)};
  }

  Next compare(Condition condition, Side first, bool is_negated) const {
    const auto pair = comparable();
    if (!pair) return std::nullopt;
    recording.decide(2, (*pair)[first], condition, (*pair)[1 - first], is_negated);
    return op->op_next;
  }

  Next compare_integers(Condition condition, bool is_negated) const {
    const auto pair = integers();
    if (!pair) return std::nullopt;
    recording.decide(2, (*pair)[Left], condition, (*pair)[Right], is_negated);
    return op->op_next;
  }

  Next order() const {
    const auto pair = comparable();
    if (!pair) return std::nullopt;
    const auto& [left, right] = *pair;
    const auto holds = [&](const Value& one, Condition condition, const Value& other) {
      return one.operand().is_real ? trace.test_real(Real(one), condition, Real(other))
                                   : trace.test(Word(one), condition, Word(other));
    };
    if (holds(left, Condition::Less, right)) return yield(2, Item::integer(-1));
    if (holds(right, Condition::Less, left)) return yield(2, Item::integer(1));
    return holds(left, Condition::Equal, right) ? yield(2, Item::integer(0)) : std::nullopt;
  }

  Real with_sign_bit(Opcode opcode, const Item& number, IV mask) const {
    return trace.from_bits(trace.compute(opcode, trace.bits_of(Real(number.value)), mask));
  }

  // A string that begins with a sign has a rule of its own.
  Next negate() const {
    const std::optional<Item> value = scalars.value_of(operand());
    const std::optional<Item> number = value && value->is_number() ? scalars.number(*value) : std::nullopt;
    if (!number) return std::nullopt;
    if (!is_integer(*number)) return yield(1, Item::real(with_sign_bit(Opcode::Xor, *number, IV_MIN)));
    const std::optional<Word> negated = trace.compute_exactly(Opcode::Subtract, 0, number->word());
    return negated ? yield(1, Item::integer(*negated)) : std::nullopt;
  }

  Next absolute() const {
    const std::optional<Item> number = scalars.number(operand());
    if (!number) return std::nullopt;
    if (is_fraction(*number)) return yield(1, Item::real(with_sign_bit(Opcode::And, *number, IV_MAX)));
    const std::optional<Word> value = whole(*number);
    if (!value) return std::nullopt;
    const Word sign = trace.compute(Opcode::ShiftRightSigned, *value, 63);
    const auto size = trace.compute_exactly(Opcode::Subtract, trace.compute(Opcode::Xor, *value, sign), sign);
    return size ? yield(1, Item::integer(*size)) : std::nullopt;
  }

  Next truncate() const {
    const std::optional<Word> value = scalars.integer(operand());
    return value ? yield(1, Item::integer(*value)) : std::nullopt;
  }

  Next apply(double (*function)(double)) const {
    const std::optional<Real> value = scalars.real(operand());
    return value ? yield(1, Item::real(trace.call(function, *value))) : std::nullopt;
  }

  Next root_or_logarithm() const {
    const bool is_root = op->op_type == OP_SQRT;
    const std::optional<Real> value = scalars.real(operand());
    if (!value || !trace.test_real(0.0, is_root ? Condition::LessOrEqual : Condition::Less, *value))
      return std::nullopt;
    return yield(1,
                 Item::real(is_root ? trace.square_root(*value) : trace.call<double, double>(::log, *value)));
  }

  Next angle() const {
    const std::optional<Pair> pair = numbers();
    if (!pair) return std::nullopt;
    const auto& [y, x] = *pair;
    return yield(
        2, Item::real(trace.call<double, double, double>(::atan2, scalars.real_of(y), scalars.real_of(x))));
  }

  // The draw cannot be taken back, so a store to a variable comes after the op is over.
  Next random() const {
    const std::size_t operands = op->op_private & OPpARG4_MASK;
    if ((op->op_private & OPpTARGET_MY) || trace.test(global(PL_srand_called), Condition::Equal, 0))
      return std::nullopt;
    const std::optional<Real> range = operands > 0 ? scalars.real(operand()) : Real(1.0);
    if (!range || trace.test_real(*range, Condition::Equal, 0.0)) return std::nullopt;
    return yield(operands, Item::real(trace.compute_real(Opcode::Multiply, *range, trace.ask(draw, aTHX))));
  }

  Next count(IV step, bool gives_old_value) const {
    const Item variable = operand();
    if (variable.kind != Item::Kind::Sv || (op->op_private & OPpTARGET_MY)) return std::nullopt;
    const Traced<SV*> sv = scalars.pointer(variable);
    std::optional<Item> old = scalars.value_of(Item::sv(sv));
    if (old && step > 0 && scalars.is_defined(*old) == false) old = Item::integer(0);
    if (!old || !is_integer(*old)) return std::nullopt;
    const std::optional<Word> sum = trace.compute_exactly(Opcode::Add, old->word(), step);
    if (!sum || !scalars.assign(sv, Item::integer(*sum))) return std::nullopt;
    return gives_old_value ? yield(1, *old) : op->op_next;
  }
};

}  // namespace

Next do_arithmetic(const Step& step) { return Arithmetic(step).run(); }

}  // namespace percuda::perl::inplace
