#include "src/specialise/representations.hpp"

#include "src/ir/make.hpp"
#include "src/specialise/typing.hpp"

namespace percuda::specialise {

Representations::Representations(Typing& all)
    : kernel_(all.kernel), arithmetic_(all.arithmetic), arrays_(all.arrays), strings_(all.strings) {}

// Such a value needs no variable.
bool Representations::is_one_whole_array(const Kind& kind) const {
  return kind.sort == Sort::Array && kind.arrays.size() == 1 && kind.rank == kernel_[kind.arrays[0]].rank;
}

// Nothing if a value of the kind needs no variable.
std::optional<ir::Type> Representations::type_of(const Kind& kind, Span span) {
  if (kind.sort == Sort::Nothing || kind.sort == Sort::Code || is_one_whole_array(kind)) return std::nullopt;
  if (kind.sort == Sort::Array) return arrays_.type_of(kind, span);
  if (kind.sort == Sort::Any || kind.sort == Sort::Number) return ir::Handle::Boxed;
  return is_on_heap(kind.sort) ? ir::Type{ir::Handle::List} : arithmetic_.type_of(kind.sort);
}

void Representations::refuse_mixed(const Kind& kind, Span span) {
  if (kind.sort != Sort::Mixed) return;
  if (kind.arrays.empty())
    not_supported(span, "a value that may be a sub or something else", "use a variable for each");
  arrays_.ask_for_lists(kind);
  not_supported(span,
                "a value that may be a number or an array, or arrays of different ranks, in a grid kernel",
                "use `if`, and a variable for each");
}

// The same value, as one of a kind that includes its own.
Value Representations::widen(const Value& value, const Kind& kind, Span span) {
  Value widened = value;
  widened.kind = kind;
  if (is_numeric(kind.sort) || (kind.sort == Sort::Byte && !value.value)) {
    widened.value = arithmetic_.widen(value, kind.sort, span);
  } else if (kind.sort == Sort::Text) {
    widened.value = strings_.as_text(value);
  } else if (kind.sort == Sort::Any) {
    const bool is_taken_as_it_is = value.kind.sort == Sort::Whole && kind.number == Sort::Number;
    widened.value =
        strings_.box(is_taken_as_it_is ? widen(value, {Sort::Number, value.kind.may_be_undef}, span) : value);
  } else if (is_on_heap(kind.sort) && !value.value) {
    widened.value = ir::call(ir::Intrinsic::NoList);
  }
  if (kind.may_be_undef && !value.defined) widened.defined = ir::boolean(true);
  return widened;
}

}  // namespace percuda::specialise
