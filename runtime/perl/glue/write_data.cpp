#include "runtime/perl/glue/write_data.hpp"

#include "runtime/perl/glue/all_cores.hpp"
#include "runtime/perl/glue/array_object.hpp"
#include "runtime/perl/glue/stores.hpp"
#include "src/core/records.hpp"
#include "src/support/overloaded.hpp"

namespace percuda::perl {
namespace {

// As a dualvar is. The kernel was given only its number.
bool is_number_with_own_text(pTHX_ SV* sv) {
  return sv && SvPOK(sv) && !counts_as_text(aTHX_ sv) && (!SvIsBOOL(sv) || SvTRUE_nomg_NN(sv));
}

// Setting it again would lose its taint, and whether it is characters or bytes.
bool holds_text(pTHX_ SV* sv, std::string_view bytes) {
  if (!counts_as_text(aTHX_ sv)) return false;
  if (!SvUTF8(sv)) return text_of(aTHX_ sv) == bytes;
  return bytes_cmp_utf8(reinterpret_cast<const U8*>(bytes.data()), bytes.size(),
                        reinterpret_cast<const U8*>(SvPVX(sv)), SvCUR(sv)) == 0;
}

template <class Value>
void store_number(pTHX_ SV*& slot, Value number, bool keeps_strings) {
  constexpr bool is_real = std::is_same_v<Value, NV>;
  if (is_real && slot && is_just(slot, SVf_NOK | SVp_NOK)) return store(aTHX_ slot, number);
  if (slot && SvPOK(slot)) {
    const HeldSv fresh(new_scalar(aTHX_ number));
    const bool stood_for_it =
        is_number_with_own_text(aTHX_ slot)
            ? is_exact_integer(static_cast<NV>(number)) && holds_real(aTHX_ slot, static_cast<NV>(number))
            : !keeps_strings && sv_eq(slot, fresh.get());
    if (stood_for_it) return;
    sv_set_undef(slot);
  }
  if (is_real && is_exact_integer(number)) return store(aTHX_ slot, static_cast<IV>(number));
  // A large integer that merely rounds to the double must not stay.
  if (is_real && slot && SvIOK(slot)) sv_set_undef(slot);
  store(aTHX_ slot, number);
}

// Where that takes none of perl's functions.
bool try_to_overwrite(SV* slot, std::int64_t number) {
  if (!slot || !is_just(slot, SVf_IOK | SVp_IOK)) return false;
  SvIV_set(slot, number);
  return true;
}

bool try_to_overwrite(SV* slot, double number) {
  if (!slot || !is_just(slot, SVf_NOK | SVp_NOK))
    return is_exact_integer(number) && try_to_overwrite(slot, static_cast<std::int64_t>(number));
  SvNV_set(slot, number);
  return true;
}

void store_scalar(pTHX_ SV*& slot, const Scalar& scalar, bool keeps_strings) {
  if (!scalar) {
    slot ? sv_set_undef(slot) : static_cast<void>(slot = newSV(0));
  } else if (!scalar->is_integer()) {
    store_number(aTHX_ slot, NV{scalar->as_double()}, keeps_strings);
  } else if (scalar->as_integer() <= IV_MAX) {
    store_number(aTHX_ slot, static_cast<IV>(scalar->as_integer()), keeps_strings);
  } else {
    store_number(aTHX_ slot, scalar->as_integer(), keeps_strings);
  }
}

template <class Item>
bool is_undef(const Item& item) {
  if constexpr (std::is_same_v<Item, Argument>)
    return std::holds_alternative<Scalar>(item) && !std::get<Scalar>(item);
  return false;
}

void store_text(pTHX_ SV* target, const runtime::Text& text) {
  if (text.is_false || text.is_true) return sv_setsv_mg(target, boolSV(text.is_true));
  if (holds_text(aTHX_ target, text.bytes)) return;
  sv_setpvn_mg(target, text.bytes.data(), text.bytes.size());
  SvUTF8_off(target);
}

void bless(pTHX_ SV* body, const std::string& name) {
  HV* const stash = gv_stashpvn(name.data(), static_cast<U32>(name.size()), GV_ADD);
  if (!SvOBJECT(body) || SvSTASH(body) != stash) sv_bless(HeldSv(newRV_inc(body)).get(), stash);
}

void bless(pTHX_ HV* hash, const Argument& class_name) {
  bless(aTHX_ as_sv(hash), std::get<runtime::Text>(class_name).bytes);
}

// The entries are sorted by some low bits of their keys' hashes, so there is a number of buckets for which
// perl can list them so. The hash has no others.
void put_in_order(pTHX_ HV* hash, const runtime::Hash& wanted) {
  constexpr std::size_t fewest_buckets = 8;
  constexpr std::size_t most_buckets = std::size_t{1} << 30;
  std::vector<HE*> entries;
  for (const auto& [key, value] : wanted.entries) {
    if (key != core::class_key)
      entries.push_back(static_cast<HE*>(hv_common(hash, nullptr, key.data(), key.size(), 0, 0, nullptr, 0)));
  }
  if (entries.size() < 2 || entries.size() != HvTOTALKEYS(hash)) return;
  std::size_t buckets = std::bit_ceil(std::max(entries.size(), fewest_buckets));
  const auto bucket_of = [&](const HE* entry) { return HeHASH(entry) & (buckets - 1); };
  while (buckets < most_buckets && !std::ranges::is_sorted(entries, {}, bucket_of)) buckets *= 2;
  if (buckets > HvMAX(hash) + 1) hv_ksplit(hash, static_cast<IV>(buckets));
  hv_iterinit(hash);
  std::fill_n(HvARRAY(hash), HvMAX(hash) + 1, nullptr);
  HvMAX(hash) = buckets - 1;
  for (HE* const entry : entries | std::views::reverse)
    HeNEXT(entry) = std::exchange(HvARRAY(hash)[bucket_of(entry)], entry);
  hv_rand_set(hash, 0);
}

void delete_other_keys(pTHX_ HV* hash, const runtime::Hash& entries) {
  std::unordered_set<std::string_view> kept;
  for (const auto& entry : entries.entries) kept.insert(entry.first);
  std::vector<SV*> keys;
  for_each_entry(aTHX_ hash, [&](HE* entry) {
    if (!kept.contains(key_of(entry))) keys.push_back(hv_iterkeysv(entry));
  });
  for (SV* key : keys) hv_delete_ent(hash, key, G_DISCARD, 0);
}

}  // namespace

bool is_changed(const Original& original) {
  if (const auto* list = std::get_if<runtime::ListPtr>(&original.value))
    return (*list)->changed || ((*list)->rows && !(*list)->rows->stores.places.empty());
  const auto* hash = std::get_if<runtime::HashPtr>(&original.value);
  return hash && (*hash)->changed;
}

void DataWriter::write_back(pTHX) {
  for (const Original& original : given_.originals()) {
    if (!is_changed(original)) continue;
    if (const auto* list = std::get_if<runtime::ListPtr>(&original.value)) {
      if ((*list)->rows) store_in_rows(aTHX_ original.rows, (*list)->rows->stores);
      if ((*list)->changed) fill(aTHX_ reinterpret_cast<AV*>(original.body.get()), **list);
    } else {
      auto* const hash = reinterpret_cast<HV*>(original.body.get());
      const runtime::Hash& entries = *std::get<runtime::HashPtr>(original.value);
      update(aTHX_ hash, entries, DataUse::here(original.use.whole));
      if (entries.is_ordered) put_in_order(aTHX_ hash, entries);
    }
  }
  numbers_.finish(aTHX);
}

template <class Item>
void DataWriter::store_in(pTHX_ SV*& slot, const Item& item) {
  if constexpr (!std::is_same_v<Item, Argument>) {
    store_number(aTHX_ slot, item, given_.keeps_strings());
  } else if (slot) {
    set(aTHX_ slot, item);
  } else {
    slot = make(aTHX_ item);
  }
}

void DataWriter::store_in_rows(pTHX_ std::span<const HeldSv> rows, const runtime::RowStores& stores) {
  std::vector<Field> fields;
  fields.reserve(stores.keys.size());
  for (const std::string& key : stores.keys) fields.push_back(field_named(aTHX_ key));
  const auto store_one = [&](runtime::RowStores::Place place, const auto& value) {
    SV* const row = rows[place.row].get();
    if (SvTYPE(row) == SVt_PVAV) {
      auto* const array = reinterpret_cast<AV*>(row);
      const auto length = std::max<std::int64_t>(AvFILLp(array), static_cast<std::int64_t>(place.index)) + 1;
      return store_in(aTHX_ resized(aTHX_ array, length)[place.index], value);
    }
    auto* const hash = reinterpret_cast<HV*>(row);
    const Field& field = fields[place.index];
    if constexpr (std::is_same_v<decltype(value), const Argument&>) {
      if (field.key == core::class_key) return bless(aTHX_ hash, value);
    }
    SV* const old = value_under(hash, field);
    SV* slot = old;
    store_in(aTHX_ slot, value);
    if (!old) hv_store(hash, field.key.data(), static_cast<I32>(field.key.size()), slot, field.hash);
  };
  scalar_count_ += stores.places.size();
  match(stores.values.items, [&](const auto& values) {
    for (std::size_t at = 0; at < values.size(); ++at) store_one(stores.places[at], values[at]);
  });
}

// An element that is there already stays the same Perl scalar.
void DataWriter::fill(pTHX_ AV* array, const runtime::List& list) {
  if (!list.class_name.empty()) bless(aTHX_ as_sv(array), list.class_name);
  const std::size_t first_added = elements_of(array).size();
  const auto fill_from = [&]<class Item, class Allocator>(const std::vector<Item, Allocator>& items) {
    scalar_count_ += items.size();
    if (numbers_.add(aTHX_ array, list)) return;
    const std::span<SV*> slots = resized(aTHX_ array, std::ssize(items));
    if constexpr (std::is_arithmetic_v<Item>) {
      const auto overwrite = [&](std::size_t index) {
        prefetch_ahead(slots, index);
        return try_to_overwrite(slots[index], items[index]);
      };
      if (slots.size() > scalars_of_chunk && holds_for_all(slots.size(), scalars_of_chunk, overwrite)) return;
    }
    for (std::size_t index = 0; index < slots.size(); ++index) {
      prefetch_ahead(slots, index);
      if (slots[index] || !is_undef(items[index]) || (!list.has_holes && index >= first_added))
        store_in(aTHX_ slots[index], items[index]);
    }
  };
  std::visit(fill_from, list.items);
}

void DataWriter::fill_new(pTHX_ HV* hash, const runtime::Hash& entries) {
  constexpr std::size_t most_fields = 32;
  scalar_count_ += entries.entries.size();
  if (entries.entries.size() > most_fields) hv_ksplit(hash, std::ssize(entries.entries));
  for (std::size_t at = 0; at < entries.entries.size(); ++at) {
    const auto& [key, value] = entries.entries[at];
    if (key == core::class_key) {
      bless(aTHX_ hash, value);
      continue;
    }
    SV* const made = make(aTHX_ value);
    if (at < most_fields && at >= last_keys_.size()) last_keys_.resize(at + 1, field_named(aTHX_ ""));
    if (at < most_fields && last_keys_[at].key != key) last_keys_[at] = field_named(aTHX_ key);
    hv_store(hash, key.data(), static_cast<I32>(key.size()), made,
             at < most_fields ? last_keys_[at].hash : 0);
  }
}

// Unless it is whole, the kernel had only the entries under its constant keys.
void DataWriter::update(pTHX_ HV* hash, const runtime::Hash& entries, bool is_whole) {
  scalar_count_ += entries.entries.size();
  std::size_t key_count = 0;
  for (const auto& [key, value] : entries.entries) {
    if (key == core::class_key) {
      bless(aTHX_ hash, value);
      continue;
    }
    set(aTHX_ * hv_fetch(hash, key.data(), static_cast<I32>(key.size()), TRUE), value);
    ++key_count;
  }
  if (static_cast<std::size_t>(HvUSEDKEYS(hash)) == key_count) return;
  if (is_whole) return delete_other_keys(aTHX_ hash, entries);
  for (const Field& field : given_.fields()) {
    const auto is_it = [&](const auto& entry) { return entry.first == field.key; };
    if (std::ranges::none_of(entries.entries, is_it) && value_under(hash, field))
      hv_delete(hash, field.key.data(), static_cast<I32>(field.key.size()), G_DISCARD);
  }
}

void DataWriter::assign(pTHX_ SV* target, const Argument& value) {
  set(aTHX_ target, value);
  numbers_.finish(aTHX);
}

SV* DataWriter::new_value(pTHX_ const Argument& value) {
  SV* const made = make(aTHX_ value);
  numbers_.finish(aTHX);
  return made;
}

void DataWriter::set(pTHX_ SV* target, const Argument& value) {
  if (const auto* scalar = std::get_if<Scalar>(&value))
    return store_scalar(aTHX_ target, *scalar, given_.keeps_strings());
  if (const auto* text = std::get_if<runtime::Text>(&value)) return store_text(aTHX_ target, *text);
  const HeldSv body(body_for(aTHX_ value));
  if (!SvROK(target) || SvRV(target) != body.get()) sv_setrv_inc_mg(target, body.get());
}

SV* DataWriter::make(pTHX_ const Argument& value) {
  SV* made = nullptr;
  match(
      value, [&](const Scalar& scalar) { store_scalar(aTHX_ made, scalar, true); },
      [&](const runtime::Text& text) {
        made = text.is_false || text.is_true ? newSVsv(boolSV(text.is_true))
                                             : newSVpvn(text.bytes.data(), text.bytes.size());
      },
      [&](const auto&) { made = newRV_noinc(body_for(aTHX_ value)); });
  return made;
}

// What was made stays alive, as nothing that refers to it is written twice.
template <class Container, class Make>
SV* DataWriter::body_once(const std::shared_ptr<Container>& container, const Make& make_body) {
  if (container->tag != 0) return SvREFCNT_inc_simple_NN(given_.body_of(container->tag, container->row));
  if (container.use_count() == 1) return make_body();
  if (const auto known = made_.find(container.get()); known != made_.end())
    return SvREFCNT_inc_simple_NN(known->second);
  SV* const body = make_body();
  made_.emplace(container.get(), body);
  return body;
}

SV* DataWriter::body_of_typed(pTHX_ const runtime::ArrayPtr& array) {
  SV*& body = made_[array.get()];
  if (body) return SvREFCNT_inc_simple_NN(body);
  const auto given = std::ranges::find_if(given_.originals(), [&](const Original& original) {
    const auto* typed = std::get_if<runtime::ArrayPtr>(&original.value);
    return typed && *typed == array;
  });
  if (given == given_.originals().end()) {
    body = SvRV(new_array_object(aTHX_ ArrayHandle(new percuda_array{array})));
  } else {
    const Loan* const loan = loan_of(given->body.get());
    body = loan ? loan->lender.get() : given->body.get();
  }
  return SvREFCNT_inc_simple_NN(body);
}

SV* DataWriter::body_for(pTHX_ const Argument& reference) {
  if (const auto* typed = std::get_if<runtime::ArrayPtr>(&reference)) return body_of_typed(aTHX_ * typed);
  if (const auto* list = std::get_if<runtime::ListPtr>(&reference)) {
    return body_once(*list, [&] {
      AV* const array = newAV();
      fill(aTHX_ array, **list);
      return as_sv(array);
    });
  }
  const auto& entries = std::get<runtime::HashPtr>(reference);
  return body_once(entries, [&] {
    if (SV* const object = given_.has_opaques() ? given_.opaque_behind(*entries) : nullptr)
      return SvREFCNT_inc_simple_NN(object);
    HV* const hash = newHV();
    fill_new(aTHX_ hash, *entries);
    if (entries->is_ordered) put_in_order(aTHX_ hash, *entries);
    return as_sv(hash);
  });
}

}  // namespace percuda::perl
