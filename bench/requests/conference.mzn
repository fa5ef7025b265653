% std.conference where each candidate has one core and no link is full. The cost is in half-milliseconds.
include "alldifferent.mzn";

int: n;
% The five parties come after the candidates.
array[1..n + 5, 1..n + 5] of int: latency;

var 1..n: gateway;
var 1..n: handheld_proxy;
array[0..2] of var 1..n: proxy;
array[int] of var int: places = [gateway, handheld_proxy] ++ [proxy[i] | i in 0..2];
constraint alldifferent(places);

var int: cost =
  sum(i in 0..1)(4 * latency[n + 1 + i, proxy[i]] + 4 * latency[n + 3 + i, gateway])
  + latency[n + 5, handheld_proxy] + 4 * latency[gateway, proxy[2]] + 4 * latency[handheld_proxy, proxy[2]]
  + sum(i in 0..2)(2 * latency[proxy[i], proxy[(i + 1) mod 3]]);

solve :: int_search(places, dom_w_deg, indomain_min) minimize cost;
output ["cost \(cost)\n"];
