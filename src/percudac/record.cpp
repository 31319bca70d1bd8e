#include "src/percudac/record.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "runtime/data/json.hpp"
#include "runtime/data/value.hpp"
#include "runtime/values/lists.hpp"
#include "src/support/text.hpp"

namespace percuda::cli {
namespace {

constexpr std::string_view version_member = "percudac_record";
constexpr Number record_version = Number::integer(1);

// Of their types and their JSON, which no machine or release changes.
std::string digest_of(std::span<const Argument> arguments) {
  const Descriptor file(::memfd_create("arguments", MFD_CLOEXEC));
  Writer writer(file.number(), "the digest of the arguments");
  for (const Argument& argument : arguments) {
    if (const auto* typed = std::get_if<runtime::ArrayPtr>(&argument))
      writer.write(info((*typed)->storage()).letter);
    write_json(argument, writer);
    writer.write("\n");
  }
  writer.flush();
  ::lseek(file.number(), 0, SEEK_SET);
  const std::string text = read_to_end(file, "the digest of the arguments");
  return fmt::format("{:016x}", XXH64(text.data(), text.size(), 0));
}

}  // namespace

void write_record(const Callee& kernel, std::span<const Argument> arguments, std::uint64_t seed,
                  const Results& results, Writer& out) {
  auto written = std::make_shared<runtime::Hash>();
  for (std::size_t index = 0; index < results.arguments.size(); ++index) {
    if (results.is_result(index))
      written->entries.emplace_back(label_of_argument(kernel, index), results.arguments[index]);
  }
  save_json(runtime::hash_of({{std::string(version_member), Scalar{record_version}},
                              {"kernel", runtime::Text{kernel.name}},
                              {"engine", runtime::Text{std::string(name_of(results.report.engine))}},
                              {"seed", runtime::Text{std::to_string(seed)}},
                              {"arguments", runtime::Text{digest_of(arguments)}},
                              {"written", written},
                              {std::string(returned_name), runtime::list_of(results.report.returned)}}),
            out);
}

template <class Value>
const Value& Record::member(std::string_view name) const {
  if (const auto* object = std::get_if<runtime::HashPtr>(&contents_)) {
    for (const auto& [key, value] : (*object)->entries) {
      if (key == name && std::holds_alternative<Value>(value)) return std::get<Value>(value);
    }
  }
  refuse(fmt::format("is no record: it lacks {}", excerpt(name)));
}

void Record::refuse(const std::string& problem) const {
  fail(Code::Data, path_ + " " + problem,
       "make it with `percudac compare --record`, and the same kernel and arguments");
}

Record::Record(std::string path) : path_(std::move(path)) {
  const std::string text = read_file(path_);
  contents_ = concerning(path_, [&] { return read_json(text, {.takes = Takes::AnyData}); });
  if (member<Scalar>(version_member) != record_version) refuse("is a record of a later percudac");
}

std::uint64_t Record::seed() const {
  const Scalar number = parse_number(member<runtime::Text>("seed").bytes);
  if (!number || !number->is_integer()) refuse("has a damaged seed");
  return static_cast<std::uint64_t>(number->as_integer());
}

std::string Record::title() const { return member<runtime::Text>("engine").bytes + " in " + path_; }

Results Record::results_for(const Callee& kernel, std::span<const Argument> arguments) const {
  if (const std::string& name = member<runtime::Text>("kernel").bytes; name != kernel.name) {
    refuse(fmt::format("is a record of kernel {}, not of '{}'", excerpt(name), kernel.name));
  }
  if (member<runtime::Text>("arguments").bytes != digest_of(arguments))
    refuse("was recorded with other arguments");

  Results results{{arguments.begin(), arguments.end()}};
  auto written = by_key(*member<runtime::HashPtr>("written"));
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const auto entry = written.extract(label_of_argument(kernel, index));
    results.report.written.push_back(!entry.empty());
    if (entry) results.arguments[index] = *entry.mapped();
  }
  if (!written.empty())
    refuse(fmt::format("has a result {}, which is no parameter", excerpt(written.begin()->first)));
  const runtime::List& returned = *member<runtime::ListPtr>(returned_name);
  for (std::size_t at = 0; at < runtime::length_of(returned); ++at)
    results.report.returned.push_back(runtime::item_of(returned, at));
  return results;
}

}  // namespace percuda::cli
