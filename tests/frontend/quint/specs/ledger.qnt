// Accounts that open, close and pay each other. `careless` lets a payment overdraw an account.
module ledger {
  const careless: bool

  type Account = Open(int) | Closed
  var accounts: str -> Account
  var last: (str, List[int])

  pure val Owners = Set("ann", "bob")
  pure def balance(account) = match account { | Open(amount) => amount | Closed => 0 }
  pure def credit(account, amount) = Open(account.balance() + amount)

  action reset = all { accounts' = Owners.mapBy(_ => Open(2)), last' = ("", []) }
  action pay(payer, payee, amount) = all {
    payer != payee,
    accounts.get(payer).balance() >= (if (careless) 0 else amount),
    accounts' = accounts.setBy(payer, a => a.credit(-amount)).setBy(payee, a => a.credit(amount)),
    last' = (payer, [amount]),
  }
  action close(owner) = match accounts.get(owner) {
    | Open(amount) => all { amount == 0, accounts' = accounts.set(owner, Closed), last' = last }
    | Closed => reset
  }

  action init = reset
  action step = {
    nondet owner = Owners.oneOf()
    any {
      close(owner),
      nondet payee = Owners.oneOf()
      nondet amount = 1.to(2).oneOf()
      pay(owner, payee, amount),
    }
  }

  val conserved = Owners.fold(0, (sum, owner) => sum + accounts.get(owner).balance()) == 4
  val solvent = Owners.forall(owner => accounts.get(owner).balance() >= 0)
}

module careful { import ledger(careless = false).* }
module faulty { import ledger(careless = true).* }
