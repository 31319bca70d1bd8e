#include "runtime/perl/glue/write_data.hpp"

#include "runtime/perl/glue/array_object.hpp"
#include "runtime/perl/glue/failure.hpp"
#include "runtime/perl/glue/stores.hpp"

namespace percuda::perl {
namespace {

// A list's doubles stand for its integers too, as far as perl prints the two alike.
bool is_exact_integer(double number) {
  return std::fabs(number) < 1e15 && static_cast<double>(static_cast<IV>(number)) == number;
}

// A scalar that has the number already is left alone, but "1.50" must not stay in place of 1.5.
template <class Number>
void forget_other_spelling(pTHX_ SV* sv, Number number) {
  if (!sv || !SvPOK(sv)) return;
  const HeldSv fresh(new_scalar(aTHX_ number));
  if (!sv_eq(sv, fresh.get())) sv_set_undef(sv);
}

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

template <class Number>
void store_number(pTHX_ SV*& slot, Number number) {
  if (is_number_with_own_text(aTHX_ slot) && is_exact_integer(static_cast<NV>(number)) &&
      holds_real(aTHX_ slot, static_cast<NV>(number)))
    return;
  forget_other_spelling(aTHX_ slot, number);
  if (std::is_same_v<Number, NV> && is_exact_integer(number))
    return store(aTHX_ slot, static_cast<IV>(number));
  // A large integer that merely rounds to the double must not stay.
  if (std::is_same_v<Number, NV> && slot && SvIOK(slot)) sv_set_undef(slot);
  store(aTHX_ slot, number);
}

template <class Number>
void fill_with_numbers(pTHX_ std::span<SV*> slots, const Number* numbers) {
  for (std::size_t index = 0; index < slots.size(); ++index) {
    prefetch_ahead(slots, index);
    store_number(aTHX_ slots[index], numbers[index]);
  }
}

void check_writable(const Original& original) {
  if (original.has_read_only_part) {
    fail("the kernel changes " + original.root.text() + ", which is read-only, or has a part that is");
  }
  if (original.shares_an_element) {
    fail("alias: the kernel changes " + original.root.text() +
             ", which has an element that is in several places",
         "pass a copy");
  }
}

bool has_one_of(pTHX_ const Original& original, const std::vector<SV*>& sorted) {
  const auto is_one = [&](SV* element) { return std::ranges::binary_search(sorted, element); };
  if (sorted.empty()) return false;
  if (original.list)
    return std::ranges::any_of(elements_of(reinterpret_cast<AV*>(original.body.get())), is_one);
  bool found = false;
  for_each_entry(aTHX_ reinterpret_cast<HV*>(original.body.get()),
                 [&](HE* entry) { found |= is_one(HeVAL(entry)); });
  return found;
}

void delete_other_keys(pTHX_ HV* hash, const std::unordered_set<std::string_view>& kept) {
  std::vector<SV*> keys;
  for_each_entry(aTHX_ hash, [&](HE* entry) {
    if (!kept.contains(key_of(entry))) keys.push_back(hv_iterkeysv(entry));
  });
  for (SV* key : keys) hv_delete_ent(hash, key, G_DISCARD, 0);
}

}  // namespace

percuda_value item_of(const percuda_list* list, std::size_t index) {
  percuda_value item{};
  check(percuda_list_item, list, index, &item);
  return item;
}

void DataWriter::write_back(pTHX_ std::span<SV* const> aliases) {
  const auto is_changed = [](const Original& original) { return percuda_value_changed(&original.value); };
  std::vector<SV*> sorted(aliases.begin(), aliases.end());
  std::ranges::sort(sorted);
  for (const Original& original : originals_) {
    if (!is_changed(original)) continue;
    check_writable(original);
    if (has_one_of(aTHX_ original, sorted)) {
      fail("alias: the kernel changes " + original.root.text() + ", which has an element that is in @_ too",
           "copy the arguments first, with a signature or `my (...) = @_`");
    }
  }
  for (const Original& original : originals_) {
    if (!is_changed(original)) continue;
    if (original.list) {
      fill(aTHX_ reinterpret_cast<AV*>(original.body.get()), original.list.get());
    } else {
      fill(aTHX_ reinterpret_cast<HV*>(original.body.get()), original.hash.get());
    }
  }
}

void DataWriter::fill(pTHX_ AV* array, const percuda_list* list) {
  const std::span<SV*> slots = resized(aTHX_ array, static_cast<std::int64_t>(percuda_list_size(list)));
  const void* numbers = nullptr;
  switch (percuda_list_numbers(list, &numbers)) {
    case PERCUDA_INT64: return fill_with_numbers(aTHX_ slots, static_cast<const IV*>(numbers));
    case PERCUDA_FLOAT64: return fill_with_numbers(aTHX_ slots, static_cast<const NV*>(numbers));
    default: break;
  }
  for (std::size_t index = 0; index < slots.size(); ++index) {
    const percuda_value item = item_of(list, index);
    if (!slots[index] && item.kind == PERCUDA_VALUE_UNDEF) continue;
    if (!slots[index]) slots[index] = newSV(0);
    assign(aTHX_ slots[index], item);
  }
}

void DataWriter::fill(pTHX_ HV* hash, const percuda_hash* entries) {
  const bool had_keys = HvUSEDKEYS(hash) > 0;
  std::unordered_set<std::string_view> keys;
  for (std::size_t index = 0; index < percuda_hash_size(entries); ++index) {
    percuda_entry entry{};
    check(percuda_hash_entry, entries, index, &entry);
    assign(aTHX_ * hv_fetch(hash, entry.key.bytes, static_cast<I32>(entry.key.size), TRUE), entry.value);
    if (had_keys) keys.emplace(entry.key.bytes, entry.key.size);
  }
  if (had_keys && HvUSEDKEYS(hash) > keys.size()) delete_other_keys(aTHX_ hash, keys);
}

void DataWriter::assign(pTHX_ SV* target, percuda_value value) {
  const std::unique_ptr<percuda_value, Releaser<percuda_value_release>> owned(&value);
  switch (value.kind) {
    case PERCUDA_VALUE_UNDEF: return sv_set_undef(target);
    case PERCUDA_VALUE_INTEGER: return store_number(aTHX_ target, IV{value.as.integer});
    case PERCUDA_VALUE_UNSIGNED: return store(aTHX_ target, Int128{value.as.unsigned_integer});
    case PERCUDA_VALUE_REAL: return store_number(aTHX_ target, NV{value.as.real});
    case PERCUDA_VALUE_FALSE: return sv_setsv_mg(target, &PL_sv_no);
    case PERCUDA_VALUE_TEXT:
      if (holds_text(aTHX_ target, {value.as.text.bytes, value.as.text.size})) return;
      sv_setpvn_mg(target, value.as.text.bytes, value.as.text.size);
      SvUTF8_off(target);
      return;
    default: break;
  }
  SV* const body = body_for(aTHX_ value);
  if (!SvROK(target) || SvRV(target) != body) sv_setrv_inc_mg(target, body);
}

SV* DataWriter::body_for(pTHX_ percuda_value& value) {
  if (bodies_.empty()) {
    for (const Original& original : originals_) {
      SV* const body = original.body.get();
      const Loan* const loan = original.value.kind == PERCUDA_VALUE_ARRAY ? loan_of(body) : nullptr;
      bodies_.emplace(percuda_value_identity(&original.value), loan ? loan->lender.get() : body);
    }
  }
  SV*& body = bodies_[percuda_value_identity(&value)];
  if (body) return body;

  if (value.kind == PERCUDA_VALUE_ARRAY) {
    body = SvRV(new_array_object(aTHX_ ArrayHandle(std::exchange(value, {}).as.array)));
  } else if (value.kind == PERCUDA_VALUE_LIST) {
    body = made_.emplace_back(as_sv(newAV())).get();
    fill(aTHX_ reinterpret_cast<AV*>(body), value.as.list);
  } else {
    body = made_.emplace_back(as_sv(newHV())).get();
    fill(aTHX_ reinterpret_cast<HV*>(body), value.as.hash);
  }
  return body;
}

}  // namespace percuda::perl
