#include "runtime/heap/exchange.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "runtime/heap/items.hpp"
#include "runtime/threads/threads.hpp"
#include "runtime/values/lists.hpp"
#include "runtime/values/nesting.hpp"
#include "runtime/values/rectangles.hpp"
#include "src/core/records.hpp"
#include "src/prelude/text.hpp"
#include "src/prelude/tower.hpp"
#include "src/support/deadline.hpp"

namespace percuda::runtime {
namespace {

// The list's items in one of the compact forms, if it holds just such numbers.
template <class Item>
std::span<Item> compact_items(const pc::List& list) {
  const pc::Holds holds = std::is_same_v<Item, double> ? pc::Holds::Fractions : pc::Holds::Integers;
  return list.holds == holds ? std::span(reinterpret_cast<Item*>(list.items), list.length)
                             : std::span<Item>{};
}

template <class Item>
bool copy_compact(const List& source, const pc::List& target) {
  const auto* items = std::get_if<Bulk<Item>>(&source.items);
  const std::span<Item> room = compact_items<Item>(target);
  if (!items || room.empty()) return false;
  copy_bytes(std::as_bytes(std::span(*items)), reinterpret_cast<std::byte*>(room.data()));
  return true;
}

template <class Item, class Test>
std::optional<List> copy_if_all(std::span<Item> items, const Test& is_plain) {
  Bulk<Item> copy(items.size());
  const auto copy_one = [&, to = copy.data()](std::int64_t at) { return is_plain(to[at] = items[at]); };
  if (!threads::holds_for_all(std::ssize(items), threads::usual_grain, copy_one)) return std::nullopt;
  return List{std::move(copy)};
}

// Nothing unless the list has only numbers that need no second look.
std::optional<List> compact_copy(const pc::List& list, bool guards_rounding) {
  if (list.length == 0 || may_hold_lists(list)) return std::nullopt;
  if (list.holds == pc::Holds::Integers)
    return copy_if_all(compact_items<std::int64_t>(list),
                       [](std::int64_t item) { return item != pc::integer_hole; });
  return copy_if_all(compact_items<double>(list), [=](double item) {
    return !pc::is_fraction_hole(item) && !(guards_rounding && pc::may_hide_integer(item));
  });
}

std::size_t bytes_of_copy(const pc::List& list) {
  return sizeof(Argument) + sizeof(List) + list.length * sizeof(double);
}

Diagnostic guard_failure(Span kernel, Number number) {
  return {.code = Code::Overflow,
          .location = locate(kernel),
          .message = fmt::format("overflow: {} is past 2**53, and its array holds fractions too",
                                 to_exact_string(number)),
          .guess = Guess::DoubleIsExact};
}

Argument container_of(const Survey::Found& source) {
  return source.list ? Argument{source.list} : source.hash;
}

Argument as_given(const Survey::Found& source) { return source.typed ? source.typed : container_of(source); }

}  // namespace

Exchange::Exchange(const ir::Kernel& kernel, const Survey& survey, TextPool& pool, bool keeps_false)
    : kernel_(kernel),
      survey_(survey),
      pool_(pool),
      keeps_false_(keeps_false),
      returned_(make(pc::Holds::Boxed, false, 0)) {
  pool.reserve(survey.text_bytes());
  lists_.reserve(survey.found().size());
  for (const Survey::Found& found : survey.found()) {
    const Rows* const rows = found.list ? found.list->rows.get() : nullptr;
    const std::size_t length = rows ? rows->count : found.list ? length_of(*found.list) : 0;
    lists_.push_back(make_given(found.shape, found.hash != nullptr, length));
    if (const std::optional<Storage> type = survey.shapes()[found.shape].stored_as)
      lists_.back()->store_rule = ir::index_of(*type) + 1;
  }
  for (std::size_t at = 0; at < lists_.size(); ++at) fill(*lists_[at], survey.found()[at]);
}

pc::List* Exchange::make(pc::Holds holds, bool is_hash, std::size_t length) {
  pc::List* const list = heap_.make(heap_, holds, is_hash, static_cast<pc::i64>(length));
  if (!list) throw Error(heap_.problem_at(kernel_.span).value());
  pc::retain(list);
  return list;
}

pc::List* Exchange::make_given(std::size_t shape, bool is_hash, std::size_t length) {
  pc::List* const list = make(static_cast<pc::Holds>(kernel_.lists[shape].holds), is_hash, length);
  list->origin = kernel_.lists[shape].written ? pc::Origin::Argument : pc::Origin::Constant;
  return list;
}

pc::Boxed Exchange::brought_in(const Argument& item) {
  if (const auto* scalar = std::get_if<Scalar>(&item)) return boxed(*scalar);
  if (const auto* text = std::get_if<Text>(&item)) {
    const Scalar number = pool_.as_number(*text);
    return number ? boxed(number) : pc::box_text(pool_.add(*text));
  }
  pc::List* const list = lists_[survey_.find(item).value()];
  pc::retain(list);
  return pc::box_list(list);
}

// Records mostly have the same keys as the one before, in the same order, and then share its table of them.
void Exchange::fill_hash(pc::List& hash, const Survey::Found& source) {
  const auto& entries = source.hash->entries;
  const auto key_of = [](const auto& entry) -> const std::string& { return entry.first; };
  const auto require = [&](bool has_succeeded) {
    if (!has_succeeded) throw Error(heap_.problem_at(kernel_.span).value());
  };
  Layout& last = layouts_[source.shape];
  if (last.source && std::ranges::equal(entries, last.source->entries, {}, key_of, key_of)) {
    Heap::share_keys(hash, *last.hash);
    require(hash.length >= last.hash->length || pc::resize(&hash, last.hash->length));
  } else {
    last = {source.hash.get(), &hash};
    for (const auto& [key, value] : entries) {
      const std::optional<std::size_t> field = pool_.place_of_constant(key);
      const auto spelt = [&, &key = key] {
        return field ? pool_.keys().key_at(static_cast<pc::i64>(*field)) : pc::box_text(pool_.add(key));
      };
      last.places.push_back(pool_.is_left_out(key) ? pc::no_key : pc::add_key(&heap_, &hash, spelt()));
      require(last.places.back() != pc::heap_failed);
    }
  }
  if (source.hash->is_ordered) heap_.keep_order(hash, last.places);
  for (std::size_t at = 0; at < entries.size(); ++at) {
    const pc::i64 place = last.places[at];
    if (place == pc::no_key) continue;
    const Text* const name = std::cmp_equal(place, pool_.class_place().value_or(pc::no_key))
                                 ? std::get_if<Text>(&entries[at].second)
                                 : nullptr;
    hash.at<pc::Boxed>(place) =
        name ? pc::box_text(pool_.add_class(name->bytes)) : brought_in(entries[at].second);
  }
}

void Exchange::fill(pc::List& list, const Survey::Found& source) {
  if (source.hash) return fill_hash(list, source);
  if (!source.list->class_name.empty()) list.class_name = pool_.add_class(source.list->class_name);
  if (source.list->rows) return fill_rows(list, source);
  if (source.has_only_words && list.holds == pc::Holds::Boxed) return fill_texts(list, *source.list->texts);
  if (copy_compact<std::int64_t>(*source.list, list) || copy_compact<double>(*source.list, list)) return;
  fill_items(list, *source.list, 0);
}

void Exchange::fill_texts(pc::List& list, const Texts& texts) {
  const std::size_t first = pool_.add_bytes({texts.bytes.data(), texts.bytes.size()});
  threads::for_each_index(list.length, threads::usual_grain, [&](std::int64_t at) {
    const std::string_view text = texts[at];
    list.at<pc::Boxed>(at) =
        pc::box_text(text.size() <= 1 ? TextPool::word_of_short(text)
                                      : pc::make_text(first + texts.start_of(at), text.size()));
  });
}

void Exchange::fill_items(pc::List& list, const List& source, std::size_t first) {
  const auto* doubles = std::get_if<Bulk<double>>(&source.items);
  for (pc::i64 at = 0; at < list.length; ++at) {
    const pc::Boxed item =
        doubles ? among_doubles((*doubles)[first + at]) : brought_in(item_of(source, first + at));
    if (put_item(list, at, item)) continue;
    failed_guard_ = guard_failure(kernel_.span, Number::integer(pc::unbox_integer(item)));
    return;
  }
}

ArrayPtr Exchange::typed_array_at(pc::u64 address) const {
  ArrayPtr found;
  for (const ArrayPtr& array : typed_) {
    if (!array || reinterpret_cast<pc::u64>(array->host_address()) != address) continue;
    if (found && (found->shape() != array->shape() || found->storage() != array->storage())) {
      fail(Code::Alias, kernel_.span,
           "alias: the kernel returns one of two arrays that start at the same address",
           "pass a copy of one");
    }
    if (!found) found = array;
  }
  return found;
}

void Exchange::guard_rounding(double fraction) {
  if (kernel_.guards_rounding && pc::may_hide_integer(fraction) && !failed_guard_)
    failed_guard_ = guard_failure(kernel_.span, Number::fraction(fraction));
}

Argument Exchange::taken_out(pc::Boxed item, int depth) {
  if (item.tag == pc::Tag::Fraction) guard_rounding(pc::unbox_fraction(item));
  if (pc::is_boolean(item)) {
    const bool is_true = item.bits == pc::true_text;
    if (!keeps_false_) return Scalar{Number::integer(is_true ? 1 : 0)};
    return Text{.bytes = is_true ? "1" : "", .is_false = !is_true, .is_true = is_true};
  }
  if (item.tag == pc::Tag::Text) {
    MemoryBudget::spend(sizeof(Argument) + pool_.text(item.bits).size());
    return Text{std::string(pool_.text(item.bits))};
  }
  if (item.tag == pc::Tag::TypedArray) return typed_array_at(item.bits);
  const pc::List* const list = pc::unbox_list(item);
  if (!list) return unboxed(item);
  if (const auto known = outside_.find(list); known != outside_.end()) return known->second;
  if (list->origin != pc::Origin::Kernel) return as_row(*list);
  if (depth >= deepest_nesting) {
    not_supported(kernel_.span,
                  fmt::format("a result that holds itself, or is nested over {} deep", deepest_nesting),
                  "hand back indices in place of references");
  }
  Argument made = list->is_hash ? Argument{std::make_shared<Hash>(entries_of(*list, depth + 1))}
                                : Argument{std::make_shared<List>(items_of(*list, depth + 1))};
  if (list->references > 1) outside_[list] = made;
  return made;
}

// Of those that the kernel has made for this list alone, and that are compact. The others are null.
std::vector<ListPtr> Exchange::copies_of_rows(const pc::List& list) const {
  std::vector<ListPtr> copies(list.length);
  const pc::List* const sample = list.at<pc::List*>(list.length / 2);
  const std::int64_t grain = threads::usual_grain / ((sample ? sample->length : 0) + 32) + 1;
  threads::for_each_index(list.length, grain, [&](std::int64_t at) {
    const pc::List* const row = list.at<pc::List*>(at);
    if (!row || row->origin != pc::Origin::Kernel || row->references > 1 || row->keys) return;
    if (std::optional<List> copy = compact_copy(*row, kernel_.guards_rounding))
      copies[at] = std::make_shared<List>(std::move(*copy));
  });
  return copies;
}

List Exchange::items_of(const pc::List& list, int depth) {
  Deadline::poll();
  MemoryBudget::spend(bytes_of_copy(list));
  std::optional<List> copy = compact_copy(list, kernel_.guards_rounding);
  List items = copy ? std::move(*copy) : List{};
  items.class_name = class_of(list);
  items.has_holes = has_holes(list);
  if (copy) return items;
  const bool has_rows = list.holds == pc::Holds::Lists && list.length > 0 && depth < deepest_nesting;
  std::vector<ListPtr> rows = has_rows ? copies_of_rows(list) : std::vector<ListPtr>{};
  for (pc::i64 at = 0; at < list.length; ++at) {
    const bool is_copied = has_rows && rows[at];
    if (is_copied) MemoryBudget::spend(bytes_of_copy(*list.at<pc::List*>(at)));
    append(items, is_copied ? Argument{std::move(rows[at])} : taken_out(boxed_item(list, at), depth));
  }
  return items;
}

// Perl's next `each` would go on from there.
void Exchange::refuse_unfinished_iteration(const pc::List& hash) const {
  if (heap_.is_in_iteration(hash))
    not_supported(kernel_.span, "handing back a hash that `each` is part of the way through",
                  "call `keys` on it first");
}

Hash Exchange::entries_of(const pc::List& hash, int depth) {
  Deadline::poll();
  refuse_unfinished_iteration(hash);
  const std::span<const pc::i64> order = heap_.arrangement_of(hash);
  Hash entries{.is_ordered = !order.empty()};
  for (pc::i64 step = 0; step < hash.length; ++step) {
    const pc::i64 place = step < std::ssize(order) ? order[step] : step;
    const pc::Boxed value = boxed_item(hash, place);
    // Only Perl has a use for an object's class.
    if (value.tag == pc::Tag::Missing ||
        (!keeps_false_ && std::cmp_equal(place, pool_.class_place().value_or(pc::no_key))))
      continue;
    const auto& entry =
        entries.entries.emplace_back(pool_.spelling_of(heap_.key_at(hash, place)), taken_out(value, depth));
    core::refuse_handing_back(entry.first, kernel_.span);
    MemoryBudget::spend(sizeof entry + entry.first.size());
  }
  return entries;
}

bool Exchange::is_same(pc::Boxed item, const Argument& before) {
  const auto* text = std::get_if<Text>(&before);
  if (is_reference(before)) return pc::unbox_list(item) == lists_[survey_.find(before).value()];
  if (item.tag == pc::Tag::Text)
    return text && pool_.text(item.bits) == text->bytes && text->is_false == pc::is_boolean(item);
  if (pc::unbox_list(item) || item.tag == pc::Tag::Missing) return false;
  const Scalar old = text ? pool_.as_number(*text) : std::get<Scalar>(before);
  if (!old || item.tag == pc::Tag::Undef) return !old && !text && item.tag == pc::Tag::Undef;
  if (item.tag == pc::Tag::Fraction) {
    // A large integer may be held as a double, and then only a guard can tell whether it was replaced by one.
    if (old->is_integer()) guard_rounding(pc::unbox_fraction(item));
    const bool is_rounded = old->is_integer() && !is_exact_as_double(old->as_integer());
    return !is_rounded && item.bits == pc::bit_cast<pc::u64>(old->as_double());
  }
  return unboxed(item) == (old->is_integer() ? old : unboxed(among_doubles(old->as_double())));
}

bool Exchange::is_unchanged(pc::List& list, const Survey::Found& source) {
  if (source.hash) refuse_unfinished_iteration(list);
  if (!kernel_.lists[source.shape].written) return true;
  if (source.hash ? !heap_.arrangement_of(list).empty() : class_of(list) != source.list->class_name)
    return false;
  if (source.hash) {
    const auto is_given = [&](const auto& entry) { return !pool_.is_left_out(entry.first); };
    std::unordered_map<std::string, pc::Boxed> now;
    for (pc::i64 place = 0; place < list.length; ++place) {
      const pc::Boxed value = boxed_item(list, place);
      if (value.tag == pc::Tag::Missing) continue;

      now.emplace(pool_.spelling_of(heap_.key_at(list, place)), value);
    }
    return std::ssize(now) == std::ranges::count_if(source.hash->entries, is_given) &&
           std::ranges::all_of(source.hash->entries, [&](const auto& entry) {
             const auto found = now.find(entry.first);
             return !is_given(entry) || (found != now.end() && is_same(found->second, entry.second));
           });
  }
  if (source.list->rows) return has_its_rows(list, *source.list->rows);
  bool is_equal = length_of(*source.list) == static_cast<std::size_t>(list.length);
  for (pc::i64 at = 0; is_equal && at < list.length; ++at)
    is_equal = is_same(boxed_item(list, at), item_of(*source.list, at));
  return is_equal;
}

void Exchange::write_typed(const Survey::Found& source) const {
  Array& array = *source.typed;
  const UntypedArrayPtr rectangle = to_rectangle(*source.list);
  if (!rectangle || rectangle->defined || rectangle->values->shape() != array.shape()) {
    fail(Code::OutOfRange, kernel_.span,
         "out of range: a typed array keeps its shape, and holds only numbers",
         "pass a Perl array, which may grow");
  }
  const ArrayPtr stored = rectangle->values->converted(array.storage());
  std::ranges::copy(stored->on_host(Access::Read), array.on_host(Access::Overwrite).begin());
}

std::vector<Argument> Exchange::hand_back(std::span<const ArrayPtr> typed) {
  typed_ = typed;
  const std::vector<Survey::Found>& found = survey_.found();
  for (std::size_t at = 0; at < found.size(); ++at) outside_[lists_[at]] = as_given(found[at]);
  std::vector<Argument> returned;
  returned.reserve(static_cast<std::size_t>(returned_->length));
  for (pc::i64 at = 0; at < returned_->length; ++at)
    returned.push_back(taken_out(boxed_item(*returned_, at), 0));

  // All is taken out before anything is changed, since that may fail.
  std::vector<std::pair<List*, List>> lists;
  std::vector<std::pair<Hash*, Hash>> hashes;
  std::vector<std::pair<Rows*, RowStores>> stores = find_all_stores();
  for (std::size_t at = 0; at < found.size(); ++at) {
    if (is_unchanged(*lists_[at], found[at])) continue;
    if (found[at].list) lists.emplace_back(found[at].list.get(), items_of(*lists_[at], 1));
    if (found[at].hash) hashes.emplace_back(found[at].hash.get(), entries_of(*lists_[at], 1));
  }
  if (failed_guard_) return {};
  const auto swap_contents = [&] {
    for (auto& [list, other] : lists) {
      std::swap(list->items, other.items);
      std::swap(list->class_name, other.class_name);
      std::swap(list->has_holes, other.has_holes);
    }
    for (auto& [hash, other] : hashes) {
      std::swap(hash->entries, other.entries);
      std::swap(hash->is_ordered, other.is_ordered);
    }
  };
  swap_contents();
  try {
    for (const Survey::Found& source : found) {
      const bool may_hold_itself = kernel_.lists[source.shape].written &&
                                   kernel_.lists[source.shape].holds >= ir::ListClass::Holds::Lists;
      if (may_hold_itself) check_nesting(container_of(source));
    }
    for (auto& [list, other] : lists) list->changed = true;
    for (auto& [hash, other] : hashes) hash->changed = true;
    for (const Survey::Found& source : found) {
      if (source.typed && has_changes(source.list)) write_typed(source);
    }
  } catch (...) {
    swap_contents();
    throw;
  }
  std::ranges::for_each(stores, [](auto& pair) { pair.first->stores = std::move(pair.second); });
  return returned;
}

}  // namespace percuda::runtime
