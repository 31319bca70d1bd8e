#include <cstddef>
#include <cstring>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "runtime/api/blame.hpp"
#include "runtime/api/boundary.hpp"
#include "runtime/api/call_frame.hpp"
#include "runtime/api/enums.hpp"
#include "runtime/api/perl_host.hpp"
#include "runtime/gpu/started_launch.hpp"
#include "runtime/values/lists.hpp"

using namespace percuda;

struct percuda_pending {
  std::unique_ptr<percuda_kernel, decltype(&percuda_kernel_free)> kernel;
  runtime::CallReport report;
};

namespace {

template <class Body>
percuda_status with_frame(percuda_kernel* kernel, const percuda_call* given, percuda_error** error,
                          const Body& body) {
  return api::guarded(error, api::deep_stack, [&] {
    runtime::Runner& runner = api::required(kernel, "kernel").runner;
    const percuda_call call = api::read_struct(given, "call");
    const api::LimitsInForce limits(kernel->limits);
    try {
      api::CallFrame frame(runner, call);
      body(runner, frame);
    } catch (const Error& failure) {
      if (kernel->is_called_from_perl || (call.argument_count > 0 && !call.arguments)) throw;
      throw Error(
          api::blame_call_if_at_fault(failure.diagnostic(), runner, {call.arguments, call.argument_count}));
    }
  });
}

std::string cuda_listing(runtime::Runner& runner, api::CallFrame& frame) {
  if (!frame.arguments().empty()) {
    return runner.list(runtime::Listing::Cuda, frame.arguments(), frame.variables());
  }
  const std::vector<std::optional<Storage>> undeclared(runner.parameters().size());
  return runner.list_for_types(runtime::Listing::Cuda, undeclared, frame.variables());
}

// A list is made only if the caller's struct has a field for it.
void write_report(runtime::CallReport ran, bool is_plain, percuda_report* report) {
  std::unique_ptr<percuda_list> returned;
  if (is_plain && report->struct_size > offsetof(percuda_report, returned)) {
    returned = std::make_unique<percuda_list>(percuda_list{runtime::list_of(std::move(ran.returned))});
  }
  percuda_list* assigned = nullptr;
  if (!ran.assigned.empty() && report->struct_size > offsetof(percuda_report, assigned)) {
    std::vector<runtime::Argument> pairs;
    for (auto& [place, value] : ran.assigned) {
      pairs.emplace_back(Scalar{Number::integer(place)});
      pairs.push_back(std::move(value));
    }
    // In the general form, where a place stays an integer.
    assigned = new percuda_list{std::make_shared<runtime::List>(runtime::List{std::move(pairs)})};
  }
  api::write_struct(
      report, {.engine = api::from_engine(ran.engine), .returned = returned.release(), .assigned = assigned});
}

char* new_text(const std::string& text) {
  char* copy = new char[text.size() + 1];
  std::memcpy(copy, text.c_str(), text.size() + 1);
  return copy;
}

}  // namespace

percuda_status percuda_cancellation_create(percuda_cancellation** cancellation, percuda_error** error) {
  return api::guarded(error, [&] {
    percuda_cancellation*& result = api::required(cancellation, "cancellation");
    result = new percuda_cancellation;
  });
}

void percuda_cancellation_set(percuda_cancellation* cancellation, bool cancelled) {
  cancellation->cancelled.store(cancelled, std::memory_order_release);
}

void percuda_cancellation_free(percuda_cancellation* cancellation) { delete cancellation; }

percuda_status percuda_kernel_run(percuda_kernel* kernel, const percuda_call* call, percuda_report* report,
                                  percuda_error** error) {
  return with_frame(kernel, call, error, [&](runtime::Runner& runner, api::CallFrame& frame) {
    if (report) api::check_output_struct(report, "report");
    runtime::CallReport ran = runner.run(frame.arguments(), frame.variables(), frame.options());
    frame.deliver(std::move(ran.written));
    if (report) write_report(std::move(ran), runner.is_plain(), report);
  });
}

percuda_status percuda_private_kernel_run(percuda_kernel* kernel, const percuda_call* call,
                                          bool keeps_strings, runtime::Embedder& embedder,
                                          runtime::CallReport& report, percuda_engine& engine,
                                          percuda_error** error) {
  return with_frame(kernel, call, error, [&](runtime::Runner& runner, api::CallFrame& frame) {
    for (const std::span<runtime::Argument> values : {frame.arguments(), frame.variables()}) {
      for (runtime::Argument& value : values) {
        if (auto* text = std::get_if<runtime::Text>(&value)) text->stays_text = keeps_strings;
      }
    }
    runtime::CallOptions options = frame.options();
    options.embedder = &embedder;
    report = runner.run(frame.arguments(), frame.variables(), options);
    frame.deliver(std::move(report.written));
    engine = api::from_engine(report.engine);
  });
}

percuda_status percuda_kernel_start(percuda_kernel* kernel, const percuda_call* call,
                                    percuda_pending** pending, percuda_error** error) {
  return with_frame(kernel, call, error, [&](runtime::Runner& runner, api::CallFrame& frame) {
    percuda_pending*& result = api::required(pending, "pending");
    runtime::CallOptions options = frame.options();
    options.may_return_early = frame.needs_no_delivery();
    runtime::CallReport ran = runner.run(frame.arguments(), frame.variables(), options);
    frame.deliver(std::move(ran.written));
    ++kernel->owners;
    result = new percuda_pending{{kernel, percuda_kernel_free}, std::move(ran)};
  });
}

bool percuda_pending_is_done(const percuda_pending* pending) {
  bool is_done = true;  // If asking fails, so will the wait.
  if (pending->report.started) api::guarded(nullptr, [&] { is_done = pending->report.started->has_ended(); });
  return is_done;
}

percuda_status percuda_pending_wait(percuda_pending* pending, percuda_report* report, percuda_error** error) {
  return api::guarded(error, [&] {
    const runtime::CallReport& ran = api::required(pending, "pending").report;
    if (report) api::check_output_struct(report, "report");
    if (ran.started) ran.started->finish();
    if (report) write_report(ran, pending->kernel->runner.is_plain(), report);
  });
}

void percuda_pending_free(percuda_pending* pending) { api::free_tree(pending); }

percuda_status percuda_kernel_compile(percuda_kernel* kernel, const percuda_call* call,
                                      percuda_error** error) {
  return with_frame(kernel, call, error, [](runtime::Runner& runner, api::CallFrame& frame) {
    frame.note_written(runner.compile(frame.arguments(), frame.variables(), frame.options()));
  });
}

percuda_status percuda_kernel_cuda_source(percuda_kernel* kernel, const percuda_call* call, char** text,
                                          percuda_error** error) {
  return with_frame(kernel, call, error, [&](runtime::Runner& runner, api::CallFrame& frame) {
    char*& result = api::required(text, "text");
    result = new_text(cuda_listing(runner, frame));
  });
}

percuda_status percuda_kernel_explain(percuda_kernel* kernel, const percuda_call* call, char** text,
                                      percuda_error** error) {
  return with_frame(kernel, call, error, [&](runtime::Runner& runner, api::CallFrame& frame) {
    char*& result = api::required(text, "text");
    const Explanation explanation = runner.explain(frame.arguments(), frame.variables());
    result = new_text(runtime::explanation_text(explanation, kernel->texts));
  });
}

// NOLINTNEXTLINE(readability-non-const-parameter): the caller gives up the text.
void percuda_text_free(char* text) { delete[] text; }
