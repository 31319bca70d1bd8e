// Looking into strings of bytes.

#include "runtime/perl/inplace/step.hpp"

namespace percuda::perl::inplace {
namespace {

// As op_private has it: the count of the arguments, and no flag.
constexpr U8 string_offset_and_length = 3;

IV same_bytes(SV* one, SV* other) {
  return std::string_view(SvPVX_const(one), SvCUR(one)) == std::string_view(SvPVX_const(other), SvCUR(other))
             ? 1
             : 0;
}

void set_bytes(pTHX_ SV* target, char* first, IV length) {
  sv_setpvn(target, first, length);
  SvUTF8_off(target);
}

class Strings : Step {
 public:
  explicit Strings(const Step& step) : Step(step) {}

  Next run() {
    switch (op->op_type) {
      case OP_LENGTH: return length();
      case OP_ORD: return first_byte();
      case OP_SEQ:
      case OP_SNE: return compare();
      case OP_SUBSTR: return part();
      default: return std::nullopt;
    }
  }

 private:
  Word length_of(const Traced<SV*>& sv) const { return trace.load(in_body(sv, SvCUR(sv))); }

  Word byte_at(const Traced<SV*>& sv, const Word& offset) const {
    return trace.load(trace.element(Traced<U8*>(field(sv, SvPVX(sv))), offset));
  }
  // The answer no needs no guard, as it leads to the general way.
  bool is_letter(const Traced<SV*>& sv) const {
    return scalars.is_exact() && SvCUR(sv) == 1 && trace.test(length_of(sv), Condition::Equal, 1);
  }

  Next length() const {
    const auto sv = scalars.string(stack.top(1)[0]);
    return sv ? yield(1, Item::integer(length_of(*sv))) : std::nullopt;
  }

  Next first_byte() const {
    const auto sv = scalars.string(stack.top(1)[0]);
    return sv ? yield(1, Item::integer(byte_at(*sv, 0))) : std::nullopt;
  }

  Next compare() const {
    const std::span<Item> operands = stack.top(2);
    const auto left = scalars.string(operands[0]);
    const auto right = left ? scalars.string(operands[1]) : std::nullopt;
    if (!right) return std::nullopt;
    if (is_letter(*left) && is_letter(*right)) {
      recording.decide(2, byte_at(*left, 0), Condition::Equal, byte_at(*right, 0), op->op_type == OP_SNE);
    } else {
      recording.decide(2, trace.ask(same_bytes, *left, *right), Condition::Equal, Word(0),
                       op->op_type == OP_SEQ);
    }
    return op->op_next;
  }

  // For a target that has a string of one byte, in a buffer of its own.
  bool replace_letter(const Traced<SV*>& target, const Word& byte) const {
    constexpr U32 mask = SVf_OK | SVf_UTF8 | SVf_IsCOW;
    if ((scalars.flags(target, mask) & mask) != (SVf_POK | SVp_POK) || !is_letter(target)) return false;
    const Traced<U8*> text(field(target, SvPVX(target)));
    trace.store(Trace::at(text, *text.now()), byte);
    return true;
  }

  // With an offset and a length that lie within the string.
  Next part() const {
    if (needs_lvalue() || op->op_private != string_offset_and_length ||
        (op->op_flags & OPf_WANT) == OPf_WANT_VOID)
      return std::nullopt;
    const std::span<Item> operands = stack.top(3);
    const auto sv = scalars.string(operands[0]);
    const std::optional<Word> offset = sv ? scalars.integer(operands[1]) : std::nullopt;
    const std::optional<Word> size = offset ? scalars.integer(operands[2]) : std::nullopt;
    if (!size) return std::nullopt;
    const Word limit = trace.compute(Opcode::Add, length_of(*sv), 1);
    if (!trace.test(*offset, Condition::Below, limit) ||
        !trace.test(*size, Condition::Below, trace.compute(Opcode::Subtract, limit, *offset))) {
      return std::nullopt;
    }
    const Item result = stack.pad_sv(op->op_targ);
    const Traced<SV*> target = scalars.pointer(result);
    constexpr U32 mask = any_magic | SVf_READONLY | SVf_PROTECT | SVf_ROK;
    if (scalars.flags(target, mask) & mask) return std::nullopt;
    if (!size->is_constant() || size->now() != 1 || !replace_letter(target, byte_at(*sv, *offset)))
      trace.call(set_bytes, aTHX_ target, trace.advanced(field(*sv, SvPVX(*sv)), *offset), *size);
    stack.replace(3, result);
    return op->op_next;
  }
};

}  // namespace

Next do_strings(const Step& step) { return Strings(step).run(); }

}  // namespace percuda::perl::inplace
