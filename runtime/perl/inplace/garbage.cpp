#include "runtime/perl/inplace/garbage.hpp"

namespace percuda::perl::inplace {
namespace {

// Perl notes that a class has none as it frees an object.
bool has_no_destructor(pTHX_ HV* stash) {
  const mro_meta* const meta = HvNAME(stash) ? HvAUX(stash)->xhv_mro_meta : nullptr;
  return meta && meta->destroy_gen != 0 && meta->destroy_gen == PL_sub_generation && !meta->destroy;
}

// Follows what would go with some values. It gives up on deep data, and on much that is shared.
class InertnessTest {
 public:
  bool releases_inertly(pTHX_ SV* sv, int depth) {
    if (SvTYPE(sv) <= SVt_PVNV && !SvROK(sv)) return true;
    if (SvREFCNT(sv) == 1) return is_inert(aTHX_ sv, depth);
    if (count_ == shared_.size()) return false;
    shared_[count_++] = sv;
    return std::cmp_greater(SvREFCNT(sv), std::count(shared_.begin(), shared_.begin() + count_, sv));
  }

  bool is_inert(pTHX_ SV* sv, int depth) {
    if (depth > deepest || SvMAGICAL(sv) || (SvOBJECT(sv) && !has_no_destructor(aTHX_ SvSTASH(sv))))
      return false;
    if (SvTYPE(sv) <= SVt_PVMG)
      return !SvROK(sv) || (!SvWEAKREF(sv) && releases_inertly(aTHX_ SvRV(sv), depth + 1));
    bool is_harmless = true;
    const auto follow = [&](SV* part) {
      is_harmless = is_harmless && (!part || releases_inertly(aTHX_ part, depth));
    };
    if (SvTYPE(sv) == SVt_PVAV && AvREAL(sv)) {
      std::ranges::for_each(elements_of(reinterpret_cast<AV*>(sv)), follow);
    } else if (SvTYPE(sv) == SVt_PVHV && !SvOOK(sv)) {
      for_each_entry(aTHX_ reinterpret_cast<HV*>(sv), [&](const HE* entry) { follow(HeVAL(entry)); });
    } else {
      return false;
    }
    return is_harmless;
  }

 private:
  static constexpr int deepest = 3;

  std::array<SV*, 16> shared_;
  std::size_t count_ = 0;
};

// What perl does in the end to a number with no body, after a long way through sv_clear.
bool recycle(pTHX_ SV* sv) {
  constexpr U32 mask = SVf_ROK | SVf_READONLY | SVf_PROTECT | SVf_BREAK | SVs_TEMP;
  if (SvREFCNT(sv) != 1 || SvTYPE(sv) > SVt_NV || (SvFLAGS(sv) & mask)) return false;
  SvREFCNT(sv) = 0;
  SvFLAGS(sv) = SVTYPEMASK;
  SvARENA_CHAIN_SET(sv, PL_sv_root);
  PL_sv_root = sv;
  --PL_sv_count;
  return true;
}

void empty_array(pTHX_ AV* array) {
  for (SV* element : elements_of(array) | std::views::reverse) {
    if (element && !recycle(aTHX_ element)) SvREFCNT_dec_NN(element);
  }
  std::ranges::fill(elements_of(array), nullptr);
  AvFILLp(array) = -1;
}

}  // namespace

IV is_inert(pTHX_ SV* sv) {
  InertnessTest test;
  return test.is_inert(aTHX_ sv, 0) ? 1 : 0;
}

IV are_temporaries_inert(pTHX) {
  InertnessTest test;
  const auto is_harmless = [&](SV* sv) { return !sv || test.releases_inertly(aTHX_ sv, 0); };
  return std::all_of(PL_tmps_stack + PL_tmps_floor + 1, PL_tmps_stack + PL_tmps_ix + 1, is_harmless) ? 1 : 0;
}

void free_inert(pTHX_ SV* sv) {
  if (SvTYPE(sv) == SVt_PVAV) empty_array(aTHX_ reinterpret_cast<AV*>(sv));
  if (!recycle(aTHX_ sv)) SvREFCNT_dec_NN(sv);
}

void empty_inert(pTHX_ SV* aggregate) {
  if (SvTYPE(aggregate) == SVt_PVHV) return hv_clear(reinterpret_cast<HV*>(aggregate));
  AV* const array = reinterpret_cast<AV*>(aggregate);
  empty_array(aTHX_ array);
  if (AvARRAY(array) != AvALLOC(array)) av_clear(array);
}

}  // namespace percuda::perl::inplace
