#pragma once

// Perl's macros break standard headers that come after them, so all that the glue uses are here.
#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <exception>
#include <forward_list>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <new>
#include <numeric>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <variant>
#include <vector>

#define PERL_NO_GET_CONTEXT
#include <EXTERN.h>
#include <percuda.h>
#include <perl.h>

namespace percuda::perl {

using Int128 = __int128;

template <auto Release>
struct Releaser {
  template <class Handle>
  void operator()(Handle* handle) const {
    Release(handle);
  }
};

inline void release_sv(SV* sv) {
  dTHX;
  SvREFCNT_dec(sv);
}

using ArrayHandle = std::unique_ptr<percuda_array, Releaser<percuda_array_free>>;
using ListHandle = std::unique_ptr<percuda_list, Releaser<percuda_list_free>>;
using HashHandle = std::unique_ptr<percuda_hash, Releaser<percuda_hash_free>>;
// One count on a Perl value.
using HeldSv = std::unique_ptr<SV, Releaser<release_sv>>;

inline HeldSv hold(SV* sv) { return HeldSv(SvREFCNT_inc_simple_NN(sv)); }

// For Perl's arrays, hashes, subs and globs, which all begin as an SV does.
template <class Value>
SV* as_sv(Value* value) {
  return reinterpret_cast<SV*>(value);
}

// The array that `sv` refers to, or null.
inline AV* array_behind(SV* sv) {
  const bool is_array = sv && SvROK(sv) && SvTYPE(SvRV(sv)) == SVt_PVAV && !SvAMAGIC(sv);
  return is_array ? reinterpret_cast<AV*>(SvRV(sv)) : nullptr;
}

// The elements of an array that is not tied. A hole is null.
inline std::span<SV*> elements_of(AV* array) {
  return {AvARRAY(array), static_cast<std::size_t>(AvFILLp(array) + 1)};
}

// Unlike perl's own iterator, this leaves the program's `each` where it is. The hash must not be tied.
template <class Visit>
void for_each_entry(pTHX_ HV* hash, const Visit& visit) {
  if (!HvARRAY(hash)) return;
  for (HE* entry : std::span(HvARRAY(hash), HvMAX(hash) + 1)) {
    for (; entry; entry = HeNEXT(entry)) {
      if (HeVAL(entry) != &PL_sv_placeholder) visit(entry);
    }
  }
}

inline std::string_view key_of(const HE* entry) {
  return {HeKEY(entry), static_cast<std::size_t>(HeKLEN(entry))};
}

inline U32 hash_code(pTHX_ std::string_view key) {
  U32 code = 0;
  PERL_HASH(code, key.data(), key.size());
  return code;
}

// Null if the hash has no entry for these bytes. It must not be tied.
inline const HE* entry_under(HV* hash, std::string_view key, U32 code) {
  for (const HE* entry = HvARRAY(hash) ? HvARRAY(hash)[code & HvMAX(hash)] : nullptr; entry;
       entry = HeNEXT(entry)) {
    if (HeKEY(entry) == key.data() || (HeHASH(entry) == code && key_of(entry) == key && !HeKUTF8(entry)))
      return HeVAL(entry) == &PL_sv_placeholder ? nullptr : entry;
  }
  return nullptr;
}

// Whether anything but this reference leads to its target. Weak references leave magic, or in a hash the
// part that SvOOK tells of.
inline bool may_be_shared(SV* reference) {
  const SV* target = SvRV(reference);
  return SvREFCNT(reference) > 1 || SvREFCNT(target) > 1 || SvMAGICAL(target) || SvOOK(target);
}

// A row's scalars, and their bodies, may lie anywhere in memory. Call this on reaching each of them.
inline void prefetch_ahead(std::span<SV* const> row, std::size_t index) {
  constexpr std::size_t distance = 12;
  if (index + 2 * distance >= row.size()) return;
  __builtin_prefetch(row[index + 2 * distance]);
  if (const SV* sooner = row[index + distance]) {
    __builtin_prefetch(static_cast<const char*>(SvANY(sooner)) + offsetof(XPVIV, xiv_iv));
  }
}

inline std::string_view text_of(pTHX_ SV* sv) {
  STRLEN size = 0;
  const char* text = SvPV_nomg(sv, size);
  return {text, size};
}

inline std::string_view environment_variable(const char* name) {
  const char* const value = std::getenv(name);
  return value ? value : "";
}

inline bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

inline SV* mortal_text(pTHX_ std::string_view text) {
  return newSVpvn_flags(text.data(), text.size(), SVs_TEMP);
}

inline SV* mortal_reference(pTHX_ SV* target) { return sv_2mortal(newRV_inc(target)); }

inline void push(pTHX_ SV* sv) {
  dSP;
  XPUSHs(sv);
  PUTBACK;
}

// Starts a call of a function in PerCUDA/MODULE.pm. Push its arguments, and then call `finish_call`.
inline void begin_call(pTHX_ std::string_view module, std::string_view function) {
  PUSHMARK(PL_stack_sp);
  push(aTHX_ mortal_text(aTHX_ module));
  push(aTHX_ mortal_text(aTHX_ function));
}

inline SV* finish_call(pTHX) {
  call_pv("PerCUDA::Support::call_in", G_SCALAR);
  return *PL_stack_sp--;
}

}  // namespace percuda::perl
