#include "runtime/api/list_arguments.hpp"

#include <unordered_map>

#include "runtime/values/nesting.hpp"
#include "runtime/values/rectangles.hpp"

namespace percuda::api {
namespace {

// `rows` says of each row that has been seen whether it is written.
void note_rows(const runtime::List& list, bool written,
               std::unordered_map<const runtime::List*, bool>& rows) {
  if (const auto [seen, is_new] = rows.try_emplace(&list, written); !is_new) {
    if (!written && !seen->second) return;
    fail(Code::Alias, "alias: the kernel writes a list that the call holds in several places",
         "build each row by itself");
  }
  const auto* items = std::get_if<std::vector<runtime::Argument>>(&list.items);
  if (!items) return;
  for (const runtime::Argument& item : *items) {
    if (const auto* row = std::get_if<runtime::ListPtr>(&item)) note_rows(**row, written, rows);
  }
}

}  // namespace

runtime::Argument ListArguments::add(percuda_list& list, bool written) {
  if (for_plain_kernel_) return list.items ? list.items : conversion_of(list).items;
  if (list.rectangle) return list.rectangle;
  Conversion& conversion = conversion_of(list);
  conversion.written |= written;
  const bool stays_text = keeps_text_ && !written && runtime::holds_text(conversion.items);
  if (conversion.rectangle && !stays_text) return conversion.rectangle;
  return conversion.items;
}

ListArguments::Conversion& ListArguments::conversion_of(percuda_list& list) {
  for (Conversion& earlier : conversions_) {
    if (list.items ? earlier.items == list.items : earlier.rectangle == list.rectangle) return earlier;
  }
  return conversions_.emplace_back(
      list.items ? Conversion{&list, list.items, runtime::to_rectangle(*list.items)}
                 : Conversion{&list, runtime::to_list(*list.rectangle), list.rectangle});
}

void ListArguments::check_unshared() const {
  if (for_plain_kernel_ || conversions_.empty()) return;
  std::unordered_map<const runtime::List*, bool> rows;
  for (const Conversion& conversion : conversions_) note_rows(*conversion.items, conversion.written, rows);
}

void ListArguments::deliver() {
  for (const Conversion& conversion : conversions_) {
    if (for_plain_kernel_ && runtime::has_changes(conversion.items)) {
      *conversion.handle = {conversion.items};
    } else if (!for_plain_kernel_ && conversion.written && conversion.rectangle) {
      runtime::assign(*conversion.items, *conversion.rectangle);
    }
  }
}

}  // namespace percuda::api
