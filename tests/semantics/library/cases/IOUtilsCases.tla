---- MODULE IOUtilsCases ----
EXTENDS Integers, TLC, TLCExt, Json, IOUtils

Options(format, open) == [format |-> format, charset |-> "UTF-8", openOptions |-> open]
Read(path) == Deserialize(path, [format |-> "TXT", charset |-> "UTF-8"])
Mixed == <<{1, 2}, <<1, 2>>, [set |-> "set"], {0} :> FALSE, -3>>

ASSUME atoi("42") = 42 /\ atoi("-007") = -7 /\ atoi("+1") = 1
ASSUME zeroPadN(7, 3) = "007" /\ zeroPadN(1234, 3) = "1234"
ASSUME "PATH" \in DOMAIN IOEnv
ASSUME IOSerialize(Mixed, "plain.bin", FALSE) /\ IODeserialize("plain.bin", FALSE) = Mixed
ASSUME IOSerialize(Mixed, "packed.bin", TRUE) /\ IODeserialize("packed.bin", TRUE) = Mixed
ASSUME /\ Serialize("first", "note.txt", Options("TXT", <<>>)).exitValue = 0
       /\ Serialize("\r\nmore", "note.txt", Options("TXT", <<"APPEND">>)).exitValue = 0
       /\ Serialize("F", "note.txt", Options("TXT", <<"WRITE">>)).exitValue = 0
       /\ Serialize("lost", "note.txt", Options("TXT", <<"CREATE_NEW">>)).exitValue = 1
       /\ Read("note.txt") = [exitValue |-> 0, stdout |-> "First\r\nmore", stderr |-> ""]
ASSUME Serialize("x", "absent.txt", Options("TXT", <<"APPEND">>)).exitValue = 1
ASSUME Read("absent.txt").exitValue = 1
ASSUME /\ Serialize(<<1>>, "out.ndjson", Options("NDJSON", <<"CREATE", "APPEND">>))
       /\ Serialize(<<[k |-> 2]>>, "out.ndjson", Options("NDJSON", <<"CREATE", "APPEND">>))
       /\ ndJsonDeserialize("out.ndjson") = <<1, [k |-> 2]>>
====
