#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/emit/identifiers.hpp"
#include "src/standalone/standalone.hpp"

namespace percuda::standalone {

// The launchers as their callers see them, and the names of a call's values inside them.
class Interface {
 public:
  // One of the Perl kernel's parameters.
  struct Argument {
    std::string perl_name;
    std::string name;
    std::optional<Storage> elements;   // If it is an array.
    std::vector<std::string> extents;  // The parameters that follow an array.
    std::string on_device;             // The variable for an array's address there.
  };

  struct Function {
    std::string comment;
    std::string head;
  };

  // Refuses what a launcher cannot take.
  explicit Interface(const Subject& subject);

  // The kernel's name and the suffix, at file scope.
  std::string symbol(std::string_view suffix) const { return prefix_ + std::string(suffix); }
  // The type that holds errors and partial totals on the GPU.
  std::string workspace_type(std::size_t bytes_of_board) const;
  // The parameters that all launchers start with.
  std::string declared_parameters() const;
  std::string passed_parameters() const;
  Function launch() const;
  Function enqueue() const;
  Function finish() const;

  // In C++.
  std::string grid_extent(std::size_t axis) const;
  std::string input(std::size_t index) const;
  const std::string& elements(ir::ArrayId array) const { return argument_of(array).on_device; }
  const std::string& extent(ir::ArrayId array, std::size_t axis) const {
    return argument_of(array).extents[axis];
  }
  std::string size(ir::ArrayId array) const;

  emit::Identifiers names;  // With those below taken.
  std::vector<Argument> arguments;
  std::string stream;
  std::string workspace;
  std::string grid;

 private:
  void add_parameter(const std::string& type, const std::string& name);
  const Argument& argument_of(ir::ArrayId array) const { return arguments[kernel_[array].argument]; }

  const ir::Kernel& kernel_;
  std::vector<SizeItem> size_;
  std::string prefix_;
  std::string seed_;  // Empty if the kernel has no use for one.
  std::vector<std::string> declared_;
  std::vector<std::string> passed_;
};

}  // namespace percuda::standalone
