#include "runtime/heap/items.hpp"

#include <cmath>

#include "src/prelude/tower.hpp"

namespace percuda::runtime {

pc::Boxed boxed_item(const pc::List& list, pc::i64 index) {
  switch (list.holds) {
    case pc::Holds::Integers: {
      const pc::i64 item = list.at<pc::i64>(index);
      return item == pc::integer_hole ? pc::box_undef() : pc::box_integer(item);
    }
    case pc::Holds::Fractions: {
      const double item = list.at<double>(index);
      return pc::is_fraction_hole(item) ? pc::box_undef() : pc::box_fraction(item);
    }
    case pc::Holds::Lists: return pc::box_list(list.at<pc::List*>(index));
    default: return pc::unaliased(list.at<pc::Boxed>(index));
  }
}

bool put_item(pc::List& list, pc::i64 index, pc::Boxed value) {
  const bool is_undef = value.tag >= pc::Tag::Undef;
  switch (list.holds) {
    case pc::Holds::Integers:
      list.at<pc::i64>(index) = is_undef ? pc::integer_hole : pc::unbox_signed(value);
      break;
    case pc::Holds::Fractions:
      if (value.tag < pc::Tag::Fraction && pc::magnitude(pc::unbox_integer(value)) > exact_double_limit)
        return false;
      list.at<double>(index) = is_undef ? pc::fraction_hole() : pc::unbox_fraction(value);
      break;
    case pc::Holds::Lists: list.at<pc::List*>(index) = pc::unbox_list(value); break;
    default: list.at<pc::Boxed>(index) = value;
  }
  return true;
}

pc::Boxed among_doubles(double item) {
  const bool is_integer =
      pc::is_whole_below(item, static_cast<double>(full_print_limit)) && (item != 0 || !std::signbit(item));
  return is_integer ? pc::box_integer(static_cast<pc::i64>(item)) : pc::box_fraction(item);
}

pc::Boxed boxed(const Scalar& scalar) {
  if (!scalar) return pc::box_undef();
  return scalar->is_integer() ? pc::box_integer(scalar->as_integer()) : pc::box_fraction(scalar->as_double());
}

Scalar unboxed(pc::Boxed value) {
  if (value.tag >= pc::Tag::Undef) return std::nullopt;
  return value.tag == pc::Tag::Fraction ? Number::fraction(pc::unbox_fraction(value))
                                        : Number::integer(pc::unbox_integer(value));
}

}  // namespace percuda::runtime
