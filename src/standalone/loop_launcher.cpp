#include "src/standalone/loop_launcher.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

#include "src/parallel/shorthand.hpp"
#include "src/standalone/effort.hpp"
#include "src/standalone/host_code_printer.hpp"
#include "src/standalone/part_launcher.hpp"
#include "src/standalone/spelling.hpp"
#include "src/support/overloaded.hpp"

namespace percuda::standalone {
namespace {

using parallel::ListOutput;
using parallel::PackedList;

std::string spelling_of(parallel::Holds holds) {
  constexpr std::array names{"Integers", "Fractions", "Lists", "Boxed"};
  return fmt::format("pc::Holds::{}", names.at(ir::index_of(holds)));
}

// Prints an offload's control code. Any check that fails leaves the loop to serial code.
class ControlPrinter final : public HostCodePrinter {
 public:
  ControlPrinter(const Loop& loop, const std::string& name)
      : HostCodePrinter(loop.offload.control), loop_(loop), plan_(loop.offload) {
    for (const auto& [number, repertoire] : loop.parts)
      launchers_[number] = loop.parts.size() == 1 ? "launch_" + name
                                                  : fmt::format("launch_{}_part{}", name, launchers_.size());
  }

  const std::map<std::size_t, std::string>& launchers() const { return launchers_; }

  std::string print(const std::string& name, int line, const std::vector<ir::Type>& operands,
                    const ir::Kernel& host, const Interface& interface) {
    const std::string iterations = spelling().claim("iterations");
    std::string parameters = fmt::format("pc::PlainCall& {}, pc::i64 {}", call_, iterations);
    for (const ir::Type& type : operands) {
      const std::optional<ir::VariableId> input = loop_.input_for(operands_.size());
      operands_.push_back(input ? spelling().name(*input)
                                : spelling().claim(type == ir::Type{ir::Handle::List} ? "list" : "operand"));
      parameters += fmt::format(", {} {}", spelling().type(type), operands_.back());
    }
    if (plan_.results > 0) parameters += ", pc::Boxed* " + results_;

    std::string body;
    if (loop_.waits && plan_.kind == parallel::Offload::Kind::TimeLoop)
      body += fmt::format("if (!{}.waits) return false;\n", call_);
    if (plan_.flat_operations)
      body += fmt::format("if ({}.is_too_short({:.1f} * {})) return false;\n", call_, *plan_.flat_operations,
                          iterations);
    body += fmt::format("pc::Attempt {}({}, {});\n", attempt_, call_, iterations);
    body += declare_arrays(host, interface);
    const std::string refusal = loop_.is_nest ? fmt::format(" || !{}.is_worth({{}}, {})", attempt_,
                                                            effort_of(plan_.sketch.body).as_arguments())
                                              : "";
    body += fmt::format("if ({}.error(){}) return false;\n\n", call_, refusal) +
            with_initialisers(plain_block(kernel().body)) + commit();
    return fmt::format(
        "// Tries the loop of line {} on the GPU. If it gives false, serial code must run the loop.\nbool "
        "{}({}) {{\n{}}}\n\n",
        line, name, parameters, body);
  }

 private:
  const ir::Array& array_of(ir::ArrayId array) const { return plan_.arrays[ir::index_of(array)]; }
  template <class Kind>
  const Kind* source_of(ir::ArrayId array) const {
    return std::get_if<Kind>(&plan_.sources[ir::index_of(array)]);
  }
  // A nest backs up all that it writes, so one look for errors at its end is enough.
  bool runs_ahead() const { return loop_.is_nest && !loop_.waits; }
  std::string list_at(const parallel::ListPath& path) const { return operands_[path.operand]; }

