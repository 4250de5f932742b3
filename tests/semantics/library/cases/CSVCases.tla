---- MODULE CSVCases ----
EXTENDS CSV

ASSUME CSVRecords("absent.csv") = 0 /\ CSVRead(<<"a">>, ",", "absent.csv") = <<>>
ASSUME /\ CSVWrite("%s;%s", <<1, "x">>, "pairs.csv")
       /\ CSVWrite("%2$3s;%1$s%%", <<50, 7>>, "pairs.csv")
       /\ CSVRecords("pairs.csv") = 2
       /\ CSVRead(<<"a", "b">>, ";", "pairs.csv")
              = <<[a |-> "1", b |-> "\"x\""], [a |-> "  7", b |-> "50%"]>>
ASSUME /\ CSVWriteRecord([a |-> 1, b |-> TRUE], "|", TRUE, "table.csv")
       /\ CSVWriteRecord([a |-> 2, b |-> {}], "|", FALSE, "table.csv")
       /\ CSVRead(<<"a", "b">>, "\\|", "table.csv")
              = <<[a |-> "a", b |-> "b"], [a |-> "1", b |-> "TRUE"], [a |-> "2", b |-> "{}"]>>
====
