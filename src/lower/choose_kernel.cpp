#include "src/lower/choose_kernel.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "src/lower/constructors.hpp"
#include "src/support/suggest.hpp"
#include "src/support/text.hpp"
#include "src/syntax/children.hpp"

namespace percuda {
namespace {

struct Candidate {
  std::string name;
  std::variant<NamedSub, Constructor> origin;
};

// Marked subs and runners of the file itself come before the kernels of its modules.
std::vector<std::vector<Candidate>> ranked_candidates(const ast::Block& file, const FileNames& names) {
  std::vector<Candidate> own;
  std::vector<Candidate> runners;
  std::vector<Candidate> of_modules;
  for (const NamedSub& named : names.subs()) {
    if (!kernel_attribute(*named.sub)) continue;
    (named.sub->span.source == file.span.source ? own : of_modules).push_back({named.sub->name, named});
  }
  for (const Constructor& constructor : find_constructors(file))
    runners.push_back({constructor.name, constructor});
  return {own, runners, of_modules};
}

std::vector<Candidate> own_subs(const ast::Block& file, const FileNames& names) {
  std::vector<Candidate> subs;
  for (const NamedSub& named : names.subs()) {
    if (named.sub->span.source == file.span.source && !named.sub->name.empty())
      subs.push_back({named.sub->name, named});
  }
  return subs;
}

ChosenKernel chosen(const Candidate& candidate, const FileNames& names, Project& project) {
  if (const auto* named = std::get_if<NamedSub>(&candidate.origin)) return {*named, named->sub->span};
  return kernel_of(std::get<Constructor>(candidate.origin), names, project);
}

std::vector<std::string> names_of(const std::vector<Candidate>& candidates) {
  std::vector<std::string> names;
  std::ranges::transform(candidates, std::back_inserter(names), &Candidate::name);
  return names;
}

ChosenKernel choose_by_name(const ast::Block& file, const FileNames& names, Project& project,
                            std::string_view wanted) {
  std::vector<Candidate> all;
  for (const std::vector<Candidate>& rank : ranked_candidates(file, names))
    all.insert(all.end(), rank.begin(), rank.end());
  const bool has_kernels = !all.empty();
  const std::vector<std::string> kernels = names_of(all);
  if (const std::optional<NamedSub> named = names.find_sub(0, std::string(wanted))) {
    all.push_back({std::string(wanted), *named});
  }
  for (const NamedSub& named : names.subs()) all.push_back({named.sub->name, named});
  if (const auto found = std::ranges::find(all, wanted, &Candidate::name); found != all.end()) {
    return chosen(*found, names, project);
  }
  fail(Code::Argument, fmt::format("{} has no kernel named {}", file.span.source->name(), excerpt(wanted)),
       has_kernels ? suggest(wanted, kernels, "its kernels are")
                   : suggest(wanted, names_of(all), "its subs are"));
}

}  // namespace

ChosenKernel choose_kernel(const ast::Block& file, const FileNames& names, Project& project,
                           std::string_view wanted) {
  if (!wanted.empty()) return choose_by_name(file, names, project, wanted);
  const std::string& file_name = file.span.source->name();
  const bool is_for_host = project.options().host_text.has_value();
  std::vector<std::vector<Candidate>> ranks = ranked_candidates(file, names);
  if (is_for_host) ranks.push_back(own_subs(file, names));
  for (const std::vector<Candidate>& kernels : ranks) {
    if (kernels.size() == 1) return chosen(kernels.front(), names, project);
    if (kernels.empty()) continue;
    fail(Code::Argument,
         fmt::format("{} has {} kernels: {}", file_name, kernels.size(), joined(names_of(kernels), ", ")),
         is_for_host ? "choose one by its name" : "choose one with --kernel NAME");
  }
  fail(Code::UnknownName, file_name + " has no kernel",
       is_for_host ? "write a sub: sub name :Kernel { ... }"
                   : "mark a sub: sub name :Kernel { ... }, or name one with --kernel");
}

std::vector<std::string> kernel_names(const ast::Block& file, const FileNames& names) {
  const std::vector<Candidate> marked = ranked_candidates(file, names).front();
  return names_of(marked.empty() ? own_subs(file, names) : marked);
}

}  // namespace percuda