  std::string declare_arrays(const ir::Kernel& host, const Interface& interface) {
    std::string text;
    const auto is_list = [&](ir::ArrayId array) {
      return source_of<PackedList>(array) || source_of<ListOutput>(array);
    };
    if (!plan_.scratch_lists.empty() || std::ranges::any_of(loop_.arrays, is_list))
      text += fmt::format("pc::ListUses {};\n", uses_);
    for (const parallel::ListPath& path : plan_.scratch_lists)
      text += fmt::format("{0}.require({1} && {2}.may_use(*{1}, true));\n", attempt_, list_at(path), uses_);
    for (const ir::ArrayId id : loop_.arrays) {
      const ir::Array& array = array_of(id);
      const std::string& name = buffers_[id] = spelling().claim(array.name);
      const auto typed = [&](const std::string& found) {
        return fmt::format("pc::Buffer& {} = {}.typed({}, /*rank=*/{}, /*is_written=*/{});\n", name, attempt_,
                           found, array.rank, array.written);
      };
      text += match(
          plan_.sources[ir::index_of(id)],
          [&](const parallel::Temporary&) { return declare_temporary(name, array); },
          [](const parallel::ImagePlane&) -> std::string {
            fail(Code::Internal, "a final plan has an image of its lists");
          },
          [&](const parallel::TypedArray& source) {
            return typed(
                fmt::format("&{}.argument({})", call_, number_of_argument(interface, host[source.host])));
          },
          [&](const parallel::TypedOperand& source) {
            return typed(fmt::format("{}.array_holding({})", call_, operands_[source.operand]));
          },
          [&](const PackedList& source) { return declare_packed(name, source, array.written); },
          [&](const ListOutput& source) {
            return fmt::format("{0}.require({1} && {1}->holds == {2} && {3}.may_use(*{1}, true));\n",
                               attempt_, list_at(source.list),
                               spelling_of(source.lengths ? parallel::Holds::Lists : source.holds), uses_) +
                   declare_temporary(name, array);
          });
    }
    return text;
  }

  std::string declare_temporary(const std::string& name, const ir::Array& array) const {
    std::vector<std::int64_t> shape = array.shape;
    shape.resize(array.rank);
    return fmt::format("pc::Buffer& {} = {}.temporary(sizeof({}), {{{}}});\n", name, attempt_,
                       element_type(array.storage), listed(shape));
  }

  std::string declare_packed(const std::string& name, const PackedList& packed, bool is_written) const {
    std::vector<std::string> levels;
    levels.reserve(packed.levels.size());
    for (const PackedList::Level& level : packed.levels)
      levels.push_back(fmt::format("{{{}, /*is_padded=*/{}}}", spelling_of(level.holds), level.is_padded));
    return fmt::format("pc::PackedList {}({}, {}, {}, {{{}}}, /*has_items=*/{}, /*is_written=*/{});\n", name,
                       attempt_, uses_, list_at(packed.list), joined(levels, ", "), packed.has_items,
                       is_written);
  }

  std::string commit() const {
    std::vector<std::string> changes;
    for (const auto& [array, name] : buffers_) {
      if (source_of<PackedList>(array) && array_of(array).written) changes.push_back(name + ".unpack()");
      const auto* output = source_of<ListOutput>(array);
      if (!output) continue;
      changes.push_back(output->lengths
                            ? fmt::format("pc::put_rows({}, {}, {}, /*appends=*/{}, *{})", name,
                                          buffers_.at(*output->lengths), spelling_of(output->holds),
                                          output->appends, list_at(output->list))
                            : fmt::format("pc::append_items({}, *{})", name, list_at(output->list)));
    }
    if (runs_ahead()) return fmt::format("return {0}.went_well() && {0}.commit();\n", attempt_);
    if (changes.empty()) return fmt::format("return {}.commit();\n", attempt_);
    return fmt::format("return {}.commit() && {}.require({}, \"out of memory for an array\");\n", attempt_,
                       call_, joined(changes, " && "));
  }

  std::string failure(const ir::Check& /*check*/) override { return "return false;\n"; }

  // As a list of 64-bit integers.
  std::string words(std::span<const ir::ExprPtr> numbers, bool at_least_zero = false) {
    std::vector<std::string> texts;
    texts.reserve(numbers.size());
    for (const ir::ExprPtr& number : numbers) {
      const std::string text = spelt(ir::convert(ir::Primitive::I64, number));
      texts.push_back(at_least_zero && number->range.least < 0 ? fmt::format("std::max<pc::i64>({}, 0)", text)
                                                               : text);
    }
    return "{" + joined(texts, ", ") + "}";
  }

  std::string launch(std::size_t part, std::span<const ir::ExprPtr> inputs) {
    std::string arguments = attempt_;
    for (const ir::ArrayId array : plan_.parts[part].arrays) {
      if (array_of(array).comes_with_call()) arguments += ", " + buffers_.at(array);
    }
    for (const ir::ExprPtr& input : inputs) arguments += ", " + spelt(input);
    const std::string launching = fmt::format("::{}({});\n", launchers_.at(part), arguments);
    return runs_ahead() ? launching
                        : fmt::format("{}if (!{}.went_well()) return false;\n", launching, attempt_);
  }

