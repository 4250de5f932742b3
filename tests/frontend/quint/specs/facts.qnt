// Every `fact...` is true. Quint's own simulator confirms those that it can evaluate.
module facts {
  type Shape = Dot | Line(int) | Box({ w: int, h: int })
  type Option[a] = Some(a) | None
  type Edit = Append(int) | Len

  var unused: int
  action init = unused' = 0
  action step = unused' = unused

  pure def area(shape) = match shape { | Box(box) => box.w * box.h | Line(_) => 1 | Dot => 0 }
  pure def orElse(option: Option[a], other: a): a = match option { | Some(v) => v | _ => other }
  pure def twice(f, x) = f(f(x))
  pure def inc(n) = n + 1
  pure def isEven(n) = n % 2 == 0
  pure def first(pair) = pair._1
  pure def widthOf(record) = record.w
  pure def unsupported(n) = n
  pure val IF = 7
  pure val q_inv = false

  pure val factLogic = and {
    not(false), true iff true, false implies false, or { false, true }, 1 != 2,
    Bool == Set(true, false), (if (1 < 2) "a" else "b") == "a",
  }
  pure val factArithmetic = and {
    1 + 2 * 3 == 7, (1 + 2) * 3 == 9, 1 - (2 - 3) == 2, 2^3^2 == 512, -(-3) == 3, (-2)^3 == -8,
    1 <= 1, 2 > 1, 2 >= 2, 2^70 == 1180591620717411303424,
  }
  pure val factDivisionRoundsTowardsZero = and {
    7 / 2 == 3, (-7) / 2 == -3, 7 / (-2) == -3, (-7) / (-2) == 3,
    7 % 2 == 1, (-7) % 2 == -1, 7 % (-2) == 1, (-7) % (-2) == -1,
  }
  pure val factSets = and {
    Set(1, 2).union(Set(3)) == 1.to(3), Set(1, 2).intersect(Set(2, 3)) == Set(2),
    Set(1, 2).exclude(Set(1)) == Set(2), Set(1).subseteq(Set(1, 2)), 1.in(Set(1)),
    Set(1).contains(1), Set(1, 2).powerset().size() == 4, Set(1).isFinite(),
    Set(Set(1), Set(2)).flatten() == Set(1, 2), Set(5).getOnlyElement() == 5,
    3.in(Nat), not((-3).in(Nat)), (-3).in(Int),
  }
  pure val factBinders = and {
    1.to(3).exists(n => n == 2), 1.to(3).forall(n => n > 0), 1.to(4).filter(isEven) == Set(2, 4),
    1.to(2).map(inc) == Set(2, 3), 1.to(4).fold(0, (sum, n) => sum + n) == 10,
    1.to(2).map(n => n > 1) == Bool, Set(Set(1)).map(s => 1.in(s)) == Set(true),
    1.to(2).forall(n => 3.to(4).forall(n => n > 2)),
  }
  pure val factMaps = and {
    Map(1 -> "a", 2 -> "b").get(2) == "b", Map(1 -> "a", 1 -> "b").get(1) == "b",
    Map("a" -> 1).keys() == Set("a"), Map().put("a", 1) == Map("a" -> 1),
    Map("a" -> 1).put("a", 2).put("b", 3) == Map("b" -> 3, "a" -> 2),
    Map("a" -> 1).set("a", 2).get("a") == 2, Map("a" -> 1).setBy("a", inc).get("a") == 2,
    1.to(2).mapBy(n => n * n) == Map(1 -> 1, 2 -> 4), Set((1, 2)).setToMap() == Map(1 -> 2),
    Set(1, 2).setOfMaps(Bool).size() == 4, Map((1, 2) -> 3).get((1, 2)) == 3,
  }
  pure val factLists = and {
    [4, 5][0] == 4, [4, 5].nth(1) == 5, [4].append(5) == [4, 5], [4].concat([5, 6]).length() == 3,
    [4, 5].head() == 4, [4, 5].tail() == [5], [4, 5].indices() == Set(0, 1),
    [4].tail().indices() == Set(), [4, 5].replaceAt(0, 6) == [6, 5], [4, 5, 6].slice(1, 3) == [5, 6],
    [1, 2, 3].foldr(10, (a, b) => a - b) == -8,
    [4].slice(1, 1) == [], range(2, 5) == [2, 3, 4], range(2, 2) == [],
    [1, 2, 3, 4].select(isEven) == [2, 4], [1, 2, 3].foldl(0, (n, digit) => 10 * n + digit) == 123,
    Set(1, 2).allListsUpTo(2) == Set([], [1], [2], [1, 1], [1, 2], [2, 1], [2, 2]),
  }
  pure val factRecordsAndTuples = and {
    { w: 1, h: 2 }.with("w", 3) == { h: 2, w: 3 }, { ...{ w: 1, h: 2 }, h: 5 }.h == 5,
    { w: 1, h: 2 }.fieldNames() == Set("w", "h"), widthOf({ w: 1 }) == 1, (1, "a")._2 == "a",
    first((1, "a")) == 1, tuples(Set(1), Set(2, 3)) == Set((1, 2), (1, 3)),
    tuples(tuples(Set(1), Set(2)), Set(3)) == Set(((1, 2), 3)), tuples(Set(1)).size() == 1,
    Set((1, 2)).map(((a, b)) => a + b) == Set(3), () == (),
  }
  pure val factSumTypes = and {
    area(Box({ w: 2, h: 3 })) == 6, area(Line(9)) == 1, area(Dot) == 0, Dot != Line(0),
    Some(1).orElse(2) == 1, None.orElse("b") == "b", Append(1) != Len, [1].concat([2]) == [1, 2],
    match Some(Line(2)) { | None => false | Some(inner) => match inner { | Line(n) => n == 2 | _ => false } },
  }
  pure val factOperators = and {
    twice(inc, 1) == 3, twice(n => n * 2, 1) == 4, unsupported(IF) == 7, not(q_inv),
    { pure val base = 10  pure def add(n) = base + n  twice(add, 0) == 20 },
    { pure val n = 1  Set(2).forall(m => { pure val n = m + 1  n == 3 }) and n == 1 },
    "a\\b" != "a", { DOMAIN: 1, _x: 2 }.DOMAIN == 1,
  }
  pure val beyondTheSimulator = and {
    Set(3).chooseSome() == 3, [1, 1].in(Set(1).allLists()),
  }
}
