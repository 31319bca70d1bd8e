#include "src/lower/host_names.hpp"

#include "src/support/overloaded.hpp"
#include "src/syntax/parse.hpp"

namespace percuda {

NamedSub HostSubs::parse(const HostSub& sub) {
  ast::SubPtr& parsed = subs_[sub.scope];
  if (!parsed) parsed = sub.tree;
  if (!parsed) parsed = parse_leading_sub(sources_.emplace_back(sub.file, sub.text, sub.first_line));
  return {
      parsed.get(),
      {static_cast<std::size_t>(sub.scope), sub.use_integer, sub.use_locale, sub.silence, sub.string_bits}};
}

Meaning HostNames::look_up(std::size_t scope, const std::string& name, Span /*use*/) {
  auto known = known_.find({scope, name});
  if (known == known_.end()) known = known_.emplace(std::pair(scope, name), ask_host(scope, name)).first;
  return known->second;
}

Meaning HostNames::ask_host(std::size_t scope, const std::string& name) {
  return match(
      host_.look_up(HostScope{scope}, name), [&](const HostSub& sub) -> Meaning { return subs_.parse(sub); },
      [&](std::monostate) -> Meaning {
        if (const std::optional<int> axis = grid_axis_named(name)) return HostGridAxis{*axis};
        return {};
      },
      [](const auto& answer) -> Meaning { return answer; });
}

}  // namespace percuda
