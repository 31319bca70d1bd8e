#include "runtime/perl/inplace/hashes.hpp"

#include "runtime/perl/inplace/prefetch.hpp"

namespace percuda::perl::inplace {
namespace {

SV* value_by_bytes(pTHX_ HV* hash, std::string_view key, U32 code, IV makes_it) {
  const HE* const entry = entry_under(hash, key, code);
  if (!makes_it) return entry ? HeVAL(entry) : nullptr;
  // A store has perl forget that the key once came as characters.
  if (entry && !HeKWASUTF8(entry)) return HeVAL(entry);
  return *static_cast<SV**>(
      hv_common_key_len(hash, key.data(), key.size(), HV_FETCH_LVALUE | HV_FETCH_JUST_SV, nullptr, code));
}

SV* value_by_text(pTHX_ HV* hash, SV* key, IV makes_it) {
  if (SvUTF8(key) || SvCUR(key) > I32_MAX) {
    const HE* const entry = hv_fetch_ent(hash, key, makes_it, 0);
    return entry ? HeVAL(entry) : nullptr;
  }
  const std::string_view bytes(SvPVX_const(key), SvCUR(key));
  return value_by_bytes(aTHX_ hash, bytes,
                        SvIsCOW_shared_hash(key) ? SvSHARED_HASH(key) : hash_code(aTHX_ bytes), makes_it);
}

SV* value_by_number(pTHX_ HV* hash, IV key, IV makes_it) {
  std::array<char, 24> digits{};
  const std::string_view bytes(digits.begin(), std::to_chars(digits.begin(), digits.end(), key).ptr);
  return value_by_bytes(aTHX_ hash, bytes, hash_code(aTHX_ bytes), makes_it);
}

// Hashes share one copy of each key with each other, and with literals.
HEK* shared_key(const Step& step, const Item& key) {
  if (key.kind != Item::Kind::Sv || !key.is_literal) return nullptr;
  SV* const sv = step.scalars.literal(key);
  return SvIsCOW_shared_hash(sv) ? SvSHARED_HEK_FROM_PV(SvPVX_const(sv)) : nullptr;
}

// Perl orders the entries of a bucket at random, so a branch between two would be mispredicted.
std::optional<Traced<SV*>> at_front_of_bucket(const Step& step, const Traced<HV*>& hash, HEK* key) {
  Trace& trace = step.trace;
  const auto buckets = step.field(hash, HvARRAY(hash));
  if (trace.is(buckets, nullptr)) return std::nullopt;
  const Word last = trace.load(step.in_body(hash, HvMAX(hash)));
  auto entry = trace.load(trace.element(buckets, trace.compute(Opcode::And, last, HEK_HASH(key) & I32_MAX)));
  if (trace.is(entry, nullptr)) return std::nullopt;
  if (HeNEXT(entry)) {
    entry = Traced<HE*>(trace.select_if_equal(Word(step.field(entry, HeKEY_hek(entry))), Word(Traced(key)),
                                              Word(entry), Word(step.field(entry, HeNEXT(entry)))));
    if (trace.is(entry, nullptr)) return std::nullopt;
  }
  if (!trace.is(step.field(entry, HeKEY_hek(entry)), key)) return std::nullopt;
  return step.field(entry, HeVAL(entry));
}

}  // namespace

std::optional<Traced<SV*>> look_up(const Step& step, const Traced<HV*>& hash, const Item& key,
                                   bool makes_it) {
  dTHXa(step.my_perl);
  Scalars& scalars = step.scalars;
  if (HEK* const shared = shared_key(step, key)) {
    step.recording.prefetches().note_field(hash, HEK_HASH(shared));
    auto value = scalars.is_exact() ? at_front_of_bucket(step, hash, shared) : std::nullopt;
    if (value) return value;
  }
  const auto by = [&](auto function, const auto& operand) {
    return makes_it ? step.trace.call(function, aTHX_ hash, operand, 1)
                    : step.trace.ask(function, aTHX_ hash, operand, 0);
  };
  if (const auto text = scalars.string(key, true)) return by(value_by_text, *text);
  const std::optional<Item> number = scalars.value_of(key);
  const bool is_whole = number && (number->kind == Item::Kind::Integer ||
                                   (number->kind == Item::Kind::Unsigned && scalars.number(*number)));
  return is_whole ? std::optional(by(value_by_number, number->word())) : std::nullopt;
}

std::optional<Traced<HV*>> class_named(const Step& step, const Item& name) {
  dTHXa(step.my_perl);
  const auto cache = step.read(PL_stashcache);
  const auto entry = step.trace.is(cache, nullptr) ? std::nullopt : look_up(step, cache, name, false);
  const auto address =
      entry && !step.trace.is(*entry, nullptr) ? step.scalars.integer(Item::sv(*entry)) : std::nullopt;
  return address ? std::optional(Traced<HV*>(*address)) : std::nullopt;
}

}  // namespace percuda::perl::inplace
