#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "runtime/data/files.hpp"
#include "src/percudac/data.hpp"
#include "src/percudac/results.hpp"

// The file of `compare --record` and `--expect`: the results of one run, in JSON.
namespace percuda::cli {

void write_record(const Callee& kernel, std::span<const runtime::Argument> arguments, std::uint64_t seed,
                  const Results& results, Writer& out);

class Record {
 public:
  explicit Record(std::string path);

  std::uint64_t seed() const;
  // "gpu in FILE".
  std::string title() const;
  // Throws unless it was made with this kernel's name and these arguments.
  Results results_for(const Callee& kernel, std::span<const runtime::Argument> arguments) const;

 private:
  template <class Value>
  const Value& member(std::string_view name) const;
  [[noreturn]] void refuse(const std::string& problem) const;

  std::string path_;
  runtime::Argument contents_;
};

}  // namespace percuda::cli
