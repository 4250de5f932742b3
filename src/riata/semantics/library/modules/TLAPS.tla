---- MODULE TLAPS ----
\* The names by which a proof picks its prover. They say nothing about a spec.

\* Provers, each also with a time limit.
AllIsa == TRUE
AllIsaT(seconds) == TRUE
AllProvers == TRUE
AllProversT(seconds) == TRUE
AllSMT == TRUE
AllSMTT(seconds) == TRUE
CVC3 == TRUE
CVC3T(seconds) == TRUE
CVC4 == TRUE
CVC4T(seconds) == TRUE
Isa == TRUE
IsaT(seconds) == TRUE
LS4 == TRUE
LS4T(seconds) == TRUE
SMT == TRUE
SMTT(seconds) == TRUE
Spass == TRUE
SpassT(seconds) == TRUE
veriT == TRUE
veriTT(seconds) == TRUE
Yices == TRUE
YicesT(seconds) == TRUE
Z3 == TRUE
Z3T(seconds) == TRUE
Zenon == TRUE
ZenonT(seconds) == TRUE
Zipper == TRUE
ZipperT(seconds) == TRUE
IsaM(method) == TRUE
IsaMT(method, seconds) == TRUE

\* Tactics, each also with more patience.
Auto == TRUE
SlowAuto == TRUE
SlowerAuto == TRUE
SlowestAuto == TRUE
Blast == TRUE
SlowBlast == TRUE
SlowerBlast == TRUE
SlowestBlast == TRUE
Force == TRUE
SlowForce == TRUE
SlowerForce == TRUE
SlowestForce == TRUE
Simplification == TRUE
SlowSimplification == TRUE
SlowerSimplification == TRUE
SlowestSimplification == TRUE
SimplifyAndSolve == TRUE
SlowSimplifyAndSolve == TRUE
SlowerSimplifyAndSolve == TRUE
SlowestSimplifyAndSolve == TRUE
SlowZenon == TRUE
SlowerZenon == TRUE
SlowestZenon == TRUE
VerySlowZenon == TRUE

\* Other directives.
AutoBlast == TRUE
AutoUSE == TRUE
ENABLEDaxioms == TRUE
ExpandCdot == TRUE
ExpandENABLED == TRUE
IsaWithSetExtensionality == TRUE
Lambdify == TRUE
LevelComparison == TRUE
PTL == TRUE
SimpleArithmetic == TRUE
Trivial == TRUE
CdotWrapper(Op(_)) == FALSE
EnabledWrapper(Op(_)) == FALSE
====
