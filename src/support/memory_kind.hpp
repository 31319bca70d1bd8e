#pragma once

#include "src/support/source.hpp"

namespace percuda {

// Where a GPU keeps an array parameter.
struct MemoryKind {
  enum class Space { Global, Constant, Texture, Surface };

  Space space = Space::Global;
  // Of a texture.
  bool is_linear = false;  // Else a sample is the nearest element.
  bool wraps = false;      // Else the border's elements go on for ever.
  Span span;               // Where it was asked for.
};

}  // namespace percuda
