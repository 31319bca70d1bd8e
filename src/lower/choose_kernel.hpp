#pragma once

#include <string_view>

#include "src/lower/file_names.hpp"

namespace percuda {

struct ChosenKernel {
  NamedSub named;
  Span place;  // Where a file has it: the sub itself, or the call of `PerCUDA->new` that is given its text.
};

// The file's one kernel, or the one that is wanted. A name may also be that of an unmarked sub, of a sub in
// a module, or of the variable that a `PerCUDA->new` is assigned to.
ChosenKernel choose_kernel(const ast::Block& file, const FileNames& names, Project& project,
                           std::string_view wanted);

// Those of the file's own marked subs, or of all its subs if none is marked.
std::vector<std::string> kernel_names(const ast::Block& file, const FileNames& names);

}  // namespace percuda
