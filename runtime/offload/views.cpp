#include "runtime/offload/views.hpp"

#include <algorithm>
#include <vector>
#include "runtime/heap/items.hpp"
#include "runtime/offload/image.hpp"

namespace percuda::offload {

using parallel::Holds;

pc::Boxed View::item_at(std::int64_t index) const {
  const pc::List* const holder = holder_of(index);
  const std::int64_t place = plan_.field.value_or(index);
  return holder && place < holder->length ? holder->at<pc::Boxed>(place) : pc::box_missing();
}

bool View::suits(pc::Boxed item) const {
  if (plan_.holds == Holds::Boxed || item.tag == pc::Tag::Missing) return item.tag != pc::Tag::Alias;
  if (item.tag >= pc::Tag::Fraction) return item.tag == pc::Tag::Fraction && plan_.holds == Holds::Fractions;
  return pc::magnitude(pc::unbox_integer(item)) <= INT64_MAX;
}

bool View::claim(Claims& claims) const {
  if (!claims.emplace(&base_, plan_.field.value_or(-1)).second) return false;
  if (!plan_.field) return base_.is_hash;
  if (base_.holds != pc::Holds::Lists) return false;
  for (std::int64_t at = 0; at < base_.length; ++at) {
    const pc::List* const record = holder_of(at);
    if (record &&
        (!record->is_hash || (runtime::is_shared(*record) && !claims.emplace(record, *plan_.field).second)))
      return false;
  }
  return true;
}

pc::List* View::fill(Claims& claims) {
  if (!claim(claims)) return nullptr;
  if (plan_.keys && !keys_) keys_ = heap_.all_keys_of(base_);
  const std::int64_t length = keys_ ? keys_->end() + 1 : base_.length;
  list_ = pc::new_list(&heap_, static_cast<pc::i64>(plan_.holds), false, length);
  pc::List* const list = list_.get();
  for (std::int64_t at = 0; list && at < length; ++at) {
    const pc::Boxed item = item_at(at);
    if (!suits(item) || !runtime::put_item(*list, at, item)) return nullptr;
    pc::retain(pc::referent(item));
  }
  return list;
}

bool View::write_back() {
  const pc::List& list = *list_.get();
  std::vector<std::pair<pc::Boxed, pc::Boxed>> added;
  for (std::int64_t at = 0; at < (keys_ ? keys_->end() : list.length); ++at) {
    const pc::Boxed now = runtime::boxed_item(list, at);
    pc::Boxed before = item_at(at);
    if (plan_.holds == Holds::Fractions && before.tag < pc::Tag::Fraction)
      before = pc::box_fraction(pc::unbox_fraction(before));
    const bool is_hole = plan_.holds != Holds::Boxed && now.tag == pc::Tag::Undef;
    if (is_hole || (now.tag == before.tag && now.bits == before.bits)) continue;

    pc::List& holder = *holder_of(at);
    if (keys_ && before.tag == pc::Tag::Missing) {
      added.emplace_back(keys_->key_at(at), now);
    } else if (const std::int64_t place = plan_.field.value_or(at);
               place < holder.length || pc::resize(&holder, place + 1)) {
      pc::set(&holder, place, now);
    } else {
      return false;
    }
  }
  // The hash has places of its own for new keys, so these come last.
  return std::ranges::all_of(
      added, [&](const auto& entry) { return runtime::Heap::put_entry(base_, entry.first, entry.second); });
}

runtime::ArrayPtr View::table() const {
  auto array = std::make_shared<runtime::Array>(Storage::I64, runtime::Shape{words_of_table(keys_.value())});
  put_table(keys_.value(),
            reinterpret_cast<std::int64_t*>(array->on_host(runtime::Access::Overwrite).data()));
  return array;
}

runtime::ArrayPtr View::new_log() const {
  return std::make_shared<runtime::Array>(Storage::I64, runtime::Shape{size_of_log_});
}

std::int64_t View::add_keys_in(runtime::Array& log) {
  constexpr std::int64_t most_size_of_log = 1 << 20;
  std::int64_t count = 0;
  for (const std::int64_t entry : std::span(
           reinterpret_cast<const std::int64_t*>(log.on_host(runtime::Access::Read).data()), log.size())) {
    if (entry == 0) continue;
    keys_.value().add(heap_.texts().data(),
                      entry % 2 != 0 ? pc::box_text(entry / 2)
                                     : pc::box_integer(entry / 2 - parallel::KeyArrays::integer_bias));
    ++count;
  }
  if (count > size_of_log_ / 8) size_of_log_ = std::min(size_of_log_ * 16, most_size_of_log);
  return count;
}

}  // namespace percuda::offload
