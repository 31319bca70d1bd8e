// Closures for calls of the prelude's functions on strings, boxed values and lists.

#include <tuple>
#include <utility>

#include "runtime/heap/heap.hpp"
#include "runtime/interp/machine.hpp"
#include "src/prelude/random.hpp"
#include "src/prelude/text.hpp"
#include "src/prelude/tower.hpp"

namespace percuda::interp {
namespace {

using Operands = std::vector<ir::ExprPtr>;

template <class Value>
auto compile_operand(Machine& machine, const ir::Expr& operand) {
  if constexpr (std::is_same_v<Value, const pc::u8*> || std::is_same_v<Value, const pc::i64*>) {
    return [array = compile<View>(machine, operand)] {
      return reinterpret_cast<Value>(array().memory->elements);
    };
  } else {
    return compile<Value>(machine, operand);
  }
}

template <class... Parameters, std::size_t... At>
auto compile_operands([[maybe_unused]] Machine& machine, [[maybe_unused]] const Operands& operands,
                      std::index_sequence<At...>) {
  return std::make_tuple(compile_operand<Parameters>(machine, *operands[At])...);
}

// A callable that evaluates the operands and passes them to the function. GCC 12 hangs if it captures a pack.
template <class Result, class... Parameters>
auto bound(Machine& machine, const Operands& operands, Result (*function)(Parameters...)) {
  auto codes = compile_operands<Parameters...>(machine, operands, std::index_sequence_for<Parameters...>{});
  return [function, codes] {
    return std::apply([&](const auto&... code) { return function(code()...); }, codes);
  };
}

template <class Result, class... Parameters>
Step performed(Machine& machine, const Operands& operands, Span span, Result (*function)(Parameters...)) {
  return machine.step([call = bound(machine, operands, function), &machine, span] {
    bool has_succeeded = true;
    if constexpr (std::is_void_v<Result>) {
      call();
    } else {
      has_succeeded = call();
    }
    if (has_succeeded) return goes_on;
    machine.call().end_with(machine.call().heap->problem_at(span).value());
    return has_failed;
  });
}

// The function takes the heap before the operands, and gives an integer.
template <class... Parameters>
Step asked_of_heap(Machine& machine, const ir::Perform& perform, Span span,
                   pc::i64 (*function)(pc::Heap*, Parameters...)) {
  auto codes =
      compile_operands<Parameters...>(machine, perform.operands, std::index_sequence_for<Parameters...>{});
  return machine.step([function, codes, answer = machine.variable<pc::i64>(perform.result.value()),
                       heap = machine.call().heap, span] {
    *answer = std::apply([&](const auto&... code) { return function(heap, code()...); }, codes);
    if (*answer == pc::heap_failed) throw Error(heap->problem_at(span).value());
    return goes_on;
  });
}

// The last operand is an item.
template <class Item>
Step performed_on_item(Machine& machine, const ir::Perform& perform, Span span) {
  const auto step = [&](auto function) { return performed(machine, perform.operands, span, function); };
  switch (perform.routine) {
    case ir::Routine::Set: return step(&pc::set<Item>);
    case ir::Routine::Add: return step(pc::add<Item>);
    case ir::Routine::Pop: return step(pc::pop<Item>);
    case ir::Routine::Shift: return step(pc::shift<Item>);
    default: return step(pc::reach<Item>);
  }
}

Step compile_new_list(Machine& machine, const ir::Perform& perform, Span span) {
  return machine.step([made = machine.variable<pc::List*>(perform.result.value()), heap = machine.call().heap,
                       span, holds = compile<pc::i64>(machine, *perform.operands[0]),
                       is_hash = compile<bool>(machine, *perform.operands[1]),
                       length = compile<pc::i64>(machine, *perform.operands[2])] {
    pc::replace_held(*made, pc::new_list(heap, holds(), is_hash(), length()));
    if (!*made) throw Error(heap->problem_at(span).value());
    return goes_on;
  });
}

}  // namespace

AnyCode compile_intrinsic(Machine& machine, const ir::Expr& expr) {
  const auto code = [&]<class Result, class... Parameters>(Result (*function)(Parameters...)) -> AnyCode {
    return machine.closure<Result>(bound(machine, expr.operands, function));
  };
  using enum ir::Intrinsic;
  switch (std::get<ir::Intrinsic>(expr.node)) {
    case Sample: return compile_sample(machine, expr);
    case Uniform: return code(pc::uniform);
    case Drand48At: return code(pc::drand48_at);
    case Box: return code(pc::box);
    case BoxUndef: return code(pc::box_undef);
    case BoxInteger: return code(pc::box_integer);
    case BoxFraction: return code(pc::box_fraction);
    case BoxText: return code(pc::box_text);
    case BoxArray: return code(static_cast<pc::Boxed (*)(const pc::u8*)>(pc::box_array));
    case MayBeSame: return code(pc::may_be_same);
    case TagOf: return code(pc::tag_of);
    case UnboxSigned: return code(pc::unbox_signed);
    case UnboxInteger: return code(pc::unbox_integer);
    case UnboxFraction: return code(pc::unbox_fraction);
    case UnboxText: return code(pc::unbox_text);
    case PackNumber: return code(pc::pack_number);
    case UnpackNumber: return code(pc::unpack_number);
    case HasBytes: return code(pc::has_bytes);
    case TextLength: return code(pc::text_length);
    case TextByte: return code(pc::text_byte);
    case IsTrue: return code(pc::is_true);
    case TextCompare: return code(pc::text_compare);
    case TextFind: return code(pc::text_find);
    case TextCount: return code(pc::text_count);
    case Substring: return code(pc::substring);
    case KeyPlace: return code(pc::key_place);
    case NumberIn: return code(pc::number_in);
    case LeadingNumberIn: return code(pc::leading_number_in);
    case BoxedAdd: return code(pc::boxed_add);
    case BoxedSubtract: return code(pc::boxed_subtract);
    case BoxedMultiply: return code(pc::boxed_multiply);
    case BoxedDivide: return code(pc::boxed_divide);
    case BoxedModulo: return code(pc::boxed_modulo);
    case BoxedPower: return code(pc::boxed_power);
    case BoxedNegate: return code(pc::boxed_negate);
    case BoxedAbsolute: return code(pc::boxed_absolute);
    case BoxedTruncate: return code(pc::boxed_truncate);
    case BoxedSum: return code(pc::boxed_sum);
    case BoxedProduct: return code(pc::boxed_product);
    case BoxedOrder: return code(pc::boxed_order);
    case ModulusSize: return code(pc::modulus_size);
    case Saturated: return code(pc::saturated);
    case MayHideInteger: return code(pc::may_hide_integer);
    case Least: return code(pc::least);
    case Greatest: return code(pc::greatest);
    case BoxMissing: return code(pc::box_missing);
    case PlaceInHash: return code(pc::place_in_hash);
    case PlaceInTable: return code(pc::place_in_table);
    case KeyCount: return code(pc::key_count);
    case FractionHole: return code(pc::fraction_hole);
    case IsFractionHole: return code(pc::is_fraction_hole);
    case NoList: return code(pc::no_list);
    case IsList: return code(pc::is_list);
    case UnboxList: return code(pc::unbox_list);
    case BoxList: return code(pc::box_list);
    case BoxAlias: return code(pc::box_alias);
    case CellIn: return code(pc::cell_in);
    case StoreRule: return code(pc::store_rule);
    case ClassOfArray: return code(pc::class_of_array);
    case Unaliased: return code(pc::unaliased);
    case Length: return code(pc::length);
    case IntegerAt: return code(pc::integer_at);
    case FractionAt: return code(pc::fraction_at);
    case ListAt: return code(pc::list_at);
    case BoxedAt: break;
  }
  return code(pc::boxed_at);
}

Step compile_routine(Machine& machine, const ir::Perform& perform, Span span) {
  const auto step = [&](auto function) { return performed(machine, perform.operands, span, function); };
  switch (perform.routine) {
    case ir::Routine::NewList: return compile_new_list(machine, perform, span);
    case ir::Routine::Overwrite: return step(pc::overwrite);
    case ir::Routine::Reserve: return step(pc::reserve);
    case ir::Routine::Resize: return step(pc::resize);
    case ir::Routine::Splice: return step(pc::splice);
    case ir::Routine::Repeat: return step(pc::repeat);
    case ir::Routine::Sort: return step(pc::sort);
    case ir::Routine::AddEntries: return step(pc::add_entries);
    case ir::Routine::Merge: return step(pc::merge);
    case ir::Routine::DeleteKey: return step(pc::delete_key);
    case ir::Routine::BlessArray: return step(pc::bless_array);
    case ir::Routine::CallHost: return step(pc::call_host);
    case ir::Routine::AddKey: return asked_of_heap(machine, perform, span, pc::add_key);
    case ir::Routine::BuildText: return asked_of_heap(machine, perform, span, pc::build_text);
    case ir::Routine::TextsSince: return asked_of_heap(machine, perform, span, pc::texts_since);
    case ir::Routine::CollectTexts: return asked_of_heap(machine, perform, span, pc::collect_texts);
    default: break;
  }
  const ir::Type& item = perform.operands.back()->type;
  if (item == ir::Type{ir::Handle::List}) return performed_on_item<pc::List*>(machine, perform, span);
  if (item == ir::Type{ir::Handle::Boxed}) return performed_on_item<pc::Boxed>(machine, perform, span);
  if (item == ir::Type{ir::Primitive::F64}) return performed_on_item<double>(machine, perform, span);
  return performed_on_item<pc::i64>(machine, perform, span);
}

}  // namespace percuda::interp
