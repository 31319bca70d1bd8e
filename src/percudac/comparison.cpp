#include "src/percudac/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "runtime/data/json.hpp"
#include "runtime/values/lists.hpp"
#include "src/percudac/report.hpp"
#include "src/support/text.hpp"

namespace percuda::cli {
namespace {

using Members = std::vector<std::pair<std::string, Argument>>;

// Perl has words of its own, and to it a read past the end is an undef like any other.
bool fail_alike(const Failure& first, const Failure& other) {
  const auto line = [](const Diagnostic& error) { return error.location ? error.location->line : 0; };
  if (other.engine != Engine::Perl) {
    return first.error.message == other.error.message && line(first.error) == line(other.error);
  }
  return first.error.code == other.error.code ||
         (first.error.code == Code::OutOfRange && other.error.code == Code::Uninitialized);
}

std::optional<double> shown_seconds(const Comparison& comparison, const Contender& contender) {
  return comparison.times_kernel_alone ? contender.run_seconds : contender.call_seconds;
}

std::optional<double> speed_up_of(const Comparison& comparison, const Contender& contender) {
  const std::optional<double> own = shown_seconds(comparison, contender);
  const std::optional<double> reference = shown_seconds(comparison, comparison.reference());
  return own && reference ? std::optional(*reference / *own) : std::nullopt;
}

ReportRow table_row(const Comparison& comparison, const Contender& contender) {
  const std::optional<double> seconds = shown_seconds(comparison, contender);
  const std::optional<double> speed_up = speed_up_of(comparison, contender);
  ReportRow row{contender.name, seconds ? duration_text(*seconds) : "-",
                speed_up ? speed_up_text(*speed_up) : "-"};
  if (const std::optional<Difference>& difference = contender.difference) {
    const std::optional<Mismatch>& first = difference->first();
    row.insert(row.end(), {fmt::format("{:.3g}", difference->largest_mixed()), first ? first->text : "none"});
  } else {
    row.emplace_back("the reference");
  }
  return row;
}

std::string details_text(const std::string& name, const Difference& difference, const Tolerance& tolerance) {
  const std::optional<Mismatch>& worst = difference.worst();
  if (!worst) return {};
  const Gap& largest = difference.largest();
  return fmt::format(
      "{}: {} of {} {}{}\n  the worst: {}\n  the largest differences: {:.3g} absolute, {:.3g} relative{}\n",
      name, difference.differing(), counted(difference.cells(), "cell"),
      difference.differing() == 1 ? "differs" : "differ",
      tolerance.text().empty() ? "" : fmt::format(", {} beyond the tolerance", difference.beyond_tolerance()),
      worst->text, largest.absolute, largest.relative,
      std::isfinite(largest.ulps) ? fmt::format(", {:.3g} ulps", largest.ulps) : "");
}

std::string verdict_text(const Comparison& comparison) {
  if (!comparison.agrees()) return "the engines disagree\n";
  if (comparison.contenders.size() == 1) return "only one engine ran, so nothing was compared\n";
  if (std::ranges::none_of(comparison.contenders, [](const Contender& contender) {
        return contender.difference && contender.difference->cells() > 0;
      })) {
    return "the results are empty, so nothing was compared\n";
  }
  const std::string tolerance = comparison.tolerance.text();
  return tolerance.empty() ? "the engines agree\n" : fmt::format("the engines agree within {}\n", tolerance);
}

Argument amount(std::optional<double> value) { return value ? Scalar{Number::fraction(*value)} : Scalar{}; }
Argument count_of(std::size_t count) { return Scalar{Number::integer(count)}; }

Argument mismatch_data(const std::optional<Mismatch>& mismatch) {
  if (!mismatch) return Scalar{};
  return runtime::hash_of(
      {{"place", runtime::Text{mismatch->place}}, {"text", runtime::Text{mismatch->text}}});
}

Argument contender_data(const Comparison& comparison, const Contender& contender) {
  Members members{{"engine", runtime::Text{contender.name}},
                  {"run_seconds", amount(contender.run_seconds)},
                  {"call_seconds", amount(contender.call_seconds)},
                  {"speed_up", amount(speed_up_of(comparison, contender))}};
  if (const std::optional<Difference>& difference = contender.difference) {
    members.insert(members.end(), {{"cells", count_of(difference->cells())},
                                   {"differing", count_of(difference->differing())},
                                   {"beyond_tolerance", count_of(difference->beyond_tolerance())},
                                   {"largest_absolute", amount(difference->largest().absolute)},
                                   {"largest_relative", amount(difference->largest().relative)},
                                   {"largest_ulps", amount(difference->largest().ulps)},
                                   {"first", mismatch_data(difference->first())},
                                   {"worst", mismatch_data(difference->worst())}});
  }
  return runtime::hash_of(std::move(members));
}

Argument reason_data(Engine engine, const std::string& reason) {
  return runtime::hash_of(
      {{"engine", runtime::Text{std::string(name_of(engine))}}, {"reason", runtime::Text{reason}}});
}

}  // namespace

std::vector<ResultPair> pair_results(const Callee& kernel, const Results& found, const Results& reference) {
  std::vector<ResultPair> pairs;
  for (std::size_t index = 0; index < found.arguments.size(); ++index) {
    if (!found.is_result(index) && !reference.is_result(index)) continue;
    pairs.push_back({label_of_argument(kernel, index), found.arguments[index], reference.arguments[index]});
  }
  pairs.push_back({std::string(returned_name), runtime::list_of(found.report.returned),
                   runtime::list_of(reference.report.returned)});
  return pairs;
}

bool Comparison::agrees() const {
  return failures.empty() && std::ranges::none_of(contenders, [](const Contender& contender) {
           return contender.difference && contender.difference->beyond_tolerance() > 0;
         });
}

std::string failures_text(std::vector<Failure> failures) {
  std::string text;
  while (!failures.empty()) {
    Failure first = failures.front();
    std::vector<std::string> names;
    std::erase_if(failures, [&](const Failure& other) {
      if (!fail_alike(first, other)) return false;
      names.emplace_back(name_of(other.engine));
      return true;
    });
    first.error.notes.push_back({.message = fmt::format("{} {} this way", joined(names, ", "),
                                                        names.size() == 1 ? "fails" : "fail")});
    text += render(first.error);
  }
  return text;
}

std::string comparison_text(const Comparison& comparison) {
  std::vector<ReportRow> rows{
      {"engine", "time", "speed-up", "largest difference", "first cell that differs"}};
  std::string below;
  for (const Contender& contender : comparison.contenders) {
    rows.push_back(table_row(comparison, contender));
    if (contender.difference)
      below += details_text(contender.name, *contender.difference, comparison.tolerance);
  }
  for (const Failure& failure : comparison.failures)
    rows.push_back({std::string(name_of(failure.engine)), "fails"});
  below += left_out_text(comparison.left_out);
  for (const std::string& remark : comparison.remarks) below += remark + "\n";
  return aligned(rows) + below + verdict_text(comparison);
}

void write_comparison_json(const Comparison& comparison, Writer& out) {
  const auto member = [&](std::string_view name, const auto& items, const auto& describe) {
    std::vector<Argument> described;
    std::ranges::transform(items, std::back_inserter(described), describe);
    out.write(fmt::format(",{}:", json_string(name)));
    write_json(runtime::list_of(std::move(described)), out);
  };
  out.write(fmt::format(R"({{"kernel":{},"agree":{},"reference":{})", json_string(comparison.kernel),
                        comparison.agrees(),
                        comparison.contenders.empty() ? "null" : json_string(comparison.reference().name)));
  member("engines", comparison.contenders,
         [&](const Contender& contender) { return contender_data(comparison, contender); });
  member("failures", comparison.failures,
         [](const Failure& failure) { return reason_data(failure.engine, failure.error.message); });
  member("left_out", comparison.left_out,
         [](const LeftOut& missing) { return reason_data(missing.engine, missing.reason); });
  member("remarks", comparison.remarks, [](const std::string& remark) { return runtime::Text{remark}; });
  out.write("}\n");
}

}  // namespace percuda::cli