  // An expression for any routine that is about one array.
  std::string asked(const ir::Perform& routine) {
    using enum ir::Routine;
    const std::vector<ir::ExprPtr>& operands = routine.operands;
    const ir::ArrayId array = array_in(operands[0]);
    const std::string& buffer = buffers_.at(array);
    const Storage storage = array_of(array).storage;
    const std::span<const ir::ExprPtr> rest = std::span(operands).subspan(1);
    const auto* packed = source_of<PackedList>(array);
    switch (routine.routine) {
      case Measure: return fmt::format("{}.shape[{}]", buffer, number_in(rest[0]));
      case Locate:
        return fmt::format("{}.locate({}, {}, {})", attempt_, buffer, operands_[number_in(rest[0])],
                           number_in(rest[2]));
      case Allocate:
        return fmt::format("{}.{}({})", buffer, packed ? "grow_to" : "reshape", words(rest, true));
      case HasHoles:
        return fmt::format("{}.has_holes({})", buffer,
                           packed->updated ? "&" + buffers_.at(*packed->updated) : "");
      case Peek:
        return spelling().loaded(fmt::format("{}.peek<{}>({})", buffer, element_type(storage), words(rest)),
                                 storage);
      case Poke:
        return fmt::format("{}.poke({}, {})", buffer, words(rest.first(rest.size() - 1)),
                           spelling().stored(*rest.back(), storage));
      default:
        return fmt::format("pc::scan_{}<{}>({}, {{{}, {}}}, {{{}, {}}}, {})",
                           array_of(array_in(rest[1])).storage == Storage::F64 ? "fractions" : "integers",
                           element_type(storage), attempt_, buffer, spelt(rest[0]),
                           buffers_.at(array_in(rest[1])), spelt(rest[2]),
                           spelling().arguments({rest.begin() + 3, rest.end()}));
    }
  }

  std::string host_statement(const ir::Stmt& stmt) override {
    using enum ir::Routine;
    const auto& routine = std::get<ir::Perform>(stmt.node);
    if (routine.routine == Pass)
      return fmt::format("{}[{}] = {};\n", results_, number_in(routine.operands[0]),
                         spelt(parallel::boxed(routine.operands[1])));
    if (routine.routine == Launch)
      return launch(number_in(routine.operands[0]), std::span(routine.operands).subspan(1));
    std::string text =
        (routine.result ? spelling().name(*routine.result) + " = " : "") + asked(routine) + ";\n";
    if (routine.routine == Scan && plan_.reads_what_it_writes &&
        loop_.is_callers(array_in(routine.operands[2])))
      text.insert(0, fmt::format("{}.back_up({});\n", attempt_, buffers_.at(array_in(routine.operands[2]))));
    const bool may_fail = routine.routine == Allocate || routine.routine == Scan || routine.routine == Peek;
    return may_fail ? fmt::format("{}if ({}.error()) return false;\n", text, call_) : text;
  }

  const Loop& loop_;
  const parallel::Offload& plan_;
  const std::string call_ = spelling().claim("call");
  const std::string attempt_ = spelling().claim("attempt");
  const std::string results_ = spelling().claim("results");
  const std::string uses_ = spelling().claim("uses");
  std::map<std::size_t, std::string> launchers_;  // By part.
  std::vector<std::string> operands_;
  std::map<ir::ArrayId, std::string> buffers_;
};

}  // namespace

int number_of_argument(const Interface& interface, const ir::Array& array) {
  return static_cast<int>(
      std::ranges::count_if(std::span(interface.arguments).first(array.argument),
                            [](const Interface::Argument& earlier) { return earlier.elements.has_value(); }));
}

void add_loop_launcher(const Loop& loop, const std::string& name, const ir::Stmt& request,
                       const ir::Kernel& host, const Interface& interface, Launcher& file) {
  std::vector<ir::Type> operands;
  for (const ir::ExprPtr& operand : std::span(request.as<ir::Perform>()->operands).subspan(2))
    operands.push_back(operand->type);
  ControlPrinter printer(loop, name);
  for (const auto& [part, launcher] : printer.launchers()) add_part_launcher(loop, part, launcher, file);
  file.functions += printer.print("try_" + name, request.span.line(), operands, host, interface);
  file.bytes_of_board = std::max(file.bytes_of_board, loop.bytes_for_scans);
}

}  // namespace percuda::standalone
