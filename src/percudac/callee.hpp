#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "runtime/runner/runner.hpp"

namespace percuda::cli {

// What the words of a command line are matched with: the head of a Perl kernel, or of a hand-written one.
struct Callee {
  Callee(const runtime::Runner& kernel)
      : name(kernel.name()),
        parameters(kernel.parameters()),
        returned(kernel.returned_parameters()),
        is_plain(kernel.is_plain()),
        takes_more_arguments(kernel.takes_more_arguments()),
        reads_strings(kernel.reads_strings()) {}
  explicit Callee(std::string kernel_name) : name(std::move(kernel_name)) {}

  std::string name;
  std::vector<Parameter> parameters;
  std::vector<std::size_t> returned;  // The parameters that `return` stands for.
  bool is_plain = false;
  bool takes_more_arguments = false;
  bool reads_strings = false;
};

}  // namespace percuda::cli
