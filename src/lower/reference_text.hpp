#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "src/lower/names.hpp"

namespace percuda {

// What a kernel needs of the files around it. A declaration is known by where its text starts.
struct Dependencies {
  std::map<std::string, std::vector<std::string>> parents;  // What `use parent` gives each class.

  struct File {
    const ast::Block* tree;
    std::string path;  // As %INC has it. Empty for the kernel's own file.
    std::map<std::string, std::string>
        imports;  // From modules of the project. Both names are full, with sigils.
  };

  struct Given {
    std::string name;
    Span value;
  };

  std::vector<File> files;  // Each comes after the modules that it loads.
  std::set<const char*> declarations;
  std::map<const char*, Given> given;  // The declarations whose values were replaced.
  std::vector<Given> given_globals;    // The same for those that are not declared.
};

// The name that perl's messages then have for the kernel's own file.
inline constexpr std::string_view reference_file_name = "percudac-kernel";

// A Perl program that only declares the kernel and what it needs, on their own lines, and leaves the sub in
// $PerCUDA::kernel. None of the files' other statements is in it. `place` is where the kernel is written.
std::string reference_text(const Dependencies& needed, const ast::Sub& kernel, Span place);

}  // namespace percuda
