---- MODULE BagsExtCases ----
EXTENDS Integers, Sequences, TLC, BagsExt

Coins == 2 :> 3 @@ 5 :> 1

ASSUME BagAdd(Coins, 5) = (2 :> 3 @@ 5 :> 2) /\ BagAdd(<<>>, "x") = [x |-> 1]
ASSUME BagRemove(Coins, 2) = (2 :> 2 @@ 5 :> 1) /\ BagRemove(Coins, 5) = (2 :> 3)
ASSUME BagRemove(Coins, 9) = Coins /\ BagRemoveAll(Coins, 2) = (5 :> 1)
ASSUME FoldBag(Append, <<>>, Coins) = <<2, 2, 2, 5>>
ASSUME SumBag(Coins) = 11 /\ ProductBag(Coins) = 40 /\ SumBag(<<>>) = 0
ASSUME MapThenFoldBag(\o, <<0>>, LAMBDA x : <<-x>>, LAMBDA S : 5, Coins)
           = <<0, -2, -2, -2, 0, -5, 0>>
====
