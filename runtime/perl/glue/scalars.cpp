#include "runtime/perl/glue/scalars.hpp"

namespace percuda::perl {
namespace {

percuda_value integer_value(IV value) { return {PERCUDA_VALUE_INTEGER, {.integer = value}}; }

percuda_value unsigned_value(UV value) {
  if (value <= static_cast<UV>(IV_MAX)) return integer_value(static_cast<IV>(value));
  return {PERCUDA_VALUE_UNSIGNED, {.unsigned_integer = value}};
}

percuda_value real_value(NV value) { return {PERCUDA_VALUE_REAL, {.real = static_cast<double>(value)}}; }

std::optional<percuda_value> string_value(pTHX_ SV* sv) {
  UV magnitude = 0;
  const int form = grok_number(SvPVX(sv), SvCUR(sv), &magnitude);
  if (form == 0) return std::nullopt;
  if (form == IS_NUMBER_IN_UV) return unsigned_value(magnitude);
  if (form == (IS_NUMBER_IN_UV | IS_NUMBER_NEG) && magnitude <= static_cast<UV>(IV_MAX) + 1) {
    return integer_value(static_cast<IV>(0 - magnitude));
  }
  return real_value(my_atof(SvPVX(sv)));
}

}  // namespace

std::optional<percuda_value> scalar_value(pTHX_ SV* sv) {
  if (!sv || !SvOK(sv)) return percuda_value{PERCUDA_VALUE_UNDEF};
  if (SvIOK(sv)) return SvIsUV(sv) ? unsigned_value(SvUVX(sv)) : integer_value(SvIVX(sv));
  if (SvNOK(sv)) return real_value(SvNVX(sv));
  if (SvPOK(sv)) return string_value(aTHX_ sv);
  return std::nullopt;
}

bool counts_as_text(pTHX_ SV* sv) {
  if (!SvPOK(sv) || SvIsBOOL(sv)) return false;
  return !SvNIOK(sv) || grok_number(SvPVX(sv), SvCUR(sv), nullptr) != 0;
}

bool is_dualvar(pTHX_ SV* sv) {
  if (!SvPOK(sv) || !SvNIOK(sv) || SvIsBOOL(sv)) return false;
  if (grok_number(SvPVX(sv), SvCUR(sv), nullptr) == 0) return true;
  const NV spelt = my_atof(SvPVX(sv));
  return !std::isnan(spelt) && spelt != (SvNOK(sv)    ? SvNVX(sv)
                                         : SvIsUV(sv) ? static_cast<NV>(SvUVX(sv))
                                                      : static_cast<NV>(SvIVX(sv)));
}

std::string describe(pTHX_ SV* sv) {
  if (!sv || !SvOK(sv)) return "undef";
  if (SvROK(sv)) {
    if (SvOBJECT(SvRV(sv))) return std::string("an object of class ") + sv_reftype(SvRV(sv), TRUE);
    if (array_behind(sv)) return "an array";
    return std::string("a ") + sv_reftype(SvRV(sv), FALSE) + " reference";
  }
  if (SvIOK(sv) || SvNOK(sv)) return "a number";
  if (!SvPOK(sv)) return "a glob or a pattern";
  constexpr STRLEN longest = 40;
  SV* shown = sv_newmortal();
  return std::string("the string ") +
         pv_pretty(shown, SvPVX(sv), SvCUR(sv), longest, nullptr, nullptr, PERL_PV_PRETTY_DUMP);
}

bool has_active_magic(SV* sv) {
  if (!SvMAGICAL(sv)) return false;
  for (const MAGIC* magic = SvMAGIC(sv); magic; magic = magic->mg_moremagic) {
    switch (magic->mg_type) {
      case PERL_MAGIC_arylen_p:
      case PERL_MAGIC_backref:
      case PERL_MAGIC_env:
      case PERL_MAGIC_envelem:
      case PERL_MAGIC_nonelem:
      case PERL_MAGIC_regex_global:
      case PERL_MAGIC_taint:
      case PERL_MAGIC_utf8: break;
      default: return true;
    }
  }
  return false;
}

}  // namespace percuda::perl
