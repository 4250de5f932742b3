// A counter, with properties over time and with definitions that have no value.
module edges {
  var n: int
  action init = n' = 0
  action up = all { n < 2, n' = n + 1 }
  action step = any { up, n' = n }

  assume _ = 1 < 2
  assume named = 2 < 3

  temporal stuck = eventually(n == 2)
  temporal arrives = up.weakFair(n) implies eventually(always(n == 2))
  temporal leads = up.strongFair(n) implies (n == 1).leadsTo(n == 2)
  temporal growing = (next(n) > n).orKeep(n)
  temporal grows = always(growing)
  temporal shrinks = always((next(n) < n).orKeep(n))
  temporal moves = up.weakFair(n) implies eventually(up.mustChange(n))
  temporal canGo = always(enabled(up) iff n < 2)
  temporal unsubscripted = always(next(n) >= n)

  val badNth = [5, 6][n] > 0
  val badReplaceAt = [5, 6].replaceAt(n, 0) != []
  val badSlice = [5].slice(0, n) != [9]
  val badRange = range(n, 1) != [9]
  val badSet = Map(0 -> 0, 1 -> 0).set(n, 1).get(0) < 9
  val badSetBy = Map(0 -> 0, 1 -> 0).setBy(n, v => v + 1).get(0) < 9
  val badOnly = Set(0, n / 2).getOnlyElement() == 0

  action asserting = all { assert(n < 1), n' = n + 1 }
  action twice = up.then(up)
  action repeated = 2.reps(_ => up)
  action labelled = { val __label_Up = true  up }
  action guessing = { nondet s: Set[int] = apalache::generate(2)  n' = s.size() }
  action outOfRange = any { n' = [1][3], n' = n }
  type Status = OUT_OF_GAS | Running
  val status = if (n < 2) Running else OUT_OF_GAS
  val hasGas = (match status { | OUT_OF_GAS => "OUT_OF_GAS" | Running => "OK" }) == "OK"
  val belowTwo = n < 2
  run upTest = init.then(up).expect(n == 1)
}
