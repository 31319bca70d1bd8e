#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "src/lower/names.hpp"

namespace percuda {

// The names of a Perl file, found without running it.
class FileNames final : public Names {
 public:
  enum class Origin { User, Library };
  explicit FileNames(const ast::Block& file, Origin origin = Origin::User);

  Meaning look_up(std::size_t scope, const std::string& name, Span use) override;
  // In the order of the file.
  const std::vector<NamedSub>& subs() const { return subs_; }

 private:
  // Each declaration starts a scope inside the one before it.
  struct Scope {
    std::size_t parent = 0;
    std::string package = "main";
    std::string name;
    const Definition* variable = nullptr;
    bool imports_builtin = false;
  };

  // `use MODULE` that takes default exports or a tag.
  struct WholeImport {
    std::string package;
    std::string module;
    bool has_tag;
  };

  void visit(const ast::Block& block, Surroundings surroundings);
  void visit_use(const ast::Use& use, Span span, Surroundings& surroundings);
  void visit_sub(const ast::Sub& sub, Surroundings& surroundings);
  void set_builtin(Surroundings& surroundings, std::string_view name, bool is_imported);
  bool is_builtin(std::size_t scope, const std::string& name) const;
  std::size_t declaring_scope(std::size_t scope, const std::string& name) const;
  bool visit_declaration(const ast::Expr& expr, Surroundings& surroundings);
  bool visit_global(const ast::Expr& expr, const Surroundings& surroundings);
  const Definition* find_variable(std::size_t scope, const std::string& name) const;
  void import_tags(const ast::Use& use, const Surroundings& surroundings);
  void define_constants(const ast::Use& use, Span span, const Surroundings& surroundings);
  void enter(Surroundings& surroundings, std::string package, std::string name, const Definition* variable);
  std::string full_name(std::size_t scope, const std::string& name) const;
  Meaning look_up_function(std::size_t scope, const std::string& name) const;
  bool may_call_subs() const;
  void require_unchanged(const Definition& variable, const std::string& name, Span use) const;

  const ast::Block& file_;
  bool is_strict_;           // Somewhere in the file.
  bool has_output_ = false;  // Some statement outside the subs prints.
  bool may_call_subs_ = false;
  std::set<const Definition*> unchanged_;  // Those that `require_unchanged` has passed.
  std::vector<Scope> scopes_{1};
  std::deque<Definition> definitions_;
  std::map<std::string, Meaning> functions_;          // By full name.
  std::map<std::string, const Definition*> globals_;  // Undeclared ones, by sigil and full name.
  std::vector<WholeImport> whole_imports_;
  std::vector<NamedSub> subs_;
  std::vector<Span> program_;  // The statements that perl would run, other than declarations.
};

}  // namespace percuda
