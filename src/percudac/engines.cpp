#include "src/percudac/engines.hpp"

#include <fmt/core.h>

#include "runtime/runner/runner.hpp"
#include "src/percudac/perl/perl_process.hpp"

namespace percuda::cli {

std::optional<Diagnostic> obstacle_to(Engine engine) {
  return engine == Engine::Perl ? why_no_perl() : runtime::why_unavailable(engine);
}

EngineChoice choose_engines(const std::vector<Engine>& named, const std::optional<Diagnostic>& why_not_perl) {
  const auto why_not = [&](Engine engine) {
    return engine == Engine::Perl && why_not_perl ? why_not_perl : obstacle_to(engine);
  };
  for (const Engine engine : named) {
    if (const std::optional<Diagnostic> obstacle = why_not(engine)) throw Error(*obstacle);
  }
  if (!named.empty()) return {named};

  EngineChoice choice;
  for (const Engine engine : all_engines) {
    if (const std::optional<Diagnostic> obstacle = why_not(engine)) {
      choice.left_out.push_back({engine, obstacle->message});
    } else {
      choice.engines.push_back(engine);
    }
  }
  return choice;
}

std::string left_out_text(const std::vector<LeftOut>& left_out) {
  std::string text;
  for (const auto& [engine, reason] : left_out) {
    text += fmt::format("{} was left out: {}\n", name_of(engine), reason);
  }
  return text;
}

}  // namespace percuda::cli
