---- MODULE BagsCases ----
EXTENDS Integers, Bags

Fruit == [fig |-> 2, kiwi |-> 1]
Other == [fig |-> 1, lime |-> 4]

ASSUME EmptyBag = <<>> /\ IsABag(EmptyBag) /\ IsABag(Fruit)
ASSUME ~IsABag([fig |-> 0]) /\ ~IsABag([fig |-> "two"])
ASSUME ~IsABag(TRUE) /\ ~IsABag(3) /\ ~IsABag("fig") /\ ~IsABag({}) /\ ~IsABag({Fruit})
ASSUME BagToSet(Fruit) = {"fig", "kiwi"} /\ SetToBag({"fig"}) = [fig |-> 1]
ASSUME BagIn("fig", Fruit) /\ ~BagIn("lime", Fruit) /\ ~BagIn("fig", [fig |-> 0])
ASSUME CopiesIn("fig", Fruit) = 2 /\ CopiesIn("lime", Fruit) = 0
ASSUME BagCardinality(Other) = 5 /\ BagCardinality(EmptyBag) = 0
ASSUME Fruit (+) Other = [fig |-> 3, kiwi |-> 1, lime |-> 4]
ASSUME Fruit (-) Other = [fig |-> 1, kiwi |-> 1] /\ Other \ominus Fruit = [lime |-> 4]
ASSUME [fig |-> 2] \sqsubseteq Fruit /\ ~(Fruit \sqsubseteq Other)
ASSUME BagUnion({}) = EmptyBag /\ BagUnion({Fruit, Other}) = Fruit \oplus Other
ASSUME SubBag(EmptyBag) = {EmptyBag}
ASSUME SubBag(Fruit)
           = {EmptyBag, [fig |-> 1], [fig |-> 2], [kiwi |-> 1], [fig |-> 1, kiwi |-> 1], Fruit}
ASSUME BagOfAll(LAMBDA n : n % 2, <<5, 6, 7>>) = (0 :> 6 @@ 1 :> 12)
====
