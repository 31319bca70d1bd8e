#include "runtime/perl/inplace/prefetch.hpp"

namespace percuda::perl::inplace {
namespace {

// A shorter list is likely to be in the processor's cache.
constexpr IV shortest_list = 1 << 13;
constexpr IV items_per_step = 8;
constexpr IV steps = 6;
constexpr std::size_t most_parts = 8;

// Without the `asm`, GCC takes a function that only prefetches for one that does nothing.
void prefetch(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

SV* referent_of(SV* item) { return item && SvROK(item) ? SvRV(item) : nullptr; }

template <class Type>
Type* filled(SV* item, svtype type) {
  SV* const referent = referent_of(item);
  return referent && SvTYPE(referent) == type && referent->sv_u.svu_array ? reinterpret_cast<Type*>(referent)
                                                                          : nullptr;
}

// A missing entry reads as an empty one, as a branch would be mispredicted.
const HE* or_none(const HE* entry) {
  static const HE none{};
  return entry ? entry : &none;
}

template <class Visit>
void for_each_bucket(SV* item, const Prefetches::Walk& walk, const Visit& visit) {
  HV* const record = filled<HV>(item, SVt_PVHV);
  if (!record) return;
  for (const U32 code : walk.fields) visit(or_none(HvARRAY(record)[code & HvMAX(record)]));
}

void fetch(SV** present, Prefetches::Walk* walk) {
  walk->record = referent_of(*present);
  const auto ahead = [&](IV step) { return present[step * items_per_step]; };
  prefetch(ahead(6));
  prefetch(referent_of(ahead(5)));
  if (const SV* const referent = referent_of(ahead(4))) {
    prefetch(SvANY(referent));
    prefetch(referent->sv_u.svu_array);
    prefetch(referent->sv_u.svu_array + most_parts - 1);
  }
  if (AV* const row = filled<AV>(ahead(3), SVt_PVAV)) {
    for (const SV* element : elements_of(row) | std::views::take(most_parts)) prefetch(element);
  }
  for_each_bucket(ahead(3), *walk, [](const HE* entry) { prefetch(entry); });
  for_each_bucket(ahead(2), *walk, [](const HE* entry) {
    prefetch(HeVAL(entry));
    prefetch(or_none(HeNEXT(entry)));
  });
  for_each_bucket(ahead(1), *walk, [](const HE* entry) {
    if (HeVAL(entry)) prefetch(static_cast<const char*>(SvANY(HeVAL(entry))) + offsetof(XPVIV, xiv_iv));
    prefetch(HeVAL(or_none(HeNEXT(entry))));
  });
}

}  // namespace

void Prefetches::look_ahead(const Step& step, const Traced<SV**>& items, const Word& index,
                            const Word& last) {
  // Nothing depends on this guess, so it needs no guard.
  if (!referent_of(items.now()[index.now()]) || last.now() < shortest_list) return;
  Trace& trace = step.trace;
  if (trace.test(trace.compute(Opcode::Add, index, steps * items_per_step), Condition::LessOrEqual, last)) {
    trace.ask(fetch, trace.advanced(items, index), &walks_[step.op]);
  }
}

void Prefetches::note_field(const HV* hash, U32 code) {
  for (auto& [op, walk] : walks_) {
    if (walk.record == reinterpret_cast<const SV*>(hash) && walk.fields.size() < most_parts &&
        std::ranges::count(walk.fields, code) == 0)
      walk.fields.push_back(code);
  }
}

}  // namespace percuda::perl::inplace
