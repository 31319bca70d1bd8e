#pragma once

#include <map>
#include <set>
#include <string>

#include "src/lower/load_time.hpp"
#include "src/lower/names.hpp"
#include "src/lower/project.hpp"

namespace percuda {

// Where outer variables and constants get their values: from a project's options, or from their initialisers.
class OuterValues {
 public:
  explicit OuterValues(Project* project) : project_(project) {}

  // What takes the place of a definition, or null. The name has its sigil and its package.
  const Definition* replacement_for(const Definition& own, const std::string& full_name);
  void set_load_time_code(LoadTimeCode code) { load_time_ = std::move(code); }
  // Throws unless the variable still has its initialiser's value after that code.
  void require_unchanged(const Definition& variable, const std::string& name, Span use);
  // Throws for a value that no name has asked for.
  void check_all_used() const;

 private:
  Project* project_;
  std::map<const Definition*, Definition> replacements_;
  LoadTimeCode load_time_;
  std::set<const Definition*> unchanged_;
  std::set<const OuterValue*> used_;
  std::set<std::string> asked_;
};

}  // namespace percuda
