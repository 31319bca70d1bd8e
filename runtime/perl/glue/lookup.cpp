#include "runtime/perl/glue/lookup.hpp"

#include "runtime/perl/glue/classes.hpp"
#include "src/support/overloaded.hpp"

namespace percuda::perl {
namespace {

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

// The module whose function the compiler takes this for, if it has its own version.
std::optional<std::string> library_of(const reader::FullName& function, bool is_grid) {
  // Its formulas change from one perl to the next, so a plain kernel compiles those that this one has.
  if (function.package == "Math::Trig" && !is_grid) return std::nullopt;
  if (is_among(function.package, {"Carp", "List::Util", "Math::Trig", "PerCUDA::Block", "POSIX"}))
    return function.package;
  // Math::Trig passes some of these on.
  if (function.package == "Math::Complex") return "Math::Trig";
  if (function.package != "PDL") return std::nullopt;
  // Of numbers, these mean what they do in the other modules.
  if (is_among(function.name, {"max", "min", "sum"})) return "List::Util";
  const bool is_in_posix =
      is_among(function.name, {"floor", "ceil", "rint", "pow", "log10", "tan", "asin", "acos", "atan", "sinh",
                               "cosh", "tanh", "asinh", "acosh", "atanh", "erf", "erfc"});
  return is_in_posix ? std::optional<std::string>("POSIX") : std::nullopt;
}

PAD* first_pad_of(CV* code) { return code && !CvISXSUB(code) ? PadlistARRAY(CvPADLIST(code))[1] : nullptr; }

// Null if there is no such variable or sub. The compiler also asks for punctuation variables, which need not
// exist before.
SV* glob_named(pTHX_ const std::string& name, char sigil) {
  const bool is_punctuation = isPUNCT_A(name.back()) && name.back() != '_';
  auto* glob = gv_fetchpvn_flags(name.data(), name.size(), is_punctuation ? GV_ADD : 0,
                                 sigil == '&' ? SVt_PVCV : SVt_PV);
  const bool is_empty = !glob || (sigil == '@' && !GvAV(glob)) || (sigil == '%' && !GvHV(glob));
  return is_empty ? nullptr : as_sv(glob);
}

// The module exports its own scalars, but `local` may have replaced one.
std::optional<std::size_t> axis_in(SV* home) {
  if (!reader::is_glob(home)) return std::nullopt;
  const reader::FullName full = reader::name_of(reinterpret_cast<GV*>(home));
  const std::size_t axis =
      full.name.size() == 1 ? std::string_view("xyz").find(full.name[0]) : std::string_view::npos;
  const bool is_ours = full.package == "PerCUDA" || GvIMPORTED_SV(home);
  return axis != std::string_view::npos && is_ours ? std::optional(axis) : std::nullopt;
}

}  // namespace

Lookup::Lookup(CV* code, PAD* pad, std::span<CV* const> callbacks)
    : scopes_{{code, pad ? pad : first_pad_of(code)}}, callbacks_(callbacks) {}

SV* Lookup::in_pad(std::size_t scope, PADOFFSET index) const {
  PAD* const pad = scopes_[scope].pad;
  return pad && index <= PadMAX(pad) ? PadARRAY(pad)[index] : nullptr;
}

Found Lookup::find(pTHX_ std::size_t scope, std::string_view name, const reader::Home& home, bool is_grid) {
  if (name.find("->") != std::string_view::npos) {
    CV* const code = find_method(aTHX_ name.substr(1));
    helpers.push_back({HeldSv(newSVpvn(name.data() + 1, name.size() - 1)),
                       code ? hold(as_sv(code)) : HeldSv(), identity_of(code)});
    return code ? find_sub(code, is_grid) : Found{};
  }
  if (name.starts_with(callback_prefix))
    return find_sub(callbacks_[std::stoul(std::string(name.substr(callback_prefix.size())))], is_grid);
  if (name.starts_with("once ")) name = "$";
  if (name.starts_with("state ")) name.remove_prefix(name.find(' ') + 1);
  SV* const sv = match(
      home, [](std::monostate) -> SV* { return nullptr; },
      [&](const reader::PadEntry& entry) { return in_pad(scope, entry.index); },
      [](const reader::Symbol& symbol) { return symbol.sv; },
      [&](const reader::QualifiedName& full) { return glob_named(aTHX_ full.name, name[0]); });
  if (!sv) return {};
  if (name[0] == '&') {
    CV* const code = reader::code_in(sv);
    if (code && as_sv(code) != sv) helpers.push_back({hold(sv), hold(as_sv(code)), identity_of(code)});
    return code ? find_sub(code, is_grid) : Found{};
  }
  const bool is_global = !std::holds_alternative<reader::PadEntry>(home);
  const std::optional<std::size_t> axis =
      is_global && name[0] == '$' && (is_grid || !code_of(scope)) ? axis_in(sv) : std::nullopt;
  return axis ? Found{Found::Kind::Axis, *axis} : find_variable(name, sv);
}

Found Lookup::find_variable(std::string_view name, SV* home) {
  const auto known = std::ranges::find_if(variables, [&](const Binding::Variable& variable) {
    return variable.home.get() == home && variable.name[0] == name[0];
  });
  const auto number = static_cast<std::size_t>(known - variables.begin());
  if (known == variables.end()) variables.push_back({std::string(name), hold(home)});
  return {Found::Kind::Variable, number};
}

Found Lookup::find_sub(CV* code, bool is_grid) {
  const bool is_constant = CvCONST(code) && CvISXSUB(code);
  const reader::FullName full = reader::name_of(code);
  // Of real numbers with a real result, these are perl's own.
  if (full.package == "Math::Complex" && is_among(full.name, {"sqrt", "atan2"}))
    return {.kind = Found::Kind::Function, .function = full.name};
  const std::optional<std::string> library = library_of(full, is_grid);
  if (!is_constant && (library || CvISXSUB(code)))
    return {.kind = Found::Kind::Function, .function = library.value_or(full.package) + "::" + full.name};
  // This comes last because POSIX defines some of its functions only when they are first called.
  if (!is_constant && !CvROOT(code)) return {};
  const auto known = std::ranges::find(scopes_, code, &Scope::code);
  const auto number = static_cast<std::size_t>(known - scopes_.begin());
  if (known == scopes_.end()) scopes_.push_back({code, first_pad_of(code)});
  return {is_constant ? Found::Kind::Constant : Found::Kind::Sub, number, identity_of(code)};
}

}  // namespace percuda::perl
