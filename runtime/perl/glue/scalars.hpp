#pragma once

#include "runtime/perl/glue/perl_api.hpp"
#include "src/support/number.hpp"

namespace percuda::perl {

// The number or undef that a scalar holds; a string counts if it looks like a number. It runs no magic.
std::optional<percuda_value> scalar_value(pTHX_ SV* sv);

// A false value, or `$!`, has a string that is not the number which perl computes with.
bool counts_as_text(pTHX_ SV* sv);

// Whether it has a number, and a string that does not stand for that. True and false do not count.
bool is_dualvar(pTHX_ SV* sv);

inline bool has_unusual_flags(const SV* sv) {
  return (SvFLAGS(sv) & (SVf_IVisUV | SVs_GMG | SVs_SMG | SVs_RMG | SVf_READONLY | SVf_PROTECT)) != 0;
}

// Whether an element can be read without a second look: it is there, has one owner, and is not special.
inline bool is_ordinary(const SV* element) {
  return element && SvREFCNT(element) == 1 && !has_unusual_flags(element);
}

// For an ordinary element. False unless it holds a number that `Element` holds exactly.
template <class Element>
bool read_number_quickly(const SV* element, Element& result) {
  if (SvIOK(element)) {
    result = static_cast<Element>(SvIVX(element));
    return !std::is_same_v<Element, double> || std::fabs(static_cast<double>(result)) < 0x1p53;
  }
  if (!std::is_same_v<Element, double> || !SvNOK(element)) return false;
  result = static_cast<Element>(SvNVX(element));
  return true;
}

// The same for any element, but false too for a string, and for what is special.
template <class Element>
bool read_bare_number(const SV* element, Element& result) {
  if (!element || has_unusual_flags(element) || SvPOK(element)) return false;
  // Among doubles, a larger integer would come back with an exponent.
  return read_number_quickly(element, result) &&
         (!std::is_same_v<Element, double> || !SvIOK(element) || prints_in_full(SvIVX(element)));
}

// Whether perl has made it for one use, so that it is no variable and no element.
inline bool is_temporary(const SV* sv) { return SvPADTMP(sv) || (SvTEMP(sv) && SvREFCNT(sv) == 1); }

// What CLONE_SKIP leaves of an object in a new thread.
inline bool is_skipped_clone(SV* sv) { return SvROK(sv) && SvTYPE(SvRV(sv)) == SVt_NULL; }

// For messages: "the string 'abc'", "a HASH reference", "undef".
std::string describe(pTHX_ SV* sv);

// Whether reading or writing the value would have to run someone's code, as for a tied or a shared one.
bool has_active_magic(SV* sv);
// Whether `pos` is defined for it.
inline bool has_match_position(SV* sv) {
  const MAGIC* const magic = SvMAGICAL(sv) ? mg_find(sv, PERL_MAGIC_regex_global) : nullptr;
  return magic && magic->mg_len != -1;
}

}  // namespace percuda::perl
