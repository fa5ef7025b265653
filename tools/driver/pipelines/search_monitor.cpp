#include "tools/driver/pipelines/search_monitor.h"

#include "ir/support/text.h"

namespace rsl {
namespace {

std::atomic<bool> searchInterrupted = false;

constexpr llvm::StringRef ClearLine = "\r\033[K";

} // namespace

SearchMonitor::SearchMonitor(SearchOptions& options, llvm::raw_ostream& err)
    : err_(err), nextDrawing_(std::chrono::steady_clock::now() + std::chrono::seconds(1)) {
  options.interrupted = &searchInterrupted;
  if (err.is_displayed())
    options.onProgress = [this](double share) { show(share); };

  // A second Ctrl-C ends the program. Where the shell has it ignored, it stays so.
  struct sigaction action{};
  action.sa_handler = [](int) { searchInterrupted = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(SIGINT, nullptr, &previous_);
  if (previous_.sa_handler != SIG_IGN)
    sigaction(SIGINT, &action, nullptr);
}

SearchMonitor::~SearchMonitor() {
  sigaction(SIGINT, &previous_, nullptr);
  if (shown_ > 0)
    err_ << ClearLine;
}

bool SearchMonitor::wasInterrupted() { return searchInterrupted; }

void SearchMonitor::show(double share) {
  constexpr int Width = 30;
  const auto now = std::chrono::steady_clock::now();
  if (now < nextDrawing_ || share <= shown_)
    return;
  nextDrawing_ = now + std::chrono::milliseconds(100);
  shown_ = share;
  print(err_, "{}Searching [{:<{}}] {:3.0f}%  Ctrl-C takes the best so far", ClearLine,
        std::string(static_cast<size_t>(share * Width), '#'), Width, 100 * share);
}

} // namespace rsl
