#pragma once

#include <optional>
#include <string>

#include "src/support/source.hpp"
#include "src/support/storage.hpp"

namespace percuda {

struct Parameter {
  std::string name;  // Without its sigil; empty for a placeholder.
  Span span;
  std::optional<Storage> declared_type;
  int rank_by_use = 0;  // How deep the kernel subscripts it.
  bool written = false;
  bool optional = false;  // It has a default, or is the trailing `N`.
};

}  // namespace percuda
