#include "ir/expr/match_frame.h"

#include "ir/expr/expr.h"

namespace rsl {
namespace {

/// What all frames share.
struct FramePattern {
  enum RootSlot : uint8_t { Left, Right, LeftContext, RightContext };

  FramePattern() {
    const Symbol left("LEFT");
    const Symbol right("RIGHT");
    AdBuilder ad(arena);
    auto context = [&](Symbol own, Symbol opposite) {
      for (const auto& [name, party] :
           {std::pair{"my", own}, {"ad", own}, {"target", opposite}, {"other", opposite}})
        ad.set(Symbol(name), Value::code(exprs.make(Op::RootName, {}, party)));
      return ad.finish();
    };
    leftContext = context(left, right);
    rightContext = context(right, left);

    auto attribute = [&](Symbol party, llvm::StringRef name) {
      return exprs.make(Op::Select, exprs.name(party), Symbol(name));
    };
    const Expr* leftAccepts = attribute(left, "requirements");
    const Expr* rightAccepts = attribute(right, "requirements");
    for (const Symbol slot : {left, right, Symbol("lCtx"), Symbol("rCtx")})
      ad.set(slot, Value::undefined());
    ad.set(Symbol("symmetricMatch"), Value::code(exprs.make(Op::And, {rightAccepts, leftAccepts})));
    ad.set(Symbol("leftMatchesRight"), Value::code(rightAccepts));
    ad.set(Symbol("rightMatchesLeft"), Value::code(leftAccepts));
    ad.set(Symbol("leftRankValue"), Value::code(attribute(left, "rank")));
    ad.set(Symbol("rightRankValue"), Value::code(attribute(right, "rank")));
    root = ad.finish();
  }

  ExprPool exprs;
  Arena arena;
  const Ad* root;
  const Ad* leftContext;
  const Ad* rightContext;
};

const FramePattern& framePattern() {
  static const FramePattern pattern;
  return pattern;
}

} // namespace

MatchFrame::MatchFrame()
    : root_(&framePattern().root->shape(), rootValues_.data()), leftContext_(*framePattern().leftContext),
      rightContext_(*framePattern().rightContext) {
  llvm::copy(framePattern().root->values(), rootValues_.begin());
  rootValues_[FramePattern::LeftContext] = Value::ad(&leftContext_);
  rootValues_[FramePattern::RightContext] = Value::ad(&rightContext_);
  leftContext_.parent = rightContext_.parent = &root_;
}

void MatchFrame::enclose(const Ad& left, const Ad& right) {
  rootValues_[FramePattern::Left] = Value::ad(&left);
  rootValues_[FramePattern::Right] = Value::ad(&right);
}

bool MatchFrame::defines(Symbol name) {
  return framePattern().leftContext->find(name) || framePattern().root->find(name);
}

} // namespace rsl
