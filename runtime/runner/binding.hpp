#pragma once

#include <optional>
#include <span>
#include <vector>

#include "runtime/engine/call.hpp"
#include "runtime/heap/exchange.hpp"
#include "runtime/runner/argument.hpp"
#include "src/driver/program.hpp"

namespace percuda::runtime {

// A call's arguments, checked against a kernel's parameters and options. The caller's own are left as they
// are until `hand_back`, but for the elements of typed arrays, and of a grid kernel's arrays, that it writes.
class Binding {
 public:
  Binding(const Program& program, std::span<const Argument> arguments, std::span<const Argument> host_values,
          bool wants_list = true);

  const Signature& signature() const { return signature_; }
  void keep_loops_serial() { signature_.parallel = false; }
  // For a call that can run again if a guard fails.
  void allow_guesses(bool keeps_false);
  void call_in_void() { signature_.is_void = program_.core().tells_void; }
  void widen(const Widening& widening) { signature_.widening = widening; }
  // Has a plain kernel take the typed arrays at these places as lists, which changes the signature.
  void use_lists_for(std::span<const std::size_t> positions);
  // The kernel for the signature, once that has been changed as typing asks.
  ir::Kernel specialise();

  // The values for the kernel that was specialised to the signature.
  Call call_for(const ir::Kernel& kernel, std::uint64_t seed = 0);
  // By argument, for a plain kernel.
  std::vector<bool> may_write(const ir::Kernel& kernel, std::span<const Argument> arguments) const;
  // After a run: updates what the kernel changed, and gives what a plain kernel returned.
  std::vector<Argument> hand_back(const ir::Kernel& kernel, std::span<Argument> arguments);
  // The guard that the arguments have failed in `call_for`, or a plain kernel's results in `hand_back`. That
  // has then changed nothing.
  const std::optional<Diagnostic>& failed_guard() const {
    return failed_guard_ || !exchange_ ? failed_guard_ : exchange_->failed_guard();
  }

 private:
  // A rectangular array if it has elements, else a plain kernel's list if it has a reference, and else a
  // scalar.
  struct Input {
    Scalar scalar;
    ArrayPtr elements;
    ArrayPtr defined;
    bool is_typed = true;
    std::optional<std::size_t> same_as;
    bool is_text = false;  // The scalar, or each element, is a string's word.
    std::uint32_t hash_levels = 0;
    std::optional<Argument> reference;
  };

  // binding.cpp
  const Parameter& described(std::size_t position) const;
  void check_count(std::size_t given) const;
  Input input_for(const Argument& argument, std::size_t position);
  Input string_input(const Text& text);
  Input table_input(const Argument& reference, std::size_t position);
  void find_aliases();
  void apply_declared_type(std::size_t position);
  void shape_empty_array(std::size_t position);
  void describe_types();

  // call_values.cpp
  Scalar value_of(const ir::Input& input, std::uint64_t seed) const;

  // grid_size.cpp
  void find_grid();
  std::int64_t extent_from(std::size_t position) const;

  // plain_binding.cpp
  void keep_spellings_if_written(std::span<const Argument> arguments, std::span<const Argument> host_values);
  void survey_references();
  bool writes_within(const ir::Kernel& kernel, std::size_t shape, std::vector<bool>& seen) const;
  std::vector<Argument> hand_back_lists(const ir::Kernel& kernel, std::span<Argument> arguments);

  const Program& program_;
  std::vector<Input> inputs_;
  std::vector<std::int64_t> grid_;
  Signature signature_;
  TextPool pool_;
  std::optional<Survey> survey_;
  std::optional<Exchange> exchange_;
  std::optional<Diagnostic> failed_guard_;
};

ScalarArgument classify(const Scalar& scalar);
// As a signature's `sizes_are_small` means it.
bool are_small(std::span<const std::int64_t> extents);
bool is_small(const Array& array);

// How many dimensions the grid is taken to have if the array that gives its size is not there to say.
int grid_rank_by_use(const Program& program, std::size_t size_parameter);

}  // namespace percuda::runtime
