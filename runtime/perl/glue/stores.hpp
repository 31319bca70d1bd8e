#pragma once

// Storing numbers in Perl's scalars and arrays, without its general and slower functions where that is safe.

#include "runtime/perl/glue/scalars.hpp"

namespace percuda::perl {

// All the flags of a scalar that is nothing but a number, and so has no body.
inline constexpr U32 plain_integer = U32{SVt_IV} | SVf_IOK | SVp_IOK;
inline constexpr U32 plain_real = U32{SVt_NV} | SVf_NOK | SVp_NOK;

// With or without a body.
inline bool is_just(const SV* sv, U32 flags) { return (SvFLAGS(sv) & ~U32{SVTYPEMASK}) == flags; }

inline SV* new_scalar(pTHX_ IV value) {
  SV* sv = newSV_type(SVt_IV);
  SvIV_set(sv, value);
  SvFLAGS(sv) = plain_integer;
  return sv;
}

inline SV* new_scalar(pTHX_ NV value) {
  SV* sv = newSV_type(SVt_NV);
  SvNV_set(sv, value);
  SvFLAGS(sv) = plain_real;
  return sv;
}

inline SV* new_scalar(pTHX_ Int128 value) {
  return value < 0 ? newSViv(static_cast<IV>(value)) : newSVuv(static_cast<UV>(value));
}

inline bool holds_real(pTHX_ SV* sv, NV value) {
  const percuda_value held = scalar_value(aTHX_ sv).value_or(percuda_value{});
  switch (held.kind) {
    case PERCUDA_VALUE_INTEGER: return static_cast<NV>(held.as.integer) == value;
    case PERCUDA_VALUE_UNSIGNED: return static_cast<NV>(held.as.unsigned_integer) == value;
    case PERCUDA_VALUE_REAL: return held.as.real == value;
    default: return false;
  }
}

inline void assign_number(pTHX_ SV* sv, Int128 value) {
  const percuda_value held = scalar_value(aTHX_ sv).value_or(percuda_value{});
  if (held.kind == PERCUDA_VALUE_INTEGER && held.as.integer == value) return;
  if (value < 0) {
    sv_setiv_mg(sv, static_cast<IV>(value));
  } else {
    sv_setuv_mg(sv, static_cast<UV>(value));
  }
}

inline void assign_number(pTHX_ SV* sv, IV value) {
  if (is_just(sv, SVf_IOK | SVp_IOK)) {
    SvIV_set(sv, value);
  } else {
    assign_number(aTHX_ sv, Int128{value});
  }
}

inline void assign_number(pTHX_ SV* sv, NV value) {
  if (SvFLAGS(sv) == plain_integer) {
    if (static_cast<NV>(SvIVX(sv)) == value) return;
    // sv_setnv would give it a body, for an integer that it no longer needs.
    SvFLAGS(sv) = SVt_NULL;
    sv_upgrade(sv, SVt_NV);
    SvFLAGS(sv) = plain_real;
  }
  if (is_just(sv, SVf_NOK | SVp_NOK)) {
    SvNV_set(sv, value);
  } else if (!holds_real(aTHX_ sv, value)) {
    sv_setnv_mg(sv, value);
  }
}

// Gives the array this length. New elements are holes.
inline std::span<SV*> resized(pTHX_ AV* array, std::int64_t length) {
  if (AvFILLp(array) + 1 > length) av_fill(array, length - 1);
  if (AvMAX(array) + 1 < length) av_extend(array, length - 1);
  // Perl 5.36.0 may leave rubbish in the room that it adds to a shifted array.
  std::fill(AvARRAY(array) + AvFILLp(array) + 1, AvARRAY(array) + length, nullptr);
  AvFILLp(array) = length - 1;
  return elements_of(array);
}

// `Number` is IV, NV or Int128. A scalar that already holds the number is left alone, and a hole gets a new
// one.
template <class Number>
void store(pTHX_ SV*& slot, Number value) {
  if (slot) {
    assign_number(aTHX_ slot, value);
  } else {
    slot = new_scalar(aTHX_ value);
  }
}

}  // namespace percuda::perl
