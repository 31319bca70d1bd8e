#include "src/lower/project.hpp"

#include <filesystem>
#include <span>

#include "src/lower/load_time.hpp"
#include "src/lower/shapes.hpp"
#include "src/support/overloaded.hpp"
#include "src/syntax/parse.hpp"

namespace percuda {
namespace {

using Path = std::optional<std::string>;

std::string folder_of(const std::filesystem::path& file) {
  return file.has_parent_path() ? file.parent_path() : ".";
}

Path concatenated(const Path& left, const Path& right) {
  return left && right ? Path(*left + *right) : std::nullopt;
}

// The functions of File::Basename, Cwd and File::Spec.
Path path_from_function(const std::string& name, std::span<const ast::ExprPtr> arguments) {
  if (arguments.empty()) return std::nullopt;
  Path path = path_written_as(*arguments.front());
  if (!path || name == "abs_path" || name == "realpath" || name == "rel2abs") return path;
  if (name == "dirname") return folder_of(*path);
  if (name != "catdir" && name != "catfile") return std::nullopt;
  for (const ast::ExprPtr& part : arguments.subspan(1)) {
    path = concatenated(concatenated(path, "/"), path_written_as(*part));
  }
  return path;
}

}  // namespace

const ast::Block& Project::parse(std::string name, std::string text, int first_line) {
  return trees_.emplace_back(parse_file(sources_.emplace_back(std::move(name), std::move(text), first_line)));
}

// perl takes a relative folder from the current one. The script's own is tried too, as it is mostly run
// there.
void Project::add_folders(const ast::Use& lib) {
  if (!lib.imports) return;
  std::vector<std::string> added;
  for (const ast::ExprPtr& item : core::flatten(lib.imports)) {
    const Path folder = path_written_as(*item);
    if (!folder) continue;
    added.push_back(*folder);
    options_.folders.push_back(std::filesystem::path(folder_of(lib.imports->span.source->name())) / *folder);
  }
  options_.folders.insert(options_.folders.begin(), added.begin(), added.end());
}

const ast::Block* Project::load(const std::string& path) {
  if (!options_.read_file) return nullptr;
  std::vector<std::string> folders = options_.folders;
  if (!path.ends_with(".pm") || path.starts_with('.') || path.starts_with('/')) {
    folders.insert(folders.end(), {".", folder_of(sources_.front().name())});
  }
  for (const std::filesystem::path folder : folders) {
    const std::string file = (folder / path).lexically_normal();
    if (std::optional<std::string> text = options_.read_file(file)) return &parse(file, std::move(*text));
  }
  return nullptr;
}

std::string path_of_module(std::string_view module) {
  std::string path(module);
  for (std::size_t colons = 0; (colons = path.find("::")) != std::string::npos;) path.replace(colons, 2, "/");
  return path + ".pm";
}

std::optional<std::string> path_written_as(const ast::Expr& expr) {
  const std::string& file = expr.span.source->name();
  if (expr.span.text() == "__FILE__") return file;
  return match(
      expr.node,
      [&](const ast::StringLiteral& literal) {
        Path path = "";
        for (const auto& part : literal.parts) {
          const auto* text = std::get_if<std::string>(&part);
          path = concatenated(path, text ? *text : path_written_as(*std::get<ast::ExprPtr>(part)));
        }
        return path;
      },
      [&](const ast::Variable& variable) -> Path {
        const std::string name = unqualified(variable.name);
        if (name == "$0") return file;
        return name == "$Bin" || name == "$RealBin" ? Path(folder_of(file)) : std::nullopt;
      },
      [&](const ast::Binary& binary) -> Path {
        if (binary.op != ast::BinaryOp::Concatenate) return std::nullopt;
        return concatenated(path_written_as(*binary.left), path_written_as(*binary.right));
      },
      [&](const ast::List& list) {
        return list.items.size() == 1 ? path_written_as(*list.items.front()) : std::nullopt;
      },
      [&](const ast::Call& call) {
        if (const std::optional<std::string> method = call.method())
          return path_from_function(*method, std::span(call.arguments).subspan(1));
        return path_from_function(unqualified(call.name), call.arguments);
      },
      [](const auto&) { return Path(); });
}

}  // namespace percuda
