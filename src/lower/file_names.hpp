#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "src/lower/load_time.hpp"
#include "src/lower/names.hpp"
#include "src/lower/outer_values.hpp"
#include "src/lower/project.hpp"
#include "src/lower/reference_text.hpp"

namespace percuda {

// The names of a Perl file and of the modules that it loads, found without running it.
class FileNames final : public Names {
 public:
  enum class Origin { User, Library };
  explicit FileNames(const ast::Block& file, Origin origin = Origin::User);
  FileNames(const ast::Block& file, Project& project);

  Meaning look_up(std::size_t scope, const std::string& name, Span use) override;
  Meaning look_up_global(std::size_t scope, const std::string& name, Span use) override;
  std::vector<std::string> classes_with(const std::string& method) override;
  std::string package_of(std::size_t scope) override { return scopes_[scope].package; }
  // In the order of the files.
  const std::vector<NamedSub>& subs() const { return subs_; }
  // The sub that a call of this name reaches from there, if it is one of `subs`.
  std::optional<NamedSub> find_sub(std::size_t scope, const std::string& name) const;
  Surroundings surroundings_of(Span place) const;

  // Outer variables then have the values of this sub's first call. It comes before any `look_up`.
  void set_kernel(const ast::Sub& kernel);
  // What has been looked up so far.
  const Dependencies& dependencies() const { return needed_; }
  void check_given_values() const { values_.check_all_used(); }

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

  struct Module {
    bool is_found = false;
    std::optional<Diagnostic> failure;  // It matters only to a kernel that needs the module.
  };

  void visit_file(const ast::Block& file, const std::string& path, bool in_library);
  void visit(const ast::Block& block, Surroundings surroundings);
  void visit_expression(const ast::Expr& expr, Surroundings& surroundings);
  bool load(const std::string& path);
  void import_from_project(const ast::Use& use, const Surroundings& surroundings);
  std::vector<std::string> default_exports_of(const std::string& module) const;
  void visit_use(const ast::Use& use, Span span, Surroundings& surroundings);
  void visit_sub(const ast::Sub& sub, Surroundings& surroundings);
  void set_builtin(Surroundings& surroundings, std::string_view name, bool is_imported);
  bool is_builtin(std::size_t scope, const std::string& name) const;
  std::size_t declaring_scope(std::size_t scope, const std::string& name) const;
  void declare(const ast::Declaration& declaration, const ast::ExprPtr& value, bool is_set_by_program,
               Surroundings& surroundings);
  void visit_global(const ast::Expr& expr, const Surroundings& surroundings);
  const Definition* find_variable(std::size_t scope, const std::string& name) const;
  void import_tags(const ast::Use& use, const Surroundings& surroundings);
  void define_constants(const ast::Use& use, Span span, const Surroundings& surroundings);
  void enter(Surroundings& surroundings, std::string package, std::string name, const Definition* variable);
  std::string full_name(std::size_t scope, const std::string& name) const;
  void inherit(const ast::Use& use, const Surroundings& surroundings);
  std::vector<std::string> parents_of(const std::string& package, Span use);
  std::optional<std::string> find_method(const std::string& package, const std::string& method, Span use,
                                         int depth = 0);
  Meaning look_up_variable(std::size_t scope, const std::string& name, Span use);
  Meaning look_up_function(std::size_t scope, const std::string& name) const;
  Meaning need_function(std::size_t scope, const std::string& name, Span use);
  const Definition* need(const Definition& definition, std::size_t scope, const std::string& name, Span use);

  Project* project_ = nullptr;
  bool is_strict_;  // Somewhere in the kernel's own file.
  std::vector<Scope> scopes_{1};
  std::deque<Definition> definitions_;
  std::map<std::string, Meaning> functions_;                 // By full name.
  std::map<std::string, const Definition*> globals_;         // Undeclared ones, by sigil and full name.
  std::map<std::string, std::vector<std::string>> parents_;  // From `use parent` and `use base`.
  std::vector<WholeImport> whole_imports_;
  std::vector<NamedSub> subs_;
  std::map<std::string, Module> modules_;                              // By path.
  std::map<std::string, std::string> imports_;                         // Of the file that is being visited.
  std::vector<std::pair<const ast::Stmt*, Surroundings>> statements_;  // Those outside the subs, and theirs.

  OuterValues values_{project_};
  Dependencies needed_;
};

}  // namespace percuda
