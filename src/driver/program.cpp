#include "src/driver/program.hpp"

#include <fmt/core.h>

#include "src/analysis/sharing.hpp"
#include "src/core/alias_guards.hpp"
#include "src/core/input_uses.hpp"
#include "src/driver/read_options.hpp"
#include "src/ir/verify.hpp"
#include "src/lower/choose_kernel.hpp"
#include "src/lower/file_names.hpp"
#include "src/lower/host_names.hpp"
#include "src/lower/host_text.hpp"
#include "src/lower/lower.hpp"
#include "src/parallel/streams.hpp"
#include "src/passes/collect_strings.hpp"
#include "src/specialise/specialise.hpp"
#include "src/support/overloaded.hpp"
#include "src/support/suggest.hpp"
#include "src/support/text.hpp"
#include "src/syntax/children.hpp"
#include "src/syntax/print.hpp"

namespace percuda {
namespace {

LoweringOptions lowering_options(const KernelOptions& options) {
  return {.form = options.size.empty() ? KernelForm::Plain : KernelForm::Grid,
          .random = options.settings.has_parallel_rand() ? RandomSource::Philox : RandomSource::Perl,
          .block = options.block};
}

}  // namespace

struct Program::Text {
  std::optional<Project> project;
  Dependencies dependencies;
  Span place;  // Of the kernel, in its file.
  HostSubs host_subs;
  const ast::Sub* kernel = nullptr;
};

Program::Program(const std::string& file_name, std::string text, std::string_view kernel_name,
                 const Settings& overrides, const ProjectOptions& around)
    : text_(std::make_shared<Text>()) {
  Project& project = text_->project.emplace(around);
  const ast::Block& file = parse_kernel_file(project, file_name, std::move(text));
  FileNames names(file, project);
  const auto [chosen, place] = choose_kernel(file, names, project, kernel_name);
  const NamedSub kernel = with_hosts_attribute(chosen, project);
  text_->kernel = kernel.sub;
  text_->place = place;
  names.set_kernel(*kernel.sub);
  read_kernel_options(overrides);
  lower_forms(kernel, names);
  names.check_given_values();
  text_->dependencies = names.dependencies();
  describe_inputs();
}

Program::Program(const HostSub& kernel, Host& host, const Settings& overrides)
    : text_(std::make_shared<Text>()) {
  const NamedSub named = text_->host_subs.parse(kernel);
  text_->kernel = named.sub;
  read_kernel_options(overrides);
  HostNames names(host, text_->host_subs);
  lower_forms(named, names);
  describe_inputs();
}

Program::Program(const Program& first, core::Kernel lowered)
    : text_(first.text_), core_(std::move(lowered)), options_(first.options_) {
  describe_inputs();
}

Program::~Program() = default;

// A host answers only now, so the second form cannot wait until it is needed.
void Program::lower_forms(const NamedSub& kernel, Names& names) {
  LoweringOptions wanted = lowering_options(options_);
  core_ = lower(kernel, wanted, names);
  if (!core::may_need_aliases(core_)) return;
  wanted.needs_aliases = true;
  try {
    core::Kernel second = lower(kernel, wanted, names);
    if (second.host_ids == core_.host_ids) with_aliases_.reset(new Program(*this, std::move(second)));
  } catch (const Error& error) {
    // A guard that fails is then an error.
    if (error.diagnostic().code != Code::NotSupported) throw;
  }
}

std::vector<std::string> kernel_names_in(const std::string& file_name, std::string text,
                                         const ProjectOptions& around) {
  Project project(around);
  const ast::Block& file = parse_kernel_file(project, file_name, std::move(text));
  return kernel_names(file, FileNames(file, project));
}

void Program::read_kernel_options(const Settings& overrides) {
  if (const ast::Attribute* attribute = kernel_attribute(*text_->kernel)) options_ = read_options(*attribute);
  options_.settings = options_.settings.overridden_by(overrides);
}

std::size_t Program::position_of(const NameInOption& name) const {
  std::vector<std::string> names;
  for (const Parameter& parameter : parameters_) {
    if (parameter.name == name.name) return names.size();
    names.push_back(parameter.name);
  }
  fail(Code::Option, name.span, fmt::format("{} has no parameter {}", core_.name, excerpt(name.name)),
       suggest(name.name, names, "its parameters are"));
}

void Program::describe_inputs() {
  text_use_ = core::text_use_of(core_);
  const std::vector<core::InputUse> uses = core::find_input_uses(core_);
  for (std::size_t at = 0; at < core_.inputs.size(); ++at) {
    const core::Input& input = core_.inputs[at];
    (at < core_.parameter_count ? parameters_ : outer_variables_)
        .push_back({input.name.substr(1), input.span, std::nullopt, uses[at].rank, uses[at].written,
                    input.optional});
  }
  for (const DeclaredType& declared : options_.argument) {
    parameters_[position_of(declared.parameter)].declared_type = declared.storage;
  }
  for (const DeclaredMemory& declared : options_.memory) {
    core_.inputs[position_of(declared.parameter)].memory = declared.kind;
  }
  for (const GridExtent& extent : options_.size) {
    size_.push_back(match(
        extent, [](std::int64_t number) { return SizeItem{number}; },
        [&](const NameInOption& name) { return SizeItem{position_of(name)}; }));
  }
  if (options_.retval) {
    for (const NameInOption& name : *options_.retval) returned_.push_back(position_of(name));
  } else {
    for (std::size_t at = 0; at < parameters_.size(); ++at) {
      if (parameters_[at].written) returned_.push_back(at);
    }
  }

  if (parameters_.empty() || core_.is_plain()) return;
  Parameter& last = parameters_.back();
  has_implied_extent_ =
      last.name == "N" && !last.optional && last.rank_by_use == 0 &&
      info(last.declared_type.value_or(Storage::I64)).is_integer &&
      std::find(size_.begin(), size_.end(), SizeItem{parameters_.size() - 1}) == size_.end();
  last.optional |= has_implied_extent_;
}

std::string Program::reference_text() const {
  return percuda::reference_text(text_->dependencies, *text_->kernel, text_->place);
}

std::string Program::syntax_tree() const { return ast::to_string(*text_->kernel); }

Specialised Program::specialise(const Signature& signature) const {
  Specialised typed = specialise_kernel(core_, signature);
  auto* const kernel = std::get_if<ir::Kernel>(&typed);
  if (!kernel) return typed;
  ir::collect_strings(*kernel);
  if (core_.is_plain()) parallel::split_random_streams(*kernel);
  ir::verify(*kernel, "typing");
  ir::find_sharing(*kernel);
  return typed;
}

}  // namespace percuda
