#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/data/formats.hpp"
#include "src/percudac/data.hpp"
#include "src/percudac/results.hpp"

namespace percuda::cli {

// One `--save NAME=FILE`.
struct Save {
  std::optional<std::size_t> parameter;  // Nothing for what a plain kernel returns.
  std::string path;
  const Format* format;
  std::string subject;  // Of its errors.
};

std::vector<Save> parse_saves(const Callee& kernel, const std::vector<std::string>& words);
// Throws what can be known before the call, so that a long run is not lost to a wrong shape.
void check_saves(std::span<const Save> saves, std::span<const Argument> arguments);
// No file is replaced until all of them are written.
void write_saves(std::span<const Save> saves, const Results& results, Writer& err);

}  // namespace percuda::cli
