---- MODULE SequencesExtTheorems ----
EXTENDS Functions, Integers, Sequences, SequencesExt, WellFoundedInduction
LOCAL ForProofs(name) == PRIMITIVE

StrictPrefixesDetermineDef(S, Def(_, _)) == ForProofs("StrictPrefixesDetermineDef")
StrictSuffixesDetermineDef(S, Def(_, _)) == ForProofs("StrictSuffixesDetermineDef")
TailInductiveDefHypothesis(f, S, first, Def(_, _)) == ForProofs("TailInductiveDefHypothesis")
TailInductiveDefConclusion(f, S, first, Def(_, _)) == ForProofs("TailInductiveDefConclusion")
FrontInductiveDefHypothesis(f, S, first, Def(_, _)) == ForProofs("FrontInductiveDefHypothesis")
FrontInductiveDefConclusion(f, S, first, Def(_, _)) == ForProofs("FrontInductiveDefConclusion")
====
