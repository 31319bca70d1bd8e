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

}  // namespace

CV* find_method(pTHX_ std::string_view question) {
  constexpr std::string_view arrow = "->";
  constexpr std::string_view super = "SUPER::";
  const std::string_view package = question.substr(0, question.find(arrow));
  const std::string_view method = question.substr(package.size() + arrow.size());
  HV* const stash = gv_stashpvn(package.data(), static_cast<U32>(package.size()), 0);
  if (!stash) return nullptr;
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
