---- MODULE JsonCases ----
EXTENDS Integers, TLC, TLCExt, Json

Order == [id |-> -4, items |-> <<"nut", <<>>>>, paid |-> TRUE]

ASSUME ToJson(<<-1, TRUE, "a\"b\n", {2, 1}>>) = "[-1,true,\"a\\\"b\\n\",[1,2]]"
ASSUME ToJson([k |-> TLCModelValue("m")]) = "{\"k\":\"m\"}"
ASSUME ToJson(<<1, 2>> :> "<&>") = "{\"<<1, 2>>\":\"<&>\"}"
ASSUME ToJsonArray({<<>>}) = "[[]]" /\ ToJsonObject(0 :> 1) = "{\"0\":1}"
ASSUME JsonSerialize("new/order.json", Order) /\ JsonDeserialize("new/order.json") = Order
ASSUME /\ ndJsonSerialize("log.ndjson", <<0>>)
       /\ ndJsonSerialize("log.ndjson", <<Order, {3}>>)
       /\ ndJsonDeserialize("log.ndjson") = <<Order, <<3>>>>
====
