#include "runtime/perl/reader/pragmas.hpp"

#include "runtime/perl/reader/reader.hpp"

namespace percuda::perl::reader {
namespace {

bool warns_of(pTHX_ const COP* statement, unsigned category) {
  if ((PL_dowarn & (G_WARN_ALL_ON | G_WARN_ALL_OFF)) != 0) return (PL_dowarn & G_WARN_ALL_ON) != 0;
  if (statement->cop_warnings == pWARN_STD) return (PL_dowarn & G_WARN_ON) != 0;
  if (specialWARN(statement->cop_warnings)) return statement->cop_warnings == pWARN_ALL;
  return isWARN_on(statement->cop_warnings, category) != 0;
}

// The hints have the number of a bundle of features, or else the features are named one by one.
bool has_bitwise_feature(pTHX_ const COP* statement) {
  constexpr unsigned bundle_shift = 26;
  constexpr unsigned bundle_of_v5_28 = 5;
  const unsigned bundle = CopHINTS_get(statement) & HINT_FEATURE_MASK;
  if (bundle != HINT_FEATURE_MASK) return bundle >> bundle_shift >= bundle_of_v5_28;
  return cop_hints_exists_pvs(statement, "feature_bitwise", 0);
}

}  // namespace

Pragmas pragmas_at(const COP* statement) {
  dTHX;
  constexpr unsigned any_locale = 0x14;  // All of it, or some categories.
  return {.integer = (CopHINTS_get(statement) & HINT_INTEGER) != 0,
          .locale = (CopHINTS_get(statement) & any_locale) != 0,
          .bitwise = has_bitwise_feature(aTHX_ statement),
          .warns_of_undef = warns_of(aTHX_ statement, WARN_UNINITIALIZED),
          .warns_of_text = warns_of(aTHX_ statement, WARN_NUMERIC)};
}

std::vector<ast::Use> changes_between(const Pragmas& before, const Pragmas& after) {
  std::vector<ast::Use> changes;
  const auto compare = [&](bool Pragmas::*setting, const char* module, const char* item) {
    if (before.*setting == after.*setting) return;
    changes.push_back(
        {.enables = after.*setting, .module = module, .imports = item ? text_node(item) : nullptr});
  };
  compare(&Pragmas::integer, "integer", nullptr);
  compare(&Pragmas::locale, "locale", nullptr);
  compare(&Pragmas::bitwise, "feature", "bitwise");
  compare(&Pragmas::warns_of_undef, "warnings", "uninitialized");
  compare(&Pragmas::warns_of_text, "warnings", "numeric");
  return changes;
}

void set_pragmas(HostSub& sub, const Pragmas& pragmas) {
  sub.use_integer = pragmas.integer;
  sub.use_locale = pragmas.locale;
  sub.string_bits = !pragmas.bitwise;
  sub.silence = {.of_undef = !pragmas.warns_of_undef, .of_text = !pragmas.warns_of_text};
}

}  // namespace percuda::perl::reader
