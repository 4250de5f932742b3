---- MODULE StatisticsCases ----
EXTENDS Statistics

\* For these counts the statistic is 4, whose p-value is 0.0455.
ASSUME ChiSquare(<<50, 50>>, <<60, 40>>, "0.045") /\ ~ChiSquare(<<50, 50>>, <<60, 40>>, "0.046")
ASSUME ChiSquare(<<1, 1>>, <<60, 40>>, "0.045") /\ ~ChiSquare(<<1, 1>>, <<60, 40>>, "0.046")
ASSUME ChiSquare(<<1, 2, 3>>, <<10, 20, 30>>, "0.5")
====
