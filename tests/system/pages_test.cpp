// The pages of `emit --to html`, used in headless Chromium.
#include "ir/support/text.h"
#include "tests/support/sandbox.h"

namespace rsl::test {

struct BrowserSandbox : Sandbox {
  /// Emits a page, runs `script` in it, and returns what that passes to `say`, and any error on the page.
  std::string visit(const std::string& arguments, llvm::StringRef script) const {
    const std::string page = output("rslc emit --to html " + arguments);
    write("page.html", fmt::format(R"({}<pre id="said"></pre><script>
      const $ = (selector) => document.querySelector(selector);
      const all = (selector) => [...document.querySelectorAll(selector)];
      const texts = (selector) => all(selector).map((each) => each.textContent).join("|");
      const say = (text) => $("#said").append(text + "\n");
      const find = (name) => {{ $("#search").value = name; $("#search").dispatchEvent(new Event("input")); }};
      addEventListener("error", (event) => say(event.message));
      addEventListener("securitypolicyviolation", (event) => say(event.blockedURI));
      addEventListener("load", () => {{ {} }});
      </script>)",
                                   page, script));
    const std::string shown =
        output(R"(HOME=$PWD chromium --headless --disable-gpu --disable-quic --no-first-run \
      --disable-background-networking --disable-component-update --disable-sync --disable-dev-shm-usage \
      --host-resolver-rules='MAP * ~NOTFOUND' $([ $EUID != 0 ] || echo --no-sandbox) --user-data-dir=profile \
      --window-size=1200,900 --dump-dom "file://$PWD/page.html" | sed 's/&lt;/</g; s/&gt;/>/g')");
    return llvm::StringRef(shown).split("<pre id=\"said\">").second.split("</pre>").first.str();
  }
};

BOOST_FIXTURE_TEST_SUITE(pages_test, BrowserSandbox)

BOOST_AUTO_TEST_CASE(a_gantt_chart_is_drawn_zoomed_and_pointed_at) {
  write("odd.rsl", R"(node '<i>n' { price = 1 USD/h; } node fast { speed = 2; price = 9 USD/h; }
    workflow '</title><b>' {
      deadline = 1 h;
      task '</script><b>' { work = 30 min; }
      task '<!--<script>' { work = 30 min; after '</script><b>'; }
    })");
  BOOST_TEST(visit("odd.rsl", R"(
    say(document.title + " " + all("b, dl i, td:not(.share) i").length + " " + texts("#legend span"));
    const canvas = $("#gantt");
    const box = canvas.getBoundingClientRect();
    const at = (share) => ({clientX: box.left + box.width * share, clientY: box.top + 30});
    const colours = () => [0.3, 0.9].map((x) => canvas.getContext("2d").getImageData(box.width * x, 30, 1, 1).data.join());
    const whole = colours();
    say(whole[0] !== whole[1] && whole.every((colour) => colour.endsWith(",255")));
    canvas.dispatchEvent(new PointerEvent("pointermove", at(0.3)));
    say(texts("#details"));
    for (let i = 0; i < 9; i++) canvas.dispatchEvent(new WheelEvent("wheel", {deltaY: -1, ...at(0.9)}));
    say(colours()[0] === whole[1]);
    $("#zoom-all").click();
    say(colours().join() === whole.join());
    find("<!--");
    say(texts("#details"));)") == R"(</title><b> 0 </script><b>|<!--<script>|critical path|deadline
true
</script><b> runs on <i>n from 0 s to 30 min, on the critical path.
true
true
<!--<script> runs on <i>n from 30 min to 1 h, on the critical path.
)");
}

BOOST_AUTO_TEST_CASE(a_task_is_found_among_a_hundred_thousand) {
  write("large.rsl", "node n { count = 50; Cpus = 20; } workflow w { for i in 0..99999 { task t[i]; } }");
  BOOST_TEST(visit("large.rsl --strategy heft", R"(
    find("t[9999");
    say(texts("#found") + ", " + (all("*").length < 200));
    find("t[99999]");
    say(texts("#details").replace(/ #\d+|,.*|\.$/g, ""));)") ==
             "1 of 11, true\nt[99999] runs on n from 1 h 39 min to 1 h 40 min\n");
}

BOOST_AUTO_TEST_CASE(components_are_drawn_apart_on_the_network) {
  write("odd.rsl", "node '</svg><b>'; link kiosk -- '</svg><b>';");
  BOOST_TEST(visit("odd.rsl " + word(sourcePath("examples/secure.rsl")), R"(
    say(all("b").length + " " + texts("#network .faint") + " " + texts("#network .resident"));
    const boxes = all("#network rect").map((each) => each.getBoundingClientRect());
    say(boxes.every((a) => boxes.every((b) => a === b || a.right < b.left || b.right < a.left || a.bottom < b.top || b.bottom < a.top)));
    $("#zoom-in").click();
    say(Math.round($("#network rect").getBoundingClientRect().width / boxes[0].width));)") ==
             "0 </svg><b> Database (given)|Encrypt|Decrypt|Shop (goal)\ntrue\n2\n");
}

BOOST_AUTO_TEST_CASE(a_request_shows_its_places_and_routes) {
  BOOST_TEST(
      visit(word(sourcePath("examples/streaming.rsl")) + " --target on_phone",
            R"(say(texts("#network .resident") + " " + texts("#network .flow").replace(/ [←→↑↓]/g, ""));)") ==
      "server|transcoder 8 Mbit/s|1 Mbit/s|1 Mbit/s\n");
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace rsl::test
