// This side of the exchange with time_calls.pl.

#include "src/percudac/perl/module_calls.hpp"

#include <string>
#include <utility>

#include "runtime/values/lists.hpp"
#include "src/percudac/perl/perl_process.hpp"
#include "src/percudac/perl/wire.hpp"

namespace percuda::cli {
namespace {

Argument whole(Int128 value) { return Scalar{Number::integer(value)}; }

Argument module_options(const Settings& settings, Engine engine) {
  using runtime::Text;
  return runtime::hash_of({{"engine", Text{std::string(name_of(engine))}},
                           {"precision", Text{settings.precision == Precision::Single ? "single" : "double"}},
                           {"fast", whole(settings.fast.value_or(false))},
                           {"parallel", whole(settings.parallel.value_or(true))},
                           {"rand", Text{settings.has_parallel_rand() ? "parallel" : "perl"}},
                           {"device", settings.device ? whole(*settings.device) : Scalar{}}});
}

// The array as a packed string, and the options with which PerCUDA::array takes that.
std::pair<Argument, Argument> packed(runtime::Array& array) {
  const std::span<const std::byte> bytes = array.on_host(runtime::Access::Read);
  std::vector<Argument> shape;
  for (const std::int64_t extent : array.shape()) shape.push_back(whole(extent));
  return {runtime::Text{std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size())},
          runtime::hash_of({{"type", runtime::Text{std::string(info(array.storage()).letter)}},
                            {"shape", runtime::list_of(std::move(shape))}})};
}

}  // namespace

std::vector<double> time_module_calls(const runtime::Runner& kernel, std::span<const Argument> arguments,
                                      const Results& first, const Repeats& repeats) {
  if (why_no_perl() || kernel.why_not_perl()) return {};
  std::vector<Argument> values(arguments.begin(), arguments.end());
  std::vector<Argument> typed(arguments.size());
  std::vector<Argument> written;
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    if (const auto* array = std::get_if<runtime::ArrayPtr>(&arguments[at]))
      std::tie(values[at], typed[at]) = packed(**array);
    written.push_back(whole(first.is_result(at)));
  }
  using runtime::Text;
  const runtime::ListPtr request = runtime::list_of(
      {Text{"text"}, Text{kernel.reference_text()}, Text{"options"},
       module_options(kernel.options().settings, first.report.engine), Text{"values"},
       runtime::list_of(std::move(values)), Text{"typed"}, runtime::list_of(std::move(typed)),
       Text{"written"}, runtime::list_of(std::move(written)), Text{"fewest"}, whole(repeats.fewest),
       Text{"most"}, whole(repeats.most), Text{"seconds"}, Scalar{Number::fraction(repeats.seconds)}});
  std::string bytes;
  try {
    bytes = ask_perl(
        PerlScript::TimeCalls, [&](Writer& out) { send_list(*request, out); }, [](std::string_view) {},
        std::nullopt);
  } catch (const Error& error) {
    // As an old perl does, at the script's first line.
    if (error.diagnostic().code == Code::Died) return {};
    throw;
  }
  std::string_view unread = bytes;
  const runtime::ListPtr reply = receive_list(unread);
  std::vector<double> seconds(runtime::length_of(*reply));
  for (std::size_t at = 0; at < seconds.size(); ++at)
    seconds[at] = std::get<Scalar>(runtime::item_of(*reply, at))->as_double();
  return seconds;
}

}  // namespace percuda::cli
