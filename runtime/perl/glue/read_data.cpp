#include "runtime/perl/glue/read_data.hpp"

#include "runtime/perl/glue/array_object.hpp"
#include "runtime/perl/glue/failure.hpp"
#include "runtime/perl/glue/scalars.hpp"

namespace percuda::perl {
namespace {

// The library's limit, which bounds the recursion here too.
constexpr int deepest_nesting = 1000;

template <class Element>
bool read_bare_number(const SV* element, Element& result) {
  if (!is_ordinary(element) || SvPOK(element)) return false;
  // Among doubles, a larger integer would come back with an exponent.
  return read_number_quickly(element, result) &&
         (!std::is_same_v<Element, double> || !SvIOK(element) ||
          (SvIVX(element) < 1'000'000'000'000'000 && SvIVX(element) > -1'000'000'000'000'000));
}

// Null unless each element is a number that the type holds exactly.
template <class Element>
ListHandle list_of_numbers(std::span<SV*> elements, percuda_type type) {
  if (Element first{}; !elements.empty() && !read_bare_number(elements.front(), first)) return {};
  void* memory = nullptr;
  percuda_list* made = nullptr;
  check(percuda_list_of_numbers, type, elements.size(), &memory, &made);
  ListHandle list(made);
  auto* const numbers = static_cast<Element*>(memory);
  for (std::size_t index = 0; index < elements.size(); ++index) {
    prefetch_ahead(elements, index);
    if (!read_bare_number(elements[index], numbers[index])) return {};
  }
  return list;
}

// `path` is that of the string, or of the hash whose key it is.
percuda_text as_bytes(pTHX_ std::string_view text, bool is_utf8, const Path& path) {
  if (is_utf8 && !is_ascii(text)) {
    SV* copy = newSVpvn_flags(text.data(), text.size(), SVs_TEMP | SVf_UTF8);
    if (!sv_utf8_downgrade(copy, TRUE)) {
      fail(path.text() + " has a wide character, and a kernel's strings are bytes",
           "encode it first, as `utf8::encode` does");
    }
    text = text_of(aTHX_ copy);
  }
  return {text.data(), text.size()};
}

[[noreturn]] void refuse_value(pTHX_ SV* sv, const Path& path) {
  std::string help = "pass numbers, strings, and plain arrays and hashes of them";
  if (SvROK(sv) && SvTYPE(SvRV(sv)) == SVt_PVCV) help = "call the sub by its name inside the kernel";
  if (is_skipped_clone(sv)) help = "a PerCUDA::Array belongs to the thread that made it";
  fail("not supported: " + path.text() + " is " + describe(aTHX_ sv) + ", which a kernel cannot take", help);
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

percuda_value DataReader::read(pTHX_ SV* sv, const Path& path) {
  if (sv && SvROK(sv)) return read_reference(aTHX_ sv, path);
  if (sv && TAINTING_get && SvTAINTED(sv))
    fail("not supported: " + path.text() + " is tainted, and a kernel cannot pass that on",
         "untaint it first");
  if (sv && SvIsBOOL(sv) && !SvTRUE_nomg_NN(sv)) return {PERCUDA_VALUE_FALSE};
  if (sv && counts_as_text(aTHX_ sv)) {
    return {PERCUDA_VALUE_TEXT, {.text = as_bytes(aTHX_ text_of(aTHX_ sv), SvUTF8(sv), path)}};
  }
  if (const std::optional<percuda_value> scalar = scalar_value(aTHX_ sv)) return *scalar;
  refuse_value(aTHX_ sv, path);
}

percuda_value DataReader::read_reference(pTHX_ SV* reference, const Path& path) {
  SV* const body = SvRV(reference);
  percuda_array* const typed = array_in_object(reference);
  const bool is_array = SvTYPE(body) == SVt_PVAV;
  if (!typed && (SvOBJECT(body) || (!is_array && SvTYPE(body) != SVt_PVHV)))
    refuse_value(aTHX_ reference, path);

  const std::size_t number = originals_.size();
  if (!path.parent || may_be_shared(reference)) {
    if (const auto [seen, is_new] = numbers_.try_emplace(body, number); !is_new) {
      const percuda_value& value = originals_[seen->second].value;
      if (value.kind != PERCUDA_VALUE_UNDEF) return value;
      fail(path.root().text() + " is cyclic: " + path.text() + " contains itself");
    }
  }
  originals_.push_back(
      {.body = hold(body), .root = path.root(), .has_read_only_part = SvREADONLY(body) != 0});
  if (typed) return originals_.back().value = {PERCUDA_VALUE_ARRAY, {.array = typed}};

  if (path.depth() >= deepest_nesting) {
    fail(path.root().text() + " is nested more than " + std::to_string(deepest_nesting) + " deep");
  }
  if (has_active_magic(body)) {
    fail(path.text() + " is a tied or magical " + (is_array ? "array" : "hash"),
         is_array ? "pass a plain copy: `[@$array]`" : "pass a plain copy: `{%$hash}`");
  }
  if (is_array) {
    read_array(aTHX_ reinterpret_cast<AV*>(body), path, number);
  } else {
    read_hash(aTHX_ reinterpret_cast<HV*>(body), path, number);
  }
  return originals_[number].value;
}

percuda_value DataReader::read_element(pTHX_ SV* element, const Path& path, std::size_t holder) {
  if (!element) return {PERCUDA_VALUE_UNDEF};
  if (has_active_magic(element)) fail(path.text() + " is tied or magical");
  if (SvREADONLY(element)) {
    originals_[holder].has_read_only_part = true;
  } else if (SvREFCNT(element) > 1) {
    if (const auto [seen, is_new] = numbers_.try_emplace(element, holder); !is_new) {
      originals_[holder].shares_an_element = originals_[seen->second].shares_an_element = true;
    }
  }
  return read(aTHX_ element, path);
}

void DataReader::read_array(pTHX_ AV* array, const Path& path, std::size_t number) {
  const std::span<SV*> elements = elements_of(array);
  ListHandle list = list_of_numbers<std::int64_t>(elements, PERCUDA_INT64);
  if (!list) list = list_of_numbers<double>(elements, PERCUDA_FLOAT64);
  if (!list) {
    std::vector<percuda_value> items(elements.size());
    for (std::size_t index = 0; index < items.size(); ++index) {
      prefetch_ahead(elements, index);
      items[index] = read_element(aTHX_ elements[index], {.parent = &path, .index = index}, number);
    }
    percuda_list* made = nullptr;
    check(percuda_list_from_values, items.data(), items.size(), &made);
    list.reset(made);
  }
  originals_[number].value = {PERCUDA_VALUE_LIST, {.list = list.get()}};
  originals_[number].list = std::move(list);
}

void DataReader::read_hash(pTHX_ HV* hash, const Path& path, std::size_t number) {
  if (hash == GvHV(PL_envgv)) originals_[number].has_read_only_part = true;
  std::vector<percuda_entry> entries;
  entries.reserve(HvTOTALKEYS(hash));
  for_each_entry(aTHX_ hash, [&](HE* entry) {
    const percuda_text key = as_bytes(aTHX_ key_of(entry), HeKUTF8(entry), path);
    entries.push_back({key, read_element(aTHX_ HeVAL(entry), {&path, key_of(entry)}, number)});
  });
  percuda_hash* made = nullptr;
  check(percuda_hash_from_entries, entries.data(), entries.size(), &made);
  originals_[number].hash.reset(made);
  originals_[number].value = {PERCUDA_VALUE_HASH, {.hash = made}};
}

}  // namespace percuda::perl
