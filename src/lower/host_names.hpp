#pragma once

#include <deque>
#include <map>

#include "src/lower/host.hpp"
#include "src/lower/names.hpp"

namespace percuda {

// The text and the trees of the subs that a host has handed over. A compiled kernel points into them.
class HostSubs {
 public:
  NamedSub parse(const HostSub& sub);

 private:
  std::deque<Source> sources_;
  std::map<HostScope, ast::SubPtr> subs_;
};

// The names of a running program.
class HostNames final : public Names {
 public:
  HostNames(Host& host, HostSubs& subs) : host_(host), subs_(subs) {}
  Meaning look_up(std::size_t scope, const std::string& name, Span use) override;
  bool are_perls() const override { return true; }
  std::vector<std::string> classes_with(const std::string& method) override {
    return host_.classes_with(method);
  }
  std::string package_of(std::size_t scope) override { return host_.package_of(HostScope{scope}); }
  std::optional<HostOffer> offer() override { return host_.offer(); }

 private:
  Meaning ask_host(std::size_t scope, const std::string& name);

  Host& host_;
  HostSubs& subs_;
  std::map<std::pair<std::size_t, std::string>, Meaning> known_;  // A host may take long to answer.
};

}  // namespace percuda
