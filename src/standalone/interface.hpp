#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/emit/identifiers.hpp"
#include "src/standalone/results.hpp"
#include "src/standalone/standalone.hpp"

namespace percuda::standalone {

// The launchers as their callers see them, and the names of their parameters.
class Interface {
 public:
  // One of the Perl kernel's parameters.
  struct Argument {
    std::string perl_name;
    std::string name;
    std::optional<Storage> elements;   // If it is an array.
    std::vector<std::string> extents;  // The parameters that follow an array.
  };

  struct Function {
    std::string comment;
    std::string head;
  };

  // Refuses arguments that a launcher cannot take.
  explicit Interface(const Subject& subject);

  // Only `launch` has these.
  void add_results(const std::vector<Result>& results);

  // The kernel's name and the suffix, at file scope.
  std::string symbol(std::string_view suffix) const { return prefix_ + std::string(suffix); }
  // The type that holds errors and partial totals on the GPU.
  std::string workspace_type(std::size_t bytes_of_board) const;
  // That of a result which is a list, if there is one.
  std::string array_type() const;
  // The parameters that all launchers start with.
  std::string declared_parameters() const;
  std::string passed_parameters() const;
  Function launch() const;
  Function enqueue() const;
  Function finish() const;

  // Statements that check the scalar, or that store the results; and the arguments of pc::Call::borrow.
  std::string check_of_scalar(std::size_t position) const;
  const std::string& storing_of_results() const { return storing_; }
  std::string lent(std::size_t position) const;

  emit::Identifiers names;  // With those below taken.
  std::vector<Argument> arguments;
  std::string seed;  // Empty if the kernel has no use for one.
  std::string stream;
  std::string workspace;
  std::string call;  // The pc::Call inside a launcher.

 private:
  void add_parameter(const std::string& type, const std::string& name);

  const Subject& subject_;
  std::string prefix_;
  std::vector<std::string> declared_;
  std::vector<std::string> passed_;
  std::string declared_results_;
  std::string storing_;
  bool has_list_result_ = false;
};

// What a kind of kernel puts between the helpers and the functions of the interface.
struct Launcher {
  std::string kernels;
  std::string functions;  // For the host, which `start` calls.
  std::string start;      // The body of a function with the launchers' parameters, and the call.
  std::size_t bytes_of_board = 0;
  bool can_fail = false;  // After `start` has returned.
  bool can_enqueue = true;
  bool has_lists = false;
  std::vector<std::string> warnings;
};

}  // namespace percuda::standalone
