#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "src/core/core.hpp"
#include "src/core/literals.hpp"
#include "src/driver/options.hpp"
#include "src/driver/parameter.hpp"
#include "src/ir/ir.hpp"
#include "src/lower/host.hpp"
#include "src/lower/lower.hpp"
#include "src/lower/project_options.hpp"
#include "src/specialise/signature.hpp"
#include "src/specialise/specialise.hpp"

namespace percuda {

// One of the `size` option's items: a number, or the place of a parameter.
using SizeItem = std::variant<std::int64_t, std::size_t>;

// A kernel as far as it is compiled without its arguments. It owns the text that its spans point into.
class Program {
 public:
  // `kernel_name` may be empty if the file has only one kernel.
  Program(const std::string& file_name, std::string text, std::string_view kernel_name,
          const Settings& overrides, const ProjectOptions& around = {});
  Program(const HostSub& kernel, Host& host, const Settings& overrides);
  ~Program();

  // The same kernel with true aliases, for when a guard on Guess::CopyWillDo has failed. Null if none can.
  const Program* with_aliases() const { return with_aliases_.get(); }

  const core::Kernel& core() const { return core_; }
  const KernelOptions& options() const { return options_; }
  const std::vector<Parameter>& parameters() const { return parameters_; }
  // The host's variables, described as parameters are.
  const std::vector<Parameter>& outer_variables() const { return outer_variables_; }
  const std::vector<SizeItem>& size() const { return size_; }
  const std::vector<std::size_t>& returned() const { return returned_; }
  // Whether the last parameter is an `N` that may be left to the grid's first extent.
  bool has_implied_extent() const { return has_implied_extent_; }
  core::TextUse text_use() const { return text_use_; }

  // For a kernel of a file: Perl that declares it and runs nothing else. See reference_text.hpp.
  std::string reference_text() const;
  std::string syntax_tree() const;
  // The typed tree, before any optimisation.
  Specialised specialise(const Signature& signature) const;

 private:
  struct Text;

  Program(const Program& first, core::Kernel lowered);
  void lower_forms(const NamedSub& kernel, Names& names);
  void read_kernel_options(const Settings& overrides);
  void describe_inputs();
  std::size_t position_of(const NameInOption& name) const;

  std::shared_ptr<Text> text_;
  std::unique_ptr<Program> with_aliases_;
  core::Kernel core_;
  KernelOptions options_;
  std::vector<Parameter> parameters_;
  std::vector<Parameter> outer_variables_;
  std::vector<SizeItem> size_;
  std::vector<std::size_t> returned_;
  bool has_implied_extent_ = false;
  core::TextUse text_use_ = core::TextUse::None;
};

// The marked subs of a file, or all its subs if none is marked.
std::vector<std::string> kernel_names_in(const std::string& file_name, std::string text,
                                         const ProjectOptions& around);

}  // namespace percuda
