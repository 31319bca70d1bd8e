#pragma once

#include "runtime/perl/glue/perl_api.hpp"

namespace percuda::perl {

// A C++ object that hangs on a Perl value as magic, and dies with it. Perl code cannot forge one, and a new
// thread's copy of the value has none.
template <class Object>
class Attached {
 public:
  static Object* find(SV* sv) {
    const MAGIC* magic = SvTYPE(sv) >= SVt_PVMG ? mg_findext(sv, PERL_MAGIC_ext, &table) : nullptr;
    return magic ? reinterpret_cast<Object*>(magic->mg_ptr) : nullptr;
  }

  static void detach(pTHX_ SV* sv) {
    if (SvTYPE(sv) >= SVt_PVMG) sv_unmagicext(sv, PERL_MAGIC_ext, const_cast<MGVTBL*>(&table));
  }

  static Object& attach(pTHX_ SV* sv, std::unique_ptr<Object> object) {
    detach(aTHX_ sv);
    MAGIC* magic = sv_magicext(sv, nullptr, PERL_MAGIC_ext, &table, reinterpret_cast<char*>(object.get()), 0);
    magic->mg_flags |= MGf_DUP;
    return *object.release();
  }

 private:
  static int destroy(pTHX_ SV* /*sv*/, MAGIC* magic) {
    delete reinterpret_cast<Object*>(std::exchange(magic->mg_ptr, nullptr));
    return 0;
  }

  static int forget(pTHX_ MAGIC* magic, CLONE_PARAMS* /*parameters*/) {
    magic->mg_ptr = nullptr;
    return 0;
  }

  static constexpr MGVTBL table{.svt_free = destroy, .svt_dup = forget};
};

}  // namespace percuda::perl
