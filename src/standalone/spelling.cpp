#include "src/standalone/spelling.hpp"

#include <fmt/core.h>

#include "src/emit/identifiers.hpp"
#include "src/ir/types.hpp"
#include "src/schedule/ordered_updates.hpp"

namespace percuda::standalone {
namespace {

std::string with_percents_doubled(std::string_view text) {
  std::string doubled;
  for (const char byte : text) doubled.append(byte == '%' ? 2 : 1, byte);
  return doubled;
}

// The runtime never shows these two, as it runs the cells again in order.
std::string first_words_of(const ir::Fault& fault) {
  if (fault.code == Code::BailOut)
    return "with these values the loop must run on the host, so use the launcher that waits";
  if (fault.text[0] != schedule::nan_in_extreme) return fault.text[0];
  return fault.text[0] + ", so perl's result depends on the order of the cells; --fast gives NaN";
}

}  // namespace

std::string element_type(Storage storage) {
  const bool is_built_in = storage == Storage::F32 || storage == Storage::F64;
  return fmt::format("{}{}", is_built_in ? "" : "pc::", info(storage).c_type);
}

// C has no half float, so one is its bits.
std::string c_type_of(Storage storage) {
  if (storage == Storage::F16) return "uint16_t";
  const StorageInfo& type = info(storage);
  if (!type.is_integer) return storage == Storage::F32 ? "float" : "double";
  return fmt::format("{}int{}_t", type.least < 0 ? "" : "u", 8 * type.bytes);
}

std::string place_of(Span span) {
  const std::optional<Location> place = locate(span);
  return place ? fmt::format("{}:{}:{}: ", place->file, place->line, place->column) : "";
}

std::string numbered(const std::string& name, std::map<std::string, int>& uses) {
  return ++uses[name] == 1 ? name : fmt::format("{}_{}", name, uses[name]);
}

std::string message_of(const emit::FaultSite& site) {
  std::string text = with_percents_doubled(place_of(site.fault->span) + first_words_of(*site.fault));
  for (std::size_t at = 0; at < site.value_types.size(); ++at) {
    text += (ir::is_fraction(site.value_types[at]) ? "%g" : "%d") +
            with_percents_doubled(site.fault->text[at + 1]);
  }
  return emit::as_string_literal(text);
}

}  // namespace percuda::standalone
