#include "backends/html/page.h"

#include "backends/output.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

namespace rsl {
namespace {

llvm::StringRef pageAsset(llvm::StringRef name) {
  static constexpr std::pair<llvm::StringRef, llvm::StringRef> Assets[] = {
#include "page_assets.inc"
  };
  return llvm::find_if(Assets, [&](const auto& asset) { return asset.first.split('/').second == name; })
      ->second;
}

} // namespace

std::string htmlText(llvm::StringRef text) {
  const std::string shown = printable(text);
  std::string escaped;
  llvm::raw_string_ostream out(escaped);
  llvm::printHTMLEscaped(llvm::json::isUTF8(shown) ? shown : llvm::json::fixUTF8(shown), out);
  return escaped;
}

HtmlPage::HtmlPage(const PlanHeader& header, llvm::ArrayRef<Headline> headlines, llvm::raw_ostream& out)
    : out_(out) {
  print(out, R"(<!DOCTYPE html><!-- {0}. -->
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{1}</title>
<style>
{4}</style>
<header><h1>{1}</h1><p>Plan for a {2}, by {3}</p></header>
<dl>
)",
        GeneratedMark, htmlText(header.name), htmlText(header.kind), htmlText(header.strategy),
        pageAsset("page.css"));
  for (const Headline& headline : headlines)
    print(out, "<div><dt>{}</dt><dd>{}<small>{}</small></dd></div>\n", htmlText(headline.label),
          htmlText(headline.figure), htmlText(headline.remark));
  out << "</dl>\n";
}

void HtmlPage::startSection(llvm::StringRef title, llvm::StringRef remark) {
  print(out_, "{}<section>\n<h2>{} <small>{}</small></h2>\n", isInSection_ ? "</section>\n" : "",
        htmlText(title), htmlText(remark));
  isInSection_ = true;
}

void HtmlPage::addTable(llvm::StringRef alignment, llvm::ArrayRef<std::vector<std::string>> rows,
                        llvm::ArrayRef<double> shares) {
  constexpr size_t MostRows = 2000;
  out_ << "<div class=\"rows\"><table>\n";
  for (const auto [index, row] : llvm::enumerate(rows.take_front(MostRows + 1))) {
    const llvm::StringRef tag = index == 0 ? "th" : "td";
    out_ << "<tr>";
    for (const auto [side, cell] : llvm::zip(alignment, row))
      print(out_, "<{0}{1}>{2}</{0}>", tag, side == 'r' ? " class=\"r\"" : "", htmlText(cell));
    if (!shares.empty() && index == 0)
      out_ << "<th></th>";
    else if (!shares.empty())
      print(out_, R"(<td class="share"><i style="width: {:.1f}%"></i></td>)",
            100 * std::clamp(shares[index - 1], 0.0, 1.0));
    out_ << "</tr>\n";
  }
  out_ << "</table></div>\n";
  if (rows.size() > MostRows + 1)
    print(out_, "<p>And {} more.</p>\n", rows.size() - MostRows - 1);
}

void HtmlPage::addZoomButtons(llvm::StringRef more) {
  print(out_, R"(<nav><button id="zoom-in" aria-label="Zoom in">+</button>
<button id="zoom-out" aria-label="Zoom out">−</button>
<button id="zoom-all">Show all</button>{}</nav>
)",
        more);
}

void HtmlPage::addScript(llvm::StringRef name) {
  print(out_, "<script type=\"module\">\n{}</script>\n", pageAsset(name));
}

void HtmlPage::finish() { out_ << (isInSection_ ? "</section>\n" : "") << "</html>\n"; }

} // namespace rsl
