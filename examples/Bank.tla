---- MODULE Bank ----
(* Transfers of any amount, for any fee: there are infinitely many states, so this is for the
   symbolic engine. `Transfer` forgets the fee when it checks the funds; `Careful` does not. *)
EXTENDS Integers

CONSTANT Fee
ASSUME Fee \in Nat

VARIABLE balance
Accounts == {"ann", "bob"}

Init == balance = [a \in Accounts |-> 100]

Transfer(from, to, amount) ==
    /\ from # to
    /\ amount <= balance[from]
    /\ balance' = [balance EXCEPT ![from] = @ - amount - Fee, ![to] = @ + amount]

Next == \E from, to \in Accounts, amount \in Nat : Transfer(from, to, amount)

Careful ==
    \E from, to \in Accounts, amount \in Nat :
        amount + Fee <= balance[from] /\ Transfer(from, to, amount)

Solvent == balance \in [Accounts -> Nat]
Modest == \A a \in Accounts : balance[a] <= 200
Sound == Solvent /\ balance["ann"] + balance["bob"] <= 200
====
