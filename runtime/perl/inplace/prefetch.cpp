#include "runtime/perl/inplace/prefetch.hpp"

namespace percuda::perl::inplace {
namespace {

// A shorter list is likely to be in the processor's cache.
constexpr IV shortest_list = 1 << 13;
constexpr IV items_per_step = 3;
constexpr IV steps = 5;
constexpr std::size_t most_fields = 16;

SV* referent_of(SV* item) { return item && SvROK(item) ? SvRV(item) : nullptr; }

// The elements of a row, or the buckets of a record.
template <class Part>
std::span<Part*> parts_of(SV* referent, svtype type) {
  if (!referent || SvTYPE(referent) != type || !referent->sv_u.svu_array) return {};
  const std::size_t count = (type == SVt_PVAV ? AvFILLp(referent) : HvMAX(referent)) + 1;
  return {reinterpret_cast<Part**>(referent->sv_u.svu_array), std::min(count, most_fields)};
}

void fetch(SV** present) {
  const auto ahead = [&](IV step) { return present[step * items_per_step]; };
  __builtin_prefetch(ahead(5));
  __builtin_prefetch(referent_of(ahead(4)));
  if (const SV* const referent = referent_of(ahead(3))) {
    __builtin_prefetch(SvANY(referent));
    __builtin_prefetch(referent->sv_u.svu_array);
  }
  for (const SV* element : parts_of<SV>(referent_of(ahead(2)), SVt_PVAV)) __builtin_prefetch(element);
  for (const HE* entry : parts_of<HE>(referent_of(ahead(2)), SVt_PVHV)) __builtin_prefetch(entry);
  // An empty bucket reads this one instead, as a branch would be mispredicted.
  static const HE none{};
  for (const HE* entry : parts_of<HE>(referent_of(ahead(1)), SVt_PVHV))
    __builtin_prefetch(HeVAL(entry ? entry : &none));
}

}  // namespace

void look_ahead(const Step& step, const Traced<SV**>& items, const Word& index, const Word& last) {
  // Nothing depends on this guess, so it needs no guard.
  if (!referent_of(items.now()[index.now()]) || last.now() < shortest_list) return;
  Trace& trace = step.trace;
  if (trace.test(trace.compute(Opcode::Add, index, steps * items_per_step), Condition::LessOrEqual, last)) {
    trace.call(fetch, trace.advanced(items, index));
  }
}

}  // namespace percuda::perl::inplace
