#pragma once

#include <span>
#include <vector>

#include "runtime/engine/call.hpp"
#include "runtime/runner/argument.hpp"
#include "src/kernel/program.hpp"

namespace percuda::runtime {

// A call's arguments, checked against a kernel's parameters and options. The caller's own are left as they
// are until `hand_back`, but for the elements that a kernel writes.
class Binding {
 public:
  Binding(const Program& program, std::span<const Argument> arguments, std::span<const Argument> host_values);

  const Signature& signature() const { return signature_; }
  // The values for the kernel that was specialised to the signature.
  Call call_for(const ir::Kernel& kernel);
  // After a run: gives the caller the written arrays that had to be made anew.
  void hand_back(std::span<Argument> arguments) const;

 private:
  // An array if it has elements, and else a scalar.
  struct Input {
    Scalar scalar;
    ArrayPtr elements;
    ArrayPtr defined;
    bool is_typed = true;
    std::optional<std::size_t> same_as;
  };

  const Parameter& described(std::size_t position) const;
  void check_count(std::size_t given) const;
  void add(const Argument& argument);
  void find_aliases();
  void apply_declared_type(std::size_t position);
  void find_grid();
  std::int64_t extent_from(std::size_t position) const;
  void shape_empty_array(std::size_t position);
  void describe_types();

  const Program& program_;
  std::vector<Input> inputs_;
  std::vector<std::int64_t> grid_;
  Signature signature_;
};

// How many dimensions the grid is taken to have if the array that gives its size is not there to say.
int grid_rank_by_use(const Program& program, std::size_t size_parameter);

// The part of a signature that comes of a kernel's options.
Signature signature_from_options(const Program& program);

}  // namespace percuda::runtime
