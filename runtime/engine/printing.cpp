#include "runtime/engine/printing.hpp"

#include <algorithm>

#include "src/ir/fault.hpp"
#include "src/support/format.hpp"

namespace percuda::runtime {
namespace {

Number number_to_print(pc::Boxed value) {
  return value.tag == pc::Tag::Fraction ? Number::fraction(pc::unbox_fraction(value))
                                        : Number::integer(pc::unbox_integer(value));
}

}  // namespace

void print_now(const Call& call, const ir::Message& message, std::span<const pc::Boxed> values) {
  std::vector<Printed> printed;
  for (const pc::Boxed value : values) {
    if (value.tag > pc::Tag::Text) not_supported(message.span, "printing a reference", "print its elements");
    if (value.tag == pc::Tag::Text) {
      printed.emplace_back(std::string(ir::text_in(call.shape.pool, value.bits)));
    } else {
      printed.emplace_back(number_to_print(value));
    }
  }
  const std::string text = format(parse_printf(message.format, message.span), printed);
  if (call.print && *call.print) (*call.print)(message.channel, text);
}

void print_in_order(const Call& call, std::vector<PrintRecord> records, std::uint64_t last_cell) {
  std::ranges::stable_sort(records, {}, &PrintRecord::cell);
  for (const PrintRecord& record : records) {
    if (record.cell <= last_cell) print_now(call, *record.message, record.values);
  }
}

}  // namespace percuda::runtime
