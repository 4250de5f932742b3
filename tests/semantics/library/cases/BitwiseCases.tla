---- MODULE BitwiseCases ----
EXTENDS Integers, Bitwise

ASSUME (12 & 10) = 8 /\ (12 | 10) = 14 /\ (12 ^^ 10) = 6
ASSUME ((-4) & 7) = 4 /\ ((-4) | 1) = -3 /\ ((-1) ^^ 5) = -6
ASSUME Not(0) = 0 /\ Not(1) = 0 /\ Not(10) = 5 /\ Not(1024) = 1023
ASSUME shiftR(13, 0) = 13 /\ shiftR(13, 2) = 3 /\ shiftR(13, 20) = 0
====
