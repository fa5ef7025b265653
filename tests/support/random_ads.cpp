#include "tests/support/random_ads.h"

#include <vector>

namespace rsl::test {

std::string RandomAds::literal() {
  if (below(4) != 0)
    return std::to_string(static_cast<int>(below(40)) - 4) + (below(4) == 0 ? ".5" : "");
  return oneOf({"true", "false", "undefined", "error", R"("x")", R"("X")", R"("x,y")", R"("7")",
                "9007199254740993", "9007199254740992.0", "0.0"});
}

std::string RandomAds::reference() {
  const std::string party = oneOf({"", "MY.", "TARGET.", "TARGET.", "other."});
  return party + oneOf({"a", "b", "c", "D", "d", "missing"});
}

std::string RandomAds::expression(int depth) {
  if (depth <= 0 || below(6) == 0)
    return below(3) == 0 ? literal() : reference();
  const std::string form = below(2) == 0 ? oneOf({"@ && @", "@ || @", "(@ < @)", "(@ >= @)", "(@ == @)",
                                                  "(@ =!= @)", "(@ + @)", "(@ * @)", "(@ / @)", "!(@)"})
                                         : oneOf({"(@ ? @ : @)",
                                                  "((@) ?: (@))",
                                                  "ifThenElse(@, @, @)",
                                                  "isUndefined(@)",
                                                  "isError(@)",
                                                  "-(@)",
                                                  "member(@, {1, 2, \"x\"})",
                                                  "max({@, @})",
                                                  "sum(@)",
                                                  "{3, 20}[@]",
                                                  "{@, @}[1]",
                                                  "[a = @; e = a].e",
                                                  "stringListMember(@, @)",
                                                  "regexp(\"^x\", @)",
                                                  "size(strcat(@, @))",
                                                  "split(@)[0]",
                                                  "eval(\"b\")",
                                                  "(CurrentTime > @)",
                                                  "TARGET.TARGET.a",
                                                  "nothing(@)",
                                                  "(@ % @)",
                                                  "quantize(@, {4, @})"});
  std::string text;
  for (const char c : form)
    text += c == '@' ? expression(depth - 1) : std::string(1, c);
  return text;
}

std::string RandomAds::clause() {
  if (below(2) == 0)
    return "(" + expression(3) + ")" + oneOf({"", " =!= false", " =!= true"});
  const std::string left = below(3) == 0 ? expression(1) : reference();
  const std::string comparison = oneOf({" < ", " <= ", " > ", " >= "});
  return "((" + left + ")" + comparison + (below(2) == 0 ? literal() : reference()) + ")";
}

std::string RandomAds::ads(size_t count, const std::string& namePrefix) {
  std::vector<std::string> common(12);
  for (std::string& each : common)
    each = clause();
  std::string text;
  for (size_t index = 0; index < count; ++index) {
    text += "Name = \"" + namePrefix + std::to_string(index) + "\"\n";
    for (const std::string name : {"a", "b", "c", "d"}) {
      if (below(8) == 0)
        continue;
      const size_t kind = below(24);
      text += name + " = ";
      text += kind == 0 ? oneOf({"{1, 2}", "{b, 2}", "[a = 3]", "0.0 / 0"}) : "";
      text += kind == 1 ? expression(2) : "";
      text += kind > 1 ? literal() + "\n" : "\n";
    }
    text += "Start = " + common[below(common.size())] + "\n";
    text += "Rank = " + expression(2) + "\n";
    text += "Requirements = " + oneOf({"Start", "Start", "true", "1.5"});
    text += below(3) == 0 ? " && " + clause() + "\n\n" : "\n\n";
  }
  return text;
}

} // namespace rsl::test
