#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/emit/identifiers.hpp"
#include "src/kernel/program.hpp"

namespace percuda::standalone {

// A launcher as its callers see it.
struct Interface {
  // One of the Perl kernel's parameters.
  struct Argument {
    std::string perl_name;
    std::string name;
    std::optional<Storage> elements;   // If it is an array.
    std::vector<std::string> extents;  // The parameters that follow an array.
    bool written = false;
  };

  // Refuses what a launcher cannot take.
  Interface(const Program& program, const Signature& signature, const ir::Kernel& kernel);

  emit::Identifiers names;  // With those below taken.
  std::vector<Argument> arguments;
  std::string seed;  // Empty if the kernel has no use for one.
  std::string stream;
  std::string comment;
  std::string head;  // Of the function.
};

}  // namespace percuda::standalone
