#pragma once

// Kernels that a file gives to `PerCUDA->new`.

#include <string>
#include <vector>

#include "src/lower/choose_kernel.hpp"

namespace percuda {

struct Constructor {
  std::string name;  // Of the variable that it is assigned to, or else "line" and its number.
  Span span;
  std::vector<ast::ExprPtr> options;  // Names and values, without `source`.
  ast::ExprPtr source;                // If that is a variable, what it was last assigned.
};

std::vector<Constructor> find_constructors(const ast::Block& file);

// The sub that the Perl module would make. Throws if its source is known only by running the file.
ChosenKernel kernel_of(const Constructor& constructor, const FileNames& names, Project& project);

}  // namespace percuda
