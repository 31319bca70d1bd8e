#include "src/lower/reference_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "src/lower/library.hpp"
#include "src/lower/load_time.hpp"
#include "src/lower/shapes.hpp"
#include "src/support/overloaded.hpp"
#include "src/support/text.hpp"
#include "src/syntax/children.hpp"

namespace percuda {
namespace {

// Those that bear on what a sub means. The empty name is that of `use VERSION`.
bool is_kept_pragma(std::string_view module) {
  constexpr auto kept =
      std::to_array<std::string_view>({"", "PerCUDA", "builtin", "bytes", "experimental", "feature",
                                       "integer", "locale", "strict", "utf8", "vars", "warnings"});
  return std::ranges::count(kept, module) > 0;
}

const char* start_of(Span span) { return span.text().data(); }

class ReferenceWriter {
 public:
  ReferenceWriter(const Dependencies& needed, const ast::Sub& kernel, Span place)
      : needed_(needed), kernel_(kernel), place_(place) {}

  // A module's variables must be set before a `use constant` of a later file reads them.
  std::string finish() {
    for (const Dependencies::Given& global : needed_.given_globals) assign(global);
    for (const auto& [child, parents] : needed_.parents)
      text_ += fmt::format("@{}::ISA = qw({});\n", child, joined(parents, " "));
    for (const Dependencies::File& file : needed_.files) {
      if (!is_needed(file)) continue;
      text_ += file.path.empty() ? "{" : fmt::format("BEGIN {{ $INC{{q{{{}}}}} = 1;", file.path);
      // A module that is left out may have turned these on.
      text_ += " package main; use feature qw(say state);\n";
      for (const auto& [name, origin] : file.imports) {
        text_ += fmt::format("BEGIN {{ package PerCUDA; *{} = \\{} }}\n", name.substr(1), origin);
      }
      write(*file.tree);
      text_ += "}\n";
    }
    return std::move(text_);
  }

 private:
  bool is_needed(Span span) const { return needed_.declarations.contains(start_of(span)); }

  // A module that is written here counts as loaded, and perl's own may need the whole of one, such as
  // Exporter.
  bool is_needed(const Dependencies::File& file) const {
    const std::string_view text = file.tree->span.text();
    const auto is_in_it = [&](const char* place) {
      return place >= text.data() && place < text.data() + text.size();
    };
    return file.path.empty() || is_in_it(start_of(kernel_.span)) || is_in_it(start_of(place_)) ||
           std::ranges::any_of(needed_.declarations, is_in_it) ||
           std::ranges::any_of(needed_.given | std::views::keys, is_in_it);
  }

  void copy(Span span) {
    std::string file = span.source->name();
    if (file == needed_.files.back().tree->span.source->name()) file = reference_file_name;
    std::erase_if(file, [](char byte) { return byte == '"' || byte == '\n'; });
    text_ += fmt::format("\n#line {} \"{}\"\n{}\n;\n", span.line(), file, span.text());
  }

  void assign(const Dependencies::Given& given) {
    const std::string_view value = given.value.text();
    text_ += given.name.starts_with('$')
                 ? fmt::format("{} = {};\n", given.name, value)
                 : fmt::format("{} = {}{{ +{} }};\n", given.name, given.name.front(), value);
  }

  void write(const ast::Block& block) {
    for (const ast::Stmt& stmt : block.statements) {
      match(
          stmt.node, [&](const ast::Use& use) { write(use, stmt.span); },
          [&](const ast::SubDefinition& definition) { write(*definition.sub); },
          [&](const ast::BareBlock& bare) { write_in_braces(bare.block); },
          [&](const ast::Package& package) {
            text_ += "package " + package.name + (package.block ? " " : ";\n");
            if (package.block) write_in_braces(*package.block);
          },
          [&](const ast::ExprStmt& plain) { write_declarations(*plain.expr); }, [](const auto&) {});
      const bool has_own_statements = stmt.as<ast::BareBlock>() || stmt.as<ast::Package>();
      if (stmt.span.contains(place_) && !has_own_statements) write_kernel(stmt);
    }
  }

  void write_in_braces(const ast::Block& block) {
    text_ += "{;\n";
    write(block);
    text_ += "}\n";
  }

  void write(const ast::Use& use, Span span) {
    if (use.module == "constant" && use.imports) return write_constants(use, span);
    if (is_kept_pragma(use.module) || is_library_name(use.module + "::")) copy(span);
  }

  void write_constants(const ast::Use& use, Span span) {
    const std::vector<ast::ExprPtr> items = core::flatten(use.imports);
    for (std::size_t at = 0; at < items.size(); at += use.braced ? 2 : items.size()) {
      const Span name = items[at]->span;
      const std::string start = "use constant " + core::literal_text(*items[at]).value_or("") + " =>";
      if (const auto given = needed_.given.find(start_of(name)); given != needed_.given.end()) {
        text_ += fmt::format("{} {};\n", start, given->second.value.text());
      } else if (is_needed(name) && use.braced && at + 1 < items.size()) {
        text_ += start;
        copy(items[at + 1]->span);
      } else if (is_needed(name)) {
        copy(span);
      }
    }
  }

  void allow_signature_of(const ast::Sub& sub) {
    if (sub.signature) text_ += "use feature 'signatures'; no warnings 'experimental::signatures';";
  }

  void write(const ast::Sub& sub) {
    if (!is_needed(sub.span) && sub.span != kernel_.span) return;
    allow_signature_of(sub);
    copy(sub.span);
  }

  // An initialiser that the kernel needs has been compiled, so it can have no effect outside the program.
  void write_declarations(const ast::Expr& expr) {
    const std::vector<const ast::Expr*> declarations = declarations_in(expr);
    std::vector<const ast::Expr*> targets;
    if (const auto* assignment = expr.as<ast::Assignment>()) targets.push_back(assignment->target.get());
    for (const ast::Expr* declaration : declarations) {
      std::ranges::copy(ast::children_of(*declaration).expressions, std::back_inserter(targets));
    }

    if (std::ranges::any_of(targets, [&](const ast::Expr* target) { return is_needed(target->span); })) {
      copy(expr.span);
    } else {
      for (const ast::Expr* declaration : declarations) copy(declaration->span);
    }
    for (const ast::Expr* target : targets) {
      if (const auto given = needed_.given.find(start_of(target->span)); given != needed_.given.end()) {
        assign(given->second);
      }
    }
  }

  void write_kernel(const ast::Stmt& holder) {
    const auto* definition = holder.as<ast::SubDefinition>();
    if (definition && definition->sub->span == kernel_.span) {
      text_ += fmt::format("$PerCUDA::kernel = \\&{};\n", kernel_.name);
      return;
    }
    const bool is_from_text = kernel_.span.source != place_.source;
    text_ += is_from_text ? "{ use PerCUDA; no strict 'vars'; no integer;" : "{;";
    allow_signature_of(kernel_);
    text_ += "$PerCUDA::kernel =";
    copy(kernel_.span);
    text_ += "}\n";
  }

  const Dependencies& needed_;
  const ast::Sub& kernel_;
  Span place_;
  std::string text_;
};

}  // namespace

std::string reference_text(const Dependencies& needed, const ast::Sub& kernel, Span place) {
  return ReferenceWriter(needed, kernel, place).finish();
}

}  // namespace percuda
