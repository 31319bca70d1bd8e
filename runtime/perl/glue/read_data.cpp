#include "runtime/perl/glue/read_data.hpp"

#include "runtime/perl/glue/all_cores.hpp"
#include "runtime/perl/glue/array_object.hpp"
#include "runtime/perl/glue/classes.hpp"
#include "runtime/perl/glue/failure.hpp"
#include "runtime/perl/glue/scalars.hpp"

#include "src/core/records.hpp"

namespace percuda::perl {
namespace {

// False unless each element is a number that the type holds exactly. It lists those that have another owner.
template <class Element>
bool read_numbers(std::span<SV*> elements, runtime::List& list, std::vector<SV*>& held) {
  held.clear();
  Element number{};
  if (!elements.empty() && !read_bare_number(elements.front(), number)) return false;
  auto& numbers = list.items.emplace<runtime::Bulk<Element>>(elements.size());
  std::atomic<bool> has_held = false;
  const auto read = [&](std::size_t index) {
    prefetch_ahead(elements, index);
    if (!read_bare_number(elements[index], numbers[index])) return false;
    if (SvREFCNT(elements[index]) > 1) has_held.store(true, std::memory_order_relaxed);
    return true;
  };
  if (!holds_for_all(elements.size(), scalars_of_chunk, read)) return false;
  if (has_held)
    std::ranges::copy_if(elements, std::back_inserter(held),
                         [](SV* element) { return SvREFCNT(element) > 1; });
  return true;
}

bool is_only_text(const SV* element) {
  return is_ordinary(element) && SvPOK(element) && !SvNIOKp(element) &&
         (!SvUTF8(element) || is_ascii({SvPVX_const(element), SvCUR(element)}));
}

bool has_digit(std::string_view text) {
  unsigned char found = 0;
  for (const char byte : text) found |= static_cast<unsigned char>(byte - '0') <= 9 ? 1 : 0;
  return found != 0;
}

// Only perl can drop the last count.
void release_unless_last(HeldSv& row) {
  const std::atomic_ref<U32> count(SvREFCNT(row.get()));
  if (U32 seen = count.load(); seen > 1 && count.compare_exchange_strong(seen, seen - 1))
    std::ignore = row.release();
}

// `path` is that of the string, or of the hash whose key it is.
std::string_view as_bytes(pTHX_ std::string_view text, bool is_utf8, const Path& path) {
  if (!is_utf8 || is_ascii(text)) return text;
  SV* copy = newSVpvn_flags(text.data(), text.size(), SVs_TEMP | SVf_UTF8);
  if (!sv_utf8_downgrade(copy, TRUE)) {
    fail(path.text() + " has a wide character, and a kernel's strings are bytes",
         "encode it first, as `utf8::encode` does");
  }
  return text_of(aTHX_ copy);
}

[[noreturn]] void refuse_value(pTHX_ SV* sv, const Path& path) {
  std::string help = "pass numbers, strings, and plain arrays and hashes of them";
  if (SvROK(sv) && SvTYPE(SvRV(sv)) == SVt_PVCV) help = "call the sub by its name inside the kernel";
  if (is_skipped_clone(sv)) help = "a PerCUDA::Array belongs to the thread that made it";
  fail("not supported: " + path.text() + " is " + describe(aTHX_ sv) + ", which a kernel cannot take", help);
}

// For a scalar that is no reference. The text lasts as long as perl's temporaries do.
percuda_value plain_value(pTHX_ SV* sv, const Path& path, bool is_transaction) {
  if (!sv) return {PERCUDA_VALUE_UNDEF};
  if (TAINTING_get && SvTAINTED(sv))
    fail("not supported: " + path.text() + " is tainted, and a kernel cannot pass that on",
         "untaint it first");
  if (SvIsBOOL(sv) && !SvTRUE_nomg_NN(sv)) return {PERCUDA_VALUE_FALSE};
  if (is_transaction && is_dualvar(aTHX_ sv))
    fail("not supported: " + path.text() + " is both a number and other text");
  if (counts_as_text(aTHX_ sv)) {
    const std::string_view bytes = as_bytes(aTHX_ text_of(aTHX_ sv), SvUTF8(sv), path);
    return {PERCUDA_VALUE_TEXT, {.text = {bytes.data(), bytes.size()}}};
  }
  if (const std::optional<percuda_value> scalar = scalar_value(aTHX_ sv)) return *scalar;
  refuse_value(aTHX_ sv, path);
}

// Perl goes through the buckets in an order of its own, which it draws as it first goes through the hash.
template <class Visit>
void for_each_entry_in_order(pTHX_ HV* hash, const Visit& visit) {
  if (HvTOTALKEYS(hash) > 1 && !SvOOK(hash)) hv_iterinit(hash);
  for (std::size_t step = 0; HvARRAY(hash) && step <= HvMAX(hash); ++step) {
    for (HE* entry = HvARRAY(hash)[(step ^ HvRAND_get(hash)) & HvMAX(hash)]; entry; entry = HeNEXT(entry)) {
      if (HeVAL(entry) != &PL_sv_placeholder) visit(entry);
    }
  }
}

}  // namespace

std::string Path::text() const {
  if (!parent) return index ? "$_[" + std::to_string(*index) + "]" : std::string(name);
  std::string text = parent->text();
  if (!text.starts_with('$')) {
    text.front() = '$';
  } else if (!parent->parent && !parent->index) {
    text += "->";
  }
  return text + (index ? "[" + std::to_string(*index) + "]" : "{" + std::string(name) + "}");
}

DataReader::DataReader(const DataFacts* facts, Guests guests, bool is_transaction)
    : facts_(facts),
      fields_(facts ? std::span(facts->fields) : std::span<const Field>{}),
      guests_(std::move(guests)),
      is_transaction_(is_transaction),
      knows_classes_(std::ranges::count(fields_, core::class_key, &Field::key) > 0) {}

// What was read a second time may have closed a cycle, and so may a store in Rows.
DataReader::~DataReader() {
  for (Original& original : originals_) {
    for_each_index(original.rows.size(), rows_of_chunk,
                   [&](std::size_t row) { release_unless_last(original.rows[row]); });
    if (!has_sharing_ && original.rows.empty()) continue;
    if (const auto* list = std::get_if<runtime::ListPtr>(&original.value)) **list = {};
    if (const auto* hash = std::get_if<runtime::HashPtr>(&original.value)) (*hash)->entries.clear();
  }
}

int DataReader::height_of(const Argument& value, int depth, std::vector<int>& heights) const {
  const std::size_t tag = tag_of(value);
  if (tag == 0) return 0;
  int& height = heights[tag - 1];
  if (depth + std::max(height, 1) > runtime::deepest_nesting) {
    fail(originals_[tag - 1].root->text() + " is cyclic, or nested more than " +
         std::to_string(runtime::deepest_nesting) + " deep");
  }
  if (height > 0) return height;
  int below = 0;
  if (const auto* hash = std::get_if<runtime::HashPtr>(&value)) {
    for (const auto& entry : (*hash)->entries)
      below = std::max(below, height_of(entry.second, depth + 1, heights));
  } else if (const auto* items =
                 std::get_if<std::vector<Argument>>(&std::get<runtime::ListPtr>(value)->items)) {
    for (const Argument& item : *items) below = std::max(below, height_of(item, depth + 1, heights));
  }
  return height = below + 1;
}

// Reading follows only one way to what is shared, and another may be longer.
void DataReader::check_nesting() const {
  if (!has_sharing_) return;
  std::vector<int> heights(originals_.size());
  for (const Original& original : originals_) height_of(original.value, 0, heights);
}

percuda_value DataReader::read_argument(pTHX_ SV* sv, const Path& path, DataUse use) {
  ++scalar_count_;
  if (!DataUse::here(use.seen)) return {PERCUDA_VALUE_UNDEF};
  if (!SvROK(sv)) return plain_value(aTHX_ sv, path, is_transaction_);
  const Argument value = read_reference(aTHX_ sv, roots_.emplace_front(path), use);
  if (const auto* list = std::get_if<runtime::ListPtr>(&value))
    return {PERCUDA_VALUE_LIST, {.list = &lists_.emplace_front(*list)}};
  if (const auto* hash = std::get_if<runtime::HashPtr>(&value))
    return {PERCUDA_VALUE_HASH, {.hash = &hashes_.emplace_front(*hash)}};
  return {PERCUDA_VALUE_ARRAY, {.array = array_in_object(sv)}};
}

const Original* DataReader::holder_of(const SV* scalar) const {
  const auto found = numbers_.find(scalar);
  return found == numbers_.end() ? nullptr : &originals_[found->second];
}

Argument DataReader::read_value(pTHX_ SV* sv, const Path& path, DataUse use) {
  return SvROK(sv) ? read_reference(aTHX_ sv, path, use) : read_scalar(aTHX_ sv, path, is_transaction_);
}

Argument DataReader::read_scalar(pTHX_ SV* sv, const Path& path, bool stays_text) {
  const percuda_value value = plain_value(aTHX_ sv, path, stays_text);
  switch (value.kind) {
    case PERCUDA_VALUE_INTEGER: return Scalar{Number::integer(value.as.integer)};
    case PERCUDA_VALUE_UNSIGNED: return Scalar{Number::integer(value.as.unsigned_integer)};
    case PERCUDA_VALUE_REAL: return Scalar{Number::fraction(value.as.real)};
    case PERCUDA_VALUE_FALSE: return runtime::Text{.is_false = true};
    case PERCUDA_VALUE_TEXT:
      return runtime::Text{.bytes = {value.as.text.bytes, value.as.text.size}, .stays_text = stays_text};
    default: return Scalar{};
  }
}

// A kernel that uses classes is given them. Any other sees an object as its array or hash.
void DataReader::check_object(pTHX_ SV* reference, const Path& path, DataUse use) {
  HV* const stash = SvSTASH(SvRV(reference));
  if (DataUse::here(use.named) && !knows_classes_) refuse_value(aTHX_ reference, path);
  if (std::exchange(last_class_, stash) == stash) return;
  const auto has_method = [&](std::string_view name) {
    return gv_fetchmeth_pvn(stash, name.data(), name.size(), -1, 0) != nullptr;
  };
  if (!HvNAME(stash) || (knows_classes_ && HvNAMEUTF8(stash)) || has_unusual_overloading(aTHX_ stash))
    refuse_value(aTHX_ reference, path);
  const bool is_guest = has_overloading(aTHX_ stash) || (facts_ && facts_->minds_classes);
  if (is_guest && (!facts_ || !guests_.add(HvNAME(stash)))) refuse_value(aTHX_ reference, path);
  minds_lifetimes_ |= has_method("DESTROY") || has_method("AUTOLOAD");
}

runtime::HashPtr DataReader::add_opaque(pTHX_ SV* body) {
  auto record = std::make_shared<runtime::Hash>();
  record->entries.emplace_back(core::opaque_key, Scalar{Number::integer(opaques_.size())});
  record->entries.emplace_back(core::class_key,
                               runtime::Text{.bytes = sv_reftype(body, TRUE), .stays_text = true});
  opaques_.push_back(hold(body));
  return record;
}

SV* DataReader::opaque_behind(const runtime::Hash& record) const {
  for (const auto& [key, value] : record.entries) {
    if (key == core::opaque_key)
      return opaques_[static_cast<std::size_t>(std::get<Scalar>(value).value().as_integer())].get();
  }
  return nullptr;
}

bool DataReader::is_opaque(pTHX_ SV* reference) const {
  SV* const body = SvRV(reference);
  if (!facts_ || !facts_->takes_opaque || !SvOBJECT(body) || !HvNAME(SvSTASH(body))) return false;
  return (SvTYPE(body) != SVt_PVAV && SvTYPE(body) != SVt_PVHV) ||
         has_unusual_overloading(aTHX_ SvSTASH(body));
}

// For a sub, or an opaque object.
runtime::HashPtr DataReader::record_for(pTHX_ SV* reference, const Path& path) {
  SV* const body = SvRV(reference);
  if (is_opaque(aTHX_ reference)) return add_opaque(aTHX_ body);
  const bool is_called = facts_ && facts_->calls_code && SvTYPE(body) == SVt_PVCV && !SvOBJECT(body);
  const std::optional<std::size_t> number =
      is_called ? guests_.add(reinterpret_cast<CV*>(body)) : std::nullopt;
  if (!number) refuse_value(aTHX_ reference, path);
  return std::make_shared<runtime::Hash>(
      runtime::Hash{{{core::key_of_callback(*number), Scalar{Number::integer(1)}}}});
}

// That of the next original, before it is opened.
Argument DataReader::first_value(pTHX_ SV* reference, const Path& path, bool is_record) {
  SV* const body = SvRV(reference);
  const std::size_t tag = originals_.size() + 1;
  const bool has_class = SvOBJECT(body) && knows_classes_ && !is_record;
  if (!is_record && SvTYPE(body) == SVt_PVAV)
    return std::make_shared<runtime::List>(
        runtime::List{.tag = tag, .class_name = has_class ? HvNAME(SvSTASH(body)) : ""});
  runtime::HashPtr hash = is_record ? record_for(aTHX_ reference, path) : std::make_shared<runtime::Hash>();
  hash->tag = tag;
  if (has_class)
    hash->entries.emplace_back(core::class_key,
                               runtime::Text{.bytes = HvNAME(SvSTASH(body)), .stays_text = true});
  return hash;
}

Argument DataReader::read_reference(pTHX_ SV* reference, const Path& path, DataUse use) {
  SV* const body = SvRV(reference);
  percuda_array* const typed = SvOBJECT(body) ? array_in_object(reference) : nullptr;
  const bool is_record =
      !typed && ((SvTYPE(body) != SVt_PVAV && SvTYPE(body) != SVt_PVHV) || is_opaque(aTHX_ reference));
  if (!typed && !is_record && SvOBJECT(body)) check_object(aTHX_ reference, path, use);
  has_typed_array_ |= typed != nullptr;
  minds_lifetimes_ |= SvWEAKREF(reference) != 0;

  std::size_t number = originals_.size();
  if (!path.parent || may_be_shared(reference)) number = numbers_.try_emplace(body, number).first->second;
  if (number == originals_.size()) {
    Argument value = typed ? Argument{typed->memory} : first_value(aTHX_ reference, path, is_record);
    originals_.push_back({.body = hold(body), .value = std::move(value), .root = &path.root()});
  } else if (originals_[number].is_being_read) {
    fail(path.root().text() + " is cyclic: " + path.text() + " contains itself");
  } else {
    has_sharing_ = true;
  }
  // What is reached again may be needed for more.
  if (const DataUse all = use | originals_[number].use; !typed && all != originals_[number].use) {
    originals_[number].use = all;
    if (DataUse::here(all.opened) && !is_record) read_contents(aTHX_ path, number);
  }
  if (typed && path.parent && typed->memory->is_borrowed()) refuse_value(aTHX_ reference, path);
  return originals_[number].value;
}

void DataReader::read_contents(pTHX_ const Path& path, std::size_t number) {
  SV* const body = originals_[number].body.get();
  const bool is_array = SvTYPE(body) == SVt_PVAV;
  if (path.depth >= runtime::deepest_nesting)
    fail(path.root().text() + " is nested more than " + std::to_string(runtime::deepest_nesting) + " deep");
  if (has_active_magic(body)) {
    fail(path.text() + " is a tied or magical " + (is_array ? "array" : "hash"),
         is_array ? "pass a plain copy: `[@$array]`" : "pass a plain copy: `{%$hash}`");
  }
  originals_[number].has_read_only_part |= SvREADONLY(body) || body == as_sv(GvHV(PL_envgv));
  originals_[number].is_being_read = true;
  if (is_array) {
    read_array(aTHX_ reinterpret_cast<AV*>(body), path, number);
  } else {
    read_hash(aTHX_ reinterpret_cast<HV*>(body), path, number);
  }
  originals_[number].is_being_read = false;
  originals_[number].was_read = true;
}

void DataReader::note_held(const SV* element, std::size_t holder) {
  Original& own = originals_[holder];
  own.has_held_element = true;
  const auto [seen, is_new] = numbers_.try_emplace(element, holder);
  Original& other = originals_[std::exchange(seen->second, holder)];
  const bool is_read_again = &other == &own ? own.was_read : other.body == own.body;
  if (!is_new && !is_read_again) own.shares_an_element = other.shares_an_element = true;
}

Argument DataReader::read_element(pTHX_ SV* element, const Path& path, std::size_t holder) {
  if (!element) return Scalar{};
  if (is_ordinary(element) && !SvROK(element)) return read_cell(aTHX_ element, path);
  if (has_active_magic(element)) fail(path.text() + " is tied or magical");
  originals_[holder].has_held_element |= SvWEAKREF(element) != 0;
  originals_[holder].has_read_only_part |= SvREADONLY(element) != 0;
  originals_[holder].has_match_position |= has_match_position(element);
  if (SvREFCNT(element) > 1 && !SvREADONLY(element)) note_held(element, holder);
  return read_value(aTHX_ element, path, originals_[holder].use.inside());
}

void DataReader::read_array(pTHX_ AV* array, const Path& path, std::size_t number) {
  const std::span<SV*> elements = elements_of(array);
  runtime::List& list = *std::get<runtime::ListPtr>(originals_[number].value);
  scalar_count_ += elements.size();
  list = {.tag = list.tag, .class_name = list.class_name};
  originals_[number].rows.clear();
  if (read_rows(aTHX_ elements, path, number) || read_texts(elements, number)) return;
  if (std::vector<SV*> held;
      read_numbers<std::int64_t>(elements, list, held) || read_numbers<double>(elements, list, held)) {
    for (SV* element : held) note_held(element, number);
    return;
  }
  auto& items = list.items.emplace<std::vector<Argument>>();
  items.reserve(elements.size());
  for (std::size_t index = 0; index < elements.size(); ++index) {
    prefetch_ahead(elements, index);
    items.push_back(read_element(aTHX_ elements[index], path.at(index), number));
  }
}

// False unless they are many strings, which the kernel only reads.
bool DataReader::read_texts(std::span<SV*> elements, std::size_t number) {
  constexpr std::size_t fewest_texts = 64;
  const DataUse use = originals_[number].use;
  if (elements.size() < fewest_texts || DataUse::here(use.stored | use.moved) ||
      !is_only_text(elements.front()))
    return false;
  runtime::Texts texts{.ends = runtime::Bulk<std::size_t>(elements.size()), .stay_text = is_transaction_};
  const auto measure = [&](std::size_t index) {
    prefetch_ahead(elements, index);
    return is_only_text(elements[index]) && (texts.ends[index] = SvCUR(elements[index]), true);
  };
  if (!holds_for_all(elements.size(), scalars_of_chunk, measure)) return false;
  std::partial_sum(texts.ends.begin(), texts.ends.end(), texts.ends.begin());
  texts.bytes.resize(texts.ends.back());
  std::atomic<bool> has_digits = false;
  // A chunk is about a huge page, so that threads do not wait for each other's faults.
  const auto grain =
      static_cast<std::int64_t>(runtime::huge_page_bytes / (texts.bytes.size() / elements.size() + 64));
  for_each_index(elements.size(), grain + 1, [&](std::size_t index) {
    const std::string_view text(SvPVX_const(elements[index]), texts[index].size());
    std::ranges::copy(text, texts.bytes.data() + texts.start_of(index));
    if (!has_digits.load(std::memory_order_relaxed) && has_digit(text)) has_digits = true;
  });
  texts.has_digits = has_digits;
  std::get<runtime::ListPtr>(originals_[number].value)->texts =
      std::make_shared<runtime::Texts>(std::move(texts));
  return true;
}

void DataReader::read_hash(pTHX_ HV* hash, const Path& path, std::size_t number) {
  if (is_transaction_ && SvREADONLY(hash)) fail("not supported: " + path.text() + " is a locked hash");
  auto& entries = std::get<runtime::HashPtr>(originals_[number].value)->entries;
  entries.resize(SvOBJECT(hash) && knows_classes_ ? 1 : 0);
  if (DataUse::here(originals_[number].use.whole)) {
    if (is_transaction_ && HvRITER_get(hash) != -1)
      fail("not supported: `each` is part of the way through " + path.text());
    entries.reserve(HvTOTALKEYS(hash) + entries.size());
    const auto read_entry = [&](HE* entry) {
      const std::string_view key = as_bytes(aTHX_ key_of(entry), HeKUTF8(entry), path);
      if (key == core::class_key)
        fail("not supported: " + path.text() + " has a key that is reserved for classes");
      entries.emplace_back(key, read_element(aTHX_ HeVAL(entry), path.under(key), number));
    };
    std::get<runtime::HashPtr>(originals_[number].value)->is_ordered = true;
    for_each_entry_in_order(aTHX_ hash, read_entry);
  } else {
    entries.reserve(std::min<std::size_t>(HvTOTALKEYS(hash), fields_.size()) + entries.size());
    for (const Field& field : fields_) {
      if (SV* value = value_under(hash, field))
        entries.emplace_back(field.key, read_element(aTHX_ value, path.under(field.key), number));
    }
  }
  scalar_count_ += entries.size();
}

}  // namespace percuda::perl
