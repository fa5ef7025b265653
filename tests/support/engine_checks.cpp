#include "tests/support/engine_checks.h"

#include "ir/expr/printer.h"
#include "ir/support/text.h"
#include "tests/support/dice.h"

namespace rsl::test {
namespace {

/// Text made of pieces that shells, Make, submit files or DAGs give a meaning to.
std::string awkwardText(Dice& dice, bool forFileName) {
  std::string text = "x";
  for (int pieces = dice.between(2, 6); pieces > 0; --pieces) {
    text += dice.oneOf({" ",  "'", "\"", "$(x)", "$$(x)", "$HOME", "${x}", "$",   "`id`", "%j", "#",
                        "\\", "*", ";",  "&",    "é",     "=",     ":",    "{a}", "~",    "!"});
    if (!forFileName)
      text += dice.oneOf({"", "", ",", "\n", "\t", "$(DOLLAR)"});
  }
  return text + (forFileName ? "y" : "");
}

std::vector<std::string> awkwardTexts(size_t count, bool forFileName) {
  Dice dice(count);
  std::vector<std::string> texts;
  while (texts.size() < count)
    texts.push_back(awkwardText(dice, forFileName));
  return texts;
}

const std::vector<std::string> Arguments = awkwardTexts(60, false);
const std::vector<std::string> FileNames = awkwardTexts(30, true);

std::string asRslList(const std::vector<std::string>& texts) {
  std::string list = "[";
  for (const std::string& text : texts)
    list += toText(Value::string(text)) + ", ";
  return list + "]";
}

} // namespace

void writeAwkwardWorkflow(const Sandbox& sandbox) {
  sandbox.write("../outside/show.sh",
                "#!/bin/bash\nout=$1\nshift\nprintf '<%s>' \"$@\" \"$TEXT\" >\"$out\"\n");
  sandbox.write("../outside/reference.txt", "reference\n");
  sandbox.output("chmod +x ../outside/show.sh");
  sandbox.write("texts.rsl",
                fmt::format("let texts = {};\nlet names = {};\nlet outside = \"{}\";\n", asRslList(Arguments),
                            asRslList(FileNames), sandbox.path("../outside").lexically_normal().string()) +
                    R"(
    node pool { Cpus = 4; }
    file "ref/genome" { replica pool f"{outside}/missing"; replica pool f"file://{outside}/reference.txt"; }
    workflow texts {
      task 'a.b+c' { output "by shell"; run = sh"printf '<%s>' {texts} > {outputs}"; }
      task PARENT {
        tool show = "../outside/show.sh";
        output "by list";
        env = [TEXT = texts[0]];
        run = [show, outputs, texts];
      }
      task write[texts[1]] {
        output files = [f"odd names/{name}" for name in names];
        run = sh"""for f in {files}; do printf %s "$f" > "$f"; done""";
      }
      task gather { input write.files; output "tree/top/"; run = sh"mkdir tree/top; cat {inputs} > tree/top/all"; }
      task grow {
        input ["tree/top/", "ref/genome"];
        output "grown";
        retries = 2;
        memory = 64 MiB * attempt;
        run = sh"test {attempt} = 2; cat ref/genome tree/top/all > grown; echo {memory:MiB} >> grown";
      }
      task hopeless { allow_failure = true; retries = 1; run = sh"exit 1"; }
      task last { after hopeless; output "last"; run = ["touch", outputs]; }
    })");
}

void checkAwkwardResults(const Sandbox& sandbox) {
  const std::string shown = fmt::format("<{}>", fmt::join(Arguments, "><"));
  BOOST_TEST(sandbox.read("by shell") == shown);
  BOOST_TEST(sandbox.read("by list") == fmt::format("{}<{}>", shown, Arguments.front()));
  BOOST_TEST(sandbox.read("grown") ==
             fmt::format("reference\nodd names/{}128\n", fmt::join(FileNames, "odd names/")));
  BOOST_TEST(sandbox.has("last"));
}

} // namespace rsl::test
