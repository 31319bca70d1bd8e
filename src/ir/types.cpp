#include "src/ir/types.hpp"

#include <array>

namespace percuda::ir {

Range range_of(const Type& type) {
  if (!is_discrete(type)) return {};
  switch (std::get<Primitive>(type)) {
    case Primitive::Bool: return {0, 1};
    case Primitive::I32: return {INT32_MIN, INT32_MAX};
    case Primitive::I64: return {INT64_MIN, INT64_MAX};
    case Primitive::U64: return {0, UINT64_MAX};
    default: return {least_integer, greatest_integer};
  }
}

Primitive type_for(Range range) {
  for (const Primitive type : {Primitive::I32, Primitive::I64, Primitive::U64}) {
    if (range.within(range_of(type))) return type;
  }
  return Primitive::I128;
}

Primitive loaded_type(Storage storage) {
  const StorageInfo& held = info(storage);
  if (held.is_integer) return type_for({held.least, held.greatest});
  return storage == Storage::F64 ? Primitive::F64 : Primitive::F32;
}

Range exact_integers(Primitive fraction) {
  const Int128 limit = fraction == Primitive::F64 ? exact_double_limit : Int128{1} << 24;
  return {-limit, limit};
}

std::string_view name_of(Primitive type) {
  constexpr std::array<std::string_view, 7> names{"bool", "i32", "i64", "u64", "i128", "f32", "f64"};
  return names.at(index_of(type));
}

const OpInfo& info(Op op) {
  using enum OperandRule;
  static constexpr auto ops = std::to_array<OpInfo>({
      {"add", 2, Numbers},
      {"subtract", 2, Numbers},
      {"multiply", 2, Numbers},
      {"add_fits", 2, Integers, true},
      {"subtract_fits", 2, Integers, true},
      {"multiply_fits", 2, Integers, true},
      {"wrap_add", 2, Integers},
      {"wrap_subtract", 2, Integers},
      {"wrap_multiply", 2, Integers},
      {"quotient", 2, Integers},
      {"remainder", 2, Integers},
      {"modulo", 2, Integers},
      {"ratio", 2, Special},
      {"whole_ratio", 2, Integers},
      {"divide", 2, Fractions},
      {"power", 2, Fractions},
      {"square", 2, Fractions},
      {"negate", 1, Fractions},
      {"absolute", 1, Fractions},
      {"truncate", 1, Fractions},
      {"bit_and", 2, Integers},
      {"bit_or", 2, Integers},
      {"bit_xor", 2, Integers},
      {"shift_left", 2, Special},
      {"shift_right", 2, Special},
      {"less", 2, Numbers, true},
      {"less_equal", 2, Numbers, true},
      {"equal", 2, Numbers, true},
      {"not_equal", 2, Numbers, true},
      {"not", 1, Truths, true},
      {"and", 2, Truths, true},
      {"or", 2, Truths, true},
      {"select", 3, Special},
      {"convert", 1, Special},
      {"in_bounds", 2, Integers, true},
      {"from_end", 2, Integers},
      {"row", 2, Special},
      {"load", 2, Special},
  });
  static_assert(ops.size() == index_of(Op::Load) + 1);
  return ops.at(index_of(op));
}

const IntrinsicInfo& info(Intrinsic intrinsic) {
  using enum Primitive;
  using enum Handle;
  constexpr Range lengths{0, Int128{1} << 48};
  static constexpr auto intrinsics = std::to_array<IntrinsicInfo>({
      {"sample", F32},
      {"uniform", F64},
      {"drand48_at", F64},
      {"box", Boxed},
      {"box_undef", Boxed},
      {"box_integer", Boxed},
      {"box_fraction", Boxed},
      {"box_text", Boxed},
      {"box_array", Boxed},
      {"may_be_same", Bool},
      {"tag_of", I64, {-1, 8}},
      {"unbox_signed", I64},
      {"unbox_integer", I128},
      {"unbox_fraction", F64},
      {"unbox_text", U64},
      {"pack_number", I128},
      {"unpack_number", Boxed},
      {"has_bytes", Bool},
      {"text_length", I64, {0, INT32_MAX}},
      {"text_byte", I64, {0, UINT8_MAX}},
      {"is_true", Bool},
      {"text_compare", I64, {-1, 1}},
      {"text_find", I64, {-1, INT32_MAX}},
      {"text_count", I64, {0, INT32_MAX}},
      {"substring", Boxed},
      {"key_place", I64, {0, INT32_MAX}},
      {"place_in_table", I64, {INT32_MIN, INT32_MAX}},
      {"number_in", Boxed},
      {"leading_number_in", Boxed},
      {"boxed_add", Boxed},
      {"boxed_subtract", Boxed},
      {"boxed_multiply", Boxed},
      {"boxed_divide", Boxed},
      {"boxed_modulo", Boxed},
      {"boxed_power", Boxed},
      {"boxed_negate", Boxed},
      {"boxed_absolute", Boxed},
      {"boxed_truncate", Boxed},
      {"boxed_sum", Boxed},
      {"boxed_product", Boxed},
      {"boxed_order", I64, {-1, 2}},
      {"modulus_size", F64},
      {"saturated", I128},
      {"may_hide_integer", Bool},
      {"box_missing", Boxed},
      {"fraction_hole", F64},
      {"is_fraction_hole", Bool},
      {"least", I64},
      {"greatest", I64},
      {"no_list", List},
      {"is_list", Bool},
      {"unbox_list", List},
      {"box_list", Boxed},
      {"box_alias", Boxed},
      {"cell_in", List},
      {"store_rule", I64, {0, UINT8_MAX}},
      {"class_of_array", U64},
      {"unaliased", Boxed},
      {"place_in_hash", I64, {0, INT32_MAX}},
      {"key_count", I64, {0, INT32_MAX}},
      {"length", I64, lengths},
      {"integer_at", I64},
      {"fraction_at", F64},
      {"list_at", List},
      {"boxed_at", Boxed},
  });
  static_assert(intrinsics.size() == index_of(Intrinsic::BoxedAt) + 1);
  return intrinsics.at(index_of(intrinsic));
}

std::string_view name_of(Routine routine) {
  static constexpr auto names = std::to_array<std::string_view>(
      {"new_list",    "set",         "overwrite",     "reserve",     "add",         "pop",
       "shift",       "reach",       "resize",        "splice",      "repeat",      "sort",
       "add_entries", "merge",       "add_key",       "delete_key",  "bless_array", "call_host",
       "build_text",  "texts_since", "collect_texts", "pass",        "offload",     "take",
       "fetch",       "locate",      "allocate",      "has_holes",   "is_on_gpu",   "measure",
       "peek",        "poke",        "launch",        "scan",        "sort_array",  "sync_threads",
       "shuffle",     "shuffle_up",  "shuffle_down",  "shuffle_xor", "ballot"});
  static_assert(names.size() == index_of(Routine::Ballot) + 1);
  return names.at(index_of(routine));
}

}  // namespace percuda::ir
