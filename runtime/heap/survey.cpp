#include "runtime/heap/survey.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "runtime/threads/threads.hpp"
#include "runtime/values/lists.hpp"
#include "runtime/values/rectangles.hpp"
#include "src/prelude/tower.hpp"
#include "src/support/overloaded.hpp"

namespace percuda::runtime {
namespace {

// Below this, a tree's levels share a shape, so that a deeper tree needs no new compile.
constexpr int most_levels = 6;

// These two keys come first in a hash that has them.
std::string_view host_key_of(const Hash& hash) {
  if (hash.entries.empty() || !core::is_key_of_host(hash.entries.front().first)) return {};
  return hash.entries.front().first;
}

std::string class_name_of(const Hash& hash) {
  const std::size_t at = host_key_of(hash).empty() ? 0 : 1;
  const bool has_one = at < hash.entries.size() && hash.entries[at].first == core::class_key;
  const Text* const name = has_one ? std::get_if<Text>(&hash.entries[at].second) : nullptr;
  return name ? name->bytes : "";
}

template <class Key>
std::optional<std::size_t> place_in(const std::unordered_map<const Key*, std::size_t>& places,
                                    const Key* key) {
  const auto found = places.find(key);
  return found == places.end() ? std::nullopt : std::optional(found->second);
}

template <class Item, class Test>
bool has_item(const Bulk<Item>& items, const Test& test) {
  return !threads::holds_for_all(std::ssize(items), threads::usual_grain,
                                 [&, first = items.data()](std::int64_t at) { return !test(first[at]); });
}

bool is_long_factor(double number) {
  return std::fabs(number) >= 0x1p26 && pc::is_whole_below(number, 0x1p53);
}

}  // namespace

std::vector<ListShape> Survey::shapes_for_signature() const {
  std::vector<ListShape> shapes = shapes_;
  for (ListShape& shape : shapes) {
    shape.items.long_factors &= shape.items.fractions;
    for (auto& [field, contents] : shape.fields) contents.long_factors &= contents.fractions;
  }
  return shapes;
}

std::optional<std::size_t> Survey::find(const Argument& reference) const {
  if (const std::size_t tag = tag_of(reference)) return tag < tagged_.size() ? tagged_[tag] : std::nullopt;
  return match(
      reference, [&](const ListPtr& list) { return place_in(lists_, list.get()); },
      [&](const HashPtr& hash) { return place_in(hashes_, hash.get()); },
      [&](const ArrayPtr& array) { return place_in(typed_arrays_, array.get()); },
      [](const auto&) { return std::optional<std::size_t>{}; });
}

std::size_t Survey::add(const Argument& reference) { return visit(reference, std::nullopt); }

Contents& Survey::contents_at(const Place& place) {
  return place.field ? shapes_[place.shape].fields[*place.field] : shapes_[place.shape].items;
}

std::size_t Survey::shape_for(bool is_hash, std::optional<Storage> stored_as,
                              const std::optional<Place>& place, std::string_view host_key) {
  const auto suits = [&](std::size_t shape) {
    return shapes_[shape].is_hash == is_hash && shapes_[shape].stored_as == stored_as &&
           host_keys_[shape] == host_key;
  };
  if (place) {
    const std::vector<std::size_t>& known = contents_at(*place).shapes;
    if (const auto same = std::ranges::find_if(known, suits); same != known.end()) return *same;
    for (std::size_t shape = place->shape + 1; place->depth >= most_levels && shape-- > 0;) {
      if (suits(shape)) return shape;
    }
  }
  shapes_.push_back({.is_hash = is_hash, .stored_as = stored_as});
  host_keys_.emplace_back(host_key);
  return shapes_.size() - 1;
}

void Survey::note_class(std::size_t shape, const std::string& name) {
  if (pool_.class_place()) shapes_[shape].classes.insert(name);
}

std::size_t Survey::visit(const Argument& reference, const std::optional<Place>& place) {
  if (const std::optional<std::size_t> known = find(reference)) return *known;
  const std::size_t number = found_.size();
  Found made = match(
      reference, [](const ListPtr& list) { return Found{list}; },
      [](const HashPtr& hash) {
        return Found{nullptr, hash};
      },
      [](const ArrayPtr& array) { return Found{.list = to_list({array}), .typed = array}; },
      [](const auto&) -> Found {
        fail(Code::Type, "a plain kernel takes a Perl array as a list, not as a rectangle");
      });
  if (made.typed) typed_arrays_[made.typed.get()] = number;
  if (const std::size_t tag = tag_of(reference)) {
    if (tag >= tagged_.size()) tagged_.resize(2 * tag);
    tagged_[tag] = number;
  } else {
    (made.list ? lists_[made.list.get()] : hashes_[made.hash.get()]) = number;
  }
  const std::optional<Storage> stored_as = made.typed ? made.typed->storage()
                                           : place    ? shapes_[place->shape].stored_as
                                                      : std::nullopt;
  made.shape = shape_for(made.hash != nullptr, stored_as, place, made.hash ? host_key_of(*made.hash) : "");
  note_class(made.shape, made.hash ? class_name_of(*made.hash) : made.list->class_name);
  found_.push_back(made);

  const Place inside{made.shape, std::nullopt, place ? place->depth + 1 : 0};
  if (made.list) visit_items(*made.list, inside);
  if (made.list && made.list->texts) found_[number].has_only_words = visit_texts(*made.list, inside);
  if (made.list && made.list->rows) found_[number].row_shape = visit_rows(*made.list->rows, inside);
  if (!made.hash) return number;
  std::vector<bool> is_present(pool_.constant_key_count());
  for (const auto& [key, value] : made.hash->entries) {
    if (pool_.is_left_out(key)) continue;
    const std::optional<std::size_t> field = pool_.place_of_constant(key);
    if (field) is_present[*field] = true;
    note(value, {inside.shape, field, inside.depth});
  }
  note_missing(inside.shape, is_present);
  return number;
}

void Survey::note_missing(std::size_t shape, const std::vector<bool>& is_present) {
  for (std::size_t field = 0; field < is_present.size(); ++field) {
    if (!is_present[field]) shapes_[shape].fields[field].missing = true;
  }
}

// Gives whether none of them looks like a number.
bool Survey::visit_texts(const List& list, const Place& place) {
  const Texts& texts = *list.texts;
  const auto holds_for_each = [&](const auto& test) {
    return threads::holds_for_all(std::ssize(texts.ends), threads::usual_grain / 8,
                                  [&](std::int64_t at) { return test(texts[at]); });
  };
  if (!holds_for_each([](std::string_view text) { return !parse_number(text); })) {
    for (std::size_t at = 0; at < texts.ends.size(); ++at) note(item_of(list, at), place);
    return false;
  }
  contents_at(place).texts = true;
  text_bytes_ += texts.bytes.size();
  has_fraction_in_text_ |= texts.has_digits && !holds_for_each(std::not_fn(core::may_hold_fraction));
  return true;
}

// Gives their shape.
std::size_t Survey::visit_rows(const Rows& rows, const Place& place) {
  const std::size_t shape = shape_for(rows.are_records, std::nullopt, place);
  note_shape(shape, place);
  note_class(shape, rows.class_name);
  if (!rows.are_records) {
    visit_items(rows.cells, {shape, std::nullopt, place.depth + 1});
    return shape;
  }
  std::vector<bool> is_present(pool_.constant_key_count());
  std::vector<Place> columns;
  for (const std::string& key : rows.keys) {
    columns.push_back({shape, pool_.place_of_constant(key), place.depth + 1});
    if (columns.back().field) is_present[*columns.back().field] = true;
  }
  const auto& cells = std::get<std::vector<Argument>>(rows.cells.items);
  for (std::size_t at = 0; at < cells.size(); ++at) note(cells[at], columns[at % columns.size()]);
  if (pool_.class_place() && !rows.class_name.empty()) {
    is_present[*pool_.class_place()] = true;
    note(Text{.bytes = rows.class_name, .stays_text = true}, {shape, pool_.class_place(), place.depth + 1});
  }
  note_missing(shape, is_present);
  return shape;
}

void Survey::visit_items(const List& list, const Place& place) {
  match(
      list.items,
      [&](const Bulk<std::int64_t>& items) {
        contents_at(place).integers |= !items.empty();
        contents_at(place).wide_integers |=
            has_item(items, [](std::int64_t item) { return item == INT64_MIN; });
      },
      [&](const Bulk<double>& items) {
        Contents& contents = contents_at(place);
        contents.fractions |= !items.empty();
        contents.integers = contents.integers || has_item(items, [](double item) {
                              return item != 0 && pc::is_whole_below(item, 0x1p53);
                            });
        contents.long_factors =
            contents.long_factors ||
            (contents.integers && has_item(items, [](double item) { return is_long_factor(item); }));
      },
      [&](const std::vector<Argument>& items) {
        for (const Argument& item : items) note(item, place);
      });
}

void Survey::note(const Scalar& scalar, Contents& contents) {
  contents.undef |= !scalar;
  if (!scalar) return;
  (scalar->is_integer() ? contents.integers : contents.fractions) = true;
  contents.long_factors |= is_long_factor(scalar->as_double());
  contents.wide_integers |=
      scalar->is_integer() && (scalar->as_integer() > INT64_MAX || scalar->as_integer() == INT64_MIN);
}

void Survey::note(const Argument& item, const Place& place) {
  if (const auto* scalar = std::get_if<Scalar>(&item)) return note(*scalar, contents_at(place));
  if (const auto* text = std::get_if<Text>(&item)) {
    if (const Scalar number = pool_.as_number(*text)) return note(number, contents_at(place));
    contents_at(place).texts = true;
    text_bytes_ += text->bytes.size();
    has_fraction_in_text_ = has_fraction_in_text_ || core::may_hold_fraction(text->bytes);
    return;
  }
  const std::size_t number = visit(item, place);
  note_shape(found_[number].shape, place);
}

void Survey::note_shape(std::size_t shape, const Place& place) {
  std::vector<std::size_t>& shapes = contents_at(place).shapes;
  const auto at = std::ranges::lower_bound(shapes, shape);
  if (at == shapes.end() || *at != shape) shapes.insert(at, shape);
}

}  // namespace percuda::runtime
