#pragma once

#include <map>
#include <set>
#include <string>

#include "src/lower/names.hpp"
#include "src/lower/project.hpp"

namespace percuda {

// The values that a project's options give to outer variables and constants.
class OuterValues {
 public:
  explicit OuterValues(Project* project) : project_(project) {}

  // What takes the place of a definition, or null. The name has its sigil and its package.
  const Definition* replacement_for(const Definition& own, const std::string& full_name);
  // Throws for a value that no name has asked for.
  void check_all_used() const;

 private:
  Project* project_;
  std::map<const Definition*, Definition> replacements_;
  std::set<const OuterValue*> used_;
  std::set<std::string> asked_;
};

}  // namespace percuda
