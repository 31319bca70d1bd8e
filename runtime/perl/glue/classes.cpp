#include "runtime/perl/glue/classes.hpp"

#include <algorithm>
#include <set>

#include "runtime/perl/reader/names.hpp"

namespace percuda::perl {
namespace {

// It leaves perl's cache of methods as it is.
CV* method_in(pTHX_ HV* stash, std::string_view name, U32 flags = 0) {
  GV* const glob = gv_fetchmeth_pvn(stash, name.data(), name.size(), -1, flags);
  return glob ? GvCV(glob) : nullptr;
}

void find_stashes(pTHX_ HV* stash, std::set<HV*>& found) {
  if (!stash || !HvNAME(stash) || !found.insert(stash).second) return;
  for_each_entry(aTHX_ stash, [&](HE* entry) {
    if (key_of(entry).ends_with("::") && isGV_with_GP(HeVAL(entry)))
      find_stashes(aTHX_ GvHV(HeVAL(entry)), found);
  });
}

CV* overloaded_operator(pTHX_ HV* stash, std::string_view name) {
  GV* const glob = gv_fetchmeth_pvn(stash, name.data(), name.size(), -1, 0);
  if (!glob || !GvCV(glob)) return nullptr;
  // `use overload` may have been given the name of a method.
  const bool is_named = reader::name_of(GvCV(glob)).package == "overload" && GvSV(glob) && SvPOK(GvSV(glob));
  return is_named ? method_in(aTHX_ stash, text_of(aTHX_ GvSV(glob))) : GvCV(glob);
}

bool inherits(pTHX_ HV* stash, std::string_view ancestor) {
  return std::ranges::any_of(elements_of(mro_get_linear_isa(stash)),
                             [&](SV* name) { return text_of(aTHX_ name) == ancestor; });
}

}  // namespace

bool has_overloading(pTHX_ HV* stash) { return method_in(aTHX_ stash, "((") || method_in(aTHX_ stash, "()"); }

bool has_unusual_overloading(pTHX_ HV* stash) {
  if (!has_overloading(aTHX_ stash)) return false;
  const auto has = [&](std::string_view name) { return method_in(aTHX_ stash, name) != nullptr; };
  GV* const fallback = gv_fetchmeth_pvn(stash, "()", 2, -1, 0);
  SV* const setting = fallback ? GvSV(fallback) : nullptr;
  return (setting && SvOK(setting) && !SvTRUE_nomg_NN(setting)) || inherits(aTHX_ stash, "PDL") ||
         std::string_view(HvNAME(stash)).starts_with("PerCUDA::") ||
         std::ranges::any_of(std::array{"(nomethod", "(@{}", "(%{}", "(${}", "(&{}", "(*{}"}, has);
}

CV* find_method(pTHX_ std::string_view question) {
  constexpr std::string_view arrow = "->";
  constexpr std::string_view super = "SUPER::";
  const std::string_view package = question.substr(0, question.find(arrow));
  const std::string_view method = question.substr(package.size() + arrow.size());
  HV* const stash = gv_stashpvn(package.data(), static_cast<U32>(package.size()), 0);
  if (!stash) return nullptr;
  const auto answer = [&](bool is_so) { return is_so ? get_cvs("UNIVERSAL::isa", 0) : nullptr; };
  if (method == overloading_method) return answer(has_overloading(aTHX_ stash));
  if (method == unusual_overloading_method) return answer(has_unusual_overloading(aTHX_ stash));
  if (method.starts_with(ancestor_prefix))
    return answer(inherits(aTHX_ stash, method.substr(ancestor_prefix.size())));
  if (method.starts_with('(')) return overloaded_operator(aTHX_ stash, method);
  return method.starts_with(super) ? method_in(aTHX_ stash, method.substr(super.size()), GV_SUPER)
                                   : method_in(aTHX_ stash, method);
}

std::vector<std::string> classes_with_method(pTHX_ const std::string& method, std::string_view file) {
  constexpr std::size_t most_definitions = 8;
  std::set<HV*> stashes;
  find_stashes(aTHX_ PL_defstash, stashes);
  std::vector<std::pair<std::string, CV*>> definitions;
  for (HV* const stash : stashes) {
    SV** const entry = hv_fetch(stash, method.data(), static_cast<I32>(method.size()), 0);
    CV* const code = entry && (SvROK(*entry) || isGV_with_GP(*entry)) ? reader::code_in(*entry) : nullptr;
    if (code && !CvISXSUB(code) && CvROOT(code)) definitions.emplace_back(HvNAME(stash), code);
  }
  if (definitions.size() > most_definitions)
    std::erase_if(definitions, [&](const auto& definition) {
      return !CvFILE(definition.second) || CvFILE(definition.second) != file;
    });

  std::set<std::string> classes;
  for (const auto& [package, code] : definitions) {
    classes.insert(package);
    SV** const heirs = hv_fetch(PL_isarev, package.data(), static_cast<I32>(package.size()), 0);
    if (heirs && SvTYPE(*heirs) == SVt_PVHV)
      for_each_entry(aTHX_ reinterpret_cast<HV*>(*heirs), [&](HE* entry) { classes.emplace(key_of(entry)); });
  }
  return {classes.begin(), classes.end()};
}

}  // namespace percuda::perl
